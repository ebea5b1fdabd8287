//! Writes a node again: old text wherever the value is unchanged, and new text for the rest.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};

use super::abridged::CopiedBlock;
use super::edits::{Edits, Want};
use super::emit::{After, AwaitsBreak, Emitter, Fresh, Multiline, Shape};
use super::layout::{Core, entry_end};
use super::plan::{self, Inheritance, Member};
use super::quoting::Context;
use super::style::Style;
use crate::yaml::packed::QuotesByAddress;
use crate::yaml::text::{Text, is_blank, is_break};
use crate::yaml::tree::{NodeKind, Tag};
use crate::yaml::{Dialect, Error, Node, NodeId, Packed};

/// Where a node stands.
#[derive(Clone, Copy)]
pub(super) enum Nesting<'p> {
    Root,
    Block(After),
    /// In a flow collection; with the indentation of its entry, if that starts a line.
    Flow(Option<&'p str>),
}

/// One rung of the ladder that a rewrite climbs until its text reads back as wanted.
#[derive(Clone, Copy)]
pub(super) struct Attempt<'a> {
    pub(super) multiline: Multiline,
    /// The edited nodes whose old text is given up.
    pub(super) afresh: Option<&'a HashSet<NodeId>>,
}

pub(super) struct Splicer<'a> {
    pub(super) text: Text<'a>,
    pub(super) emitter: Emitter<'a>,
    edits: Edits<'a>,
    afresh: Option<&'a HashSet<NodeId>>,
    /// The anchored nodes that have been written so far with their values unchanged. Only their aliases may stay.
    intact: HashSet<usize>,
    /// Where the output has the end of an old `|+` scalar, which would take in any blank line that came to follow it.
    keeping_ends: Vec<usize>,
    pub(super) copied_blocks: Vec<CopiedBlock<'a>>,
}

impl<'a> Splicer<'a> {
    pub(super) fn new(
        text: Text<'a>,
        edits: Edits<'a>,
        style: Style<'a>,
        dialect: Dialect,
        attempt: Attempt<'a>,
    ) -> Self {
        let emitter = Emitter {
            out: String::new(),
            style,
            dialect,
            multiline: attempt.multiline,
            awaits_break: None,
            packed_quotes: QuotesByAddress::default(),
        };
        let (intact, keeping_ends, copied_blocks) = Default::default();
        Self { text, emitter, edits, afresh: attempt.afresh, intact, keeping_ends, copied_blocks }
    }

    pub(super) fn copy(&mut self, range: Range<usize>) {
        self.emitter.push(self.text.slice(range));
    }

    /// The output, which stands for the source's text up to `end`. `None` if only quotes can keep a text that has no
    /// final newline so.
    pub(super) fn finish(mut self, end: usize) -> Option<String> {
        match self.emitter.awaits_break.filter(|it| it.end == self.emitter.out.len() && end == self.text.0.len()) {
            Some(AwaitsBreak { is_new: true, .. }) => return None,
            Some(_) => self.emitter.new_line(0),
            None => {}
        }
        if self.keeping_ends.is_empty() {
            return Some(self.emitter.out);
        }
        let (written, mut out, mut from) = (Text(&self.emitter.out), String::new(), 0);
        for end in self.keeping_ends {
            let below = written.next_line(end);
            out.push_str(written.slice(from..below));
            from = written.skip_back(written.skip(below, |byte| is_blank(byte) || is_break(byte)), is_blank).max(below);
        }
        Some(out + written.from(from))
    }

