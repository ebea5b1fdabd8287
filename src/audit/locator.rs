//! Collects the faults of one finished build, and puts each at the line of the patch or the file that caused it.

use std::collections::HashSet;

use serde_json::Value;

use super::checker::CheckedBuild;
use super::culprit::CulpritSearch;
use super::fault::{Fault, PatchFix};
use super::merge::{self, KEEP_THE_ENTRIES, MergeFault};
use super::replay::{PatchStep, Replay};
use super::signature::FaultSignature;
use super::values::{are_alike, at, parent_of};
use crate::diagnostics::{Finding, Help, Location, Rule, Severity};
use crate::krm::Resource;
use crate::kustomize::capture::{Recording, StockPatch, TraceId};
use crate::value::{FieldPath, Segment};

pub(super) struct FaultLocator<'a> {
    /// What kustomize gives without capture points.
    pub(super) built: &'a CheckedBuild,
    /// `None` if the build fails with capture points.
    pub(super) recording: Option<&'a Recording<'a>>,
    pub(super) replay: &'a Replay<'a>,
    /// Where a fault stands that has no file of its own.
    pub(super) fallback: &'a Location,
}

impl FaultLocator<'_> {
    pub(super) fn faults(&self) -> Result<Vec<Fault>, Finding> {
        let mut faults = Vec::new();
        for (_, resource) in self.built.resources.iter() {
            let merge_faults = self.merge_faults(resource)?;
            let findings = self.built.findings_about(Some(resource));
            for finding in findings.iter().filter(|finding| !is_side_effect(finding, findings, &merge_faults)) {
                faults.push(self.locate_check_finding(finding, resource));
            }
            faults.extend(merge_faults.into_iter().filter(|fault| !resource.skips(fault.finding.rule)));
        }
        let about_no_resource = self.built.findings_about(None).iter().cloned();
        faults.extend(about_no_resource.map(|finding| finding.at(self.fallback.clone()).into()));
        Ok(faults)
    }

    fn trace_of(&self, resource: &Resource) -> Option<&TraceId> {
        self.recording?.trace_of(resource.identity())
    }

    fn steps_of(&self, resource: &Resource) -> &[PatchStep<'_>] {
        self.trace_of(resource).map_or(&[], |trace| self.replay.steps_of(trace))
    }

    fn locate_check_finding(&self, finding: &Finding, resource: &Resource) -> Fault {
        let (steps, identity) = (self.steps_of(resource), resource.identity().clone());
        let search = || CulpritSearch { finding, checker: self.built.checker_for(resource) }.among(steps);
        let Some(culprit) = (!steps.is_empty()).then(search).flatten() else {
            return Fault { finding: self.at_origin(finding.clone(), resource), resource: identity, fix: None };
        };
        let (help, fix) = culprit.remedy(finding);
        let finding = help.map_or_else(|| finding.clone(), |help| with_other_helps(finding, [help]));
        Fault {
            finding: finding.at(culprit.location).about(&culprit.step.identity),
            resource: identity,
            fix: fix.and_then(|fix| PatchFix::new(culprit.patch, fix)),
        }
    }

    /// Puts a finding that no patch caused in the resource's own file, or at the generator that makes the resource.
    fn at_origin(&self, finding: Finding, resource: &Resource) -> Finding {
        let traced = self.recording.zip(self.trace_of(resource));
        let origin =
            traced.and_then(|(recording, trace)| recording.last_regeneration(trace).or(recording.origin(trace)));
        let location = origin.map_or_else(|| self.fallback.clone(), |origin| origin.location_of(&finding.path));
        finding.at(location).about(resource)
    }

    /// The faults of kustomize's merges that are still there in the finished resource.
    fn merge_faults(&self, resource: &Resource) -> Result<Vec<Fault>, Finding> {
        let (steps, mut faults) = (self.steps_of(resource), Vec::new());
        if steps.is_empty() {
            return Ok(faults);
        }
        let finished = resource.value()?;
        let mut add = |finding, fix| faults.push(Fault { finding, resource: resource.identity().clone(), fix });
        for step in steps {
            for (patch, fault) in merge_faults_of(step) {
                if !fault.signature.shows_in(&finished) {
                    continue;
                }
                let finding = if fault.is_caused_by_base {
                    self.at_origin(fault.finding, resource)
                } else {
                    let location = patch.document.location_of(&fault.finding.path);
                    fault.finding.at(location).about(&step.identity)
                };
                add(finding, fault.fix.and_then(|fix| PatchFix::new(patch, fix)));
            }
            for advice in step.remarks.iter().filter_map(|remark| advice_from(remark, step, &finished)) {
                add(advice, None);
            }
        }
        Ok(faults)
    }
}

/// Skips a list that several of the step's patches edit, as we cannot tell which is at fault.
fn merge_faults_of<'a>(step: &PatchStep<'a>) -> Vec<(StockPatch<'a>, MergeFault)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for (index, patch) in step.patches.iter().enumerate().filter(|(_, patch)| !patch.is_json()) {
        let others = || step.patches.iter().enumerate().filter(|(other, _)| *other != index).map(|(_, other)| other);
        let is_shared = |list: &FieldPath| others().any(|other| other.is_json() || other.has_field(list));
        for fault in merge::faults_of(step, &patch.value()) {
            let path = &fault.finding.path;
            let list = if at(&step.after, path).is_array() { path.clone() } else { parent_of(path) };
            if !is_shared(&list) && seen.insert(fault.finding.clone()) {
                found.push((*patch, fault));
            }
        }
    }
    found
}

/// Passes on our engine's advice about a patch, if it also holds for kustomize's result and for the finished resource.
fn advice_from(remark: &Finding, step: &PatchStep<'_>, finished: &Value) -> Option<Finding> {
    if remark.severity != Severity::Advice {
        return None;
    }
    let made = at(&step.after, &remark.path);
    let engines_agree = step.meant.as_ref().is_some_and(|meant| are_alike(at(meant, &remark.path), made));
    let is_still_there = || FaultSignature::Fields(vec![(remark.path.clone(), made.clone())]).shows_in(finished);
    match remark.rule {
        Rule::NearMiss if made.is_null() || !at(finished, &remark.path).is_null() => Some(remark.clone()),
        // The engine's own help names options and directives that kustomize does not have.
        Rule::ListReplaced if engines_agree && is_still_there() => Some(with_other_helps(remark, KEEP_THE_ENTRIES)),
        _ => None,
    }
}

fn with_other_helps(finding: &Finding, helps: impl IntoIterator<Item = impl Into<Help>>) -> Finding {
    helps.into_iter().fold(finding.clone().without_helps(), Finding::help)
}

/// Whether one of Check's findings only follows from another fault, which is reported in its place.
fn is_side_effect(finding: &Finding, check_findings: &[Finding], merge_faults: &[Fault]) -> bool {
    let moved_it = |fault: &Fault| fault.finding.rule == Rule::Reordered && fault.finding.path == finding.path;
    // An element that is only a leaked directive also lacks every required field.
    let spoilt_it = |leak: &Finding| {
        let element = parent_of(&leak.path);
        let is_nameless = matches!(element.0.last(), Some(Segment::Index(_)));
        let spoilt = if is_nameless { &element } else { &leak.path };
        leak.rule == Rule::LeakedDirective && finding.path.0.starts_with(&spoilt.0)
    };
    match finding.rule {
        Rule::EnvOrder => merge_faults.iter().any(moved_it),
        Rule::LeakedDirective => false,
        _ => check_findings.iter().any(spoilt_it),
    }
}
