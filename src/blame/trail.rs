//! The history of each field of one resource, and how a step of the build adds to it.

use indexmap::IndexMap;
use serde_json::Value;

use super::pairing::pair;
use super::writes::{Effect, Write, Writes, is_same_scalar};
use crate::diagnostics::Location;
use crate::value::identity::ListIdentity;
use crate::value::{FieldPath, Segment};

/// One value that a field had.
#[derive(Clone)]
pub(crate) struct Assignment {
    /// `None` where the field was removed.
    pub(crate) value: Option<Value>,
    /// `None` if the line is not known.
    pub(crate) location: Option<Location>,
    /// Whether the value was copied from a Secret.
    pub(super) is_secret: bool,
}

/// A tree in the shape of a resource, which also keeps the fields that are gone.
#[derive(Clone, Default)]
pub(super) struct Trail {
    /// Where a map or a list was first written.
    pub(super) start: Option<Location>,
    /// The values of a scalar or of an empty map or list, and each removal of any field. The oldest comes first.
    pub(super) history: Vec<Assignment>,
    pub(super) fields: IndexMap<String, Trail>,
    /// One for each entry that the list has now.
    pub(super) entries: Vec<Trail>,
    /// The entries that the list has lost, each with its last value.
    pub(super) dropped: Vec<(Value, Trail)>,
}

/// A change that none of a step's writes accounts for.
pub(super) struct Change<'a> {
    /// As findings write it.
    pub(super) path: &'a FieldPath,
    pub(super) old: Option<&'a Value>,
    pub(super) new: Option<&'a Value>,
}

pub(super) enum Cause {
    Written(Write),
    /// kustomize has only completed the value, as it does with the name in a reference. The field keeps its line.
    Completed {
        is_secret: bool,
    },
}

impl Cause {
    pub(super) fn at(location: impl Into<Option<Location>>) -> Self {
        Self::Written(Write::at(location))
    }
}

/// A resource at some point of the build.
#[derive(Clone, Default)]
pub(super) struct Traced {
    /// `None` before it is made, and once it is deleted.
    pub(super) value: Option<Value>,
    pub(super) trail: Trail,
}

impl Traced {
    /// Records a step that leaves the resource as `new`.
    pub(super) fn advance(&mut self, new: Option<Value>, writes: &Writes, explain: &dyn Fn(&Change<'_>) -> Cause) {
        let new = new.map(without_empty_annotations);
        let mut walk = Walk { path: FieldPath::default(), explain };
        let writes = Some(writes).filter(|writes| !writes.is_empty() || writes.shift.is_some());
        walk.visit(&mut self.trail, self.value.as_ref(), new.as_ref(), writes, None);
        self.value = new;
    }

    pub(super) fn is(&self, value: &Value) -> bool {
        self.value == Some(without_empty_annotations(value.clone()))
    }
}

/// kustomize's own annotations leave an empty map behind when they are set aside.
fn without_empty_annotations(mut resource: Value) -> Value {
    if let Some(Value::Object(metadata)) = resource.get_mut("metadata") {
        metadata.retain(|key, value| key != "annotations" || value.as_object().is_some_and(|map| !map.is_empty()));
    }
    resource
}

/// Whether a value has no fields and no entries.
pub(crate) fn is_leaf(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.is_empty(),
        Value::Array(list) => list.is_empty(),
        _ => true,
    }
}

pub(super) fn entries_of(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

struct Walk<'a> {
    path: FieldPath,
    explain: &'a dyn Fn(&Change<'_>) -> Cause,
}

