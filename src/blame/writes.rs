//! The fields that one step of a build is known to write, each with the line of its value.

use std::collections::HashMap;

use serde_json::Value;

use crate::diagnostics::Location;
use crate::krm::Document;
use crate::value::{FieldPath, Segment, scalar_text};

/// A step that writes the value which a field already has still takes the field over: a change of the older line
/// would no longer show in the build.
#[derive(Clone)]
pub(super) struct Write {
    /// `None` if the step is known and its line is not.
    pub(super) location: Option<Location>,
    pub(super) effect: Effect,
    /// Whether the value was taken from a Secret.
    pub(super) is_secret: bool,
    /// The values that the same step gave the field before this one, oldest first.
    pub(super) earlier: Vec<WrittenValue>,
}

pub(super) type WrittenValue = (Value, Location);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Sets,
    /// The step has the value only to find its target, as a patch has a container's name. It counts if it is new.
    Names,
    /// It sets the field and all below it.
    SetsAll,
}

impl Write {
    pub(super) fn at(location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), effect: Effect::Sets, is_secret: false, earlier: Vec::new() }
    }

    /// The write that ends a series of values, oldest first.
    pub(super) fn last_of(mut values: Vec<WrittenValue>) -> Option<Self> {
        let (_, location) = values.pop()?;
        Some(Self { earlier: values, ..Self::at(location) })
    }

    pub(super) fn naming(location: Location) -> Self {
        Self { effect: Effect::Names, ..Self::at(location) }
    }
}

/// The one entry by which a list grows or shrinks. Among equal entries, the values could not tell which it is.
#[derive(Clone, Copy)]
pub(super) enum Shift {
    Insertion(usize),
    Removal(usize),
}

/// A tree in the shape of the value after the step. The entries of a list go by their indexes in that value.
#[derive(Default)]
pub(super) struct Writes {
    pub(super) own: Option<Write>,
    pub(super) shift: Option<Shift>,
    children: HashMap<Segment, Writes>,
}

impl Writes {
    pub(super) fn child(&self, step: &Segment) -> Option<&Self> {
        self.children.get(step)
    }

    pub(super) fn child_mut(&mut self, step: Segment) -> &mut Self {
        self.children.entry(step).or_default()
    }

    pub(super) fn below(&mut self, path: &FieldPath) -> &mut Self {
        path.0.iter().fold(self, |writes, step| writes.child_mut(step.clone()))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.own.is_none() && self.children.is_empty()
    }

    /// Each part of `value` comes from the same part of `written`.
    pub(super) fn add_as_written(&mut self, written: &Document, value: &Value) {
        match value {
            Value::Object(map) => {
                for (key, child) in map {
                    let Some(part) = written.get(key) else { continue };
                    let writes = self.child_mut(Segment::key(key));
                    writes.add_as_written(&part, child);
                    writes.start_at_key(written, key, child);
                }
            }
            Value::Array(list) => {
                for (index, (part, entry)) in written.elements().zip(list).enumerate() {
                    self.child_mut(Segment::Index(index)).add_as_written(&part, entry);
                }
            }
            _ => {}
        }
        self.own = Some(Write::at(written.location()));
    }

    /// A map, a list or a null has no line of its own, so it gets that of its key in `parent`.
    pub(super) fn start_at_key(&mut self, parent: &Document, key: &str, value: &Value) {
        if let Some(write) = self.own.as_mut().filter(|_| scalar_text(value).is_none()) {
            write.location = Some(parent.location_of(&FieldPath::of_keys(&[key])));
        }
    }
}

/// Calls `visit` on each scalar, with its path of keys and indexes.
pub(super) fn for_each_scalar(value: &Value, visit: &mut impl FnMut(&FieldPath, &Value)) {
    fn walk(value: &Value, path: &mut FieldPath, visit: &mut impl FnMut(&FieldPath, &Value)) {
        let children: Vec<(Segment, &Value)> = match value {
            Value::Object(map) => map.iter().map(|(key, child)| (Segment::key(key), child)).collect(),
            Value::Array(list) => {
                list.iter().enumerate().map(|(index, entry)| (Segment::Index(index), entry)).collect()
            }
            scalar => return visit(path, scalar),
        };
        for (step, child) in children {
            path.0.push(step);
            walk(child, path, visit);
            path.0.pop();
        }
    }
    walk(value, &mut FieldPath::default(), visit);
}

/// Whether two scalars are one value that kustomize has respelt: `1` as `"1"`, `1.0` as `1`, a date as a time, or a
/// text that ends its patch with another line break.
pub(super) fn is_same_scalar(one: &Value, other: &Value) -> bool {
    if one == other {
        return true;
    }
    let Some((one_text, other_text)) = scalar_text(one).zip(scalar_text(other)) else { return false };
    let [one_start, other_start] =
        [&one_text, &other_text].map(|it| it.trim_end_matches('\n').trim_end_matches("T00:00:00Z"));
    one_start == other_start
        || ((one.is_f64() || other.is_f64()) && one_text.parse::<f64>().is_ok_and(|it| other_text.parse() == Ok(it)))
}
