//! Tells a command line's flags from its other words, as its program would.

use std::collections::VecDeque;

use super::argv::{Argv, Line, Piece, Side, names};
use super::edit::Edit;
use super::flag::{Flag, Joint, TERMINATOR, is_boolean, is_placeholder, may_be_value, stands_for_boolean};
use super::known::FlagKind;
use super::launcher;
use super::presets::{Interpreter, Preset, Syntax};
use super::shell::Script;
use super::word::{List, Word, texts};

/// Decides whether a flag without `=` takes the word after it, where no preset does. None if it cannot tell.
type IsPair<'a> = &'a dyn Fn(&Flag, &str) -> Option<bool>;

impl<'a> Argv<'a> {
    /// `is_pair` decides whether a flag without `=` takes the word after it.
    pub(super) fn parse(words: &[Word], line: Line<'a>, is_pair: impl Fn(&Flag, &str) -> bool) -> Self {
        read(words, line, &|flag, next| is_pair(flag, next).then_some(true))
    }

    /// Only the edit can tell whether `--a b` is a pair: it is if the edit gives `--a` a value like `b`.
    pub(super) fn parse_for(edit: &Edit, words: &[Word], line: Line<'a>) -> Self {
        let switches = names(&edit.switches);
        let with_values = || edit.entries().filter(|flag| flag.value.is_some());
        let valued = names(with_values());
        let not_boolean = with_values().filter(|flag| !flag.value.as_deref().is_some_and(is_boolean));
        let takes_any_word = names(not_boolean.chain(&edit.keyed));
        // The word that new flags go before is no value, unless it is there twice.
        let is_once = |text: &&str| words.iter().filter(|word| word.text == *text).count() == 1;
        let positional = edit.before.as_deref().filter(is_once);
        read(words, line, &|flag, next| {
            let name = flag.name.as_str();
            if switches.contains(name) || Some(next) == positional {
                return Some(false);
            }
            (takes_any_word.contains(name) || (valued.contains(name) && stands_for_boolean(next))).then_some(true)
        })
    }

    /// With no edit to tell, `--a b` is a pair unless `--a` is known to be a switch.
    pub(super) fn parse_known(words: &[Word], line: Line<'a>) -> Self {
        let program = Self::parse(words, line, |_, _| false).program();
        let is_switch = |flag: &Flag| program.and_then(|known| known.flag_kind(&flag.name)) == Some(FlagKind::Switch);
        Self::parse(words, line, |flag, _| !is_switch(flag))
    }
}

/// The flags of a whole command line, executable first. `--a b` is a pair unless `--a` is a known switch.
pub(crate) fn flags_of(command_line: &[impl AsRef<str>]) -> Vec<Flag> {
    let words: Vec<Word> = command_line.iter().map(|text| Word::new(text.as_ref().to_owned(), List::Command)).collect();
    Argv::parse_known(&words, Line::Container { image: None }).flags().cloned().collect()
}

fn read<'a>(words: &[Word], line: Line<'a>, is_pair: IsPair<'_>) -> Argv<'a> {
    let mut argv = Argv::empty(line);
    let mut words = words;
    if !matches!(line, Line::Variable { .. }) {
        words = read_start(&mut argv, words);
    }
    let (own, tail) = words.split_at(words.iter().position(|word| word.text == TERMINATOR).unwrap_or(words.len()));
    argv.tail = tail.to_vec();

    // The words that stand between the start and the body: those of a script, or the executable.
    let lead = argv.script.iter().flat_map(|script| &script.lead).chain(&argv.executable);
    let lead: Vec<Word> = lead.cloned().collect();
    let (preset, start) = recognise(line, &lead, own);
    argv.preset = preset;

    let mut reader = Reader { words: own.iter().cloned().collect(), line, preset, is_pair, pieces: Vec::new() };
    for _ in lead.len()..start {
        reader.take_word(Side::Launcher);
    }
    if let Some(interpreter) = preset.and_then(|preset| preset.interpreter.as_ref()) {
        let hidden = lead.iter().skip(start).cloned().collect();
        argv.hides_main = Reader { words: hidden, pieces: Vec::new(), ..reader }.take_interpreter(interpreter);
        if !argv.hides_main && !matches!(line, Line::Patch { restates_main: false, .. }) {
            reader.take_interpreter(interpreter);
        }
    }
    reader.take_program();
    argv.body = reader.pieces;
    argv
}

/// Takes the init wrappers, a shell that hands its words on, and the executable. Returns the words that remain.
fn read_start<'w>(argv: &mut Argv<'_>, words: &'w [Word]) -> &'w [Word] {
    let mut length = launcher::wrapper_length(words);
    argv.script = Script::that_hands_on(&words[length..]);
    length += argv.script.as_ref().map_or(0, |script| script.length);
    let (wrapper, rest) = words.split_at(length);
    argv.wrapper = wrapper.to_vec();
    match rest.split_first() {
        Some((first, rest)) if argv.needs_executable() || (wrapper.is_empty() && first.list == List::Command) => {
            argv.executable = Some(first.clone());
            rest
        }
        _ => rest,
    }
}

