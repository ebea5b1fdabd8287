//! Builds a tree from the parser's events, with exact spans, within the limits on nesting and aliases.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use granit_parser::{Event, Options, Parser, ScalarStyle, Span, StructureStyle};

use super::Error;
use super::text::{Text, is_blank, is_break};
use super::tree::{Document, Kind, Slot, Tag, Tree};
use crate::limits;

/// How much a node holds once its aliases are written out.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    nodes: usize,
    bytes: usize,
    height: usize,
}

impl Weight {
    pub(super) fn add(&mut self, other: Self) {
        self.nodes += other.nodes;
        self.bytes += other.bytes;
        self.height = self.height.max(other.height);
    }

    /// The limit that this much alias expansion goes over, if any.
    pub(super) fn exceeded_limit(self) -> Option<String> {
        if self.nodes > limits::ALIAS_NODES {
            return Some(format!("{} nodes", limits::ALIAS_NODES));
        }
        (self.bytes > limits::ALIAS_BYTES).then(|| format!("{} MiB", limits::ALIAS_BYTES >> 20))
    }
}

pub(super) struct Loaded {
    pub(super) tree: Tree,
    /// What the aliases stand for, all together.
    pub(super) expansion: Weight,
    /// The number of line breaks, if the text ends in one.
    pub(super) lines: u32,
}

/// A collection whose end has not come yet.
struct Open {
    index: usize,
    kind: Kind,
    anchor: usize,
    depth: usize,
    children: usize,
    weight: Weight,
}

impl Open {
    fn expects_key(&self) -> bool {
        self.kind.is_map() && self.children.is_multiple_of(2)
    }
}

struct Loader<'a> {
    text: Text<'a>,
    tree: Tree,
    open: Vec<Open>,
    anchors: HashMap<usize, (usize, Weight)>,
    expansion: Weight,
    /// The end of the last token that was placed.
    cursor: usize,
}

pub(super) fn load(text: &str) -> Result<Loaded, Error> {
    let mut options = Options::default();
    options.block_scalar_indent_at_least_one = true;
    options.block_scalar_eof_without_line_feed = true;
    let mut loader = Loader {
        text: Text(text),
        tree: Tree::default(),
        open: Vec::new(),
        anchors: HashMap::new(),
        expansion: Weight::default(),
        cursor: 0,
    };
    let mut last_line = 1;
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event?;
        last_line = span.start.line() as u32;
        loader.take(event, &span)?;
    }
    Ok(Loaded { tree: loader.tree, expansion: loader.expansion, lines: last_line.saturating_sub(1) })
}

