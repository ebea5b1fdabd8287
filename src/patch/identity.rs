//! A strategic or merge patch's `apiVersion`, `kind`, name and namespace say what it is for. They change nothing,
//! unless an option lets them.

use serde_json::{Map, Value};

use super::Options;
use crate::diagnostics::{Help, Remarks, Rule};
use crate::krm::{Identity, Resource};
use crate::value::FieldPath;

/// The parts of a resource's identity that a patch must leave alone.
pub(super) struct KeptIdentity(Vec<(&'static [&'static str], Option<Value>)>);

impl KeptIdentity {
    /// Takes those parts out of the patch, and notes the resource's.
    pub(super) fn take(patch: &mut Value, resource: &Value, options: Options) -> Self {
        let changes_kind = patch["kind"].is_string() && patch["kind"] != resource["kind"];
        let is_changed = |keys: &[&str], patch: &Value| {
            let is_allowed = match keys {
                ["apiVersion"] if changes_kind => options.allow_kind_change,
                ["kind"] => options.allow_kind_change,
                ["metadata", "name"] => options.allow_name_change,
                _ => None,
            };
            is_allowed == Some(true) && find(patch, keys).is_some_and(Value::is_string)
        };
        let kept: Vec<_> = Identity::FIELDS.into_iter().filter(|keys| !is_changed(keys, patch)).collect();
        if let Value::Object(fields) = patch {
            for keys in &kept {
                remove(fields, keys);
            }
            if fields.get("metadata").and_then(Value::as_object).is_some_and(Map::is_empty) {
                fields.shift_remove("metadata");
            }
        }
        Self(kept.into_iter().map(|keys| (keys, find(resource, keys).cloned())).collect())
    }

    /// Puts back what `$patch: replace`, `$retainKeys` or a null took with the rest.
    pub(super) fn restore(self, resource: &mut Value) {
        for (keys, value) in self.0 {
            let Some(value) = value.filter(|_| find(resource, keys).is_none()) else { continue };
            let place = keys.iter().try_fold(&mut *resource, |parent, key| {
                (parent.is_object() || parent.is_null()).then(|| &mut parent[key])
            });
            if let Some(place) = place {
                *place = value;
            }
        }
    }
}

/// A patch that holds nothing but another name, kind or namespace than its target's can only have meant to change that.
pub(super) fn refuse_if_all_is_ignored(patch: &Value, target: &Resource, options: Options, remarks: &mut Remarks) {
    let has_only =
        |map: &Value, keys: &[&str]| map.as_object().into_iter().flatten().all(|(key, _)| keys.contains(&key.as_str()));
    if !has_only(patch, &["apiVersion", "kind", "metadata"]) || !has_only(&patch["metadata"], &["name", "namespace"]) {
        return;
    }
    let wanted = Identity::of_value(patch);
    let differs = |part: fn(&Identity) -> &String| {
        !part(&wanted).is_empty() && target.identities().all(|had| part(had) != part(&wanted))
    };
    let (renames, changes_kind) = (differs(|it| &it.name), differs(|it| &it.kind));
    let allows = |option| option == Some(true);
    let by_json =
        |path: &str| format!("to change it, use a JSON Patch: `- {{op: add, path: {path}, value: ...}}`").into();
    let (keys, help): (&[&str], Help) = if (renames && allows(options.allow_name_change))
        || (changes_kind && allows(options.allow_kind_change))
    {
        return;
    } else if renames && wanted.has_own_name() {
        (&["metadata", "name"], Help::option("to rename it", "allowNameChange", "true"))
    } else if changes_kind {
        (&["kind"], Help::option("to change it", "allowKindChange", "true"))
    } else if differs(|it| &it.namespace) && wanted.effective_namespace() != target.identity().effective_namespace() {
        (&["metadata", "namespace"], by_json("/metadata/namespace"))
    } else if differs(|it| &it.api_version) {
        (&["apiVersion"], by_json("/apiVersion"))
    } else {
        return;
    };
    let message = format!("the patch changes nothing, as its {} only says what it is for", keys[keys.len() - 1]);
    remarks.wrong_result(Rule::NoEffect, message).help(help).path = FieldPath::of_keys(keys);
}

fn find<'a>(value: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(value, |value, key| value.get(key))
}

fn remove(fields: &mut Map<String, Value>, keys: &[&str]) {
    match keys {
        [key] => drop(fields.shift_remove(*key)),
        [key, rest @ ..] => {
            fields.get_mut(*key).and_then(Value::as_object_mut).into_iter().for_each(|child| remove(child, rest))
        }
        [] => {}
    }
}
