//! One config at work on the resources. Every edit goes through here, to be reported, explained and checked.

use std::sync::Arc;

use serde_json::Value;

use super::history::{Editor, History};
use super::journal::{Journal, JournalEdit};
use super::schemas::Schemas;
use crate::diagnostics::{Finding, Policy, Remark, Remarks, Report, Rule, Severity};
use crate::krm::{Document, Identity, ResourceId, Resources, secrets, sops};
use crate::schema::{KindSchema, Schema};
use crate::value::changes;
use crate::value::changes::{Change, ChangeKind, brief};
use crate::value::field_mask::FieldMask;

pub(crate) struct Run<'a> {
    pub(crate) resources: &'a mut Resources,
    pub(crate) report: &'a mut Report,
    pub(crate) schemas: &'a mut Schemas,
    pub(crate) history: &'a mut History,
    pub(crate) journal: &'a mut Journal,
}

impl Run<'_> {
    /// Runs `work` with `policy` in force too.
    pub(crate) fn under<T>(&mut self, policy: Policy, work: impl FnOnce(&mut Run<'_>) -> T) -> T {
        let Self { resources, report, schemas, history, journal } = self;
        report.under(&policy, |report| work(&mut Run { resources, report, schemas, history, journal }))
    }

    pub(crate) fn schema_of(&mut self, id: ResourceId) -> Arc<KindSchema> {
        self.schemas.of(self.resources[id].identity(), self.resources)
    }

    /// Changes a resource on behalf of `by`: a patch, or an entry of the config.
    pub(crate) fn edit(
        &mut self,
        id: ResourceId,
        by: &Document,
        change: impl FnOnce(&mut Value, Schema<'_>, &mut Remarks),
    ) {
        self.edit_within(id, by, |_, _| FieldMask::Everything, change);
    }

    /// As `edit`, for a change that knows which parts it can touch. Only those are copied to explain it.
    pub(crate) fn edit_within(
        &mut self,
        id: ResourceId,
        by: &Document,
        mask: impl FnOnce(&Value, Schema<'_>) -> FieldMask,
        change: impl FnOnce(&mut Value, Schema<'_>, &mut Remarks),
    ) {
        let schema = self.schema_of(id);
        let resource = &self.resources[id];
        let (identity, was_secret) = (resource.identity().clone(), secrets::was_ever_secret(resource));
        let editor = Editor { written: by, policy: self.report.policy(), declarations: self.schemas.declarations() };
        self.history.note(id, resource, editor);

        let mut remarks = Remarks::default();
        let explains = self.report.records_changes();
        let before = self.value_for_journal(id);
        let outcome = self.resources.edit(id, |value| {
            let mask = explains.then(|| mask(value, schema.root()));
            let before = mask.as_ref().map(|mask| mask.copy_of(value));
            let encrypted = sops::is_encrypted_file(value).then(|| value.clone());
            change(value, schema.root(), &mut remarks);
            if !remarks.has_errors() {
                sops::review(encrypted.as_ref(), value, &mut remarks);
            }
            let Some((mask, before)) = mask.zip(before) else { return Vec::new() };
            let after = mask.copy_of(value);
            let changes = changes::between(&before, &after).into_iter();
            let is_secret = was_secret || secrets::is_secret(&Identity::of_value(value));
            changes.map(|change| describe(change, is_secret)).collect::<Vec<_>>()
        });
        for change in self.report.ok(outcome).unwrap_or_default() {
            self.report.add_change(by.locate_about(change, &self.resources[id]));
        }
        if let Some(before) = before {
            let after = self.value_for_journal(id);
            self.journal.note(JournalEdit { id, by: by.clone(), schema, before, after });
        }
        if *self.resources[id].identity() != identity {
            self.vet_new_identity(id, &identity, &mut remarks);
        }
        self.tell(id, by, remarks);
    }

    fn value_for_journal(&self, id: ResourceId) -> Option<Value> {
        self.journal.is_kept().then(|| Some(self.resources[id].value().ok()?.into_owned()))?
    }

    fn vet_new_identity(&self, id: ResourceId, old: &Identity, remarks: &mut Remarks) {
        let new = self.resources[id].identity();
        let parts = [
            ("apiVersion", !old.api_version.is_empty(), &new.api_version),
            ("kind", !old.kind.is_empty(), &new.kind),
            ("name", old.has_own_name(), &new.name),
        ];
        if let Some((part, ..)) = parts.into_iter().find(|(_, had_it, new)| *had_it && new.is_empty()) {
            remarks
                .error(Rule::Identity, format!("this leaves {old} without its {part}"))
                .help("to remove a resource, use `$patch: delete`");
        } else if self.resources.twin_of(id).is_some() {
            remarks
                .error(Rule::Identity, format!("{old} cannot become this resource, which exists already"))
                .help("choose another name");
        }
    }

    pub(crate) fn delete(&mut self, id: ResourceId, by: &Document) {
        if let Some(before) = self.value_for_journal(id) {
            let schema = self.schema_of(id);
            self.journal.note(JournalEdit { id, by: by.clone(), schema, before, after: None });
        }
        self.resources.delete(id);
        self.history.forget(id);
        self.report.add_change(
            Finding::new(Severity::Info, Rule::Changed, "deleted").at(by.location()).about(&self.resources[id]),
        );
    }

    /// Reports an engine's remarks on a resource, each at its line in `by`.
    pub(crate) fn tell(&mut self, id: ResourceId, by: &Document, remarks: Remarks) {
        if remarks.has_errors() {
            self.history.note_refusal(id);
        }
        let resource = &self.resources[id];
        let is_silenced = |remark: &Remark| remark.severity.is_skippable() && resource.skips(remark.rule);
        let heard = remarks.0.into_iter().filter(|remark| !is_silenced(remark));
        self.report.extend(heard.map(|remark| by.locate_about(remark, resource)));
    }
}

pub(crate) fn describe(Change { path, kind }: Change<'_>, is_secret: bool) -> Remark {
    let show =
        |value| if is_secret && !secrets::is_public(&path) { secrets::WITHHELD.to_owned() } else { brief(value) };
    let message = match kind {
        ChangeKind::Added(new) => format!("added {}", show(new)),
        ChangeKind::Removed(old) => format!("removed {}", show(old)),
        ChangeKind::Replaced { old, new } => format!("{} -> {}", show(old), show(new)),
        ChangeKind::Reordered => "reordered".to_owned(),
    };
    Remark::new(Severity::Info, Rule::Changed, path, message)
}
