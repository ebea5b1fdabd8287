//! Every job of a repository, built and judged, and the findings that are left when they are put together.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::draft::Draft;
use super::site::{Means, Outcome};
use super::survey::{Job, Survey};
use super::{site, usage};
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::{Disk, Progress, build_each, is_named_as_kustomization};

const SKIP_COMMENT: &str = "krm-patch: skip ";

pub(super) struct Examination {
    pub(super) survey: Survey,
    /// One for each job.
    pub(super) outcomes: Vec<Outcome>,
}

impl Examination {
    pub(super) fn of(draft: &Draft<'_>, means: Means<'_>) -> Result<Self, Finding> {
        let survey = Survey::of(means.scope, draft);
        let outcomes = outcomes_of(&survey.jobs.iter().collect::<Vec<_>>(), draft, means)?;
        Ok(Self { survey, outcomes })
    }

    pub(super) fn entries(&self) -> usize {
        usage::entries(self.outcomes.iter().flat_map(|outcome| &outcome.uses))
    }

    /// Each once, in the order of files and lines, and without those that a comment silences.
    pub(super) fn findings(&self, disk: &dyn Disk) -> Vec<Finding> {
        let faults = self.outcomes.iter().flat_map(|outcome| &outcome.faults).map(|fault| &fault.finding);
        let mut findings: Vec<_> = self.survey.findings.iter().chain(faults).cloned().collect();
        findings.extend(usage::findings(self.outcomes.iter().flat_map(|outcome| &outcome.uses)));

        let (mut seen, mut comments) = (HashSet::new(), SkipComments::new(disk));
        findings.retain(|finding| seen.insert(subject(finding)) && !comments.silence(finding));
        findings.sort_by_cached_key(|finding| {
            (finding.location.as_ref().map(|at| (at.file.clone(), at.line)), finding.rule, finding.to_string())
        });
        findings
    }
}

/// What findings share that say the same. The resource's name is no part of it, since each overlay may give it another.
fn subject(finding: &Finding) -> (Rule, Option<Location>, String) {
    match (finding.rule, &finding.location) {
        (Rule::NotBuilt, Some(at)) if finding.severity == Severity::Error => {
            let whole = if is_named_as_kustomization(&at.file) { Location::of_file(&at.file) } else { at.clone() };
            (finding.rule, Some(whole), String::new())
        }
        (Rule::NoMatch, at) => (finding.rule, at.clone(), finding.message.text.clone()),
        (rule, at) => (rule, at.clone(), finding.path.to_string()),
    }
}

/// In the order of the jobs.
pub(super) fn outcomes_of(jobs: &[&Job], draft: &Draft<'_>, means: Means<'_>) -> Result<Vec<Outcome>, Finding> {
    let (hosted, plain): (Vec<&Job>, Vec<&Job>) = jobs.iter().partition(|job| job.host.is_some());
    let mut of_plain = site::examine(&plain, draft, means)?.into_iter();
    let alone = |job: &&Job| site::examine(&[job], draft, Means { progress: &Unseen, ..means });
    let of_hosted = build_each("Judging for Flux and Argo CD", &hosted, means.progress, alone);
    let mut of_hosted = of_hosted.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
    Ok(jobs.iter().filter_map(|job| if job.host.is_some() { of_hosted.next() } else { of_plain.next() }).collect())
}

struct Unseen;

impl Progress for Unseen {
    fn show(&self, _: &str, _: usize, _: usize) {}

    fn clear(&self) {}
}

/// The `# krm-patch: skip RULE,...` comments. They are read as lines, since one in an inline patch is part of a string.
pub(super) struct SkipComments<'a> {
    disk: &'a dyn Disk,
    lines: HashMap<String, Vec<String>>,
}

impl<'a> SkipComments<'a> {
    pub(super) fn new(disk: &'a dyn Disk) -> Self {
        Self { disk, lines: HashMap::new() }
    }

    pub(super) fn silence(&mut self, finding: &Finding) -> bool {
        let Some(Location { file, line: Some(number), .. }) = &finding.location else { return false };
        let lines = self.lines.entry(file.to_string()).or_insert_with(|| {
            let text = self.disk.read(Path::new(&**file)).map(|file| file.text).unwrap_or_default();
            text.lines().map(str::to_owned).collect()
        });
        let mut near = lines.iter().take(*number).skip(number.saturating_sub(2));
        near.any(|line| skipped_by(line).any(|name| name == finding.rule.name()))
    }
}

/// A reason may follow the rules.
fn skipped_by(line: &str) -> impl Iterator<Item = &str> {
    let listed = line.split('#').skip(1).find_map(|comment| comment.trim_start().strip_prefix(SKIP_COMMENT));
    listed.unwrap_or_default().split(',').filter_map(|part| part.split_whitespace().next())
}
