//! `lists: merge`: each entry of the patch changes the base's entry with its identity, or is added.

use std::cell::LazyCell;
use std::collections::HashSet;

use serde_json::Value;

use super::directives::{self, ListPatch, PatchDirective, deletes_itself};
use super::losses::{MOST_CANDIDATES, holds};
use super::merged_list::MergedList;
use super::near_miss::Unlisted;
use super::order::{self, Slots};
use super::unkeyed::literal;
use super::{Merge, Order};
use crate::diagnostics::{Help, Remarks, Rule};
use crate::schema::Schema;
use crate::value::identity::{Counterpart, ListIdentity};

/// Entries of a patch, as three lists in step.
#[derive(Default)]
struct Entries<'a> {
    /// Where each stands in the patch's list.
    positions: Vec<usize>,
    written: Vec<&'a Value>,
    /// Each without its directives, as it can be compared with the base's.
    stated: Vec<Value>,
}

impl Merge {
    pub(super) fn list_by_identity(
        self,
        mut base: Vec<Value>,
        patch: ListPatch<'_>,
        schema: Schema<'_>,
        remarks: &mut Remarks,
    ) -> Vec<Value> {
        let entry_schema = schema.entry(patch.name);
        let (mut deletes, mut entries) = (Entries::default(), Entries::default());
        for (position, entry) in directives::elements(patch.elements) {
            let group = if deletes_itself(entry) { &mut deletes } else { &mut entries };
            group.positions.push(position);
            group.written.push(entry);
            group.stated.push(literal(entry, entry_schema, &mut Remarks::default()));
        }
        if !deletes.stated.is_empty() {
            base = delete(base, &deletes, &entries, patch.name, remarks);
        }

        let identity = ListIdentity::of(patch.name, &base, &entries.stated);
        if identity.is_whole_value() {
            base = extend_entries(base, &entries.stated);
        }
        let counterparts = identity.pair(&base, &entries.stated);
        let is_ambiguous = counterparts.iter().flatten().any(|found| found.is_ambiguous);
        let namer = LazyCell::new(|| identity.namer(&base, &entries.stated));
        let step = |at: usize| namer.segment(&entries.stated[at], None, entries.positions[at]);
        let (mut merged, mut listed) = (base.clone(), Vec::new());
        for (at, counterpart) in counterparts.into_iter().enumerate() {
            let (written, stated) = (entries.written[at], &entries.stated[at]);
            let merge_entry = |remarks: &mut Remarks| match counterpart {
                Some(found) if !found.is_ambiguous => {
                    if merged[found.index] != *stated {
                        self.value(&mut merged[found.index], written, entry_schema, remarks);
                    }
                    found.index
                }
                _ => {
                    merged.push(literal(written, entry_schema, remarks));
                    merged.len() - 1
                }
            };
            listed.push(remarks.within(|| step(at), merge_entry));
            if counterpart.is_some_and(|found| found.is_ambiguous) {
                let step = || identity.namer(&[], &[]).segment(stated, None, entries.positions[at]);
                remarks.within(step, |remarks| refuse_ambiguous(identity, stated, remarks));
            }
        }

        let wanted = patch
            .wanted_order
            .map(|wanted| identity.pair(&merged, wanted).into_iter().flatten().map(|found| found.index).collect());
        let slots = Slots { existing: base.len(), live: (0..merged.len()).collect(), listed, wanted };
        if !is_ambiguous {
            MergedList { name: patch.name, identity, entries: &merged, slots: &slots, step: &step }.review(remarks);
        }
        // The order of an unknown list may matter, as a pipeline's does, so a patch that lists all of it decides.
        let is_restated = identity.is_unknown() && slots.listed.len() == merged.len();
        let is_directed = PatchDirective::of_list(patch.elements).is_some();
        let order = if is_restated && !is_directed { Order::Kustomize } else { Order::Keep };
        order::collect(merged.into_iter().map(Some).collect(), &slots.arrange(order))
    }
}

/// Puts each entry of the patch in the place of the base's entries that it only extends, so that a rule with one more port
/// is not there twice.
fn extend_entries(base: Vec<Value>, patch: &[Value]) -> Vec<Value> {
    let stated: HashSet<&Value> = patch.iter().collect();
    let mut placed: HashSet<&Value> = base.iter().filter_map(|entry| stated.get(entry).copied()).collect();
    let extended = base.into_iter().filter_map(|entry| {
        let is_open = entry.is_object() && !stated.contains(&entry);
        match patch.iter().take(MOST_CANDIDATES).filter(|_| is_open).find(|new| extends(new, &entry)) {
            Some(new) => placed.insert(new).then(|| new.clone()),
            None => Some(entry),
        }
    });
    extended.collect()
}

/// Whether `new` is `old` but for more entries in its lists. An empty list may mean "all", so none extends it.
fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            new.len() == old.len() && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) if !old.is_empty() => {
            old.iter().all(|old| new.iter().take(MOST_CANDIDATES).any(|new| extends(new, old)))
        }
        _ => new == old,
    }
}

/// Removes the entries that `$patch: delete` names: the one with its identity, or else one that has all its fields.
fn delete(
    base: Vec<Value>,
    deletes: &Entries<'_>,
    others: &Entries<'_>,
    name: &str,
    remarks: &mut Remarks,
) -> Vec<Value> {
    let identity = ListIdentity::of(name, &base, &deletes.stated);
    let find_in = |list: &[Value]| -> Vec<Option<usize>> {
        let find = |(stated, counterpart): (&Value, Option<Counterpart>)| {
            counterpart.map(|found| found.index).or_else(|| list.iter().position(|entry| holds(entry, stated)))
        };
        deletes.stated.iter().zip(identity.pair(list, &deletes.stated)).map(find).collect()
    };
    let found = find_in(&base);
    let mut left: Vec<Option<Value>> = base.into_iter().map(Some).collect();
    found.iter().flatten().for_each(|index| left[*index] = None);
    let left: Vec<Value> = left.into_iter().flatten().collect();

    let restated: Vec<String> = others.stated.iter().filter_map(|entry| identity.name_of(entry)).collect();
    let names = left.iter().filter_map(|entry| identity.name_of(entry));
    let mut unlisted = Unlisted::new(names.filter(|name| !restated.contains(name)));
    // What a delete finds among the rest, a second run would take.
    for (at, found_again) in find_in(&left).into_iter().enumerate() {
        let stated = &deletes.stated[at];
        let step = || identity.namer(&[], &[]).segment(stated, None, deletes.positions[at]);
        remarks.within(step, |remarks| match (found[at], found_again, identity.name_of(stated)) {
            (_, Some(_), _) => {
                let message = format!("the delete of {} fits several entries", identity.label(stated));
                remarks.error(Rule::MergeKey, message).help(how_to_single_out(identity, stated));
            }
            (None, None, Some(name)) => _ = unlisted.refuse(&name, "there is no such entry to delete", remarks),
            _ => {}
        });
    }
    left
}

fn refuse_ambiguous(identity: ListIdentity, entry: &Value, remarks: &mut Remarks) {
    remarks
        .wrong_result(Rule::MergeKey, "this fits several entries of the base")
        .label(format!("{} is there more than once", identity.label(entry)))
        .help(how_to_single_out(identity, entry))
        .help(Help::skip("to add it as a new entry", Rule::MergeKey));
}

fn how_to_single_out(identity: ListIdentity, entry: &Value) -> String {
    match identity.unstated_keys(entry).as_slice() {
        [] => "to single one out, use a JSON Patch with its index".to_owned(),
        keys => format!("to single one out, add its {}", keys.join(" or ")),
    }
}
