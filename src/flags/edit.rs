//! The six operations, on a plain list of flags.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Deserialize;

use super::defaults::DefaultList;
use super::flag::{Flag, Occurrence, loosely};
use super::known::Program;
use super::operations::{Operations, SetMode, same_values};
use super::presets::Preset;
use super::{defaults, items, keyed};
use crate::diagnostics::{Remarks, Rule};

/// One entry of an Args config's `edits`. The operations apply in the order of the fields.
///
/// ```yaml
/// remove: [--debug]
/// set: [--port=8080]
/// addItems: [--features=cache=true]
/// ```
#[derive(Clone, Debug, Default)]
pub(crate) struct FlagEdit {
    /// Flags that never take the next word as their value.
    pub(crate) switches: Vec<Flag>,
    /// Flags of which each occurrence holds one `key=value`.
    pub(crate) keyed: Vec<Flag>,
    pub(crate) remove: Vec<Flag>,
    pub(crate) remove_items: Vec<Flag>,
    pub(crate) set: Vec<Flag>,
    pub(crate) prepend: Vec<Flag>,
    pub(crate) add: Vec<Flag>,
    pub(crate) add_items: Vec<Flag>,
    pub(crate) placement: Placement,
    /// The word that new flags go before, whatever the placement.
    pub(crate) before: Option<String>,
    /// Without one, the program's preset decides, or else a new flag is written as the edit has it.
    pub(crate) spelling: Option<Spelling>,
}

/// How a new flag is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Spelling {
    /// `--name value`
    Pair,
    /// `--name=value`
    Equals,
}

/// Where a new flag goes in a command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Placement {
    #[default]
    Last,
    /// Before the first flag with a greater name, as in the sorted lists that kubeadm writes.
    ByName,
    /// For a merged patch: like `Last`, but the occurrences of a repeated flag keep their places.
    Merged,
}

/// The result of an edit on a list of flags.
#[derive(Debug)]
pub(crate) struct EditedFlags {
    /// For each flag that was there, those that now stand in its place.
    pub(crate) slots: Vec<Vec<Flag>>,
    /// The flags that have no place yet.
    pub(crate) new: Vec<Flag>,
}

impl FlagEdit {
    /// Every entry but the switches. Those that can create a flag come first, in the order of new flags.
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Flag> {
        [&self.set, &self.prepend, &self.add, &self.add_items, &self.remove, &self.remove_items].into_iter().flatten()
    }

    /// The entries that can create a flag.
    pub(super) fn given(&self) -> impl Iterator<Item = &Flag> {
        [&self.set, &self.prepend, &self.add, &self.add_items].into_iter().flatten()
    }

    pub(super) fn is_keyed(&self, name: &str) -> bool {
        self.keyed.iter().any(|flag| flag.name == name)
    }

    /// The same edit, with its flags parsed as the preset's program does, and with that program's keyed flags.
    pub(super) fn for_preset(&self, preset: Option<&Preset>) -> Self {
        let mut edit = self.clone();
        let Some(preset) = preset else { return edit };
        let Self { remove, remove_items, set, prepend, add, add_items, .. } = &mut edit;
        for flag in [remove, remove_items, set, prepend, add, add_items].into_iter().flatten() {
            *flag = preset.reparse(flag.clone());
        }
        edit.keyed.extend(preset.keyed.iter().map(|name| Flag::bare(name)));
        edit
    }

    /// The names of the flags whose values the edit adds to, rather than replaces.
    pub(crate) fn extended(&self) -> BTreeSet<&str> {
        let adding = [&self.prepend, &self.add, &self.add_items].into_iter().flatten();
        let mut names: BTreeSet<&str> = adding.map(|flag| flag.name.as_str()).collect();
        for flag in self.set.iter().chain(self.remove.iter().filter(|flag| flag.value.is_none())) {
            names.remove(flag.name.as_str());
        }
        names
    }

