//! A parsed command line: its wrappers, its executable, and its flags and other words.

use std::collections::{HashMap, HashSet};

use super::edit::FlagEdit;
use super::flag::{Flag, names};
use super::known::Program;
use super::launcher;
use super::presets::{Interpreter, Preset};
use super::shell::ForwardingScript;
use super::word::{Word, WordList};
use crate::diagnostics::Remarks;

/// Where a command line's words come from. This helps to recognise their program.
#[derive(Clone, Copy, Debug)]
pub(super) enum WordSource<'a> {
    Container {
        image: Option<&'a str>,
    },
    /// A patch to a container. It may hold only flags, so it takes the container's preset.
    Patch {
        preset: Option<&'static Preset>,
        restates_main: bool,
    },
    /// The value of an environment variable, which holds options and no program.
    Variable {
        name: &'a str,
    },
}

/// A flag with the words that spell it, or a word that is no flag.
#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub(super) flag: Option<Flag>,
    pub(super) words: Vec<Word>,
    pub(super) read_by: ReadBy,
}

/// Who reads an argument. In `java -Xmx1g -jar app.jar --port=80` there is one of each, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReadBy {
    /// An interpreter's option, or the program's own name at the start of `args`.
    Launcher,
    /// What an interpreter runs.
    Main,
    Program,
}

impl Argument {
    pub(super) fn spell(flag: Flag, list: WordList, read_by: ReadBy) -> Self {
        Self { words: flag.words().into_iter().map(|text| Word::new(text, list)).collect(), flag: Some(flag), read_by }
    }

    /// The list that holds the argument's first word.
    pub(super) fn list(&self) -> WordList {
        self.words.first().map_or(WordList::Args, |word| word.list)
    }

    pub(super) fn bare_flag(&self) -> Option<&Flag> {
        self.flag.as_ref().filter(|flag| flag.value.is_none())
    }

    pub(super) fn begins_with(&self, text: &str) -> bool {
        self.words.first().is_some_and(|word| word.text == text)
    }

    /// Spells the flags that replace this argument. An unchanged word keeps its list and its type.
    fn replaced_by(self, flags: Vec<Flag>) -> Vec<Self> {
        let unchanged = flags.iter().position(|flag| Some(flag) == self.flag.as_ref());
        let mut arguments: Vec<Self> =
            flags.into_iter().map(|flag| Self::spell(flag, self.list(), self.read_by)).collect();
        if let Some(position) = unchanged {
            arguments[position] = self;
            return arguments;
        }
        for (new, old) in arguments.first_mut().into_iter().flat_map(|argument| &mut argument.words).zip(self.words) {
            new.list = old.list;
            if new.text == old.text {
                new.value = old.value;
            }
        }
        arguments
    }
}

#[derive(Clone, Debug)]
pub(super) struct Argv<'a> {
    pub(super) source: WordSource<'a>,
    /// Init wrappers with their options, and a shell with a script that hands on the words after it.
    pub(super) wrapper: Vec<Word>,
    pub(super) script: Option<ForwardingScript>,
    /// `None` if the executable is the image's entrypoint, or stands in the script.
    pub(super) executable: Option<Word>,
    pub(super) preset: Option<&'static Preset>,
    /// Whether an interpreter's options end inside the script, where no edit reaches them.
    pub(super) hides_main: bool,
    pub(super) body: Vec<Argument>,
    /// `--` and all that follows.
    pub(super) tail: Vec<Word>,
}

/// The flags that an edit creates, which have yet to be placed.
#[derive(Default)]
pub(super) struct NewFlags {
    pub(super) of_interpreter: Vec<Flag>,
    pub(super) of_program: Vec<Flag>,
}

