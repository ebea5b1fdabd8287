//! `--fix`: builds each fix in a private copy, and keeps those that change nothing but the faulty fields.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::deployment::DeploymentAudit;
use super::fault::{Fault, PatchFix};
use super::results::AuditResults;
use super::setup::Audit;
use super::skip_comments::SkipComments;
use super::{rewrite, values};
use crate::diagnostics::{Finding, Report, Severity};
use crate::krm::Identity;
use crate::kustomize::{ChangeSet, resources_in};

#[derive(Clone, Copy)]
struct FixableFault<'a> {
    /// The position of the deployment that has the fault.
    deployment: usize,
    fault: &'a Fault,
    fix: &'a PatchFix,
}

/// The faults that stand at one line. They are fixed together or not at all.
type Candidate<'a> = Vec<FixableFault<'a>>;

pub(super) struct Fixer<'a> {
    pub(super) results: &'a AuditResults,
    pub(super) audit: Audit<'a>,
}

impl<'a> Fixer<'a> {
    /// The findings that can be fixed safely, and the changes that fix them.
    pub(super) fn safe_fixes(&self, report: &Report) -> Result<(Vec<Finding>, ChangeSet), Finding> {
        let (candidates, mut kept) = (self.candidates(report), Vec::new());
        // Usually all are safe, so all are tried at once. If not, halving finds the unsafe ones in few builds.
        let mut batches = vec![candidates.as_slice()];
        while let Some(batch) = batches.pop() {
            if batch.is_empty() {
                continue;
            }
            let tried: Vec<_> = kept.iter().copied().chain(batch).collect();
            if self.are_safe(&tried, batch)? {
                kept = tried;
            } else if batch.len() > 1 {
                let (first, second) = batch.split_at(batch.len() / 2);
                batches.extend([second, first]);
            }
        }
        let findings = kept.iter().map(|candidate| candidate[0].fault.finding.clone()).collect();
        Ok((findings, changes_for(&kept).unwrap_or_default()))
    }

    /// Leaves out skipped findings, and files that may serve builds that we cannot see.
    fn candidates(&self, report: &Report) -> Vec<Candidate<'a>> {
        let disk = self.audit.session.disk;
        let mut comments = SkipComments::new(disk);
        let mut by_line = indexmap::IndexMap::<_, Candidate<'a>>::new();
        for (deployment, audit) in self.results.deployments.iter().enumerate() {
            for fault in &audit.faults {
                let (Some(fix), finding) = (&fault.fix, &fault.finding) else { continue };
                let is_skipped = report.skips(finding.rule)
                    || comments.silences(finding)
                    || self.audit.excludes_file(&fix.source.file.to_string_lossy());
                if !is_skipped && !self.results.has_unseen_users(&fix.source.file, disk) {
                    by_line.entry(&finding.location).or_default().push(FixableFault { deployment, fault, fix });
                }
            }
        }
        by_line.into_values().collect()
    }

    /// With `all` applied, audits again each deployment that uses the file of one of the `new` candidates.
    fn are_safe(&self, all: &[&Candidate<'a>], new: &[Candidate<'a>]) -> Result<bool, Finding> {
        let Some(changes) = changes_for(all) else { return Ok(false) };
        let disk = changes.over(self.audit.session.disk);
        let audit = self.audit.reading(&disk);

        let files: HashSet<_> = new.iter().flatten().map(|fixable| &fixable.fix.source.file).collect();
        let uses_one = |audit: &DeploymentAudit| audit.patch_files.iter().any(|file| files.contains(file));
        let affected: Vec<_> =
            self.results.deployments.iter().enumerate().filter(|(_, audit)| uses_one(audit)).collect();
        // A deployment holds the patches of Flux or Argo CD, so it is read again. No fix adds or removes one.
        let repository = AuditResults::new(audit.session.find(audit.paths)?, audit).repository;
        let deployments = affected.iter().map(|(position, _)| repository.deployments.get(*position));
        let Some(deployments) = deployments.collect::<Option<Vec<_>>>() else { return Ok(false) };

        let audits = DeploymentAudit::of_each(&deployments, audit)?;
        for ((position, before), after) in affected.into_iter().zip(audits) {
            let fixed = all.iter().copied().flatten().filter(|fixable| fixable.deployment == position);
            if !is_only_fixed(before, &after, &fixed.copied().collect::<Vec<_>>())? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn changes_for(candidates: &[&Candidate<'_>]) -> Option<ChangeSet> {
    let fixes: Vec<_> = candidates.iter().copied().flatten().map(|fixable| fixable.fix).collect();
    rewrite::changes_for(&fixes)
}

/// Whether the faults are gone, no error or warning is new, and no other field differs. A failed build shows none of that.
fn is_only_fixed(
    before: &DeploymentAudit,
    after: &DeploymentAudit,
    fixed: &[FixableFault<'_>],
) -> Result<bool, Finding> {
    let (Some(old), Some(new)) = (&before.output, &after.output) else { return Ok(false) };
    let is_same = |one: &Fault, other: &Fault| {
        one.resource == other.resource
            && one.finding.rule == other.finding.rule
            && one.finding.path == other.finding.path
    };
    let is_acceptable = |remaining: &Fault| {
        let should_be_gone = fixed.iter().any(|fixable| is_same(fixable.fault, remaining));
        let is_old = || before.faults.iter().any(|old| is_same(old, remaining));
        !should_be_gone && (remaining.finding.severity > Severity::Warning || is_old())
    };
    Ok(after.faults.iter().all(is_acceptable) && without_fixed_fields(old, fixed)? == without_fixed_fields(new, fixed)?)
}

fn without_fixed_fields(output: &str, fixed: &[FixableFault<'_>]) -> Result<HashMap<Identity, Value>, Finding> {
    let mut resources = HashMap::new();
    for (_, resource) in resources_in(output)?.iter() {
        let mut value = resource.value()?.into_owned();
        for fixable in fixed.iter().filter(|fixable| fixable.fault.resource == *resource.identity()) {
            fixable.fix.fix.changed_fields.iter().for_each(|path| values::remove(&mut value, path));
        }
        resources.insert(resource.identity().clone(), value);
    }
    Ok(resources)
}
