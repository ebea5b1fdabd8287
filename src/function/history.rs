//! Who edited which resource.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::schemas::Declarations;
use crate::diagnostics::Policy;
use crate::krm::{Document, Resource, ResourceId};
use crate::yaml::Packed;

#[derive(Default)]
pub(crate) struct History(pub(crate) BTreeMap<ResourceId, Edits>);

#[derive(Default)]
pub(crate) struct Edits {
    pub(crate) stages: Vec<Stage>,
    /// Its value then means nothing, and is not checked.
    pub(crate) is_refused: bool,
}

/// The edits that one config made in a row, under one policy.
pub(crate) struct Stage {
    /// The value that the stage before left. The first stage starts from the resource's text.
    pub(crate) before: Option<Packed>,
    pub(crate) policy: Policy,
    pub(crate) declarations: Arc<Declarations>,
    pub(crate) editors: Vec<Document>,
}

/// Who is about to edit a resource.
pub(crate) struct Editor<'a> {
    /// A patch, or an entry of a config.
    pub(crate) written: &'a Document,
    pub(crate) policy: Policy,
    /// Each config has its own.
    pub(crate) declarations: &'a Arc<Declarations>,
}

impl History {
    pub(crate) fn note(&mut self, id: ResourceId, resource: &Resource, editor: Editor<'_>) {
        let Editor { written, policy, declarations } = editor;
        let stages = &mut self.0.entry(id).or_default().stages;
        match stages.last_mut() {
            Some(stage) if stage.policy == policy && Arc::ptr_eq(&stage.declarations, declarations) => {
                stage.editors.push(written.clone());
            }
            earlier => {
                let before = earlier.and_then(|_| Packed::of(&*resource.value().ok()?));
                let (declarations, editors) = (Arc::clone(declarations), vec![written.clone()]);
                // Most resources have only one.
                stages.reserve_exact(1);
                stages.push(Stage { before, policy, declarations, editors });
            }
        }
    }

    pub(crate) fn note_refusal(&mut self, id: ResourceId) {
        self.0.entry(id).or_default().is_refused = true;
    }

    pub(crate) fn forget(&mut self, id: ResourceId) {
        self.0.remove(&id);
    }
}
