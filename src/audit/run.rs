//! An audit from start to end.

use std::path::PathBuf;

use super::fixer::Fixer;
use super::results::AuditResults;
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{ChangeSet, Disk, Session};

/// `--fix` audits again after each pass, since one fault can hide another.
const MOST_FIX_PASSES: usize = 5;

pub(crate) struct Audit<'a> {
    pub(crate) paths: &'a [PathBuf],
    pub(crate) session: Session<'a>,
}

/// What `--fix` would write.
#[derive(Default)]
pub(crate) struct Fixed {
    /// The findings that the changes fix, at their lines before the changes.
    pub(crate) findings: Vec<Finding>,
    pub(crate) changes: ChangeSet,
}

impl Audit<'_> {
    pub(crate) fn report(&self, report: &mut Report) -> Result<(), Finding> {
        self.add_to_report(&AuditResults::of(self.paths, self.session)?, self.session.disk, report)
    }

    /// Works out the fixes, and reports the findings that would remain after them.
    pub(crate) fn fix(&self, report: &mut Report) -> Result<Fixed, Finding> {
        let mut fixed = Fixed::default();
        let mut results = AuditResults::of(self.paths, self.session)?;
        for _ in 0..MOST_FIX_PASSES {
            let disk = fixed.changes.over(self.session.disk);
            let fixer = Fixer { results: &results, paths: self.paths, session: self.session.reading(&disk) };
            let (findings, changes) = fixer.safe_fixes(report)?;
            if findings.is_empty() {
                break;
            }
            fixed.findings.extend(findings);
            fixed.changes.extend(changes);
            results = AuditResults::of(self.paths, self.session.reading(&fixed.changes.over(self.session.disk)))?;
        }
        self.add_to_report(&results, &fixed.changes.over(self.session.disk), report)?;
        Ok(fixed)
    }

    fn add_to_report(&self, results: &AuditResults, disk: &dyn Disk, report: &mut Report) -> Result<(), Finding> {
        let kustomizations = results.repository.kustomization_count();
        if kustomizations == 0 && results.deployments.is_empty() {
            let paths: Vec<_> = self.paths.iter().map(|path| path.to_string_lossy()).collect();
            let error = Finding::error(Rule::Usage, format!("there is no kustomization in {}", paths.join(", ")));
            return Err(error.help("for plain manifests, use krm-patch check"));
        }
        report.note_looked_at("patch", results.entry_count());
        report.note_looked_at("kustomization", kustomizations);
        for finding in results.findings(disk) {
            // `--skip` silences errors too, as it does for Check.
            if !report.skips(finding.rule) {
                report.add(finding);
            }
        }
        Ok(())
    }
}
