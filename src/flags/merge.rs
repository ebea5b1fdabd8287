//! A patch's command line merged into a base's: its flags act as `set`, and its other words must agree.

use std::collections::{HashMap, HashSet};

use super::argv::{Argument, Argv, NewFlags, ReadBy, WordSource, names};
use super::edit::{FlagEdit, Placement};
use super::flag::Flag;
use super::keyed;
use super::launcher::base_name;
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

    advise_on_lost_keys(&argv, &edit, remarks);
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
        argv.edit_in_place(edit, &argv.interpreter_flags(edit), None, remarks)
    };
    argv.insert_for_interpreter(new.of_interpreter, edit);

    let lists: HashMap<&str, WordList> = patch
        .body
        .iter()
        .rev()
        .filter_map(|argument| Some((argument.flag.as_ref()?.name.as_str(), argument.list())))
        .collect();
    let is_in_command = |flag: &Flag| lists.get(flag.name.as_str()) == Some(&WordList::Command);
    let (in_command, in_args) =
        argv.spelled(new.of_program, ReadBy::Program, edit).into_iter().partition(is_in_command);
    argv.insert(in_command, WordList::Command);
    argv.insert(in_args, WordList::Args);
}

/// A flag that is repeated with one `key=value` each may be keyed, in a program that has no preset.
fn advise_on_lost_keys(base: &Argv<'_>, edit: &FlagEdit, remarks: &mut Remarks) {
    let has_key = |flag: &&Flag| flag.value.as_deref().is_some_and(|value| value.contains('='));
    let kept: HashSet<_> = edit.set.iter().map(|flag| (&flag.name, keyed::key(flag))).collect();
    let mut replaced = names(edit.set.iter().filter(has_key).filter(|flag| !edit.is_keyed(&flag.name)));
    let in_base = values_by_name(base);
    for flag in base.flags().filter(has_key).filter(|flag| !kept.contains(&(&flag.name, keyed::key(flag)))) {
        if in_base[flag.name.as_str()].len() > 1 && replaced.remove(flag.name.as_str()) {
            remarks
                .advise(
                    Rule::ListReplaced,
                    format!("the patch's {flag} replaces every {flag}, also those with other keys"),
                )
                .help("restate the others")
                .help(format!("or use an Args edit with `keyed: [{flag}]`"));
        }
    }
}

fn texts_in(words: &[Word], list: WordList) -> impl Iterator<Item = &str> {
    words.iter().filter(move |word| word.list == list).map(|word| word.text.as_str())
}

fn refuse_ambiguity(base: &Argv<'_>, patch: &Argv<'_>, edit: &FlagEdit, remarks: &mut Remarks) {
    // A switch that the patch only restates stays, whatever follows it.
    let (in_base, in_patch) = (values_by_name(base), values_by_name(patch));
    let changes = |flag: &&Flag| in_base.get(flag.name.as_str()) != in_patch.get(flag.name.as_str());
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

fn values_by_name<'a>(argv: &'a Argv<'_>) -> HashMap<&'a str, Vec<&'a Option<String>>> {
    let mut values: HashMap<_, Vec<_>> = HashMap::new();
    for flag in argv.flags() {
        values.entry(flag.name.as_str()).or_default().push(&flag.value);
    }
    values
}
