//! An audit from start to end.

use super::fixer::Fixer;
use super::results::AuditResults;
use super::setup::Audit;
use crate::diagnostics::{Finding, Report};
use crate::kustomize::ChangeSet;

/// `--fix` audits again after each pass, since one fault can hide another.
const MOST_FIX_PASSES: usize = 5;

/// What `--fix` would write.
#[derive(Default)]
pub(crate) struct Fixed {
    /// The findings that the changes fix, at their lines before the changes.
    pub(crate) findings: Vec<Finding>,
    pub(crate) changes: ChangeSet,
}

impl Audit<'_> {
    pub(crate) fn report(self, report: &mut Report) -> Result<(), Finding> {
        self.report_all(&AuditResults::of_all(self)?, report);
        Ok(())
    }

    /// Works out the fixes, and reports the findings that would remain after them.
    pub(crate) fn fix(self, report: &mut Report) -> Result<Fixed, Finding> {
        let mut fixed = Fixed::default();
        let mut results = AuditResults::of_all(self)?;
        for _ in 0..MOST_FIX_PASSES {
            let disk = fixed.changes.over(self.session.disk);
            let (findings, changes) = Fixer { results: &results, audit: self.reading(&disk) }.safe_fixes(report)?;
            if findings.is_empty() {
                break;
            }
            fixed.findings.extend(findings);
            fixed.changes.extend(changes);
            results = AuditResults::of_all(self.reading(&fixed.changes.over(self.session.disk)))?;
        }
        self.reading(&fixed.changes.over(self.session.disk)).report_all(&results, report);
        Ok(fixed)
    }

    fn report_all(self, results: &AuditResults, report: &mut Report) {
        let mut findings = results.findings(self);
        findings.extend(results.stale_files(self, report));
        results.add_to_report(findings, self, report);
    }
}
