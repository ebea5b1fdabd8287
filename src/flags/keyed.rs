//! A flag of which each occurrence holds one `key=value`, as Postgres' `-c` does. Commas belong to the value.

use std::collections::{HashMap, HashSet};

use super::flag::{Flag, Occurrence};

/// The `key` of `-c key=value`. A value without `=` is its own key.
pub(super) fn key(flag: &Flag) -> &str {
    let value = flag.value.as_deref().unwrap_or_default();
    value.split_once('=').map_or(value, |(key, _)| key)
}

/// The entries of `removeItems` that would take this occurrence away.
pub(super) fn names_for(flag: &Flag) -> impl Iterator<Item = &str> {
    flag.value.as_deref().into_iter().chain([key(flag)])
}

pub(super) fn remove(occurrences: &mut Vec<Occurrence>, entries: &[&Flag]) {
    let unwanted: HashSet<&str> = entries.iter().filter_map(|entry| entry.value.as_deref()).collect();
    occurrences.retain(|occurrence| !names_for(&occurrence.flag).any(|name| unwanted.contains(name)));
}

/// Sets each key where it first stood, and drops its other occurrences. A new key follows the last occurrence.
pub(super) fn set(occurrences: &mut Vec<Occurrence>, entries: &[&Flag]) {
    let mut by_key: HashMap<&str, Vec<&Flag>> = HashMap::new();
    for entry in entries {
        by_key.entry(key(entry)).or_default().push(entry);
    }
    let old = std::mem::take(occurrences);
    let mut placed_keys = HashSet::new();
    for occurrence in &old {
        match by_key.get(key(&occurrence.flag)) {
            None => occurrences.push(occurrence.clone()),
            Some(_) if !placed_keys.insert(key(&occurrence.flag)) => {}
            Some(wanted) => occurrences.extend(wanted.iter().map(|entry| Occurrence::beside(Some(occurrence), entry))),
        }
    }
    for entry in entries.iter().filter(|entry| placed_keys.insert(key(entry))) {
        occurrences.extend(by_key[key(entry)].iter().map(|entry| Occurrence::beside(old.last(), entry)));
    }
}
