//! A JSON Patch, one operation at a time.

use serde_json::Value;

use crate::blame::trail::{Cause, Change, Traced, Trail};
use crate::blame::writes::{Shift, Writes, for_each_scalar, is_same_scalar};
use crate::diagnostics::Location;
use crate::krm::Document;
use crate::patch::json::{EVERY_ELEMENT, selector};
use crate::value::{FieldPath, Segment, pointer_steps, scalar_text};

const END_OF_LIST: &str = "-";

/// What an operation does where its path leads nowhere. The build has passed, so it did not fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::blame) enum AbsentPath {
    IsCreated,
    IsSkipped,
}

pub(in crate::blame) fn replay(traced: &mut Traced, written: &Document, operations: &[Value], absent: AbsentPath) {
    for (written, operation) in written.elements().zip(operations) {
        let line = written.location_of(&FieldPath::of_keys(&["path"]));
        Replay { traced, absent, line }.operation(&written, operation);
    }
}

/// The line of the only operation that can have made a change, for a patch that did more than `replay` does.
pub(super) fn line_for(patch: &Document, change: &Change<'_>) -> Option<Location> {
    let mut lines = Vec::new();
    for operation in patch.elements() {
        let steps = pointer_steps(operation.text(&["path"]).unwrap_or_default());
        let is_on_the_way = |step: &String| {
            let picks_entry = step.starts_with(['[', '*', '-']) || step.parse::<usize>().is_ok();
            picks_entry || change.path.0.contains(&Segment::key(step))
        };
        if operation.text(&["op"]) == Some("test") || !steps.iter().all(is_on_the_way) {
            continue;
        }
        match (change.new, operation.get("value")) {
            (Some(new), Some(written)) => for_each_scalar(&written.value().unwrap_or_default(), &mut |path, value| {
                if is_same_scalar(value, new) && ["", change.path.last_key()].contains(&path.last_key()) {
                    lines.push(written.location_of(path));
                }
            }),
            (Some(_), None) if operation.get("from").is_none() => {}
            _ => lines.push(operation.location_of(&FieldPath::of_keys(&["path"]))),
        }
    }
    lines.pop().filter(|_| lines.is_empty())
}

struct Replay<'a> {
    traced: &'a mut Traced,
    absent: AbsentPath,
    /// That of the operation's `path`, which is the cause of all that it removes.
    line: Location,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Put {
    Add,
    Replace,
}

impl Replay<'_> {
    fn operation(&mut self, written: &Document, operation: &Value) -> Option<()> {
        let pointer = operation["path"].as_str()?;
        match operation["op"].as_str()? {
            kind @ ("add" | "replace") => {
                let (part, value) = (written.get("value")?, &operation["value"]);
                self.put(pointer, value, if kind == "add" { Put::Add } else { Put::Replace }, &|writes| {
                    writes.add_as_written(&part, value);
                    writes.start_at_key(written, "value", value);
                });
            }
            "remove" => self.places(pointer, Put::Replace).iter().rev().for_each(|place| _ = self.remove(place)),
            kind @ ("copy" | "move") => {
                let source = self.places(operation["from"].as_str()?, Put::Replace).pop()?;
                let value = source.find(self.traced.value.as_ref()?)?.clone();
                let trail = source.0.iter().try_fold(&self.traced.trail, Trail::child)?.clone();
                if kind == "move" {
                    self.remove(&source)?;
                }
                self.put(pointer, &value, Put::Add, &|writes| trail.copy_into(writes, &value));
            }
            _ => {}
        }
        Some(())
    }

    /// `add_lines` is given the writes of each place that gets the value.
    fn put(&mut self, pointer: &str, value: &Value, put: Put, add_lines: &dyn Fn(&mut Writes)) {
        let Some(mut after) = self.traced.value.clone() else { return };
        let mut writes = Writes::default();
        for place in self.places(pointer, put) {
            let (last, parent) = place.0.split_last().map_or((None, &[][..]), |(last, parent)| (Some(last), parent));
            let parent = FieldPath(parent.to_vec());
            let needed = if put == Put::Add { &parent } else { &place };
            if self.absent == AbsentPath::IsSkipped && needed.find(&after).is_none() {
                continue;
            }
            match (put, last, parent.find_mut(&mut after)) {
                (Put::Add, Some(&Segment::Index(index)), Some(Value::Array(list))) => {
                    list.insert(index, value.clone());
                    writes.below(&parent).shift = Some(Shift::Insertion(index));
                }
                _ => *place.0.iter().fold(&mut after, made_child) = value.clone(),
            }
            add_lines(writes.below(&place));
        }
        self.advance(after, &writes);
    }

    fn remove(&mut self, place: &FieldPath) -> Option<()> {
        let (mut after, mut writes) = (self.traced.value.clone()?, Writes::default());
        let (last, parent) = place.0.split_last()?;
        let parent = FieldPath(parent.to_vec());
        match (last, parent.find_mut(&mut after)?) {
            (Segment::Key(key), Value::Object(map)) => _ = map.shift_remove(key)?,
            (&Segment::Index(index), Value::Array(list)) if index < list.len() => {
                list.remove(index);
                writes.below(&parent).shift = Some(Shift::Removal(index));
            }
            _ => return None,
        }
        self.advance(after, &writes);
        Some(())
    }

    fn advance(&mut self, after: Value, writes: &Writes) {
        self.traced.advance(Some(after), writes, &|_| Cause::at(self.line.clone()));
    }

    /// The keys and indexes that a pointer stands for. A key need not be there.
    fn places(&self, pointer: &str, put: Put) -> Vec<FieldPath> {
        let steps = pointer_steps(pointer);
        let mut places: Vec<_> = self.traced.value.iter().map(|root| (FieldPath::default(), root)).collect();
        for (position, step) in steps.iter().enumerate() {
            let inserts = put == Put::Add && position + 1 == steps.len();
            let mut next = Vec::new();
            for (path, value) in places {
                match value {
                    Value::Array(list) => next.extend(
                        indexes(list, step, inserts).into_iter().map(|at| (path.join(Segment::Index(at)), &value[at])),
                    ),
                    Value::Null if step == END_OF_LIST => next.push((path.join(Segment::Index(0)), value)),
                    _ => next.push((path.join(Segment::key(step)), &value[step])),
                }
            }
            places = next;
        }
        places.into_iter().map(|(path, _)| path).collect()
    }
}

fn indexes(list: &[Value], step: &str, inserts: bool) -> Vec<usize> {
    let count = list.len() + usize::from(inserts);
    if let Some((key, wanted)) = selector(step) {
        return Vec::from_iter(list.iter().position(|entry| scalar_text(&entry[key]).as_deref() == Some(wanted)));
    }
    let index = match (step, step.parse::<isize>()) {
        (EVERY_ELEMENT, _) => return (0..list.len()).collect(),
        (END_OF_LIST, _) => Some(list.len()),
        (_, number) => number.ok().and_then(|it| usize::try_from(it).ok().or_else(|| count.checked_add_signed(it))),
    };
    Vec::from_iter(index.filter(|index| *index < count))
}

/// The child at a step. It is made if it is absent, and so is the map or the list that holds it.
fn made_child<'v>(parent: &'v mut Value, step: &Segment) -> &'v mut Value {
    match step {
        Segment::Index(index) => {
            if parent.get(index).is_none() {
                *parent = vec![Value::Null; index + 1].into();
            }
            &mut parent[index]
        }
        Segment::Key(key) | Segment::Element { key, .. } => {
            if !parent.is_object() {
                *parent = Value::Null;
            }
            &mut parent[key]
        }
    }
}
