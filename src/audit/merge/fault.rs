//! One place in a resource before and after a patch, and what can be wrong there.

use serde_json::Value;

use crate::audit::mend::Mend;
use crate::audit::symptom::Symptom;
use crate::diagnostics::{Finding, Message, Rule, Severity};
use crate::schema::Schema;
use crate::value::{FieldPath, Segment};

/// A side that has nothing there is null.
pub(super) struct Place<'a> {
    pub(super) path: FieldPath,
    pub(super) schema: Schema<'a>,
    pub(super) base: &'a Value,
    pub(super) patch: &'a Value,
    /// What kustomize made.
    pub(super) after: &'a Value,
    /// What our engine made.
    pub(super) meant: &'a Value,
}

impl Place<'_> {
    pub(super) fn field(&self, key: &str) -> Self {
        let maps = [self.base, self.patch].into_iter().filter_map(Value::as_object);
        Self {
            path: self.path.join(Segment::key(key)),
            schema: maps.fold(self.schema, Schema::recognising).field(key),
            base: &self.base[key],
            patch: &self.patch[key],
            after: &self.after[key],
            meant: &self.meant[key],
        }
    }
}

pub(in crate::audit) struct MergeFault {
    /// Without a location or a resource.
    pub(in crate::audit) finding: Finding,
    pub(in crate::audit) symptom: Symptom,
    pub(in crate::audit) mend: Option<Mend>,
    /// Whether any patch of the resource would do the same.
    pub(in crate::audit) is_the_bases: bool,
}

impl MergeFault {
    pub(super) fn new(rule: Rule, path: FieldPath, message: Message, symptom: Symptom) -> Self {
        let severity = match rule {
            Rule::ListReplaced => Severity::Advice,
            Rule::Reordered => Severity::Warning,
            _ => Severity::Error,
        };
        Self { finding: Finding::new(severity, rule, message).field(path), symptom, mend: None, is_the_bases: false }
    }

    pub(super) fn mended_by(self, mend: Mend) -> Self {
        Self { mend: Some(mend), ..self }
    }
}
