//! Collects the faults of one finished build, and puts each at the line of the patch or the file that caused it.

use std::collections::HashSet;

use super::checker::CheckedBuild;
use super::configs::ConfigEdit;
use super::culprit::CulpritSearch;
use super::fault::{Fault, PatchFix};
use super::merge::{self, MergeFault};
use super::replay::{PatchStep, Replay};
use super::values::{at, parent_of};
use super::{advice, post_renderers};
use crate::diagnostics::{Finding, Location, Rule};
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
    pub(super) fn faults_of(&self, resource: &Resource) -> Result<Vec<Fault>, Finding> {
        let mut others = self.merge_faults(resource)?;
        let findings = self.built.findings_about(Some(resource));
        let causes = findings.iter().filter(|finding| !is_side_effect(finding, findings, &others));
        let mut faults: Vec<_> = causes.filter_map(|finding| self.locate_check_finding(finding, resource)).collect();
        others.extend(post_renderers::findings(resource).into_iter().map(|it| self.at_writer(it, resource).into()));
        faults.extend(others.into_iter().filter(|fault| !resource.skips(fault.finding.rule)));
        Ok(faults)
    }

    fn trace_of(&self, resource: &Resource) -> Option<&TraceId> {
        self.recording?.trace_of(resource.identity())
    }

    fn steps_of(&self, resource: &Resource) -> &[PatchStep<'_>] {
        self.trace_of(resource).map_or(&[], |trace| self.replay.steps_of(trace))
    }

    fn config_edits_of(&self, resource: &Resource) -> &[ConfigEdit] {
        self.trace_of(resource).map_or(&[], |trace| self.replay.config_edits_of(trace))
    }

    /// `None` if a config caused the fault, and skips its rule.
    fn locate_check_finding(&self, finding: &Finding, resource: &Resource) -> Option<Fault> {
        let search = CulpritSearch { finding, checker: self.built.checker_for(resource) };
        let (located, fix) = if let Some(culprit) = search.among(self.steps_of(resource)) {
            let (help, fix) = culprit.remedy(finding);
            let finding = help.map_or_else(|| finding.clone(), |help| finding.clone().without_helps().help(help));
            let fix = fix.and_then(|fix| PatchFix::new(culprit.patch, fix));
            (finding.at(culprit.location).about(&culprit.step.identity), fix)
        } else if let Some(edit) = search.among_config_edits(self.config_edits_of(resource)) {
            if edit.policy.skip.contains(finding.rule) {
                return None;
            }
            (finding.clone().at(edit.by.location_of(&finding.path)).about(&edit.identity), None)
        } else {
            (self.at_origin(finding.clone(), resource), None)
        };
        Some(Fault { finding: located, resource: resource.identity().clone(), fix })
    }

    /// Puts a finding in the last patch that changed its field, or else at the resource's origin.
    fn at_writer(&self, finding: Finding, resource: &Resource) -> Finding {
        let patches = self.replay.patches_of(self.trace_of(resource));
        match patches.iter().rfind(|patch| at(patch.before, &finding.path) != at(patch.after, &finding.path)) {
            Some(patch) => {
                let location = patch.document.location_of(&finding.path);
                finding.at(location).about(patch.identity)
            }
            None => self.at_origin(finding, resource),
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
            for advice in step.remarks.iter().filter_map(|remark| advice::from_remark(remark, step, &finished)) {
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
