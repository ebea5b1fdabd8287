//! The audits of all deployments of a repository, and their findings put together.

use std::collections::HashSet;
use std::path::PathBuf;

use super::deployment::DeploymentAudit;
use super::skip_comments::SkipComments;
use super::usage::{self, PatchUsage};
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::{Disk, NotJudged, Repository, Session, is_named_as_kustomization, location_of};
use crate::value::FieldPath;

pub(super) struct AuditResults {
    pub(super) repository: Repository,
    /// One for each of the repository's deployments, in their order.
    pub(super) deployments: Vec<DeploymentAudit>,
}

impl AuditResults {
    pub(super) fn of(paths: &[PathBuf], session: Session<'_>) -> Result<Self, Finding> {
        let repository = session.find(paths)?;
        let all: Vec<_> = repository.deployments.iter().collect();
        let deployments = DeploymentAudit::of_each(&all, &repository, session)?;
        Ok(Self { repository, deployments })
    }

    fn usages(&self) -> impl Iterator<Item = &PatchUsage> {
        self.deployments.iter().flat_map(|audit| &audit.usages)
    }

    /// How many entries of patch lists were judged.
    pub(super) fn entry_count(&self) -> usize {
        usage::entry_count(self.usages())
    }

    /// Each finding once, in the order of files and lines, without those that a comment silences.
    pub(super) fn findings(&self, disk: &dyn Disk) -> Vec<Finding> {
        let unreadable = self.repository.graph.unreadable().map(|(folder, error)| {
            let location = error.location.clone().unwrap_or_else(|| location_of(folder, disk));
            Finding::error(Rule::NotBuilt, error.message.clone()).at(location)
        });
        let not_judged = self.repository.not_judged.iter().map(NotJudged::finding);
        let faults = self.deployments.iter().flat_map(|audit| &audit.faults).map(|fault| fault.finding.clone());

        let mut seen = HashSet::new();
        let mut findings: Vec<_> = unreadable.chain(not_judged).chain(faults).collect();
        findings.retain(|finding| seen.insert(duplicate_key(finding)));
        findings.extend(usage::findings(self.usages()));

        let mut comments = SkipComments::new(disk);
        findings.retain(|finding| !comments.silences(finding));
        findings.sort_by_cached_key(|finding| {
            (finding.location.as_ref().map(|at| (at.file.clone(), at.line)), finding.rule, finding.to_string())
        });
        findings
    }
}

/// Findings with the same key are reported once. The key leaves out the resource, which each overlay may rename.
fn duplicate_key(finding: &Finding) -> (Rule, Option<Location>, FieldPath) {
    let is_failed_build = finding.rule == Rule::NotBuilt && finding.severity == Severity::Error;
    let location = match &finding.location {
        // kustomize and our own parser name different lines of a kustomization that neither can read.
        Some(at) if is_failed_build && is_named_as_kustomization(&at.file) => Some(Location::of_file(&at.file)),
        other => other.clone(),
    };
    (finding.rule, location, finding.path.clone())
}
