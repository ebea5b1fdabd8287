//! One field that takes part in the identity of a list's entry.

use serde_json::Value;

use crate::value::path::{nested_field, scalar_text};

#[derive(Clone, Copy, Debug)]
pub(super) struct Key {
    /// The field's name, with dots before nested names: `secretRef.name`.
    pub(super) field: &'static str,
    pub(super) role: KeyRole,
    /// What the field means where it is absent.
    default: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum KeyRole {
    /// Two entries are the same only if both have the same value here, or both have none.
    Exact,
    /// The field tells entries apart only if the patch states it.
    Optional,
    /// The keys apply only to a patch's entry that lacks this field, without which it cannot be a new entry.
    Lacking,
}

pub(super) const fn exact(field: &'static str) -> Key {
    Key { field, role: KeyRole::Exact, default: None }
}

pub(super) const fn optional(field: &'static str) -> Key {
    Key { role: KeyRole::Optional, ..exact(field) }
}

pub(super) const fn lacking(field: &'static str) -> Key {
    Key { role: KeyRole::Lacking, ..exact(field) }
}

impl Key {
    pub(super) const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub(super) fn stated(self, entry: &Value) -> Option<&Value> {
        nested_field(entry, self.field).filter(|value| !value.is_null() && *value != "")
    }

    /// The field's value or default, in a form that can be compared.
    pub(super) fn text(self, entry: &Value) -> Option<String> {
        self.stated(entry).map(comparable_text).or_else(|| self.default.map(str::to_owned))
    }

    /// Whether the patch's entry says nothing in this field that the base's entry contradicts.
    pub(super) fn agrees(self, base: &Value, patch: &Value) -> bool {
        match (self.stated(base), self.stated(patch)) {
            (_, None) => true,
            (Some(Value::Object(base)), Some(Value::Object(patch))) => patch.iter().all(|(name, value)| {
                value.is_null() || base.get(name).is_none_or(|old| comparable_text(old) == comparable_text(value))
            }),
            _ => self.text(base).is_none_or(|text| Some(text) == self.text(patch)),
        }
    }
}

/// A value as text in which neither order nor quotes count, so that `80` is `"80"` and `[a, b]` is `[b, a]`.
fn comparable_text(value: &Value) -> String {
    let mut parts: Vec<String> = match value {
        Value::Array(list) => list.iter().map(comparable_text).collect(),
        Value::Object(map) => map.iter().map(|(name, value)| format!("{name}:{}", comparable_text(value))).collect(),
        scalar => return scalar_text(scalar).unwrap_or_default(),
    };
    parts.sort();
    format!("[{}]", parts.join("\0"))
}
