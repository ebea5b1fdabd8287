//! Judges a list that has merged by identity. A new entry may have been meant to change one that is there, and may have
//! no place.

use std::sync::Arc;

use serde_json::Value;

use super::losses::{MOST_CANDIDATES, holds};
use super::near_miss::Unlisted;
use super::order::{Slots, refuse_ignored_order};
use crate::diagnostics::{Help, Remarks, Rule, listed};
use crate::value::identity::{EntryOrder, ListIdentity, likely_key};
use crate::value::{Replacement, Segment, field_of};

/// How many entries a patch must restate in their places to count as a copy of the base's list.
const FEWEST_RESTATED: usize = 2;

pub(super) struct MergedList<'a> {
    /// The name of the list's field.
    pub(super) name: &'a str,
    pub(super) identity: ListIdentity,
    /// By slot: the base's entries, and then the new ones.
    pub(super) entries: &'a [Value],
    pub(super) slots: &'a Slots,
    /// The step in a path to an entry of the patch, by its position in `slots.listed`.
    pub(super) step: &'a dyn Fn(usize) -> Segment,
}

impl MergedList<'_> {
    pub(super) fn review(&self, remarks: &mut Remarks) {
        let earlier = remarks.0.len();
        self.review_new_entries(remarks);
        if self.identity.order() != EntryOrder::Free && self.slots.wanted.is_none() {
            let existing = self.slots.listed.iter().filter(|slot| **slot < self.slots.existing);
            if !existing.is_sorted() {
                refuse_ignored_order(self.name, "entries", remarks);
            }
            let is_refused = remarks.0[earlier..].iter().any(|remark| remark.rule == Rule::MergeKey);
            if self.identity.order() == EntryOrder::Decides && !is_refused {
                self.refuse_unplaced(remarks);
            }
        }
    }

    /// A patch that lists all of the base's entries leaves no doubt that its others are new.
    fn review_new_entries(&self, remarks: &mut Remarks) {
        let added = &self.entries[self.slots.existing..];
        if added.is_empty() {
            return;
        }
        let unlisted: Vec<Value> = self.slots.unlisted().into_iter().map(|slot| self.entries[slot].clone()).collect();
        if unlisted.is_empty() || self.refuse_same_key(&unlisted, added, remarks) {
            return;
        }
        let mut names = Unlisted::new(unlisted.iter().filter_map(|entry| self.identity.name_of(entry)));
        let is_copy = self.is_edited_copy();
        let are_named = self.identity.is_unknown() && unlisted.iter().all(|entry| field_of(entry, "name").is_string());
        for (at, slot) in self.slots.listed.iter().enumerate().filter(|(_, slot)| **slot >= self.slots.existing) {
            let entry = &self.entries[*slot];
            let nameless = || (are_named && entry.is_object() && entry.get("name").is_none()).then_some("name");
            let review = |remarks: &mut Remarks| {
                let name = self.identity.name_of(entry);
                if name.is_some_and(|name| names.refuse(&name, "this entry is new", remarks).is_some()) {
                    return;
                }
                if let Some(field) = self.identity.missing_field(entry).or_else(nameless) {
                    self.refuse_fragment(field, &unlisted, remarks);
                } else if let Some(old) = self.twin(entry, is_copy.then(|| &self.entries[at]), &unlisted) {
                    self.refuse_twin(old, remarks);
                }
            };
            remarks.within(|| (self.step)(at), review);
        }
    }

    /// For a list that we know nothing of, and whose entries seem to have a key all the same.
    fn refuse_same_key(&self, unlisted: &[Value], added: &[Value], remarks: &mut Remarks) -> bool {
        let base = &self.entries[..self.slots.existing];
        let key =
            likely_key(base, added).filter(|_| self.identity.is_unknown() && likely_key(unlisted, added).is_some());
        let Some(key) = key else { return false };
        remarks
            .wrong_result(Rule::MergeKey, format!("the patch would add a second entry with the same {key}"))
            .help("to keep both, list both in the patch")
            .replaced = Some(Arc::new(Replacement { old: base.into(), new: added.into() }));
        true
    }

    fn refuse_fragment(&self, field: &str, unlisted: &[Value], remarks: &mut Remarks) {
        let names = unlisted.iter().map(|entry| self.identity.label(entry));
        remarks
            .wrong_result(Rule::MergeKey, format!("this fits no entry of the base, and has no {field} to be a new one"))
            .label(format!("the base has {}", listed(names)))
            .help(format!("name the entry to change, or give a new one its {field}"))
            .help(Help::option("to take the patch's list in place of the base's", "lists", "replace"));
    }

    /// Whether the patch is the base's list with some entries edited where they stand.
    fn is_edited_copy(&self) -> bool {
        let Slots { existing, listed, .. } = self.slots;
        let restated = || listed.iter().enumerate().filter(|(_, slot)| *slot < existing);
        listed.len() == *existing && restated().count() >= FEWEST_RESTATED && restated().all(|(at, slot)| at == *slot)
    }

    /// The base's entry of which a new one looks like a changed form, in a list that has no key to tell by.
    fn twin<'v>(&self, entry: &Value, in_its_place: Option<&'v Value>, unlisted: &'v [Value]) -> Option<&'v Value> {
        let fields = entry.as_object().filter(|_| self.identity.is_whole_value())?;
        let has_same_fields = |old: &&Value| old.as_object().is_some_and(|old| old.keys().eq(fields.keys()));
        let is_held = |old: &&Value| holds(entry, old) && !self.identity.is_wider(old, entry);
        in_its_place.filter(has_same_fields).or_else(|| unlisted.iter().take(MOST_CANDIDATES).find(is_held))
    }

    fn refuse_twin(&self, old: &Value, remarks: &mut Remarks) {
        remarks
            .wrong_result(Rule::MergeKey, "this looks like a changed entry of the base, and would be added beside it")
            .label(format!("the base has {}", self.identity.label(old)))
            .help("to change that one, write the whole list with `- $patch: replace` in it")
            .help("to keep both, list both in the patch");
    }

    /// In a list whose order decides, a new entry needs a neighbour in the patch.
    fn refuse_unplaced(&self, remarks: &mut Remarks) {
        let Slots { existing, listed, .. } = self.slots;
        let last_existing = listed.iter().rposition(|slot| slot < existing);
        let follows_the_end = existing.checked_sub(1) == last_existing.map(|at| listed[at]);
        let at = last_existing.map_or(0, |at| at + 1);
        let Some(slot) = listed.get(at).filter(|_| !follows_the_end) else { return };
        let message = "the order of this list decides, and the patch gives a new entry no place";
        let remark = remarks
            .wrong_result(Rule::MergeKey, message)
            .label(format!("{} is new", self.identity.label(&self.entries[*slot])))
            .help("to put it before an entry of the base, list that entry after it")
            .help(Help::skip("to put it last", Rule::MergeKey));
        remark.path.0.extend(Some((self.step)(at)).filter(|step| !matches!(step, Segment::Index(_))));
    }
}
