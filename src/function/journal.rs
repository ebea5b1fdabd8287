//! The log of edits under the names that `compile` still uses.

use std::sync::Arc;

use serde_json::Value;

use super::EditLog;
use crate::krm::{Document, ResourceId};
use crate::schema::KindSchema;

pub(crate) struct Journal(pub(crate) EditLog);

pub(crate) struct JournalEntry {
    pub(crate) config: Document,
    pub(crate) written: Document,
    pub(crate) edits: Vec<JournalEdit>,
}

pub(crate) struct JournalEdit {
    pub(crate) id: ResourceId,
    pub(crate) by: Document,
    pub(crate) schema: Arc<KindSchema>,
    pub(crate) before: Value,
    pub(crate) after: Option<Value>,
}

impl Journal {
    pub(crate) fn kept() -> Self {
        Self(EditLog::detailed())
    }

    pub(crate) fn into_entries(self) -> Vec<JournalEntry> {
        let edit = |it: super::LoggedEdit| {
            let (before, after) = (it.before().clone(), it.after().cloned());
            JournalEdit { id: it.id, by: it.by, schema: it.schema, before, after }
        };
        let entry = |it: super::LoggedEntry| JournalEntry {
            config: it.config,
            written: it.written,
            edits: it.edits.into_iter().map(edit).collect(),
        };
        self.0.into_entries().into_iter().map(entry).collect()
    }
}
