//! One element of `patches`: its documents, and the resources that they go to.

use std::collections::HashMap;

use serde_json::Value;

use super::config::EntryType;
use super::strategic::{ArgsMode, Order};
use super::{Options, PatchDocument, PatchType, Role, Subject, config, flag_intent, identity};
use crate::diagnostics::{Finding, Help, Remarks, Rule, Severity};
use crate::function::{Expectation, LastLine, Loader, NoMatch, Run};
use crate::krm::{Document, Identity, ResourceId, Resources, Target};
use crate::schema::Schema;

/// The bytes that JSON Patches have copied within each resource.
pub(super) type Copied = HashMap<ResourceId, usize>;

pub(super) struct PatchEntry {
    written: Document,
    target: Option<Target>,
    pub(super) options: Options,
    pub(super) documents: Vec<PatchDocument>,
}

impl PatchEntry {
    pub(super) fn load(
        entry: &config::PatchSpec,
        written: &Document,
        index: usize,
        options: Options,
        loader: &mut Loader<'_>,
    ) -> Option<Self> {
        let own_options = entry.options.unwrap_or_default();
        // Both are tried before either is given up on, so that their errors come together.
        let target = entry.target.clone().map(|spec| loader.target(written, spec).ok_or(())).transpose();
        let documents = loader.report.ok(read_documents(entry, written, index, options, loader))?;

        let stated = entry.patch_type.and_then(EntryType::of_values);
        let documents = documents.into_iter().flat_map(Document::flatten);
        let documents: Vec<_> = documents.map(|document| PatchDocument::parse(document, stated, loader)).collect();
        let mut documents: Vec<_> = documents.into_iter().collect::<Option<_>>()?;
        documents.retain(|document| !document.is_empty());
        let loaded = Self { written: written.clone(), target: target.ok()?, options, documents };
        loader.report.ok(loaded.validate(own_options))?;
        Some(loaded)
    }

    fn validate(&self, own_options: Options) -> Result<(), Finding> {
        for document in &self.documents {
            if own_options.args == Some(ArgsMode::Merge) && document.patch_type() != PatchType::Strategic {
                return Err(self
                    .written
                    .error(Rule::InvalidConfig, "options.args: merge works only in a strategic patch")
                    .help("remove it"));
            }
            let refusal = |text| document.written.error(Rule::InvalidConfig, text);
            match document.patch_type() {
                _ if self.target.is_some() => {}
                PatchType::Json => {
                    return Err(refusal("a JSON Patch does not say which resource it is for").help(Help::Target));
                }
                _ if document.written.text(&["kind"]).is_none() => {
                    let refusal = refusal("the patch has no kind").help("give it apiVersion, kind and metadata.name");
                    return Err(refusal.help(Help::Target));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn expectation(&self, documents: &[PatchDocument]) -> Expectation {
        let mut expectation = Expectation::new(self.options.allow_no_target_match, self.options.expect_matches);
        if expectation.no_match == NoMatch::Refuse && documents.iter().all(PatchDocument::deletes_resource) {
            expectation.no_match = NoMatch::AlreadyDeleted;
        }
        expectation
    }

    /// The resources that the entry names outright. What a target selects may cost too much to find twice.
    pub(super) fn named_resources<'a>(&'a self, resources: &'a Resources) -> impl Iterator<Item = ResourceId> {
        let untargeted = self.documents.iter().filter(|_| self.target.is_none());
        untargeted.flat_map(|document| resources.identified_by(&Identity::of_document(&document.written)))
    }

    pub(super) fn apply(&self, run: &mut Run<'_>, copied: &mut Copied) {
        run.begin_entry(&self.written);
        if self.documents.is_empty() {
            return run
                .report
                .add(Finding::new(Severity::Info, Rule::NoEffect, "the patch is empty").at(self.written.location()));
        }
        if let Some(target) = &self.target {
            for id in run.select(target, self.expectation(&self.documents), &self.written) {
                self.refuse_ignored_identities(id, run);
                self.apply_to(id, &self.documents, run, copied);
            }
            return;
        }
        for document in &self.documents {
            let alone = std::slice::from_ref(document);
            for id in
                run.identify(&Identity::of_document(&document.written), self.expectation(alone), &document.written)
            {
                self.apply_to(id, alone, run, copied);
            }
        }
    }

    fn refuse_ignored_identities(&self, id: ResourceId, run: &mut Run<'_>) {
        for document in &self.documents {
            let Some(patch) = document.fields() else { continue };
            let mut remarks = Remarks::default();
            identity::refuse_if_all_is_ignored(patch, &run.resources[id], self.options, &mut remarks);
            run.tell(id, &document.written, remarks);
        }
    }

    fn apply_to(&self, id: ResourceId, documents: &[PatchDocument], run: &mut Run<'_>, copied: &mut Copied) {
        let copied = copied.entry(id).or_default();
        for document in documents {
            if document.deletes_resource() {
                return run.delete(id, &document.written);
            }
            run.log_flag_intent(id, |intent| flag_intent::note_patch(document, intent));
            run.resources.keep_quotes(id, &document.quoted);
            let mask = |value: &Value, schema: Schema<'_>| document.field_mask_in(value, schema);
            run.edit_within(id, &document.written, mask, |value, schema, remarks| {
                document.apply(Subject { value, schema, role: Role::Resource, copied }, self.options, remarks);
            });
        }
    }
}

pub(super) fn read_documents(
    entry: &config::PatchSpec,
    written: &Document,
    index: usize,
    options: Options,
    loader: &Loader<'_>,
) -> Result<Vec<Document>, Finding> {
    // Whoever asks for kustomize's order wants no pod restarted, not even by a line break.
    let last_line = if options.order == Some(Order::Kustomize) { LastLine::LeaveOpen } else { LastLine::End };
    let documents = match (&entry.path, &entry.patch) {
        (Some(path), None) => loader.files.read_part(path, written, last_line)?,
        (None, Some(text)) => {
            let label = format!("patches[{index}].patch");
            written
                .get("patch")
                .as_ref()
                .unwrap_or(written)
                .parse_inline_as(text.clone(), &label)?
                .documents()
                .collect()
        }
        (Some(_), Some(_)) => {
            let refusal = written.error(Rule::InvalidConfig, "the entry has both path and patch");
            return Err(refusal.help("give each an entry of its own"));
        }
        (None, None) => {
            return Err(written.error(Rule::InvalidConfig, "the entry has neither path nor patch").help("add one"));
        }
    };
    Ok(documents)
}