impl Walk<'_> {
    /// `inherited` is a write further up that sets all below it.
    fn visit(
        &mut self,
        trail: &mut Trail,
        old: Option<&Value>,
        new: Option<&Value>,
        writes: Option<&Writes>,
        inherited: Option<&Write>,
    ) {
        let Some(new) = new else {
            if let Some(old) = old {
                let cause = inherited.cloned().map_or_else(|| self.cause(Some(old), None), Cause::Written);
                trail.remove(old, &if let Cause::Written(write) = cause { write.location } else { None });
            }
            return;
        };
        if writes.is_none() && inherited.is_none() && old == Some(new) {
            return;
        }
        let write = writes.and_then(|writes| writes.own.as_ref()).or(inherited);
        let inherited = write.filter(|write| write.effect == Effect::SetsAll);
        self.visit_fields(trail, old, new, writes, inherited);
        self.visit_entries(trail, entries_of(old), entries_of(Some(new)), writes, inherited);

        if is_leaf(new) {
            self.assign(trail, old, new, write);
        } else if old.is_none_or(is_leaf) {
            let first_child = trail.fields.values().chain(&trail.entries).find_map(Trail::location);
            trail.start = write.and_then(|write| write.location.clone()).or(first_child);
        }
    }

    fn cause(&self, old: Option<&Value>, new: Option<&Value>) -> Cause {
        (self.explain)(&Change { path: &self.path, old, new })
    }

    fn assign(&self, trail: &mut Trail, old: Option<&Value>, new: &Value, write: Option<&Write>) {
        let is_same = old.is_some_and(|old| is_same_scalar(old, new));
        let cause = match write {
            Some(write) if !(is_same && write.effect == Effect::Names) => Cause::Written(write.clone()),
            _ if is_same => Cause::Completed { is_secret: false },
            _ => self.cause(old, Some(new)),
        };
        let value = Some(new.clone());
        match (cause, trail.history.last_mut().filter(|_| old.is_some_and(is_leaf))) {
            (Cause::Completed { is_secret }, Some(last)) => {
                last.value = value;
                last.is_secret |= is_secret;
            }
            (Cause::Completed { is_secret }, None) => {
                trail.history.push(Assignment { value, location: None, is_secret })
            }
            (Cause::Written(Write { location, is_secret, earlier, .. }), _) => {
                let assignment = |(value, line)| Assignment { value: Some(value), location: Some(line), is_secret };
                trail.history.extend(earlier.into_iter().map(assignment));
                trail.history.push(Assignment { value, location, is_secret });
            }
        }
    }

    fn visit_fields(
        &mut self,
        trail: &mut Trail,
        old: Option<&Value>,
        new: &Value,
        writes: Option<&Writes>,
        inherited: Option<&Write>,
    ) {
        let (old, new) = (old.and_then(Value::as_object), new.as_object());
        let gone =
            old.into_iter().flat_map(|map| map.keys()).filter(|key| new.is_none_or(|map| !map.contains_key(*key)));
        for key in new.into_iter().flat_map(|map| map.keys()).chain(gone) {
            let step = Segment::key(key);
            let writes = writes.and_then(|writes| writes.child(&step));
            let (old, new) = (old.and_then(|map| map.get(key)), new.and_then(|map| map.get(key)));
            self.path.0.push(step);
            self.visit(trail.fields.entry(key.clone()).or_default(), old, new, writes, inherited);
            self.path.0.pop();
        }
    }

    fn visit_entries(
        &mut self,
        trail: &mut Trail,
        old: &[Value],
        new: &[Value],
        writes: Option<&Writes>,
        inherited: Option<&Write>,
    ) {
        if old.is_empty() && new.is_empty() {
            return;
        }
        let name = self.path.last_key().to_owned();
        let namer = ListIdentity::of(&name, old, new).namer(old, new);
        let mut earlier: Vec<Option<Trail>> = std::mem::take(&mut trail.entries).into_iter().map(Some).collect();

        for (index, (entry, counterpart)) in new.iter().zip(pair(&name, old, new, writes)).enumerate() {
            let kept = counterpart.and_then(|at| earlier.get_mut(at)?.take());
            let mut child = kept.or_else(|| trail.take_dropped(&name, entry)).unwrap_or_default();
            let writes = writes.and_then(|writes| writes.child(&Segment::Index(index)));
            self.path.0.push(namer.segment(entry, None, index));
            self.visit(&mut child, counterpart.map(|at| &old[at]), Some(entry), writes, inherited);
            self.path.0.pop();
            trail.entries.push(child);
        }
        for (index, (entry, child)) in old.iter().zip(earlier).enumerate() {
            let Some(mut child) = child else { continue };
            self.path.0.push(namer.segment(entry, None, index));
            self.visit(&mut child, Some(entry), None, None, inherited);
            self.path.0.pop();
            trail.dropped.push((entry.clone(), child));
        }
    }
}

impl Trail {
    /// The line of a scalar's value, of a removal, or else of the start of a map or a list.
    pub(super) fn location(&self) -> Option<Location> {
        let has_parts = !self.entries.is_empty() || self.fields.values().any(|field| !field.is_gone());
        if has_parts { self.start.clone() } else { self.history.last()?.location.clone() }
    }

    pub(super) fn is_gone(&self) -> bool {
        let was_removed = self.history.last().is_some_and(|last| last.value.is_none());
        was_removed && self.entries.is_empty() && self.fields.values().all(Self::is_gone)
    }

    pub(super) fn child(&self, step: &Segment) -> Option<&Self> {
        match step {
            Segment::Key(key) => self.fields.get(key),
            Segment::Index(index) => self.entries.get(*index),
            Segment::Element { .. } => None,
        }
    }

    /// Adds writes that give a copy of `value`, which is this field's, the lines that it has here.
    pub(super) fn copy_into(&self, writes: &mut Writes, value: &Value) {
        let is_secret = is_leaf(value) && self.history.last().is_some_and(|last| last.is_secret);
        writes.own = Some(Write { is_secret, ..Write::at(self.location()) });
        for (key, child) in value.as_object().into_iter().flatten() {
            if let Some(trail) = self.fields.get(key) {
                trail.copy_into(writes.child_mut(Segment::key(key)), child);
            }
        }
        for (index, (entry, trail)) in entries_of(Some(value)).iter().zip(&self.entries).enumerate() {
            trail.copy_into(writes.child_mut(Segment::Index(index)), entry);
        }
    }

    fn remove(&mut self, old: &Value, location: &Option<Location>) {
        for (key, child) in old.as_object().into_iter().flatten() {
            if let Some(trail) = self.fields.get_mut(key) {
                trail.remove(child, location);
            }
        }
        for (entry, mut trail) in entries_of(Some(old)).iter().zip(std::mem::take(&mut self.entries)) {
            trail.remove(entry, location);
            self.dropped.push((entry.clone(), trail));
        }
        self.history.push(Assignment { value: None, location: location.clone(), is_secret: false });
    }

    /// An entry that comes back goes on with its history.
    fn take_dropped(&mut self, list: &str, entry: &Value) -> Option<Self> {
        let entry = std::slice::from_ref(entry);
        let is_it = |(dropped, _): &(Value, Self)| {
            let dropped = std::slice::from_ref(dropped);
            ListIdentity::of(list, dropped, entry).pair(dropped, entry)[0].is_some()
        };
        let position = self.dropped.iter().rposition(is_it)?;
        Some(self.dropped.remove(position).1)
    }
}
