//! The command lines in which an edit could miss its flags, or would be read otherwise than it was meant.

use super::argv::{Argv, ReadBy};
use super::edit::FlagEdit;
use super::flag::{Flag, may_be_value, names};
use super::{launcher, shell};
use crate::diagnostics::{Remarks, Rule};

const RUNS_A_SCRIPT: &str = "the container runs a shell script, whose flags cannot be edited safely";
const REPLACE_WITH_PATCH: &str = "replace the whole command line with a Patch that has `options: {args: replace}`";
const SAY_BEFORE: &str = "if only the flags before `--` are meant, use an Args edit with `before: \"--\"`";

impl Argv<'_> {
    /// The flags that the edit removes or sets without a value, where a word follows that may be one.
    pub(super) fn ambiguous_flags(&self, edit: &FlagEdit) -> Vec<&Flag> {
        let switches = names(&edit.switches);
        let mut doubtful = names(edit.remove.iter().chain(&edit.set).filter(|flag| flag.value.is_none()));
        let valued = names(edit.entries().filter(|flag| flag.value.is_some()));
        doubtful.retain(|name| !switches.contains(name) && !valued.contains(name));
        let mut ambiguous = Vec::new();
        for [argument, next] in self.body.array_windows() {
            let is_positional = edit.before.as_deref().is_some_and(|word| next.begins_with(word));
            if argument.read_by == ReadBy::Program && next.flag.is_none() && !is_positional {
                ambiguous.extend(argument.bare_flag().filter(|flag| doubtful.remove(flag.name.as_str())));
            }
        }
        // An interpreter's option that is in no table may have been paired with the script.
        let pairs =
            self.body.iter().filter(|argument| argument.read_by == ReadBy::Launcher && argument.words.len() > 1);
        let is_guessed = |flag: &&Flag| self.interpreter().is_some_and(|known| !known.takes_next_word(flag));
        let guessed = pairs.filter_map(|argument| argument.flag.as_ref()).filter(is_guessed);
        ambiguous.extend(guessed.filter(|flag| doubtful.remove(flag.name.as_str())));
        ambiguous
    }

    /// Whether a switch that the edit sets stands where a new one goes: directly after the flags that have `=`. An
    /// earlier run may have put it there.
    pub(super) fn may_have_been_placed(&self, switch: &Flag, edit: &FlagEdit) -> bool {
        let set = names(&edit.set);
        let is_set = |flag: &Flag| flag.value.is_none() && set.contains(flag.name.as_str());
        let flags = self.body.iter().rev().map(|argument| argument.flag.as_ref());
        let earlier = flags.skip_while(|flag| *flag != Some(switch)).find(|flag| !flag.is_some_and(is_set));
        let is_removed = names(&edit.remove).contains(switch.name.as_str());
        !is_removed && earlier.flatten().is_some_and(Flag::has_equals)
    }

    /// Refuses a command line in which the edit's flags could be missed, or would never reach the program.
    pub(super) fn refuse_if_opaque(&self, edit: &FlagEdit, remarks: &mut Remarks) {
        if self.runs_shell_script() {
            remarks
                .error(Rule::CommandLine, RUNS_A_SCRIPT)
                .help(REPLACE_WITH_PATCH)
                .help("or make `command` the program itself");
            return;
        }
        if self.is_meant_for_script_in_tail(edit) {
            remarks.error(Rule::CommandLine, RUNS_A_SCRIPT).help(SAY_BEFORE).help(REPLACE_WITH_PATCH);
            return;
        }
        if self.needs_executable() && !self.executable.as_ref().is_some_and(|word| may_be_value(&word.text)) {
            remarks
                .error(Rule::CommandLine, "the init wrapper is followed by no program to take flags")
                .help("put the program in `args` first");
        }
        self.refuse_flags_of_script(edit, remarks);
        self.refuse_flags_behind_launcher(edit, remarks);
        let edited = names(edit.entries());
        let other_words =
            self.body.iter().filter(|argument| argument.flag.is_none()).flat_map(|argument| &argument.words);
        for word in other_words {
            let first = word.text.split_whitespace().next().and_then(Flag::parse);
            if let Some(flag) = first.filter(|flag| edited.contains(flag.name.as_str())) {
                remarks
                    .error(Rule::AmbiguousFlag, format!("{flag} shares one word with what follows it"))
                    .help(format!("write {flag}=VALUE there first"))
                    .at(word.list.key());
            }
        }
    }

    /// Whether the edit may be meant for a script after `--`. In `nsenter --target=1 -- bash -c 'app --a'`, only an edit
    /// of `--target` is clearly meant for the launcher.
    fn is_meant_for_script_in_tail(&self, edit: &FlagEdit) -> bool {
        if edit.before.is_some() || !launcher::runs_shell_script(&self.tail) {
            return false;
        }
        let there = names(self.flags());
        let adds_flag = edit.given().any(|flag| !there.contains(flag.name.as_str()));
        (self.is_launcher() && adds_flag) || self.flag_only_in_tail(edit).is_some()
    }

    /// Refuses an edit of `--a` in `nsenter -m -- app --a`, where only nsenter's flags can be edited.
    fn refuse_flags_behind_launcher(&self, edit: &FlagEdit, remarks: &mut Remarks) {
        if let Some(flag) = self.flag_only_in_tail(edit) {
            remarks
                .error(Rule::CommandLine, format!("{flag} stands after the launcher's `--`, where no edit reaches"))
                .help(SAY_BEFORE)
                .help(REPLACE_WITH_PATCH);
        }
    }

    /// Refuses a removal that took a flag from before `--` and left one of that name after it, which may be the one meant.
    pub(super) fn refuse_flag_left_in_tail(&self, edit: &FlagEdit, remarks: &mut Remarks) {
        if let Some(flag) = self.flag_only_in_tail(edit) {
            let message = format!("{flag} would go before `--`, but stay after it");
            remarks.wrong_result(Rule::FlagPlace, message).help(SAY_BEFORE).help(REPLACE_WITH_PATCH);
        }
    }

    /// A flag of the edit's that a command or script after `--` has, and the words before it lack.
    fn flag_only_in_tail(&self, edit: &FlagEdit) -> Option<Flag> {
        if edit.before.is_some() || !(self.is_launcher() || launcher::runs_shell_script(&self.tail)) {
            return None;
        }
        let (edited, there) = (names(edit.entries()), names(self.flags()));
        let is_meant = |flag: &Flag| edited.contains(flag.name.as_str()) && !there.contains(flag.name.as_str());
        shell::flags_among(&self.tail).find(is_meant)
    }

    /// Refuses an edit of a flag that a forwarding script itself gives to the program, since scripts are never edited.
    fn refuse_flags_of_script(&self, edit: &FlagEdit, remarks: &mut Remarks) {
        let Some(script) = &self.script else { return };
        let replacing = edit.set.iter().filter(|flag| !edit.is_keyed(&flag.name));
        let replaced = names(replacing.chain(&edit.remove).chain(&edit.remove_items));
        let mut in_script = script.flags().map(|flag| self.preset.map_or(flag.clone(), |preset| preset.reparse(flag)));
        let is_out_of_reach =
            |flag: &&Flag| self.hides_main && self.interpreter_flags(edit).contains(flag.name.as_str());
        let message = if let Some(flag) = in_script.find(|flag| replaced.contains(flag.name.as_str())) {
            format!("{flag} stands inside the shell script, where it cannot be edited safely")
        } else if let Some(flag) = edit.given().find(is_out_of_reach) {
            format!("{flag} belongs before what the interpreter runs, which stands inside the shell script")
        } else {
            return;
        };
        remarks.error(Rule::CommandLine, message).help(REPLACE_WITH_PATCH);
    }

    /// Refuses a result that the next run would read in another way.
    pub(super) fn refuse_if_misread(&self, edit: &FlagEdit, remarks: &mut Remarks) {
        let reread = Self::parse_for(edit, &self.words(), self.source);
        let start = |argv: &Self| (argv.wrapper.len(), argv.preset.map(std::ptr::from_ref), argv.main().is_some());
        let misread = self.flags().zip(reread.flags()).find(|(meant, read)| !meant.has_same_words_as(read));
        if reread.runs_shell_script() || start(&reread) != start(self) {
            remarks
                .error(Rule::CommandLine, "the edit would change which program gets the flags")
                .help(REPLACE_WITH_PATCH);
        } else if let Some((flag, _)) = misread {
            remarks
                .error(Rule::AmbiguousFlag, format!("{flag} would stand before a word that reads as its value"))
                .help(format!("write {flag}=VALUE"));
        }
    }
}
