//! A value inside a resource, with its schema and the way back up.

use std::iter;
use std::ops::Index;

use serde_json::Value;

use crate::field_path::{FieldPath, Segment};
use crate::schema::{ListRule, Schema};

/// Each place borrows its parent from the stack, so walking allocates nothing and a path is built only on demand.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) value: &'a Value,
    pub(super) schema: Schema<'a>,
    parent: Option<(&'a Place<'a>, Step<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl<'a> Place<'a> {
    pub(super) fn root(value: &'a Value, schema: Schema<'a>) -> Self {
        Self::new(value, schema, None)
    }

    fn new(value: &'a Value, schema: Schema<'a>, parent: Option<(&'a Self, Step<'a>)>) -> Self {
        Self { value, schema: value.as_object().map_or(schema, |map| schema.recognising(map)), parent }
    }

    /// The value is null if the field is absent.
    pub(super) fn field(&'a self, key: &'a str) -> Self {
        self.entry(key, &self.value[key])
    }

    fn entry(&'a self, key: &'a str, value: &'a Value) -> Self {
        Self::new(value, self.schema.field(key), Some((self, Step::Key(key))))
    }

    pub(super) fn elements(&'a self) -> impl Iterator<Item = Self> {
        let elements = self.value.as_array().into_iter().flatten().enumerate();
        elements.map(move |(index, value)| Self::new(value, self.schema.element(), Some((self, Step::Index(index)))))
    }

    /// Visits this place and all below it, in the order of the text. Loading has bounded the depth.
    pub(super) fn walk(&self, visit: &mut impl FnMut(&Place<'_>)) {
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
        self.value[key].as_str().filter(|text| !text.is_empty())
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

    /// The nearest value of this built-in type that holds this one, or null.
    pub(super) fn enclosing(&'a self, type_name: &str) -> &'a Value {
        self.ancestors().find(|place| place.is(type_name)).map_or(&Value::Null, |place| place.value)
    }

    pub(super) fn path(&'a self) -> FieldPath {
        let mut segments: Vec<Segment> = self.ancestors().filter_map(Self::segment).collect();
        segments.reverse();
        FieldPath(segments)
    }

    fn segment(&self) -> Option<Segment> {
        Some(match self.parent? {
            (_, Step::Key(key)) => Segment::key(key),
            (list, Step::Index(index)) => match list.schema.list_rule() {
                ListRule::Keyed(keys) => Segment::element(self.value, &keys.names, index),
                ListRule::Atomic | ListRule::Set => Segment::Index(index),
            },
        })
    }
}

impl Index<&str> for Place<'_> {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        &self.value[key]
    }
}
