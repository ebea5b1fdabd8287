//! Splits a command line into flags and other words, as its program would.

use std::collections::VecDeque;

use super::argv::{Argument, Argv, ReadBy, WordSource};
use super::edit::FlagEdit;
use super::flag::{Flag, TERMINATOR, ValueSyntax, is_boolean, is_placeholder, may_be_value, names, stands_for_boolean};
use super::known::FlagKind;
use super::launcher;
use super::presets::{FlagSyntax, Interpreter, Preset};
use super::shell::ForwardingScript;
use super::word::{Word, WordList, texts};

/// Decides whether a flag without `=` takes the next word as its value, or returns `None` if it cannot tell.
type IsPair<'a> = &'a dyn Fn(&Flag, &str) -> Option<bool>;

impl<'a> Argv<'a> {
    /// `is_pair` decides whether a flag without `=` takes the word after it.
    pub(super) fn parse(words: &[Word], source: WordSource<'a>, is_pair: impl Fn(&Flag, &str) -> bool) -> Self {
        read(words, source, &|flag, next| is_pair(flag, next).then_some(true))
    }

    /// Parses with the edit's help: `--a b` is a flag and its value if the edit gives `--a` a value like `b`.
    pub(super) fn parse_for(edit: &FlagEdit, words: &[Word], source: WordSource<'a>) -> Self {
        let switches = names(&edit.switches);
        let with_values = || edit.entries().filter(|flag| flag.value.is_some());
        let valued = names(with_values());
        let not_boolean = with_values().filter(|flag| !flag.value.as_deref().is_some_and(is_boolean));
        let takes_any_word = names(not_boolean.chain(&edit.keyed));
        // The word named by `before` is positional. If it occurs twice, one occurrence may still be a value.
        let is_once = |text: &&str| words.iter().filter(|word| word.text == *text).count() == 1;
        let positional = edit.before.as_deref().filter(is_once);
        read(words, source, &|flag, next| {
            let name = flag.name.as_str();
            if switches.contains(name) || Some(next) == positional {
                return Some(false);
            }
            (takes_any_word.contains(name) || (valued.contains(name) && stands_for_boolean(next))).then_some(true)
        })
    }

    /// Parses without an edit: `--a b` is a flag and its value, unless the program is known and `--a` is a switch.
    pub(super) fn parse_known(words: &[Word], source: WordSource<'a>) -> Self {
        let program = Self::parse(words, source, |_, _| false).program();
        let is_switch = |flag: &Flag| program.and_then(|known| known.flag_kind(&flag.name)) == Some(FlagKind::Switch);
        Self::parse(words, source, |flag, _| !is_switch(flag))
    }
}

/// The flags of a whole command line, executable first. `--a b` is a pair unless `--a` is a known switch.
pub(crate) fn flags_of(command_line: &[impl AsRef<str>]) -> Vec<Flag> {
    let words: Vec<Word> =
        command_line.iter().map(|text| Word::new(text.as_ref().to_owned(), WordList::Command)).collect();
    Argv::parse_known(&words, WordSource::Container { image: None }).flags().cloned().collect()
}

fn read<'a>(words: &[Word], source: WordSource<'a>, is_pair: IsPair<'_>) -> Argv<'a> {
    let mut argv = Argv::empty(source);
    let mut words = words;
    if !matches!(source, WordSource::Variable { .. }) {
        words = read_start(&mut argv, words);
    }
    let (own, tail) = words.split_at(words.iter().position(|word| word.text == TERMINATOR).unwrap_or(words.len()));
    argv.tail = tail.to_vec();

    // The words that name the program: the executable, or what a forwarding script puts before its arguments.
    let lead = argv.script.iter().flat_map(|script| &script.lead).chain(&argv.executable);
    let lead: Vec<Word> = lead.cloned().collect();
    let (preset, start) = recognise(source, &lead, own);
    argv.preset = preset;

    let mut parser = Parser { words: own.iter().cloned().collect(), source, preset, is_pair, arguments: Vec::new() };
    for _ in lead.len()..start {
        parser.take_word(ReadBy::Launcher);
    }
    if let Some(interpreter) = preset.and_then(|preset| preset.interpreter.as_ref()) {
        let hidden = lead.iter().skip(start).cloned().collect();
        argv.hides_main = Parser { words: hidden, arguments: Vec::new(), ..parser }.take_interpreter(interpreter);
        if !argv.hides_main && !matches!(source, WordSource::Patch { restates_main: false, .. }) {
            parser.take_interpreter(interpreter);
        }
    }
    parser.take_program();
    argv.body = parser.arguments;
    argv
}

/// Takes the init wrappers, a shell that hands its words on, and the executable. Returns the words that remain.
fn read_start<'w>(argv: &mut Argv<'_>, words: &'w [Word]) -> &'w [Word] {
    let mut length = launcher::wrapper_length(words);
    argv.script = ForwardingScript::parse(&words[length..]);
    length += argv.script.as_ref().map_or(0, |script| script.length);
    let (wrapper, rest) = words.split_at(length);
    argv.wrapper = wrapper.to_vec();
    match rest.split_first() {
        Some((first, rest)) if argv.needs_executable() || (wrapper.is_empty() && first.list == WordList::Command) => {
            argv.executable = Some(first.clone());
            rest
        }
        _ => rest,
    }
}

