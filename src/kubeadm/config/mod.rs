//! What kubeadm makes of its configuration.

pub(super) mod arg_entries;
pub(super) mod component;
pub(super) mod defaults;
pub(crate) mod embedded;
pub(super) mod extra_args;
pub(super) mod kind;
pub(super) mod parts;
pub(super) mod places;
#[cfg(test)]
pub(super) mod tests;
pub(super) mod version;

pub(crate) use self::kind::{KindPatch, NewKindPatch, edit_kind_patches, is_kind_cluster};
pub(crate) use self::places::{config_map_field, configures, edit_component, is_cluster_configuration};
use crate::schema::split_api_version;

use serde_json::Value;

/// The value at the end of `keys`, or null.
pub(super) fn lookup<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().fold(value, |value, key| &value[key])
}

/// A string that is given and not empty, since kubeadm reads an empty one as absent.
pub(super) fn given(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub(super) fn group_and_version(resource: &Value) -> (&str, &str) {
    split_api_version(resource["apiVersion"].as_str().unwrap_or_default())
}
