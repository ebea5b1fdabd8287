//! Checked text for a range of the source.

use std::ops::Range;

use crate::yaml::NodeId;
use crate::yaml::text::Text;

/// Every changed resource has one until all are put together, so it keeps only the part that differs from the source.
pub(super) struct Replacement {
    pub(super) range: Range<usize>,
    /// The part of `range` that `new` takes the place of.
    changed: Range<usize>,
    new: Box<str>,
    pub(super) emitted_afresh: Vec<NodeId>,
}

impl Replacement {
    pub(super) fn new(source: Text<'_>, range: Range<usize>, text: &str) -> Self {
        let old = source.slice(range.clone());
        let same_start = text.floor_char_boundary(same_count(old.bytes(), text.bytes()));
        let (old_rest, rest) = (Text(old).from(same_start), Text(text).from(same_start));
        let new_end = rest.ceil_char_boundary(rest.len() - same_count(old_rest.bytes().rev(), rest.bytes().rev()));
        let changed = range.start + same_start..range.end - (rest.len() - new_end);
        Self { range, changed, new: Text(rest).slice(0..new_end).into(), emitted_afresh: Vec::new() }
    }

    pub(super) fn with_afresh(self, emitted_afresh: Vec<NodeId>) -> Self {
        Self { emitted_afresh, ..self }
    }

    pub(super) fn text(&self, source: Text<'_>) -> String {
        let (before, after) = (self.range.start..self.changed.start, self.changed.end..self.range.end);
        [source.slice(before), &self.new, source.slice(after)].concat()
    }

    /// The bytes by which the text is longer than its range.
    pub(super) fn growth(&self) -> usize {
        self.new.len().saturating_sub(self.changed.len())
    }
}

fn same_count(old: impl Iterator<Item = u8>, new: impl Iterator<Item = u8>) -> usize {
    old.zip(new).take_while(|(old, new)| old == new).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_comes_back_whatever_it_shares_with_the_source() {
        let texts = ["", "a", "aa", "aba", "é", "è", "©", "aéa", "aèa", "éé"];
        for (old, new) in texts.iter().flat_map(|old| texts.map(|new| (old, new))) {
            let source = format!("<{old}>");
            assert_eq!(Replacement::new(Text(&source), 1..1 + old.len(), new).text(Text(&source)), new, "{old}");
        }
    }
}
