//! A target in a form that can be compared, whatever the order of its flags and however their lists are split.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::command_line::{CommandLine, LISTS, joins_items};
use crate::flags::{Flag, FlagIntent};
use crate::kubeadm::config::flag_parts::FlagParts;
use crate::kubeadm::patches::PatchTarget;
use crate::schema::{KindSchema, Schema, ValueType};
use crate::value::changes::{Change, ChangeKind};
use crate::value::{FieldPath, Segment, changes};

/// The object, with a map from each flag to its values in the place of its program's `command` and `args`.
///
/// ```yaml
/// command: [kube-apiserver, --v=2, --api-audiences=a, --api-audiences=b]          # becomes
/// command: {executable: kube-apiserver, --v: "2", --api-audiences: "a\nb"}
/// ```
#[derive(Debug, PartialEq)]
pub(super) struct Normalized(Value);

impl Normalized {
    pub(super) fn of(object: &Value, target: PatchTarget) -> Self {
        Self::read(object, target, |values| values)
    }

    /// As `of`, but each flag's values are a set: their order and their repeats do not count.
    pub(super) fn without_repeats(object: &Value, target: PatchTarget) -> Self {
        Self::read(object, target, |mut values| {
            values.sort();
            values.dedup();
            values
        })
    }

    /// Whether two objects differ at most in how often a flag has one value. Unlike `without_repeats`, order counts.
    pub(super) fn is_same_but_for_repeats(one: &Value, other: &Value, target: PatchTarget) -> bool {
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
            let Some(CommandLine { executable, flags }) = CommandLine::read(container, list, target) else { continue };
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

    pub(super) fn first_difference(&self, other: &Self) -> Option<FieldPath> {
        (self != other).then(|| self.changes_to(other).into_iter().next().map(|it| it.path).unwrap_or_default())
    }

    /// Names the changes from `generated` to `earlier` that this object lacks. Another new value is no loss.
    pub(super) fn losses_since(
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
                (None, _) if now == generated => {
                    losses.extend(lost_fields(&path, earlier.filter(|_| generated.is_none()), target));
                }
                (Some(name), Some(program)) if !intent.set.contains(name) => {
                    let parts = lost_parts(FlagParts::of_flag(program, name), [generated, earlier, now]);
                    losses.extend(parts.into_iter().map(|part| format!("{part} of --{name}")));
                }
                _ => {}
            }
        }
        losses.dedup();
        losses
    }

    /// Finds a change from `generated` to this object that `outcome` does not keep.
    pub(super) fn first_undone(&self, generated: &Self, outcome: &Self) -> Option<FieldPath> {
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

/// Names a lost field. If the earlier edit brought a whole list or map, it names what was in that: `env[name=GOGC]`.
fn lost_fields(path: &FieldPath, added: Option<&Value>, target: PatchTarget) -> Vec<String> {
    let in_container = path.0.strip_prefix(target.container_path().0.as_slice()).filter(|rest| !rest.is_empty());
    let path = FieldPath(in_container.unwrap_or(&path.0).to_vec());
    let (empty, added) = match added {
        Some(map @ Value::Object(_)) if matches!(path.0.last(), Some(Segment::Key(_))) => (json!({}), map),
        Some(list @ Value::Array(_)) => (json!([]), list),
        _ => return vec![path.to_string()],
    };
    let members = changes::between(&empty, added).into_iter().filter_map(|mut change| change.path.0.pop());
    let named = members.filter(|member| !matches!(member, Segment::Index(_)));
    let names: Vec<String> = named.map(|member| path.join(member).to_string()).collect();
    if names.is_empty() { vec![path.to_string()] } else { names }
}

/// What the earlier edit added to a flag and is now gone, and what it took away and is now back.
fn lost_parts(parts: FlagParts, flag: [Option<&Value>; 3]) -> Vec<String> {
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

/// Drops the nulls and empty lists that Go's types do not tell from absent fields.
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
