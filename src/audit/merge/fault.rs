//! One field of a resource before and after a patch, and a fault found there.

use serde_json::Value;

use crate::audit::fix::Fix;
use crate::audit::signature::FaultSignature;
use crate::diagnostics::{Finding, Message, Rule, Severity};
use crate::schema::Schema;
use crate::value::{FieldPath, Segment};

/// One field in each of the four documents of a merge. It is null in a document that lacks it.
pub(super) struct MergedField<'a> {
    pub(super) path: FieldPath,
    pub(super) schema: Schema<'a>,
    pub(super) base: &'a Value,
    pub(super) patch: &'a Value,
    /// What kustomize made.
    pub(super) after: &'a Value,
    /// What our engine made.
    pub(super) meant: &'a Value,
}

impl MergedField<'_> {
    pub(super) fn child(&self, key: &str) -> Self {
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
    /// The finding has no location and no resource yet.
    pub(in crate::audit) finding: Finding,
    pub(in crate::audit) signature: FaultSignature,
    pub(in crate::audit) fix: Option<Fix>,
    /// Whether any patch of this resource would cause the fault, so that the base is what to mend.
    pub(in crate::audit) is_caused_by_base: bool,
}

impl MergeFault {
    pub(super) fn new(rule: Rule, path: FieldPath, message: Message, signature: FaultSignature) -> Self {
        let severity = match rule {
            Rule::ListReplaced => Severity::Advice,
            Rule::Reordered => Severity::Warning,
            _ => Severity::Error,
        };
        Self {
            finding: Finding::new(severity, rule, message).field(path),
            signature,
            fix: None,
            is_caused_by_base: false,
        }
    }

    pub(super) fn with_fix(self, fix: Fix) -> Self {
        Self { fix: Some(fix), ..self }
    }
}
