//! The operations on a list whose elements are each known by one field, such as `name`.
//!
//! An element of `env` or `volumes` is edited by its key. It can be removed, moved or given a neighbour only by its
//! index, which is then counted from the end and stands behind a test of its name.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::guards::{add, has_length, join, remove, test};
use super::patterns::{name_line, name_pattern, twice};
use super::program::Program;
use super::repeats::may_repeat;
use super::stated::{PatchPlace, Stated};
use crate::schema::{ListRule, Matching, SchemaTrust};
use crate::value::identity::ListIdentity;

/// Writes the operations inside an element, given its old and its new value and the list's key.
pub(super) type ElementEdit = fn(&mut Program, &PatchPlace<'_>, [&Value; 2], &str);

pub(super) struct NamedList<'a> {
    place: &'a PatchPlace<'a>,
    key: &'a str,
    old: &'a [Value],
    new: &'a [Value],
    /// The names that the edit adds or looks for, and the base lacks.
    absent: Vec<&'a Value>,
    finding: ElementFinding,
    puts_listed_first: bool,
    /// The names of the elements as the operations so far leave them.
    current: Vec<&'a Value>,
    tested: HashSet<&'a Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ElementFinding {
    ByKey,
    ByIndex,
    /// By index, in a list that must have just the elements that it has today.
    InFixedList,
}