impl Loader<'_> {
    fn take(&mut self, event: Event<'_>, span: &Span) -> Result<(), Error> {
        let bytes = span.byte_range().unwrap_or_default();
        let slot = |kind, anchor: usize, tag: Option<&granit_parser::Tag>| Slot {
            kind,
            tag: tag.map_or(Tag::None, classify),
            anchored: anchor != 0,
            start: bytes.start as u32,
            end: bytes.end as u32,
            line: span.start.line() as u32,
            ..Slot::OMITTED
        };
        match event {
            Event::DocumentStart { explicit, .. } => {
                let marker = explicit.then_some(bytes.start);
                self.tree.documents.push(Document { root: self.tree.slots.len(), marker });
                self.cursor = if explicit { bytes.end } else { self.text.past_document_ends(self.cursor) };
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let kind = match style {
                    ScalarStyle::Plain { implicit, .. } if implicit || value.is_empty() => Kind::Omitted,
                    ScalarStyle::Plain { .. } => Kind::Plain,
                    ScalarStyle::SingleQuoted { .. } => Kind::SingleQuoted,
                    ScalarStyle::DoubleQuoted { .. } => Kind::DoubleQuoted,
                    _ => Kind::BlockScalar,
                };
                if kind == Kind::Omitted && self.open.last().is_some_and(Open::expects_key) {
                    return Err(Error::new(span.start.line(), "found a value without a key; put one before the `:`"));
                }
                self.scalar(slot(kind, anchor_id, tag.as_deref()), value, anchor_id);
            }
            Event::Alias { anchor_id, .. } => self.alias(slot(Kind::Alias, 0, None), anchor_id)?,
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                let kind = if style == StructureStyle::Block { Kind::BlockList } else { Kind::FlowList };
                self.begin(slot(kind, anchor_id, tag.as_deref()), anchor_id)?;
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                let kind = match style {
                    StructureStyle::Block => Kind::BlockMap,
                    _ if self.text.slice(bytes.clone()).starts_with('{') => Kind::FlowMap,
                    _ => Kind::Pair,
                };
                self.begin(slot(kind, anchor_id, tag.as_deref()), anchor_id)?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.end(),
            _ => {}
        }
        Ok(())
    }

    /// The end of the indicator and properties that stand before the node in `slot`.
    fn lead_end(&self, slot: &Slot) -> usize {
        let indicators: &[u8] = match self.open.last() {
            None => b"",
            Some(parent) if parent.expects_key() => b",?",
            // After `? key`, a colon may also start the next key.
            Some(parent)
                if parent.kind == Kind::BlockMap && !self.text.is_marker(self.text.next_token(self.cursor), ":") =>
            {
                b""
            }
            Some(parent) if parent.kind.is_map() => b":",
            Some(parent) if parent.kind == Kind::BlockList => b"-",
            Some(_) => b",",
        };
        let at = indicators.iter().fold(self.cursor, |at, &indicator| self.text.after(at, indicator).unwrap_or(at));
        self.text.properties(at, slot).end
    }

    fn scalar(&mut self, mut slot: Slot, value: Cow<'_, str>, anchor: usize) {
        let span = match slot.kind {
            Kind::Omitted => self.lead_end(&slot)..self.lead_end(&slot),
            Kind::BlockScalar => self.block_scalar_span(&mut slot, &value),
            _ => slot.span(),
        };
        (slot.start, slot.end) = (span.start as u32, span.end as u32);
        let weight = Weight { nodes: 1, bytes: value.len(), height: 0 };
        if slot.kind != Kind::Omitted && self.text.slice(slot.unquoted_span()) != value {
            self.tree.decoded.push(value.into_owned());
            slot.link = self.tree.decoded.len() as u32;
        }
        self.cursor = span.end;
        self.tree.slots.push(slot);
        self.finish(self.tree.slots.len() - 1, anchor, weight);
    }

    /// From the header to the end of the last line that counts towards the value. The slot takes the header's line.
    fn block_scalar_span(&self, slot: &mut Slot, value: &str) -> Range<usize> {
        let text = self.text;
        let start = text.next_token(self.lead_end(slot));
        let header = text.block_header(start);
        let lines_above = text.slice(start..slot.span().start).replace("\r\n", "\n").matches(['\n', '\r']).count();
        slot.line = slot.line.saturating_sub(lines_above as u32);

        let content = value.trim_end_matches('\n');
        let printed_end = text.skip_back(slot.span().end, |byte| is_blank(byte) || is_break(byte));
        let mut end = text.line_end(printed_end.max(start));
        // Lines of blanks alone may be content too, and `+` keeps the empty ones.
        let counted = if header.contains('+') { value.strip_suffix('\n').unwrap_or(value) } else { content };
        let printed = counted.trim_end_matches([' ', '\t', '\n']);
        let first_line = usize::from(printed.is_empty() && !value.is_empty());
        for _ in 0..first_line + counted.bytes().skip(printed.len()).filter(|&byte| byte == b'\n').count() {
            end = text.line_end(text.next_line(end));
        }
        start..end
    }

    fn alias(&mut self, mut slot: Slot, anchor: usize) -> Result<(), Error> {
        let line = slot.line as usize;
        let Some(&(target, weight)) = self.anchors.get(&anchor) else {
            return Err(Error::new(line, "an alias stands inside the node that it refers to; write the value out"));
        };
        self.expansion.add(weight);
        if let Some(limit) = self.expansion.exceeded_limit() {
            let message = format!("aliases stand for more than the alias expansion limit of {limit}; use fewer");
            return Err(Error::new(line, message));
        }
        if weight.height > 0 {
            self.admit_collection(line, weight.height)?;
        }
        let index = self.tree.slots.len();
        slot.link = (index - target) as u32;
        self.cursor = slot.span().end;
        self.tree.slots.push(slot);
        self.tree.aliases.push(index);
        self.finish(index, 0, weight);
        Ok(())
    }

    /// Checks that a collection of this height may stand here, and returns its depth.
    fn admit_collection(&self, line: usize, height: usize) -> Result<usize, Error> {
        if self.open.last().is_some_and(Open::expects_key) {
            let message = "found a map or list as a key; quote it, or render the file first if it is a template";
            return Err(Error::new(line, message));
        }
        // The limit is on each resource, so the list that wraps resources does not count.
        let key = || self.tree.scalar(self.tree.slots.len().saturating_sub(1), self.text.0);
        let depth = match self.open.as_slice() {
            [root] if root.kind.is_map() && key() == Some("items") => 0,
            [root] if root.kind.is_map() && key() == Some("functionConfig") => 1,
            open => open.last().map_or(0, |parent| parent.depth) + 1,
        };
        if depth + height - 1 > limits::NESTING { Err(Error::too_deep(line)) } else { Ok(depth) }
    }

    fn begin(&mut self, mut slot: Slot, anchor: usize) -> Result<(), Error> {
        let depth = self.admit_collection(slot.line as usize, 1)?;
        if slot.kind == Kind::BlockList {
            // A list at its key's column is reported after its first dash.
            slot.start = self.text.next_token(self.lead_end(&slot)) as u32;
        }
        self.cursor = slot.span().start + usize::from(matches!(slot.kind, Kind::FlowMap | Kind::FlowList));
        let index = self.tree.slots.len();
        self.open.push(Open { index, kind: slot.kind, anchor, depth, children: 0, weight: Weight::default() });
        self.tree.slots.push(slot);
        Ok(())
    }

    fn end(&mut self) {
        let Some(Open { index, kind, anchor, weight, .. }) = self.open.pop() else { return };
        if matches!(kind, Kind::FlowMap | Kind::FlowList) {
            self.cursor = self.text.next_token(self.text.after(self.cursor, b',').unwrap_or(self.cursor)) + 1;
        }
        if kind == Kind::Pair && self.join_word_and_colon(index) {
            return self.finish(index, anchor, Weight { height: 0, ..weight });
        }
        let beneath = self.tree.slots.len() - index - 1;
        if let Some(slot) = self.tree.slots.get_mut(index) {
            slot.end = self.cursor as u32;
            slot.link = beneath as u32;
        }
        self.finish(index, anchor, Weight { nodes: weight.nodes + 1, height: weight.height + 1, ..weight });
    }

    /// To Kubernetes, `[host:, port]` holds the string `host:` and no map. Returns whether the pair was such a word.
    fn join_word_and_colon(&mut self, pair: usize) -> bool {
        let (key, value) = (*self.tree.slot(pair + 1), *self.tree.slot(pair + 2));
        let is_word = (key.kind, key.link, key.anchored, value.kind) == (Kind::Plain, 0, false, Kind::Omitted)
            && [":,", ":]"].iter().any(|end| self.text.from(key.span().end).starts_with(end));
        if is_word {
            self.tree.slots.truncate(pair);
            self.tree.slots.push(Slot { end: value.end, ..key });
        }
        is_word
    }

    /// Hands a complete node to its parent.
    fn finish(&mut self, index: usize, anchor: usize, weight: Weight) {
        if anchor != 0 {
            self.anchors.insert(anchor, (index, weight));
        }
        let Some(parent) = self.open.last_mut() else { return };
        if weight.bytes == "<<".len()
            && parent.expects_key()
            && self.tree.is_merge_key(index, self.text.0)
            && let Some(map) = self.tree.slots.get_mut(parent.index)
        {
            map.merges = true;
        }
        parent.children += 1;
        parent.weight.add(weight);
    }
}

fn classify(tag: &granit_parser::Tag) -> Tag {
    match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("int" | "float" | "bool" | "null") => Tag::Resolved,
        Some("binary") => Tag::Binary,
        Some("merge") => Tag::Merge,
        Some(_) => Tag::Standard,
        None => Tag::Custom,
    }
}
