//! Guards for single resources, gathered into as few transformers as can be.
//!
//! Each transformer costs kustomize a pass over all resources, and its reviewer a look.

use std::collections::HashMap;

use serde_json::Value;

use super::address::Address;
use super::entry::EntryTarget;
use super::replay::{Replay, ResourceKey};
use crate::compile::patch_builder::RepeatSearch;
use crate::compile::transformer::{Action, Transformer};

#[derive(Default)]
pub(super) struct SharedGuards(Vec<ResourceGuard>);

struct ResourceGuard {
    address: Address,
    /// The resources that the address selects.
    keys: Vec<ResourceKey>,
    operations: Vec<Value>,
    /// What to look for in the copy that the operations make.
    repeats: RepeatSearch,
}

/// Guards whose targets differ only in the name.
struct GuardGroup {
    nameless_target: Value,
    names: Vec<String>,
    operations: Vec<Value>,
    repeats: RepeatSearch,
}

impl SharedGuards {
    /// Finds for each resource an address that matches only resources with the same operations. It also returns
    /// whether each has one.
    pub(super) fn of(guards: &[(ResourceKey, &[Value])], target: &EntryTarget, replay: &Replay<'_>) -> (Self, bool) {
        let mut waiting: HashMap<ResourceKey, &[Value]> = guards.iter().copied().collect();
        let (mut found, mut is_complete) = (Vec::new(), true);
        for (key, operations) in guards.iter().filter(|(_, operations)| !operations.is_empty()) {
            if !waiting.contains_key(key) {
                continue;
            }
            let fitting = Address::all_of(replay.resource(*key), target).into_iter().find_map(|address| {
                let keys = replay.selected_by(&address.target());
                let fits = keys.contains(key) && keys.iter().all(|other| waiting.get(other) == Some(operations));
                fits.then_some((address, keys))
            });
            let Some((address, keys)) = fitting else {
                is_complete = false;
                continue;
            };
            waiting.retain(|key, _| !keys.contains(key));
            let (operations, repeats) = (operations.to_vec(), RepeatSearch::default());
            found.push(ResourceGuard { address, keys, operations, repeats });
        }
        (Self(found), is_complete)
    }

    pub(super) fn add_search(&mut self, key: ResourceKey, repeats: &RepeatSearch) {
        for guard in self.0.iter_mut().filter(|guard| guard.keys.contains(&key)) {
            guard.repeats.extend(repeats);
        }
    }

    pub(super) fn extend(&mut self, more: Self) {
        for guard in more.0 {
            match self.0.iter_mut().find(|known| known.address == guard.address) {
                Some(known) => {
                    known.operations.extend(guard.operations);
                    known.repeats.extend(&guard.repeats);
                }
                None => self.0.push(guard),
            }
        }
    }

    pub(super) fn into_transformers(self, comment: &str) -> Vec<Transformer> {
        self.into_groups().iter().map(|group| group.transformer(comment)).collect()
    }

    /// The transformers, in runs that each share the search for repeats which must follow them.
    pub(super) fn into_searched_runs(self, comment: &str) -> Vec<(Vec<Transformer>, RepeatSearch)> {
        let mut runs: Vec<(Vec<Transformer>, RepeatSearch)> = Vec::new();
        for group in self.into_groups() {
            let transformer = group.transformer(comment);
            match runs.last_mut().filter(|(_, search)| search.has_room_for(&group.repeats)) {
                Some((transformers, search)) => {
                    transformers.push(transformer);
                    search.extend(&group.repeats);
                }
                None => runs.push((vec![transformer], group.repeats)),
            }
        }
        runs
    }

    fn into_groups(self) -> Vec<GuardGroup> {
        let mut groups: Vec<GuardGroup> = Vec::new();
        for ResourceGuard { address, operations, repeats, .. } in self.0 {
            let mut nameless_target = address.target();
            let name = nameless_target["name"].take().as_str().unwrap_or_default().to_owned();
            let is_alike =
                |group: &GuardGroup| group.nameless_target == nameless_target && group.operations == operations;
            match groups.iter_mut().find(|group| is_alike(group) && group.repeats.has_room_for(&repeats)) {
                Some(group) => {
                    group.names.push(name);
                    group.repeats.extend(&repeats);
                }
                None => groups.push(GuardGroup { nameless_target, names: vec![name], operations, repeats }),
            }
        }
        groups
    }
}

impl GuardGroup {
    fn transformer(&self, comment: &str) -> Transformer {
        let mut target = self.nameless_target.clone();
        target["name"] = match &self.names[..] {
            [name] => name.clone().into(),
            names => format!("({})", names.join("|")).into(),
        };
        Action::operations(target, &self.operations).commented(&[comment])
    }
}
