//! `patch-drift`: a patch that has not changed does something else, because the resource under it has.
//!
//! ```yaml
//! - {op: add, path: /spec/template/spec/containers/0/args/-, value: --audit}   # The base gains a first container.
//! ```
//!
//! Each audit notes the lists that its patches depend on, and `findings` compares the notes from before and after a change.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::secrecy::HiddenTexts;
use super::values::{are_alike, at, elements, flag_name, keys};
use crate::diagnostics::{Finding, Location, Rule, Severity, listed};
use crate::krm::{Document, Identity, secrets};
use crate::kustomize::stock;
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::value::identity::ListIdentity;
use crate::value::{FieldPath, Segment, pointer_steps};
use crate::yaml::Dialect;

/// A list of a resource, as one patch found it.
#[derive(Clone)]
pub(super) struct PatchedList {
    key: Key,
    location: Location,
    path: FieldPath,
    entries: Vec<Value>,
    dependence: Dependence,
}

/// Is the same before and after a change exactly if the patch is, wherever its lines moved.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    file: Arc<str>,
    patch: Arc<Value>,
    /// Where the patch has the list, or the index.
    place: FieldPath,
    resource: Identity,
}

#[derive(Clone)]
enum Dependence {
    /// An operation's path goes through the entry at this index.
    Index(usize),
    /// The patch has a list here. These entries of the resource's list are missing from the finished build because of it.
    Stated { dropped: Vec<Value> },
}

/// One patch, applied to one resource.
pub(super) struct AppliedPatch<'a> {
    pub(super) document: &'a Document,
    /// The resource's.
    pub(super) identity: &'a Identity,
    pub(super) before: &'a Value,
    pub(super) after: &'a Value,
}

impl AppliedPatch<'_> {
    /// The lists that the patch depends on. `finished` is the resource in the finished build.
    pub(super) fn lists(&self, finished: &Value, hidden: &HiddenTexts) -> Vec<PatchedList> {
        if secrets::is_secret(self.identity) {
            return Vec::new();
        }
        let patch = Arc::new(self.document.node().to_value(Dialect::Kustomize).unwrap_or_default());
        let [mut resource, after, finished] = [self.before, self.after, finished].map(|value| hidden.masked(value));
        let mut walk = Walk { applied: self, patch: &patch, finished: &finished, lists: Vec::new() };
        if !patch.is_array() {
            walk.stated_lists(&FieldPath::default(), &FieldPath::default(), [&patch, &resource, &after]);
        }
        for (index, operation) in elements(&patch).iter().enumerate() {
            walk.operation(&FieldPath(vec![Segment::Index(index)]), operation, &resource);
            stock::apply_operation(&mut resource, operation);
        }
        walk.lists
    }
}

struct Walk<'a> {
    applied: &'a AppliedPatch<'a>,
    patch: &'a Arc<Value>,
    finished: &'a Value,
    lists: Vec<PatchedList>,
}

