//! Where a new flag goes, and how it is spelled.

use super::argv::{Argument, Argv, NewFlags, ReadBy, WordSource};
use super::edit::{FlagEdit, Placement, Spelling};
use super::flag::{Flag, TERMINATOR, ValueSyntax, is_placeholder, names};
use super::known::Program;
use super::presets::FlagSyntax;
use super::word::{Word, WordList};
use super::{launcher, shell};
use crate::diagnostics::{Help, Remarks, Rule, Severity};

impl Argv<'_> {
    /// Inserts an edit's new flags. The program's flags join `list`, if one is given and nothing else decides.
    pub(super) fn place(&mut self, new: NewFlags, edit: &FlagEdit, list: Option<WordList>, remarks: &mut Remarks) {
        if let Some(word) = &edit.before {
            return self.place_before(word, new, edit, remarks);
        }
        self.insert_for_interpreter(new.of_interpreter, edit);
        let mut flags = self.spelled(new.of_program, ReadBy::Program, edit);
        if edit.placement == Placement::ByName {
            flags = self.insert_by_name(flags);
        }
        let Some(first) = flags.first().cloned() else { return };
        let is_warned = self.warn_of_java_options(&flags, remarks);
        let position = self.insert(flags, list.unwrap_or_else(|| self.list_for_new_flags()));
        if !is_warned {
            self.judge_place(&first, position, edit, remarks);
        }
    }

    fn place_before(&mut self, word: &str, new: NewFlags, edit: &FlagEdit, remarks: &mut Remarks) {
        let NewFlags { mut of_interpreter, of_program: mut flags } = new;
        let Some(position) = self.position_of(word) else {
            remarks
                .error(Rule::CommandLine, format!("there is no word {word:?} for new flags to go before"))
                .help("set `before` to a whole word that follows the executable, and precedes any `--`");
            return;
        };
        let next = self.body.get(position);
        let read_by =
            if next.is_some_and(|next| next.read_by != ReadBy::Program) { ReadBy::Launcher } else { ReadBy::Program };
        let list = next.map(Argument::list).or(self.tail.first().map(|word| word.list)).unwrap_or(WordList::Args);
        let interpreter = self.interpreter().filter(|_| read_by == ReadBy::Program);
        let can_follow = |flag: &mut Flag| !interpreter.is_some_and(|interpreter| interpreter.is_sole_reader_of(flag));
        flags.splice(0..0, of_interpreter.extract_if(.., can_follow));
        let flags = self.spelled(flags, read_by, edit);
        self.splice(position, flags, list, read_by);
        self.insert_for_interpreter(of_interpreter, edit);
    }

    /// Finds the word named by `before`. If it occurs several times, prefers one that cannot be a flag's value.
    pub(super) fn position_of(&self, word: &str) -> Option<usize> {
        if word == TERMINATOR {
            return (!self.tail.is_empty()).then_some(self.body.len());
        }
        let ends_main =
            |argument: &Argument| argument.read_by == ReadBy::Main && argument.words.iter().any(|own| own.text == word);
        let is_word = |position: &usize| self.body[*position].begins_with(word) || ends_main(&self.body[*position]);
        let mut positions = (0..self.body.len()).filter(is_word);
        positions.clone().find(|position| !self.may_be_value_at(*position, &[])).or(positions.next())
    }

    pub(super) fn may_be_value_at(&self, position: usize, switches: &[Flag]) -> bool {
        let previous = self.body[..position].last().filter(|argument| argument.read_by == ReadBy::Program);
        previous.and_then(Argument::bare_flag).is_some_and(|flag| !names(switches).contains(flag.name.as_str()))
    }

    /// An interpreter's options go directly before what it runs, so that they win over earlier ones.
    pub(super) fn insert_for_interpreter(&mut self, flags: Vec<Flag>, edit: &FlagEdit) {
        let position = self.body.iter().take_while(|argument| argument.read_by == ReadBy::Launcher).count();
        let neighbour = self.body.get(position).or(self.body.last()).map(Argument::list);
        let list = neighbour.or(self.tail.first().map(|word| word.list)).unwrap_or(WordList::Args);
        let flags = self.spelled(flags, ReadBy::Launcher, edit);
        self.splice(position, flags, list, ReadBy::Launcher);
    }

    pub(super) fn spelled(&self, flags: Vec<Flag>, read_by: ReadBy, edit: &FlagEdit) -> Vec<Flag> {
        let is_variable = matches!(self.source, WordSource::Variable { .. });
        let interpreter = self.interpreter().filter(|_| read_by != ReadBy::Program || is_variable);
        let spell = |flag: Flag| match (interpreter, self.preset, edit.spelling) {
            (Some(it), ..) if flag.has_one_dash() && it.takes_next_word(&flag) => {
                flag.with_syntax(ValueSyntax::NextWord)
            }
            _ if self.interpreter().is_some_and(|it| it.claims(&flag)) => flag,
            (_, _, Some(Spelling::Equals)) => flag,
            (_, Some(preset), _) if matches!(preset.syntax, FlagSyntax::Directives(_)) => preset.spell(flag),
            (_, _, Some(Spelling::Pair)) => flag.with_syntax(ValueSyntax::NextWord),
            (_, Some(preset), None) => preset.spell(flag),
            (_, None, None) => flag,
        };
        flags.into_iter().map(spell).collect()
    }

    pub(super) fn splice(&mut self, position: usize, flags: Vec<Flag>, list: WordList, read_by: ReadBy) {
        self.body.splice(position..position, flags.into_iter().map(|flag| Argument::spell(flag, list, read_by)));
    }

    /// Puts each flag before the first one with a greater name, and returns those for which there is none.
    fn insert_by_name(&mut self, mut flags: Vec<Flag>) -> Vec<Flag> {
        flags.sort_by(|a, b| a.name.cmp(&b.name));
        let mut flags = flags.into_iter().peekable();
        for argument in std::mem::take(&mut self.body) {
            while let Some(flag) = flags.next_if(|new| argument.flag.as_ref().is_some_and(|old| new.name < old.name)) {
                self.body.push(Argument::spell(flag, argument.list(), argument.read_by));
            }
            self.body.push(argument);
        }
        flags.collect()
    }

    /// A new flag joins `args`, unless positional words follow the flags of `command`: then it joins those flags.
    fn list_for_new_flags(&self) -> WordList {
        let next = self.body.get(position_for_new_flag(&self.body));
        let last_flag = self.body.iter().rfind(|argument| argument.flag.is_some());
        last_flag.filter(|_| next.is_some()).map_or(WordList::Args, Argument::list)
    }

    /// Puts the program's new flags into `list`, or into the other one if only that is safe. Returns their position.
    pub(super) fn insert(&mut self, flags: Vec<Flag>, list: WordList) -> usize {
        let boundary = self.body.iter().take_while(|argument| argument.list() == WordList::Command).count();
        let command_has_terminator = self.tail.first().is_some_and(|word| word.list == WordList::Command);
        let (list, position) =
            if command_has_terminator || (list == WordList::Command && self.command_has_room(boundary)) {
                (WordList::Command, position_for_new_flag(&self.body[..boundary]))
            } else {
                (WordList::Args, position_for_new_flag(&self.body).max(boundary))
            };
        self.splice(position, flags, list, ReadBy::Program);
        position
    }

    /// Whether the program's flags may end `command`, which holds the first `boundary` arguments.
    fn command_has_room(&self, boundary: usize) -> bool {
        let (in_command, in_args) = self.body.split_at(boundary);
        let ends_open = in_command.last().is_some_and(|last| {
            let value_may_follow =
                last.bare_flag().is_some() && in_args.first().is_some_and(|next| next.flag.is_none());
            value_may_follow || last.words.iter().any(|word| word.list == WordList::Args)
        });
        let start = self.executable.as_ref().or(self.wrapper.last());
        let holds_program = start.is_some_and(|word| word.list == WordList::Command)
            && in_args.first().is_none_or(|next| next.read_by == ReadBy::Program);
        holds_program && !ends_open
    }

    /// Warns of `-Xmx2g` in `args`, which Java ignores if the entrypoint is `java -jar app.jar`. Returns whether it did.
    fn warn_of_java_options(&self, new: &[Flag], remarks: &mut Remarks) -> bool {
        let takes_them = !matches!(self.source, WordSource::Container { .. }) || self.flags().any(Flag::tunes_java);
        let Some(flag) = new.iter().find(|flag| flag.tunes_java() && !takes_them) else { return false };
        remarks
            .warn(
                Rule::FlagPlace,
                format!("{flag} is an option of Java's, but may stand after the jar, where Java ignores it"),
            )
            .help("set it with `env: JAVA_TOOL_OPTIONS`, which every Java reads");
        true
    }

    /// Reports if `flag`, which was just put at `position`, may not be read by the program that it is meant for.
    fn judge_place(&self, flag: &Flag, position: usize, edit: &FlagEdit, remarks: &mut Remarks) {
        let is_in_tail = shell::flags_among(&self.tail).any(|other| other.name == flag.name);
        let is_launcher = !self.tail.is_empty() && self.is_launcher();
        if is_in_tail || is_launcher || launcher::runs_shell_script(&self.tail) {
            let severity = if is_in_tail || is_launcher { Severity::WrongResult } else { Severity::Advice };
            remarks
                .add(
                    severity,
                    Rule::FlagPlace,
                    format!("{flag} goes before `--`, so a command after that does not get it"),
                )
                .help("if that is meant, give this edit `before: \"--\"`")
                .help("or change the command with a Patch");
        } else if let Some(operand) = self.operand_before(position, edit) {
            remarks
                .wrong_result(Rule::FlagPlace, after_operand(flag))
                .help(format!("to put it with the other flags, give this edit `before: {:?}`", operand.text))
                .help(Help::skip("if the program reads it there, as after a subcommand", Rule::FlagPlace));
        } else if self.positional_words_before(position, edit).next().is_some() {
            remarks
                .advise(
                    Rule::FlagPlace,
                    format!("{flag} follows a positional word, where many programs stop reading flags"),
                )
                .help("unless that is a subcommand, name the word that the flag should precede in `before`");
        }
    }

    /// The positional word that ends the flags before `position`: the `/data` of `-listen :80 /data`. Without such
    /// flags, a positional word is most often a subcommand.
    pub(super) fn operand_before(&self, position: usize, edit: &FlagEdit) -> Option<&Word> {
        let has_flags = self.body[..position].iter().any(|argument| argument.flag.is_some());
        self.positional_words_before(position, edit).last().filter(|_| has_flags)
    }

    /// The words from `position` back to the last flag that are certainly positional, nearest first.
    fn positional_words_before(&self, position: usize, edit: &FlagEdit) -> impl Iterator<Item = &Word> {
        let starts_with_program = self.executable.is_none() && self.first_name().and_then(Program::named).is_some();
        // A placeholder may stand for more flags, and a preset knows that its program reads on.
        (usize::from(starts_with_program)..position)
            .rev()
            .take_while(|index| self.preset.is_none() && self.body[*index].flag.is_none())
            .filter(|index| !self.may_be_value_at(*index, &edit.switches))
            .flat_map(|index| &self.body[index].words)
            .filter(|word| !is_placeholder(&word.text))
    }

    /// Reports an option of the interpreter's that the edit has left among the program's flags. One that was there
    /// before may be the program's own. `new` names the others.
    pub(super) fn report_stray_options(&self, edit: &FlagEdit, new: &[String], remarks: &mut Remarks) {
        let (Some(interpreter), Some(main), None) = (self.interpreter(), self.main(), &edit.before) else { return };
        let on_side = |is_program: bool| {
            let arguments =
                self.body.iter().filter(move |argument| (argument.read_by == ReadBy::Program) == is_program);
            names(arguments.filter_map(|argument| argument.flag.as_ref()))
        };
        let (before_main, mut after_main) = (on_side(false), on_side(true));
        for flag in edit.given().filter(|flag| interpreter.owns(flag) && !before_main.contains(flag.name.as_str())) {
            if after_main.remove(flag.name.as_str()) {
                let message = format!("{flag} stands after {}, so the interpreter does not read it", main.text);
                let before = format!("`before: {:?}`", main.text);
                if new.contains(&flag.name) {
                    remarks
                        .wrong_result(Rule::FlagPlace, message)
                        .help(format!("if it is the interpreter's, give this edit {before}"))
                        .help(Help::skip("if it is the script's", Rule::FlagPlace));
                } else {
                    let help = format!("if it is the interpreter's, remove it, and set it again with {before}");
                    remarks.advise(Rule::FlagPlace, message).help(help);
                }
            }
        }
    }
}

pub(super) fn after_operand(flag: &Flag) -> String {
    format!("{flag} would follow flags and then a positional word, where many programs stop reading flags")
}

/// The position for a new flag: after the program's last flag if that has `=`, else at the end, since the words after
/// a flag without `=` may be its value.
pub(super) fn position_for_new_flag(arguments: &[Argument]) -> usize {
    let last_flag =
        arguments.iter().rposition(|argument| argument.flag.is_some() && argument.read_by == ReadBy::Program);
    let has_equals = |position: &usize| arguments[*position].flag.as_ref().is_some_and(Flag::has_equals);
    last_flag.filter(has_equals).map_or(arguments.len(), |position| position + 1)
}
