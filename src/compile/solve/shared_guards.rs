//! Guards for single resources, gathered into as few transformers as can be.
//!
//! Each transformer costs kustomize a pass over all resources, and its reviewer a look.

use std::collections::HashMap;

use serde_json::Value;

use super::address::Address;
use super::entry::EntryTarget;
use super::replay::{Replay, ResourceKey};
use crate::compile::patch_builder::MarkPath;
use crate::compile::transformer::{Action, Transformer};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Guard<'a> {
    pub(super) operations: &'a [Value],
    /// The marks that the operations take away. They get the same address, so that no resource can keep one.
    pub(super) marks: &'a [MarkPath],
}

impl<'a> Guard<'a> {
    pub(super) fn of(operations: &'a [Value]) -> Self {
        Self { operations, marks: &[] }
    }
}

#[derive(Default)]
pub(super) struct SharedGuards(Vec<AddressedGuard>);

struct AddressedGuard {
    address: Address,
    operations: Vec<Value>,
    marks: Vec<MarkPath>,
}

impl SharedGuards {
    /// Finds for each resource an address that matches only resources with the same guard. It also returns whether each
    /// has one.
    pub(super) fn of(guards: &[(ResourceKey, Guard<'_>)], target: &EntryTarget, replay: &Replay<'_>) -> (Self, bool) {
        let mut waiting: HashMap<ResourceKey, Guard<'_>> = guards.iter().copied().collect();
        let (mut found, mut is_complete) = (Vec::new(), true);
        for (key, guard) in guards.iter().filter(|(_, guard)| !guard.operations.is_empty()) {
            if !waiting.contains_key(key) {
                continue;
            }
            let fitting = Address::all_of(replay.resource(*key), target).into_iter().find_map(|address| {
                let keys = replay.selected_by(&address.target());
                let fits = keys.contains(key) && keys.iter().all(|other| waiting.get(other) == Some(guard));
                fits.then_some((address, keys))
            });
            let Some((address, keys)) = fitting else {
                is_complete = false;
                continue;
            };
            waiting.retain(|key, _| !keys.contains(key));
            found.push(AddressedGuard { address, operations: guard.operations.to_vec(), marks: guard.marks.to_vec() });
        }
        (Self(found), is_complete)
    }

    pub(super) fn extend(&mut self, more: Self) {
        for guard in more.0 {
            match self.0.iter_mut().find(|known| known.address == guard.address) {
                Some(known) => {
                    known.operations.extend(guard.operations);
                    known.marks.extend(guard.marks);
                }
                None => self.0.push(guard),
            }
        }
    }

    pub(super) fn transformers(&self, comment: &str) -> Vec<Transformer> {
        let groups = with_shared_targets(self.0.iter().map(|guard| (&guard.address, &guard.operations)));
        groups
            .map(|(target, operations)| Action::operations_by_name(target, operations).commented(&[comment]))
            .collect()
    }

    /// The transformer that sets the marks.
    pub(super) fn marking(&self) -> Option<Transformer> {
        let marks = self.0.iter().flat_map(|guard| guard.marks.iter().map(|mark| (&guard.address, mark.clone())));
        Transformer::marking(with_shared_targets(marks))
    }
}

/// Gives one target to equal items whose addresses differ only in the name.
fn with_shared_targets<'a, T: PartialEq>(
    items: impl Iterator<Item = (&'a Address, T)>,
) -> impl Iterator<Item = (Value, T)> {
    let mut groups: Vec<(Value, T, Vec<String>)> = Vec::new();
    for (address, item) in items {
        let mut nameless = address.target();
        let name = nameless["name"].take().as_str().unwrap_or_default().to_owned();
        match groups.iter_mut().find(|(target, shared, _)| *shared == item && *target == nameless) {
            Some((.., names)) => names.push(name),
            None => groups.push((nameless, item, vec![name])),
        }
    }
    groups.into_iter().map(|(mut target, item, names)| {
        target["name"] = match &names[..] {
            [name] => name.clone().into(),
            names => format!("({})", names.join("|")).into(),
        };
        (target, item)
    })
}