/// The preset, and the number of words before the program's first argument.
fn recognise(line: Line<'_>, lead: &[Word], body: &[Word]) -> (Option<&'static Preset>, usize) {
    let words: Vec<&str> = texts(lead).chain(texts(body)).collect();
    match (line, Preset::of_words(&words)) {
        (Line::Variable { name }, _) => (Preset::of_variable(name), 0),
        (_, Some((preset, start))) => (Some(preset), start),
        (Line::Patch { preset, .. }, None) => (preset, lead.len()),
        (Line::Container { image }, None) => {
            let goes_to_entrypoint = texts(lead).all(launcher::is_entrypoint);
            let arguments: Vec<&str> = texts(body).collect();
            (Preset::of_entrypoint(image, &arguments).filter(|_| goes_to_entrypoint), lead.len())
        }
    }
}

struct Reader<'a> {
    words: VecDeque<Word>,
    line: Line<'a>,
    preset: Option<&'static Preset>,
    is_pair: IsPair<'a>,
    pieces: Vec<Piece>,
}

impl Reader<'_> {
    fn text(&self, position: usize) -> Option<&str> {
        self.words.get(position).map(|word| word.text.as_str())
    }

    fn flag(&self, position: usize) -> Option<Flag> {
        let flag = Flag::parse(self.text(position)?)?;
        Some(match self.preset {
            Some(preset) => preset.name(flag),
            None => flag,
        })
    }

    fn take(&mut self, flag: Option<Flag>, count: usize, side: Side) {
        let words = self.words.drain(..count.min(self.words.len())).collect();
        self.pieces.push(Piece { flag, words, side });
    }

    fn take_word(&mut self, side: Side) {
        self.take(None, 1, side);
    }

    /// Takes a flag, with the next word if that can be a value and `is_pair` says that it is.
    fn take_flag(&mut self, flag: Flag, side: Side, is_pair: impl FnOnce(&Flag, &str) -> bool) {
        match self.text(1).filter(|next| flag.value.is_none() && may_be_value(next) && is_pair(&flag, next)) {
            Some(value) => self.take(Some(flag.paired_with(value)), 2, side),
            None => self.take(Some(flag), 1, side),
        }
    }

    /// Takes the interpreter's options and what it runs. Returns whether it found the latter.
    fn take_interpreter(&mut self, interpreter: &Interpreter) -> bool {
        while let Some(text) = self.text(0) {
            let Some(flag) = self.flag(0) else {
                let is_option = (text.starts_with('-') && text != "-") || self.expands_to_options(interpreter);
                if is_option || matches!(self.line, Line::Variable { .. }) {
                    self.take_word(Side::Launcher);
                    continue;
                }
                self.take_word(Side::Main);
                return true;
            };
            let side = if interpreter.names_main(&flag) { Side::Main } else { Side::Launcher };
            let is_pair = self.text(1).is_some_and(|next| self.is_option_value(interpreter, &flag, next));
            self.take_flag(flag, side, |_, _| is_pair);
            // Java takes more options between `-jar` and the file.
            if side == Side::Main && self.pieces.last().is_some_and(|piece| piece.bare_flag().is_none()) {
                return true;
            }
        }
        false
    }

    /// `$(OPTIONS)` or `@file` may hold options or what is run. The word after it shows which.
    fn expands_to_options(&self, interpreter: &Interpreter) -> bool {
        let expands = |text: &str| is_placeholder(text) || text.starts_with('@');
        let more_follows = match self.flag(1) {
            Some(next) => interpreter.owns(&next) || interpreter.takes_next_word(&next),
            None => self.text(1).is_some_and(|next| expands(next) || next.contains('.')),
        };
        self.text(0).is_some_and(expands) && more_follows
    }

    /// The table cannot hold every long option, so the word after another is its value unless it looks like a file.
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
                (None, _) => self.take_word(Side::Program),
                (Some(flag), Some(Syntax::Directives(several))) if flag.value.is_none() => {
                    self.take_directive(flag, several);
                }
                (Some(flag), _) => {
                    self.take_flag(flag, Side::Program, |flag, next| {
                        is_keyed(flag) || is_pair(flag, next) == Some(true)
                    });
                }
            }
        }
    }

    /// Only `--` begins a directive, so a value may begin with one dash.
    fn take_directive(&mut self, flag: Flag, with_several_words: &[&str]) {
        let takes_several = with_several_words.contains(&flag.name.as_str());
        let following = self.words.iter().skip(1).map(|word| word.text.as_str());
        let values = following.take_while(|text| !text.starts_with("--"));
        let values: Vec<&str> = values.take(if takes_several { usize::MAX } else { 1 }).collect();
        let flag = match values[..] {
            [] => flag,
            [value] if !takes_several || value.is_empty() || value.contains(' ') => {
                flag.paired_with(value).joined_by(Joint::AnyNextWord)
            }
            _ => flag.followed_by(&values),
        };
        self.take(Some(flag), values.len() + 1, Side::Program);
    }
}
