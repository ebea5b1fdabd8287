//! Which entry of one list is which entry of another, and what an entry is called.
//!
//! ```yaml
//! envFrom:                       # Known by the reference and the prefix.
//! - secretRef: {name: login}     # "secretRef login" in a message, `[secretRef.name=login]` in a path.
//! ```
//!
//! A list in the table is known by the table's keys. Any other is known by `name` if each entry on both sides has a
//! different one, and else by the whole value of each entry.

mod key;
mod label;
mod likely_key;
mod table;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use serde_json::{Map, Value};

use self::key::{Key, KeyRole};
pub(crate) use self::label::plain_text;
pub(crate) use self::likely_key::likely_key;
use super::path::{FieldPath, Segment, look_up, scalar_text};

/// How many entries that share their exact keys are compared with one entry. It bounds the time for a huge list.
const MOST_CANDIDATES: usize = 1000;

/// How the entries of one list are told apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ListIdentity(&'static table::Row);

/// What the position of an entry means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryOrder {
    Free,
    /// Entries run in turn, and a new one goes last unless the patch says otherwise, as init containers do.
    Sequence,
    /// It decides what the entry does, as when the first route that matches wins.
    Decides,
}

/// The entry of the old list that an entry of the new list stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Counterpart {
    pub(crate) index: usize,
    /// Whether other entries fit as well, so that `index` is only the first of them.
    pub(crate) is_ambiguous: bool,
}

impl ListIdentity {
    /// `list` is the name of the field that holds both lists.
    pub(crate) fn of(list: &str, old: &[Value], new: &[Value]) -> Self {
        let is_named = || has_distinct("name", old) && has_distinct("name", new);
        Self(
            table::row_for(list, [old, new])
                .unwrap_or_else(|| if is_named() { &table::NAMED } else { &table::UNKNOWN }),
        )
    }

    /// Whether no field identifies an entry.
    pub(crate) fn is_whole_value(self) -> bool {
        self.0.identities.is_empty()
    }

    /// Whether entries go by their whole value only because we know nothing of the list.
    pub(crate) fn is_unknown(self) -> bool {
        std::ptr::eq(self.0, &table::UNKNOWN)
    }

    /// Whether an entry is a string `name=value`, known by its name.
    pub(crate) fn holds_assignments(self) -> bool {
        self.0.holds_assignments
    }

    pub(crate) fn order(self) -> EntryOrder {
        self.0.order
    }

    /// Whether the entry applies to everything, and `other` does not: `{}`, or a toleration without a `key`.
    pub(crate) fn is_wider(self, entry: &Value, other: &Value) -> bool {
        let narrows = |field| look_up(entry, field).is_none() && look_up(other, field).is_some();
        self.0.scope.is_some_and(narrows) || (entry.as_object().is_some_and(Map::is_empty) && entry != other)
    }

    /// The field that the entry lacks to be a new one in this list.
    pub(crate) fn missing_field(self, entry: &Value) -> Option<&'static str> {
        let has_a_key = self.0.identities.iter().any(|keys| exact_texts(keys, entry).is_some());
        if has_a_key || self.0.scope.is_some() {
            return self.0.needs.filter(|field| look_up(entry, field).is_none());
        }
        Some(self.0.identities.first()?.first()?.field).filter(|_| entry.is_object())
    }

    /// The one field by which the table knows an entry, if no other takes part and its position does not decide.
    pub(crate) fn only_key(self) -> Option<&'static str> {
        let [[key]] = self.0.identities else { return None };
        (!std::ptr::eq(self.0, &table::NAMED) && self.order() != EntryOrder::Decides).then_some(key.field)
    }

    /// For each entry of `new`, its counterpart in `old`. No entry of `old` is the counterpart of two.
    pub(crate) fn pair(self, old: &[Value], new: &[Value]) -> Vec<Option<Counterpart>> {
        let mut pairing = Pairing { old, new, is_taken: vec![false; old.len()], counterparts: vec![None; new.len()] };
        pairing.pair_by(Some, |_, _| true);
        if self.0.holds_assignments {
            pairing.pair_by(|entry| Some(entry.as_str()?.split_once('=')?.0), |_, _| true);
        }
        for keys in self.0.identities {
            let is_open = |entry: &Value| with_role(keys, KeyRole::Lacking).all(|key| key.stated(entry).is_none());
            let has_same_options = |old: &Value, new: &Value| {
                is_open(new) && with_role(keys, KeyRole::Optional).all(|key| key.text(old) == key.text(new))
            };
            let agrees = |old: &Value, new: &Value| {
                is_open(new) && with_role(keys, KeyRole::Optional).all(|key| key.agrees(old, new))
            };
            pairing.pair_by(|entry| exact_texts(keys, entry), has_same_options);
            pairing.pair_by(|entry| exact_texts(keys, entry), agrees);
        }
        pairing.counterparts
    }

    /// What a message calls the entry: `web`, `secretRef login`, `spot (NoSchedule)`, or the start of its value.
    pub(crate) fn label(self, entry: &Value) -> String {
        self.label_parts(entry).map_or_else(|| plain_text(entry), |parts| label::joined(&parts))
    }

    /// The start of the label, such as `spot`. Other entries may have it too.
    pub(crate) fn short_label(self, entry: &Value) -> Option<String> {
        self.label_parts(entry)?.into_iter().next()
    }

    fn label_parts(self, entry: &Value) -> Option<Vec<String>> {
        self.0.identities.iter().find_map(|keys| label::parts(keys, entry))
    }

    /// The text of the entry's first key, which is what a misspelling would be in.
    pub(crate) fn name_of(self, entry: &Value) -> Option<String> {
        let mut keys = self.0.identities.iter().flat_map(|keys| with_role(keys, KeyRole::Exact));
        scalar_text(keys.find_map(|key| key.stated(entry))?)
    }

    /// The keys that the entry could state to tell its counterpart from others.
    pub(crate) fn unstated_keys(self, entry: &Value) -> Vec<&'static str> {
        let keys = self.0.identities.iter().find(|keys| exact_texts(keys, entry).is_some());
        let optional = keys.into_iter().flat_map(|keys| with_role(keys, KeyRole::Optional));
        optional.filter(|key| key.stated(entry).is_none()).map(|key| key.field).collect()
    }

    /// Names the entries of both lists in a path.
    pub(crate) fn namer(self, old: &[Value], new: &[Value]) -> EntryNamer {
        let mut repeated = HashSet::new();
        for list in [old, new] {
            let mut seen = HashSet::new();
            for entry in list {
                let names: HashSet<Segment> = self.segments(entry).collect();
                repeated.extend(names.into_iter().filter(|name| !seen.insert(name.clone())));
            }
        }
        EntryNamer { identity: self, repeated }
    }

    /// A step for each key of the entry that holds a scalar.
    fn segments(self, entry: &Value) -> impl Iterator<Item = Segment> {
        let keys = self.0.identities.iter().copied().flatten().filter(|key| key.role != KeyRole::Lacking);
        keys.filter_map(|key| {
            Some(Segment::Element { key: key.field.to_owned(), value: scalar_text(key.stated(entry)?)? })
        })
    }
}

