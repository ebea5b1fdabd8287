//! The audits of a repository's deployments, and their findings put together.

use std::collections::HashSet;
use std::path::PathBuf;

use super::deployment::DeploymentAudit;
use super::setup::Audit;
use super::skip_comments::SkipComments;
use super::usage::{self, PatchUsage};
use crate::diagnostics::{Coverage, Finding, Location, Report, Rule, Severity};
use crate::kustomize::{Deployment, Disk, NotJudged, Repository, is_named_as_kustomization, location_of};
use crate::value::FieldPath;

pub(super) struct AuditResults {
    /// Without what `--exclude` covers.
    pub(super) repository: Repository,
    excluded: Vec<Deployment>,
    /// After `of_all`, one for each of the repository's deployments, in their order.
    pub(super) deployments: Vec<DeploymentAudit>,
}

impl AuditResults {
    /// The results before any deployment is judged.
    pub(super) fn new(mut repository: Repository, audit: Audit<'_>) -> Self {
        let excluded = repository.deployments.extract_if(.., |deployment| audit.excludes(deployment)).collect();
        repository.not_judged.retain(|it| !audit.excludes_file(&it.location.file));
        Self { repository, excluded, deployments: Vec::new() }
    }

    pub(super) fn of_all(audit: Audit<'_>) -> Result<Self, Finding> {
        let repository = audit.session.find(audit.paths)?;
        refuse_if_empty(&repository, audit)?;
        let mut results = Self::new(repository, audit);
        let all: Vec<_> = results.repository.deployments.iter().collect();
        results.deployments = DeploymentAudit::of_each(&all, audit)?;
        Ok(results)
    }

    /// Whether a file may serve a build that is out of this audit's sight.
    pub(super) fn has_unseen_users(&self, real: &PathBuf, disk: &dyn Disk) -> bool {
        let file = std::slice::from_ref(real);
        !self.repository.covers(real) || self.excluded.iter().any(|deployment| deployment.reads_any(file, disk))
    }

    fn usages(&self) -> impl Iterator<Item = &PatchUsage> {
        self.deployments.iter().flat_map(|audit| &audit.usages)
    }

    /// The real paths of the files that list the shared entries which were judged.
    pub(super) fn shared_lists(&self) -> HashSet<&PathBuf> {
        self.usages().filter_map(|usage| usage.shared_list.as_ref()).collect()
    }

    /// Each finding once, without those that a comment silences or that stand in an excluded file.
    pub(super) fn findings(&self, audit: Audit<'_>) -> Vec<Finding> {
        let disk = audit.session.disk;
        let unreadable = self.repository.graph.unreadable().map(|(folder, error)| {
            let location = error.location.clone().unwrap_or_else(|| location_of(folder, disk));
            Finding::error(Rule::NotBuilt, error.message.clone()).at(location)
        });
        let is_excluded = |finding: &Finding| finding.location.as_ref().is_some_and(|at| audit.excludes_file(&at.file));
        let mut findings: Vec<_> = unreadable.filter(|finding| !is_excluded(finding)).chain(self.faults()).collect();

        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(duplicate_key(finding)));
        findings.extend(self.repository.not_judged.iter().map(NotJudged::finding));
        findings.extend(self.dead_entries(disk));

