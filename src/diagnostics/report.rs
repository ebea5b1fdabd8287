//! All the findings of a run.

use std::collections::HashSet;

use super::{Finding, OptionPlace, Policy, Rule, Severity};

#[derive(Debug, Default)]
pub(crate) struct Report {
    findings: Vec<Finding>,
    /// Each changed field, if someone is going to read them.
    changes: Option<Vec<Finding>>,
    /// That of every enclosing `under`.
    policy: Policy,
    /// That of the innermost `with_options_in`.
    option_place: OptionPlace,
    /// How many things of each sort were judged, from the smallest sort to the largest.
    looked_at: Vec<(&'static str, usize)>,
    coverage: Option<Coverage>,
}

/// How much of what a repository deploys was judged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coverage {
    pub(crate) judged_deployments: usize,
    pub(crate) unjudged_deployments: usize,
    /// Such as an encrypted patch, or a Component that nothing uses.
    pub(crate) unjudged_parts: usize,
}

impl Report {
    /// Runs `work` with `policy` in force, besides the policies that already are.
    pub(crate) fn under<T>(&mut self, policy: &Policy, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.policy;
        self.policy = outer.and(*policy);
        let outcome = work(self);
        self.policy = outer;
        outcome
    }

    /// Runs `work`, whose findings are for a reader who writes options at `place`.
    pub(crate) fn with_options_in<T>(&mut self, place: OptionPlace, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.option_place, place);
        let outcome = work(self);
        self.option_place = outer;
        outcome
    }

    pub(crate) fn policy(&self) -> Policy {
        self.policy
    }

    pub(crate) fn skips(&self, rule: Rule) -> bool {
        self.policy.skip.contains(rule)
    }

    /// The severity that a finding would have if it were added now.
    pub(crate) fn severity_of(&self, finding: &Finding) -> Severity {
        let fails = finding.severity == Severity::WrongResult || self.policy.strictness.fails(finding.severity);
        if fails { Severity::Error } else { finding.severity }
    }

    pub(crate) fn add(&mut self, finding: Finding) {
        if finding.severity.is_skippable() && self.skips(finding.rule) {
            return;
        }
        let finding = finding.with_options_in(self.option_place).unwaived();
        let fails = self.policy.strictness.fails(finding.severity);
        self.findings.push(if fails { finding.failed_by_strictness() } else { finding });
    }

    /// The value, or nothing once its error is noted.
    pub(crate) fn ok<T>(&mut self, outcome: Result<T, Finding>) -> Option<T> {
        outcome.map_err(|finding| self.add(finding)).ok()
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.severity == Severity::Error)
    }

    /// Each finding once. Errors come first, since kpt shows only the first lines of stderr.
    pub(crate) fn findings(&self) -> Vec<&Finding> {
        let mut seen = HashSet::new();
        let mut findings: Vec<_> = self.findings.iter().filter(|finding| seen.insert(*finding)).collect();
        findings.sort_by_key(|finding| finding.severity);
        findings
    }

    /// `noun` is in the singular.
    pub(crate) fn note_looked_at(&mut self, noun: &'static str, count: usize) {
        self.looked_at.push((noun, count));
    }

    pub(crate) fn looked_at(&self) -> &[(&'static str, usize)] {
        &self.looked_at
    }

    pub(crate) fn note_coverage(&mut self, coverage: Coverage) {
        self.coverage = Some(coverage);
    }

    pub(crate) fn coverage(&self) -> Option<Coverage> {
        self.coverage
    }

    pub(crate) fn record_changes(&mut self) {
        self.changes.get_or_insert_default();
    }

    pub(crate) fn records_changes(&self) -> bool {
        self.changes.is_some()
    }

    pub(crate) fn add_change(&mut self, change: Finding) {
        if let Some(changes) = &mut self.changes {
            changes.push(change);
        }
    }

    /// A refused run changes nothing.
    pub(crate) fn changes(&self) -> &[Finding] {
        self.changes.as_deref().filter(|_| !self.has_errors()).unwrap_or_default()
    }
}

impl Extend<Finding> for Report {
    fn extend<I: IntoIterator<Item = Finding>>(&mut self, findings: I) {
        findings.into_iter().for_each(|finding| self.add(finding));
    }
}
