//! What must hold for every edit of every command line.

use serde_json::{Map, Value};

use super::argv::{Argument, Argv, WordSource};
use super::container::read;
use super::launcher::wrapper_length;
use super::word::{Word, WordList};
use super::{Flag, FlagEdit, edit_container, merge_into_container};
use crate::diagnostics::{Remarks, Severity};

/// The entry point for fuzzing. Each line is a word, and its first character says which list it joins.
pub(crate) fn check(data: &[u8]) {
    let mut lists: [Vec<&str>; 11] = Default::default();
    let text = String::from_utf8_lossy(data);
    for line in text.lines() {
        let mut characters = line.chars();
        if let Some(selector) = characters.next() {
            lists[selector as usize % lists.len()].push(characters.as_str());
        }
    }
    let [command, args, patch_command, patch_args, entries @ ..] = lists;
    let [switches, remove, remove_items, set, prepend, add, add_items] =
        entries.map(|words| words.into_iter().filter_map(Flag::parse).collect());
    let base = container(&command, &args);
    check_edit(
        &base,
        &FlagEdit { switches, remove, remove_items, set, prepend, add, add_items, ..FlagEdit::default() },
    );
    check_merge(&base, &container(&patch_command, &patch_args));
}

pub(super) fn container(command: &[impl AsRef<str>], args: &[impl AsRef<str>]) -> Map<String, Value> {
    let command: Vec<&str> = command.iter().map(AsRef::as_ref).collect();
    let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
    let lists = [("command", command), ("args", args)].into_iter().filter(|(_, words)| !words.is_empty());
    lists.map(|(key, words)| (key.to_owned(), words.into())).collect()
}

pub(super) fn list<'a>(container: &'a Map<String, Value>, key: &str) -> Option<&'a [Value]> {
    container.get(key)?.as_array().map(Vec::as_slice)
}

fn words(container: &Map<String, Value>) -> Vec<&str> {
    ["command", "args"].iter().filter_map(|key| list(container, key)).flatten().filter_map(Value::as_str).collect()
}

/// Returns whether the edit was accepted.
pub(super) fn check_edit(base: &Map<String, Value>, edit: &FlagEdit) -> bool {
    let mut remarks = Remarks::default();
    edit.validate(&mut remarks);
    if remarks.has_errors() {
        return false;
    }
    let Some(once) = check_twice(base, |container, remarks| edit_container(container, edit, remarks)) else {
        return false;
    };
    check_unnamed_words(base, &once, edit);
    true
}

/// Returns whether the patch was accepted.
pub(super) fn check_merge(base: &Map<String, Value>, patch: &Map<String, Value>) -> bool {
    let (command, args) = (list(patch, "command"), list(patch, "args"));
    let Some(once) = check_twice(base, |container, remarks| merge_into_container(container, command, args, remarks))
    else {
        return false;
    };
    // A `command` or an init wrapper in the patch replaces executables.
    let patch_words: Vec<Word> =
        words(patch).into_iter().map(|text| Word::new(text.to_owned(), WordList::Args)).collect();
    if command.is_none() && wrapper_length(&patch_words) == 0 {
        let set = words(patch).into_iter().filter_map(Flag::parse).collect();
        check_unnamed_words(base, &once, &FlagEdit { set, ..FlagEdit::default() });
    }
    true
}

/// A refusal changes nothing, and a second run changes nothing more.
fn check_twice(
    base: &Map<String, Value>,
    run: impl Fn(&mut Map<String, Value>, &mut Remarks),
) -> Option<Map<String, Value>> {
    let (mut once, mut first) = (base.clone(), Remarks::default());
    run(&mut once, &mut first);
    if first.has_errors() {
        assert_eq!(&once, base, "a refusal changed the container");
        return None;
    }
    let (mut twice, mut second) = (once.clone(), Remarks::default());
    run(&mut twice, &mut second);
    assert_eq!(twice, once, "the second run changed the container");
    let fails = |remarks: &Remarks| remarks.0.iter().any(|remark| remark.severity <= Severity::WrongResult);
    assert!(fails(&first) || !fails(&second), "only the second run refused {once:?}: {second:?}");
    Some(once)
}

fn check_unnamed_words(before: &Map<String, Value>, after: &Map<String, Value>, edit: &FlagEdit) {
    let argv = Argv::parse(&read(before, &mut Remarks::default()), WordSource::Container { image: None }, |_, _| true);
    let edit = edit.for_preset(argv.preset);
    let named: Vec<&str> = edit.entries().map(|flag| flag.name.as_str()).collect();
    if argv.preset.is_none() && edit.before.is_none() {
        return check_rest_stays(&words(before), &words(after), &named);
    }
    // Here a new flag may part a switch from the word after it, so only the order of the other words must hold.
    let is_named =
        |argument: &&Argument| argument.flag.as_ref().is_some_and(|flag| named.contains(&flag.name.as_str()));
    let mut remaining = words(after).into_iter();
    for word in argv.body.iter().filter(|argument| !is_named(argument)).flat_map(|argument| &argument.words) {
        assert!(remaining.any(|other| other == word.text), "{word:?} of {before:?} is lost or moved in {after:?}");
    }
}

/// Every word that cannot belong to a named flag is still there, in order, and a word that may be the value of
/// an unnamed flag still follows it.
fn check_rest_stays(before: &[&str], after: &[&str], named: &[&str]) {
    let is_named = |word: &str| Flag::parse(word).is_some_and(|flag| named.contains(&flag.name.as_str()));
    let is_bare = |word: &str| Flag::parse(word).is_some_and(|flag| flag.value.is_none());
    let is_value = |word: &&str| *word != "--" && Flag::parse(word).is_none();
    let mut rest = after;
    let mut index = 0;
    while let Some(word) = before.get(index) {
        let length = if index > 0 && is_bare(word) && before.get(index + 1).is_some_and(is_value) { 2 } else { 1 };
        let unit = &before[index..index + length];
        index += length;
        if is_named(word) || (index == 2 && is_bare(before[0]) && is_named(before[0])) {
            continue;
        }
        let found = rest.windows(length).position(|window| window == unit);
        assert!(found.is_some(), "{unit:?} of {before:?} is lost, moved or parted in {after:?}");
        rest = &rest[found.unwrap_or_default() + length..];
    }
}
