//! One resource of a build, with the lines behind its fields.

use serde_json::Value;

use super::trail::{Assignment, Traced, Trail, entries_of, is_leaf};
use crate::diagnostics::Location;
use crate::krm::{Identity, secrets};
use crate::value::identity::ListIdentity;
use crate::value::{FieldPath, Segment};

#[derive(Default)]
pub(crate) struct BlamedResource {
    /// As in the build's output or, if the build deletes it, as it last was.
    pub(crate) identity: Identity,
    pub(super) traced: Traced,
    pub(super) was_ever_secret: bool,
}

/// A field that a resource has, or had. It may be a map, a list, or the whole resource.
#[derive(Clone)]
pub(crate) struct Field<'a> {
    /// As findings write it.
    pub(crate) path: FieldPath,
    /// `None` if it is gone.
    pub(crate) value: Option<&'a Value>,
    /// The last value of an entry that its list has lost, by which it is named.
    last_entry: Option<&'a Value>,
    trail: &'a Trail,
    is_in_secret: bool,
}

impl BlamedResource {
    pub(crate) fn root(&self) -> Field<'_> {
        let (value, trail) = (self.traced.value.as_ref(), &self.traced.trail);
        Field { path: FieldPath::default(), value, last_entry: None, trail, is_in_secret: self.was_ever_secret }
    }

    pub(crate) fn is_deleted(&self) -> bool {
        self.traced.value.is_none()
    }

    /// An index counts in the built value. A key, or an entry's name, may also lead to a field that is gone.
    pub(crate) fn field(&self, path: &FieldPath) -> Option<Field<'_>> {
        path.0.iter().try_fold(self.root(), |field, step| field.child(step))
    }

    /// The field that a user names: as findings write it, with indexes, or with no quotes around a key that has dots.
    /// If there is none, gives the deepest field on the way and the text that is left.
    pub(crate) fn field_named<'t>(&self, name: &'t str) -> Result<Field<'_>, (Field<'_>, &'t str)> {
        self.root().find(name)
    }
}

impl<'a> Field<'a> {
    /// The line of a scalar's value, of the key of a map or a list, or of what removed the field.
    pub(crate) fn location(&self) -> Option<Location> {
        self.trail.location()
    }

