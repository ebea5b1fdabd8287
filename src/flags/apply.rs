//! Applies an edit to a plain list of flags.

use std::collections::{HashMap, HashSet};

use super::defaults::DefaultList;
use super::edit::{FlagEdit, Placement};
use super::flag::{Flag, Occurrence};
use super::known::Program;
use super::operations::{Operations, SetMode, same_values};
use super::{defaults, near_miss};
use crate::diagnostics::{Remarks, Rule};

/// The result of an edit on a list of flags.
#[derive(Debug)]
pub(crate) struct EditedFlags {
    /// For each flag that was there, those that now stand in its place.
    pub(crate) slots: Vec<Vec<Flag>>,
    /// The flags that have no place yet.
    pub(crate) new: Vec<Flag>,
}

impl FlagEdit {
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
        near_miss::refuse(self, &existing.iter().chain(defaults).collect::<Vec<_>>(), program, remarks);

        let mut edited =
            EditedFlags { slots: existing.iter().map(|flag| vec![flag.clone()]).collect(), new: Vec::new() };
        let mut edits = self.by_name();
        if let Some(program) = program {
            self.assume_defaults(program, &edits, &mut occurrences, remarks);
        }
        for flag in self.entries() {
            let Some(edit) = edits.remove(flag.name.as_str()) else { continue };
            let before = occurrences.remove(flag.name.as_str()).unwrap_or_default();
            edit.note_absent_removals(&before, remarks);
            let after = edit.apply(before.clone());
            if let Some(program) = program {
                edit.refuse_items_without_list(&after, program, remarks);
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

    /// Refuses several values for a flag of which the program heeds only the last. In a container, Check finds those.
    pub(crate) fn refuse_ignored_values(&self, edited: &EditedFlags, program: Program, remarks: &mut Remarks) {
        let mut seen = HashSet::new();
        for flag in self.given().filter(|flag| seen.insert(&flag.name)) {
            let Some(kind) = program.flag_kind(&flag.name).filter(|kind| kind.last_wins()) else { continue };
            if edited.flags().filter(|other| other.name == flag.name).count() > 1 {
                let message = format!("{} takes one value for {flag} and ignores all but the last", program.name());
                remarks.wrong_result(Rule::RepeatedFlag, message).help(if kind.has_items() {
                    "use `addItems`, or give it once in `set`"
                } else {
                    "give it once, in `set`"
                });
            }
        }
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
                    .wrong_result(
                        Rule::FlagItems,
                        format!("a first --{name} would replace the list that {} assumes", program.name()),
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
