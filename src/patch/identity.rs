//! A strategic or merge patch's `apiVersion`, `kind`, name and namespace say what it is for. They change nothing,
//! unless an option lets them.

use serde_json::{Map, Value};

use super::Options;
use crate::krm::Identity;

/// The parts of a resource's identity that a patch must leave alone.
pub(super) struct Kept(Vec<(&'static [&'static str], Option<Value>)>);

impl Kept {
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
