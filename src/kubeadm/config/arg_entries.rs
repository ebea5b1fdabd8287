//! The entries of an `extraArgs`, whichever shape it has.

use serde_json::Value;

use super::{given, lookup};
use crate::flags::Program;
use crate::value::scalar_text;

/// The entries of a map or of a list, as names and values. A list's entry may lack either.
pub(super) fn entries(extra_args: &Value) -> Vec<(Option<&str>, &Value)> {
    match extra_args {
        Value::Object(map) => map.iter().map(|(name, value)| (Some(name.as_str()), value)).collect(),
        Value::Array(list) => list.iter().map(|entry| (given(&entry["name"]), &entry["value"])).collect(),
        _ => Vec::new(),
    }
}

/// The value of the component's last entry of this name, which is the one that kubeadm looks up.
pub(super) fn last_value(document: &Value, component: Program, name: &str) -> Option<String> {
    let entries = entries(lookup(document, &component.extra_args()));
    let (_, value) = entries.into_iter().rfind(|(other, _)| *other == Some(name))?;
    Some(scalar_text(value).unwrap_or_default())
}
