//! Finds the comments that an edit took out of a text, and puts them into another.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use serde_json::Value;
use similar::{Algorithm, DiffTag};

use crate::yaml::{Dialect, Source};

/// From the private use area, so that no text has it.
const MARK: char = '\u{e000}';

pub(super) struct Comment {
    /// The line that it is about: its own, or the next that holds more than a comment.
    pub(super) subject: usize,
    /// From the `#` on.
    pub(super) text: String,
}

/// The comments of `old` that `new` lacks.
pub(super) fn lost(old: &str, new: &str) -> Result<Vec<Comment>> {
    let (old, new) = (comments(old)?, comments(new)?);
    let [old_texts, new_texts] = [&old, &new].map(|all| all.iter().map(|it| it.text.clone()).collect::<Vec<_>>());
    let changes = similar::capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts).into_iter();
    let gone: HashSet<_> = changes.filter(|it| it.tag() != DiffTag::Equal).flat_map(|it| it.old_range()).collect();
    Ok(old.into_iter().enumerate().filter(|(index, _)| gone.contains(index)).map(|(_, comment)| comment).collect())
}

/// Where a comment could start on a line.
fn hashes(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let splits = line.match_indices('#').filter_map(|(at, _)| line.split_at_checked(at));
    splits.filter(|(before, _)| before.is_empty() || before.ends_with([' ', '\t', '\u{feff}']))
}

fn comments(text: &str) -> Result<Vec<Comment>> {
    let in_strings = hashes_in_strings(text)?;
    let (mut found, mut waiting) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(text.lines()) {
        let start = hashes(line).find(|(before, _)| !in_strings.contains(&format!("{number}:{}", before.len())));
        waiting.extend(start.map(|(_, comment)| comment.to_owned()));
        if !start.map_or(line, |(before, _)| before).trim_matches([' ', '\t', '\u{feff}']).is_empty() {
            found.extend(waiting.drain(..).map(|text| Comment { subject: number, text }));
        }
    }
    found.extend(waiting.into_iter().map(|text| Comment { subject: usize::MAX, text }));
    Ok(found)
}

/// The parser reports no comments. So each `#` is marked with its place: a mark that is then read is in a string.
fn hashes_in_strings(text: &str) -> Result<HashSet<String>> {
    let mut marked = String::new();
    for (number, line) in (1..).zip(text.lines()) {
        let mut copied = 0;
        for (before, _) in hashes(line) {
            marked.push_str(line.get(copied..=before.len()).unwrap_or_default());
            marked.push_str(&format!("{MARK}{number}:{}{MARK}", before.len()));
            copied = before.len() + 1;
        }
        marked.push_str(line.get(copied..).unwrap_or_default());
        marked.push('\n');
    }
    Ok(meaning(&marked)?.to_string().split(MARK).skip(1).step_by(2).map(str::to_owned).collect())
}

fn meaning(text: &str) -> Result<Value> {
    let source = Source::parse(text.to_owned())?;
    Ok(source.documents().map(|root| root.to_value(Dialect::Kubectl)).collect::<Result<_, _>>()?)
}

/// Puts comments on lines of their own above the lines with these numbers.
pub(super) fn insert(text: &str, above: &HashMap<usize, &[String]>) -> Result<String> {
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (mut commented, body) = match text.strip_prefix('\u{feff}') {
        Some(body) => ("\u{feff}".to_owned(), body),
        None => (String::new(), text),
    };
    for (number, line) in (1..).zip(body.split_inclusive('\n')) {
        let indentation: String = line.chars().take_while(|character| *character == ' ').collect();
        for comment in above.get(&number).copied().unwrap_or_default() {
            commented.push_str(&format!("{indentation}{comment}{line_break}"));
        }
        commented.push_str(line);
    }
    ensure!(meaning(&commented)? == meaning(text)?, "a comment among the patches cannot be moved; take it out first");
    Ok(commented)
}
