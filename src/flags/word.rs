//! One word of a command line, and the list that it stands in.

use serde_json::Value;

/// The two lists of a container that together make its command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WordList {
    Command,
    Args,
}

impl WordList {
    pub(super) const BOTH: [Self; 2] = [Self::Command, Self::Args];

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Args => "args",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Word {
    pub(super) text: String,
    /// The word's original value, kept so that an unchanged number is written back as a number.
    pub(super) value: Value,
    pub(super) list: WordList,
}

pub(super) fn texts(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().map(|word| word.text.as_str())
}

impl Word {
    pub(super) fn new(text: String, list: WordList) -> Self {
        Self { value: Value::String(text.clone()), text, list }
    }
}
