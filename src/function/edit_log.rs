//! The log of a run's edits: which entry of which config edited which resource.
//!
//! The check after patching reads it to find who caused a fault, and to settle its doubts. A command that must do
//! the same edits by other means asks for a detailed log, which also has each edit's values.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::{Declarations, Doubt, DoubtKind};
use crate::diagnostics::{OptionPlace, Policy};
use crate::flags::FlagIntent;
use crate::krm::{Document, Resource, ResourceId};
use crate::schema::KindSchema;
use crate::yaml::Packed;

#[derive(Default)]
pub(crate) struct EditLog {
    entries: Vec<LoggedEntry>,
    is_detailed: bool,
    /// For each edited resource that still exists, the position of the last entry that edited it.
    last_entries: HashMap<ResourceId, usize>,
    /// The resources that an edit could not be applied to. Their values mean nothing.
    refused: HashSet<ResourceId>,
    flag_intents: HashMap<ResourceId, FlagIntent>,
    doubts: Vec<Doubt>,
}

/// Every run of one pipeline has the same entries, whatever they match.
pub(crate) struct LoggedEntry {
    pub(crate) config: Document,
    /// An element of `patches` or `edits`, or else the config itself.
    pub(crate) written: Document,
    pub(crate) edits: Vec<LoggedEdit>,
    /// The `strict` and `skip` that its edits were made under.
    pub(crate) policy: Policy,
    pub(crate) option_place: OptionPlace,
    pub(crate) declarations: Arc<Declarations>,
}

/// One patch or edit, applied to one resource.
pub(crate) struct LoggedEdit {
    pub(crate) id: ResourceId,
    /// The patch, or the edit.
    pub(crate) by: Document,
    pub(crate) schema: Arc<KindSchema>,
    kept: Kept,
}

/// What the log keeps of the resource's value.
enum Kept {
    Nothing,
    /// The value before an edit that is the first under another config or policy.
    Checkpoint(Box<Packed>),
    Values(Box<EditValues>),
}

pub(super) struct EditValues {
    pub(super) before: Value,
    /// Nothing if the resource was deleted.
    pub(super) after: Option<Value>,
}

/// The edits that one config made to one resource in a row, under one policy.
pub(crate) struct Stage<'a> {
    /// The entry of the first edit.
    pub(crate) entry: &'a LoggedEntry,
    pub(crate) edits: Vec<&'a LoggedEdit>,
}

impl EditLog {
    /// A log that also keeps each edit's values, and what it said about flags.
    pub(crate) fn detailed() -> Self {
        Self { is_detailed: true, ..Self::default() }
    }

    pub(super) fn is_detailed(&self) -> bool {
        self.is_detailed
    }

    pub(crate) fn into_entries(self) -> Vec<LoggedEntry> {
        self.entries
    }

    /// What the edits of a resource said about its flags by name. Only a detailed log has it.
    pub(crate) fn flag_intent(&self, id: ResourceId) -> FlagIntent {
        self.flag_intents.get(&id).cloned().unwrap_or_default()
    }

    pub(crate) fn doubts(&self) -> &[Doubt] {
        &self.doubts
    }