        let mut comments = SkipComments::new(disk);
        // An excluded base that fails also fails a deployment that is not excluded.
        findings.retain(|it| !comments.silences(it) && (it.rule == Rule::NotBuilt || !is_excluded(it)));
        findings
    }

    fn faults(&self) -> impl Iterator<Item = Finding> {
        self.deployments.iter().flat_map(|audit| &audit.faults).map(|fault| fault.finding.clone())
    }

    /// A shared entry is dead only if it is in all its users, so all must have been judged.
    fn dead_entries(&self, disk: &dyn Disk) -> Vec<Finding> {
        let is_in_doubt = |file: &PathBuf| {
            self.has_unseen_users(file, disk) || self.deployments.iter().any(|it| it.unjudged_lists.contains(file))
        };
        let dead = usage::dead_entries(self.usages()).into_iter();
        let sure = dead.filter(|(usage, _)| !usage.shared_list.as_ref().is_some_and(is_in_doubt));
        sure.map(|(_, finding)| finding.clone()).collect()
    }

    /// What `compile --check` says of the compiled files in the judged builds. It builds them again.
    pub(super) fn stale_files(&self, audit: Audit<'_>, report: &Report) -> Vec<Finding> {
        let mut files: HashSet<_> = self.deployments.iter().flat_map(|it| &it.compiled_files).cloned().collect();
        files.retain(|file| !audit.excludes_file(&file.to_string_lossy()));
        if files.is_empty() || report.skips(Rule::CompiledFile) {
            return Vec::new();
        }
        let mut findings =
            (audit.stale_files)(&self.repository.graph, &files, audit.session).unwrap_or_else(|it| vec![it]);
        // A build that fails has its own finding.
        findings.retain(|it| it.rule != Rule::NotBuilt || self.deployments.iter().all(|it| it.output.is_some()));
        findings
    }

    /// Reports findings in the order of files and lines, and says what was looked at.
    pub(super) fn add_to_report(&self, mut findings: Vec<Finding>, audit: Audit<'_>, report: &mut Report) {
        let kustomizations: HashSet<_> = self.deployments.iter().flat_map(|it| &it.kustomizations).collect();
        report.note_looked_at("patch", usage::entry_count(self.usages()));
        report.note_looked_at("kustomization", kustomizations.len());
        report.note_coverage(self.coverage(audit));
        // `--skip` silences errors too, as it does for Check.
        findings.retain(|finding| !report.skips(finding.rule));
        findings.sort_by_cached_key(|finding| {
            (finding.location.as_ref().map(|at| (at.file.clone(), at.line)), finding.rule, finding.to_string())
        });
        report.extend(findings);
    }

    fn coverage(&self, audit: Audit<'_>) -> Coverage {
        let judged = self.deployments.iter().filter(|it| it.output.is_some()).count();
        let (whole, parts): (Vec<_>, Vec<_>) = self.repository.not_judged.iter().partition(|it| it.is_deployment());
        let faults = self.deployments.iter().filter(|it| it.output.is_some()).flat_map(|it| &it.faults);
        let gaps = faults.filter(|fault| matches!(fault.finding.rule, Rule::NotJudged | Rule::NotBuilt));
        let in_builds = gaps.filter_map(|fault| fault.finding.location.as_ref());
        let in_builds: HashSet<_> = in_builds.filter(|at| !audit.excludes_file(&at.file)).collect();
        Coverage {
            judged_deployments: judged,
            unjudged_deployments: self.deployments.len() - judged + whole.len(),
            unjudged_parts: parts.len() + in_builds.len(),
        }
    }
}

/// A file that no deployment uses is no fault, as a hook passes every file of a commit.
pub(super) fn refuse_if_empty(repository: &Repository, audit: Audit<'_>) -> Result<(), Finding> {
    let has_anything = repository.graph.folders().next().is_some()
        || !repository.deployments.is_empty()
        || !repository.not_judged.is_empty();
    if has_anything || audit.paths.iter().any(|path| audit.session.disk.is_file(path)) {
        return Ok(());
    }
    let paths: Vec<_> = audit.paths.iter().map(|path| path.to_string_lossy()).collect();
    let error = Finding::error(Rule::Usage, format!("there is no kustomization in {}", paths.join(", ")));
    Err(error.help("for plain manifests, use krm-patch check"))
}

/// Findings with the same key are reported once. The key leaves out the resource, which each overlay may rename.
pub(super) fn duplicate_key(finding: &Finding) -> (Rule, Option<Location>, FieldPath) {
    let is_failed_build = finding.rule == Rule::NotBuilt && finding.severity == Severity::Error;
    let location = match &finding.location {
        // kustomize and our own parser name different lines of a kustomization that neither can read.
        Some(at) if is_failed_build && is_named_as_kustomization(&at.file) => Some(Location::of_file(&at.file)),
        other => other.clone(),
    };
    (finding.rule, location, finding.path.clone())
}
