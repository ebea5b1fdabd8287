//! Reads, edits and compares values. The comparisons allow for kustomize, which respells scalars and drops nulls.

use serde_json::Value;

use crate::flags::Flag;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::value::{FieldPath, Segment, scalar_text};

/// Whether two values are equal, if a null counts as absent and `"80"` as `80`.
pub(super) fn are_alike(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(_), Value::Object(_)) => keys_of([one, other]).all(|key| are_alike(&one[key], &other[key])),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| are_alike(one, other))
        }
        _ => one == other || scalar_text(one).is_some_and(|text| Some(text) == scalar_text(other)),
    }
}

/// Whether `whole` has every field and element that `part` has. Directives and the order of elements do not count.
pub(super) fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(key, part)| key == PATCH_DIRECTIVE || holds(&whole[key], part)),
        Value::Array(parts) => {
            let mut stated = parts.iter().filter(|part| part.get(PATCH_DIRECTIVE).is_none());
            stated.all(|part| elements(whole).iter().any(|element| holds(element, part)))
        }
        _ => are_alike(whole, part),
    }
}

/// The keys of these maps, each once.
pub(super) fn keys_of([first, second]: [&Value; 2]) -> impl Iterator<Item = &str> {
    let further = keys(second).filter(move |key| first.get(key).is_none());
    keys(first).chain(further)
}

pub(super) fn keys(map: &Value) -> impl Iterator<Item = &str> {
    map.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
}

pub(super) fn elements(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The name of the flag that a word of a command line is, if it is one.
pub(super) fn flag_name(word: &Value) -> Option<String> {
    Some(Flag::parse(word.as_str()?)?.name)
}

/// Whether a patch is a JSON Patch of nothing but `test`s, which is meant to change nothing.
pub(super) fn only_tests(patch: &Value) -> bool {
    !elements(patch).is_empty() && elements(patch).iter().all(|operation| operation["op"] == "test")
}

/// The value at a path, or null if there is none.
pub(super) fn at<'a>(root: &'a Value, path: &FieldPath) -> &'a Value {
    path.find(root).unwrap_or(&Value::Null)
}

pub(super) fn parent_of(path: &FieldPath) -> FieldPath {
    FieldPath(path.0.split_last().map_or(&[][..], |(_, parent)| parent).to_vec())
}

/// Replaces a field or an element, or adds it last. Does nothing if its parent is absent.
pub(super) fn put(root: &mut Value, path: &FieldPath, value: Value) {
    if let Some(existing) = path.find_mut(root) {
        *existing = value;
        return;
    }
    match (parent_of(path).find_mut(root), path.0.last()) {
        (Some(Value::Object(fields)), Some(Segment::Key(key))) => drop(fields.insert(key.clone(), value)),
        (Some(Value::Array(list)), _) => list.push(value),
        _ => {}
    }
}

pub(super) fn remove(root: &mut Value, path: &FieldPath) {
    let Some(old) = path.find(root).cloned() else { return };
    match (parent_of(path).find_mut(root), path.0.last()) {
        (Some(Value::Object(fields)), Some(Segment::Key(key))) => drop(fields.shift_remove(key)),
        (Some(Value::Array(list)), _) => list.retain(|element| *element != old),
        _ => {}
    }
}
