//! kubeadm's configuration: what kubeadm generates from it, and how to edit the flags in it.

mod arg_entries;
mod component;
pub(super) mod defaults;
pub(super) mod documents;
pub(super) mod embedded;
pub(super) mod extra_args;
pub(super) mod flag_parts;
mod kind;
mod resources;
#[cfg(test)]
pub(super) mod tests;
pub(super) mod version;

use serde_json::Value;

pub(crate) use self::documents::config_map_field;
pub(crate) use self::resources::{edit_flags, holds_flags, version_beside};
use crate::diagnostics::Message;
use crate::schema::split_api_version;
use crate::yaml;

/// The value at the end of `keys`, or null.
pub(super) fn lookup<'a>(value: &'a Value, keys: &[&str]) -> &'a Value {
    keys.iter().fold(value, |value, key| &value[key])
}

/// The setting with a name such as `networking.podSubnet`, or null.
pub(super) fn dotted<'a>(document: &'a Value, name: &str) -> &'a Value {
    name.split('.').fold(document, |value, key| &value[key])
}

/// A string that is given and not empty, since kubeadm reads an empty one as absent.
pub(super) fn given(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

pub(super) fn group_and_version(resource: &Value) -> (&str, &str) {
    split_api_version(resource["apiVersion"].as_str().unwrap_or_default())
}

/// What to say of a key that one of kubeadm's documents has twice.
pub(super) fn repeated_key(repeat: yaml::Error) -> Message {
    Message::from(repeat.message.headline())
        .note("kubeadm keeps only the last")
        .help("remove the one that is not meant")
        .help("to give a flag twice, write v1beta4, whose extraArgs is a list")
}
