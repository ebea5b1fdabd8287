//! The items of a flag's comma list.

use std::collections::{HashMap, HashSet};

use super::flag::{Flag, Occurrence};

/// An item's key ends at `=`, or at the `<` of an eviction threshold.
const KEY_ENDS: [char; 2] = ['=', '<'];

pub(super) fn of(flag: &Flag) -> impl Iterator<Item = &str> {
    flag.value.iter().flat_map(|value| value.split(',')).map(str::trim).filter(|item| !item.is_empty())
}

fn key(item: &str) -> Option<&str> {
    item.split_once(KEY_ENDS).map(|(key, _)| key)
}

/// What identifies an item in its list: a new item replaces the one with the same identity.
pub(super) fn identity(flag_name: &str, item: &str) -> String {
    // A node may have one taint key with several effects.
    if let Some((taint, effect)) = item.rsplit_once(':').filter(|_| flag_name == "register-with-taints") {
        return format!("{}:{effect}", key(taint).unwrap_or(taint));
    }
    if let Some(key) = key(item) {
        return format!("{key}=");
    }
    // `-name` turns `name` off, but `-1` is another item than `1`.
    let name = item.strip_prefix('-').filter(|name| name.starts_with(char::is_alphabetic)).unwrap_or(item);
    if flag_name == "controllers" {
        // `tokencleaner` is the older name of `token-cleaner-controller`.
        return name.trim_end_matches("-controller").replace('-', "");
    }
    name.to_owned()
}

/// The entries of `removeItems` that would take this item away.
pub(super) fn names_for(item: &str) -> impl Iterator<Item = &str> {
    [item].into_iter().chain(key(item))
}

pub(super) fn remove(occurrences: &mut Vec<Occurrence>, unwanted: &HashSet<&str>) {
    let is_unwanted = |item: &str| names_for(item.trim()).any(|name| unwanted.contains(name));
    occurrences.retain_mut(|Occurrence { flag, .. }| {
        if !of(flag).any(is_unwanted) {
            return true;
        }
        let kept: Vec<&str> = flag.value.iter().flat_map(|v| v.split(',')).filter(|item| !is_unwanted(item)).collect();
        *flag = flag.with_value(Some(kept.join(",").trim_start()));
        of(flag).next().is_some()
    });
}

/// Replaces items wherever they stand, and appends the new ones to the last occurrence.
pub(super) fn add(occurrences: &mut Vec<Occurrence>, entries: &[&Flag]) {
    let Some(&first) = entries.first() else { return };
    let identify = |item: &str| identity(&first.name, item);
    let wanted = || entries.iter().flat_map(|entry| of(entry));
    let replacements: HashMap<String, &str> = wanted().map(|item| (identify(item), item)).collect();
    let mut present = HashSet::new();
    for Occurrence { flag, .. } in occurrences.iter_mut() {
        present.extend(of(flag).map(identify));
        let Some(value) = &flag.value else { continue };
        let replace = |item: &str| match replacements.get(&identify(item.trim())) {
            Some(replacement) => item.replacen(item.trim(), replacement, 1),
            None => item.to_owned(),
        };
        *flag = flag.with_value(Some(&value.split(',').map(replace).collect::<Vec<_>>().join(",")));
    }
    let new = wanted().filter(|item| present.insert(identify(item))).collect::<Vec<_>>().join(",");
    if new.is_empty() {
        return;
    }
    let Some(Occurrence { flag: last, .. }) = occurrences.last_mut() else {
        occurrences.push(Occurrence { flag: first.with_value(Some(&new)), slot: None });
        return;
    };
    let old = last.value.as_deref().unwrap_or_default();
    let comma = if old.is_empty() || old.ends_with(',') { "" } else { "," };
    *last = last.with_value(Some(&format!("{old}{comma}{new}")));
}
