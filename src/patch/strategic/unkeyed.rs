//! Lists whose elements are taken whole: as the patch writes them, or as members of a set.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::directives::PatchDirective;
use super::near_miss::Unlisted;
use super::order::Slots;
use super::{Order, directives, order};
use crate::diagnostics::{Help, Remarks, Rule};
use crate::schema::Schema;
use crate::value::Segment;

/// Adds the values that are not there yet, and puts all in order.
pub(super) fn union(
    mut elements: Vec<Value>,
    added: Vec<Value>,
    wanted_order: Option<&[Value]>,
    order: Order,
) -> Vec<Value> {
    if added.is_empty() && wanted_order.is_none() {
        return elements;
    }
    let existing = elements.len();
    let mut slots_of: HashMap<Value, Vec<usize>> = HashMap::new();
    for (slot, element) in elements.iter().enumerate() {
        slots_of.entry(element.clone()).or_default().push(slot);
    }
    let mut listed = Vec::new();
    for element in added {
        let slots = slots_of.entry(element.clone()).or_insert_with(|| {
            elements.push(element);
            vec![elements.len() - 1]
        });
        listed.extend_from_slice(slots);
    }
    let wanted =
        wanted_order.map(|wanted| wanted.iter().filter_map(|element| slots_of.remove(element)).flatten().collect());
    let slots = Slots { existing, live: (0..elements.len()).collect(), listed: order::distinct(listed), wanted };
    order::collect(elements.into_iter().map(Some).collect(), &slots.arrange(order))
}

/// Acts on `$deleteFromPrimitiveList`. A value that the patch also lists stays where it is.
pub(super) fn delete_values(list: &mut Vec<Value>, unwanted: &[Value], restated: &[Value], remarks: &mut Remarks) {
    if list
        .iter()
        .chain(unwanted)
        .chain(restated.iter().filter(|element| PatchDirective::of_bare(element).is_none()))
        .any(|element| element.is_object() || element.is_array())
    {
        remarks
            .error(Rule::InvalidDirective, "this directive is for lists of strings or numbers")
            .help("give an element `$patch: delete` instead");
    }
    let restated: HashSet<&Value> = restated.iter().collect();
    let present: HashSet<&Value> = list.iter().collect();
    let absent: Vec<&str> =
        unwanted.iter().filter(|value| !present.contains(value)).filter_map(Value::as_str).collect();
    let unwanted: HashSet<&Value> = unwanted.iter().filter(|value| !restated.contains(value)).collect();
    list.retain(|value| !unwanted.contains(value));

    let mut unlisted = Unlisted::new(list.iter().filter(|value| !restated.contains(value)).filter_map(Value::as_str));
    for value in absent {
        unlisted.refuse(value, "there is no such value to delete", remarks);
    }
}

pub(super) fn literal_list(patch: &[Value], schema: Schema<'_>, remarks: &mut Remarks) -> Vec<Value> {
    let element_schema = schema.element();
    let literals = directives::elements(patch).map(|(index, element)| {
        remarks.within(
            || Segment::Index(index),
            |remarks| {
                if directives::deletes_itself(element) {
                    refuse_delete_without_key(remarks);
                }
                literal(element, element_schema, remarks)
            },
        )
    });
    literals.collect()
}

fn refuse_delete_without_key(remarks: &mut Remarks) {
    remarks
        .error(Rule::InvalidDirective, "`$patch: delete` cannot find an element in a list that has no merge key")
        .help(Help::option("to find it by its identity, and keep the others", "lists", "merge"));
}

/// A value that has no base to merge with, as written but for its directives. Its nulls are data.
pub(super) fn literal(patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) -> Value {
    match patch {
        Value::Array(list) => {
            if PatchDirective::of_list(list) == Some(PatchDirective::Delete) {
                let message = "a bare `$patch: delete` has nothing to delete inside a list that is replaced";
                remarks.error(Rule::InvalidDirective, message).help("leave the field out");
            }
            Value::Array(literal_list(list, schema, remarks))
        }
        Value::Object(patch) => {
            PatchDirective::of(patch, remarks);
            let schema = schema.recognising(patch);
            let mut fields = Map::new();
            for (key, value) in patch {
                if !directives::is_directive(key, schema, remarks) && !directives::deletes_itself(value) {
                    let value = remarks.within_key(key, |remarks| literal(value, schema.field(key), remarks));
                    fields.insert(key.clone(), value);
                }
            }
            Value::Object(fields)
        }
        scalar => scalar.clone(),
    }
}
