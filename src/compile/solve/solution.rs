//! The transformers for one config, as they are found.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::address::Address;
use super::entry::EntryTarget;
use super::replay::{Replay, ResourceKey};
use super::selection;
use super::shared_guards::SharedGuards;
use crate::compile::indexes::IndexRecord;
use crate::compile::patch_builder::{GUARD_AFTER, GUARD_BEFORE, REMEDY};
use crate::compile::transformer::{Action, Transformer};
use crate::krm::Document;

const NONE_KEEPS_A_MARK: &str = "Guard: no patch took a resource out of its own target, where it would keep its marks.";

/// The forms of transformer to choose from. A build in which kustomize does otherwise than our model of it, as with an
/// `openapi:` file, gets the next one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Forms {
    Any,
    NoStrategicMerge,
    /// Only JSON Patches of our own making, and a source that is compared by its text.
    Plainest,
}

#[derive(Default)]
pub(crate) struct Solution {
    pub(crate) transformers: Vec<Transformer>,
    /// The patch files that kustomize reads for itself, and those whose contents the transformers were made from.
    pub(crate) referenced_files: BTreeSet<String>,
    pub(crate) copied_files: BTreeSet<String>,
    /// What each index of the author's reaches, with the patch that has it.
    pub(crate) reached: Vec<(IndexRecord, Document)>,
    /// The sources of the resources whose absence must fail the build.
    required: Vec<Value>,
    /// Whether a guard marks the resources themselves.
    pub(super) marks_resources: bool,
    batch: Batch,
}

/// Patches in a row that are each for other resources. Their guards can stand before and after them all.
#[derive(Default)]
struct Batch {
    guards: NamedGuards,
    patches: Vec<Transformer>,
    resources: HashSet<ResourceKey>,
}

/// The guards around a patch, each for the resources that it names.
#[derive(Default)]
pub(super) struct NamedGuards {
    pub(super) before: SharedGuards,
    pub(super) after: SharedGuards,
}

impl Solution {
    pub(super) fn push(&mut self, transformers: impl IntoIterator<Item = Transformer>) {
        self.end_batch();
        self.transformers.extend(transformers);
    }

    /// Adds patches for `resources`, with their guards.
    pub(super) fn push_batched(&mut self, patches: Vec<Transformer>, guards: NamedGuards, resources: &[ResourceKey]) {
        if resources.iter().any(|key| self.batch.resources.contains(key)) {
            self.end_batch();
        }
        self.batch.guards.before.extend(guards.before);
        self.batch.guards.after.extend(guards.after);
        self.batch.patches.extend(patches);
        self.batch.resources.extend(resources);
    }

    pub(super) fn end_batch(&mut self) {
        let Batch { guards: NamedGuards { before, after }, patches, .. } = std::mem::take(&mut self.batch);
        self.transformers.extend(before.transformers(GUARD_BEFORE));
        self.transformers.extend(after.marking());
        self.transformers.extend(patches);
        self.transformers.extend(after.transformers(GUARD_AFTER));
    }

    pub(super) fn require(&mut self, address: &Address) {
        if !self.required.contains(&address.source()) {
            self.required.push(address.source());
        }
    }

    /// Requires a resource, if a name singles it out in every invocation. Returns whether one does.
    pub(super) fn try_to_require(&mut self, key: ResourceKey, target: &EntryTarget, replay: &Replay<'_>) -> bool {
        let is_fit = |address: &Address| {
            let keys = replay.selected_by(&address.target());
            keys.contains(&key) && replay.can_require(address, &keys)
        };
        let address = Address::all_of(replay.resource(key), target).into_iter().find(is_fit);
        address.inspect(|address| self.require(address)).is_some()
    }

    pub(super) fn finish(mut self) -> Self {
        self.end_batch();
        self.transformers.splice(0..0, selection::required(std::mem::take(&mut self.required)));
        if self.marks_resources {
            let fails = json!({"op": "remove", "path": format!("/{REMEDY}")});
            self.transformers.push(
                Action::operations(json!({"annotationSelector": REMEDY}), &[fails]).commented(&[NONE_KEEPS_A_MARK]),
            );
        }
        self
    }
}
