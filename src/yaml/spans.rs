//! The bytes of a text that a finding marks.

use std::ops::Range;

use super::text::BOM;
use super::{Node, Source};
use crate::value::{FieldPath, Segment};

impl Source {
    /// The line that holds the byte `at`, without its line break.
    pub(crate) fn line_around(&self, at: usize) -> Range<usize> {
        let (before, after) = self.text().as_bytes().split_at(at.min(self.text().len()));
        let first = if before.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
        let start = memchr::memrchr2(b'\n', b'\r', before).map_or(first, |line_break| line_break + 1);
        start..before.len() + memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len())
    }

    /// The first node that starts on a line.
    pub(crate) fn span_on_line(&self, line: usize) -> Option<Range<usize>> {
        let slots = &self.tree.slots;
        let slot = slots.get(slots.partition_point(|slot| (slot.line as usize) < line))?;
        (slot.line as usize == line).then(|| slot.span())
    }
}

impl<'a> Node<'a> {
    /// The bytes that the node is written in.
    pub(crate) fn extent(self) -> Range<usize> {
        self.span()
    }

    /// This node and all that are written beneath it, keys included. An alias is not followed.
    pub(crate) fn written_nodes(self) -> impl Iterator<Item = Node<'a>> {
        self.subtree().map(|index| self.source.node_at(index))
    }

    /// The line and the bytes of the deepest key or element along `path` that exists. A key's scalar value is included.
    pub(crate) fn place_of(self, path: &FieldPath) -> (usize, Range<usize>) {
        let (mut node, mut place) = (self, (self.line(), self.span()));
        for segment in &path.0 {
            let Some((line, child)) = node.step(segment) else { break };
            node = self.source.node(child);
            place = (line, if matches!(segment, Segment::Key(_)) { node.span_with_key() } else { node.span() });
        }
        place
    }

    fn span_with_key(self) -> Range<usize> {
        // A key is never a collection, so it is the slot before its value.
        let key = self.source.node_at(self.index() - 1).span();
        let end = if self.kind().is_collection() { key.end } else { key.end.max(self.span().end) };
        key.start..end
    }

    /// How many spaces the lines of a `|` scalar have lost in `content`, which is its value.
    pub(crate) fn literal_indent(self, content: &str) -> usize {
        let written = self.source.text().get(self.span()).unwrap_or_default();
        let written = written.split_once('\n').map_or("", |(_header, lines)| lines);
        let indent = |text: &str| {
            let first = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
            first.len() - first.trim_start_matches(' ').len()
        };
        indent(written).saturating_sub(indent(content))
    }
}
