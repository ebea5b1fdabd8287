//! A JSON Patch that uses our extensions, as one that kustomize can apply.
//!
//! Each operation stays what it is, so that a `copy` goes on following its source. Only `[name=app]`, `*`,
//! `createParents` and `missingPath: skip` are resolved, each behind a guard of what was found.

use serde_json::{Value, json};

use super::guards::{add, exists, has_length, is_absent, join, test};
use super::intent::{Intent, ResourceChange};
use super::patterns::{name_line, twice};
use super::program::{Addressing, KeyPath, Program};
use super::repeats::may_repeat;
use super::set_field::SetField;
use super::written_operations::{annotations_one_by_one, is_testable, may_drop, pointers, reached_elements};
use crate::kustomize::stock;
use crate::patch::json::{EVERY_ELEMENT, selector};
use crate::schema::{CONTAINER_LISTS, Schema};
use crate::value::{pointer_steps, scalar_text};

pub(super) fn translate(
    operations: &[Value],
    change: &ResourceChange,
    intent: &Intent,
    schema: Schema<'_>,
    addressing: Addressing,
) -> Option<Program> {
    let mut program = Program::default();
    program.operations.extend(reached_elements(change, intent).into_iter().map(|element| element.guard));
    let mut translator =
        Translator { program, current: change.before.clone(), after: &change.after, intent, schema, addressing };
    let takes_out = addressing == Addressing::ByKey && can_take_out(operations);
    for operation in operations {
        let parts = annotations_one_by_one(operation, &translator.current, intent);
        for part in parts.as_deref().unwrap_or(std::slice::from_ref(operation)) {
            translator.operation(part, takes_out)?;
        }
    }
    change.leads_to(translator.current).then_some(translator.program)
}

/// While an element is taken out, no operation may reach it by any other way than its key.
fn can_take_out(operations: &[Value]) -> bool {
    let paths: Vec<_> = operations.iter().flat_map(pointers).map(pointer_steps).collect();
    let is_positional = |step: &String| step == EVERY_ELEMENT || step.parse::<isize>().is_ok();
    let is_inside_another = |path: &Vec<String>| paths.iter().any(|other| other != path && path.starts_with(other));
    operations.iter().all(|operation| operation.get("from").is_none())
        && !paths.iter().any(|path| path.iter().any(is_positional) || is_inside_another(path))
}

/// One place that a pointer names.
#[derive(Clone)]
struct Found {
    /// Its pointer in the resource, by plain indexes.
    actual: String,
    /// The pointer by which the compiled operation reaches it.
    written: String,
    key_path: Option<KeyPath>,
}

impl Found {
    fn field(&self, key: &str) -> Self {
        let key_path = self.key_path.as_ref().and_then(|path| path.field(key));
        Self { actual: join(&self.actual, key), written: join(&self.written, key), key_path }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Existing,
    /// A key that need not be there, or an element.
    Replacement,
    /// A key, or a place between elements.
    Insertion,
}

struct Translator<'a> {
    program: Program,
    /// The resource as the operations so far leave it.
    current: Value,
    after: &'a Value,
    intent: &'a Intent,
    schema: Schema<'a>,
    addressing: Addressing,
}

