//! A patch's command line merged into a base's: its flags act as `set`, and its other words must agree.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::argv::{Argument, Argv, NewFlags, ReadBy, WordSource};
use super::edit::{FlagEdit, Placement};
use super::flag::{Flag, names};
use super::keyed;
use super::known::FlagKind;
use super::launcher::base_name;
use super::placement::{after_operand, position_for_new_flag};
use super::word::{Word, WordList, texts};
use crate::diagnostics::{Help, Remarks, Rule};

fn replace_instead() -> Help {
    Help::option("to take the patch's list as it is", "args", "replace")
}

pub(super) fn merge(base: &[Word], source: WordSource<'_>, patch: &[Word], remarks: &mut Remarks) -> Vec<Word> {
    if base.is_empty() {
        return patch.to_vec();
    }
    let restates = |list| texts_in(patch, list).next().is_none() || texts_in(patch, list).eq(texts_in(base, list));
    if WordList::BOTH.into_iter().all(restates) {
        return base.to_vec();
    }
    let patch = read_patch(patch, &Argv::parse(base, source, |_, _| false));
    if patch.runs_shell_script() {
        remarks
            .error(Rule::CommandLine, "the patch runs a shell script, whose flags cannot be merged")
            .help(replace_instead());
        return base.to_vec();
    }
    let edit = edit_that_sets(patch.flags(), &patch);
    edit.validate(remarks);
    let mut argv = Argv::parse_for(&edit, base, source);
    argv.refuse_if_opaque(&edit, remarks);
    if remarks.has_errors() {
        return base.to_vec();
    }
    refuse_ambiguity(&argv, &patch, &edit, remarks);
    let agreed_before = words_agree(&argv, &patch);
    replace_executable(&mut argv, &patch, remarks);

    refuse_lost_values(&argv, &edit, remarks);
    set_flags(&mut argv, &patch, &edit, remarks);
    // Giving a switch a value shows that the word after it is positional.
    if !(agreed_before && words_agree(&argv, &patch)) {
        remarks
            .error(Rule::CommandLine, "the patch's positional words differ from the container's, and only flags merge")
            .help("leave the positional words out of the patch")
            .help("inside [ ], put a flag that holds commas in quotes")
            .help(replace_instead());
    }
    if !remarks.has_errors() {
        argv.refuse_if_misread(&edit, remarks);
    }
    argv.words()
}

/// Parses a patch's words. Every `--a b` is a flag and its value, except among an interpreter's options.
fn read_patch(patch: &[Word], base: &Argv<'_>) -> Argv<'static> {
    let restates_main = base.main().is_some_and(|main| texts(patch).any(|word| word == main.text));
    Argv::parse(patch, WordSource::Patch { preset: base.preset, restates_main }, |_, _| true)
}

/// The edit that sets these flags.
fn edit_that_sets<'a>(flags: impl Iterator<Item = &'a Flag>, patch: &Argv<'_>) -> FlagEdit {
    FlagEdit { set: flags.cloned().collect(), placement: Placement::Merged, ..FlagEdit::default() }
        .for_preset(patch.preset)
}

/// Sets the patch's flags. If the patch restates an interpreter's script, the flags before it are the interpreter's.
fn set_flags(argv: &mut Argv<'_>, patch: &Argv<'_>, edit: &FlagEdit, remarks: &mut Remarks) {
    let program = argv.program();
    let new = if patch.main().is_some() {
        let (after_main, before_main): (Vec<&Argument>, _) =
            patch.body.iter().partition(|argument| argument.read_by == ReadBy::Program);
        let [own, programs] = [before_main, after_main]
            .map(|arguments| edit_that_sets(arguments.into_iter().flat_map(|argument| &argument.flag), patch));
        NewFlags {
            of_interpreter: argv.edit_in_place(&own, &names(own.entries()), None, remarks).of_interpreter,
            of_program: argv.edit_in_place(&programs, &HashSet::new(), None, remarks).of_program,
        }
    } else {
        argv.edit_in_place(edit, &argv.interpreter_flags(edit), program, remarks)
    };
    argv.insert_for_interpreter(new.of_interpreter, edit);

    let lists: HashMap<&str, WordList> = patch
        .body
        .iter()
        .rev()
        .filter_map(|argument| Some((argument.flag.as_ref()?.name.as_str(), argument.list())))
        .collect();
    let is_in_command = |flag: &Flag| lists.get(flag.name.as_str()) == Some(&WordList::Command);
    let (usual, flags) = (position_for_new_flag(&argv.body), argv.spelled(new.of_program, ReadBy::Program, edit));
    let (moved, flags): (Vec<Flag>, Vec<Flag>) =
        flags.into_iter().partition(|flag| span_in_base(argv, patch, flag).is_some_and(|span| !span.contains(&usual)));
    let (in_command, in_args): (Vec<Flag>, _) = flags.into_iter().partition(is_in_command);
    for (flags, list) in [(in_command, WordList::Command), (in_args, WordList::Args)] {
        let Some(first) = flags.first().cloned() else { continue };
        let position = argv.insert(flags, list);
        if positional_words(patch).next().is_none() && argv.operand_before(position, edit).is_some() {
            remarks
                .wrong_result(Rule::FlagPlace, after_operand(&first))
                .help(format!("restate the positional words in the patch, with {first} before or after them"));
        }
    }
    for flag in moved {
        let (start, end) = span_in_base(argv, patch, &flag).map_or((0, argv.body.len()), RangeInclusive::into_inner);
        let position = start + position_for_new_flag(&argv.body[start..end]);
        let list = argv.body.get(position).or(argv.body.last()).map_or(WordList::Args, Argument::list);
        argv.splice(position, vec![flag], list, ReadBy::Program);
    }
}

