//! A shell script that forwards its arguments to a program: `sh -c 'exec app "$@"' -- --port=80`.

use super::flag::{Flag, TERMINATOR};
use super::launcher;
use super::word::{Word, WordList, texts};

const ALL_WORDS: [&str; 4] = ["\"$@\"", "\"${@}\"", "$@", "${@}"];
const OWN_NAME: [&str; 2] = ["\"$0\"", "$0"];

#[derive(Clone, Debug)]
pub(super) struct ForwardingScript {
    /// The number of words from the shell to the script's `$0`.
    pub(super) length: usize,
    /// The words that the script puts before `"$@"`. Empty for `exec "$@"`, where the first argument is the program.
    pub(super) lead: Vec<Word>,
    /// Every word of the command that gets `"$@"`.
    command: Vec<String>,
}

impl ForwardingScript {
    /// Returns the script if `words` start a shell with one that passes `"$@"` to a program.
    pub(super) fn parse(words: &[Word]) -> Option<Self> {
        let position = launcher::script_position(words)?;
        // After `--`, the shell is a launcher's command, and the launcher has flags too.
        if texts(&words[..position]).any(|word| word == TERMINATOR) {
            return None;
        }
        let [script, own_name, ..] = words.get(position..)? else { return None };
        // The shell would swallow a flag in the place of `$0`, so the words are not meant to be forwarded.
        if Flag::parse(&own_name.text).is_some() {
            return None;
        }
        let command = receiving_command(&script.text)?;
        let before_words = command.iter().take_while(|word| !ALL_WORDS.contains(&word.as_str()));
        let lead =
            before_words.skip_while(|word| ["then", "else", "do", "exec"].contains(&word.as_str())).map(|word| {
                let text = if OWN_NAME.contains(&word.as_str()) { &own_name.text } else { word };
                Word::new(text.trim_matches(['"', '\'']).to_owned(), WordList::Command)
            });
        Some(Self { length: position + 2, lead: lead.collect(), command })
    }

    /// The flags that the script itself gives to the program.
    pub(super) fn flags(&self) -> impl Iterator<Item = Flag> {
        self.command.iter().filter_map(|word| flag_in(word))
    }
}

/// The words of the last command that gets `"$@"`. A script that shifts or resets its words is not understood.
fn receiving_command(script: &str) -> Option<Vec<String>> {
    let joined = script.replace("\\\n", " ");
    let lines = joined.lines().filter(|line| !line.trim_start().starts_with('#'));
    let commands: Vec<Vec<&str>> = lines
        .flat_map(|line| line.split([';', '&', '|']))
        .map(|command| command.split_whitespace().collect())
        .collect();
    if commands.iter().any(|command| matches!(command[..], ["shift", ..] | ["set", "--", ..])) {
        return None;
    }
    let receives = |command: &&Vec<&str>| {
        command.iter().any(|word| ALL_WORDS.contains(word)) && !matches!(command[..], ["echo" | "printf" | "for", ..])
    };
    Some(commands.iter().rfind(receives)?.iter().map(ToString::to_string).collect())
}

/// Finds everything that looks like a flag in `words`, including inside a word that is a whole script.
pub(super) fn flags_among(words: &[Word]) -> impl Iterator<Item = Flag> {
    words.iter().flat_map(|word| word.text.split_whitespace()).filter_map(flag_in)
}

fn flag_in(word: &str) -> Option<Flag> {
    Flag::parse(word.trim_matches(['"', '\'', ';']))
}
