//! The operations on a command line, with its flags found by name.
//!
//! This serves a list of one shape: any words that are no flags, such as a subcommand, and then only flags, as `--a=b`
//! or as `--a b`. In such a list a new flag goes last, and the flags that an edit does not name make no difference. A guard
//! holds the base to that shape without quoting those flags.

use serde_json::Value;

use super::guards::{add, exists, join, remove, test};
use super::intent::FlagMention;
use super::patterns::twice;
use super::program::Program;
use super::stated::PatchPlace;

/// A word that is no flag, as a line of YAML. No `]` may stand before a dot, where kustomize would end the pattern.
const POSITIONAL: &str = r#"- ['"]?[^-'"]"#;

/// A flag with its value, if that is a word of its own.
#[derive(Clone, Copy)]
struct Flag<'a> {
    index: usize,
    name: &'a str,
    words: &'a [Value],
}

struct CommandLine<'a> {
    leading: &'a [Value],
    flags: Vec<Flag<'a>>,
}

impl<'a> CommandLine<'a> {
    /// `None` for a list of another shape.
    fn parse(words: &'a [Value]) -> Option<Self> {
        let texts: Vec<&str> = words.iter().map(Value::as_str).collect::<Option<_>>()?;
        let start = texts.iter().position(|word| word.starts_with('-')).unwrap_or(texts.len());
        let (mut flags, mut index) = (Vec::new(), start);
        while let Some(word) = texts.get(index) {
            let has_value = !word.contains('=') && texts.get(index + 1).is_some_and(|next| !next.starts_with('-'));
            let words = &words[index..=index + usize::from(has_value)];
            flags.push(Flag { index, name: name_of(word)?, words });
            index += words.len();
        }
        Some(Self { leading: &words[..start], flags })
    }

    fn named(&self, name: &str) -> Vec<Flag<'a>> {
        self.flags.iter().copied().filter(|flag| flag.name == name).collect()
    }
}

/// `-a` and `--a` have one name.
fn name_of(word: &str) -> Option<&str> {
    let name = word.strip_prefix('-')?.trim_start_matches('-').split('=').next()?;
    (!name.is_empty()).then_some(name)
}

/// The name of a flag that is known by that name alone, which Java's `-Xmx2g` is not.
fn plain_name(mention: &FlagMention) -> Option<&str> {
    let is_plain = |name: &&str| name.chars().all(|it| it.is_ascii_alphanumeric() || "_-.".contains(it));
    name_of(&mention.word).filter(is_plain).filter(|_| mention.word.starts_with("--") || mention.word.contains('='))
}

/// Writes the operations and returns `Some`, or else writes nothing.
pub(super) fn edit_by_name(program: &mut Program, place: &PatchPlace<'_>, old: &[Value], new: &[Value]) -> Option<()> {
    let (mentions, key_path) = (place.stated.flags()?, place.key_path.as_ref()?);
    let mut names: Vec<&str> = mentions.iter().map(plain_name).collect::<Option<_>>()?;
    names.sort_unstable();
    names.dedup();
    let (old_line, new_line) = (CommandLine::parse(old)?, CommandLine::parse(new)?);
    // A `command` that is only the program is shorter to test whole.
    if new_line.flags.is_empty() || names.iter().any(|name| old_line.named(name).len() > 1) {
        return None;
    }

    let result_of = |flag: &Flag<'_>| new_line.named(flag.name).first().map_or(&[][..], |new| new.words);
    let mut kept = old_line.leading.to_vec();
    for flag in &old_line.flags {
        kept.extend_from_slice(if names.contains(&flag.name) { result_of(flag) } else { flag.words });
    }
    let appended = new.strip_prefix(kept.as_slice())?;
    // A word that the author did not write may depend on other flags, as a default list does.
    let is_new_and_written = |word: &Value| {
        let is_new = word.as_str().and_then(name_of).is_some_and(|name| old_line.named(name).is_empty());
        is_new && mentions.iter().any(|mention| *word == mention.word)
    };
    if !appended.iter().all(is_new_and_written) {
        return None;
    }

    let path = &place.path;
    let leading = old_line.leading.iter().enumerate();
    program.operations.extend(leading.map(|(index, word)| test(&format!("{path}/{index}"), word)));
    let copy = program.forbid(path, old_line.leading.len(), &forbidden(&names, &old_line));
    for flag in old_line.flags.iter().rev().filter(|flag| names.contains(&flag.name)) {
        let is_set = mentions.iter().all(|mention| mention.is_set || plain_name(mention) != Some(flag.name));
        match (one_word(flag.words), one_word(result_of(flag))) {
            (Some(old), Some(new)) if old == new && !(is_set && old.contains('=')) => program.require_word(&copy, old),
            (Some(old), Some(new)) if let Some(start) = shared_start(old, new) => {
                if !is_set {
                    program.require_word(&copy, old);
                }
                program.write_word(key_path, &format!(r"^\W?{}", escaped(start)), new);
            }
            _ => edit_by_index(program, path, flag, result_of(flag)),
        }
    }
    program.operations.extend(appended.iter().map(|word| add(&join(path, "-"), word)));
    if new.len() < old.len() {
        // We drop a list that loses its last word.
        program.operations.push(exists(&format!("{path}/0")));
    }
    Some(())
}

/// The flag's one word, if it can stand in a field path.
fn one_word(words: &[Value]) -> Option<&str> {
    let [Value::String(word)] = words else { return None };
    (!word.contains([']', '\\', '\n']) && word.trim() == word).then_some(word)
}

/// The name and the `=` with which both words start.
fn shared_start<'a>(old: &'a str, new: &str) -> Option<&'a str> {
    Some(&old[..=old.find('=')?]).filter(|start| new.starts_with(start))
}

fn escaped(name: &str) -> String {
    name.replace('.', r"\x2e")
}

/// The patterns for a list of another shape, and for one more occurrence of a flag that the edit names.
fn forbidden(names: &[&str], base: &CommandLine<'_>) -> Vec<String> {
    let misplaced = format!(r"(\A|^(- .*=|{POSITIONAL})(.*)\n){POSITIONAL}");
    let mut patterns = vec![misplaced, r"^- \W?--\W?$".to_owned()];
    for name in names {
        let line = format!(r"^- \W?--?{}(=|\W?$)", escaped(name));
        patterns.push(if base.named(name).is_empty() { line } else { twice(&line) });
    }
    patterns
}

fn edit_by_index(program: &mut Program, list: &str, flag: &Flag<'_>, result: &[Value]) {
    let path = |offset: usize| format!("{list}/{}", flag.index + offset);
    program.operations.extend(flag.words.iter().enumerate().map(|(offset, word)| test(&path(offset), word)));
    let shared = flag.words.iter().zip(result).take_while(|(old, new)| old == new).count();
    program.operations.extend((shared..flag.words.len()).map(|_| remove(&path(shared))));
    program.operations.extend(result.iter().enumerate().skip(shared).map(|(offset, word)| add(&path(offset), word)));
}
