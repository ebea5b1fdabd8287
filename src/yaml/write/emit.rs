//! Writes values that have no text yet.
//!
//! A value may come with a model: the node that it replaces, or the anchor of an alias that is being written out.
//! New text borrows the model's quotes and brackets, and its spelling wherever the two agree.

use std::borrow::Cow;
use std::collections::HashMap;

use serde_json::Value;

use super::pairing::pair;
use super::quoting;
use super::quoting::Context;
use super::style::Style;
use crate::value::spelled;
use crate::yaml::packed::QuotesByAddress;
use crate::yaml::scalar::depends_on_quotes;
use crate::yaml::spelling::Quote;
use crate::yaml::tree::{NodeKind, Tag};
use crate::yaml::{Dialect, Node};

/// Parsers look only 1024 characters ahead for a key's colon. A longer key needs a `?`.
const LONGEST_IMPLICIT_KEY: usize = 1000;

/// What a value in a block collection follows, with that collection's column.
#[derive(Clone, Copy)]
pub(super) enum After {
    Colon(usize),
    Dash(usize),
}

/// How to write a string of several lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Multiline {
    Block,
    Quoted,
}

/// A list element or a map entry that is to be written.
#[derive(Clone, Copy)]
pub(super) struct Fresh<'a> {
    pub(super) key: Option<&'a str>,
    pub(super) value: &'a Value,
    pub(super) key_model: Option<Node<'a>>,
    pub(super) model: Option<Node<'a>>,
}

impl<'a> Fresh<'a> {
    pub(super) fn new(key: Option<&'a str>, value: &'a Value) -> Self {
        Self { key, value, key_model: None, model: None }
    }
}

pub(super) enum Shape<'v> {
    Inline,
    BlockScalar(&'v str),
    BlockCollection,
}

pub(super) struct Emitter<'a> {
    pub(super) out: String,
    pub(super) style: Style<'a>,
    pub(super) dialect: Dialect,
    pub(super) multiline: Multiline,
    pub(super) awaits_break: Option<AwaitsBreak>,
    /// The quotes of the packed value that is being written, if any.
    pub(super) packed_quotes: QuotesByAddress,
}

/// The latest block scalar whose value ends in a line break. Tools disagree on it if the text ends without one.
#[derive(Clone, Copy)]
pub(super) struct AwaitsBreak {
    pub(super) end: usize,
    /// Whether quotes would do as well, because the string does not replace a block scalar.
    pub(super) is_new: bool,
}

