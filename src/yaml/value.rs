//! The value that a node stands for.

use std::borrow::Cow;

use serde_json::{Map, Number, Value};

use super::scalar::Meaning;
use super::tree::{NodeKind, Tag};
use super::{Dialect, Error, Node, scalar};
use crate::diagnostics::Message;
use crate::value::base64;
use crate::value::spelled;

impl<'a> Node<'a> {
    /// If a map repeats a key, the last value counts.
    pub(crate) fn to_value(self, dialect: Dialect) -> Result<Value, Error> {
        let value = self.untagged_value(dialect)?;
        Ok(match self.kept_tag(dialect) {
            Some(tag) => spelled::tagged(tag, value),
            None => value,
        })
    }

    pub(super) fn kept_tag(self, dialect: Dialect) -> Option<&'a str> {
        dialect.keeps_spelling().then(|| self.tag())?
    }

    fn untagged_value(self, dialect: Dialect) -> Result<Value, Error> {
        if self.is_list() {
            return self.elements().map(|element| element.to_value(dialect)).collect();
        }
        if !self.is_map() {
            return if dialect.keeps_spelling() { self.spelled_scalar(dialect) } else { self.scalar_value(dialect) };
        }
        let mut map = Map::with_capacity(self.pairs().count());
        if self.merges() {
            self.refuse_bad_merges()?;
            for field in self.fields(dialect) {
                map.insert(field.name.into_owned(), field.value.to_value(dialect)?);
            }
        } else {
            for (key, value) in self.pairs() {
                map.insert(key.key_name(dialect).into_owned(), value.to_value(dialect)?);
            }
        }
        Ok(Value::Object(map))
    }

    /// Whether `to_value` would give `value`. Key order does not count, and to Kubernetes 1.0 is 1.
    pub(super) fn equals(self, value: &Value, dialect: Dialect) -> bool {
        if dialect.keeps_spelling() {
            return self.tag() == spelled::tag(value) && self.equals_untagged(&spelled::untagged(value), dialect);
        }
        self.equals_untagged(value, dialect)
    }

    fn equals_untagged(self, value: &Value, dialect: Dialect) -> bool {
        match value {
            Value::Array(values) => {
                self.is_list()
                    && self.elements().count() == values.len()
                    && self.elements().zip(values).all(|(element, value)| element.equals(value, dialect))
            }
            Value::Object(map) => self.is_map() && self.equals_map(map, dialect),
            _ if dialect.keeps_spelling() => {
                self.scalar().is_some() && self.spelled_scalar(dialect).is_ok_and(|own| own == *value)
            }
            Value::String(text) => {
                self.meaning(dialect) == Some(Meaning::String) && self.string(dialect).is_ok_and(|own| own == *text)
            }
            Value::Number(number) if number.is_f64() => {
                let number = number.as_f64().and_then(scalar::float_to_number);
                self.scalar_value(dialect).is_ok_and(|own| own.as_number() == number.as_ref())
            }
            _ => self.scalar().is_some() && self.scalar_value(dialect).is_ok_and(|own| own == *value),
        }
    }

    fn equals_map(self, map: &Map<String, Value>, dialect: Dialect) -> bool {
        if self.has_keys_in_order(map, dialect) {
            return self.pairs().zip(map.values()).all(|((_, own), value)| own.equals(value, dialect));
        }
        if !self.merges() && self.pairs().count() < map.len() {
            return false;
        }
        let fields = self.fields(dialect);
        fields.len() == map.len()
            && fields.iter().all(|field| map.get(&*field.name).is_some_and(|value| field.value.equals(value, dialect)))
    }

    /// The common case, which needs no hashing.
    pub(super) fn has_keys_in_order(self, map: &Map<String, Value>, dialect: Dialect) -> bool {
        !self.merges() && self.pairs().map(|(key, _)| key.key_name(dialect)).eq(map.keys().map(String::as_str))
    }

    /// Refuses a key that is spelled twice in one map, here or anywhere beneath.
    pub(crate) fn refuse_duplicate_keys(self) -> Result<(), Error> {
        self.refuse_duplicate_names(Dialect::Kustomize)
    }

    pub(super) fn refuse_duplicate_names(self, dialect: Dialect) -> Result<(), Error> {
        if self.may_repeat_a_name(dialect) {
            self.refuse_own_duplicate_names(dialect)?;
        }
        self.children()
            .filter(|child| child.is_map() || child.is_list())
            .try_for_each(|it| it.refuse_duplicate_names(dialect))
    }

    /// A quick test that settles most maps: names that differ in length or at an end are not the same.
    fn may_repeat_a_name(self, dialect: Dialect) -> bool {
        let mut seen = 0_u128;
        self.pairs().any(|(key, _)| {
            let name = key.key_name(dialect);
            let [first, last] = [name.bytes().next(), name.bytes().next_back()].map(|it| usize::from(it.unwrap_or(0)));
            let bit = 1 << ((name.len() * 31 + first * 7 + last) % 128);
            let is_seen = seen & bit != 0;
            seen |= bit;
            is_seen
        })
    }

    fn refuse_own_duplicate_names(self, dialect: Dialect) -> Result<(), Error> {
        let own = self.pairs().filter(|(key, _)| !self.merges() || !key.is_merge_key());
        let mut keys: Vec<_> = own.map(|(key, _)| (key.key_name(dialect), key)).collect();
        keys.sort_by(|(one, _), (other, _)| (one.len(), one).cmp(&(other.len(), other)));
        if let Some([(_, first), (_, again)]) = keys.array_windows().find(|[(one, _), (other, _)]| one == other) {
            let (name, first) = (again.scalar().unwrap_or_default(), first.line());
            let message = Message::new(format!("duplicate key {name:?}, first given on line {first}"), "keep only one");
            return Err(Error::new(again.line(), message));
        }
        Ok(())
    }

    fn refuse_bad_merges(self) -> Result<(), Error> {
        let merged = self.pairs().filter(|(key, _)| key.is_merge_key()).flat_map(|(_, value)| value.merge_sources());
        for source in merged {
            if !source.is_map() {
                let message = Message::new(
                    "`<<` merges something that is not a map",
                    "give it a map or a list of maps, or quote it",
                );
                return Err(Error::new(source.line(), message));
            }
            source.refuse_bad_merges()?;
        }
        Ok(())
    }

    pub(crate) fn is_null(self) -> bool {
        self.meaning(Dialect::Kustomize) == Some(Meaning::Null)
    }

    /// The name that this node gives its entry when it is a key.
    #[inline]
    pub(super) fn key_name(self, dialect: Dialect) -> Cow<'a, str> {
        let spelled = self.scalar().unwrap_or_default();
        if dialect != Dialect::Kubectl || scalar::is_surely_a_string(spelled) {
            return Cow::Borrowed(spelled);
        }
        self.meaning(dialect).and_then(scalar::kubectl_key).map_or(Cow::Borrowed(spelled), Cow::Owned)
    }

    fn meaning(self, dialect: Dialect) -> Option<Meaning> {
        let (slot, text) = (self.resolved().slot(), self.scalar()?);
        Some(match (slot.tag, slot.kind) {
            (Tag::Resolved, _) => scalar::resolve(text, Dialect::Kubectl),
            (Tag::None, NodeKind::Plain | NodeKind::Omitted) => scalar::resolve(text, dialect),
            _ => Meaning::String,
        })
    }

    fn scalar_value(self, dialect: Dialect) -> Result<Value, Error> {
        let number = match self.meaning(dialect) {
            None | Some(Meaning::Null) => return Ok(Value::Null),
            Some(Meaning::Bool(value)) => return Ok(Value::Bool(value)),
            Some(Meaning::String) => return Ok(Value::String(self.string(dialect)?.into_owned())),
            Some(Meaning::Integer(value)) => Number::from_i128(value),
            Some(Meaning::Float(value)) => scalar::float_to_number(value),
        };
        let message = Message::new(
            "found an infinite or undefined number, which JSON cannot hold",
            "quote it to make it a string",
        );
        number.map(Value::Number).ok_or_else(|| Error::new(self.line(), message))
    }

    fn string(self, dialect: Dialect) -> Result<Cow<'a, str>, Error> {
        let (node, text) = (self.resolved(), self.scalar().unwrap_or_default());
        if node.slot().tag == Tag::Binary {
            let bytes = base64::decode(text).ok_or_else(|| {
                Error::new(
                    self.line(),
                    Message::new("a `!!binary` value is not base64", "encode it, or remove the tag"),
                )
            })?;
            return Ok(Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()));
        }
        // kubectl ends the file's last line before it parses.
        let gains_break = dialect == Dialect::Kubectl && node.lacks_final_break();
        Ok(if gains_break { Cow::Owned(format!("{text}\n")) } else { Cow::Borrowed(text) })
    }

    /// Whether this is a block scalar that would end in a line break if only the text did.
    pub(super) fn lacks_final_break(self) -> bool {
        let (slot, text) = (self.slot(), self.source.bytes());
        let start = slot.span().start;
        let keeps_blank_line = || text.block_header(start).contains('+') && text.next_line(start) < text.0.len();
        slot.kind == NodeKind::BlockScalar
            && slot.span().end == text.0.len()
            && !text.block_header(start).contains('-')
            && (self.scalar() != Some("") || keeps_blank_line())
    }
}
