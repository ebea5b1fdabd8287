//! kustomize's JSON Patch, which is RFC 6902 with three differences:
//!
//! - `replace` adds a key that is absent.
//! - `test` with `value: null` holds for a key that is absent.
//! - The index `-1` is a list's last element.

use json_patch::PatchOperation;
use serde_json::Value;

/// Returns the patched resource, or `None` if an operation fails.
pub(crate) fn apply_operations(resource: &Value, operations: &[Value]) -> Option<Value> {
    let mut resource = resource.clone();
    operations.iter().all(|operation| apply_operation(&mut resource, operation)).then_some(resource)
}

/// Returns whether the operation succeeded. One that fails leaves the resource as it was.
pub(crate) fn apply_operation(resource: &mut Value, operation: &Value) -> bool {
    let Some(path) = operation["path"].as_str() else { return false };
    let mut operation = operation.clone();
    if operation["op"] != "add" {
        operation["path"] = with_last_index(resource, path).into();
    }
    if is_absent_key(resource, path) {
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

/// Turns a path that ends in `/-1` into one that ends in the index of that list's last element.
fn with_last_index(resource: &Value, path: &str) -> String {
    let resolved = path.strip_suffix("/-1").and_then(|list| {
        let last = resource.pointer(list)?.as_array()?.len().checked_sub(1)?;
        Some(format!("{list}/{last}"))
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::apply_operations;

    #[test]
    fn the_three_differences_from_the_standard() {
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
