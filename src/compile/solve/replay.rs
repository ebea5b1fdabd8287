//! The resources of each invocation, as the transformers so far leave them.
//!
//! The config's edits are replayed in order, so that each address is tried on the resources as they will then be.

use serde_json::Value;

use super::address::Address;
use super::reliance;
use crate::compile::invocation::ConfigInvocation;
use crate::compile::patch_builder::ResourceChange;
use crate::compile::source_guard::parse_target;
use crate::diagnostics::Finding;
use crate::function::LoggedEdit;
use crate::krm::{Resource, ResourceId, Resources};

/// An invocation's index, and a resource there.
pub(super) type ResourceKey = (usize, ResourceId);

/// An edit that a transformer has to make.
pub(super) struct EditTask<'a> {
    pub(super) key: ResourceKey,
    pub(super) edit: &'a LoggedEdit,
    /// `None` for a delete.
    pub(super) change: Option<ResourceChange>,
}

pub(super) struct Replay<'a> {
    pub(super) invocations: &'a [ConfigInvocation],
    /// The resources as they came.
    first: Vec<Resources>,
    pub(super) now: Vec<Resources>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(invocations: &'a [ConfigInvocation]) -> Self {
        let resources = || invocations.iter().map(ConfigInvocation::resources).collect();
        Self { invocations, first: resources(), now: resources() }
    }

    /// The edits of the entry with this index, in all invocations.
    pub(super) fn tasks(&self, index: usize) -> Vec<EditTask<'a>> {
        let mut tasks = Vec::new();
        for (number, invocation) in self.invocations.iter().enumerate() {
            let Some(entry) = invocation.entries.get(index) else { continue };
            let task =
                |edit: &'a LoggedEdit| EditTask { key: (number, edit.id), edit, change: reliance::change(entry, edit) };
            tasks.extend(entry.edits.iter().map(task));
        }
        tasks
    }

    pub(super) fn apply(&mut self, task: &EditTask<'_>) -> Result<(), Finding> {
        let (invocation, id) = task.key;
        match task.edit.after() {
            Some(after) => self.now[invocation].edit(id, |value| value.clone_from(after))?,
            None => self.now[invocation].delete(id),
        }
        Ok(())
    }

    pub(super) fn resource(&self, (invocation, id): ResourceKey) -> &Resource {
        &self.now[invocation][id]
    }

    /// What a PatchTransformer with this target patches, in order.
    pub(super) fn selected_by(&self, target: &Value) -> Vec<ResourceKey> {
        let target = parse_target(target);
        keys_in(&self.now, |resources| target.iter().flat_map(|target| resources.select(target)).collect())
    }

    /// Whether the address finds just these, one in each invocation, as a replacement's source.
    pub(super) fn is_source_of(&self, address: &Address, keys: &[ResourceKey]) -> bool {
        self.is_one_in_each(keys) && keys == keys_in(&self.now, |all| address.found_as_source(all))
    }

    /// As `is_source_of`, before the first transformer.
    pub(super) fn can_require(&self, address: &Address, keys: &[ResourceKey]) -> bool {
        self.is_one_in_each(keys) && keys == keys_in(&self.first, |all| address.found_as_source(all))
    }

    /// As `is_source_of`, for a strategic patch without a target.
    pub(super) fn is_heading_of(&self, address: &Address, api_version: &str, keys: &[ResourceKey]) -> bool {
        self.is_one_in_each(keys) && keys == keys_in(&self.now, |all| address.found_by_heading(api_version, all))
    }

    pub(super) fn is_one_in_each(&self, keys: &[ResourceKey]) -> bool {
        keys.iter().map(|(invocation, _)| *invocation).eq(0..self.invocations.len())
    }

    pub(super) fn would_leak(&self, task: &EditTask<'_>, values: &[Value]) -> bool {
        let ConfigInvocation { public_text, secret_words, .. } = &self.invocations[task.key.0];
        public_text.would_leak(values, task.edit, self.resource(task.key), secret_words)
    }

    pub(super) fn build_of(&self, (invocation, _): ResourceKey) -> &str {
        &self.invocations[invocation].deployment_name
    }
}

fn keys_in(invocations: &[Resources], find: impl Fn(&Resources) -> Vec<ResourceId>) -> Vec<ResourceKey> {
    let found = invocations.iter().map(find).enumerate();
    found.flat_map(|(invocation, ids)| ids.into_iter().map(move |id| (invocation, id))).collect()
}
