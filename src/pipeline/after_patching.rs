//! The check after patching, which holds each new fault to whoever caused it.

use std::borrow::Borrow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use crate::diagnostics::{Finding, Policy, Remark, Report};
use crate::function::history::{Edits, History, Stage};
use crate::function::schemas::Schemas;
use crate::krm::{Resource, Resources};
use crate::schema::Schema;
use crate::{check, parallel};

/// Whether a later layer may still mend what the check finds.
#[derive(Clone, Copy)]
pub(crate) enum Inspection {
    Interim,
    Final,
}

impl Inspection {
    fn faults<V: Borrow<Value>>(self, before: impl FnOnce() -> V, after: &Value, schema: Schema<'_>) -> Vec<Remark> {
        match self {
            Self::Interim => check::after_patching(before, after, schema),
            Self::Final => check::new_violations(before, after, schema),
        }
    }
}

impl History {
    /// Runs Check's rules on each edited resource, and reports the faults that it did not come with.
    pub(crate) fn check(self, resources: &Resources, inspection: Inspection, report: &mut Report) {
        let mut schemas_by_config: Vec<Schemas> = Vec::new();
        let mut jobs = Vec::new();
        for (id, Edits { stages, is_refused }) in &self.0 {
            let Some(last) = stages.last().filter(|_| !is_refused) else { continue };
            let known = schemas_by_config.iter().position(|it| Arc::ptr_eq(it.declarations(), &last.declarations));
            let schemas = match known {
                Some(index) => &mut schemas_by_config[index],
                None => schemas_by_config.push_mut(Schemas::new(Arc::clone(&last.declarations))),
            };
            jobs.push((&resources[*id], stages, schemas.of(resources[*id].identity(), resources)));
        }
        let found =
            parallel::map(&jobs, |(resource, stages, schema)| newly_wrong(resource, stages, schema.root(), inspection));

        // A Check among the configs, or the edit itself, may have said it already, and as gravely.
        let subject = |finding: &Finding| (finding.rule, finding.resource.clone(), finding.path.clone());
        let said: HashMap<_, _> = report.findings().into_iter().rev().map(|it| (subject(it), it.severity)).collect();
        for (policy, finding) in found.into_iter().flatten() {
            report.under(&policy, |report| {
                if said.get(&subject(&finding)).is_none_or(|earlier| report.severity_of(&finding) < *earlier) {
                    report.add(finding);
                }
            });
        }
    }
}

/// Each fault belongs to the last stage that started without it.
fn newly_wrong(
    resource: &Resource,
    stages: &[Stage],
    schema: Schema<'_>,
    inspection: Inspection,
) -> Vec<(Policy, Finding)> {
    let Ok(after) = resource.value() else { return Vec::new() };
    let mut unexplained = inspection.faults(|| resource.original_value().unwrap_or_default(), &after, schema);
    unexplained.retain(|fault| !resource.skips(fault.rule));
    let mut findings = Vec::new();
    for stage in stages.iter().rev() {
        if unexplained.is_empty() {
            break;
        }
        let since = |before: Value| inspection.faults(|| before, &after, schema).into_iter().collect::<HashSet<_>>();
        let newer = stage.before.as_ref().and_then(|before| before.unpack().ok()).map(since);
        let caused = unexplained.extract_if(.., |fault| newer.as_ref().is_none_or(|newer| newer.contains(fault)));
        findings.splice(0..0, caused.filter_map(|fault| Some((stage.policy, stage.blame(fault, resource)?))));
    }
    findings
}

impl Stage {
    fn blame(&self, fault: Remark, resource: &Resource) -> Option<Finding> {
        // Of several patches, the one that spells out most of the way to the field is the likeliest cause.
        let editor = self.editors.iter().max_by_key(|editor| editor.node().lines_along(&fault.path).count())?;
        Some(editor.locate_about(fault, resource))
    }
}