impl Emitter<'_> {
    pub(super) fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub(super) fn new_line(&mut self, column: usize) {
        self.out.push_str(self.style.line_break);
        self.spaces(column);
    }

    fn spaces(&mut self, count: usize) {
        self.out.extend(std::iter::repeat_n(' ', count));
    }

    /// A value's tag and the rest of it. Only a dialect that keeps spellings has tags.
    pub(super) fn split_tag<'v>(&self, value: &'v Value) -> (Option<&'v str>, Cow<'v, Value>) {
        if self.dialect.keeps_spelling() {
            (spelled::tag(value), spelled::untagged(value))
        } else {
            (None, Cow::Borrowed(value))
        }
    }

    fn bare_text<'v>(&self, value: &'v Value) -> Option<&'v str> {
        spelled::bare_text(value).filter(|_| self.dialect.keeps_spelling())
    }

    /// Whether the value cannot be written in brackets, as its model is.
    pub(super) fn outgrows_flow(&self, value: &Value) -> bool {
        self.dialect == Dialect::Spelled && quoting::needs_block(value)
    }

    /// The shape of a value that has no tag.
    pub(super) fn shape<'v>(&self, value: &'v Value, model: Option<Node<'_>>) -> Shape<'v> {
        let model = model.map(Node::resolved);
        let is_full_flow = model.is_some_and(|it| !it.kind().is_block_collection() && it.children().next().is_some())
            && !self.outgrows_flow(value);
        match value {
            _ if self.style.json.is_some() || self.bare_text(value).is_some() => Shape::Inline,
            Value::Array(list) if !list.is_empty() && !is_full_flow => Shape::BlockCollection,
            Value::Object(map) if !map.is_empty() && !is_full_flow => Shape::BlockCollection,
            Value::String(text) if self.multiline == Multiline::Block => {
                let is_wanted = match model.map(Node::kind) {
                    Some(NodeKind::BlockScalar) => true,
                    Some(NodeKind::DoubleQuoted) => false,
                    _ => text.contains('\n'),
                };
                if is_wanted && quoting::can_be_block_scalar(text) { Shape::BlockScalar(text) } else { Shape::Inline }
            }
            _ => Shape::Inline,
        }
    }

    /// Writes an entry of a block collection, starting where the output stands.
    pub(super) fn block_entry(&mut self, entry: Fresh<'_>, column: usize) {
        let Some(key) = entry.key else {
            self.push("-");
            return self.block_value(entry.value, entry.model, After::Dash(column), "", "");
        };
        let key = self.key(key, entry.key_model, Context::Block);
        if key.len() > LONGEST_IMPLICIT_KEY {
            self.out.extend(["? ", &key]);
            self.new_line(column);
        } else {
            self.push(&key);
        }
        self.push(":");
        self.block_value(entry.value, entry.model, After::Colon(column), "", "");
    }

    pub(super) fn block_entries(&mut self, value: &Value, model: Option<Node<'_>>, column: usize) {
        for (position, entry) in self.entries(value, model).into_iter().enumerate() {
            if position > 0 {
                self.new_line(column);
            }
            self.block_entry(entry, column);
        }
    }

    /// Writes what follows a colon or dash. `properties` and `comment` bring their own leading blanks.
    pub(super) fn block_value(
        &mut self,
        value: &Value,
        model: Option<Node<'_>>,
        after: After,
        properties: &str,
        comment: &str,
    ) {
        let (tag, untagged) = self.split_tag(value);
        let (tagged, value) = (value, &*untagged);
        let Style { map_indent, list_indent, dash_width, .. } = self.style;
        let (parent, indent, blanks) = match after {
            After::Colon(column) => (column, if value.is_array() { list_indent } else { map_indent }, 1),
            After::Dash(column) => (column, dash_width, dash_width - 1),
        };
        self.push(properties);
        let shape = self.shape(value, model);
        if let (Some(tag), Shape::BlockScalar(_) | Shape::BlockCollection) = (tag, &shape) {
            self.out.extend([" ", tag]);
        }
        match shape {
            Shape::Inline => {
                self.spaces(blanks);
                self.inline(tagged, model, Context::Block, None);
                self.push(comment);
            }
            Shape::BlockScalar(text) => {
                self.spaces(blanks);
                self.block_scalar(text, model, parent, indent, comment);
            }
            Shape::BlockCollection => {
                if matches!(after, After::Dash(_)) && properties.is_empty() && tag.is_none() && comment.is_empty() {
                    self.spaces(blanks);
                } else {
                    self.push(comment);
                    self.new_line(parent + indent);
                }
                self.block_entries(value, model, parent + indent);
            }
        }
    }

    fn block_scalar(&mut self, text: &str, model: Option<Node<'_>>, parent: usize, indent: usize, comment: &str) {
        // Staying at the old column keeps the lines that did not change out of a diff.
        let old_indent = model.and_then(content_column).and_then(|column| column.checked_sub(parent));
        let mut indent = old_indent.filter(|&indent| indent > 0).unwrap_or(indent);
        let body = text.strip_suffix('\n').unwrap_or(text);
        let was_folded = model.is_some_and(|it| it.source.bytes().byte(it.resolved().span().start) == Some(b'>'));
        self.push(if was_folded && !body.contains('\n') { ">" } else { "|" });
        if body.trim_start_matches('\n').starts_with(' ') {
            indent = indent.min(9);
            self.push(&indent.to_string());
        }
        self.push(match text.len() - text.trim_end_matches('\n').len() {
            0 => "-",
            1 => "",
            _ => "+",
        });
        self.push(comment);
        for line in body.split('\n') {
            self.new_line(if line.is_empty() { 0 } else { parent + indent });
            self.push(line);
        }
        let is_new = model.is_none_or(|model| model.kind() != NodeKind::BlockScalar);
        self.awaits_break = text.ends_with('\n').then_some(AwaitsBreak { end: self.out.len(), is_new });
    }

    /// Writes a scalar or a flow collection. Indented JSON is spread over lines if its line's `margin` is given.
    pub(super) fn inline(&mut self, value: &Value, model: Option<Node<'_>>, context: Context, margin: Option<&str>) {
        let (tag, untagged) = self.split_tag(value);
        let value = &*untagged;
        self.out.extend(tag.into_iter().flat_map(|tag| [tag, " "]));
        if let Some(text) = self.bare_text(value) {
            let is_placeholder = self.dialect == Dialect::Json && text.parse::<serde_json::Number>().is_err();
            return if is_placeholder { self.push(&value.to_string()) } else { self.push(text) };
        }
        let model = model.filter(|it| tag.is_none() || it.resolved().kind() != NodeKind::Plain);
        let spelling = model.filter(|it| it.equals(value, self.dialect)).and_then(|it| plain_spelling(it, context));
        match (spelling, value) {
            (Some(spelling), _) => self.push(spelling),
            (_, Value::Null | Value::Bool(_)) => self.push(&value.to_string()),
            (_, Value::Number(number)) => self.push(&quoting::number(number)),
            (_, Value::String(text)) => self.push(&self.quoted_like(text, self.quote_of(text, tag), model, context)),
            (_, Value::Array(_)) => self.flow_collection(["[", "]"], self.entries(value, model), margin),
            (_, Value::Object(_)) => self.flow_collection(["{", "}"], self.entries(value, model), margin),
        }
    }

    fn flow_collection(&mut self, [open, close]: [&str; 2], entries: Vec<Fresh<'_>>, margin: Option<&str>) {
        let Style { line_break, json, .. } = self.style;
        let margins = margin.zip(json.and_then(|json| json.indent)).filter(|_| !entries.is_empty());
        let inner = margins.map(|(margin, indent)| format!("{margin}{indent}"));
        self.push(open);
        for (position, entry) in entries.into_iter().enumerate() {
            let (comma, space) = if position == 0 { ("", "") } else { (",", self.style.flow_space()) };
            match &inner {
                Some(inner) => self.out.extend([comma, line_break, inner]),
                None => self.out.extend([comma, space]),
            }
            self.flow_entry(entry, inner.as_deref());
        }
        if let Some((margin, _)) = margins {
            self.out.extend([line_break, margin]);
        }
        self.push(close);
    }

    pub(super) fn flow_entry(&mut self, entry: Fresh<'_>, margin: Option<&str>) {
        if let Some(key) = entry.key {
            let key = self.key(key, entry.key_model, Context::Flow);
            let explicit = if key.len() > LONGEST_IMPLICIT_KEY && self.style.json.is_none() { "? " } else { "" };
            self.out.extend([explicit, &key, ":", self.style.flow_space()]);
        }
        self.inline(entry.value, entry.model, Context::Flow, margin);
    }

    /// A key's text. Its model, if it has one, is a key of the same name.
    pub(super) fn key(&self, name: &str, model: Option<Node<'_>>, context: Context) -> String {
        let spelling = model.and_then(|model| plain_spelling(model, context)).filter(|&spelling| spelling != "<<");
        let quote = self.style.quotes.keys.get(name).copied().filter(|_| model.is_none());
        spelling.map_or_else(|| self.quoted_like(name, quote, model, context), str::to_owned)
    }

    /// The quotes that a string's author gave it, if it is still a string with them.
    fn quote_of(&self, text: &str, tag: Option<&str>) -> Option<Quote> {
        let noted = self.packed_quotes.of(text).or_else(|| self.style.quotes.values.get(text).copied());
        let needs_quotes = tag.is_some() || (self.dialect.keeps_spelling() && depends_on_quotes(text));
        if needs_quotes && noted.is_none_or(|quote| quote == Quote::None) { Some(Quote::Any) } else { noted }
    }

    /// The author's quotes come before the model's.
    fn quoted_like(&self, text: &str, quote: Option<Quote>, model: Option<Node<'_>>, context: Context) -> String {
        match (quote, model.map(|model| model.resolved().kind())) {
            _ if self.style.json.is_some() => quoting::double_quoted(text),
            (Some(Quote::Single), _) | (None | Some(Quote::None | Quote::Any), Some(NodeKind::SingleQuoted))
                if quoting::can_be_single_quoted(text) =>
            {
                quoting::single_quoted(text)
            }
            (Some(Quote::Double), _) | (_, Some(NodeKind::DoubleQuoted)) => quoting::double_quoted(text),
            (Some(Quote::Any | Quote::Single), _) => quoting::double_quoted(text),
            (Some(Quote::None), _) if self.dialect.keeps_spelling() && quoting::fits_plain(text, context) => {
                text.to_owned()
            }
            _ if quoting::can_be_plain(text, context) => text.to_owned(),
            _ => quoting::double_quoted(text),
        }
    }

    /// A collection's entries, each with its counterpart in the model.
    fn entries<'v>(&self, value: &'v Value, model: Option<Node<'v>>) -> Vec<Fresh<'v>> {
        match value {
            Value::Array(values) => {
                let models: Vec<_> = model.into_iter().flat_map(Node::elements).collect();
                let paired = values.iter().zip(pair(&models, values, self.dialect));
                let model = |place: Option<usize>| models.get(place?).copied();
                paired.map(|(value, place)| Fresh { model: model(place), ..Fresh::new(None, value) }).collect()
            }
            Value::Object(map) => {
                let fields = model.into_iter().flat_map(|model| model.fields(self.dialect));
                let models: HashMap<_, _> = fields.map(|field| (field.name, (field.key, field.value))).collect();
                let entry = |(key, value): (&'v String, &'v Value)| {
                    let (key_model, model) = models.get(key.as_str()).copied().unzip();
                    Fresh { key: Some(key), value, key_model, model }
                };
                map.iter().map(entry).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The text of a plain scalar, if it can be written again as it is.
fn plain_spelling(model: Node<'_>, context: Context) -> Option<&str> {
    let slot = model.resolved().slot();
    let is_one_line = (slot.kind, slot.tag, slot.link) == (NodeKind::Plain, Tag::None, 0);
    model.scalar().filter(|text| is_one_line && context.allows_in_plain(text))
}

/// The column at which a block scalar's lines stand.
fn content_column(node: Node<'_>) -> Option<usize> {
    let spaces = |line: &str| (!line.trim().is_empty()).then(|| line.len() - line.trim_start_matches(' ').len());
    let written = node.source.bytes().slice(node.span());
    let written = written.lines().skip(1).find_map(spaces).filter(|_| node.kind() == NodeKind::BlockScalar)?;
    written.checked_sub(node.scalar()?.lines().find_map(spaces)?)
}
