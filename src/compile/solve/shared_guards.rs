//! Guards for single resources, gathered into as few transformers as can be.
//!
//! Each transformer costs kustomize a pass over all resources, and its reviewer a look.

use std::collections::HashMap;

use serde_json::Value;

use super::address::Address;
use super::entry::EntryTarget;
use super::replay::{Replay, ResourceKey};
use crate::compile::transformer::{Action, Transformer};

#[derive(Default)]
pub(super) struct SharedGuards(Vec<(Address, Vec<Value>)>);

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
            found.push((address, operations.to_vec()));
        }
        (Self(found), is_complete)
    }

    pub(super) fn extend(&mut self, more: Self) {
        for (address, operations) in more.0 {
            match self.0.iter_mut().find(|(known, _)| *known == address) {
                Some((_, known)) => known.extend(operations),
                None => self.0.push((address, operations)),
            }
        }
    }

    /// Targets that differ only in the name become one, with a pattern of those names.
    pub(super) fn into_transformers(self, comment: &str) -> Vec<Transformer> {
        let mut groups: Vec<(Value, Vec<String>, Vec<Value>)> = Vec::new();
        for (address, operations) in self.0 {
            let mut target = address.target();
            let name = target["name"].take().as_str().unwrap_or_default().to_owned();
            match groups.iter_mut().find(|(rest, _, known)| *rest == target && *known == operations) {
                Some((_, names, _)) => names.push(name),
                None => groups.push((target, vec![name], operations)),
            }
        }
        let transformer = |(mut target, names, operations): (Value, Vec<String>, Vec<Value>)| {
            target["name"] =
                if let [name] = &names[..] { name.clone() } else { format!("({})", names.join("|")) }.into();
            Action::operations(target, &operations).commented(&[comment])
        };
        groups.into_iter().map(transformer).collect()
    }
}
