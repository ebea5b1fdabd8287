//! A container's `command` and `args`, read and written as one command line.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::argv::{Argv, WordSource};
use super::edit::FlagEdit;
use super::flag::Flag;
use super::known::{FlagKind, Program};
use super::launcher::base_name;
use super::merge;
use super::word::{Word, WordList};
use crate::diagnostics::{Message, Remarks, Rule, Severity, type_name};
use crate::value::scalar_text;

type Container = Map<String, Value>;

pub(crate) fn edit_container(container: &mut Container, edit: &FlagEdit, remarks: &mut Remarks) {
    let has_args = container.get(WordList::Args.key()).is_some_and(Value::is_array);
    rewrite(container, remarks, |words, source, remarks| {
        let only_command = !has_args && !words.is_empty();
        edit_words(words, source, only_command.then_some(WordList::Command), edit, remarks)
    });
}

/// Applies an edit to a command line's words. New flags join `list`, if given. After an error, ignore the result.
pub(super) fn edit_words(
    words: &[Word],
    source: WordSource<'_>,
    list: Option<WordList>,
    edit: &FlagEdit,
    remarks: &mut Remarks,
) -> Vec<Word> {
    let mut argv = Argv::parse_for(edit, words, source);
    let edit = &edit.for_preset(argv.preset);
    argv.refuse_if_opaque(edit, remarks);
    if remarks.has_errors() {
        return words.to_vec();
    }
    for flag in argv.ambiguous_flags(edit).into_iter().filter(|flag| !argv.may_have_been_placed(flag, edit)) {
        remarks.error(Rule::AmbiguousFlag, ambiguity(flag));
    }
    let new = argv.edit_in_place(edit, &argv.interpreter_flags(edit), argv.program(), remarks);
    let new_names: Vec<String> = new.of_program.iter().map(|flag| flag.name.clone()).collect();
    argv.place(new, edit, list, remarks);
    if !remarks.has_errors() {
        argv.refuse_if_misread(edit, remarks);
        argv.report_stray_options(edit, &new_names, remarks);
        argv.refuse_flag_left_in_tail(edit, remarks);
        report_new_ambiguity(&argv, edit, remarks);
    }
    argv.words()
}

fn ambiguity(flag: &Flag) -> Message {
    Message::new(format!("{flag} is followed by a word that may be its value"), format!("if it is, write {flag}=VALUE"))
        .help(format!("if it is not, give this edit `switches: [{flag}]`"))
}

/// The edit may have left a switch before a positional word, which a second run could not tell from its value.
fn report_new_ambiguity(argv: &Argv<'_>, edit: &FlagEdit, remarks: &mut Remarks) {
    for flag in argv.ambiguous_flags(edit) {
        let severity = if argv.may_have_been_placed(flag, edit) { Severity::Warning } else { Severity::WrongResult };
        remarks.add(severity, Rule::AmbiguousFlag, ambiguity(flag));
    }
}

/// Merges the flags of a patch's `command` and `args` into the container's.
pub(crate) fn merge_into_container(
    container: &mut Container,
    command: Option<&[Value]>,
    args: Option<&[Value]>,
    remarks: &mut Remarks,
) {
    rewrite(container, remarks, |base, source, remarks| {
        let mut patch = words_of(command.unwrap_or_default(), WordList::Command, remarks);
        patch.extend(words_of(args.unwrap_or_default(), WordList::Args, remarks));
        merge::merge(base, source, &patch, remarks)
    });
}

/// A container's flags. `--a b` is a pair unless `--a` is known to be a switch.
pub(crate) fn flags_of_container(container: &Container) -> Vec<Flag> {
    Argv::parse_known(&read(container, &mut Remarks::default()), source_of(container)).flags().cloned().collect()
}

/// The known program that the container runs, with its flags. None of them takes a positional word, so every
/// `--a b` is read as a pair.
pub(crate) fn known_program_of(container: &Container) -> Option<(Program, Vec<Flag>)> {
    let (program, argv) = parse_if_known(container, true)?;
    // `etcd gateway` and an `etcdctl` in etcd's image have flags of their own.
    let mut leading_words =
        argv.body.iter().take_while(|argument| argument.flag.is_none()).flat_map(|argument| &argument.words);
    let runs_itself = leading_words.all(|word| base_name(&word.text) == program.name());
    runs_itself.then(|| (program, argv.flags().cloned().collect()))
}