    pub(crate) fn history(&self) -> &'a [Assignment] {
        &self.trail.history
    }

    /// Whether its values are a Secret's, or were copied from one.
    pub(crate) fn is_withheld(&self) -> bool {
        (self.is_in_secret && !secrets::is_public(&self.path)) || self.history().iter().any(|it| it.is_secret)
    }

    /// The fields or entries that it has now, in the order of the build's output.
    pub(crate) fn children(&self) -> Vec<Self> {
        let keys = self.value.and_then(Value::as_object).into_iter().flat_map(|map| map.keys());
        let mut children: Vec<Self> = keys.filter_map(|key| self.child(&Segment::key(key))).collect();
        let list = entries_of(self.value);
        let namer = ListIdentity::of(self.path.last_key(), list, &[]).namer(list, &[]);
        for (index, (entry, trail)) in list.iter().zip(&self.trail.entries).enumerate() {
            children.push(self.entry(namer.segment(entry, None, index), index, Some(entry), trail));
        }
        children
    }

    /// The fields or entries that it has lost. The indexes of those entries follow the ones that the list has now.
    pub(crate) fn lost_children(&self) -> Vec<Self> {
        let gone = self.trail.fields.iter().filter(|(key, _)| self.value.is_none_or(|value| value.get(key).is_none()));
        let mut children: Vec<Self> = gone.map(|(key, trail)| self.below(Segment::key(key), None, trail)).collect();
        let list: Vec<Value> = self.trail.dropped.iter().map(|(entry, _)| entry.clone()).collect();
        let namer = ListIdentity::of(self.path.last_key(), &list, &[]).namer(&list, &[]);
        for (index, (entry, trail)) in (self.trail.entries.len()..).zip(&self.trail.dropped) {
            let child = self.entry(namer.segment(entry, None, index), index, None, trail);
            children.push(Self { last_entry: Some(entry), ..child });
        }
        children
    }

    /// The fields in and below this one that have no parts: scalars, and empty maps and lists. Of a field that is gone,
    /// those that it had.
    pub(crate) fn leaves(&self) -> Vec<Self> {
        let children = match self.value {
            Some(value) if is_leaf(value) => Vec::new(),
            Some(_) => self.children(),
            None => self.lost_children(),
        };
        if children.is_empty() { vec![self.clone()] } else { children.iter().flat_map(Self::leaves).collect() }
    }

    /// As `leaves`, with those that are gone.
    pub(crate) fn leaves_ever(&self) -> Vec<Self> {
        let children = [self.children(), self.lost_children()].concat();
        let is_leaf = self.value.map_or(children.is_empty(), is_leaf);
        is_leaf.then(|| self.clone()).into_iter().chain(children.iter().flat_map(Self::leaves_ever)).collect()
    }

    /// The line that took an entry, such as a flag, out of this list, or wrote another value over it.
    pub(crate) fn location_of_removal(&self, entry: &Value) -> Option<Location> {
        if let Some((_, trail)) = self.trail.dropped.iter().rfind(|(dropped, _)| dropped == entry) {
            return trail.location();
        }
        self.trail.entries.iter().find_map(|trail| {
            let last = trail.history.iter().rposition(|assignment| assignment.value.as_ref() == Some(entry))?;
            trail.history.get(last + 1)?.location.clone()
        })
    }

    fn below(&self, step: Segment, value: Option<&'a Value>, trail: &'a Trail) -> Self {
        Self { path: self.path.join(step), value, last_entry: None, trail, is_in_secret: self.is_in_secret }
    }

    /// A path is always shown, so it names no entry by what may be a Secret's value.
    fn entry(&self, name: Segment, index: usize, value: Option<&'a Value>, trail: &'a Trail) -> Self {
        let is_nameable = !self.is_in_secret && !trail.fields.values().any(holds_secret);
        self.below(if is_nameable { name } else { Segment::Index(index) }, value, trail)
    }

    fn child(&self, step: &Segment) -> Option<Self> {
        match step {
            Segment::Key(key) => {
                Some(self.below(step.clone(), self.value.and_then(|map| map.get(key)), self.trail.fields.get(key)?))
            }
            Segment::Index(index) if self.value.is_none() => self.lost_children().into_iter().nth(*index),
            Segment::Index(index) => self.children().into_iter().nth(*index).filter(|_| !self.trail.entries.is_empty()),
            Segment::Element { .. } => {
                let is_it = |child: &Self| {
                    let entry = child.value.or(child.last_entry).cloned();
                    FieldPath(vec![step.clone()]).find(&Value::Array(entry.into_iter().collect())).is_some()
                };
                self.children().into_iter().chain(self.lost_children().into_iter().rev()).find(is_it)
            }
        }
    }

    fn find<'t>(&self, name: &'t str) -> Result<Self, (Self, &'t str)> {
        if name.is_empty() {
            return Ok(self.clone());
        }
        let mut deepest = (self.clone(), name);
        for (step, rest) in self.first_steps(name) {
            let lost = || self.lost_children().into_iter().find(|child| child.path.0.last() == Some(&step));
            match self.child(&step).or_else(lost).map(|child| child.find(rest)) {
                Some(Ok(found)) => return Ok(found),
                Some(Err(miss)) if miss.1.len() < deepest.1.len() => deepest = miss,
                _ => {}
            }
        }
        Err(deepest)
    }

    /// Each way to read the start of `name` as a step, with the text after it.
    fn first_steps<'t>(&self, name: &'t str) -> Vec<(Segment, &'t str)> {
        let is_boundary = |rest: &&str| rest.is_empty() || rest.starts_with(['.', '[']);
        let name = name.strip_prefix('.').unwrap_or(name);
        let mut steps = Vec::new();
        for key in self.trail.fields.keys() {
            let rest = name.strip_prefix(key.as_str()).or_else(|| name.strip_prefix(&format!("[{key:?}]")));
            steps.extend(rest.filter(is_boundary).map(|rest| (Segment::key(key), rest)));
        }
        let inside = name.strip_prefix('[').unwrap_or_default();
        for (end, _) in inside.match_indices(']') {
            let step = match inside[..end].split_once('=') {
                Some((key, value)) => Some(Segment::Element { key: key.to_owned(), value: value.to_owned() }),
                None => inside[..end].parse().ok().map(Segment::Index),
            };
            steps.extend(step.zip(Some(&inside[end + 1..]).filter(is_boundary)));
        }
        steps
    }
}

fn holds_secret(trail: &Trail) -> bool {
    trail.history.iter().any(|assignment| assignment.is_secret) || trail.fields.values().any(holds_secret)
}