/// The positions in the base that lie between the same positional words as a flag does in the patch.
fn span_in_base(base: &Argv<'_>, patch: &Argv<'_>, flag: &Flag) -> Option<RangeInclusive<usize>> {
    let is_flag = |argument: &Argument| argument.flag.as_ref().is_some_and(|other| other.name == flag.name);
    let own = patch.body.iter().position(is_flag).filter(|_| base.preset.is_none())?;
    let in_base = |argument: &Argument| {
        let word = argument.words.first().filter(|_| argument.flag.is_none())?;
        base.position_of(&word.text).filter(|position| !base.may_be_value_at(*position, &[]))
    };
    let start = patch.body[..own].iter().rev().find_map(in_base).map_or(0, |position| position + 1);
    let end = patch.body[own..].iter().find_map(in_base).unwrap_or(base.body.len());
    (start <= end).then_some(start..=end)
}

/// Where the base repeats a flag, the patch's values may be meant as more, or as all. They are taken as all only if
/// they restate the list: they are no fewer, and each `key=value` keeps its key.
fn refuse_lost_values(base: &Argv<'_>, edit: &FlagEdit, remarks: &mut Remarks) {
    // An interpreter and its program may each have a flag of one name.
    let [of_program, of_interpreter] = [true, false].map(|is_program| {
        let side = base.body.iter().filter(|argument| (argument.read_by == ReadBy::Program) == is_program);
        flags_by_name(side.filter_map(|argument| argument.flag.as_ref()))
    });
    let in_patch = flags_by_name(&edit.set);
    let has_key = |flag: &&Flag| flag.value.as_deref().is_some_and(|value| value.contains('='));
    let mut seen = HashSet::new();
    for flag in edit.set.iter().filter(|flag| !edit.is_keyed(&flag.name) && seen.insert(&flag.name)) {
        let name = flag.name.as_str();
        let (Some(old), Some(new)) = (of_program.get(name).or(of_interpreter.get(name)), in_patch.get(name)) else {
            continue;
        };
        let keys: HashSet<&str> = new.iter().map(|flag| keyed::key(flag)).collect();
        let loses_key = old.iter().copied().filter(has_key).any(|flag| !keys.contains(keyed::key(flag)));
        let is_restated = new.len() >= old.len() && !loses_key;
        let heeds_last =
            base.program().and_then(|program| program.flag_kind(&flag.name)).is_some_and(FlagKind::last_wins);
        if old.len() == 1
            || is_restated
            || heeds_last
            || old.iter().all(|flag| new.iter().any(|it| it.value == flag.value))
        {
            continue;
        }
        let message = format!("the base has {flag} {} times, and the patch does not say which values stay", old.len());
        let by_args = if loses_key {
            format!("to change one key, use an Args edit with `keyed: [{flag}]` and `set`")
        } else {
            "or use an Args edit: `add` keeps the others, and `set` drops them".to_owned()
        };
        remarks
            .wrong_result(Rule::AmbiguousFlag, message)
            .help("to keep them, list them in the patch too")
            .help(by_args);
    }
}

fn flags_by_name<'a>(flags: impl IntoIterator<Item = &'a Flag>) -> HashMap<&'a str, Vec<&'a Flag>> {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    for flag in flags {
        by_name.entry(flag.name.as_str()).or_default().push(flag);
    }
    by_name
}

fn texts_in(words: &[Word], list: WordList) -> impl Iterator<Item = &str> {
    words.iter().filter(move |word| word.list == list).map(|word| word.text.as_str())
}

