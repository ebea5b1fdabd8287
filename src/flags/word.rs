//! One word of a command line, and the list that it stands in.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum List {
    Command,
    Args,
}

impl List {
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
    /// As it was found, so that a number stays a number.
    pub(super) value: Value,
    pub(super) list: List,
}

pub(super) fn texts(words: &[Word]) -> impl Iterator<Item = &str> {
    words.iter().map(|word| word.text.as_str())
}

impl Word {
    pub(super) fn new(text: String, list: List) -> Self {
        Self { value: Value::String(text.clone()), text, list }
    }
}
