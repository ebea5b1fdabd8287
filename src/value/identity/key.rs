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
    pub(super) reading: Reading,
}

/// How much of a field's value counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reading {
    Whole,
    /// Only that the field is there, as `dns01` shows what kind of solver an entry is.
    Presence,
    /// The fields of a map but for its numbers, which are settings: a KEDA trigger's `query`, and not its `threshold`.
    WithoutNumbers,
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
    Key { field, role: KeyRole::Exact, default: None, reading: Reading::Whole }
}

pub(super) const fn present(field: &'static str) -> Key {
    Key { reading: Reading::Presence, ..exact(field) }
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

    pub(super) const fn without_numbers(self) -> Self {
        Self { reading: Reading::WithoutNumbers, ..self }
    }

    pub(super) fn stated(self, entry: &Value) -> Option<&Value> {
        nested_field(entry, self.field).filter(|value| !value.is_null() && *value != "")
    }

    /// The field's value or default, in a form that can be compared.
    pub(super) fn text(self, entry: &Value) -> Option<String> {
        let text = |value: &Value| match (self.reading, value) {
            (Reading::Presence, _) => String::new(),
            (Reading::WithoutNumbers, Value::Object(fields)) => {
                let counted = fields.iter().filter(|(_, field)| self.counts(field));
                comparable_text(&counted.map(|(name, field)| (name, field.clone())).collect())
            }
            _ => comparable_text(value),
        };
        self.stated(entry).map(text).or_else(|| self.default.map(str::to_owned))
    }

    /// Whether a field of this key's map takes part in the identity.
    fn counts(self, field: &Value) -> bool {
        let is_number = || scalar_text(field).is_some_and(|text| text.parse::<f64>().is_ok());
        !(field.is_null() || (self.reading == Reading::WithoutNumbers && is_number()))
    }

    /// Whether the patch's entry says nothing in this field that the base's entry contradicts.
    pub(super) fn agrees(self, base: &Value, patch: &Value) -> bool {
        match (self.stated(base), self.stated(patch)) {
            (_, None) => true,
            (Some(Value::Object(base)), Some(Value::Object(patch))) => patch.iter().all(|(name, value)| {
                !self.counts(value) || base.get(name).is_none_or(|old| comparable_text(old) == comparable_text(value))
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
