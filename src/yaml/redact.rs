//! A text for people to read, in its own layout, without the parts that they must not see. It need not parse.

use std::cmp::Reverse;
use std::ops::Range;

use serde_json::Value;

use super::text::{BOM, is_blank, is_break};
use super::tree::{NodeKind, Tag};
use super::{Dialect, Node, Source};
use crate::value::{FieldPath, Segment};

pub(crate) const WITHHELD: &str = "(withheld)";
pub(crate) const WITHHELD_COMMENT: &str = "# (withheld)";

const PUNCTUATION: &[u8] = b"-.:,?[]{}";
const DOCUMENT_START: &str = "\n---";

/// What becomes of a value.
pub(crate) enum Verdict {
    Show,
    /// Shows a map's keys, and asks about each of its values.
    Enter,
    Mark(&'static str),
}

pub(crate) struct Redaction<'a> {
    source: &'a Source,
    /// Each range, with what stands in its place.
    cuts: Vec<(Range<usize>, &'static str)>,
}

impl<'a> Redaction<'a> {
    pub(crate) fn of(source: &'a Source) -> Self {
        Self { source, cuts: Vec::new() }
    }

    /// Leaves of `node` only punctuation and what `judge` allows. Its anchors and tags go, and so do the comments
    /// in and around it.
    pub(crate) fn veil(&mut self, node: Node<'a>, judge: &impl Fn(&FieldPath, Node<'_>) -> Verdict) {
        let node = self.source.node_at(node.resolved().index());
        self.mark_values(node, &FieldPath::default(), judge);

        let (text, surroundings) = (self.source.bytes(), self.surroundings(node));
        let mut from = surroundings.start;
        for leaf in self.leaves(node.subtree()) {
            let Range { start, end } = leaf.span();
            self.keep_punctuation(from..start);
            if leaf.kind() == NodeKind::BlockScalar {
                self.keep_punctuation(start + text.block_header(start).len()..text.line_end(start));
            }
            from = end;
        }
        self.keep_punctuation(from..surroundings.end);
    }

    /// Marks each scalar of the whole text whose value is to be hidden.
    pub(crate) fn mark_scalars(&mut self, is_hidden: impl Fn(&Value) -> bool) {
        for leaf in self.leaves(0..self.source.tree.slots.len()).filter(|leaf| leaf.kind() != NodeKind::Alias) {
            if leaf.to_value(Dialect::Kubectl).is_ok_and(|value| is_hidden(&value)) {
                self.cuts.push((leaf.span(), WITHHELD));
            }
        }
    }

    /// The comments that have been taken out.
    pub(crate) fn comments(&self) -> impl Iterator<Item = &'a str> {
        let comments = self.cuts.iter().filter(|(_, mark)| *mark == WITHHELD_COMMENT);
        comments.map(|(range, _)| self.source.bytes().slice(range.clone()))
    }

    pub(crate) fn into_text(mut self) -> String {
        let text = self.source.bytes();
        self.cuts.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        let (mut shown, mut from) = (String::with_capacity(text.0.len()), 0);
        for (range, mark) in self.cuts {
            if range.start >= from {
                shown.extend([text.slice(from..range.start), mark]);
            }
            from = from.max(range.end);
        }
        shown + text.from(from)
    }

    fn leaves(&self, slots: Range<usize>) -> impl DoubleEndedIterator<Item = Node<'a>> + use<'a> {
        let source = self.source;
        slots.map(move |index| source.node_at(index)).filter(|node| !node.kind().is_collection())
    }

    fn mark_values(&mut self, node: Node<'a>, path: &FieldPath, judge: &impl Fn(&FieldPath, Node<'_>) -> Verdict) {
        match judge(path, node) {
            Verdict::Show => {}
            Verdict::Mark(mark) => self.cuts.push((node.span(), mark)),
            Verdict::Enter if !node.kind().is_map() => self.cuts.push((node.span(), WITHHELD)),
            Verdict::Enter => node.pairs().for_each(|(key, value)| self.mark_entry(key, value, path, judge)),
        }
    }

    fn mark_entry(
        &mut self,
        key: Node<'a>,
        value: Node<'a>,
        map: &FieldPath,
        judge: &impl Fn(&FieldPath, Node<'_>) -> Verdict,
    ) {
        let has_colon = self.source.bytes().after(key.span().end, b':').is_some();
        if key.is_merge_key() && value.kind().is_list() {
            value.elements().for_each(|merged| self.mark_values(merged, map, judge));
        } else if key.is_merge_key() {
            self.mark_values(value, map, judge);
        } else if !has_colon && value.slot().tag == Tag::None {
            // In `{password: a,b}`, the rest of an unquoted value has become a key.
            self.cuts.push((key.span(), WITHHELD));
        } else {
            self.mark_values(value, &map.join(Segment::key(&key.key_name(Dialect::Kubectl))), judge);
        }
    }

    /// From the scalar before `node` to the one after it, less the comments that belong to their documents.
    fn surroundings(&self, node: Node<'a>) -> Range<usize> {
        let (text, span, slots) = (self.source.bytes(), node.span(), node.subtree());
        let is_written = |leaf: &Node<'_>| leaf.kind() != NodeKind::Omitted;
        let start = self.leaves(0..slots.start).rfind(is_written).map_or(0, |before| {
            let end = before.span().end;
            text.slice(end..span.start).find(DOCUMENT_START).map_or(end, |marker| end + marker)
        });
        let end = self.leaves(slots.end..self.source.tree.slots.len()).find(is_written).map_or(text.0.len(), |after| {
            let start = after.span().start;
            text.slice(span.end..start).rfind(DOCUMENT_START).map_or(start, |marker| span.end + marker)
        });
        start..end
    }

    /// Redacts the text between scalars.
    fn keep_punctuation(&mut self, gap: Range<usize>) {
        let text = self.source.bytes();
        let is_space = |byte| is_blank(byte) || is_break(byte);
        let mut at = gap.start;
        while let Some(byte) = text.byte(at).filter(|_| at < gap.end) {
            let (end, mark) = match byte {
                _ if is_space(byte) || PUNCTUATION.contains(&byte) => (at + 1, None),
                _ if text.from(at).starts_with(BOM) => (at + BOM.len(), None),
                b'#' => (text.line_end(at), Some(WITHHELD_COMMENT)),
                _ => (text.skip(text.skip(at, |byte| !is_space(byte)), is_blank).min(gap.end), Some("")),
            };
            self.cuts.extend(mark.map(|mark| (at..end, mark)));
            at = end;
        }
    }
}

impl Node<'_> {
    /// Whether an anchor or an alias may let a value in this node stand elsewhere too.
    pub(crate) fn may_share_values(self) -> bool {
        let tree = &self.source.tree;
        let has_anchor = || self.subtree().any(|index| tree.slot(index).anchored);
        self.aliases().next().is_some() || (!tree.aliases.is_empty() && has_anchor())
    }
}
