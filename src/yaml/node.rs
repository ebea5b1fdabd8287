//! Reads a node in place, looking through aliases and `<<`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use super::tree::{NodeId, NodeKind, Slot};
use super::{Dialect, Source};

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) source: &'a Source,
    pub(super) id: NodeId,
}

/// One key of a map and its value, written in the map itself or inherited.
#[derive(Clone)]
pub(super) struct Field<'a> {
    pub(super) name: Cow<'a, str>,
    pub(super) key: Node<'a>,
    pub(super) value: Node<'a>,
}

impl Source {
    /// The root of each document that is not empty or null.
    pub(crate) fn documents(&self) -> impl Iterator<Item = Node<'_>> {
        self.tree.documents.iter().map(|document| self.node_at(document.root)).filter(|root| !root.is_null())
    }

    pub(crate) fn node(&self, id: NodeId) -> Node<'_> {
        Node { source: self, id }
    }

    pub(super) fn node_at(&self, index: usize) -> Node<'_> {
        self.node(NodeId::at(index))
    }
}

impl<'a> Node<'a> {
    pub(crate) fn id(self) -> NodeId {
        self.id
    }

    pub(crate) fn line(self) -> usize {
        self.slot().line as usize
    }

    /// The number of bytes that it is written in.
    pub(crate) fn text_len(self) -> usize {
        self.span().len()
    }

    pub(crate) fn is_map(self) -> bool {
        self.resolved().slot().kind.is_map()
    }

    pub(crate) fn is_list(self) -> bool {
        self.resolved().slot().kind.is_list()
    }

    /// The value of the key that is spelled `key`; of the last, if it is repeated.
    pub(crate) fn get(self, key: &str) -> Option<Node<'a>> {
        self.find(key).map(|(_, value)| value)
    }

    /// A map's keys as spelled, and their values. A key that the map itself repeats may come twice.
    pub(crate) fn entries(self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        self.spelled_pairs().map(|(key, value)| (key.scalar().unwrap_or_default(), value))
    }

    pub(crate) fn elements(self) -> impl Iterator<Item = Node<'a>> {
        self.children().take(if self.is_list() { usize::MAX } else { 0 })
    }

    /// A scalar's text, without quotes and escapes but unresolved: `0400`, `1.10`, `True`. An omitted value is empty.
    pub(crate) fn scalar(self) -> Option<&'a str> {
        self.source.tree.scalar(self.index(), self.source.text())
    }

    fn find(self, name: &str) -> Option<(Node<'a>, Node<'a>)> {
        let is_named = |(key, _): &(Node<'a>, Node<'a>)| key.scalar() == Some(name);
        if self.merges() { self.spelled_pairs().filter(is_named).last() } else { self.pairs().filter(is_named).last() }
    }

    pub(super) fn spelled_pairs(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        let (own, merged) =
            if self.merges() { (None, self.fields(Dialect::Kustomize)) } else { (Some(self.pairs()), Vec::new()) };
        own.into_iter().flatten().chain(merged.into_iter().map(|entry| (entry.key, entry.value)))
    }

    pub(super) fn index(self) -> usize {
        self.id.index as usize
    }

    /// The node's own slot, which for an alias is not its anchor's.
    pub(super) fn slot(self) -> &'a Slot {
        self.source.tree.slot(self.index())
    }

    pub(super) fn kind(self) -> NodeKind {
        self.slot().kind
    }

    pub(super) fn span(self) -> Range<usize> {
        self.slot().span()
    }

    /// The last node beneath this one, else itself.
    pub(super) fn last_leaf(self) -> Self {
        self.source.node_at(self.subtree().end - 1)
    }

    /// The aliases among this node and those beneath it.
    pub(super) fn aliases(self) -> impl Iterator<Item = Node<'a>> {
        let (aliases, Range { start, end }) = (&self.source.tree.aliases, self.subtree());
        let from_here = aliases.get(aliases.partition_point(|&index| index < start)..).unwrap_or_default();
        from_here.iter().take_while(move |&&index| index < end).map(|&index| self.source.node_at(index))
    }

    /// The indexes of this slot and of all beneath it.
    pub(super) fn subtree(self) -> Range<usize> {
        self.index()..self.index() + self.slot().size()
    }

    /// The node that an alias stands for, else this one.
    pub(super) fn resolved(self) -> Self {
        let target = self.source.tree.resolve(self.index());
        if target == self.index() {
            return self;
        }
        self.source.node(NodeId { index: target as u32, via: self.id.via.or(Some(self.id.index)) })
    }

    /// A list's elements, or a map's keys and values in turn.
    pub(super) fn children(self) -> impl Iterator<Item = Node<'a>> {
        let parent = self.resolved();
        let Range { start, end } = parent.subtree();
        let child = move |index: usize| (index < end).then(|| parent.beneath(index));
        std::iter::successors(child(start + 1), move |previous| child(previous.subtree().end))
    }

    fn beneath(self, index: usize) -> Self {
        self.source.node(NodeId { index: index as u32, via: self.id.via })
    }

    /// A map's keys and values as written, `<<` included.
    pub(super) fn pairs(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        let map = self.resolved();
        let (mut next, end) = (map.index() + 1, if map.kind().is_map() { map.subtree().end } else { 0 });
        std::iter::from_fn(move || {
            // A key is never a collection, so it takes one slot.
            let (key, value) = (next + 1 < end).then(|| (map.beneath(next), map.beneath(next + 1)))?;
            next = value.subtree().end;
            Some((key, value))
        })
    }

    pub(super) fn merges(self) -> bool {
        self.resolved().slot().merges
    }

    pub(super) fn is_merge_key(self) -> bool {
        self.source.tree.is_merge_key(self.index(), self.source.text())
    }

    /// What the value of a `<<` key names: itself, or each element of its list.
    pub(super) fn merge_sources(self) -> impl Iterator<Item = Node<'a>> {
        self.elements().chain((!self.is_list()).then_some(self))
    }

    /// The entries that count in a map: each name once, inherited ones included.
    pub(super) fn fields(self, dialect: Dialect) -> Vec<Field<'a>> {
        // Each field with the position of the key that brought it.
        let mut fields: Vec<(Field<'a>, usize)> = Vec::new();
        let mut places = HashMap::new();
        for (position, (key, value)) in self.pairs().enumerate() {
            let is_merge = key.is_merge_key();
            let own = (!is_merge).then(|| Field { name: key.key_name(dialect), key, value });
            let inherited = value.merge_sources().take_while(|_| is_merge).flat_map(|map| map.fields(dialect));
            // kubectl lets `<<` override the keys above it.
            let overrides = !is_merge || dialect == Dialect::Kubectl;
            for entry in own.into_iter().chain(inherited) {
                let place = *places.entry(entry.name.clone()).or_insert(fields.len());
                match fields.get_mut(place) {
                    None => fields.push((entry, position)),
                    Some(field) if overrides && field.1 < position => *field = (entry, position),
                    Some(_) => {}
                }
            }
        }
        fields.into_iter().map(|(entry, _)| entry).collect()
    }
}

/// Shows no content, which may be a Secret's.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} on line {}", self.slot().kind, self.line())
    }
}
