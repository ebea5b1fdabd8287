//! Why a text cannot be read or rewritten.

use std::fmt;

use granit_parser::{ErrorKind, ScanError};

use super::text::BOM;
use crate::diagnostics::{Message, Rule};
use crate::limits;

/// kubectl splits a file at such a line, where YAML sees a word.
pub(super) const TOUCHED_SEPARATOR: &str = "---#";

/// The message never quotes a value from the text, which may be a Secret's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    /// Counted from 1.
    pub(crate) line: usize,
    pub(crate) rule: Rule,
    pub(crate) message: Message,
}

impl Error {
    pub(super) fn new(line: usize, message: impl Into<Message>) -> Self {
        Self { line, rule: Rule::InvalidYaml, message: message.into() }
    }

    /// Explains the parser's error in a part of `text` that starts on `first_line`.
    pub(super) fn of_parser(error: &ScanError, text: &str, first_line: usize) -> Self {
        let number = first_line + error.marker().line().saturating_sub(1);
        if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) {
            return Self::too_deep(number);
        }
        let lines = || text.trim_start_matches(BOM).lines();
        if let Some(above) = lines().take(number).position(|line| line.starts_with(TOUCHED_SEPARATOR)) {
            return Self::touched_separator(above + 1);
        }
        // The parser stumbles over such a line only once it is in the next.
        let mut nearby = (1..).zip(lines()).take(number).skip(number.saturating_sub(2));
        if let Some((number, _)) = nearby.find(|(_, line)| has_misplaced_hard_space(line)) {
            let fault = "invalid YAML: found a no-break space (U+00A0) where a space should be";
            return Self::new(number, Message::new(fault, "type a plain space there"));
        }
        let line = lines().nth(number - 1).unwrap_or_default();
        let rest: String = line.chars().skip(error.marker().col()).collect();
        Self::new(number, known_form(error.kind(), &rest, line).unwrap_or_else(|| explain(error.kind())))
    }

    pub(super) fn touched_separator(line: usize) -> Self {
        Self::new(
            line,
            Message::new("invalid YAML: a comment touches the `---` before it", "put a space before the `#`"),
        )
    }

    pub(super) fn unwritable(line: usize, message: impl Into<Message>) -> Self {
        Self { line, rule: Rule::NotWritable, message: message.into() }
    }

    /// Marks the error as one in text that we wrote, so that it does not blame the author's text.
    pub(super) fn while_writing(mut self) -> Self {
        self.message = self.message.context("the changed document cannot be written");
        if self.rule == Rule::Limit { self } else { Self::unwritable(self.line, self.message) }
    }

    pub(super) fn over_limit(line: usize, message: Message) -> Self {
        Self { line, rule: Rule::Limit, message }
    }

    pub(super) fn too_deep(line: usize) -> Self {
        let limit = limits::NESTING;
        let text = format!("maps and lists go deeper than the nesting limit of {limit} levels");
        Self::over_limit(line, Message::new(text, "flatten them"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Text that is copied from a web page often has these.
fn has_misplaced_hard_space(line: &str) -> bool {
    let content = line.trim_start_matches([' ', '-']);
    content.starts_with('\u{a0}') || content.split_once(':').is_some_and(|(_, value)| value.starts_with('\u{a0}'))
}

/// The forms for which the parser's own error points away from the cause.
fn known_form(kind: &ErrorKind, rest_of_line: &str, line: &str) -> Option<Message> {
    let word = rest_of_line.split([' ', '\t']).next().unwrap_or_default();
    let (fault, hint) = match kind {
        ErrorKind::UnknownAnchor if word.ends_with(':') => {
            ("an alias that is a key touches its colon", "put a space before the `:`")
        }
        ErrorKind::SimpleKeyExpected | ErrorKind::InvalidSimpleKey | ErrorKind::ExpectedBlockMappingKey
            if line.trim_start().starts_with(['|', '>']) =>
        {
            ("a block string's `|` or `>` is not indented below its key", "move it up, behind the key's `:`")
        }
        _ if line.starts_with("```") => ("found a Markdown code fence", "remove that line, and the closing one"),
        _ => return None,
    };
    Some(Message::new(format!("invalid YAML: {fault}"), hint))
}

/// Only the parser's message for an unexpected character quotes the text, which may be a Secret's.
fn explain(kind: &ErrorKind) -> Message {
    use ErrorKind::*;
    let own_words = kind.to_string();
    let (fault, hint) = match kind {
        UnexpectedCharacter { .. } => (
            "found a character that cannot stand here",
            "put the value in double quotes, with control characters escaped",
        ),
        UnknownAnchor => {
            ("an alias has no anchor before it", "define the anchor, or quote a value that starts with `*`")
        }
        TabNotAllowed | TabInBlockIndentation | TabAtBlockScalarStart | TabInIndentation | TabInPlainScalar => {
            ("found a tab in the indentation", "indent with spaces")
        }
        MappingValueNotAllowed | InvalidColonPlacement => {
            ("found a `:` where no key can stand", "check the indentation, or quote a value that holds `: `")
        }
        SimpleKeyExpected | InvalidSimpleKey => ("found a line that is not `key: value`", "add the `: `, or indent it"),
        ExpectedBlockMappingKey => ("expected the next key of a map", "line it up with the keys above"),
        ExpectedBlockSequenceEntry => ("expected the next `-` of a list", "line it up with the elements above"),
        UnclosedQuotedScalar | DocumentIndicatorInQuotedScalar => ("a quote is never closed", "add the closing quote"),
        UnknownQuotedScalarEscape => {
            ("found an unknown escape in double quotes", "double the `\\`, or use single quotes")
        }
        CommentNotSeparated => ("a comment touches the text before it", "put a space before the `#`"),
        BomInsideDocument => ("found a byte order mark (BOM) inside the text", "remove it; joining files leaves one"),
        ExpectedDocumentStart => {
            ("found more text after a document's end", "if it is another document, put a `---` line before it")
        }
        _ => (own_words.as_str(), "check the indentation, quotes and brackets on this line and those above"),
    };
    Message::new(format!("invalid YAML: {fault}"), hint)
}
