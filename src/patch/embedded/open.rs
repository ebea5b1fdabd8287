//! Keeps embedded texts parsed while consecutive entries patch them. Each text is read before its first patch and
//! written after its last, so many patches on a large text cost one reading and one writing.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use super::field::TextField;
use super::patch::{EmbeddedPatch, PatchContext, ReadMode, TextContent};
use crate::diagnostics::{Remark, Remarks};
use crate::function::{Declarations, Run, describe};
use crate::krm::{ResourceId, secrets, sops};
use crate::patch::Options;
use crate::patch::json::Pointer;
use crate::value::FieldPath;

/// A patch with its entry's pointer and options.
#[derive(Clone, Copy)]
pub(super) struct EntryPatch<'a> {
    pub(super) patch: &'a EmbeddedPatch,
    pub(super) pointer: &'a Pointer,
    pub(super) options: Options,
}

#[derive(Default)]
pub(in crate::patch) struct OpenTexts<'a> {
    reading: ReadMode,
    /// In the order of their opening. `None` for one that could not be read.
    texts: Vec<Option<OpenText<'a>>>,
    positions: HashMap<(ResourceId, FieldPath), usize>,
}

impl<'a> OpenTexts<'a> {
    /// Writes the open texts if the next entry would read them in another way, or could pick an element by one.
    pub(super) fn prepare_for(&mut self, reading: ReadMode, pointer: &Pointer, run: &mut Run<'_>) {
        let is_open = |text: &OpenText<'_>| pointer.written.contains(&format!("[{}=", text.field.name()));
        if reading != self.reading || (pointer.written.contains('[') && self.texts.iter().flatten().any(is_open)) {
            self.close(run);
        }
        self.reading = reading;
    }

    pub(super) fn apply(&mut self, step: EntryPatch<'a>, id: ResourceId, run: &mut Run<'_>, copied: &mut usize) {
        let declarations = Arc::clone(run.schemas.declarations());
        let (explains, logs_values) = (run.report.records_changes(), run.logs_values());
        let is_secret = secrets::is_secret(run.resources[id].identity());
        let mut changes = Vec::new();
        run.edit(id, &step.patch.written, |resource, _, remarks| {
            // A later target may select by these fields, and a detailed log and the SOPS check need each edit's result.
            let can_select = step
                .pointer
                .steps
                .first()
                .is_some_and(|first| ["apiVersion", "kind", "metadata", "name"].contains(&first.as_str()));
            let writes_at_once = can_select || logs_values || sops::is_encrypted_file(resource);
            for place in places(step.pointer, resource, remarks) {
                remarks.within_path(&place, |remarks| {
                    let slot = self.open(id, resource, &place, remarks);
                    let Some(text) = slot else { return };
                    let before = explains.then(|| text.content.documents());
                    text.apply(step, &declarations, copied, remarks);
                    changes.extend(before.into_iter().flat_map(|before| text.changes_since(&before, is_secret)));
                    if writes_at_once {
                        remarks.0.extend(text.write(resource));
                        *slot = None;
                        self.positions.remove(&(id, place.clone()));
                    }
                });
            }
        });
        for change in changes {
            run.report.add_change(step.patch.written.locate_about(change, &run.resources[id]));
        }
    }

    fn open(
        &mut self,
        id: ResourceId,
        resource: &Value,
        place: &FieldPath,
        remarks: &mut Remarks,
    ) -> &mut Option<OpenText<'a>> {
        let position = *self.positions.entry((id, place.clone())).or_insert(self.texts.len());
        if position == self.texts.len() {
            self.texts.push(OpenText::read(id, resource, place, self.reading, remarks));
        }
        &mut self.texts[position]
    }

    /// Writes each text into its resource. A problem in writing is reported at the patch that caused it.
    pub(in crate::patch) fn close(&mut self, run: &mut Run<'_>) {
        self.positions.clear();
        for text in self.texts.drain(..).flatten() {
            let outcome = run.resources.edit(text.id, |resource| text.write(resource));
            let Some(remark) = run.report.ok(outcome).flatten() else { continue };
            let Some(cause) = text.cause_of(&remark, self.reading, run.schemas.declarations()) else { continue };
            let mut remarks = Remarks::default();
            remarks.within_path(&text.field.place, |remarks| remarks.0.push(remark));
            run.under(cause.options.policy(), |run| run.tell(text.id, &cause.patch.written, remarks));
        }
    }
}

fn places(pointer: &Pointer, resource: &Value, remarks: &mut Remarks) -> Vec<FieldPath> {
    pointer.existing(resource).unwrap_or_else(|mut miss| {
        miss.help(format!("correct `embedded: {}`, which must lead to a text that exists", pointer.written));
        remarks.0.push(*miss);
        Vec::new()
    })
}

struct OpenText<'a> {
    id: ResourceId,
    field: TextField,
    content: TextContent,
    steps: Vec<EntryPatch<'a>>,
    /// Whether a patch failed. The content is then half patched, and is not written.
    is_refused: bool,
}

impl<'a> OpenText<'a> {
    fn read(
        id: ResourceId,
        resource: &Value,
        place: &FieldPath,
        reading: ReadMode,
        remarks: &mut Remarks,
    ) -> Option<Self> {
        let field = TextField::read(resource, place, remarks)?;
        let content = TextContent::read(&field, reading).map_err(|error| remarks.0.push(*error.0)).ok()?;
        Some(Self { id, field, content, steps: Vec::new(), is_refused: false })
    }

    fn apply(&mut self, step: EntryPatch<'a>, declarations: &Declarations, copied: &mut usize, remarks: &mut Remarks) {
        let mut own = Remarks::default();
        let mut context = self.context(step, declarations, copied);
        step.patch.apply(&mut self.content, &mut context, &mut own);
        self.is_refused |= own.has_errors();
        self.steps.push(step);
        remarks.0.append(&mut own.0);
    }

    fn context<'s>(
        &self,
        step: EntryPatch<'s>,
        declarations: &'s Declarations,
        copied: &'s mut usize,
    ) -> PatchContext<'s> {
        let holder_kind = self.field.holder_kind.clone();
        PatchContext { declarations, holder_kind, pointer: step.pointer, options: step.options, copied }
    }

    fn changes_since(&self, before: &[Value], is_secret: bool) -> Vec<Remark> {
        let after = self.content.documents();
        let changes =
            before.iter().zip(&after).flat_map(|(before, after)| crate::value::changes::between(before, after));
        let described = changes.map(|mut change| {
            change.path.0.splice(0..0, self.field.place.0.iter().cloned());
            describe(change, is_secret)
        });
        described.collect()
    }

    fn write(&self, resource: &mut Value) -> Option<Remark> {
        if self.is_refused {
            return None;
        }
        let (text, remark) = self.content.write();
        text.into_iter().for_each(|text| self.field.write(resource, text));
        remark
    }

    /// The first patch after which writing the text gives this remark, found by binary search.
    fn cause_of(&self, remark: &Remark, reading: ReadMode, declarations: &Declarations) -> Option<EntryPatch<'a>> {
        let is_before_cause = |last: &usize| {
            let Ok(mut content) = TextContent::read(&self.field, reading) else { return true };
            for &step in self.steps.iter().take(last + 1) {
                step.patch.apply(&mut content, &mut self.context(step, declarations, &mut 0), &mut Remarks::default());
            }
            content.write().1.as_ref() != Some(remark)
        };
        let all_but_last: Vec<usize> = (0..self.steps.len().saturating_sub(1)).collect();
        self.steps.get(all_but_last.partition_point(is_before_cause)).copied()
    }
}
