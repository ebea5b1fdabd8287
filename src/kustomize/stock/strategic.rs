//! kustomize's strategic merge, in the cases where every kustomize in use gives the same result.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{KeyedBy, ListRule, Schema, SchemaTrust};

/// The lists that every kustomize in use merges by one key.
const KEYED_LISTS: [&str; 7] =
    ["containers", "initContainers", "env", "volumes", "volumeMounts", "imagePullSecrets", "hostAliases"];

/// The key by which kustomize merges the list called `name`, if every kustomize in use does.
pub(crate) fn merge_key<'a>(name: &str, list: Schema<'a>) -> Option<&'a str> {
    let ListRule::Keyed(keys) = list.list_rule() else { return None };
    let [key] = keys.names[..] else { return None };
    (list.trust() == SchemaTrust::Builtin && KEYED_LISTS.contains(&name)).then_some(key)
}

/// Returns the merged resource, or `None` if kustomize may do more than the patch says.
pub(crate) fn merge(resource: &Value, patch: &Value, schema: Schema<'_>) -> Option<Value> {
    // kustomize has no schema for newer groups, and then replaces every list.
    let has_schema = ["v1", "apps/v1", "batch/v1"].iter().any(|known| resource["apiVersion"] == *known);
    let merged = merge_field("", resource, patch, schema, has_schema)?;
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
            let has_unique_keys = match schema.list_rule() {
                ListRule::Keyed(keys) if keys.keyed_by == KeyedBy::Kubernetes => {
                    let mut names = elements.iter().map(|element| element.get(*keys.names.first()?));
                    names.all(|name| name.is_some_and(|name| seen.insert(name)))
                }
                ListRule::Set => elements.iter().all(|element| seen.insert(element)),
                _ => true,
            };
            has_unique_keys && elements.iter().all(|element| survives_merging(element, schema.element()))
        }
        _ => true,
    }
}

fn merge_field(name: &str, base: &Value, patch: &Value, schema: Schema<'_>, has_schema: bool) -> Option<Value> {
    match (base, patch) {
        (Value::Object(_) | Value::Null, Value::Object(fields)) => {
            let mut merged = base.as_object().cloned().unwrap_or_else(Map::new);
            for (key, value) in fields {
                match value {
                    Value::Null => merged.shift_remove(key),
                    _ => {
                        merged.insert(key.clone(), merge_field(key, &base[key], value, schema.field(key), has_schema)?)
                    }
                };
            }
            Some(merged.into())
        }
        (Value::Array(_) | Value::Null, Value::Array(listed)) => match merge_key(name, schema) {
            Some(key) if has_schema => merge_list(base.as_array().map_or(&[], Vec::as_slice), listed, key, schema),
            Some(_) => None,
            None => Some(patch.clone()),
        },
        (Value::Object(_) | Value::Array(_), _) | (_, Value::Object(_) | Value::Array(_)) => None,
        // A number or a boolean takes on the quotes of the string that it replaces.
        (Value::String(_), _) => patch.is_string().then(|| patch.clone()),
        _ => Some(patch.clone()),
    }
}

/// kustomize puts the elements that the patch lists first.
fn merge_list(base: &[Value], listed: &[Value], key: &str, schema: Schema<'_>) -> Option<Value> {
    let mut rest: Vec<&Value> = base.iter().collect();
    let (mut merged, mut seen) = (Vec::new(), HashSet::new());
    for element in listed {
        if !seen.insert(&element[key]) {
            return None;
        }
        let old = rest.iter().position(|old| old[key] == element[key]).map(|index| rest.remove(index));
        if element[PATCH_DIRECTIVE] != "delete" {
            merged.push(merge_field("", old.unwrap_or(&Value::Null), element, schema.element(), true)?);
        }
    }
    merged.extend(rest.into_iter().cloned());
    Some(merged.into())
}
