//! Programs that start another one: init wrappers, launchers such as `env`, and shells.

use super::flag::{Flag, TERMINATOR};
use super::word::{Word, WordList, texts};

const INIT_WRAPPERS: [&str; 4] = ["tini", "dumb-init", "docker-init", "catatonit"];
const WRAPPER_OPTIONS_WITH_VALUE: [&str; 4] = ["-p", "-e", "-r", "--rewrite"];

/// Programs that take options of their own, and then a command.
const LAUNCHERS: [&str; 16] = [
    "chroot", "chrt", "env", "flock", "gosu", "ionice", "nice", "nsenter", "runuser", "setpriv", "setsid", "su-exec",
    "sudo", "taskset", "timeout", "unshare",
];

const POSIX_SHELLS: [&str; 9] = ["sh", "bash", "ash", "dash", "zsh", "ksh", "mksh", "csh", "fish"];
const SHELL_OPTIONS_WITH_VALUE: [&str; 2] = ["--rcfile", "--init-file"];
const WINDOWS_SHELLS: [&str; 3] = ["cmd", "powershell", "pwsh"];
const WINDOWS_SCRIPT_OPTIONS: [&str; 5] = ["/c", "/k", "-c", "-command", "-encodedcommand"];

pub(super) fn base_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.strip_suffix(".exe").unwrap_or(name)
}

pub(super) fn is_launcher(name: &str) -> bool {
    LAUNCHERS.contains(&name)
}

/// Whether `word` names an entrypoint script, which prepares the container and then runs its arguments.
pub(super) fn is_entrypoint(word: &str) -> bool {
    base_name(word).contains("entrypoint")
}

/// The position of the program behind any of `env A=b`, `gosu USER` and an entrypoint script.
pub(super) fn program_position(words: &[&str]) -> usize {
    let mut position = 0;
    while let Some(word) = words.get(position).filter(|word| !word.starts_with('-')) {
        position += match base_name(word) {
            "gosu" | "su-exec" => 2,
            "env" | "exec" | "nice" | "nohup" => 1,
            _ if is_entrypoint(word) || word.contains('=') => 1,
            _ => break,
        };
    }
    position
}

/// Also recognises the names of released binaries, such as `tini-static` and `dumb-init_1.2.5_x86_64`.
fn is_init_wrapper(word: &Word) -> bool {
    let suffixes = INIT_WRAPPERS.iter().filter_map(|wrapper| base_name(&word.text).strip_prefix(wrapper));
    suffixes.into_iter().any(|suffix| suffix.is_empty() || suffix.starts_with(['-', '_']))
}

/// The number of leading words that belong to init wrappers, their `--` included.
pub(super) fn wrapper_length(words: &[Word]) -> usize {
    // After a launcher such as `env` or `gosu`, only its `--` tells a wrapper from a word of that name.
    let start = words.iter().take_while(|word| !word.text.starts_with('-')).position(is_init_wrapper).unwrap_or(0);
    let end = start + leading_wrappers(&words[start..]);
    if start == 0 || words[..end].last().is_some_and(|word| word.text == TERMINATOR) { end } else { 0 }
}

fn leading_wrappers(words: &[Word]) -> usize {
    let mut length = 0;
    while words.get(length).is_some_and(is_init_wrapper) {
        length += 1;
        while let Some(option) = words.get(length).map(|word| word.text.as_str()).filter(|text| text.starts_with('-')) {
            length += if WRAPPER_OPTIONS_WITH_VALUE.contains(&option) { 2 } else { 1 };
            if option == TERMINATOR {
                break;
            }
        }
    }
    length.min(words.len())
}

/// Whether these words hand a script to a shell. The shell may follow `env`, `gosu` or any other launcher.
pub(super) fn runs_shell_script(words: &[Word]) -> bool {
    let is_windows_shell =
        |word: &&str| Flag::parse(word).is_none() && WINDOWS_SHELLS.contains(&base_name(word).to_lowercase().as_str());
    let mut after_windows_shell = texts(words).skip_while(|word| !is_windows_shell(word));
    script_position(words).is_some()
        || after_windows_shell.any(|word| WINDOWS_SCRIPT_OPTIONS.contains(&word.to_lowercase().as_str()))
        || is_script_for_entrypoint(words)
}

/// The position after a POSIX shell's `-c`.
pub(super) fn script_position(words: &[Word]) -> Option<usize> {
    let mut among_shell_options = false;
    let mut previous = "";
    for (position, word) in texts(words).enumerate() {
        if among_shell_options && option_cluster(word).is_some_and(|letters| letters.contains('c')) {
            return Some(position + 1);
        }
        // A shell's own options end at the name of a script file, which gets the words after it.
        let is_option_value = SHELL_OPTIONS_WITH_VALUE.contains(&previous)
            || (previous.starts_with(['-', '+']) && previous.ends_with(['o', 'O']));
        let is_shell = Flag::parse(word).is_none() && POSIX_SHELLS.contains(&base_name(word));
        among_shell_options = is_shell || (among_shell_options && (word.starts_with(['-', '+']) || is_option_value));
        previous = word;
    }
    None
}

/// `args: [-c, "app --flag"]` with no `command`: the image's entrypoint is a shell. A first word with `=`
/// is more likely a setting, as in Postgres' `-c`.
fn is_script_for_entrypoint(words: &[Word]) -> bool {
    let [option, script, ..] = words else { return false };
    option.list == WordList::Args
        && option_cluster(&option.text).is_some_and(|l| l.contains('c') && l.chars().all(|c| "celux".contains(c)))
        && script.text.trim().split_once(char::is_whitespace).is_some_and(|(first, _)| !first.contains('='))
}

/// The letters of `-ec`.
fn option_cluster(word: &str) -> Option<&str> {
    word.strip_prefix('-').filter(|letters| letters.chars().all(|c| c.is_ascii_alphabetic()))
}
