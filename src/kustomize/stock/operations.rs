//! kustomize's JSON Patch, which is RFC 6902 with these differences:
//!
//! - `replace` adds a key that is absent.
//! - `test` with `value: null` holds for a key that is absent, and `copy` takes null from one.
//! - A negative index counts from the end: `-1` is the last element or, for `add`, the place after it.

use json_patch::PatchOperation;
use serde_json::Value;

/// Returns the patched resource, or `None` if an operation fails.
pub(crate) fn apply_operations(resource: &Value, operations: &[Value]) -> Option<Value> {
    let mut resource = resource.clone();
    operations.iter().all(|operation| apply_operation(&mut resource, operation)).then_some(resource)
}

/// Returns whether the operation succeeded. One that fails leaves the resource as it was.
pub(crate) fn apply_operation(resource: &mut Value, operation: &Value) -> bool {
    let mut operation = operation.clone();
    if let Some(from) = operation["from"].as_str() {
        let from = with_plain_indexes(resource, from, false);
        if operation["op"] == "copy" && is_absent_key(resource, &from) {
            (operation["op"], operation["value"]) = ("add".into(), Value::Null);
        }
        operation["from"] = from.into();
    }
    let inserts = ["add", "copy"].iter().any(|op| operation["op"] == *op);
    let Some(path) = operation["path"].as_str().map(|path| with_plain_indexes(resource, path, inserts)) else {
        return false;
    };
    operation["path"] = path.as_str().into();
    if is_absent_key(resource, &path) {
        match operation["op"].as_str() {
            Some("test") => return operation["value"].is_null(),
            Some("replace") => operation["op"] = "add".into(),
            _ => {}
        }
    }
    let standard = serde_json::from_value::<PatchOperation>(operation);
    standard.is_ok_and(|operation| json_patch::patch(resource, &[operation]).is_ok())
}

fn is_absent_key(resource: &Value, path: &str) -> bool {
    let parent = path.rsplit_once('/').and_then(|(parent, _)| resource.pointer(parent));
    parent.is_some_and(Value::is_object) && resource.pointer(path).is_none()
}

/// The position that a step of a pointer names in a list of this length.
pub(crate) fn index_in(length: usize, step: &str) -> Option<usize> {
    let written: isize = step.parse().ok()?;
    usize::try_from(written).ok().or_else(|| length.checked_add_signed(written)).filter(|index| *index < length)
}

fn with_plain_indexes(resource: &Value, pointer: &str, inserts: bool) -> String {
    let (mut plain, mut steps) = (String::new(), pointer.split('/').skip(1).peekable());
    while let Some(step) = steps.next() {
        let places_after_last = usize::from(inserts && steps.peek().is_none());
        let list = resource.pointer(&plain).and_then(Value::as_array);
        match list.and_then(|list| index_in(list.len() + places_after_last, step)) {
            Some(index) => plain += &format!("/{index}"),
            None => plain += &format!("/{step}"),
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::apply_operations;

    #[test]
    fn the_differences_from_the_standard() {
        let operations = [
            json!({"op": "test", "path": "/new", "value": null}),
            json!({"op": "replace", "path": "/new", "value": 1}),
            json!({"op": "remove", "path": "/list/-1"}),
        ];
        assert_eq!(apply_operations(&json!({"list": [1, 2]}), &operations), Some(json!({"list": [1], "new": 1})));
    }

    #[test]
    fn a_key_below_an_absent_map_is_not_null() {
        assert_eq!(apply_operations(&json!({}), &[json!({"op": "test", "path": "/a/b", "value": null})]), None);
    }
}
