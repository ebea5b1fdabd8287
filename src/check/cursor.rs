//! A value inside a resource, with its schema and the way back up.

use std::iter;
use std::ops::Index;

use serde_json::Value;

use super::quantity;
use crate::schema::placeholders::is_unresolved_text;
use crate::schema::{ListRule, Schema, SchemaTrust};
use crate::value::identity::ListIdentity;
use crate::value::{FieldPath, Segment, field_of, scalar_text};

/// Each cursor borrows its parent from the stack, so walking allocates nothing and a path is built only on demand.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub(super) value: &'a Value,
    pub(super) schema: Schema<'a>,
    parent: Option<(&'a Cursor<'a>, Step<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Cursor<'a> {
    pub(super) fn root(value: &'a Value, schema: Schema<'a>) -> Self {
        Self::new(value, schema, None)
    }

    fn new(value: &'a Value, schema: Schema<'a>, parent: Option<(&'a Self, Step<'a>)>) -> Self {
        Self { value, schema: value.as_object().map_or(schema, |map| schema.recognising(map)), parent }
    }

    /// The value is null if the field is absent.
    pub(super) fn field(&'a self, key: &'a str) -> Self {
        self.entry(key, field_of(self.value, key))
    }

    fn entry(&'a self, key: &'a str, value: &'a Value) -> Self {
        Self::new(value, self.schema.field(key), Some((self, Step::Key(key))))
    }

    pub(super) fn elements(&'a self) -> impl Iterator<Item = Self> {
        let elements = self.value.as_array().into_iter().flatten().enumerate();
        elements.map(move |(index, value)| Self::new(value, self.schema.element(), Some((self, Step::Index(index)))))
    }

    /// Visits this place and all below it, in the order of the text. Loading has bounded the depth.
    pub(super) fn walk(&self, visit: &mut impl FnMut(&Cursor<'_>)) {
        visit(self);
        match self.value {
            Value::Object(map) => map.iter().for_each(|(key, value)| self.entry(key, value).walk(visit)),
            Value::Array(_) => self.elements().for_each(|element| element.walk(visit)),
            _ => {}
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.value.as_object().into_iter().flatten().map(|(key, _)| key.as_str())
    }

    /// The string in a field, unless it is empty.
    pub(super) fn text(&self, key: &str) -> Option<&'a str> {
        field_of(self.value, key).as_str().filter(|text| !text.is_empty())
    }

    /// The string in a field, unless it is empty or holds a placeholder.
    pub(super) fn known(&self, key: &str) -> Option<&'a str> {
        self.text(key).filter(|text| !is_unresolved_text(text))
    }

    pub(super) fn as_known(&self) -> Option<&'a str> {
        self.value.as_str().filter(|text| !is_unresolved_text(text))
    }

    /// Whether a field holds one of `texts`, in which `""` also stands for no value.
    pub(super) fn has(&self, key: &str, texts: &[&str]) -> bool {
        match field_of(self.value, key) {
            Value::Null => texts.contains(&""),
            value => value.as_str().is_some_and(|text| texts.contains(&text)),
        }
    }

    pub(super) fn number(&self, key: &str) -> Option<f64> {
        field_of(self.value, key).as_f64()
    }

    pub(super) fn number_or(&self, key: &str, default: f64) -> Option<f64> {
        if field_of(self.value, key).is_null() { Some(default) } else { self.number(key) }
    }

    pub(super) fn is_above(&self, key: &str, other: &str) -> bool {
        self.number(key).zip(self.number(other)).is_some_and(|(number, bound)| number > bound)
    }

    /// A quantity as text, whether or not it is written in quotes.
    pub(super) fn amount(&self) -> Option<String> {
        scalar_text(self.value)
    }

    pub(super) fn exceeds(&self, limit: &Cursor<'_>) -> bool {
        self.amount().zip(limit.amount()).is_some_and(|(amount, limit)| quantity::exceeds(&amount, &limit))
    }

    /// The value at keys with dots between them, which is null if one is absent. Nothing if something other than a
    /// map is in the way, such as a placeholder.
    pub(super) fn value_at(&self, keys: &str) -> Option<&'a Value> {
        let step = |value: &'a Value, key| (value.is_object() || value.is_null()).then(|| field_of(value, key));
        // On texts this short, a set of characters is found sooner than a lone one.
        keys.split_terminator(['.']).try_fold(self.value, step)
    }

    /// Calls `visit` with the place at keys with dots between them.
    pub(super) fn visit(&self, keys: &str, visit: &mut dyn FnMut(&Cursor<'_>)) {
        match keys.split_once(['.']) {
            Some((first, rest)) => self.field(first).visit(rest, visit),
            None if keys.is_empty() => visit(self),
            None => visit(&self.field(keys)),
        }
    }

    /// Whether this custom resource has a definition, and so is known to go to an API server.
    pub(super) fn is_defined(&self) -> bool {
        self.schema.trust() == SchemaTrust::Custom && self.schema.type_is_stated()
    }

    /// The key under which the value stands in its map.
    pub(super) fn key(&self) -> Option<&'a str> {
        match self.parent? {
            (_, Step::Key(key)) => Some(key),
            (_, Step::Index(_)) => None,
        }
    }

    pub(super) fn parent(&self) -> Option<&'a Self> {
        self.parent.map(|(parent, _)| parent)
    }

    /// This place, then each one that holds it.
    pub(super) fn ancestors(&'a self) -> impl Iterator<Item = &'a Self> {
        iter::successors(Some(self), |place| place.parent())
    }

    pub(super) fn resource(&'a self) -> &'a Self {
        self.ancestors().last().unwrap_or(self)
    }

    pub(super) fn is(&self, type_name: &str) -> bool {
        self.schema.type_name() == Some(type_name)
    }

    pub(super) fn is_held_by(&self, type_name: &str) -> bool {
        self.parent().is_some_and(|parent| parent.is(type_name))
    }

    /// Whether exactly these keys lead here from the top of the resource.
    pub(super) fn is_at(&'a self, keys: &[&'a str]) -> bool {
        self.ancestors().map(Self::key).eq(keys.iter().rev().copied().map(Some).chain([None]))
    }

    /// Whether this is in the resource's own metadata, and not in a template's.
    pub(super) fn is_in_own_metadata(&'a self) -> bool {
        self.ancestors().any(|part| part.is_at(&["metadata"]))
    }

    /// The nearest value of this built-in type that holds this one, or null.
    pub(super) fn enclosing(&'a self, type_name: &str) -> &'a Value {
        self.ancestors().find(|place| place.is(type_name)).map_or(&Value::Null, |place| place.value)
    }

    pub(super) fn path(&'a self) -> FieldPath {
        let mut segments: Vec<Segment> = self.ancestors().filter_map(Self::segment).collect();
        segments.reverse();
        FieldPath(segments)
    }

    /// The step to an entry of this list, which has no merge key.
    fn name_entry(&self, entry: &Value, index: usize) -> Segment {
        // Naming an entry takes a pass over its list, which is too slow for each fault of a huge one.
        const LONGEST_NAMED_LIST: usize = 100;
        match self.value.as_array().filter(|list| list.len() <= LONGEST_NAMED_LIST) {
            Some(list) => {
                ListIdentity::of(self.key().unwrap_or_default(), list, &[]).namer(list, &[]).segment(entry, None, index)
            }
            None => Segment::Index(index),
        }
    }

    fn segment(&self) -> Option<Segment> {
        Some(match self.parent? {
            (_, Step::Key(key)) => Segment::key(key),
            (list, Step::Index(index)) => match list.schema.list_rule() {
                ListRule::Keyed(keys) => Segment::element(self.value, &keys.names, index),
                ListRule::Atomic | ListRule::Set => list.name_entry(self.value, index),
            },
        })
    }
}

impl Index<&str> for Cursor<'_> {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        field_of(self.value, key)
    }
}
