//! What an edit does to the occurrences of one flag. Flags of different names do not affect each other.

use std::collections::HashSet;

use super::flag::{Flag, Occurrence};
use super::known::Program;
use super::{items, keyed};
use crate::diagnostics::{Remarks, Rule};

/// An edit's entries for the flag of one name.
#[derive(Default)]
pub(super) struct Operations<'a> {
    pub(super) remove: Vec<&'a Flag>,
    pub(super) remove_items: Vec<&'a Flag>,
    pub(super) set: Vec<&'a Flag>,
    pub(super) prepend: Vec<&'a Flag>,
    pub(super) add: Vec<&'a Flag>,
    pub(super) add_items: Vec<&'a Flag>,
    pub(super) set_mode: SetMode,
}

/// How `set` treats a flag that occurs several times.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum SetMode {
    /// Its values stand together, where the flag first stood.
    #[default]
    Gathered,
    /// Each value that is already there keeps its place.
    InPlace,
    /// Each occurrence is one item, and `set` replaces only those with its keys.
    ByKey,
}

impl Operations<'_> {
    pub(super) fn apply(&self, mut occurrences: Vec<Occurrence>) -> Vec<Occurrence> {
        let unwanted: HashSet<_> = self.remove.iter().map(|flag| &flag.value).collect();
        occurrences.retain(|occurrence| !unwanted.contains(&None) && !unwanted.contains(&occurrence.flag.value));
        if self.set_mode == SetMode::ByKey {
            keyed::remove(&mut occurrences, &self.remove_items);
        } else {
            let unwanted_items = self.unwanted_items(&occurrences);
            items::remove(&mut occurrences, &unwanted_items);
        }

        match self.set_mode {
            _ if self.set.is_empty() => {}
            SetMode::Gathered => {
                occurrences = self.set.iter().map(|flag| Occurrence::beside(occurrences.first(), flag)).collect();
            }
            SetMode::InPlace => occurrences = set_in_place(&occurrences, &self.set),
            SetMode::ByKey => keyed::set(&mut occurrences, &self.set),
        }

        // Values that already lead the list in the order of `prepend` stay in front of its other values.
        let leading = self.prepend.iter().zip(&occurrences).take_while(|(a, b)| a.value == b.flag.value).count();
        let prepended = missing(&self.prepend, &occurrences, occurrences.get(leading.saturating_sub(1)));
        occurrences.splice(leading..leading, prepended);

        occurrences.extend(missing(&self.add, &occurrences, occurrences.last()));
        if self.set_mode == SetMode::ByKey {
            keyed::set(&mut occurrences, &self.add_items);
        } else {
            items::add(&mut occurrences, &self.add_items);
        }
        occurrences
    }

    /// The items to remove. An edit may remove an item to add it again at the end; if it is already last, it stays.
    fn unwanted_items(&self, occurrences: &[Occurrence]) -> HashSet<&str> {
        let mut unwanted: HashSet<&str> = self.remove_items.iter().flat_map(|flag| items::of(flag)).collect();
        let present: Vec<&str> = occurrences.iter().flat_map(|occurrence| items::of(&occurrence.flag)).collect();
        let added: Vec<&str> = self.add_items.iter().flat_map(|flag| items::of(flag)).collect();
        if let Some(earlier) = present.strip_suffix(added.as_slice()) {
            let names: HashSet<&str> = earlier.iter().flat_map(|item| items::names_for(item)).collect();
            unwanted.retain(|name| names.contains(name));
        }
        unwanted
    }

    /// Whether the flag stays as it is: its values are unchanged, and `set` has no scattered occurrences to gather.
    pub(super) fn leaves_alone(&self, before: &[Occurrence], after: &[Occurrence]) -> bool {
        let is_default = before.iter().any(|occurrence| occurrence.slot.is_none());
        let only_removes = [&self.set, &self.prepend, &self.add, &self.add_items].iter().all(|list| list.is_empty());
        let scattered = before.windows(2).any(|pair| pair[0].slot.map(|slot| slot + 1) != pair[1].slot);
        let gathers = scattered && !self.set.is_empty() && self.set_mode == SetMode::Gathered;
        same_values(before, after) && (only_removes || !is_default) && !gathers
    }

    pub(super) fn note_absent_removals(&self, before: &[Occurrence], remarks: &mut Remarks) {
        let values: HashSet<_> = before.iter().map(|occurrence| &occurrence.flag.value).collect();
        for flag in &self.remove {
            if before.is_empty() {
                remarks.info(Rule::NoEffect, format!("nothing to remove: {flag} is not there"));
            } else if flag.value.is_some() && !values.contains(&flag.value) {
                remarks.info(Rule::NoEffect, format!("nothing to remove: {flag} is there, but not with that value"));
            }
        }
        let there = before.iter().map(|occurrence| &occurrence.flag);
        let is_keyed = self.set_mode == SetMode::ByKey;
        let names: HashSet<&str> = if is_keyed {
            there.flat_map(keyed::names_for).collect()
        } else {
            there.flat_map(items::of).flat_map(items::names_for).collect()
        };
        for flag in &self.remove_items {
            let unwanted: Vec<&str> =
                if is_keyed { flag.value.as_deref().into_iter().collect() } else { items::of(flag).collect() };
            for item in unwanted.into_iter().filter(|item| !names.contains(item)) {
                remarks.info(Rule::NoEffect, format!("nothing to remove: {flag} has no item {item}"));
            }
        }
    }

    /// Refuses `addItems` for a flag that its program does not split at commas. `after` is the edited flag.
    pub(super) fn refuse_items_without_list(&self, after: &[Occurrence], program: Program, remarks: &mut Remarks) {
        let Some(Occurrence { flag, .. }) = after.last() else { return };
        let Some(kind) = program.flag_kind(&flag.name) else { return };
        let program = program.name();
        if !kind.has_items() && !self.add_items.is_empty() && self.set_mode != SetMode::ByKey {
            let instead = if kind.last_wins() { "`set`" } else { "`add`" };
            remarks
                .wrong_result(Rule::FlagItems, format!("{program} does not split {flag} at commas"))
                .help(format!("use {instead} in place of `addItems`"));
        }
    }
}

