//! Changes to a text that is made of lines.

use std::ops::Range;

const BOM: &str = "\u{feff}";
pub(super) const BLANKS: [char; 2] = [' ', '\t'];

/// A text without its BOM and with a final line break, which simplifies edits. `spliced` restores both.
pub(super) struct LineText {
    pub(super) text: String,
    pub(super) line_break: &'static str,
    has_bom: bool,
    lacks_final_break: bool,
}

/// New text for a range.
pub(super) struct Splice {
    pub(super) range: Range<usize>,
    pub(super) text: String,
}

impl Splice {
    pub(super) fn insert(at: usize, text: String) -> Self {
        Self { range: at..at, text }
    }

    pub(super) fn remove(range: Range<usize>) -> Self {
        Self { range, text: String::new() }
    }
}

impl LineText {
    pub(super) fn new(original: &str) -> Self {
        let body = original.strip_prefix(BOM).unwrap_or(original);
        let is_crlf = body.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        let line_break = if is_crlf { "\r\n" } else { "\n" };
        let lacks_final_break = !body.is_empty() && !body.ends_with('\n');
        let text = if lacks_final_break { format!("{body}{line_break}") } else { body.to_owned() };
        Self { text, line_break, has_bom: body.len() < original.len(), lacks_final_break }
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }

    /// Where each line starts, and its text without its break.
    pub(super) fn iter(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text.split_inclusive('\n').scan(0, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            Some((start, line.trim_end_matches(['\n', '\r'])))
        })
    }

    /// The number of the line that holds the offset `at`, counted from 1.
    pub(super) fn number(&self, at: usize) -> usize {
        self.slice(0..at).matches('\n').count() + 1
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        self.slice(0..at).rfind('\n').map_or(0, |end| end + 1)
    }

    pub(super) fn next_line(&self, at: usize) -> usize {
        self.slice(at..self.text.len()).find('\n').map_or(self.text.len(), |end| at + end + 1)
    }

    pub(super) fn indentation(&self, at: usize) -> &str {
        let line = self.slice(self.line_start(at)..self.text.len());
        line.strip_suffix(line.trim_start_matches(BLANKS)).unwrap_or_default()
    }

    /// Moves up from the line at `start` while the line above, trimmed, satisfies `holds`. Returns where it stops.
    pub(super) fn above(&self, mut start: usize, holds: impl Fn(&str) -> bool) -> usize {
        while let Some(earlier) = start.checked_sub(1).map(|end| self.line_start(end)) {
            if !holds(self.slice(earlier..start).trim()) {
                break;
            }
            start = earlier;
        }
        start
    }

    /// The text with the splices applied. Splices at one place keep their order.
    pub(super) fn spliced(&self, mut splices: Vec<Splice>) -> String {
        splices.sort_by_key(|splice| splice.range.start);
        let (mut out, mut from) = (String::new(), 0);
        for Splice { range, text } in splices {
            out.push_str(self.slice(from..range.start));
            // A new section starts with a blank line, which is not wanted at the very top.
            out.push_str(if out.is_empty() { text.trim_start_matches(['\r', '\n']) } else { &text });
            from = from.max(range.end);
        }
        out.push_str(self.slice(from..self.text.len()));
        let body = if self.lacks_final_break { out.strip_suffix(self.line_break).unwrap_or(&out) } else { &out };
        format!("{}{body}", if self.has_bom { BOM } else { "" })
    }
}
