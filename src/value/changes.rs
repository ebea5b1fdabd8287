//! The fields in which two values differ.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::identity::ListIdentity;
use super::{FieldPath, Segment, spelled};

#[derive(Debug, PartialEq)]
pub(crate) struct Change<'a> {
    pub(crate) path: FieldPath,
    pub(crate) kind: ChangeKind<'a>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum ChangeKind<'a> {
    Added(&'a Value),
    Removed(&'a Value),
    Replaced { old: &'a Value, new: &'a Value },
    Reordered,
}

/// A list, and the one that a patch put in its place.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Replacement {
    pub(crate) old: Value,
    pub(crate) new: Value,
}

pub(crate) fn between<'a>(old: &'a Value, new: &'a Value) -> Vec<Change<'a>> {
    let mut finder = Finder::default();
    finder.compare(old, new);
    finder.changes
}

/// A value as JSON on one line, cut short where it is long.
pub(crate) fn brief(value: &Value) -> String {
    const MOST_CHARACTERS: usize = 200;
    let mut text = spelled::revealed(&value.to_string());
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "...");
    }
    text
}

#[derive(Default)]
struct Finder<'a> {
    path: FieldPath,
    changes: Vec<Change<'a>>,
}

impl<'a> Finder<'a> {
    fn compare(&mut self, old: &'a Value, new: &'a Value) {
        match (old, new) {
            (Value::Object(old), Value::Object(new)) => {
                for (key, value) in old {
                    self.descend(|| Segment::key(key), Some(value), new.get(key));
                }
                for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
                    self.descend(|| Segment::key(key), None, Some(value));
                }
            }
            (Value::Array(old), Value::Array(new)) => {
                let identity = ListIdentity::of(self.path.last_key(), old, new);
                if identity.is_whole_value() {
                    self.compare_by_position(old, new);
                } else {
                    self.compare_by_identity(identity, old, new);
                }
            }
            _ if old == new => {}
            _ => self.record(ChangeKind::Replaced { old, new }),
        }
    }

    fn descend(&mut self, step: impl FnOnce() -> Segment, old: Option<&'a Value>, new: Option<&'a Value>) {
        if old == new {
            return;
        }
        self.path.0.push(step());
        match (old, new) {
            (Some(old), Some(new)) => self.compare(old, new),
            (Some(old), None) => self.record(ChangeKind::Removed(old)),
            (None, Some(new)) => self.record(ChangeKind::Added(new)),
            (None, None) => {}
        }
        self.path.0.pop();
    }

    fn record(&mut self, kind: ChangeKind<'a>) {
        self.changes.push(Change { path: self.path.clone(), kind });
    }

    fn compare_by_identity(&mut self, identity: ListIdentity, old: &'a [Value], new: &'a [Value]) {
        let counterparts = identity.pair(old, new);
        let mut successors = vec![None; old.len()];
        for (position, counterpart) in counterparts.iter().enumerate() {
            if let Some(counterpart) = counterpart {
                successors[counterpart.index] = Some(position);
            }
        }
        let namer = identity.namer(old, new);
        for (index, (entry, successor)) in old.iter().zip(&successors).enumerate() {
            match *successor {
                Some(at) => self.descend(|| namer.segment(&new[at], Some(entry), at), Some(entry), Some(&new[at])),
                None => self.descend(|| namer.segment(entry, None, index), Some(entry), None),
            }
        }
        for (index, entry) in new.iter().enumerate().filter(|(index, _)| counterparts[*index].is_none()) {
            self.descend(|| namer.segment(entry, None, index), None, Some(entry));
        }
        if !successors.iter().flatten().is_sorted() {
            self.record(ChangeKind::Reordered);
        }
    }

    /// Elements that both lists have are unchanged. Of the others, two at one index are a change of one.
    fn compare_by_position(&mut self, old: &'a [Value], new: &'a [Value]) {
        let (gone, come) = (not_in(old, new), not_in(new, old));
        for index in 0..old.len().max(new.len()) {
            let side =
                |list: &'a [Value], changed: &HashSet<usize>| list.get(index).filter(|_| changed.contains(&index));
            self.descend(|| Segment::Index(index), side(old, &gone), side(new, &come));
        }
        let kept = |list: &'a [Value], changed: HashSet<usize>| {
            list.iter().enumerate().filter(move |(index, _)| !changed.contains(index)).map(|(_, element)| element)
        };
        if !kept(old, gone).eq(kept(new, come)) {
            self.record(ChangeKind::Reordered);
        }
    }
}

/// The indexes of the elements of `list` for which `other` has no equal one left.
fn not_in(list: &[Value], other: &[Value]) -> HashSet<usize> {
    let mut left: HashMap<&Value, usize> = HashMap::new();
    for element in other {
        *left.entry(element).or_default() += 1;
    }
    let mut is_taken =
        |element| left.get_mut(element).is_some_and(|count| count.checked_sub(1).map(|rest| *count = rest).is_some());
    list.iter().enumerate().filter(|(_, element)| !is_taken(*element)).map(|(index, _)| index).collect()
}
