//! What stock kustomize makes of a patch, as far as that is known. It only chooses among patches: the real one judges.

use std::collections::HashSet;

use json_patch::PatchOperation;
use serde_json::{Map, Value};

use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{KeyedBy, ListRule, Schema, SchemaTrust, one_of_groups};

/// The lists that every kustomize in use merges by one key.
const KEYED_LISTS: [&str; 7] =
    ["containers", "initContainers", "env", "volumes", "volumeMounts", "imagePullSecrets", "hostAliases"];

pub(super) fn merge_key<'a>(name: &str, list: Schema<'a>) -> Option<&'a str> {
    let ListRule::Keyed(keys) = list.list_rule() else { return None };
    let [key] = keys.names[..] else { return None };
    (list.trust() == SchemaTrust::Builtin && KEYED_LISTS.contains(&name)).then_some(key)
}

/// The other members of each one-of group that has `key`.
pub(super) fn rivals(map: Schema<'_>, key: &str) -> impl Iterator<Item = &'static str> {
    let groups = map.type_name().into_iter().flat_map(one_of_groups);
    let members = groups.filter(move |group| group.members.contains(&key)).flat_map(|group| group.members);
    members.copied().filter(move |member| *member != key)
}

/// Nothing if an operation fails.
pub(super) fn operated(resource: &Value, operations: &[Value]) -> Option<Value> {
    let mut resource = resource.clone();
    for operation in operations {
        let path = operation["path"].as_str()?;
        let is_absent_key = || resource.pointer(path).is_none() && is_in_map(&resource, path);
        if operation["op"] == "test" && operation["value"].is_null() && is_absent_key() {
            continue;
        }
        let operation: PatchOperation = serde_json::from_value(operation.clone()).ok()?;
        json_patch::patch(&mut resource, &[operation]).ok()?;
    }
    Some(resource)
}

fn is_in_map(resource: &Value, path: &str) -> bool {
    path.rsplit_once('/').and_then(|(parent, _)| resource.pointer(parent)).is_some_and(Value::is_object)
}

/// Nothing if kustomize's merge may do more than the patch says.
pub(super) fn merged(resource: &Value, patch: &Value, schema: Schema<'_>) -> Option<Value> {
    // It has no schema for newer groups, and then replaces every list.
    let is_known = ["v1", "apps/v1", "batch/v1"].iter().any(|known| resource["apiVersion"] == *known);
    let merged = merge("", resource, patch, schema, is_known)?;
    (survives_merging(resource, schema) && survives_merging(&merged, schema)).then_some(merged)
}

/// A merge walks the whole resource. It drops nulls, and the elements whose key is missing or repeated.
fn survives_merging(value: &Value, schema: Schema<'_>) -> bool {
    match value {
        Value::Null => false,
        Value::Object(fields) => {
            fields.iter().all(|(key, value)| !key.starts_with('$') && survives_merging(value, schema.field(key)))
        }
        Value::Array(elements) => {
            let mut seen = HashSet::new();
            let are_told_apart = match schema.list_rule() {
                ListRule::Keyed(keys) if keys.keyed_by == KeyedBy::Kubernetes => {
                    let mut names = elements.iter().map(|element| element.get(*keys.names.first()?));
                    names.all(|name| name.is_some_and(|name| seen.insert(name)))
                }
                ListRule::Set => elements.iter().all(|element| seen.insert(element)),
                _ => true,
            };
            are_told_apart && elements.iter().all(|element| survives_merging(element, schema.element()))
        }
        _ => true,
    }
}

fn merge(name: &str, base: &Value, patch: &Value, schema: Schema<'_>, is_known: bool) -> Option<Value> {
    match (base, patch) {
        (Value::Object(_) | Value::Null, Value::Object(fields)) => {
            let mut merged = base.as_object().cloned().unwrap_or_else(Map::new);
            for (key, value) in fields {
                match value {
                    Value::Null => merged.shift_remove(key),
                    _ => merged.insert(key.clone(), merge(key, &base[key], value, schema.field(key), is_known)?),
                };
            }
            Some(merged.into())
        }
        (Value::Array(_) | Value::Null, Value::Array(listed)) => match merge_key(name, schema) {
            Some(key) if is_known => merge_list(base.as_array().map_or(&[], Vec::as_slice), listed, key, schema),
            Some(_) => None,
            None => Some(patch.clone()),
        },
        (Value::Object(_) | Value::Array(_), _) | (_, Value::Object(_) | Value::Array(_)) => None,
        // A number or a boolean takes on the quotes of the string that it replaces.
        (Value::String(_), _) => patch.is_string().then(|| patch.clone()),
        _ => Some(patch.clone()),
    }
}

/// The listed elements come first.
fn merge_list(base: &[Value], listed: &[Value], key: &str, schema: Schema<'_>) -> Option<Value> {
    let mut rest: Vec<&Value> = base.iter().collect();
    let (mut merged, mut seen) = (Vec::new(), HashSet::new());
    for element in listed {
        if !seen.insert(&element[key]) {
            return None;
        }
        let old = rest.iter().position(|old| old[key] == element[key]).map(|index| rest.remove(index));
        if element[PATCH_DIRECTIVE] != "delete" {
            merged.push(merge("", old.unwrap_or(&Value::Null), element, schema.element(), true)?);
        }
    }
    merged.extend(rest.into_iter().cloned());
    Some(merged.into())
}