fn refuse_ambiguity(base: &Argv<'_>, patch: &Argv<'_>, edit: &FlagEdit, remarks: &mut Remarks) {
    // A switch that the patch only restates stays, whatever follows it.
    let (in_base, in_patch) = (flags_by_name(base.flags()), flags_by_name(patch.flags()));
    let values =
        |flags: Option<&Vec<&Flag>>| flags.into_iter().flatten().map(|flag| flag.value.clone()).collect::<Vec<_>>();
    let changes = |flag: &&Flag| values(in_base.get(flag.name.as_str())) != values(in_patch.get(flag.name.as_str()));
    for flag in base.ambiguous_flags(edit).into_iter().filter(changes) {
        remarks
            .error(Rule::AmbiguousFlag, format!("{flag} is followed by a word that may be its value"))
            .help(format!("write {flag}=VALUE"))
            .help(replace_instead());
    }
    if positional_words(patch).next().is_some() {
        return;
    }
    let positional: HashSet<&str> = positional_words(base).filter(|w| w.is_certain).map(|w| w.text).collect();
    for Argument { flag, words, .. } in &patch.body {
        if let (Some(flag), [_, value]) = (flag, words.as_slice())
            && !in_base.contains_key(flag.name.as_str())
            && positional.contains(value.text.as_str())
        {
            let message = format!("the word after {flag} in the patch is also a positional word of the container");
            remarks
                .error(Rule::AmbiguousFlag, message)
                .help(format!("if it is a value, write {flag}=VALUE"))
                .help("if it is not, leave it out of the patch");
        }
    }
}

struct Positional<'a> {
    text: &'a str,
    /// False after a flag without `=`, since the word may be that flag's value.
    is_certain: bool,
}

fn positional_words<'a>(argv: &'a Argv<'_>) -> impl Iterator<Item = Positional<'a>> {
    let previous = [None].into_iter().chain(argv.body.iter().map(Some));
    argv.body.iter().zip(previous).filter(|(argument, _)| argument.flag.is_none()).filter_map(|(argument, previous)| {
        Some(Positional {
            text: &argument.words.first()?.text,
            is_certain: previous.and_then(Argument::bare_flag).is_none(),
        })
    })
}

/// Whether the patch's positional words, and those after `--`, are either left out or the same as the base's.
fn words_agree(base: &Argv<'_>, patch: &Argv<'_>) -> bool {
    if !patch.tail.is_empty() && texts(&patch.tail).ne(texts(&base.tail)) {
        return false;
    }
    let mut given = positional_words(patch).map(|word| word.text).peekable();
    // Behind an init wrapper, `args` may begin with the program.
    if let Some(program) = base.executable.as_ref().filter(|word| word.list == WordList::Args) {
        given.next_if_eq(&program.text.as_str());
    }
    given.peek().is_none()
        || (positional_words(base).all(|word| given.next_if_eq(&word.text).is_some() || !word.is_certain)
            && given.next().is_none())
}

fn replace_executable(base: &mut Argv<'_>, patch: &Argv<'_>, remarks: &mut Remarks) {
    if let Some((wrapper, options)) = patch.wrapper.split_first() {
        let base_options = base.wrapper.iter().skip(1).map(|word| &word.text);
        if base.wrapper.is_empty() || !(options.is_empty() || options.iter().map(|word| &word.text).eq(base_options)) {
            remarks
                .error(Rule::CommandLine, "the patch's init wrapper differs from the container's")
                .help(replace_instead());
            return;
        }
        base.wrapper[0] = Word { list: base.wrapper[0].list, ..wrapper.clone() };
    }
    let Some(new) = &patch.executable else { return };
    let same_program = |word: &Word| base_name(&word.text) == base_name(&new.text);
    let first_arg = base.body.first().and_then(|argument| argument.words.first());
    let (problem, remedy) = match &base.executable {
        _ if Flag::parse(&new.text).is_some() => {
            ("the patch's `command` begins with a flag, which would replace the executable", "put the executable first")
        }
        Some(old) if !base.wrapper.is_empty() && patch.wrapper.is_empty() && !same_program(old) => {
            ("the patch's `command` could replace the init wrapper or the program behind it", "restate the wrapper")
        }
        None if first_arg.is_some_and(same_program) => {
            ("the patch's `command` names the program that the container's `args` begin with", "leave `command` out")
        }
        old => {
            base.executable =
                Some(Word { list: old.as_ref().map_or(WordList::Command, |old| old.list), ..new.clone() });
            return;
        }
    };
    remarks.error(Rule::CommandLine, problem).help(remedy).help(replace_instead()).at(WordList::Command.key());
}