impl Translator<'_> {
    fn skips(&self) -> bool {
        self.intent.has_option("missingPath", "skip")
    }

    fn merges_into(&self, list: &[String]) -> bool {
        list.last().is_some_and(|name| self.intent.merges_list(name))
    }

    fn operation(&mut self, operation: &Value, takes_out: bool) -> Option<()> {
        let root = Found { actual: String::new(), written: String::new(), key_path: takes_out.then(KeyPath::default) };
        let (op, path) = (operation["op"].as_str()?, pointer_steps(operation["path"].as_str()?));
        let mut source = None;
        if let Some(from) = operation["from"].as_str() {
            let Some(found) = self.resolve(&root, &pointer_steps(from), Goal::Existing)?.pop() else { return Some(()) };
            // kustomize would copy a null from a field that is gone.
            self.program.operations.push(exists(&found.written));
            source = Some(found);
        }
        let goal = match op {
            "add" | "copy" | "move" => Goal::Insertion,
            "replace" if !self.skips() => Goal::Replacement,
            "test" => Goal::Replacement,
            _ => Goal::Existing,
        };
        let mut places = self.resolve(&root, &path, goal)?;
        if op == "remove" {
            places.reverse();
        }
        for place in places {
            let (mut actual, mut written) = (operation.clone(), operation.clone());
            (actual["path"], written["path"]) = (place.actual.as_str().into(), place.written.as_str().into());
            if let Some(source) = &source {
                (actual["from"], written["from"]) = (source.actual.as_str().into(), source.written.as_str().into());
            }
            if may_drop(&actual, self.intent) && is_testable(&place.actual) {
                let old = self.current.pointer(&place.actual).unwrap_or(&Value::Null);
                self.program.operations.push(test(&place.written, old));
                // Under `lists: merge`, what is written back holds the base's entries too.
                let merged = self.after.pointer(&place.actual).filter(|_| !old.is_null() && self.merges_into(&path));
                if let Some(merged) = merged {
                    (actual["value"], written["value"]) = (merged.clone(), merged.clone());
                }
            } else if op == "replace" && self.skips() {
                self.program.operations.push(exists(&place.written));
            }
            stock::apply_operation(&mut self.current, &actual).then_some(())?;
            self.program.operations.push(written);
            let field = SetField::of(&actual, &self.current, self.schema);
            self.program.operations.extend(field.iter().flat_map(|field| field.guards(&place.written)));
        }
        Some(())
    }

    /// The places below `start`. There are none if the path is absent and the operation is skipped.
    fn resolve(&mut self, start: &Found, steps: &[String], goal: Goal) -> Option<Vec<Found>> {
        let Some((step, rest)) = steps.split_first() else { return Some(vec![start.clone()]) };
        let children = match self.current.pointer(&start.actual)?.as_array().cloned() {
            Some(list) => self.elements(start, &list, step, rest.is_empty().then_some(goal))?,
            None => self.field(start, step, rest, goal).into_iter().collect(),
        };
        let found = children.iter().map(|child| self.resolve(child, rest, goal)).collect::<Option<Vec<_>>>()?;
        Some(found.concat())
    }

    fn field(&mut self, map: &Found, key: &str, rest: &[String], goal: Goal) -> Option<Found> {
        let field = map.field(key);
        let value = self.current.pointer(&field.actual);
        let is_there = value.is_some_and(|value| !value.is_null() || rest.is_empty());
        if is_there || (rest.is_empty() && goal != Goal::Existing) {
            return Some(field);
        }
        self.program.operations.push(is_absent(&field.written));
        let next =
            rest.first().filter(|_| goal == Goal::Insertion && self.intent.has_option("createParents", "true"))?;
        let parent = if next == "-" || next == "0" { json!([]) } else { json!({}) };
        stock::apply_operation(&mut self.current, &add(&field.actual, &parent));
        self.program.operations.push(add(&field.written, &parent));
        Some(field)
    }

    /// `goal` is given if this is the pointer's last step.
    fn elements(&mut self, at: &Found, list: &[Value], step: &str, goal: Option<Goal>) -> Option<Vec<Found>> {
        let child = |actual: &str, written: &str| Found {
            actual: join(&at.actual, actual),
            written: join(&at.written, written),
            key_path: None,
        };
        if step == EVERY_ELEMENT {
            self.program.operations.extend(has_length(&at.written, list.len()));
            return Some((0..list.len()).map(|index| child(&index.to_string(), &index.to_string())).collect());
        }
        let Some((key, name)) = selector(step) else {
            return match stock::index_in(list.len(), step) {
                _ if goal == Some(Goal::Insertion) => Some(vec![child(step, step)]),
                Some(index) => Some(vec![child(&index.to_string(), step)]),
                None => {
                    self.program.operations.extend(has_length(&at.written, list.len()));
                    Some(Vec::new())
                }
            };
        };
        let name_test = |element: &Found, index: usize| test(&join(&element.written, key), &list[index][key]);
        let has_todays_names = || {
            let names = (0..list.len()).map(|index| name_test(&child("", &index.to_string()), index));
            names.chain(has_length(&at.written, list.len()))
        };
        let Some(index) = list.iter().position(|it| scalar_text(&it[key]).is_some_and(|text| text == name)) else {
            self.program.operations.extend(has_todays_names());
            return Some(Vec::new());
        };

        // We refuse a name that fits two elements.
        if at.actual.rsplit('/').next().is_some_and(may_repeat) {
            match name_line(key, &list[index][key]).filter(|_| self.addressing == Addressing::ByKey) {
                Some(line) => drop(self.program.forbid(&at.written, 0, &[twice(&line)])),
                None => self.program.operations.extend(has_todays_names()),
            }
        }
        let key_path = at.key_path.as_ref().and_then(|path| path.element(key, &list[index][key]));
        let holds_containers = CONTAINER_LISTS.iter().any(|name| at.actual.ends_with(&format!("/{name}")));
        let (actual, from_end) = (index.to_string(), list.len() - index);
        if let Some(key_path) = key_path.clone().filter(|_| goal.is_none() && !holds_containers) {
            let written = self.program.take_out(&key_path);
            return Some(vec![Found { written, key_path: Some(key_path), ..child(&actual, "") }]);
        }
        // Counted from the end, an index survives a new first variable or volume.
        let element = child(&actual, &if holds_containers { actual.clone() } else { format!("-{from_end}") });
        self.program.operations.push(name_test(&element, index));
        if goal == Some(Goal::Insertion) && !holds_containers {
            return Some(vec![child(&actual, &format!("-{}", from_end + 1))]);
        }
        Some(vec![Found { key_path, ..element }])
    }
}
