//! `--since`: audits the deployments that a change reaches, before and after it, and reports what is new.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::deployment::DeploymentAudit;
use super::drift;
use super::novelty::new_findings;
use super::results::{AuditResults, duplicate_key, refuse_if_empty};
use super::setup::Audit;
use super::skip_comments::SkipComments;
use crate::diagnostics::{Finding, Report};
use crate::kustomize::{ChangedDeployments, Deployment, DeploymentPair, EarlierFiles};

/// One side of a change.
struct Side<'a> {
    audit: Audit<'a>,
    results: AuditResults,
}

impl Side<'_> {
    fn judge(&mut self, deployments: &[&Deployment]) -> Result<(), Finding> {
        self.results.deployments.extend(DeploymentAudit::of_each(deployments, self.audit)?);
        Ok(())
    }

    fn findings(&self) -> Vec<Finding> {
        self.results.findings(self.audit)
    }
}

impl<'a> Audit<'a> {
    pub(crate) fn report_since(self, earlier: EarlierFiles<'a>, report: &mut Report) -> Result<(), Finding> {
        let ChangedDeployments { before, after, reached } = self.session.find_changed(self.paths, earlier)?;
        refuse_if_empty(&after, self)?;
        let side = |repository, audit| Side { results: AuditResults::new(repository, audit), audit };
        let (mut old, mut new) = (side(before, self.reading(earlier.disk)), side(after, self));

        // A kustomization that has just gained a user is in a pair, and is no deployment any more.
        let (mut unreached, mut pairs) = (new.results.repository.deployments.clone(), Vec::new());
        for DeploymentPair { before, after } in reached {
            let position = after.and_then(|after| unreached.iter().position(|it| is_same(it, &after)));
            pairs.push((before.filter(|it| !old.audit.excludes(it)), position.map(|it| unreached.remove(it))));
        }
        // Those with both sides come first, so that their audits stand at the same positions.
        pairs.sort_by_key(|(before, after)| before.is_none() || after.is_none());
        let compared = pairs.iter().filter(|(before, after)| before.is_some() && after.is_some()).count();
        old.judge(&pairs.iter().filter_map(|(before, _)| before.as_ref()).collect::<Vec<_>>())?;
        new.judge(&pairs.iter().filter_map(|(_, after)| after.as_ref()).collect::<Vec<_>>())?;

        let mut findings = self.drifts(&old.results.deployments[..compared], &new.results.deployments);
        let stale = new.results.stale_files(self, report);
        if !stale.is_empty() {
            let were_stale = old.results.stale_files(old.audit, report);
            findings.extend(new_findings(&were_stale, earlier.disk, &stale, self.session.disk));
        }
        findings.extend(newly_found(&mut old, &mut new, unreached, earlier)?);
        new.results.add_to_report(findings, self, report);
        Ok(())
    }

    fn drifts(self, old: &[DeploymentAudit], new: &[DeploymentAudit]) -> Vec<Finding> {
        let all = old.iter().zip(new).flat_map(|(old, new)| drift::findings(&old.patched_lists, &new.patched_lists));
        let (mut seen, mut comments) = (HashSet::new(), SkipComments::new(self.session.disk));
        let is_excluded = |finding: &Finding| finding.location.as_ref().is_some_and(|at| self.excludes_file(&at.file));
        all.filter(|it| seen.insert(duplicate_key(it)) && !comments.silences(it) && !is_excluded(it)).collect()
    }
}

fn is_same(one: &Deployment, other: &Deployment) -> bool {
    one.folder == other.folder && one.name == other.name
}

/// A finding in an unchanged file may be old in a deployment that the change does not reach, and an entry that is dead
/// here may be needed there. A Component that has lost a user may now be dead in all that are left. So such a file's
/// other users are judged too, until one settles it.
fn newly_found(
    old: &mut Side<'_>,
    new: &mut Side<'_>,
    mut unreached: Vec<Deployment>,
    earlier: EarlierFiles<'_>,
) -> Result<Vec<Finding>, Finding> {
    let (disk, mut at_once) = (new.audit.session.disk, 1);
    loop {
        let findings = new_findings(&old.findings(), earlier.disk, &new.findings(), disk);
        let files = findings.iter().filter_map(|it| disk.real_path(Path::new(&*it.location.as_ref()?.file)));
        let abandoned = &old.results.shared_lists() - &new.results.shared_lists();
        let unchanged: Vec<PathBuf> =
            files.chain(abandoned.into_iter().cloned()).filter(|file| !earlier.changed.contains(file)).collect();
        let uses_one = |deployment: &mut Deployment| !unchanged.is_empty() && deployment.reads_any(&unchanged, disk);
        let users: Vec<_> = unreached.extract_if(.., uses_one).take(at_once).collect();
        if users.is_empty() {
            return Ok(findings);
        }
        // They come first on both sides, as the first deployment words a finding that several share.
        let audits = DeploymentAudit::of_each(&users.iter().collect::<Vec<_>>(), new.audit)?;
        old.results.deployments.splice(0..0, audits.clone());
        new.results.deployments.splice(0..0, audits);
        at_once *= 2;
    }
}