    fn unpacked(
        &mut self,
        packed: &Packed,
        write: impl FnOnce(&mut Self, Want<'_>) -> Result<usize, Error>,
    ) -> Result<usize, Error> {
        let value = packed.unpack()?;
        self.emitter.packed_quotes = packed.quotes_in(&value);
        let used = write(self, Want::Value(&value));
        self.emitter.packed_quotes = QuotesByAddress::default();
        used
    }

    /// Writes an old entry from its first token on. Like `node`, returns where its old text has been used up to.
    pub(super) fn entry(&mut self, core: Core<'a>, place: Nesting<'_>, want: Want<'_>) -> Result<usize, Error> {
        if let Want::Packed(packed) = want {
            return self.unpacked(packed, |splicer, want| splicer.entry(core, place, want));
        }
        let Core { start, key, value_lead, value } = core;
        let key_stays = key.is_none_or(|key| self.can_copy(key));
        let has_room = value_lead.is_some() || self.is_unchanged(value, want);
        if let Some(key) = key.filter(|_| !key_stays || !has_room) {
            return self.respell_entry(key, value, place, want);
        }
        let lead = value_lead.unwrap_or(value.span().start);
        self.copy(start..lead);
        key.into_iter().for_each(|key| self.note_anchors(key));
        self.node(value, lead, place, want)
    }

    /// Writes an entry whose key is a broken alias or has no colon.
    fn respell_entry(
        &mut self,
        key: Node<'a>,
        old: Node<'a>,
        place: Nesting<'_>,
        want: Want<'_>,
    ) -> Result<usize, Error> {
        let (name, own) = (key.key_name(self.emitter.dialect), old.to_value(self.emitter.dialect)?);
        let value = if let Want::Value(value) = want { value } else { &own };
        let entry = Fresh { key: Some(&name), value, key_model: Some(key), model: Some(old) };
        match place {
            Nesting::Block(After::Colon(column) | After::Dash(column)) => self.emitter.block_entry(entry, column),
            Nesting::Root | Nesting::Flow(_) => self.emitter.flow_entry(entry, None),
        }
        Ok(old.span().end)
    }

    /// Writes `node`, whose text starts at `lead`. Returns where its old text has been used up to.
    pub(super) fn node(
        &mut self,
        node: Node<'a>,
        lead: usize,
        place: Nesting<'_>,
        want: Want<'_>,
    ) -> Result<usize, Error> {
        if let Want::Packed(packed) = want {
            return self.unpacked(packed, |splicer, want| splicer.node(node, lead, place, want));
        }
        if let Want::Value(value) = want
            && self.afresh.is_some_and(|afresh| afresh.contains(&node.id()))
        {
            return Ok(self.replace(node, lead, place, value, None));
        }
        if !self.is_unchanged(node, want) {
            return self.change(node, lead, place, want);
        }
        if self.can_copy(node) {
            if let (Want::Value(value), Nesting::Block(_), Dialect::Kubectl) = (want, place, self.emitter.dialect) {
                self.copied_blocks.extend(CopiedBlock::of(node, lead, value, self.emitter.out.len()));
            }
            self.copy(lead..node.span().end);
            self.note_anchors(node);
            self.note_block_scalar(node.last_leaf());
            return Ok(node.span().end);
        }
        let is_spliceable = node.kind().is_collection() && node.kind() != NodeKind::Pair;
        let used = if is_spliceable && self.inheritance(node) == Inheritance::Intact {
            self.change(node, lead, place, Want::Same)?
        } else {
            self.change(node, lead, place, Want::Value(&node.to_value(self.emitter.dialect)?))?
        };
        self.intact.insert(node.index());
        Ok(used)
    }

    fn is_unchanged(&self, node: Node<'_>, want: Want<'_>) -> bool {
        match want {
            Want::Same => true,
            Want::Value(value) => node.equals(value, self.emitter.dialect),
            Want::Packed(_) | Want::Edited => false,
        }
    }

    /// Whether the node's old text still means what it did.
    fn can_copy(&self, node: Node<'_>) -> bool {
        let Emitter { dialect, multiline, .. } = self.emitter;
        // Text after such a scalar adds a line break to its value.
        let is_fragile =
            dialect != Dialect::Kubectl && multiline == Multiline::Quoted && node.last_leaf().lacks_final_break();
        let mut anchors = node.aliases().map(|alias| alias.resolved().index());
        !is_fragile && anchors.all(|anchor| anchor >= node.index() || self.intact.contains(&anchor))
    }

    fn inheritance(&self, node: Node<'_>) -> Inheritance {
        let is_broken = node.merges() && node.pairs().any(|(key, value)| key.is_merge_key() && !self.can_copy(value));
        if is_broken { Inheritance::Broken } else { Inheritance::Intact }
    }

    fn note_anchors(&mut self, node: Node<'_>) {
        let tree = &node.source.tree;
        if !tree.aliases.is_empty() {
            self.intact.extend(node.subtree().filter(|&index| tree.slot(index).anchored));
        }
    }

    fn note_block_scalar(&mut self, leaf: Node<'_>) {
        if leaf.kind() != NodeKind::BlockScalar {
            return;
        }
        let end = self.emitter.out.len();
        if self.text.block_header(leaf.span().start).contains('+') {
            self.keeping_ends.push(end);
        }
        let ends_in_break = leaf.scalar().is_some_and(|text| text.ends_with('\n'));
        self.emitter.awaits_break = ends_in_break.then_some(AwaitsBreak { end, is_new: false });
    }

    fn change(&mut self, node: Node<'a>, lead: usize, place: Nesting<'_>, want: Want<'_>) -> Result<usize, Error> {
        let (kind, dialect) = (node.kind(), self.emitter.dialect);
        let untagged;
        let members = match want {
            Want::Value(value) => {
                let tag;
                (tag, untagged) = self.emitter.split_tag(value);
                let keeps_form =
                    tag == node.kept_tag(dialect) && (kind.is_block_collection() || !self.emitter.outgrows_flow(value));
                match &*untagged {
                    Value::Array(values) if kind.is_list() && keeps_form => plan::list(node, values, dialect),
                    Value::Object(map) if kind.is_map() && keeps_form => {
                        plan::map(node, map, self.inheritance(node), dialect)
                    }
                    _ => return Ok(self.replace(node, lead, place, value, Some(node))),
                }
            }
            Want::Packed(packed) => {
                return self.unpacked(packed, |splicer, want| splicer.change(node, lead, place, want));
            }
            Want::Same | Want::Edited => plan::edited(node, self.edits, dialect),
        };
        let is_bare = node.children().next().is_none() && !self.text.slice(node.span()).contains('#');
        match (want, members.as_slice(), node.pairs().next()) {
            (_, &[Member::Old(_, want)], Some((key, value))) if kind == NodeKind::Pair => {
                let value_lead = self.text.after(key.span().end, b':');
                self.entry(Core { start: lead, key: Some(key), value_lead, value }, Nesting::Flow(None), want)
            }
            (Want::Value(value), ..) if is_bare || kind == NodeKind::Pair || members.is_empty() => {
                Ok(self.replace(node, lead, place, value, Some(node)))
            }
            (_, [], _) => {
                let empty = if kind.is_list() { json!([]) } else { json!({}) };
                Ok(self.replace(node, lead, place, &empty, Some(node)))
            }
            _ if kind.is_block_collection() => self.block_collection(node, lead, place, &members),
            _ => self.flow_collection(node, lead, &members),
        }
    }

    /// Writes `value` in the place of `node`, keeping its anchor and the comment beside it.
    fn replace(
        &mut self,
        node: Node<'a>,
        lead: usize,
        place: Nesting<'_>,
        value: &Value,
        model: Option<Node<'_>>,
    ) -> usize {
        let (text, Range { start, end }) = (self.text, node.span());
        let properties = text.properties(lead, node.slot());
        // One of YAML's own tags speaks of the old value. An application's speaks of the field, but makes a string.
        // Where spellings are kept, a value brings its own tag.
        let keeps_tag = node.slot().tag == Tag::Custom
            && !self.emitter.dialect.keeps_spelling()
            && !(value.is_null() || value.is_boolean() || value.is_number());
        let kept = [text.slice(properties.anchor), if keeps_tag { text.slice(properties.tag) } else { "" }];
        let kept: String = kept.into_iter().filter(|it| !it.is_empty()).flat_map(|property| [" ", property]).collect();
        let is_block = node.kind().is_block_collection() || node.kind() == NodeKind::BlockScalar;
        let (tag, untagged) = self.emitter.split_tag(value);
        let shape = self.emitter.shape(&untagged, model);

        match place {
            Nesting::Block(after)
                if is_block || node.kind() == NodeKind::Omitted || !matches!(shape, Shape::Inline) =>
            {
                let (comment, used) = self.comments_beside(node, lead);
                self.emitter.block_value(value, model, after, &kept, &comment);
                return used;
            }
            Nesting::Root => {
                let first = text.next_token(lead).min(start);
                self.copy(lead..first);
                if let Shape::BlockCollection = shape {
                    let margin = text.indentation(first).filter(|_| tag.is_none());
                    self.emitter.push(tag.unwrap_or_default());
                    margin.is_none().then(|| self.emitter.new_line(0));
                    self.emitter.block_entries(&untagged, model, margin.map_or(0, str::len));
                } else {
                    self.emitter.inline(value, model, Context::Flow, text.indentation(first));
                }
            }
            Nesting::Block(_) | Nesting::Flow(_) => {
                if node.slot().tag == Tag::None || keeps_tag {
                    self.copy(lead..start);
                    let touches = node.kind() == NodeKind::Omitted || (properties.end == start && !kept.is_empty());
                    self.emitter.push(if touches { " " } else { "" });
                } else {
                    self.copy(lead..text.next_token(lead));
                    self.emitter.out.extend([kept.trim_start(), if kept.is_empty() { "" } else { " " }]);
                }
                match place {
                    Nesting::Flow(margin) => self.emitter.inline(value, model, Context::Flow, margin),
                    _ => self.emitter.inline(value, model, Context::Block, None),
                }
            }
        }
        end
    }

    /// The comments on the lines that a node in a block collection shares with its key or dash, and the node's end.
    fn comments_beside(&self, node: Node<'_>, lead: usize) -> (String, usize) {
        let (text, Range { start, end }) = (self.text, node.span());
        let head_end = text.properties(lead, node.slot()).end;
        if node.kind().is_block_collection() {
            let comment = text.comment(lead).or_else(|| text.comment(head_end)).unwrap_or_default();
            return (comment.to_owned(), entry_end(text, end, text.column(start)));
        }
        let above = text.slice(head_end..start).lines().filter(|line| line.contains('#'));
        let beside = if node.kind() == NodeKind::BlockScalar { start + text.block_header(start).len() } else { end };
        let comments = above
            .chain(text.comment(beside))
            .map(|it| if it.starts_with('#') { format!(" {it}") } else { it.to_owned() });
        (comments.collect(), text.line_end(end))
    }
}
