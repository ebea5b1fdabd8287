//! Refuses an entry that misses its flag, value or item by a slip of the hand.

use std::collections::HashSet;

use super::edit::FlagEdit;
use super::flag::{Flag, loosely, names};
use super::known::Program;
use super::{items, keyed};
use crate::diagnostics::{Help, Remarks, Rule};
use crate::value::is_misspelling;

/// How many flags, values or items an entry is compared with. It bounds the time for a huge command line.
const MOST_COMPARED: usize = 1000;

/// `present` holds the flags that are there before the edit.
pub(super) fn refuse(edit: &FlagEdit, present: &[&Flag], program: Option<Program>, remarks: &mut Remarks) {
    let (there, named) = (names(present.iter().copied()), names(edit.entries()));
    // An edit that names both spellings knows of both.
    let unnamed: Vec<&Flag> =
        present.iter().copied().filter(|flag| !named.contains(flag.name.as_str())).take(MOST_COMPARED).collect();
    let (given, mut seen) = (names(edit.given()), HashSet::new());
    for flag in edit.entries().filter(|flag| !there.contains(flag.name.as_str()) && seen.insert(&flag.name)) {
        let is_known = program.is_some_and(|program| program.flag_kind(&flag.name).is_some());
        // Check's `unknown-flag` speaks of a new flag that its program does not have.
        if program.is_some() && !is_known && given.contains(flag.name.as_str()) {
            continue;
        }
        let respelt = unnamed.iter().find(|other| differs_in_spelling(flag, other));
        // A new flag may well be two letters from another, as `--confirm` is from `--config`.
        let is_slip = |other: &str| !given.contains(flag.name.as_str()) || strsim::osa_distance(&flag.name, other) == 1;
        let misspelt = || unnamed.iter().find(|other| !is_known && is_near(flag, other) && is_slip(&other.name));
        let found = respelt.map(|near| (Rule::FlagSpelling, near)).or_else(|| Some((Rule::NearMiss, misspelt()?)));
        if let Some((rule, near)) = found {
            remarks
                .wrong_result(rule, format!("{flag} is not there, but {near} is"))
                .missing(&near.name)
                .help(format!("if it is the same flag, write {near}"))
                .help(Help::skip("if it is another", rule));
        }
    }
    for flag in edit.remove.iter().filter(|flag| flag.value.is_some()) {
        let of_name = |other: &&Flag| other.name == flag.name;
        let values = present.iter().copied().filter(of_name).filter_map(|other| other.value.as_deref()).collect();
        let stated = edit.entries().filter(of_name).filter_map(|other| other.value.as_deref()).collect();
        if let Some(near) = near_among(flag.value.as_deref().unwrap_or_default(), values, &stated) {
            remarks
                .wrong_result(Rule::NearMiss, format!("{flag} does not have that value, but one very like it"))
                .missing(near)
                .help("correct the value in `remove`")
                .help(Help::skip("if it is another", Rule::NearMiss));
        } else if names_only_an_item(flag, edit, present) {
            remarks
                .wrong_result(Rule::NearMiss, format!("that is only an item or a key of {flag}, not its whole value"))
                .help("use `removeItems` in place of `remove`")
                .help(Help::skip("if it is to stay", Rule::NearMiss));
        }
    }
    for flag in edit.remove.iter().filter(|flag| !there.contains(flag.name.as_str())) {
        if unnamed.iter().any(|other| has_number_attached(other, flag)) {
            remarks
                .wrong_result(Rule::NearMiss, format!("{flag} is there only with a number attached, and would stay"))
                .help("write the whole word in `remove`, with its number")
                .help(Help::skip("if it is another flag", Rule::NearMiss));
        }
    }
    for flag in &edit.remove_items {
        refuse_items(flag, edit, present, remarks);
    }
}

