//! The check after patching, which holds each new fault to whoever caused it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use crate::diagnostics::{Finding, Help, Policy, Remark, Report, Rule, Severity};
use crate::function::{EditLog, Schemas, Stage};
use crate::krm::{Resource, Resources};
use crate::schema::Schema;
use crate::{check, parallel};

/// Runs Check's rules on each edited resource, and reports the faults that it did not come with.
pub(super) fn check(log: &EditLog, resources: &Resources, report: &mut Report) {
    let mut schemas_by_config: Vec<Schemas> = Vec::new();
    let mut jobs = Vec::new();
    for (id, stages) in log.stages() {
        let Some(declarations) = stages.last().map(|last| &last.entry.declarations) else { continue };
        let schemas = match schemas_by_config.iter().position(|it| Arc::ptr_eq(it.declarations(), declarations)) {
            Some(index) => &mut schemas_by_config[index],
            None => schemas_by_config.push_mut(Schemas::new(Arc::clone(declarations))),
        };
        jobs.push((&resources[id], stages, schemas.of(resources[id].identity(), resources)));
    }
    let found = parallel::map(&jobs, |(resource, stages, schema)| newly_wrong(resource, stages, schema.root()));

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

/// Each fault belongs to the last stage that started without it.
fn newly_wrong(resource: &Resource, stages: &[Stage<'_>], schema: Schema<'_>) -> Vec<(Policy, Finding)> {
    let Ok(after) = resource.value() else { return Vec::new() };
    let mut unexplained = check::new_violations(|| resource.original_value().unwrap_or_default(), &after, schema);
    unexplained.retain(|fault| !resource.skips(fault.rule));
    let mut findings = Vec::new();
    for (position, stage) in stages.iter().enumerate().rev() {
        if unexplained.is_empty() {
            break;
        }
        let since =
            |before: Value| check::new_violations(|| before, &after, schema).into_iter().collect::<HashSet<_>>();
        let newer = stage.start().filter(|_| position > 0).map(since);
        let caused = unexplained.extract_if(.., |fault| newer.as_ref().is_none_or(|newer| newer.contains(fault)));
        findings.splice(
            0..0,
            caused.filter_map(|fault| Some((stage.entry.policy, locate(waivable(fault), stage, resource)?))),
        );
    }
    findings
}

/// We see the result of this run alone, so its author may know better than Check.
fn waivable(mut fault: Remark) -> Remark {
    if fault.severity == Severity::Error {
        fault.severity = Severity::WrongResult;
        if matches!(fault.rule, Rule::Required | Rule::SelectorMismatch | Rule::DanglingMount | Rule::MissingImage) {
            fault.help(Help::skip("if a later step of the build mends it", fault.rule));
        }
    }
    fault
}

/// Of a stage's patches, the one that spells out most of the way to the field is the likeliest cause.
fn locate(fault: Remark, stage: &Stage<'_>, resource: &Resource) -> Option<Finding> {
    let edit = stage.edits.iter().max_by_key(|edit| edit.by.node().lines_along(&fault.path).count())?;
    Some(edit.by.locate_about(fault, resource).with_options_in(stage.entry.option_place))
}
