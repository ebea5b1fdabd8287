//! `createParents`: makes the maps and lists that an `add` needs on its way.

use serde_json::{Map, Value};

use super::pointer;
use super::pointer::{END_OF_LIST, EVERY_ELEMENT, Goal};
use crate::schema::{Schema, ValueType};

/// Makes what is missing before the last of `steps`. Where it cannot, resolving the pointer says why.
pub(super) fn create(value: &mut Value, steps: &[String], schema: Schema<'_>) {
    let [step, rest @ ..] = steps else { return };
    let Some(next) = rest.first() else { return };
    match value {
        Value::Object(map) => {
            let schema = schema.recognising(map).field(step);
            if map.get(step).is_none_or(Value::is_null) {
                let Some(parent) = empty_parent(next, schema) else { return };
                map.insert(step.clone(), parent);
            }
            if let Some(child) = map.get_mut(step) {
                create(child, rest, schema);
            }
        }
        Value::Array(list) => {
            for index in pointer::indexes(list, step, Goal::Existing).unwrap_or_default() {
                create(&mut list[index], rest, schema.element());
            }
        }
        _ => {}
    }
}

/// A step that may be meant for a list never makes a map with that step as its key.
fn empty_parent(next: &str, schema: Schema<'_>) -> Option<Value> {
    let picks_elements = next == EVERY_ELEMENT || pointer::selector(next).is_some();
    match schema.value_type() {
        _ if next == END_OF_LIST => Some(Value::Array(Vec::new())),
        ValueType::List => (next == "0").then(|| Value::Array(Vec::new())),
        ValueType::Any if next.parse::<isize>().is_ok() => None,
        _ => (!picks_elements).then(|| Value::Object(Map::new())),
    }
}
