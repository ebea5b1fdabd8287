//! `--fix`: tries each fix in a private copy, and keeps those that change nothing else.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::draft::Draft;
use super::examination::{Examination, SkipComments};
use super::judge::{Fault, Fix};
use super::rewrite::Texts;
use super::site::{Means, Outcome};
use super::survey::Survey;
use super::{examination, rewrite, values};
use crate::diagnostics::{Finding, Report, Severity};
use crate::krm::Identity;
use crate::kustomize::resources_in;

#[derive(Clone, Copy)]
struct Fixable<'a> {
    /// The number of the job that has the fault.
    job: usize,
    fault: &'a Fault,
    fix: &'a Fix,
}

/// The faults that stand at one line. They are mended together or not at all.
type Candidate<'a> = Vec<Fixable<'a>>;

pub(super) struct Fixer<'a> {
    pub(super) examined: &'a Examination,
    pub(super) draft: &'a Draft<'a>,
    pub(super) means: Means<'a>,
}

impl<'a> Fixer<'a> {
    /// The findings that can be mended, and the files with those mended.
    pub(super) fn fixes(&self, report: &Report) -> Result<(Vec<Finding>, Texts), Finding> {
        let (candidates, mut kept) = (self.candidates(report), Vec::new());
        // All at once is the common case. Halving finds a bad one in few builds.
        let mut waiting = vec![candidates.as_slice()];
        while let Some(some) = waiting.pop() {
            if some.is_empty() {
                continue;
            }
            let tried: Vec<_> = kept.iter().copied().chain(some).collect();
            if self.holds(&tried, some)? {
                kept = tried;
            } else if some.len() > 1 {
                let (first, second) = some.split_at(some.len() / 2);
                waiting.extend([second, first]);
            }
        }
        let findings = kept.iter().map(|candidate| candidate[0].fault.finding.clone()).collect();
        Ok((findings, texts_with(&kept).unwrap_or_default()))
    }

    /// A file outside the scope may serve builds that we cannot see.
    fn candidates(&self, report: &Report) -> Vec<Candidate<'a>> {
        let mut comments = SkipComments::new(self.draft);
        let (mut candidates, mut positions) = (Vec::<Candidate<'a>>::new(), HashMap::new());
        for (job, outcome) in self.examined.outcomes.iter().enumerate() {
            for fault in &outcome.faults {
                let (Some(fix), finding) = (&fault.fix, &fault.finding) else { continue };
                if !self.means.covers(&fix.home.file) || report.skips(finding.rule) || comments.silence(finding) {
                    continue;
                }
                let position = *positions.entry(&finding.location).or_insert_with(|| {
                    candidates.push(Candidate::new());
                    candidates.len() - 1
                });
                candidates[position].push(Fixable { job, fault, fix });
            }
        }
        candidates
    }

    /// Builds again each job that uses the file of one of the `new` candidates.
    fn holds(&self, all: &[&Candidate<'a>], new: &[Candidate<'a>]) -> Result<bool, Finding> {
        let Some(texts) = texts_with(all) else { return Ok(false) };
        let mut draft = self.draft.clone();
        draft.texts.extend(texts.into_iter().map(|(file, [_, new])| (file, new)));

        let files: HashSet<_> = new.iter().flatten().map(|fixable| &fixable.fix.home.file).collect();
        let uses_one = |(_, outcome): &(usize, &Outcome)| outcome.patch_files.iter().any(|file| files.contains(file));
        let earlier: Vec<_> = self.examined.outcomes.iter().enumerate().filter(uses_one).collect();
        // A job holds its host's patches, so it is read again. No fix adds a job or takes one away.
        let survey = Survey::of(self.means.scope, &draft);
        let Some(jobs) = earlier.iter().map(|(job, _)| survey.jobs.get(*job)).collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        for ((job, before), after) in earlier.iter().zip(examination::outcomes_of(&jobs, &draft, self.means)?) {
            let mended: Vec<_> = all.iter().copied().flatten().filter(|fixable| fixable.job == *job).copied().collect();
            if !is_only_mended(before, &after, &mended)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn texts_with(candidates: &[&Candidate<'_>]) -> Option<Texts> {
    let fixes: Vec<_> = candidates.iter().copied().flatten().map(|fixable| fixable.fix).collect();
    rewrite::texts_with(&fixes)
}

/// A build that failed before shows nothing of what a fix does to it, so no fix is kept that it uses.
fn is_only_mended(before: &Outcome, after: &Outcome, mended: &[Fixable<'_>]) -> Result<bool, Finding> {
    let (Some(old), Some(new)) = (&before.output, &after.output) else { return Ok(false) };
    let is_same = |one: &Fault, other: &Fault| {
        (&one.built, one.finding.rule, &one.finding.path) == (&other.built, other.finding.rule, &other.finding.path)
    };
    let is_acceptable = |left: &Fault| {
        let was_to_go = mended.iter().any(|fixable| is_same(fixable.fault, left));
        let is_old = || before.faults.iter().any(|old| is_same(old, left));
        !was_to_go && (left.finding.severity > Severity::Warning || is_old())
    };
    Ok(after.faults.iter().all(is_acceptable) && unmended_parts(old, mended)? == unmended_parts(new, mended)?)
}

fn unmended_parts(output: &str, mended: &[Fixable<'_>]) -> Result<HashMap<Identity, Value>, Finding> {
    let mut parts = HashMap::new();
    for (_, resource) in resources_in(output)?.iter() {
        let mut value = resource.value()?.into_owned();
        for Fixable { fix, .. } in mended.iter().filter(|fixable| fixable.fault.built == *resource.identity()) {
            fix.mend.mended.iter().for_each(|path| values::remove(&mut value, path));
        }
        parts.insert(resource.identity().clone(), value);
    }
    Ok(parts)
}
