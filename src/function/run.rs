//! One config at work on the resources. Every edit goes through here, to be logged, reported and explained.

use std::sync::Arc;

use serde_json::Value;

use super::edit_log::{EditLog, EditValues, LoggedEdit};
use super::{DoubtKind, Schemas, describe};
use crate::diagnostics::{Finding, Policy, Remark, Remarks, Report, Rule, Severity};
use crate::flags::FlagIntent;
use crate::krm::{Document, Identity, ResourceId, Resources, secrets, sops};
use crate::schema::{KindSchema, Schema};
use crate::value::changes;
use crate::value::field_mask::FieldMask;
use crate::yaml::Packed;

pub(crate) struct Run<'a> {
    pub(crate) resources: &'a mut Resources,
    pub(crate) report: &'a mut Report,
    pub(crate) schemas: &'a mut Schemas,
    log: &'a mut EditLog,
}

impl<'a> Run<'a> {
    pub(crate) fn new(
        resources: &'a mut Resources,
        report: &'a mut Report,
        schemas: &'a mut Schemas,
        log: &'a mut EditLog,
    ) -> Self {
        Self { resources, report, schemas, log }
    }

    /// Runs `work` with `policy` in force too.
    pub(crate) fn under<T>(&mut self, policy: Policy, work: impl FnOnce(&mut Run<'_>) -> T) -> T {
        let Self { resources, report, schemas, log } = self;
        report.under(&policy, |report| work(&mut Run { resources, report, schemas, log }))
    }

    /// The edits that follow are logged as those of this element of `patches` or `edits`.
    pub(crate) fn begin_entry(&mut self, written: &Document) {
        self.log.begin_entry(written);
    }

    /// Whether the log keeps each edit's result, which must then be complete when the edit returns.
    pub(crate) fn logs_values(&self) -> bool {
        self.log.is_detailed()
    }

    /// Logs what an edit says about a resource's flags by name, if the log is detailed.
    pub(crate) fn log_flag_intent(&mut self, id: ResourceId, note: impl FnOnce(&mut FlagIntent)) {
        if let Some(intent) = self.log.flag_intent_mut(id) {
            note(intent);
        }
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

    /// As `edit`, for a change that knows which fields it can touch. Only those are copied to explain it.
    pub(crate) fn edit_within(
        &mut self,
        id: ResourceId,
        by: &Document,
        touched: impl FnOnce(&Value, Schema<'_>) -> FieldMask,
        change: impl FnOnce(&mut Value, Schema<'_>, &mut Remarks),
    ) {
        let schema = self.begin_edit(id, by);
        let old_identity = self.resources[id].identity().clone();
        let (logs_values, explains) = (self.logs_values(), self.report.records_changes());

        let mut remarks = Remarks::default();
        let outcome = self.resources.edit(id, |value| {
            let mask =
                if logs_values { Some(FieldMask::Everything) } else { explains.then(|| touched(value, schema.root())) };
            let before = mask.as_ref().map(|mask| mask.copy_of(value));
            let encrypted = sops::is_encrypted_file(value).then(|| value.clone());
            change(value, schema.root(), &mut remarks);
            if !remarks.has_errors() {
                sops::review(encrypted.as_ref(), value, &mut remarks);
            }
            before.zip(mask.map(|mask| mask.copy_of(value)))
        });
        if let Some((before, after)) = self.report.ok(outcome).flatten() {
            if explains {
                self.explain(id, by, &before, &after);
            }
            self.log.keep_values(EditValues { before, after: Some(after) });
        }
        if *self.resources[id].identity() != old_identity {
            self.check_new_identity(id, &old_identity, &mut remarks);
            // kustomize mends the references itself.
            if !self.resources[id].is_from_kustomize() && !self.is_waived(id, Rule::Identity) {
                self.doubt(id, by, DoubtKind::Rename(old_identity));
            }
        }
        self.doubt_wrong_results(id, by, &schema, &mut remarks);
        self.tell(id, by, remarks);
    }

    /// Moves an edit's wrong results from its remarks into the log, to be judged when the run ends.
    fn doubt_wrong_results(&mut self, id: ResourceId, by: &Document, schema: &Arc<KindSchema>, remarks: &mut Remarks) {
        let mut wrong: Vec<Remark> = remarks.0.extract_if(.., |it| it.severity == Severity::WrongResult).collect();
        wrong.retain(|remark| !self.is_waived(id, remark.rule));
        if wrong.is_empty() {
            return;
        }
        let result = self.resources[id].value().ok().and_then(|value| Packed::of(&value)).map(Arc::new);
        for remark in wrong {
            self.doubt(id, by, DoubtKind::WrongResult { remark, result: result.clone(), schema: Arc::clone(schema) });
        }
    }

    pub(super) fn doubt(&mut self, id: ResourceId, by: &Document, kind: DoubtKind) {
        self.log.note_doubt(id, by, kind);
    }

    /// Whether the policy in force, or the resource's own annotation, skips a rule.
    pub(super) fn is_waived(&self, id: ResourceId, rule: Rule) -> bool {
        self.report.skips(rule) || self.resources[id].skips(rule)
    }

    pub(crate) fn delete(&mut self, id: ResourceId, by: &Document) {
        if self.logs_values()
            && let Ok(before) = self.resources[id].value().map(std::borrow::Cow::into_owned)
        {
            self.begin_edit(id, by);
            self.log.keep_values(EditValues { before, after: None });
        }
        self.log.note_deletion(id);
        self.resources.delete(id);
        let deleted = Finding::new(Severity::Info, Rule::Changed, "deleted");
        self.report.add_change(deleted.at(by.location()).about(&self.resources[id]));
    }

    /// Reports an engine's remarks on a resource, each at its line in `by`.
    pub(crate) fn tell(&mut self, id: ResourceId, by: &Document, remarks: Remarks) {
        if remarks.has_errors() {
            self.log.note_refusal(id);
        }
        let resource = &self.resources[id];
        let is_silenced = |remark: &Remark| remark.severity.is_skippable() && resource.skips(remark.rule);
        let heard = remarks.0.into_iter().filter(|remark| !is_silenced(remark));
        self.report.extend(heard.map(|remark| by.locate_about(remark, resource)));
    }

    fn begin_edit(&mut self, id: ResourceId, by: &Document) -> Arc<KindSchema> {
        let schema = self.schema_of(id);
        self.log.begin_edit(LoggedEdit::new(id, by, Arc::clone(&schema)), &self.resources[id], self.report.policy());
        schema
    }

    fn explain(&mut self, id: ResourceId, by: &Document, before: &Value, after: &Value) {
        let resource = &self.resources[id];
        let is_secret = secrets::was_ever_secret(resource);
        for change in changes::between(before, after) {
            self.report.add_change(by.locate_about(describe(change, is_secret), resource));
        }
    }

    fn check_new_identity(&self, id: ResourceId, old: &Identity, remarks: &mut Remarks) {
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
}
