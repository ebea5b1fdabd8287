//! The guards beside a JSON Patch that kustomize applies as its author wrote it.

use std::collections::HashSet;

use serde_json::Value;

use super::guards::{add, exists, join, test};
use super::intent::{Intent, ResourceChange, WrittenPatch};
use super::patch_guards::PatchGuards;
use super::set_field::SetField;
use crate::kustomize::stock;
use crate::patch::json::{EVERY_ELEMENT, selector};
use crate::schema::Schema;
use crate::value::identity::ListIdentity;
use crate::value::{Segment, pointer_steps};

const ANNOTATIONS: &str = "/metadata/annotations";

/// Whether the patch uses nothing that kustomize's JSON Patch lacks, so that it means the same for any resource.
pub(crate) fn is_plain_json_patch(intent: &Intent) -> bool {
    let WrittenPatch::Operations(operations) = &intent.patch else { return false };
    let is_plain = |step: String| step != EVERY_ELEMENT && selector(&step).is_none();
    !intent.has_option("createParents", "true")
        && !intent.has_option("missingPath", "skip")
        && operations.iter().flat_map(pointers).flat_map(pointer_steps).all(is_plain)
}

pub(super) fn pointers(operation: &Value) -> impl Iterator<Item = &str> {
    ["from", "path"].into_iter().filter_map(|key| operation[key].as_str())
}

/// An `add` on a key replaces what is there. If it would drop what the base has gained, we refuse and kustomize does not.
pub(super) fn may_drop(operation: &Value, intent: &Intent) -> bool {
    let Some((_, key)) = operation["path"].as_str().and_then(|path| path.rsplit_once('/')) else { return false };
    let is_key = key != "-" && key.parse::<isize>().is_err();
    let replaces_much = match &operation["value"] {
        Value::Array(_) => !intent.replaces_list(key),
        Value::Object(_) if intent.has_option("lists", "replace") => false,
        Value::Object(fields) => fields.is_empty() || ["metadata", "labels", "annotations"].contains(&key),
        _ => false,
    };
    operation["op"] == "add" && is_key && replaces_much
}

/// Whether a resource that the patch's target comes to select would need a guard.
pub(crate) fn needs_guards(intent: &Intent) -> bool {
    let WrittenPatch::Operations(operations) = &intent.patch else { return true };
    operations.iter().any(|operation| may_drop(operation, intent) || operation["op"] == "copy")
}

/// An `add` of a resource's annotations, as one `add` for each. kustomize keeps its own notes in that map, so no test could
/// show that the base has gained none. `None` for any other operation, and for one that drops an annotation today.
pub(super) fn annotations_one_by_one(operation: &Value, resource: &Value, intent: &Intent) -> Option<Vec<Value>> {
    let new =
        operation["value"].as_object().filter(|_| operation["path"] == ANNOTATIONS && may_drop(operation, intent))?;
    let keeps_all = resource.pointer(ANNOTATIONS)?.as_object()?.keys().all(|key| new.contains_key(key));
    (keeps_all || intent.merges_list("annotations"))
        .then(|| new.iter().map(|(key, value)| add(&join(ANNOTATIONS, key), value)).collect())
}

/// `None` if no guard can keep the patch right.
pub(super) fn guards(
    operations: &[Value],
    change: &ResourceChange,
    intent: &Intent,
    schema: Schema<'_>,
) -> Option<PatchGuards> {
    let mut guards = PatchGuards::default();
    let mut current = change.before.clone();
    for operation in operations {
        if annotations_one_by_one(operation, &current, intent).is_some() {
            return None;
        }
        let path = operation["path"].as_str().unwrap_or_default();
        let is_in_base = |path: &str| {
            let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
            change.before.pointer(parent).is_some() && change.before.pointer(path) == current.pointer(path)
        };
        if may_drop(operation, intent) && is_testable(path) && is_in_base(path) {
            guards.before.push(test(path, change.before.pointer(path).unwrap_or(&Value::Null)));
        }
        // kustomize would copy a null from a field that is gone.
        let source = operation["from"].as_str().filter(|from| operation["op"] == "copy" && is_in_base(from));
        guards.before.extend(source.map(exists));
        stock::apply_operation(&mut current, operation);
        let on_rivals = guards_on_rivals(operation, &current, change, schema)?;
        if !on_rivals.iter().all(|guard| guards.after.contains(guard)) {
            guards.after.extend(on_rivals);
        }
    }
    Some(guards)
}

