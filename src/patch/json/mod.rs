//! JSON Patch (RFC 6902), with the extensions that kustomize's users rely on or ask for.
//!
//! Each pointer is resolved here into plain ones, so that an error can say what was found.

mod operation;
mod overwrite;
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
use self::overwrite::Overwrite;
pub(crate) use self::overwrite::is_still_lost;
pub(crate) use self::pointer::{EVERY_ELEMENT, Pointer, selector};
use self::pointer::{Goal, Refusal, refusal};
use super::strategic::{self, ListMode, Merge};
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
    /// Applies the operations as RFC 6902 has them, where an `add` replaces whatever is there.
    pub(crate) fn apply(&mut self, operations: &[Operation], remarks: &mut Remarks) {
        self.apply_all(operations, None, remarks);
    }

    /// As `apply`, but `merge` says what an `add` does to a list or to labels that are there.
    pub(crate) fn apply_without_loss(&mut self, operations: &[Operation], merge: Merge, remarks: &mut Remarks) {
        let mut own = Remarks::default();
        self.apply_all(operations, Some(merge), &mut own);
        // A later operation may have put back what an `add` dropped, as on a second run.
        own.0.retain(|remark| remark.replaced.is_none() || is_still_lost(remark, self.document, self.schema));
        remarks.0.append(&mut own.0);
    }

    /// Each operation counts on those before it, so the first that fails is the last to run.
    fn apply_all(&mut self, operations: &[Operation], merge: Option<Merge>, remarks: &mut Remarks) {
        let listed: HashSet<&str> = operations.iter().flat_map(Operation::steps).collect();
        // A value that the patch has tested is one that its author knew of.
        let mut tested = HashSet::new();
        for (index, operation) in operations.iter().enumerate() {
            let mut own = Remarks::default();
            self.refuse_near_miss(operation, &listed, &mut own);
            if operation.has_slipped_value && merge.is_some() {
                own.wrong_result(Rule::DroppedField, "value is empty, so the patch would write null")
                    .help("if the next lines belong to value, indent them further")
                    .help("to write null, remove the keys other than op, path and value");
            }
            let path = operation.path.written.as_str();
            if let Action::Test(_) = operation.action {
                tested.insert(path);
            }
            let merge = merge.filter(|merge| merge.lists == ListMode::Merge || !tested.contains(path));
            let outcome = self.try_apply(operation, merge, &mut own);
            own.0.extend(outcome.err().map(|refusal| *refusal));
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

    /// Refuses an operation on an absent key that is spelt almost like one that is there.
    fn refuse_near_miss(&self, operation: &Operation, listed: &HashSet<&str>, remarks: &mut Remarks) {
        let is_skipped = match operation.action {
            Action::Add(_) => false,
            Action::Replace(_) => self.missing_path == MissingPath::Skip,
            Action::Remove if self.missing_path == MissingPath::Skip => true,
            _ => return,
        };
        let consequence = if is_skipped { "there is no such key" } else { "this key is new" };
        for mut place in operation.path.resolve(self.document, Goal::Replacement, MissingPath::Skip).unwrap_or_default()
        {
            let Some(Segment::Key(key)) = place.0.pop() else { continue };
            let Some(Value::Object(parent)) = place.find(self.document) else { continue };
            let schema = self.schema_at(&place).recognising(parent);
            remarks.within_path(&place, |remarks| {
                let is_listed = |name: &str| listed.contains(name);
                strategic::refuse_misspelt_key(parent, &key, consequence, is_listed, schema, remarks);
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

    fn try_apply(
        &mut self,
        Operation { path, action, .. }: &Operation,
        merge: Option<Merge>,
        remarks: &mut Remarks,
    ) -> Result<(), Refusal> {
        let places = match action {
            Action::Add(value) => self.add(path, value, merge, remarks)?,
            Action::Remove => {
                let places = path.resolve(self.document, Goal::Existing, self.missing_path)?;
                places.iter().rev().try_for_each(|place| self.remove(place))?;
                places.len()
            }
            Action::Replace(value) => self.replace(path, value, remarks)?,
            Action::Copy { from } => self.copy(from, path, remarks)?,
            Action::Move { from } => self.relocate(from, path, remarks)?,
            Action::Test(expected) => {
                // As in kustomize and kubectl, an absent key counts as null.
                let goal = if expected.is_null() { Goal::Replacement } else { Goal::Existing };
                for place in path.resolve(self.document, goal, MissingPath::Refuse)? {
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
    fn add(
        &mut self,
        path: &Pointer,
        value: &Value,
        merge: Option<Merge>,
        remarks: &mut Remarks,
    ) -> Result<usize, Refusal> {
        refuse_depth(path, value)?;
        if self.missing_parents == MissingParents::Create {
            parents::create(self.document, &path.steps, self.schema);
        }
        let places = self.places(path, Goal::Insertion, value)?;
        for place in &places {
            let merged = merge.and_then(|merge| self.review_overwrite(place, value, merge, remarks));
            let value = merged.unwrap_or_else(|| value.clone());
            self.run(PatchOperation::Add(AddOperation { path: plain(place), value }), place)?;
        }
        Ok(places.len())
    }

    /// See [`Overwrite::review`].
    fn review_overwrite(&self, place: &FieldPath, new: &Value, merge: Merge, remarks: &mut Remarks) -> Option<Value> {
        let (Segment::Key(key), way) = place.0.split_last()? else { return None };
        place.find(self.document).filter(|old| old.is_array() || old.is_object())?;
        let way = FieldPath(way.to_vec());
        let parent = way.find(self.document)?.as_object()?;
        let parent_schema = self.schema_at(&way).recognising(parent);
        let overwrite = Overwrite { parent, parent_schema, key, new, merge };
        remarks.within_path(&way, |remarks| overwrite.review(remarks))
    }

    fn copy(&mut self, from: &Pointer, path: &Pointer, remarks: &mut Remarks) -> Result<usize, Refusal> {
        let Some((source, value)) = self.only_value(from)? else { return Ok(0) };
        self.charge(&value, 1, &source)?;
        self.add(path, &value, None, remarks)
    }

    fn relocate(&mut self, from: &Pointer, path: &Pointer, remarks: &mut Remarks) -> Result<usize, Refusal> {
        let Some((source, value)) = self.only_value(from)? else { return Ok(0) };
        if path.steps.len() > from.steps.len() && path.steps.starts_with(&from.steps) {
            let message = Message::new("a value cannot move into itself", "use copy");
            return Err(refusal(Rule::InvalidPatch, source, message));
        }
        // The path is resolved once the value is gone, and only then turns out to be absent.
        let untouched = (self.missing_path == MissingPath::Skip).then(|| self.document.clone());
        self.remove(&source)?;
        let places = self.add(path, &value, None, remarks)?;
        if let (0, Some(untouched)) = (places, untouched) {
            *self.document = untouched;
        }
        Ok(places)
    }

    fn replace(&mut self, path: &Pointer, value: &Value, remarks: &mut Remarks) -> Result<usize, Refusal> {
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
            remarks.info(Rule::ReplaceAdded, "there was no such field, so it was added").path = place;
        }
        Ok(count)
    }

    fn remove(&mut self, place: &FieldPath) -> Result<(), Refusal> {
        self.run(PatchOperation::Remove(RemoveOperation { path: plain(place) }), place)
    }

    fn run(&mut self, operation: PatchOperation, place: &FieldPath) -> Result<(), Refusal> {
        json_patch::patch_unsafe(self.document, &[operation])
            .map_err(|error| refusal(Rule::MissingPath, place.clone(), error.kind.to_string()))
    }

    /// Where `value` is to go. A `*` copies it, and is charged like `copy`.
    fn places(&mut self, path: &Pointer, goal: Goal, value: &Value) -> Result<Vec<FieldPath>, Refusal> {
        let places = path.resolve(self.document, goal, self.missing_path)?;
        if let [first, _, ..] = places.as_slice() {
            self.charge(value, places.len() - 1, first)?;
        }
        Ok(places)
    }

    fn only_value(&self, from: &Pointer) -> Result<Option<(FieldPath, Value)>, Refusal> {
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

    fn charge(&mut self, value: &Value, copies: usize, place: &FieldPath) -> Result<(), Refusal> {
        *self.copied = self.copied.saturating_add(value.to_string().len().saturating_mul(copies));
        if *self.copied <= COPY_BYTES {
            return Ok(());
        }
        let message = format!("copies grow this resource past the copy limit of {} MiB", COPY_BYTES >> 20);
        Err(refusal(Rule::Limit, place.clone(), Message::new(message, "copy less")))
    }
}

fn refuse_depth(path: &Pointer, value: &Value) -> Result<(), Refusal> {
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
