//! `lists: merge`: each entry of the patch changes the base's entry with its identity, or is added.

use std::cell::LazyCell;

use serde_json::Value;

use super::directives::{self, ListPatch, deletes_itself};
use super::losses::holds;
use super::near_miss::Unlisted;
use super::order::{self, Slots, refuse_ignored_order};
use super::unkeyed::literal;
use super::{Merge, Order};
use crate::diagnostics::{Help, Remarks, Rule};
use crate::schema::Schema;
use crate::value::Segment;
use crate::value::identity::{Counterpart, ListIdentity, likely_key};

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
        let counterparts = identity.pair(&base, &entries.stated);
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
        review_new_entries(identity, &merged, &slots, step, remarks);
        if identity.is_ordered() && slots.wanted.is_none() {
            review_order(identity, &merged, &slots, step, remarks);
        }
        order::collect(merged.into_iter().map(Some).collect(), &slots.arrange(Order::Keep))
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
            (None, None, Some(name)) => drop(unlisted.refuse(&name, "there is no such entry to delete", remarks)),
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

/// Looks for a new entry that was more likely meant to change one that is there.
fn review_new_entries(
    identity: ListIdentity,
    merged: &[Value],
    slots: &Slots,
    step: impl Fn(usize) -> Segment,
    remarks: &mut Remarks,
) {
    let (base, added) = merged.split_at(slots.existing);
    if base.is_empty() || added.is_empty() {
        return;
    }
    if let Some(key) = likely_key(base, added).filter(|_| identity.is_unknown()) {
        remarks
            .warn(Rule::MergeKey, format!("an entry is added beside one with the same {key}"))
            .help(format!("to change that one, declare {key} as this list's key in the config's mergeKeys"))
            .help(Help::skip("to keep both", Rule::MergeKey));
    }
    let mut unlisted = Unlisted::new(slots.unlisted().into_iter().filter_map(|slot| identity.name_of(&merged[slot])));
    for (at, slot) in slots.listed.iter().enumerate().filter(|(_, slot)| **slot >= slots.existing) {
        let Some(name) = identity.name_of(&merged[*slot]) else { continue };
        if let Some(remark) = unlisted.refuse(&name, "this entry is new", remarks) {
            remark.path.0.push(step(at));
        }
    }
}

/// In a list whose order decides, a new entry needs a neighbour in the patch, and the others cannot change places.
fn review_order(
    identity: ListIdentity,
    merged: &[Value],
    slots: &Slots,
    step: impl Fn(usize) -> Segment,
    remarks: &mut Remarks,
) {
    let existing: Vec<usize> = slots.listed.iter().copied().filter(|slot| *slot < slots.existing).collect();
    if !existing.is_sorted() {
        refuse_ignored_order("entries", remarks);
    }
    let after_last_existing = slots.listed.iter().rposition(|slot| *slot < slots.existing).map_or(0, |at| at + 1);
    let follows_the_end = slots.existing.checked_sub(1) == existing.last().copied();
    if let Some(slot) = slots.listed.get(after_last_existing).filter(|_| !follows_the_end) {
        let remark = remarks
            .wrong_result(Rule::MergeKey, "the order of this list decides, and the patch gives a new entry no place")
            .label(format!("{} is new", identity.label(&merged[*slot])))
            .help("to put it before an entry of the base, list that entry after it")
            .help(Help::skip("to put it last", Rule::MergeKey));
        remark.path.0.extend(Some(step(after_last_existing)).filter(|step| !matches!(step, Segment::Index(_))));
    }
}