    /// Refuses entries that are wrong for any command line.
    pub(crate) fn validate(&self, remarks: &mut Remarks) {
        for (field, entries) in [("removeItems", &self.remove_items), ("addItems", &self.add_items)] {
            for flag in entries.iter().filter(|flag| items::of(flag).next().is_none()) {
                remarks
                    .error(Rule::InvalidFlag, format!("{flag} names no item"))
                    .help(format!("write {flag}=ITEM, in quotes if it holds commas"))
                    .at(field);
            }
        }
        for (field, entries) in [("switches", &self.switches), ("keyed", &self.keyed)] {
            for flag in entries.iter().filter(|flag| flag.value.is_some()) {
                remarks
                    .error(Rule::InvalidFlag, format!("an entry of {field} takes no value"))
                    .help(format!("write {flag} alone"))
                    .at(field);
            }
        }
        for pair in [&self.remove, &self.set, &self.prepend, &self.add].into_iter().flat_map(|list| list.windows(2)) {
            if let [previous, flag] = pair
                && flag.is_tail_of(previous)
            {
                remarks
                    .error(Rule::InvalidFlag, format!("{flag} looks like an item of {previous}"))
                    .help("put a flag that holds commas in quotes");
            }
        }
        self.refuse_conflicting_items(remarks);
    }

    fn refuse_conflicting_items(&self, remarks: &mut Remarks) {
        let mut seen = HashMap::new();
        for flag in &self.add_items {
            let identified: Vec<(String, &str)> = if self.is_keyed(&flag.name) {
                vec![(keyed::key(flag).to_owned(), flag.value.as_deref().unwrap_or_default())]
            } else {
                items::of(flag).map(|item| (items::identity(&flag.name, item), item)).collect()
            };
            let clashes =
                |(identity, item)| seen.insert((&flag.name, identity), item).is_some_and(|other| other != item);
            if identified.into_iter().any(clashes) {
                remarks
                    .error(Rule::InvalidFlag, format!("{flag} gets two values for one key"))
                    .help("keep one of them")
                    .help("or give the whole list in `set`")
                    .at("addItems");
            }
        }
    }

    /// Edits `existing`. A flag that is not among them starts from its values in `defaults`, and else
    /// `addItems` starts from what the program assumes.
    pub(crate) fn apply(
        &self,
        existing: &[Flag],
        defaults: &[Flag],
        program: Option<Program>,
        remarks: &mut Remarks,
    ) -> EditedFlags {
        let mut occurrences: HashMap<&str, Vec<Occurrence>> = HashMap::new();
        for (slot, flag) in existing.iter().enumerate() {
            occurrences.entry(&flag.name).or_default().push(Occurrence { flag: flag.clone(), slot: Some(slot) });
        }
        for flag in defaults {
            occurrences.entry(&flag.name).or_insert_with(|| vec![Occurrence { flag: flag.clone(), slot: None }]);
        }
        let spellings: HashMap<String, &Flag> =
            defaults.iter().chain(existing).map(|flag| (loosely(&flag.name), flag)).collect();

        let mut edited =
            EditedFlags { slots: existing.iter().map(|flag| vec![flag.clone()]).collect(), new: Vec::new() };
        let mut edits = self.by_name();
        if let Some(program) = program {
            self.assume_defaults(program, &edits, &mut occurrences, remarks);
        }
        for flag in self.entries() {
            let Some(edit) = edits.remove(flag.name.as_str()) else { continue };
            let before = occurrences.remove(flag.name.as_str()).unwrap_or_default();
            if let Some(near) = spellings.get(&loosely(&flag.name)).filter(|_| before.is_empty()) {
                warn_of_near_miss(self, flag, near, program, remarks);
            }
            edit.note_absent_removals(&before, remarks);
            let after = edit.apply(before.clone());
            if let Some(program) = program {
                edit.warn_of_misuse(&after, program, remarks);
            }
            if !same_values(&after, &edit.apply(after.clone())) {
                let message = format!("the entries for {flag} undo each other, so every run would change it again");
                remarks.error(Rule::InvalidFlag, message).help("give the values that it should end with in `set`");
            }
            if !edit.leaves_alone(&before, &after) {
                edited.replace(&before, after);
            }
        }
        edited
    }

