//! What a strategic or merge patch can change.

use serde_json::{Map, Value};

use super::directives::looks_like_directive;
use crate::schema::{DISJOINT_MAPS, Schema, dependents, one_of_groups};
use crate::value::field_mask::FieldMask;

pub(crate) fn field_mask_of(patch: &Value, base: &Value, schema: Schema<'_>) -> FieldMask {
    let (Value::Object(patch), Value::Object(base)) = (patch, base) else { return FieldMask::Everything };
    let schema = schema.recognising(base).recognising(patch);
    if patch.keys().any(|key| looks_like_directive(key)) || drops_siblings(schema) {
        return FieldMask::Everything;
    }
    let field = |(key, value): (&String, &Value)| {
        (key.clone(), field_mask_of(value, base.get(key).unwrap_or(&Value::Null), schema.field(key)))
    };
    let mut mask = FieldMask::Fields(patch.iter().map(field).collect());
    add_twin_keys(&mut mask, patch, base, schema);
    mask
}

fn drops_siblings(schema: Schema<'_>) -> bool {
    let has_rows = |owner| one_of_groups(owner).next().is_some() || dependents(owner).next().is_some();
    schema.type_name().is_some_and(has_rows) || !schema.groups().is_empty()
}

/// A key that the patch sets in one of two disjoint maps leaves the other.
fn add_twin_keys(mask: &mut FieldMask, patch: &Map<String, Value>, base: &Map<String, Value>, schema: Schema<'_>) {
    for (_, [first, second]) in DISJOINT_MAPS.iter().filter(|(owner, _)| schema.type_name() == Some(owner)) {
        for (set, other) in [(first, second), (second, first)].into_iter().filter(|(_, it)| base.contains_key(**it)) {
            for key in patch.get(*set).and_then(Value::as_object).into_iter().flat_map(Map::keys) {
                mask.add([*other, key]);
            }
        }
    }
}