/// They stand after the whole patch, so this is `None` if a later operation moves the field.
fn guards_on_rivals(
    operation: &Value,
    current: &Value,
    change: &ResourceChange,
    schema: Schema<'_>,
) -> Option<Vec<Value>> {
    let (path, field_in) = (operation["path"].as_str()?, |resource| SetField::of(operation, resource, schema));
    // A patch that removes today's rival fails by itself once the base has another.
    let is_switch = field_in(&change.before).is_some_and(|field| field.has_a_rival());
    let Some(set) = field_in(current).filter(|field| !is_switch && !field.guards(path).is_empty()) else {
        return Some(Vec::new());
    };
    field_in(&change.after).filter(|last| last.value() == set.value()).map(|last| last.guards(path))
}

/// Whether a place is free of kustomize's own notes.
pub(super) fn is_testable(path: &str) -> bool {
    path != ANNOTATIONS && path != "/metadata"
}

/// An element of the base that an index in the author's JSON Patch reaches.
pub(crate) struct ReachedElement {
    /// Its pointer in the base.
    pub(crate) path: String,
    pub(crate) name: String,
    pub(crate) guard: Value,
}

/// The elements that the patch's indexes reach, of those that have a name.
pub(crate) fn reached_elements(change: &ResourceChange, intent: &Intent) -> Vec<ReachedElement> {
    let WrittenPatch::Operations(operations) = &intent.patch else { return Vec::new() };
    let (mut reached, mut current) = (Vec::<ReachedElement>::new(), change.before.clone());
    for operation in operations {
        for pointer in pointers(operation) {
            let mut steps = pointer_steps(pointer);
            let inserts =
                operation["path"] == pointer && ["add", "copy", "move"].iter().any(|op| operation["op"] == *op);
            steps.truncate(steps.len().saturating_sub(inserts.into()));
            follow(&steps, [&change.before, &current], "", &mut reached);
        }
        stock::apply_operation(&mut current, operation);
    }
    let mut seen = HashSet::new();
    reached.retain(|element| seen.insert(element.path.clone()));
    reached
}

/// Walks the base and the resource as the operations so far have left it, in which an element may have another index.
fn follow(steps: &[String], [base, current]: [&Value; 2], path: &str, reached: &mut Vec<ReachedElement>) -> Option<()> {
    let (step, rest) = steps.split_first()?;
    let (Value::Array(base_list), Value::Array(list)) = (base, current) else {
        return follow(rest, [base.get(step)?, current.get(step)?], &join(path, step), reached);
    };
    let index = match selector(step) {
        Some((key, name)) => list.iter().position(|element| element[key] == name)?,
        None => stock::index_in(list.len(), step)?,
    };
    let identity = ListIdentity::of(path.rsplit('/').next()?, base_list, list);
    let position = identity.pair(base_list, list)[index]?.index;
    let path = if step.starts_with('-') {
        format!("{path}/-{}", base_list.len() - position)
    } else {
        format!("{path}/{position}")
    };
    if selector(step).is_none() {
        reached.extend(name_of(identity, base_list, position, &path));
    }
    follow(rest, [&base_list[position], &list[index]], &path, reached)
}

fn name_of(identity: ListIdentity, list: &[Value], index: usize, path: &str) -> Option<ReachedElement> {
    let element = &list[index];
    if let Segment::Element { key, value } = identity.namer(list, list).segment(element, None, index) {
        let field = key.split('.').fold(String::new(), |field, key| join(&field, key));
        let guard = test(&format!("{path}{field}"), element.pointer(&field)?);
        return Some(ReachedElement { path: path.to_owned(), name: value, guard });
    }
    let word = element.as_str()?;
    if word.starts_with('-') {
        let name = word.split('=').next()?.to_owned();
        return Some(ReachedElement { path: path.to_owned(), name, guard: test(path, element) });
    }
    // A flag's value is known by the word before it.
    let flag = list[..index].last()?.as_str().filter(|flag| flag.starts_with('-') && !flag.contains('='))?;
    let (list_path, own_index) = path.rsplit_once('/')?;
    let guard = test(&format!("{list_path}/{}", own_index.parse::<isize>().ok()? - 1), &flag.into());
    Some(ReachedElement { path: path.to_owned(), name: format!("the value of {flag}"), guard })
}