    /// The stages of each edited resource that was neither deleted nor refused, oldest first.
    pub(crate) fn stages(&self) -> BTreeMap<ResourceId, Vec<Stage<'_>>> {
        let mut by_resource: BTreeMap<ResourceId, Vec<Stage<'_>>> = BTreeMap::new();
        let has_result =
            |edit: &&LoggedEdit| self.last_entries.contains_key(&edit.id) && !self.refused.contains(&edit.id);
        for entry in &self.entries {
            for edit in entry.edits.iter().filter(has_result) {
                // Most resources have only one stage.
                let stages = by_resource.entry(edit.id).or_insert_with(|| Vec::with_capacity(1));
                match stages.last_mut() {
                    Some(stage) if stage.entry.shares_stage_with(entry) => stage.edits.push(edit),
                    _ => stages.push(Stage { entry, edits: vec![edit] }),
                }
            }
        }
        by_resource
    }

    pub(crate) fn begin_config(
        &mut self,
        config: &Document,
        declarations: &Arc<Declarations>,
        option_place: OptionPlace,
    ) {
        self.entries.push(LoggedEntry {
            config: config.clone(),
            written: config.clone(),
            edits: Vec::new(),
            policy: Policy::default(),
            option_place,
            declarations: Arc::clone(declarations),
        });
    }

    pub(super) fn begin_entry(&mut self, written: &Document) {
        let Some(last) = self.entries.last_mut() else { return };
        last.edits.shrink_to_fit();
        let (config, declarations) = (last.config.clone(), Arc::clone(&last.declarations));
        let entry = LoggedEntry { config, written: written.clone(), edits: Vec::new(), declarations, ..*last };
        self.entries.push(entry);
    }

    /// Logs an edit of the current entry. `resource` must still be as it was before the edit.
    pub(super) fn begin_edit(&mut self, mut edit: LoggedEdit, resource: &Resource, policy: Policy) {
        let Some((entry, earlier)) = self.entries.split_last_mut() else { return };
        entry.policy = policy;
        let previous = self.last_entries.insert(edit.id, earlier.len()).and_then(|position| earlier.get(position));
        if previous.is_some_and(|previous| !previous.shares_stage_with(entry))
            && let Some(packed) = resource.value().ok().and_then(|value| Packed::of(&value))
        {
            edit.kept = Kept::Checkpoint(Box::new(packed));
        }
        entry.edits.push(edit);
    }

    /// Gives the last edit its values, if the log is detailed.
    pub(super) fn keep_values(&mut self, values: EditValues) {
        let last = self.entries.last_mut().and_then(|entry| entry.edits.last_mut());
        if let Some(edit) = last.filter(|_| self.is_detailed) {
            edit.kept = Kept::Values(Box::new(values));
        }
    }

    pub(super) fn flag_intent_mut(&mut self, id: ResourceId) -> Option<&mut FlagIntent> {
        self.is_detailed.then(|| self.flag_intents.entry(id).or_default())
    }

    pub(super) fn note_doubt(&mut self, id: ResourceId, by: &Document, kind: DoubtKind) {
        let option_place = self.entries.last().map(|entry| entry.option_place).unwrap_or_default();
        self.doubts.push(Doubt { id, by: by.clone(), option_place, kind });
    }

    pub(super) fn note_refusal(&mut self, id: ResourceId) {
        self.refused.insert(id);
    }

    pub(super) fn note_deletion(&mut self, id: ResourceId) {
        self.last_entries.remove(&id);
    }
}

impl LoggedEntry {
    fn shares_stage_with(&self, other: &Self) -> bool {
        self.policy == other.policy && Arc::ptr_eq(&self.declarations, &other.declarations)
    }
}

impl LoggedEdit {
    pub(super) fn new(id: ResourceId, by: &Document, schema: Arc<KindSchema>) -> Self {
        Self { id, by: by.clone(), schema, kept: Kept::Nothing }
    }

    /// The resource before the edit. It is null unless the log is detailed.
    pub(crate) fn before(&self) -> &Value {
        if let Kept::Values(values) = &self.kept { &values.before } else { &Value::Null }
    }

    /// The resource after the edit, unless the edit deleted it. Only a detailed log has it.
    pub(crate) fn after(&self) -> Option<&Value> {
        if let Kept::Values(values) = &self.kept { values.after.as_ref() } else { None }
    }
}

impl Stage<'_> {
    /// The value that the stage started from. The log need not have the first stage's, which is the resource's text.
    pub(crate) fn start(&self) -> Option<Value> {
        match &self.edits.first()?.kept {
            Kept::Nothing => None,
            Kept::Checkpoint(packed) => packed.unpack().ok(),
            Kept::Values(values) => Some(values.before.clone()),
        }
    }
}
