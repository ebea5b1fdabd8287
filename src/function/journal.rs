//! What each entry of each config did, for a command that must do the same by other means.

use std::sync::Arc;

use serde_json::Value;

use crate::krm::{Document, ResourceId};
use crate::schema::KindSchema;

/// The default one is not kept, and costs a run nothing.
#[derive(Default)]
pub(crate) struct Journal(Option<Vec<JournalEntry>>);

/// Every run of one pipeline has the same entries, whatever they match.
pub(crate) struct JournalEntry {
    pub(crate) config: Document,
    /// An element of `patches` or `edits`, or the config if its kind has none.
    pub(crate) written: Document,
    pub(crate) edits: Vec<JournalEdit>,
}

/// One resource before and after one patch or edit.
pub(crate) struct JournalEdit {
    pub(crate) id: ResourceId,
    /// The patch, or the edit.
    pub(crate) by: Document,
    pub(crate) schema: Arc<KindSchema>,
    pub(crate) before: Value,
    /// Nothing if it was deleted.
    pub(crate) after: Option<Value>,
}

impl Journal {
    pub(crate) fn kept() -> Self {
        Self(Some(Vec::new()))
    }

    pub(crate) fn into_entries(self) -> Vec<JournalEntry> {
        self.0.unwrap_or_default()
    }

    pub(crate) fn is_kept(&self) -> bool {
        self.0.is_some()
    }

    pub(crate) fn begin_config(&mut self, config: &Document) {
        if let Some(entries) = &mut self.0 {
            entries.push(JournalEntry { config: config.clone(), written: config.clone(), edits: Vec::new() });
        }
    }

    pub(crate) fn begin_entry(&mut self, written: &Document) {
        let Some(entries) = &mut self.0 else { return };
        let config = entries.last().map_or(written, |last| &last.config).clone();
        entries.push(JournalEntry { config, written: written.clone(), edits: Vec::new() });
    }

    pub(crate) fn note(&mut self, edit: JournalEdit) {
        if let Some(entry) = self.0.as_mut().and_then(|entries| entries.last_mut()) {
            entry.edits.push(edit);
        }
    }
}
