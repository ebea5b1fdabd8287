//! The regular expressions of schemas and rules.

use regex::Regex;

use super::memo::Memo;
use crate::schema::go_regex;

static PATTERNS: Memo<Option<Regex>> = Memo::new(|pattern| go_regex::compile(pattern).ok());

/// Gives nothing for a pattern that we cannot compile.
pub(super) fn with<T>(pattern: &str, search: impl FnOnce(&Regex) -> T) -> Option<T> {
    PATTERNS.get(pattern).as_ref().as_ref().map(search)
}

pub(super) fn is_match(pattern: &str, text: &str) -> Option<bool> {
    with(pattern, |regex| regex.is_match(text))
}
