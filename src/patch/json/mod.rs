//! JSON Patch (RFC 6902), with the extensions that kustomize's users rely on or ask for.
//!
//! Each pointer is resolved here into plain ones, so that an error can say what was found.

mod operation;
mod parents;
mod pointer;

use std::collections::HashSet;

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation, RemoveOperation};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::operation::Action;
pub(crate) use self::operation::Operation;
pub(crate) use self::pointer::{EVERY_ELEMENT, Pointer, selector};
use self::pointer::{Goal, refusal};
use super::strategic;
use crate::diagnostics::{Message, Remark, Remarks, Rule};
use crate::limits::{COPY_BYTES, NESTING};
use crate::schema::Schema;
use crate::value::changes::brief;
use crate::value::{FieldPath, Segment, spelled};

/// What `add` does about a parent that is not there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MissingParents {
    Refuse,
    Create,
}

/// What an operation does about a path that is absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MissingPath {
    /// The patch is refused, except that `replace` adds a missing key.
    #[default]
    Refuse,
    /// The operation is passed over, unless it is a `test`. For `add`, the parent is what must be there.
    Skip,
}

/// One document being patched.
pub(crate) struct JsonPatcher<'a> {
    pub(crate) document: &'a mut Value,
    pub(crate) schema: Schema<'a>,
    pub(crate) missing_parents: MissingParents,
    pub(crate) missing_path: MissingPath,
    /// The bytes that copies have added to this resource so far, earlier patches included.
    pub(crate) copied: &'a mut usize,
}

