//! Reading a node as an application might, for which tags, digits and quotes can all matter.

use std::collections::HashMap;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::scalar::Meaning;
use super::text::{is_blank, is_break};
use super::tree::{NodeKind, Tag};
use super::{Dialect, Error, Node, scalar};
use crate::diagnostics::Message;
use crate::value::spelled;
use crate::value::spelled::MARK;

impl<'a> Node<'a> {
    /// The tag as it is written. `!!map`, `!!seq` and `!!null` say nothing that the value does not.
    pub(super) fn tag(self) -> Option<&'a str> {
        let node = self.resolved();
        if matches!(node.slot().tag, Tag::None | Tag::Merge) {
            return None;
        }
        // The tree does not keep a tag's place. It stands between the node before and this one, among indicators.
        let text = node.source.bytes();
        let before = node.index().checked_sub(1).map(|index| node.source.node_at(index));
        let mut at = before.map_or(0, |it| if it.kind().is_collection() { it.span().start } else { it.span().end });
        loop {
            at = text.next_token(at);
            at = match text.byte(at)? {
                b'!' | b'&' => break,
                b'%' => text.line_end(at),
                _ => text.skip(at + 1, |byte| is_blank(byte) || is_break(byte)),
            };
        }
        Some(text.slice(text.properties(at, node.slot()).tag))
            .filter(|tag| !matches!(*tag, "!!map" | "!!seq" | "!!null"))
    }

    /// A scalar's value without its tag, in a dialect that keeps spellings.
    pub(super) fn spelled_scalar(self, dialect: Dialect) -> Result<Value, Error> {
        let text = self.scalar().unwrap_or_default();
        if dialect != Dialect::Json && text.contains(MARK) {
            return Err(Error::new(self.line(), Message::new("found the noncharacter U+FDD0", "remove it")));
        }
        if !matches!(self.resolved().kind(), NodeKind::Plain | NodeKind::Omitted) || text.contains('\n') {
            return Ok(text.into());
        }
        Ok(match scalar::resolve(text, Dialect::Kustomize) {
            _ if self.tag().is_some() => spelled::bare(text),
            Meaning::Null => Value::Null,
            _ if dialect == Dialect::Text => text.into(),
            Meaning::Bool(value) => value.into(),
            Meaning::Integer(_) | Meaning::Float(_) => spelled::number(text),
            Meaning::String if scalar::depends_on_quotes(text) => spelled::bare(text),
            Meaning::String => text.into(),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quote {
    None,
    Single,
    Double,
    /// Either of the two.
    Any,
}

/// The quotes that authors gave their strings, for when these are written somewhere else.
#[derive(Debug, Default)]
pub(crate) struct Quotes {
    pub(super) keys: HashMap<String, Quote>,
    pub(super) values: HashMap<String, Quote>,
}

impl Quotes {
    /// Notes each string in `node`, over what was noted of it before. The quotes of JSON were nobody's choice.
    pub(crate) fn note_all(&mut self, node: Node<'_>) {
        if serde_json::from_str::<IgnoredAny>(node.source.bytes().slice(node.span())).is_err() {
            self.note_beneath(node);
        }
    }

    fn note_beneath(&mut self, node: Node<'_>) {
        self.values.extend(quoted_text(node));
        for (key, value) in node.pairs() {
            self.keys.extend(quoted_text(key));
            self.note_beneath(value);
        }
        node.elements().for_each(|element| self.note_beneath(element));
    }
}

impl Node<'_> {
    /// The quotes of a plain or quoted scalar.
    pub(crate) fn quote(self) -> Option<Quote> {
        match self.resolved().kind() {
            NodeKind::Plain if self.resolved().slot().tag == Tag::None => Some(Quote::None),
            NodeKind::SingleQuoted => Some(Quote::Single),
            NodeKind::DoubleQuoted => Some(Quote::Double),
            _ => None,
        }
    }
}

fn quoted_text(node: Node<'_>) -> Option<(String, Quote)> {
    Some((node.scalar()?.to_owned(), node.quote()?))
}