/// `remove: [--gates=A]` beside `--gates=A,B`. An item that the edit gives may be an earlier run's work.
fn names_only_an_item(removal: &Flag, edit: &FlagEdit, present: &[&Flag]) -> bool {
    let of_name = |flag: &&Flag| flag.name == removal.name;
    let is_keyed = edit.is_keyed(&removal.name);
    let holds_it = |flag: &Flag| item_names(flag, is_keyed).iter().any(|name| Some(*name) == removal.value.as_deref());
    let mut there = present.iter().copied().filter(of_name).take(MOST_COMPARED);
    there.clone().all(|flag| flag.value != removal.value)
        && there.any(holds_it)
        && !edit.given().chain(&edit.remove_items).filter(of_name).any(holds_it)
}

/// `-m64` for `-m`, and `-Xmx1g` for `-Xmx` where nothing shows that the program is Java.
fn has_number_attached(word: &Flag, short: &Flag) -> bool {
    let is_short = short.has_one_dash() && (short.name.len() == 1 || short.tunes_java());
    let attached = word.name.strip_prefix(&short.name).filter(|_| word.has_one_dash() && word.value.is_none());
    let is_number = |text: &str| text.trim_end_matches(char::is_alphabetic).parse::<u64>().is_ok();
    is_short && short.value.is_none() && attached.is_some_and(is_number)
}

/// The entries of `removeItems` that would take something from this occurrence.
fn item_names(flag: &Flag, is_keyed: bool) -> Vec<&str> {
    if is_keyed { keyed::names_for(flag).collect() } else { items::of(flag).flat_map(items::names_for).collect() }
}

fn refuse_items<'a>(removal: &'a Flag, edit: &'a FlagEdit, present: &[&'a Flag], remarks: &mut Remarks) {
    let is_keyed = edit.is_keyed(&removal.name);
    let of_name = |flag: &&Flag| flag.name == removal.name;
    let names_in = |flag: &'a Flag| item_names(flag, is_keyed);
    let there: Vec<&str> = present.iter().copied().filter(of_name).flat_map(names_in).collect();
    let stated = edit.entries().filter(of_name).flat_map(names_in).collect();
    let unwanted: Vec<&str> =
        if is_keyed { removal.value.as_deref().into_iter().collect() } else { items::of(removal).collect() };
    // `-ttl` turns `ttl` off, so neither is a slip for the other.
    let is_opposite = |item: &str, near: &str| item.trim_start_matches('-') == near.trim_start_matches('-');
    for item in unwanted {
        if let Some(near) = near_among(item, there.clone(), &stated).filter(|near| !is_opposite(item, near)) {
            remarks
                .wrong_result(Rule::NearMiss, format!("{removal} has no item {item}, but one very like it"))
                .missing(near)
                .label(format!("did you mean {near}?"))
                .help("correct the item in `removeItems`")
                .help(Help::skip("if it is another", Rule::NearMiss));
        }
    }
}

/// The text among `present` that the absent `written` is a slip for. Those that the edit states do not count.
fn near_among<'a>(written: &str, present: Vec<&'a str>, stated: &HashSet<&str>) -> Option<&'a str> {
    if present.contains(&written) {
        return None;
    }
    present.into_iter().take(MOST_COMPARED).find(|text| !stated.contains(text) && is_misspelling(written, text))
}

/// `log-level`, `log_level`, `log.level` and `logLevel`. In a short option, case makes another flag: `-p` and `-P`.
fn differs_in_spelling(one: &Flag, other: &Flag) -> bool {
    let letters = |name: &str| loosely(name).replace(['-', '.'], "");
    !(one.has_one_dash() && one.name.len() == 1) && letters(&one.name) == letters(&other.name)
}

/// A short name may be a cluster of options, in which each letter counts: `-vv` and `-vvv`.
/// The size is no part of a name, so `-Xms1g` is no slip for `-Xmx1g`.
fn is_near(written: &Flag, present: &Flag) -> bool {
    const LONGEST_CLUSTER: usize = 3;
    let [written, present] = [written, present].map(|flag| flag.clone().parsed_by_java().name);
    written.len().max(present.len()) > LONGEST_CLUSTER && is_misspelling(&written, &present)
}