/// Sets `wanted`, keeping each present value in its place. A new value replaces the next one that goes, or else
/// follows the previous one.
fn set_in_place(occurrences: &[Occurrence], wanted: &[&Flag]) -> Vec<Occurrence> {
    let present: HashSet<_> = occurrences.iter().map(|occurrence| &occurrence.flag.value).collect();
    let staying: HashSet<_> = wanted.iter().map(|flag| &flag.value).collect();
    let mut result: Vec<Occurrence> = Vec::new();
    let mut rest = occurrences;
    for flag in wanted {
        let position = if present.contains(&flag.value) {
            rest.iter().position(|occurrence| occurrence.flag.value == flag.value)
        } else {
            rest.first().is_some_and(|next| !staying.contains(&next.flag.value)).then_some(0)
        };
        let neighbour = position.map(|position| &rest[position]).or(result.last()).or(rest.first());
        result.push(Occurrence::beside(neighbour, flag));
        rest = &rest[position.map_or(0, |position| position + 1)..];
    }
    result
}

pub(super) fn same_values(a: &[Occurrence], b: &[Occurrence]) -> bool {
    a.iter().map(|occurrence| &occurrence.flag.value).eq(b.iter().map(|occurrence| &occurrence.flag.value))
}

fn missing(wanted: &[&Flag], occurrences: &[Occurrence], neighbour: Option<&Occurrence>) -> Vec<Occurrence> {
    let mut present: HashSet<_> = occurrences.iter().map(|occurrence| &occurrence.flag.value).collect();
    wanted.iter().filter(|flag| present.insert(&flag.value)).map(|flag| Occurrence::beside(neighbour, flag)).collect()
}
