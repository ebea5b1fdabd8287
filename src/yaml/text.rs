//! Finds what the parser does not report: indicators, anchors, tags, comments and the ends of lines.

use std::ops::Range;

use super::tree::{Slot, Tag};

pub(super) const BOM: &str = "\u{feff}";

/// A text addressed by byte offsets. Beyond its end there is nothing, so no offset can panic.
#[derive(Clone, Copy)]
pub(super) struct Text<'a>(pub(super) &'a str);

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_break(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// The anchor and tag before a node.
#[derive(Default)]
pub(super) struct Properties {
    pub(super) anchor: Range<usize>,
    pub(super) tag: Range<usize>,
    /// The end of the later one, or where the search began.
    pub(super) end: usize,
}

impl<'a> Text<'a> {
    pub(super) fn slice(self, range: Range<usize>) -> &'a str {
        self.0.get(range).unwrap_or_default()
    }

    pub(super) fn from(self, at: usize) -> &'a str {
        self.0.get(at..).unwrap_or_default()
    }

    pub(super) fn byte(self, at: usize) -> Option<u8> {
        self.0.as_bytes().get(at).copied()
    }

    pub(super) fn skip(self, from: usize, skipped: impl Fn(u8) -> bool) -> usize {
        from + self.0.as_bytes().get(from..).unwrap_or_default().iter().take_while(|&&byte| skipped(byte)).count()
    }

    pub(super) fn skip_back(self, from: usize, skipped: impl Fn(u8) -> bool) -> usize {
        from - self.0.as_bytes().get(..from).unwrap_or_default().iter().rev().take_while(|&&byte| skipped(byte)).count()
    }

    /// Where the line's break starts, or the text ends.
    pub(super) fn line_end(self, at: usize) -> usize {
        self.skip(at, |byte| !is_break(byte))
    }

    /// The start of the line after the one that holds `at`, or the text's end.
    pub(super) fn next_line(self, at: usize) -> usize {
        let end = self.line_end(at);
        if self.from(end).starts_with("\r\n") { end + 2 } else { (end + 1).min(self.0.len()) }
    }

    /// A byte order mark is not part of its line.
    pub(super) fn line_start(self, at: usize) -> usize {
        let start = self.skip_back(at, |byte| !is_break(byte));
        at - self.slice(start..at).trim_start_matches(BOM).len()
    }

    pub(super) fn column(self, at: usize) -> usize {
        at - self.line_start(at)
    }

    /// The blanks before `at`, if nothing else precedes it on its line.
    pub(super) fn indentation(self, at: usize) -> Option<&'a str> {
        let start = self.skip_back(at, is_blank);
        let before = self.slice(0..start);
        (before.is_empty() || before.ends_with(['\n', '\r']) || before.ends_with(BOM)).then(|| self.slice(start..at))
    }

    /// The comment that follows `at` on its line, with the blanks before it.
    pub(super) fn comment(self, at: usize) -> Option<&'a str> {
        (self.byte(self.skip(at, is_blank)) == Some(b'#')).then(|| self.slice(at..self.line_end(at)))
    }

    /// The start of the next token, past blanks, line breaks and comments.
    pub(super) fn next_token(self, mut at: usize) -> usize {
        loop {
            at = self.skip(at, |byte| is_blank(byte) || is_break(byte));
            match self.byte(at) {
                Some(b'#') => at = self.line_end(at),
                Some(0xEF) if self.from(at).starts_with(BOM) => at += BOM.len(),
                _ => return at,
            }
        }
    }

    /// The next token after a document that is not its closing `...`.
    pub(super) fn past_document_ends(self, from: usize) -> usize {
        let mut at = self.next_token(from);
        while self.is_marker(at, "...") && self.column(at) == 0 {
            at = self.next_token(at + "...".len());
        }
        at
    }

    /// Whether `marker` stands at `at` as a word of its own.
    pub(super) fn is_marker(self, at: usize, marker: &str) -> bool {
        self.from(at).starts_with(marker)
            && self.byte(at + marker.len()).is_none_or(|byte| is_blank(byte) || is_break(byte))
    }

    /// The end of `indicator`, if that is the next token.
    pub(super) fn after(self, from: usize, indicator: u8) -> Option<usize> {
        let at = self.next_token(from);
        (self.byte(at) == Some(indicator)).then_some(at + 1)
    }

    /// Finds the properties that `slot` is known to have.
    pub(super) fn properties(self, from: usize, slot: &Slot) -> Properties {
        let mut found = Properties { end: from, ..Properties::default() };
        for _ in 0..usize::from(slot.anchored) + usize::from(slot.tag != Tag::None) {
            let start = self.next_token(found.end);
            found.end = if self.from(start).starts_with("!<") {
                self.skip(start, |byte| byte != b'>') + 1
            } else {
                self.skip(start, |byte| !is_blank(byte) && !is_break(byte) && !b",[]{}".contains(&byte))
            };
            let property = if self.byte(start) == Some(b'&') { &mut found.anchor } else { &mut found.tag };
            *property = start..found.end;
        }
        found
    }

    /// The `|` or `>` at `start`, with its indicators.
    pub(super) fn block_header(self, start: usize) -> &'a str {
        self.slice(start..self.skip(start + 1, |byte| matches!(byte, b'+' | b'-' | b'1'..=b'9')))
    }
}
