//! The nodes of a text, in one flat list: each collection is followed by everything beneath it.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NodeKind {
    /// The value in `key:`, which has no text.
    Omitted,
    Plain,
    SingleQuoted,
    DoubleQuoted,
    /// `|` or `>`.
    BlockScalar,
    Alias,
    BlockMap,
    FlowMap,
    /// The map without braces in `[key: value]`.
    Pair,
    BlockList,
    FlowList,
}

impl NodeKind {
    pub(super) fn is_map(self) -> bool {
        matches!(self, Self::BlockMap | Self::FlowMap | Self::Pair)
    }

    pub(super) fn is_list(self) -> bool {
        matches!(self, Self::BlockList | Self::FlowList)
    }

    pub(super) fn is_collection(self) -> bool {
        self.is_map() || self.is_list()
    }

    pub(super) fn is_block_collection(self) -> bool {
        matches!(self, Self::BlockMap | Self::BlockList)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tag {
    None,
    /// `!!int`, `!!float`, `!!bool` or `!!null`: the text is resolved even in quotes.
    Resolved,
    Binary,
    Merge,
    /// Any other of YAML's own tags, such as `!!str`.
    Standard,
    /// An application's tag, such as `!Ref`.
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot {
    pub(super) kind: NodeKind,
    pub(super) tag: Tag,
    pub(super) anchored: bool,
    /// Whether this is a map with a `<<` key.
    pub(super) merges: bool,
    /// The node's bytes, without its anchor and tag, and without any comment or line break after it.
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) line: u32,
    /// For a collection, the number of slots beneath it. For an alias, the distance back to its anchor. For a scalar,
    /// its place in `Tree::decoded` counted from 1, or 0 if it reads as it is spelled.
    pub(super) link: u32,
}

impl Slot {
    pub(super) const OMITTED: Self = Self {
        kind: NodeKind::Omitted,
        tag: Tag::None,
        anchored: false,
        merges: false,
        start: 0,
        end: 0,
        line: 1,
        link: 0,
    };

    pub(super) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The bytes between a scalar's quotes, if it has any.
    pub(super) fn unquoted_span(&self) -> Range<usize> {
        let Range { start, end } = self.span();
        match self.kind {
            NodeKind::SingleQuoted | NodeKind::DoubleQuoted => start + 1..end.saturating_sub(1),
            _ => start..end,
        }
    }

    /// The number of slots that this node and those beneath it take.
    pub(super) fn size(&self) -> usize {
        if self.kind.is_collection() { self.link as usize + 1 } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Document {
    pub(super) root: usize,
    /// Where its `---` starts.
    pub(super) marker: Option<usize>,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Tree {
    pub(super) slots: Vec<Slot>,
    /// The scalars that have escapes or several lines.
    pub(super) decoded: Vec<String>,
    pub(super) documents: Vec<Document>,
    /// The slots that are aliases.
    pub(super) aliases: Vec<usize>,
}

impl Tree {
    pub(super) fn slot(&self, index: usize) -> &Slot {
        self.slots.get(index).unwrap_or(&Slot::OMITTED)
    }

    /// The slot that `index` stands for: an alias's anchor, else itself.
    pub(super) fn resolve(&self, index: usize) -> usize {
        let slot = self.slot(index);
        if slot.kind == NodeKind::Alias { index.saturating_sub(slot.link as usize) } else { index }
    }

    #[inline(always)]
    pub(super) fn scalar<'a>(&'a self, index: usize, text: &'a str) -> Option<&'a str> {
        let slot = self.slot(self.resolve(index));
        match (slot.link as usize).checked_sub(1) {
            _ if slot.kind.is_collection() => None,
            Some(place) => self.decoded.get(place).map(String::as_str),
            None => text.get(slot.unquoted_span()),
        }
    }

    pub(super) fn is_merge_key(&self, index: usize, text: &str) -> bool {
        let slot = self.slot(index);
        (slot.tag == Tag::Merge || (slot.kind, slot.tag) == (NodeKind::Plain, Tag::None))
            && self.scalar(index, text) == Some("<<")
    }
}

/// Names a node of a [`Tree`] without borrowing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId {
    pub(super) index: u32,
    /// The first alias on the way here. It tells the node from its twin under the anchor.
    pub(super) via: Option<u32>,
}

impl NodeId {
    pub(super) fn at(index: usize) -> Self {
        Self { index: index as u32, via: None }
    }

    pub(super) fn is_behind_alias(self) -> bool {
        self.via.is_some()
    }
}