impl JsonPatcher<'_> {
    /// Each operation counts on those before it, so the first that fails is the last to run.
    pub(crate) fn apply(&mut self, operations: &[Operation], remarks: &mut Remarks) {
        let listed: HashSet<&str> = operations.iter().flat_map(Operation::steps).collect();
        for (index, operation) in operations.iter().enumerate() {
            let mut own = Remarks::default();
            if let Action::Add(_) = operation.action {
                self.advise_on_near_miss(&operation.path, &listed, &mut own);
            }
            let outcome = self.try_apply(operation, &mut own);
            own.0.extend(outcome.err());
            let has_failed = own.has_errors();
            for mut remark in own.0 {
                remark.context(operation.to_string());
                remarks.0.push(Remark {
                    operation: Some(index),
                    path: remark.path.by_identity(self.document),
                    ..remark
                });
            }
            if has_failed {
                return;
            }
        }
    }

    fn advise_on_near_miss(&self, path: &Pointer, listed: &HashSet<&str>, remarks: &mut Remarks) {
        for mut place in path.resolve(self.document, Goal::Insertion, MissingPath::Skip).unwrap_or_default() {
            let Some(Segment::Key(key)) = place.0.pop() else { continue };
            let Some(Value::Object(parent)) = place.find(self.document) else { continue };
            let schema = self.schema_at(&place).recognising(parent);
            remarks.within_path(&place, |remarks| {
                strategic::advise_on_added_key(parent, &key, |name| listed.contains(name), schema, remarks);
            });
        }
    }

    fn schema_at(&self, place: &FieldPath) -> Schema<'_> {
        let (mut value, mut schema) = (&*self.document, self.schema);
        for segment in &place.0 {
            (value, schema) = match (segment, value) {
                (Segment::Key(key), Value::Object(map)) => (&value[key], schema.recognising(map).field(key)),
                (Segment::Index(index), _) => (&value[index], schema.element()),
                _ => break,
            };
        }
        schema
    }

    fn try_apply(&mut self, Operation { path, action }: &Operation, remarks: &mut Remarks) -> Result<(), Remark> {
        let places = match action {
            Action::Add(value) => self.add(path, value)?,
            Action::Remove => {
                let places = path.resolve(self.document, Goal::Existing, self.missing_path)?;
                places.iter().rev().try_for_each(|place| self.remove(place))?;
                places.len()
            }
            Action::Replace(value) => self.replace(path, value, remarks)?,
            Action::Copy { from } => self.copy(from, path)?,
            Action::Move { from } => self.relocate(from, path)?,
            Action::Test(expected) => {
                for place in path.existing(self.document)? {
                    if let Some(found) = place.find(self.document).filter(|found| !spelled::alike(found, expected)) {
                        let label = format!("expected {}, found {}", brief(expected), brief(found));
                        remarks
                            .error(Rule::FailedTest, "the test failed")
                            .label(label)
                            .note("the base is not what the patch was written for")
                            .path = place;
                    }
                }
                return Ok(());
            }
        };
        if places == 0 && self.missing_path == MissingPath::Skip {
            remarks.info(Rule::MissingPath, "the path is absent, so the operation was skipped");
        }
        Ok(())
    }

    /// This and the other operations return the number of places that they changed.
    fn add(&mut self, path: &Pointer, value: &Value) -> Result<usize, Remark> {
        refuse_depth(path, value)?;
        if self.missing_parents == MissingParents::Create {
            parents::create(self.document, &path.steps, self.schema);
        }
        let places = self.places(path, Goal::Insertion, value)?;
        for place in &places {
            self.run(PatchOperation::Add(AddOperation { path: plain(place), value: value.clone() }), place)?;
        }
        Ok(places.len())
    }

    fn copy(&mut self, from: &Pointer, path: &Pointer) -> Result<usize, Remark> {
        let Some((source, value)) = self.only_value(from)? else { return Ok(0) };
        self.charge(&value, 1, &source)?;
        self.add(path, &value)
    }

    fn relocate(&mut self, from: &Pointer, path: &Pointer) -> Result<usize, Remark> {
        let Some((source, value)) = self.only_value(from)? else { return Ok(0) };
        if path.steps.len() > from.steps.len() && path.steps.starts_with(&from.steps) {
            let message = Message::new("a value cannot move into itself", "use copy");
            return Err(refusal(Rule::InvalidPatch, source, message));
        }
        // The path is resolved once the value is gone, and only then turns out to be absent.
        let untouched = (self.missing_path == MissingPath::Skip).then(|| self.document.clone());
        self.remove(&source)?;
        let places = self.add(path, &value)?;
        if let (0, Some(untouched)) = (places, untouched) {
            *self.document = untouched;
        }
        Ok(places)
    }

    fn replace(&mut self, path: &Pointer, value: &Value, remarks: &mut Remarks) -> Result<usize, Remark> {
        refuse_depth(path, value)?;
        let goal = if self.missing_path == MissingPath::Skip { Goal::Existing } else { Goal::Replacement };
        let places = self.places(path, goal, value)?;
        let count = places.len();
        for place in places {
            if let Some(old) = place.find_mut(self.document) {
                *old = value.clone();
                continue;
            }
            self.run(PatchOperation::Add(AddOperation { path: plain(&place), value: value.clone() }), &place)?;
            remarks
                .warn(Rule::ReplaceAdded, "there was no such field, so it was added")
                .help("check the spelling")
                .help("to add a field, use add")
                .path = place;
        }
        Ok(count)
    }

    fn remove(&mut self, place: &FieldPath) -> Result<(), Remark> {
        self.run(PatchOperation::Remove(RemoveOperation { path: plain(place) }), place)
    }

    fn run(&mut self, operation: PatchOperation, place: &FieldPath) -> Result<(), Remark> {
        json_patch::patch_unsafe(self.document, &[operation])
            .map_err(|error| refusal(Rule::MissingPath, place.clone(), error.kind.to_string()))
    }

    /// Where `value` is to go. A `*` copies it, and is charged like `copy`.
    fn places(&mut self, path: &Pointer, goal: Goal, value: &Value) -> Result<Vec<FieldPath>, Remark> {
        let places = path.resolve(self.document, goal, self.missing_path)?;
        if let [first, _, ..] = places.as_slice() {
            self.charge(value, places.len() - 1, first)?;
        }
        Ok(places)
    }

    fn only_value(&self, from: &Pointer) -> Result<Option<(FieldPath, Value)>, Remark> {
        let places = from.resolve(self.document, Goal::Existing, self.missing_path)?;
        match places.as_slice() {
            [] if self.missing_path == MissingPath::Skip => Ok(None),
            [place] => Ok(Some((place.clone(), place.find(self.document).cloned().unwrap_or_default()))),
            _ => {
                let message = Message::new(format!("from names {} values", places.len()), "pick one by [name=...]");
                Err(refusal(Rule::MissingPath, FieldPath::default(), message))
            }
        }
    }

    fn charge(&mut self, value: &Value, copies: usize, place: &FieldPath) -> Result<(), Remark> {
        *self.copied = self.copied.saturating_add(value.to_string().len().saturating_mul(copies));
        if *self.copied <= COPY_BYTES {
            return Ok(());
        }
        let message = format!("copies grow this resource past the copy limit of {} MiB", COPY_BYTES >> 20);
        Err(refusal(Rule::Limit, place.clone(), Message::new(message, "copy less")))
    }
}

fn refuse_depth(path: &Pointer, value: &Value) -> Result<(), Remark> {
    if path.steps.len() + depth(value) <= NESTING {
        return Ok(());
    }
    let message = Message::new(format!("the result would pass the nesting limit of {NESTING} levels"), "flatten it");
    Err(refusal(Rule::Limit, FieldPath::default(), message))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        Value::Array(list) => 1 + list.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn plain(place: &FieldPath) -> PointerBuf {
    PointerBuf::from_tokens(place.0.iter().map(|segment| match segment {
        Segment::Index(index) => index.to_string(),
        Segment::Key(text) | Segment::Element { value: text, .. } => text.clone(),
    }))
}
