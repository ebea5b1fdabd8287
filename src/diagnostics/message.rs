//! The words of a finding.

use std::fmt;

use serde_json::Value;

use super::Help;

/// What was found, and what to try. Neither quotes what could be a Secret's value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    pub(crate) text: String,
    pub(crate) helps: Vec<Help>,
}

impl Message {
    pub(crate) fn new(text: impl Into<String>, help: impl Into<Help>) -> Self {
        Self { text: text.into(), helps: vec![help.into()] }
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, helps: Vec::new() }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)?;
        self.helps.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Message {}

/// "1 patch" or "2 patches".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun}") } else { format!("{count} {}", plural(noun)) }
}

/// Right for the nouns that messages count, and not for all of English.
pub(crate) fn plural(noun: &str) -> String {
    format!("{noun}{}", if noun.ends_with("ch") { "es" } else { "s" })
}

/// A value's type, for a message that must not quote the value.
pub(crate) fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_SIMILARITY: f64 = 0.5;
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .map(|candidate| (strsim::normalized_damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