impl Walk<'_> {
    fn note(&mut self, place: FieldPath, path: &FieldPath, entries: &[Value], dependence: Dependence) {
        let line = if self.patch.is_array() { FieldPath(place.0[..1].to_vec()) } else { place.clone() };
        let location = self.applied.document.location_of(&line);
        let (file, resource) = (location.file.clone(), self.applied.identity.clone());
        let key = Key { file, patch: Arc::clone(self.patch), place, resource };
        self.lists.push(PatchedList { key, location, path: path.clone(), entries: entries.to_vec(), dependence });
    }

    fn operation(&mut self, place: &FieldPath, operation: &Value, resource: &Value) {
        // A `test` that reaches another entry fails the build, or else does no harm.
        if operation["op"] == "test" {
            return;
        }
        self.follow(place, operation, "from", resource);
        let (path, old) = self.follow(place, operation, "path", resource);
        if operation["op"] == "add" || operation["op"] == "replace" {
            let value = &operation["value"];
            self.stated_lists(&place.join(Segment::key("value")), &path, [value, old, value]);
        }
    }

    /// Notes each index in one of the operation's pointers. Returns where it leads, and the value that is there.
    fn follow<'v>(
        &mut self,
        place: &FieldPath,
        operation: &Value,
        pointer: &str,
        resource: &'v Value,
    ) -> (FieldPath, &'v Value) {
        let steps = pointer_steps(operation[pointer].as_str().unwrap_or_default());
        let inserts = pointer == "path" && operation["op"] != "replace" && operation["op"] != "remove";
        let (mut path, mut value) = (FieldPath::default(), resource);
        for (depth, step) in steps.iter().enumerate() {
            let Value::Array(entries) = value else {
                (path, value) = (path.join(Segment::key(step)), &value[step]);
                continue;
            };
            let is_insertion = inserts && depth + 1 == steps.len();
            let Some(index) = step.parse().ok().filter(|index| *index < entries.len() && !is_insertion) else {
                return (path, &Value::Null);
            };
            self.note(
                place.join(Segment::key(pointer)).join(Segment::Index(depth)),
                &path,
                entries,
                Dependence::Index(index),
            );
            (path, value) = (path.join(segment_of(&path, entries, index)), &entries[index]);
        }
        (path, value)
    }

    /// `place` is where the patch has `stated`, and `path` where the resource has `before` and `after`.
    fn stated_lists(&mut self, place: &FieldPath, path: &FieldPath, [stated, before, after]: [&Value; 3]) {
        for key in keys(stated) {
            let step = Segment::key(key);
            self.stated_lists(&place.join(step.clone()), &path.join(step), [&stated[key], &before[key], &after[key]]);
        }
        let stated = elements(stated);
        // An empty list says that whatever the base has should go.
        if stated.is_empty() {
            return;
        }
        let (before, after) = (elements(before), elements(after));
        let is_marker = |entry: &&Value| entry[PATCH_DIRECTIVE] == "replace" && keys(entry).count() == 1;
        let replacement: Value = stated.iter().filter(|entry| !is_marker(entry)).cloned().collect();
        let mut dropped = Vec::new();
        if are_alike(&replacement, &after.into()) {
            dropped = missing_from(path, after, before);
            dropped = missing_from(path, elements(at(self.finished, path)), &dropped);
        }
        self.note(place.clone(), path, before, Dependence::Stated { dropped });

        let [in_before, in_after] = [before, after].map(|list| counterparts(path, list, stated));
        for (index, entry) in stated.iter().enumerate().filter(|(_, entry)| entry.is_object()) {
            let Some(now) = in_after[index] else { continue };
            let old = in_before[index].map_or(&Value::Null, |position| &before[position]);
            let inner = path.join(segment_of(path, after, now));
            self.stated_lists(&place.join(Segment::Index(index)), &inner, [entry, old, &after[now]]);
        }
    }
}

/// `earlier` and `later` are the notes of one deployment, before and after the change.
pub(super) fn findings(earlier: &[PatchedList], later: &[PatchedList]) -> Vec<Finding> {
    // A key occurs twice if a build uses the patch's layer twice.
    let mut waiting: HashMap<&Key, Vec<&PatchedList>> = HashMap::new();
    earlier.iter().rev().for_each(|list| waiting.entry(&list.key).or_default().push(list));
    let mut findings: Vec<Finding> = Vec::new();
    for list in later {
        let Some(old) = waiting.get_mut(&list.key).and_then(Vec::pop) else { continue };
        // Once an index leads to another entry, all that lies below it differs too.
        let follows_from =
            |found: &Finding| found.location.as_ref() == Some(&list.location) && list.path.0.starts_with(&found.path.0);
        if old.entries != list.entries && !findings.last().is_some_and(follows_from) {
            let found = list.drift_from(&old.entries);
            findings.extend(
                found.map(|it| it.field(list.path.clone()).at(list.location.clone()).about(&list.key.resource)),
            );
        }
    }
    findings
}

impl PatchedList {
    fn drift_from(&self, old: &[Value]) -> Option<Finding> {
        match &self.dependence {
            Dependence::Index(index) => self.turned_index(old, *index),
            Dependence::Stated { dropped } => self.dropped_gain(old, dropped),
        }
    }

