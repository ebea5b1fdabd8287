//! The guards beside a JSON Patch that kustomize applies as its author wrote it.

use std::collections::HashSet;

use serde_json::Value;

use super::guards::{PatchGuards, exists, join, test};
use super::intent::{Intent, ResourceChange, WrittenPatch};
use crate::kustomize::stock;
use crate::patch::json::{EVERY_ELEMENT, selector};
use crate::value::identity::ListIdentity;
use crate::value::{Segment, pointer_steps};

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
        Value::Object(fields) => fields.is_empty() || key == "labels" || key == "annotations",
        _ => false,
    };
    // kustomize's own notes are among a resource's annotations, so no test of those could hold.
    operation["op"] == "add" && is_key && replaces_much && operation["path"] != "/metadata/annotations"
}

pub(super) fn guards(operations: &[Value], change: &ResourceChange, intent: &Intent) -> PatchGuards {
    let mut guards = PatchGuards::default();
    let mut current = change.before.clone();
    for operation in operations {
        let path = operation["path"].as_str().unwrap_or_default();
        let is_in_base = |path: &str| {
            let parent = path.rsplit_once('/').map_or("", |(parent, _)| parent);
            change.before.pointer(parent).is_some() && change.before.pointer(path) == current.pointer(path)
        };
        if may_drop(operation, intent) && is_in_base(path) {
            guards.before.push(test(path, change.before.pointer(path).unwrap_or(&Value::Null)));
        }
        // kustomize would copy a null from a field that is gone.
        let source = operation["from"].as_str().filter(|from| operation["op"] == "copy" && is_in_base(from));
        guards.before.extend(source.map(exists));
        stock::apply_operation(&mut current, operation);
    }
    guards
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