/// Chooses the step that names an entry in a path, such as `[name=web]`.
pub(crate) struct EntryNamer {
    identity: ListIdentity,
    /// The steps that fit several entries of one list.
    repeated: HashSet<Segment>,
}

impl EntryNamer {
    /// The first key that singles out the entry, and its counterpart too if one does. Failing that, its index.
    pub(crate) fn segment(&self, entry: &Value, counterpart: Option<&Value>, index: usize) -> Segment {
        let unique = || self.identity.segments(entry).filter(|step| !self.repeated.contains(step));
        let is_shared =
            |step: &Segment| counterpart.is_none_or(|it| self.identity.segments(it).any(|own| own == *step));
        unique().find(is_shared).or_else(|| unique().next()).unwrap_or(Segment::Index(index))
    }
}

impl FieldPath {
    /// The same place in `root` with each list entry named, such as `containers[name=web]` for `containers[0]`.
    pub(crate) fn by_identity(&self, root: &Value) -> Self {
        let (mut value, mut field) = (root, "");
        let segments = self.0.iter().map(|segment| match (segment, value) {
            (Segment::Index(index), Value::Array(list)) => {
                value = &value[*index];
                ListIdentity::of(field, list, &[]).namer(list, &[]).segment(value, None, *index)
            }
            (Segment::Key(key), _) => {
                (value, field) = (&value[key], key);
                segment.clone()
            }
            _ => segment.clone(),
        });
        Self(segments.collect())
    }
}

struct Pairing<'a> {
    old: &'a [Value],
    new: &'a [Value],
    is_taken: Vec<bool>,
    counterparts: Vec<Option<Counterpart>>,
}

impl<'a> Pairing<'a> {
    /// Pairs the entries that are still single, if they are in the same `group` and `fit` each other.
    fn pair_by<G: Eq + Hash>(&mut self, group: impl Fn(&'a Value) -> Option<G>, fit: impl Fn(&Value, &Value) -> bool) {
        if !self.counterparts.contains(&None) {
            return;
        }
        let mut groups: HashMap<G, VecDeque<usize>> = HashMap::new();
        for (index, entry) in self.old.iter().enumerate().filter(|(index, _)| !self.is_taken[*index]) {
            if let Some(group) = group(entry) {
                groups.entry(group).or_default().push_back(index);
            }
        }
        for (entry, counterpart) in self.new.iter().zip(&mut self.counterparts).filter(|(_, found)| found.is_none()) {
            let Some(members) = group(entry).and_then(|group| groups.get_mut(&group)) else { continue };
            let candidates = members.iter().copied().enumerate().take(MOST_CANDIDATES);
            let mut fitting = candidates.filter(|(_, index)| fit(&self.old[*index], entry));
            let Some((position, index)) = fitting.next() else { continue };
            let is_ambiguous = *entry != self.old[index] && fitting.next().is_some();
            members.remove(position);
            self.is_taken[index] = true;
            *counterpart = Some(Counterpart { index, is_ambiguous });
        }
    }
}

fn with_role(keys: &[Key], role: KeyRole) -> impl Iterator<Item = Key> {
    keys.iter().copied().filter(move |key| key.role == role)
}

/// The values of a map's exact keys, unless it has none of them.
fn exact_texts(keys: &[Key], entry: &Value) -> Option<Vec<Option<String>>> {
    let texts: Vec<Option<String>> = with_role(keys, KeyRole::Exact).map(|key| key.text(entry)).collect();
    (entry.is_object() && texts.iter().any(Option::is_some)).then_some(texts)
}

fn has_distinct(field: &str, list: &[Value]) -> bool {
    let mut seen = HashSet::new();
    list.iter().all(|entry| look_up(entry, field).and_then(scalar_text).is_some_and(|name| seen.insert(name)))
}