/// Finds the program's preset, and the number of words before the program's first argument.
fn recognise(source: WordSource<'_>, lead: &[Word], body: &[Word]) -> (Option<&'static Preset>, usize) {
    let words: Vec<&str> = texts(lead).chain(texts(body)).collect();
    match (source, Preset::of_words(&words)) {
        (WordSource::Variable { name }, _) => (Preset::of_variable(name), 0),
        (_, Some((preset, start))) => (Some(preset), start),
        (WordSource::Patch { preset, .. }, None) => (preset, lead.len()),
        (WordSource::Container { image }, None) => {
            let goes_to_entrypoint = texts(lead).all(launcher::is_entrypoint);
            let arguments: Vec<&str> = texts(body).collect();
            (Preset::of_entrypoint(image, &arguments).filter(|_| goes_to_entrypoint), lead.len())
        }
    }
}

struct Parser<'a> {
    words: VecDeque<Word>,
    source: WordSource<'a>,
    preset: Option<&'static Preset>,
    is_pair: IsPair<'a>,
    arguments: Vec<Argument>,
}

impl Parser<'_> {
    fn text(&self, position: usize) -> Option<&str> {
        self.words.get(position).map(|word| word.text.as_str())
    }

    fn flag(&self, position: usize) -> Option<Flag> {
        let flag = Flag::parse(self.text(position)?)?;
        Some(match self.preset {
            Some(preset) => preset.reparse(flag),
            None => flag,
        })
    }

    fn take(&mut self, flag: Option<Flag>, count: usize, read_by: ReadBy) {
        let words = self.words.drain(..count.min(self.words.len())).collect();
        self.arguments.push(Argument { flag, words, read_by });
    }

    fn take_word(&mut self, read_by: ReadBy) {
        self.take(None, 1, read_by);
    }

    /// Takes a flag, with the next word if that can be a value and `is_pair` says that it is.
    fn take_flag(&mut self, flag: Flag, read_by: ReadBy, is_pair: impl FnOnce(&Flag, &str) -> bool) {
        match self.text(1).filter(|next| flag.value.is_none() && may_be_value(next) && is_pair(&flag, next)) {
            Some(value) => self.take(Some(flag.paired_with(value)), 2, read_by),
            None => self.take(Some(flag), 1, read_by),
        }
    }

    /// Takes the interpreter's options and what it runs. Returns whether it found the latter.
    fn take_interpreter(&mut self, interpreter: &Interpreter) -> bool {
        while let Some(text) = self.text(0) {
            let Some(flag) = self.flag(0) else {
                let is_option = (text.starts_with('-') && text != "-") || self.expands_to_options(interpreter);
                if is_option || matches!(self.source, WordSource::Variable { .. }) {
                    self.take_word(ReadBy::Launcher);
                    continue;
                }
                self.take_word(ReadBy::Main);
                return true;
            };
            let read_by = if interpreter.names_main(&flag) { ReadBy::Main } else { ReadBy::Launcher };
            let is_pair = self.text(1).is_some_and(|next| self.is_option_value(interpreter, &flag, next));
            self.take_flag(flag, read_by, |_, _| is_pair);
            // Java takes more options between `-jar` and the file.
            if read_by == ReadBy::Main && self.arguments.last().is_some_and(|argument| argument.bare_flag().is_none()) {
                return true;
            }
        }
        false
    }

    /// Whether a leading `$(OPTIONS)` or `@file` holds options rather than the script. The next word shows which.
    fn expands_to_options(&self, interpreter: &Interpreter) -> bool {
        let expands = |text: &str| is_placeholder(text) || text.starts_with('@');
        let more_follows = match self.flag(1) {
            Some(next) => interpreter.owns(&next) || interpreter.takes_next_word(&next),
            None => self.text(1).is_some_and(|next| expands(next) || next.contains('.')),
        };
        self.text(0).is_some_and(expands) && more_follows
    }

    /// Whether `next` is the value of an interpreter's option. For an unlisted option it is, unless it looks like a file.
    fn is_option_value(&self, interpreter: &Interpreter, flag: &Flag, next: &str) -> bool {
        if interpreter.takes_next_word(flag) {
            return true;
        }
        let is_script = self.preset.is_some_and(|preset| preset.is_its_file(next));
        if flag.has_one_dash() || interpreter.owns(flag) || is_script || is_placeholder(next) {
            return false;
        }
        (self.is_pair)(flag, next).unwrap_or(!next.contains(['.', '/']))
    }

    fn take_program(&mut self) {
        let (preset, is_pair) = (self.preset, self.is_pair);
        let is_keyed = |flag: &Flag| preset.is_some_and(|preset| preset.keyed.contains(&flag.name.as_str()));
        while !self.words.is_empty() {
            match (self.flag(0), preset.map(|preset| &preset.syntax)) {
                (None, _) => self.take_word(ReadBy::Program),
                (Some(flag), Some(FlagSyntax::Directives(several))) if flag.value.is_none() => {
                    self.take_directive(flag, several);
                }
                (Some(flag), _) => {
                    self.take_flag(flag, ReadBy::Program, |flag, next| {
                        is_keyed(flag) || is_pair(flag, next) == Some(true)
                    });
                }
            }
        }
    }

    /// Takes one of Redis' directives. Only `--` begins the next one, so a value may begin with one dash.
    fn take_directive(&mut self, flag: Flag, with_several_words: &[&str]) {
        let takes_several = with_several_words.contains(&flag.name.as_str());
        let following = self.words.iter().skip(1).map(|word| word.text.as_str());
        let values = following.take_while(|text| !text.starts_with("--"));
        let values: Vec<&str> = values.take(if takes_several { usize::MAX } else { 1 }).collect();
        let flag = match values[..] {
            [] => flag,
            [value] if !takes_several || value.is_empty() || value.contains(' ') => {
                flag.paired_with(value).with_syntax(ValueSyntax::AnyNextWord)
            }
            _ => flag.followed_by(&values),
        };
        self.take(Some(flag), values.len() + 1, ReadBy::Program);
    }
}