    /// Gives each absent flag that `addItems` extends the list that the program would use without it.
    fn assume_defaults<'a>(
        &'a self,
        program: Program,
        edits: &HashMap<&str, Operations<'_>>,
        occurrences: &mut HashMap<&'a str, Vec<Occurrence>>,
        remarks: &mut Remarks,
    ) {
        for name in self.extended() {
            let Some(assumed) = defaults::assumed_by(program, name) else { continue };
            if occurrences.contains_key(name) {
                continue;
            }
            let list = match assumed {
                DefaultList::List(list) => list.to_owned(),
                DefaultList::ValuesOf(other) => {
                    let before = occurrences.get(other).cloned().unwrap_or_default();
                    let after = edits.get(other).map_or(before.clone(), |edit| edit.apply(before));
                    after.into_iter().filter_map(|occurrence| occurrence.flag.value).collect::<Vec<_>>().join(",")
                }
            };
            if self.add_items.iter().any(|flag| flag.name == name) {
                occurrences.insert(name, vec![Occurrence { flag: Flag::new(name, &list), slot: None }]);
            } else {
                remarks
                    .advise(
                        Rule::FlagItems,
                        format!("a first --{name} replaces the list that {} assumes", program.name()),
                    )
                    .help("to add to that list, use `addItems`")
                    .help("to replace it, use `set`");
            }
        }
    }

    fn by_name(&self) -> HashMap<&str, Operations<'_>> {
        let mut edits: HashMap<&str, Operations> = HashMap::new();
        self.remove.iter().for_each(|flag| edits.entry(&flag.name).or_default().remove.push(flag));
        self.remove_items.iter().for_each(|flag| edits.entry(&flag.name).or_default().remove_items.push(flag));
        self.set.iter().for_each(|flag| edits.entry(&flag.name).or_default().set.push(flag));
        self.prepend.iter().for_each(|flag| edits.entry(&flag.name).or_default().prepend.push(flag));
        self.add.iter().for_each(|flag| edits.entry(&flag.name).or_default().add.push(flag));
        self.add_items.iter().for_each(|flag| edits.entry(&flag.name).or_default().add_items.push(flag));
        for (name, edit) in &mut edits {
            edit.set_mode = match self.placement {
                _ if self.is_keyed(name) => SetMode::ByKey,
                Placement::Merged => SetMode::InPlace,
                Placement::Last | Placement::ByName => SetMode::Gathered,
            };
        }
        edits
    }
}

impl EditedFlags {
    pub(crate) fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.slots.iter().flatten().chain(&self.new)
    }

    fn replace(&mut self, before: &[Occurrence], after: Vec<Occurrence>) {
        for slot in before.iter().filter_map(|occurrence| occurrence.slot) {
            self.slots[slot].clear();
        }
        for Occurrence { flag, slot } in after {
            slot.map_or(&mut self.new, |slot| &mut self.slots[slot]).push(flag);
        }
    }
}

/// A flag that differs from one that is there only in case or underscores is likely meant to be that one.
fn warn_of_near_miss(edit: &FlagEdit, flag: &Flag, near: &Flag, program: Option<Program>, remarks: &mut Remarks) {
    let is_removed = |flag: &Flag| edit.remove.iter().any(|removed| removed.name == flag.name);
    let is_given = |flag: &Flag| edit.given().any(|given| given.name == flag.name);
    let is_respelled = is_removed(near) || (is_removed(flag) && is_given(near));
    // Check's `unknown-flag` speaks of a new flag that its program does not have.
    let is_unknown = is_given(flag) && program.is_some_and(|program| program.flag_kind(&flag.name).is_none());
    if !is_respelled && !is_unknown {
        remarks
            .warn(Rule::FlagSpelling, format!("{flag} is not there, but {near} is"))
            .help(format!("if it is the same flag, write {near}"));
    }
}
