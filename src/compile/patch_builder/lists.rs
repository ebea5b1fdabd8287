//! The operations on a list. Each index stands behind a test of what is there.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::operations::{Guards, PatchPlace, Writer, join};
use crate::schema::{ListRule, Matching, Schema};

/// The values of an element's keys.
type Name<'a> = Vec<Option<&'a Value>>;

impl Writer {
    pub(super) fn list(&mut self, place: &PatchPlace<'_>, old: &[Value], new: &[Value]) {
        if let Some(keys) = naming_keys(place.schema, old, new) {
            return NamedList { writer: self, place, keys: &keys, tested: HashSet::new() }.write(old, new);
        }
        match new.strip_prefix(old) {
            Some(added) if added.iter().eq(place.stated.appended()) && !added.is_empty() => {
                added.iter().for_each(|element| self.write("add", &join(&place.path, "-"), element));
            }
            _ if old == new && place.stated.rests_on_all() => {}
            _ => self.unnamed_list(place, old, new),
        }
    }

    /// Goes from the end, so that each index is the base's own.
    fn unnamed_list(&mut self, place: &PatchPlace<'_>, old: &[Value], new: &[Value]) {
        let is_all_tested = self.guards != Guards::Touched;
        if is_all_tested {
            self.test(&place.path, &old.into());
        }
        let path = |index: usize| format!("{}/{index}", place.path);
        let hunks = capture_diff_slices(Algorithm::Myers, old, new);
        for (tag, gone, come) in hunks.iter().rev().map(similar::DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                continue;
            }
            let is_appended = gone.is_empty() && gone.start == old.len();
            if !is_all_tested && !is_appended {
                neighbours(old, &gone).for_each(|index| self.test(&path(index), &old[index]));
            }
            // A word is named even so, or a reader would have to count.
            for index in gone.clone().filter(|index| !is_all_tested || old[*index].is_string()) {
                self.test(&path(index), &old[index]);
            }
            let replaced = gone.len().min(come.len());
            for (index, element) in gone.clone().zip(&new[come.clone()]) {
                self.replace_element(place, index, &old[index], element);
            }
            gone.clone().skip(replaced).rev().for_each(|index| self.remove(&path(index)));
            for (offset, element) in new[come].iter().enumerate().skip(replaced) {
                let path = if gone.end == old.len() { join(&place.path, "-") } else { path(gone.start + offset) };
                self.write("add", &path, element);
            }
        }
    }

    /// The old one has been tested.
    fn replace_element(&mut self, list: &PatchPlace<'_>, index: usize, old: &Value, new: &Value) {
        let place = list.element(index, old, &[]);
        let mut inner = Writer { operations: Vec::new(), guards: Guards::Covered };
        inner.value(&place, old, new);
        self.operations.append(&mut inner.operations);
    }
}

/// The elements that say what a place in a list means: both sides of a gap, or the flag before a value.
fn neighbours(list: &[Value], place: &std::ops::Range<usize>) -> impl Iterator<Item = usize> {
    let starts_with_flag = list.get(place.start).and_then(Value::as_str).is_some_and(|word| word.starts_with('-'));
    let before = place.start.checked_sub(1).filter(|_| place.is_empty() || !starts_with_flag);
    before.into_iter().chain(Some(place.start).filter(|_| place.is_empty()))
}

/// Pointers to the fields that tell the elements apart, before and after.
fn naming_keys(schema: Schema<'_>, old: &[Value], new: &[Value]) -> Option<Vec<String>> {
    let names_each = |keys: &Vec<String>| {
        [old, new].into_iter().all(|list| {
            let mut seen = HashSet::new();
            let mut names = list.iter().map(|element| name(element, keys));
            names.all(|name| name.first().is_some_and(Option::is_some) && seen.insert(name))
        })
    };
    let all_stay = |keys: &Vec<String>| old.iter().map(|it| name(it, keys)).eq(new.iter().map(|it| name(it, keys)));
    let own = match schema.list_rule() {
        ListRule::Keyed(keys) if keys.matching == Matching::MetadataName => Some(vec!["/metadata/name".to_owned()]),
        ListRule::Keyed(keys) => Some(keys.names.iter().map(|key| join("", key)).collect()),
        ListRule::Atomic | ListRule::Set => None,
    };
    let own = own.filter(names_each);
    // `name` serves a list without keys, or a port that gets another number, but only while no element comes or goes.
    let by_name = Some(vec!["/name".to_owned()]).filter(|keys| !old.is_empty() && names_each(keys) && all_stay(keys));
    own.clone().filter(all_stay).or(by_name).or(own)
}