impl<'a> Argv<'a> {
    pub(super) fn empty(source: WordSource<'a>) -> Self {
        let (wrapper, body, tail) = Default::default();
        Self { source, wrapper, script: None, executable: None, preset: None, hides_main: false, body, tail }
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = &Flag> {
        self.body.iter().filter_map(|argument| argument.flag.as_ref())
    }

    /// The program's own words, up to any `--`.
    fn own_words(&self) -> impl Iterator<Item = &Word> {
        self.executable.iter().chain(self.body.iter().flat_map(|argument| &argument.words))
    }

    /// The whole command line as words. Once a word is in `args`, every later one is too.
    pub(super) fn words(&self) -> Vec<Word> {
        let mut list = WordList::Command;
        let words = self.wrapper.iter().chain(self.own_words()).chain(&self.tail);
        words
            .map(|word| {
                list = list.max(word.list);
                Word { list, ..word.clone() }
            })
            .collect()
    }

    /// Whether the wrapper runs the word after it.
    pub(super) fn needs_executable(&self) -> bool {
        !self.wrapper.is_empty() && self.script.as_ref().is_none_or(|script| script.lead.is_empty())
    }

    /// The base name of the first word, which is the executable unless the image has an entrypoint.
    pub(super) fn first_name(&self) -> Option<&str> {
        self.own_words().next().map(|word| launcher::base_name(&word.text))
    }

    pub(super) fn is_launcher(&self) -> bool {
        self.first_name().is_some_and(launcher::is_launcher)
    }

    pub(super) fn program(&self) -> Option<Program> {
        let WordSource::Container { image } = self.source else { return None };
        let image = image.filter(|_| self.executable.is_none() && self.script.is_none());
        self.first_name().and_then(Program::named).or_else(|| image.and_then(Program::of_image))
    }

    pub(super) fn interpreter(&self) -> Option<&'static Interpreter> {
        self.preset?.interpreter.as_ref()
    }

    /// The script, class, module or jar that an interpreter runs.
    pub(super) fn main(&self) -> Option<&Word> {
        self.body
            .iter()
            .rfind(|argument| argument.read_by == ReadBy::Main && argument.bare_flag().is_none())?
            .words
            .last()
    }

    pub(super) fn runs_shell_script(&self) -> bool {
        let is_command_line = !matches!(self.source, WordSource::Variable { .. });
        is_command_line && launcher::runs_shell_script(&self.own_words().cloned().collect::<Vec<_>>())
    }

    /// The names of the edit's flags that are meant for the interpreter, and not for the program that it runs.
    pub(super) fn interpreter_flags<'e>(&self, edit: &'e FlagEdit) -> HashSet<&'e str> {
        let Some(interpreter) = self.interpreter() else { return HashSet::new() };
        let (mut before_main, mut after_main) = (HashMap::new(), HashSet::new());
        for (flag, read_by) in self.body.iter().filter_map(|argument| Some((argument.flag.as_ref()?, argument.read_by)))
        {
            match read_by {
                ReadBy::Program => drop(after_main.insert(flag.name.as_str())),
                ReadBy::Launcher | ReadBy::Main => drop(before_main.insert(flag.name.as_str(), flag)),
            }
        }
        let has_main = self.main().is_some();
        let is_interpreters = |flag: &Flag| {
            let name = flag.name.as_str();
            match (before_main.get(name), after_main.contains(name)) {
                // `python -u app.py` has a switch, so `-u=admin` is another flag.
                (Some(there), false) => {
                    let is_letter = there.has_one_dash() && name.len() == 1;
                    let is_switch = is_letter && there.value.is_none() && !interpreter.takes_next_word(there);
                    !(has_main && is_switch && flag.value.is_some())
                }
                (None, true) => interpreter.is_sole_reader_of(flag),
                _ => interpreter.claims(flag),
            }
        };
        let mut seen = HashSet::new();
        names(edit.given().filter(|flag| seen.insert(&flag.name) && is_interpreters(flag)))
    }

    /// Edits the flags that are there, and returns those that are new. `of_interpreter` names the flags that are
    /// meant before what an interpreter runs.
    pub(super) fn edit_in_place(
        &mut self,
        edit: &FlagEdit,
        of_interpreter: &HashSet<&str>,
        program: Option<Program>,
        remarks: &mut Remarks,
    ) -> NewFlags {
        // A removal reaches both the interpreter's flags and the program's. Any other operation reaches one of them.
        let given = names(edit.given());
        let is_in_reach = |argument: &Argument| {
            let Some(name) = argument.flag.as_ref().map(|flag| flag.name.as_str()) else { return false };
            !given.contains(name) || of_interpreter.contains(name) == (argument.read_by != ReadBy::Program)
        };
        let existing: Vec<Flag> = self
            .body
            .iter()
            .filter(|argument| is_in_reach(argument))
            .filter_map(|argument| argument.flag.clone())
            .collect();
        let edited = edit.apply(&existing, &[], program, remarks);
        let mut slots = edited.slots.into_iter();
        for argument in std::mem::take(&mut self.body) {
            if is_in_reach(&argument) {
                self.body.extend(argument.replaced_by(slots.next().unwrap_or_default()));
            } else {
                self.body.push(argument);
            }
        }
        let (of_interpreter, of_program) =
            edited.new.into_iter().partition(|flag| of_interpreter.contains(flag.name.as_str()));
        NewFlags { of_interpreter, of_program }
    }
}
