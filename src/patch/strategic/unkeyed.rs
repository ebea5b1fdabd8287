//! Lists without a merge key: replaced whole, or added to.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use super::directives::PatchDirective;
use super::matching::is_nameless;
use super::near_miss::Unlisted;
use super::order::Slots;
use super::{ArgsMode, Merge, Order, directives, order, replaced};
use crate::diagnostics::{Remarks, Rule};
use crate::schema::{ListRule, Schema};
use crate::value::Segment;

impl Merge {
    /// Merges any list. `wanted_order` is the value of its `$setElementOrder`.
    pub(super) fn list(
        self,
        base: &mut Value,
        patch: &[Value],
        wanted_order: Option<&[Value]>,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) {
        let action = PatchDirective::of_list(patch);
        if patch.iter().filter_map(PatchDirective::of_bare).any(|bare| Some(bare) != action) {
            remarks.error(Rule::InvalidDirective, "the list has two different bare $patch elements").help("keep one");
        }
        if action == Some(PatchDirective::Delete) {
            remarks
                .error(Rule::InvalidDirective, "a bare `$patch: delete` names no element")
                .help("to remove one element, add its key")
                .help("to remove them all, set the list to null");
            return;
        }

        let existed = base.is_array();
        let elements = base.as_array_mut().map(std::mem::take).unwrap_or_default();
        let merges_flags = self.args == ArgsMode::Merge || action == Some(PatchDirective::Merge);
        let rule = if merges_flags { schema.list_rule_merging_flags() } else { schema.list_rule() };
        let rule = match rule {
            ListRule::Keyed(keys) if keys.may_lack_name && has_no_names_to_go_by(&elements, patch) => ListRule::Atomic,
            rule => rule,
        };
        let (merged, replaced) = match (rule, action) {
            (ListRule::Keyed(keys), _) => self.keyed_list(elements, patch, wanted_order, &keys, schema, remarks),
            (ListRule::Set, None | Some(PatchDirective::Merge)) => {
                (union(elements, literal_list(patch, schema, remarks), wanted_order, self.order), false)
            }
            (ListRule::Atomic, Some(PatchDirective::Merge)) => {
                let present: HashSet<&Value> = elements.iter().collect();
                let mut added = literal_list(patch, schema, remarks);
                added.retain(|element| !present.contains(element));
                (union(elements, added, wanted_order, Order::Keep), false)
            }
            _ => {
                let replacement = literal_list(patch, schema, remarks);
                if elements.len() > replacement.len() && patch.iter().any(replaces_one_element) {
                    let message = "this list has no merge key, so `$patch: replace` on an element replaces all of them";
                    remarks
                        .warn(Rule::ListReplaced, message)
                        .help("declare the key in mergeKeys, or write `- $patch: replace` on its own");
                } else if patch.iter().all(|element| element.get(directives::PATCH_DIRECTIVE).is_none()) {
                    replaced::advise_on_elements(&elements, patch, schema, remarks);
                }
                (union(replacement, Vec::new(), wanted_order, Order::Keep), true)
            }
        };
        if existed || replaced || !merged.is_empty() {
            *base = Value::Array(merged);
        }
    }
}

/// Several containers without a name cannot be told apart.
fn has_no_names_to_go_by(base: &[Value], patch: &[Value]) -> bool {
    let in_base = base.iter().filter(|element| is_nameless(element)).count();
    let in_patch = directives::elements(patch).filter(|(_, element)| is_nameless(element)).count();
    let base_has_only_names = in_base == 0 && !base.is_empty();
    !base_has_only_names && in_patch > 0 && in_base.max(in_patch) > 1
}

fn replaces_one_element(element: &Value) -> bool {
    PatchDirective::of_bare(element).is_none() && element[directives::PATCH_DIRECTIVE] == "replace"
}

fn union(mut elements: Vec<Value>, added: Vec<Value>, wanted_order: Option<&[Value]>, order: Order) -> Vec<Value> {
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
        unlisted.advise(value, "there is no such value to delete", remarks);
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
        .help("declare the key in mergeKeys, restate the list without the element, or remove it by a JSON Patch");
}

/// A value that has no base to merge with, as written but for its directives. Its nulls are data.
fn literal(patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) -> Value {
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
