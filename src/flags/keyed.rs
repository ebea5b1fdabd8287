//! A flag of which each occurrence holds one `key=value`, as Postgres' `-c` does. Commas belong to the value.

use std::collections::{HashMap, HashSet};

use super::flag::{Flag, Placed};

/// A value without `=` is all key.
pub(super) fn key(flag: &Flag) -> &str {
    let value = flag.value.as_deref().unwrap_or_default();
    value.split_once('=').map_or(value, |(key, _)| key)
}

/// The entries of `removeItems` that would take this occurrence away.
pub(super) fn names_for(flag: &Flag) -> impl Iterator<Item = &str> {
    flag.value.as_deref().into_iter().chain([key(flag)])
}

pub(super) fn remove(occurrences: &mut Vec<Placed>, entries: &[&Flag]) {
    let unwanted: HashSet<&str> = entries.iter().filter_map(|entry| entry.value.as_deref()).collect();
    occurrences.retain(|placed| !names_for(&placed.flag).any(|name| unwanted.contains(name)));
}

/// Each key's entries stand where the key first stood. A new key follows the last occurrence.
pub(super) fn set(occurrences: &mut Vec<Placed>, entries: &[&Flag]) {
    let mut by_key: HashMap<&str, Vec<&Flag>> = HashMap::new();
    for entry in entries {
        by_key.entry(key(entry)).or_default().push(entry);
    }
    let old = std::mem::take(occurrences);
    let mut placed_keys = HashSet::new();
    for placed in &old {
        match by_key.get(key(&placed.flag)) {
            None => occurrences.push(placed.clone()),
            Some(_) if !placed_keys.insert(key(&placed.flag)) => {}
            Some(wanted) => occurrences.extend(wanted.iter().map(|entry| Placed::beside(Some(placed), entry))),
        }
    }
    for entry in entries.iter().filter(|entry| placed_keys.insert(key(entry))) {
        occurrences.extend(by_key[key(entry)].iter().map(|entry| Placed::beside(old.last(), entry)));
    }
}