    fn turned_index(&self, old: &[Value], index: usize) -> Option<Finding> {
        let (path, new) = (&self.path, &self.entries);
        let (meant, reached) = (old.get(index)?, &new[index]);
        let pairs = counterparts(path, old, new);
        let moved_to = pairs.iter().position(|counterpart| *counterpart == Some(index));
        let is_edited_in_place = moved_to.is_none() && pairs[index].is_none() && !self.has_identity(old, meant);
        if moved_to == Some(index) || meant == reached || is_edited_in_place {
            return None;
        }
        let (meant, reached) = (name_of(path, old, index), name_of(path, new, index));
        let text = format!("the index {index} now reaches {reached}, and before this change it reached {meant}");
        let help = match moved_to {
            Some(moved_to) => format!("to go on patching {meant}, change the index to {moved_to}"),
            None => format!("{meant} is gone: remove the operation, unless it is meant for {reached} too"),
        };
        Some(Finding::new(Severity::Warning, Rule::PatchDrift, text).help(help))
    }

    fn dropped_gain(&self, old: &[Value], dropped: &[Value]) -> Option<Finding> {
        let (path, new) = (&self.path, &self.entries);
        let pairs = counterparts(path, old, new);
        let is_gained =
            |index: &usize| pairs[*index].is_none() && (new.len() > old.len() || self.has_identity(old, &new[*index]));
        let mut lost: Vec<_> =
            (0..new.len()).filter(is_gained).filter(|index| dropped.contains(&new[*index])).collect();
        // The word after a flag may be its value, which needs no mention.
        if lost.iter().any(|index| flag_name(&new[*index]).is_some()) {
            lost.retain(|index| flag_name(&new[*index]).is_some());
        }
        if lost.is_empty() {
            return None;
        }
        let names = listed(lost.into_iter().map(|index| name_of(path, new, index)));
        let text = format!("the patch replaces this list, and so drops what the base has just gained: {names}");
        Some(Finding::new(Severity::Warning, Rule::PatchDrift, text).help("to keep that, restate it in the patch"))
    }

    /// Whether an entry is known by a key or a flag's name. Any other cannot be told from an edited version of itself.
    fn has_identity(&self, old: &[Value], entry: &Value) -> bool {
        flag_name(entry).is_some() || !ListIdentity::of(self.path.last_key(), old, &self.entries).is_whole_value()
    }
}

/// For each entry of `new`, the index of the same entry in `old`. A flag stays the same whatever its value.
fn counterparts(path: &FieldPath, old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    for (pair, found) in pairs.iter_mut().zip(ListIdentity::of(path.last_key(), old, new).pair(old, new)) {
        *pair = found.map(|counterpart| counterpart.index);
        pair.iter().for_each(|index| is_taken[*index] = true);
    }
    for (pair, entry) in pairs.iter_mut().zip(new).filter(|(pair, _)| pair.is_none()) {
        let Some(name) = flag_name(entry) else { continue };
        *pair = (0..old.len()).find(|index| !is_taken[*index] && flag_name(&old[*index]).as_ref() == Some(&name));
        pair.iter().for_each(|index| is_taken[*index] = true);
    }
    pairs
}

/// The `entries` that `list` lacks.
fn missing_from(path: &FieldPath, list: &[Value], entries: &[Value]) -> Vec<Value> {
    let pairs = counterparts(path, list, entries).into_iter().zip(entries);
    pairs.filter(|(counterpart, _)| counterpart.is_none()).map(|(_, entry)| entry.clone()).collect()
}

fn segment_of(path: &FieldPath, list: &[Value], index: usize) -> Segment {
    ListIdentity::of(path.last_key(), list, &[]).namer(list, &[]).segment(&list[index], None, index)
}

/// A flag is named without its value, which may be a password.
fn name_of(path: &FieldPath, list: &[Value], index: usize) -> String {
    let entry = &list[index];
    match entry.as_str().filter(|_| flag_name(entry).is_some()) {
        Some(flag) => flag.split('=').next().unwrap_or_default().to_owned(),
        None => ListIdentity::of(path.last_key(), list, &[]).label(entry),
    }
}