/// The flags, as `--name`, that the container gives twice although its program heeds only the last.
pub(crate) fn repeated_single_value_flags(container: &Container) -> Vec<String> {
    let Some((program, argv)) = parse_if_known(container, false) else { return Vec::new() };
    let (mut seen, mut reported) = (HashSet::new(), HashSet::new());
    argv.flags()
        .map(|flag| program.canonical(&flag.name))
        .filter(|name| program.flag_kind(name).is_some_and(FlagKind::last_wins))
        .filter(|name| !seen.insert(name.clone()) && reported.insert(name.clone()))
        .map(|name| format!("--{name}"))
        .collect()
}

/// Few containers run a known program, so the words are only parsed if they or the image mention one.
fn parse_if_known(container: &Container, reads_pairs: bool) -> Option<(Program, Argv<'_>)> {
    let lists =
        [WordList::Command, WordList::Args].into_iter().filter_map(|list| container.get(list.key())?.as_array());
    let mut texts = lists.flatten().chain(container.get("image")).filter_map(Value::as_str);
    texts.find(|text| Program::is_mentioned_in(text))?;
    let argv = Argv::parse(&read(container, &mut Remarks::default()), source_of(container), |_, _| reads_pairs);
    Some((argv.program()?, argv))
}

/// Replaces the container's words by what `change` makes of them, unless they cannot be read or `change` refuses.
fn rewrite(
    container: &mut Container,
    remarks: &mut Remarks,
    change: impl FnOnce(&[Word], WordSource<'_>, &mut Remarks) -> Vec<Word>,
) {
    let mut own = Remarks::default();
    let before = read(container, &mut own);
    if !own.has_errors() {
        let after = change(&before, source_of(container), &mut own);
        if !own.has_errors() {
            warn_of_image_command(&before, &after, &mut own);
            write(container, &before, &after);
        }
    }
    remarks.0.append(&mut own.0);
}

fn warn_of_image_command(before: &[Word], after: &[Word], remarks: &mut Remarks) {
    let message = match (before.first(), after.first()) {
        (None, Some(Word { list: WordList::Args, .. })) => Message::new(
            "the container had neither `command` nor `args`, so these `args` replace the image's CMD",
            "if the image has one, give the container its words first",
        ),
        (Some(_), None) => {
            Message::new("no `args` are left, so the image's CMD applies again", "set `command` to keep it out")
        }
        _ => return,
    };
    remarks.warn(Rule::ImageCommand, message).at(WordList::Args.key());
}

fn source_of(container: &Container) -> WordSource<'_> {
    WordSource::Container { image: container.get("image").and_then(Value::as_str) }
}

pub(super) fn read(container: &Container, remarks: &mut Remarks) -> Vec<Word> {
    let mut words = Vec::new();
    for list in WordList::BOTH {
        match container.get(list.key()) {
            None | Some(Value::Null) => {}
            Some(Value::Array(values)) => words.extend(words_of(values, list, remarks)),
            Some(other) => {
                remarks
                    .error(Rule::WrongType, format!("found {} where a list of words belongs", type_name(other)))
                    .at(list.key());
            }
        }
    }
    words
}

pub(super) fn words_of(values: &[Value], list: WordList, remarks: &mut Remarks) -> Vec<Word> {
    let word = |(index, value): (usize, &Value)| {
        let Some(text) = scalar_text(value) else {
            let message = format!("element {index} is {}, not a word", type_name(value));
            remarks.error(Rule::WrongType, message).help("put it in quotes").at(list.key());
            return None;
        };
        Some(Word { text, value: value.clone(), list })
    };
    values.iter().enumerate().filter_map(word).collect()
}

fn write(container: &mut Container, before: &[Word], after: &[Word]) {
    for list in WordList::BOTH {
        let values = |words: &[Word]| -> Vec<Value> {
            words.iter().filter(|word| word.list == list).map(|word| word.value.clone()).collect()
        };
        let new = values(after);
        if new == values(before) {
            continue;
        }
        if new.is_empty() {
            container.shift_remove(list.key());
        } else {
            container.insert(list.key().to_owned(), Value::Array(new));
        }
    }
}