impl<'a> NamedList<'a> {
    /// `None` unless one field has another value in each element.
    pub(super) fn of(place: &'a PatchPlace<'a>, old: &'a [Value], new: &'a [Value]) -> Option<Self> {
        let (key, has_merge_key) = match place.schema.list_rule() {
            ListRule::Keyed(keys) if keys.matching == Matching::AllKeys && keys.names.len() == 1 => {
                (keys.names[0], true)
            }
            ListRule::Atomic if place.stated.merges_entries(&place.name) => {
                (ListIdentity::of(&place.name, old, new).only_key()?, false)
            }
            _ => return None,
        };
        let (old_names, new_names) = (distinct_names(old, key)?, distinct_names(new, key)?);

        let mut absent = place.stated.listed(key);
        absent.extend(&new_names);
        let mut seen: HashSet<_> = old_names.iter().copied().collect();
        absent.retain(|name| seen.insert(name));

        // `options.order` is only for lists with a merge key.
        let puts_listed_first = has_merge_key && place.stated.intent.puts_listed_first();
        let staying = |names: &[&'a Value], others: &[&'a Value]| -> Vec<&'a Value> {
            names.iter().copied().filter(|name| others.contains(name)).collect()
        };
        let is_reordered = staying(&old_names, &new_names) != staying(&new_names, &old_names);
        let has_plain_names = old_names.iter().chain(&absent).all(|name| name_pattern(name).is_some());
        // Containers seldom move, and a test of an index is far shorter.
        let can_use_keys = has_plain_names
            && place.key_path.as_ref().is_some_and(|path| path.field(key).is_some())
            && !place.schema.entry(&place.name).is_container();
        let is_fixed = place.stated.depends_on_every_element(key)
            || place.stated.intent.has_option("order", "kubectl")
            || (is_reordered && !puts_listed_first);
        let finding = match (is_fixed, can_use_keys) {
            (false, true) => ElementFinding::ByKey,
            (false, false) if absent.is_empty() && !may_repeat(&place.name) => ElementFinding::ByIndex,
            _ => ElementFinding::InFixedList,
        };
        Some(Self {
            place,
            key,
            old,
            new,
            absent,
            finding,
            puts_listed_first,
            current: old_names,
            tested: HashSet::new(),
        })
    }

    /// Whether `make` can serve a base that has no such list today, and may gain one.
    pub(super) fn can_be_made(&self) -> bool {
        self.finding == ElementFinding::ByKey && !self.new.is_empty() && !Program::is_taken_out(&self.place.path)
    }

    pub(super) fn make(self, program: &mut Program, edit: ElementEdit) {
        program.make_list(&self.place.path, self.key);
        self.write(program, edit);
    }

    pub(super) fn write(mut self, program: &mut Program, edit: ElementEdit) {
        match self.finding {
            ElementFinding::ByKey => self.forbid_namesakes(program),
            ElementFinding::ByIndex => {}
            ElementFinding::InFixedList => {
                (0..self.old.len()).for_each(|index| self.test(program, index));
                program.operations.extend(has_length(&self.place.path, self.old.len()));
            }
        }
        let (key, new) = (self.key, self.new);
        let counterpart = |old: &Value| new.iter().find(|element| element[key] == old[key]);
        for (index, old) in self.old.iter().enumerate() {
            if let Some(new) = counterpart(old).filter(|new| *new != old || !self.stated(index).is_silent()) {
                self.change(program, index, new, edit);
            }
        }
        for (index, _) in self.old.iter().enumerate().rev().filter(|(_, old)| counterpart(old).is_none()) {
            self.test(program, index);
            program.operations.push(remove(&self.path(index)));
            self.current.remove(index);
        }
        (0..new.len()).for_each(|index| self.arrange(program, index));
    }

    /// What the edit says of an element of the base.
    fn stated(&self, index: usize) -> Stated<'a> {
        self.place.stated.element(index, self.old.len(), &self.old[index], self.key)
    }

    /// We would merge into an element that the base gains, and change only the last of two with one name.
    fn forbid_namesakes(&self, program: &mut Program) {
        let line = |name: &Value| name_line(self.key, name);
        let mut patterns: Vec<_> = self.absent.iter().copied().filter_map(line).collect();
        if self.place.schema.trust() != SchemaTrust::Builtin || may_repeat(&self.place.name) {
            let edited = (0..self.old.len()).filter(|index| !self.stated(*index).is_silent());
            let lines = edited.filter_map(|index| line(&self.old[index][self.key]));
            patterns.extend(lines.map(|line| twice(&line)));
        }
        if !patterns.is_empty() {
            program.forbid(&self.place.path, 0, &patterns);
        }
    }

    fn path(&self, index: usize) -> String {
        match self.finding {
            ElementFinding::ByKey => format!("{}/-{}", self.place.path, self.current.len() - index),
            _ => format!("{}/{index}", self.place.path),
        }
    }

    fn name_test(&mut self, index: usize) -> Option<Value> {
        let name = self.current[index];
        self.tested.insert(name).then(|| test(&join(&self.path(index), self.key), name))
    }

    fn test(&mut self, program: &mut Program, index: usize) {
        program.operations.extend(self.name_test(index));
    }

    fn change(&mut self, program: &mut Program, index: usize, new: &Value, edit: ElementEdit) {
        let old = &self.old[index];
        let key_path = self.place.key_path.as_ref().and_then(|it| it.element(self.key, &old[self.key]));
        let (first_operation, taken_before) = (program.operations.len(), program.taken_count());
        let path = match &key_path {
            Some(key_path) if self.finding == ElementFinding::ByKey => program.take_out(key_path),
            _ => self.path(index),
        };
        let (stated, schema) = (self.stated(index), self.place.schema.entry(&self.place.name));
        edit(program, &PatchPlace { path, name: String::new(), key_path, stated, schema }, [old, new], self.key);

        let in_place = self.path(index);
        let uses_index = program.operations[first_operation..].iter().any(|operation| {
            ["from", "path"].iter().any(|key| operation[key].as_str().is_some_and(|path| path.starts_with(&in_place)))
        });
        // Taking out an element, or one inside it, already fails if it is gone.
        if (uses_index || program.taken_count() == taken_before)
            && let Some(test) = self.name_test(index)
        {
            program.operations.insert(first_operation, test);
        }
    }

    /// Brings the new list's element with this index to its place. Those before it are in theirs.
    fn arrange(&mut self, program: &mut Program, index: usize) {
        let (element, list) = (&self.new[index], &self.place.path);
        let (name, from_start) = (&element[self.key], format!("{list}/{index}"));
        let is_listed = !self.place.stated.element(index, self.new.len(), element, self.key).is_silent();
        let goes_first = self.puts_listed_first && is_listed;

        if let Some(position) = self.current.iter().position(|current| *current == name) {
            if position == index && !goes_first {
                return;
            }
            self.test(program, position);
            if self.path(position) != from_start {
                program.operations.push(json!({"op": "move", "from": self.path(position), "path": from_start}));
            }
            self.current.remove(position);
        } else if !goes_first && index == self.current.len() {
            program.operations.push(add(&join(list, "-"), element));
        } else if !goes_first && self.finding == ElementFinding::ByKey {
            // It goes directly before the next element that the patch lists. For `add`, -1 is the place after the last.
            self.test(program, index);
            program.operations.push(add(&format!("{list}/-{}", self.current.len() - index + 1), element));
        } else {
            program.operations.push(add(&from_start, element));
        }
        self.tested.insert(name);
        self.current.insert(index, name);
    }
}

fn distinct_names<'a>(list: &'a [Value], key: &str) -> Option<Vec<&'a Value>> {
    let mut seen = HashSet::new();
    list.iter().map(|element| element.get(key).filter(|name| seen.insert(*name))).collect()
}
