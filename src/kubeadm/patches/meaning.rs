//! What a target means, whatever the order of its flags and however their lists are split.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::PatchTarget;
use super::command_line::{LISTS, Words, joins_items};
use crate::flags::{Flag, FlagIntent};
use crate::kubeadm::config::parts::Parts;
use crate::schema::{KindSchema, Schema, ValueType};
use crate::value::changes::{Change, ChangeKind};
use crate::value::{FieldPath, Segment, changes};

/// The object, with a map from each flag to its values in the place of its program's `command` and `args`.
#[derive(Debug, PartialEq)]
pub(crate) struct Meaning(Value);

impl Meaning {
    pub(crate) fn of(object: &Value, target: PatchTarget) -> Self {
        Self::read(object, target, |values| values)
    }

    /// As `of`, but to give a flag one value twice is to give it once.
    pub(crate) fn without_repeats(object: &Value, target: PatchTarget) -> Self {
        Self::read(object, target, |mut values| {
            values.sort();
            values.dedup();
            values
        })
    }

    /// Whether two objects differ at most in how often a flag has one value. Unlike `without_repeats`, order counts.
    pub(crate) fn is_same_but_for_repeats(one: &Value, other: &Value, target: PatchTarget) -> bool {
        let first_mentions = |mut values: Vec<String>| {
            let mut seen = HashSet::new();
            values.retain(|value| seen.insert(value.clone()));
            values
        };
        Self::read(one, target, first_mentions) == Self::read(other, target, first_mentions)
    }

    fn read(object: &Value, target: PatchTarget, arrange: fn(Vec<String>) -> Vec<String>) -> Self {
        let mut object = without_blanks(object);
        let Some(container) = target.container_path().find_mut(&mut object) else { return Self(object) };
        for list in LISTS {
            let Some(Words { executable, flags }) = Words::read(container, list, target) else { continue };
            let flags = flags.into_iter().map(|(name, occurrences)| {
                let values = occurrences.iter().map(|Flag { value, .. }| value.as_deref().unwrap_or("true"));
                let values = if joins_items(target, &name) {
                    values.flat_map(|value| value.split(',')).map(str::to_owned).collect()
                } else {
                    values.map(str::to_owned).collect()
                };
                (format!("--{name}"), arrange(values).join("\n").into())
            });
            let executable = executable.map(|path| ("executable".to_owned(), path.into()));
            container[list] = executable.into_iter().chain(flags).collect::<Map<_, _>>().into();
        }
        Self(object)
    }

    pub(super) fn changes_to<'a>(&'a self, other: &'a Self) -> Vec<Change<'a>> {
        changes::between(&self.0, &other.0)
    }

    pub(crate) fn first_difference(&self, other: &Self) -> Option<FieldPath> {
        (self != other).then(|| self.changes_to(other).into_iter().next().map(|it| it.path).unwrap_or_default())
    }

    /// What an earlier edit made of `generated`, and this one no longer has. A new value in its place is no loss.
    pub(crate) fn losses_since(
        &self,
        earlier: &Self,
        generated: &Self,
        target: PatchTarget,
        intent: &FlagIntent,
    ) -> Vec<String> {
        let mut losses = Vec::new();
        for Change { mut path, .. } in earlier.changes_to(self) {
            // A list without a key is one value.
            path.0.truncate(path.0.iter().position(|it| matches!(it, Segment::Index(_))).unwrap_or(usize::MAX));
            let [generated, earlier, now] = [generated, earlier, self].map(|it| path.find(&it.0));
            let flag = match path.0.last() {
                Some(Segment::Key(key)) => key.strip_prefix("--"),
                _ => None,
            };
            match (flag, target.program()) {
                (Some(name), _) if now == generated => losses.push(format!("--{name}")),
                (None, _) if now == generated => losses.push(path.to_string()),
                (Some(name), Some(program)) if !intent.set.contains(name) => {
                    let parts = lost_parts(Parts::of_flag(program, name), [generated, earlier, now]);
                    losses.extend(parts.into_iter().map(|part| format!("{part} of --{name}")));
                }
                _ => {}
            }
        }
        losses.dedup();
        losses
    }

    /// A field that was edited from `generated` to this, and that is different again in `outcome`.
    pub(crate) fn first_undone(&self, generated: &Self, outcome: &Self) -> Option<FieldPath> {
        let paths = |old: &Self, new: &Self| -> Vec<FieldPath> {
            let changes = old.changes_to(new).into_iter();
            changes.filter(|change| change.kind != ChangeKind::Reordered).map(|change| change.path).collect()
        };
        let (edits, deviations) = (paths(generated, self), paths(self, outcome));
        let within = |inner: &[FieldPath], outer: &[FieldPath]| {
            let outer: HashSet<&[Segment]> = outer.iter().map(|path| path.0.as_slice()).collect();
            inner.iter().find(|path| (0..=path.0.len()).any(|end| outer.contains(&path.0[..end]))).cloned()
        };
        // Another patch may well add to a list or a map that an edit has brought.
        let mut losses = self.changes_to(outcome);
        losses.retain(|change| !matches!(change.kind, ChangeKind::Added(_) | ChangeKind::Reordered));
        let losses: Vec<FieldPath> = losses.into_iter().map(|change| change.path).collect();
        within(&edits, &deviations).or_else(|| within(&losses, &edits))
    }
}

/// What the earlier edit added to a flag and is now gone, and what it took away and is now back.
fn lost_parts(parts: Parts, flag: [Option<&Value>; 3]) -> Vec<String> {
    if !parts.accumulate() {
        return Vec::new();
    }
    let [generated, earlier, now] = flag.map(|values| values.and_then(Value::as_str).unwrap_or_default());
    let has = |values: &str, part: &str| values.lines().flat_map(|value| parts.split(value)).any(|it| it == part);
    let gone = parts.missing(earlier.lines(), now.lines()).into_iter().filter(|part| !has(generated, part));
    let taken = generated.lines().flat_map(|value| parts.split(value)).filter(|part| !has(earlier, part));
    let back = taken.filter(|part| has(now, part)).map(|part| format!("the removal of {part}"));
    gone.map(str::to_owned).chain(back).collect()
}

/// Without the nulls and empty lists that Go's types do not tell from absent fields.
pub(super) fn without_blanks(object: &Value) -> Value {
    fn clean(value: &Value, schema: Schema<'_>) -> Value {
        match value {
            Value::Object(fields) => {
                let is_blank = |key: &str, field: &Value| {
                    let is_known_list = || schema.field(key).value_type() == ValueType::List;
                    field.is_null() || (field.as_array().is_some_and(Vec::is_empty) && is_known_list())
                };
                let fields = fields.iter().filter(|(key, field)| !is_blank(key, field));
                fields.map(|(key, field)| (key.clone(), clean(field, schema.field(key)))).collect()
            }
            Value::Array(list) => list.iter().map(|element| clean(element, schema.element())).collect(),
            scalar => scalar.clone(),
        }
    }
    clean(object, KindSchema::of(object).root())
}