fn name<'a>(element: &'a Value, keys: &[String]) -> Name<'a> {
    keys.iter().map(|key| element.pointer(key)).collect()
}

struct NamedList<'a> {
    writer: &'a mut Writer,
    place: &'a PatchPlace<'a>,
    keys: &'a [String],
    tested: HashSet<Name<'a>>,
}

impl<'a> NamedList<'a> {
    fn write(&mut self, old: &'a [Value], new: &'a [Value]) {
        let by_name = |list: &'a [Value]| list.iter().map(|it| (name(it, self.keys), it)).collect::<HashMap<_, _>>();
        let (old_by_name, new_by_name) = (by_name(old), by_name(new));
        for (index, element) in old.iter().enumerate() {
            if let Some(changed) = new_by_name.get(&name(element, self.keys)) {
                self.change(index, element, changed);
            }
        }

        let gains = new_by_name.keys().any(|name| !old_by_name.contains_key(name));
        let mut may_append = !self.place.stated.intent.puts_listed_first;
        let mut current: Vec<_> = old.iter().map(|element| name(element, self.keys)).collect();
        for (index, element) in old.iter().enumerate().rev() {
            if new_by_name.contains_key(&current[index]) {
                continue;
            }
            // With another key, it comes back in its place and with today's fields.
            if gains && !self.place.stated.element(index, element, self.keys).removes() {
                self.writer.test(&self.path(index), element);
                may_append = false;
            } else {
                self.test(index, &current[index]);
            }
            self.writer.remove(&self.path(index));
            current.remove(index);
        }
        self.arrange(current, new, may_append);
    }

    fn path(&self, index: usize) -> String {
        format!("{}/{index}", self.place.path)
    }

    fn test(&mut self, index: usize, name: &Name<'a>) {
        if self.tested.insert(name.clone()) {
            for (key, value) in self.keys.iter().zip(name) {
                self.writer.test(&(self.path(index) + key), value.unwrap_or(&Value::Null));
            }
        }
    }

    fn change(&mut self, index: usize, old: &'a Value, new: &'a Value) {
        let place = self.place.element(index, old, self.keys);
        let mut inner = Writer { operations: Vec::new(), guards: self.writer.guards };
        match (old, new) {
            (Value::Object(old_fields), Value::Object(new_fields))
                if !place.stated.sets(new, place.schema) && !place.stated.rests_on_all() =>
            {
                inner.map(&place, old_fields, new_fields, self.keys);
            }
            _ => inner.value(&place, old, new),
        }
        if !inner.operations.is_empty() {
            self.test(index, &name(old, self.keys));
            self.writer.operations.append(&mut inner.operations);
        }
    }

    /// Adds the new elements, and moves the others to their places.
    fn arrange(&mut self, mut current: Vec<Name<'a>>, new: &'a [Value], may_append: bool) {
        for (index, element) in new.iter().enumerate() {
            let wanted = name(element, self.keys);
            if current.get(index) == Some(&wanted) {
                continue;
            }
            let goes_first = self.place.stated.intent.puts_listed_first;
            let is_appended = index == current.len() && may_append;
            if !is_appended {
                let before = index.checked_sub(1);
                let after = Some(index).filter(|index| *index < current.len() && !goes_first);
                before.into_iter().chain(after).for_each(|neighbour| self.test(neighbour, &current[neighbour]));
            }
            match current.iter().skip(index).position(|name| *name == wanted) {
                Some(distance) => {
                    self.test(index + distance, &wanted);
                    let (from, path) = (self.path(index + distance), self.path(index));
                    self.writer.operations.push(json!({"op": "move", "from": from, "path": path}));
                    current.remove(index + distance);
                }
                None if is_appended => self.writer.write("add", &join(&self.place.path, "-"), element),
                None => self.writer.write("add", &self.path(index), element),
            }
            self.tested.insert(wanted.clone());
            current.insert(index, wanted);
        }
    }
}
