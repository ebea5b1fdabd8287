//! The trace that a faulty merge leaves in a resource. If the finished build lacks it, a higher layer fixed the fault.

use serde_json::Value;

use super::values::{are_alike, at, elements, keys_of, parent_of};
use crate::value::{FieldPath, Segment};

#[derive(Clone)]
pub(super) enum FaultSignature {
    /// One of these fields has this value, or is absent if that is null.
    Fields(Vec<(FieldPath, Value)>),
    /// In the list, exactly these elements have this `value` for `key`.
    Elements { list: FieldPath, key: String, value: Value, elements: Vec<Value> },
    /// The element named `first` stands above the one named `second`.
    Order { list: FieldPath, first: String, second: String },
    /// The variable `first` stands above `second` and still refers to it, so kustomize's `vars` did not fill it in.
    Reference { list: FieldPath, first: String, second: String },
}

impl FaultSignature {
    pub(super) fn shows_in(&self, built: &Value) -> bool {
        match self {
            Self::Fields(fields) => fields.iter().any(|(path, wrong)| {
                parent_of(path).find(built).is_some() && is_same_but_renamed(at(built, path), wrong)
            }),
            Self::Elements { list, key, value, elements: wrong } => {
                let now: Vec<_> = elements(at(built, list)).iter().filter(|it| are_alike(&it[key], value)).collect();
                parent_of(list).find(built).is_some()
                    && now.len() == wrong.len()
                    && now.into_iter().zip(wrong).all(|(now, wrong)| is_same_but_renamed(now, wrong))
            }
            Self::Order { list, first, second } => is_above(at(built, list), first, second),
            Self::Reference { list, first, second } => {
                let variable = list.join(Segment::Element { key: "name".into(), value: first.clone() });
                is_above(at(built, list), first, second) && refers_to(at(built, &variable), second)
            }
        }
    }
}

/// Compares two values, ignoring name prefixes and suffixes: `prod-web-5f7k` matches `web`.
fn is_same_but_renamed(now: &Value, earlier: &Value) -> bool {
    match (now, earlier) {
        (Value::String(now), Value::String(earlier)) => format!("-{now}-").contains(&format!("-{earlier}-")),
        (Value::Object(_), Value::Object(_)) => {
            keys_of([now, earlier]).all(|key| is_same_but_renamed(&now[key], &earlier[key]))
        }
        (Value::Array(now), Value::Array(earlier)) => {
            now.len() == earlier.len()
                && now.iter().zip(earlier).all(|(now, earlier)| is_same_but_renamed(now, earlier))
        }
        _ => are_alike(now, earlier),
    }
}

pub(super) fn is_above(list: &Value, first: &str, second: &str) -> bool {
    let position = |name: &str| elements(list).iter().position(|element| element["name"] == name);
    position(first).zip(position(second)).is_some_and(|(first, second)| first < second)
}

/// Whether a variable's value has `$(name)`. `$$` is an escaped dollar sign, and starts no reference.
pub(super) fn refers_to(variable: &Value, name: &str) -> bool {
    let is_in = |value: &str| value.split("$$").any(|part| part.contains(&format!("$({name})")));
    variable["value"].as_str().is_some_and(|value| value.contains(name) && is_in(value))
}
