//! Divides a collection's text among its entries, so that each can stay, move or go with its comments.

use std::ops::Range;

use crate::yaml::Node;
use crate::yaml::text::{Text, is_blank, is_break};

/// The part of an entry that carries meaning.
#[derive(Clone, Copy)]
pub(super) struct Core<'a> {
    /// Its first token: a dash, a `?`, or the first of a node.
    pub(super) start: usize,
    pub(super) key: Option<Node<'a>>,
    /// Where the text that belongs to the value begins: after the colon or dash. A key may lack its colon.
    pub(super) value_lead: Option<usize>,
    pub(super) value: Node<'a>,
}

/// An entry of a block collection. Its text starts with the line break before it and stops short of its own last one,
/// so a missing final newline is no special case.
pub(super) struct BlockEntry<'a> {
    /// Blank lines above it, and the comments that they set apart. These stay when the entry goes.
    pub(super) gap: Range<usize>,
    pub(super) core: Core<'a>,
    pub(super) end: usize,
}

pub(super) struct FlowEntry<'a> {
    /// Where the blanks, lines and comments before it start.
    pub(super) lead: usize,
    pub(super) core: Core<'a>,
    pub(super) comma: Option<usize>,
    /// The comment beside its comma, or beside it if it has none.
    pub(super) comment: &'a str,
    pub(super) end: usize,
}

/// A collection's elements, or its values with their keys.
fn keyed_values(node: Node<'_>) -> impl Iterator<Item = (Option<Node<'_>>, Node<'_>)> {
    node.pairs().map(|(key, value)| (Some(key), value)).chain(node.elements().map(|element| (None, element)))
}

/// `from` is where the first entry's text starts: at a line break, or at the entry itself.
pub(super) fn block_entries(node: Node<'_>, mut from: usize) -> Vec<BlockEntry<'_>> {
    let text = node.source.bytes();
    let column = text.column(node.span().start);
    let entries = keyed_values(node).map(|(key, value)| {
        let start = text.next_token(from);
        let value_lead = key.map_or(Some(start + 1), |key| text.after(key.span().end, b':'));
        let entry = BlockEntry {
            gap: from..gap_end(text, from..start),
            core: Core { start, key, value_lead: value_lead.filter(|&lead| lead <= value.span().start), value },
            end: entry_end(text, value.span().end, column),
        };
        from = entry.end;
        entry
    });
    entries.collect()
}

/// The lines after the one that holds `at`, each as its start and its first byte that is no blank.
fn lines_after(text: Text<'_>, at: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(text.next_line(at)), move |&start| Some(text.next_line(start)))
        .take_while(move |&start| start < text.0.len())
        .map(move |start| (start, text.skip(start, is_blank)))
}

/// The end of the last blank line in `between`.
fn gap_end(text: Text<'_>, between: Range<usize>) -> usize {
    let lines = lines_after(text, between.start).map(|(_, first)| first).take_while(|&first| first < between.end);
    lines.filter(|&first| text.byte(first).is_some_and(is_break)).last().unwrap_or(between.start)
}

/// The end of a block entry: of its value's last line, or of the comments below it that are indented further than it.
pub(super) fn entry_end(text: Text<'_>, value_end: usize, column: usize) -> usize {
    lines_after(text, value_end)
        .filter(|&(_, first)| !text.byte(first).is_some_and(is_break))
        .take_while(|&(start, first)| text.byte(first) == Some(b'#') && first - start > column)
        .last()
        .map_or_else(|| text.line_end(value_end), |(_, first)| text.line_end(first))
}

/// `from` is past the opening bracket and any comment beside it.
pub(super) fn flow_entries(node: Node<'_>, mut from: usize) -> Vec<FlowEntry<'_>> {
    let text = node.source.bytes();
    let entries = keyed_values(node).map(|(key, value)| {
        let start = text.next_token(from);
        let value_lead = key.map_or(Some(start), |key| text.after(key.span().end, b':'));
        let after_comma = text.after(value.span().end, b',');
        let tail = after_comma.unwrap_or(value.span().end);
        let comment = text.comment(tail).unwrap_or_default();
        let core = Core { start, key, value_lead, value };
        let entry =
            FlowEntry { lead: from, core, comma: after_comma.map(|at| at - 1), comment, end: tail + comment.len() };
        from = entry.end;
        entry
    });
    entries.collect()
}
