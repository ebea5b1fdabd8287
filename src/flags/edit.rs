//! An edit: the six operations, and how new flags are placed and spelled.

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Deserialize;

use super::flag::Flag;
use super::presets::Preset;
use super::{items, keyed};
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

    /// Gives each bare switch the value `true`, for flags that are always written as `--name=value`. Programs refuse
    /// `--switch=`.
    pub(crate) fn with_true_for_switches(&self) -> Self {
        let mut edit = self.clone();
        for flag in [&mut edit.set, &mut edit.prepend, &mut edit.add].into_iter().flatten() {
            flag.value.get_or_insert_with(|| "true".to_owned());
        }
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
}
