//! A private copy in which some jobs are built: first as they are, and then with capture points.
//!
//! A capture point respells the resources that pass it, so only the first build says what reaches a cluster.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::entry::StockEntry;
use super::judge::{Fault, Judge};
use super::layer::Layer;
use super::steps::Replay;
use super::survey::Job;
use super::usage::Use;
use super::{layer, survey};
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::krm::{Identity, Resources};
use crate::kustomize::{
    Build, Disk, Flags, Graph, Kustomization, PrivateCopy, Progress, Scratch, build_each, field, resources_in,
};

/// What one job gave.
#[derive(Clone, Default)]
pub(super) struct Outcome {
    /// What stock kustomize builds, unless it fails.
    pub(super) output: Option<String>,
    pub(super) faults: Vec<Fault>,
    pub(super) uses: Vec<Use>,
    /// The real paths of the files that its patches are written in.
    pub(super) patch_files: HashSet<PathBuf>,
}

impl Outcome {
    fn add(&mut self, finding: Finding) {
        self.faults.push(Fault { finding, built: Identity::default(), fix: None });
    }
}

/// What all sites of a run share.
#[derive(Clone, Copy)]
pub(super) struct Means<'a> {
    /// The real paths of the folders that are audited.
    pub(super) scope: &'a [PathBuf],
    pub(super) flags: &'a Flags,
    pub(super) scratch: &'a dyn Scratch,
    pub(super) progress: &'a dyn Progress,
}

impl Means<'_> {
    pub(super) fn covers(&self, real: &Path) -> bool {
        self.scope.iter().any(|top| real.starts_with(top))
    }
}

struct Site<'a> {
    means: Means<'a>,
    /// The user's files, without what a host adds.
    disk: &'a dyn Disk,
    copy: PrivateCopy<'a>,
    graph: Graph,
    /// Each with why its patches cannot be judged, if they cannot.
    layers: HashMap<PathBuf, (Layer, Option<Finding>)>,
}

/// A job with a host must be alone, as it changes the kustomization in its folder.
pub(super) fn examine(jobs: &[&Job], draft: &Draft<'_>, means: Means<'_>) -> Result<Vec<Outcome>, Finding> {
    let site = Site::new(jobs, draft, means)?;
    let mut stock = build_each("Building", jobs, means.progress, |job| site.build(job));
    // Two builds that pull one chart get in each other's way.
    for (build, job) in stock.iter_mut().zip(jobs) {
        if build.as_ref().is_ok_and(|build| build.output.is_err()) && site.has_charts(job) {
            *build = site.build(job);
        }
    }
    let stock: Vec<_> = jobs.iter().copied().zip(stock.into_iter().collect::<Result<Vec<_>, _>>()?).collect();

    for (folder, (layer, _)) in &site.layers {
        let is_top = jobs.iter().any(|job| job.folder == *folder);
        // kustomize has refused a kustomization that has no value.
        for (path, text) in layer.capturing_files(is_top).unwrap_or_default() {
            site.copy.overlay(&path, &text.into(), draft)?;
        }
    }
    build_each("Judging", &stock, means.progress, |(job, build)| site.outcome(job, build)).into_iter().collect()
}

impl<'a> Site<'a> {
    fn new(jobs: &[&Job], draft: &'a Draft<'a>, means: Means<'a>) -> Result<Self, Finding> {
        let host = jobs.iter().find_map(|job| job.host.as_ref());
        let own = host.and_then(|host| Kustomization::read(&draft.shown(&host.folder), draft).ok());
        let mut hosted = draft.clone();
        if let Some(host) = host {
            let file = survey::kustomization_file(&host.folder, draft);
            // One that cannot be read is left for kustomize to refuse.
            if own.is_some() || !draft.is_file(&file) {
                hosted.texts.extend(host.kustomization(own.as_ref(), draft).ok().map(|text| (file, text)));
            }
        }
        let graph = Graph::of(&jobs.iter().map(|job| job.folder.clone()).collect::<Vec<_>>(), &hosted);
        let copy = PrivateCopy::apart(&graph, &hosted, means.scratch)?;
        for (path, text) in hosted.texts.iter().filter(|(path, _)| copy.has_room_for(path)) {
            copy.overlay(path, &text.clone().into(), draft)?;
        }

        let mut layers = HashMap::new();
        for kustomization in jobs.iter().flat_map(|job| graph.layers(&job.folder, &hosted)) {
            let (folder, number) = (&kustomization.folder, layers.len());
            layers.entry(folder.clone()).or_insert_with(|| {
                let entries = match host.filter(|host| host.folder == *folder) {
                    Some(host) => layer::entries(own.as_ref(), Some(host), draft),
                    None => layer::entries(Some(kustomization), None, draft),
                };
                let why_not = entries.as_ref().err().cloned();
                (Layer::new(number, kustomization.clone(), entries.unwrap_or_default()), why_not)
            });
        }
        Ok(Self { means, disk: draft, copy, graph, layers })
    }

    fn build(&self, job: &Job) -> Result<Build, Finding> {
        let mut flags = self.means.flags.clone();
        if job.is_under_flux {
            flags.lift_restriction();
        }
        self.copy.build(&job.folder, &flags)
    }

    fn has_charts(&self, job: &Job) -> bool {
        self.graph.layers(&job.folder, self.disk).iter().any(|layer| field(&layer.root, "helmCharts").is_some())
    }

    fn location_of(&self, job: &Job) -> Location {
        job.host.as_ref().map_or_else(|| survey::top_of(&job.folder, self.disk), |host| host.written.location())
    }

    fn outcome(&self, job: &Job, stock: &Build) -> Result<Outcome, Finding> {
        let used: Vec<_> = self.graph.build_order(&job.folder).iter().filter_map(|it| self.layers.get(*it)).collect();
        let layers: Vec<_> = used.iter().map(|(layer, _)| layer).collect();
        let patch_files = layers.iter().flat_map(|layer| layer.entries()).map(|it| it.home.file.clone()).collect();
        let mut outcome = Outcome { output: stock.output.clone().ok(), patch_files, ..Outcome::default() };

        let mut is_judged = false;
        match &stock.output {
            Err(reason) => outcome.add(self.not_built(job, stock, reason)),
            Ok(output) => {
                match self.judge(job, &layers, output, &self.build(job)?, &mut outcome) {
                    Ok(is_complete) => is_judged = is_complete,
                    Err(why) => outcome.add(not_judged(&why.message.text).at(self.location_of(job))),
                }
                for why in used.iter().filter_map(|(_, why_not)| why_not.as_ref()) {
                    let location = why.location.clone().unwrap_or_else(|| self.location_of(job));
                    outcome.add(not_judged(&why.message.text).at(location));
                }
            }
        }
        for finding in layers.iter().flat_map(|layer| layer.entries()).flat_map(StockEntry::unread_parts) {
            outcome.add(finding);
        }
        // What a Component does depends on who uses it, and one outside the scope may have users that we never see.
        let is_unsure = |layer: &&Layer| {
            layer.kustomization.is_component() && !(is_judged && self.means.covers(&layer.kustomization.folder))
        };
        outcome.uses.extend(layers.into_iter().filter(is_unsure).flat_map(Layer::entries).map(Use::needed));
        Ok(outcome)
    }

    /// Returns whether the capture points saw all that each entry did.
    fn judge(
        &self,
        job: &Job,
        layers: &[&Layer],
        output: &str,
        capturing: &Build,
        outcome: &mut Outcome,
    ) -> Result<bool, Finding> {
        let mut replay = Replay::default();
        for layer in layers {
            replay.add_layer(layer, capturing)?;
        }
        let end = layers.last().and_then(|top| capturing.captured(&top.end()).last()).transpose()?;
        let (mut built, captured) = (resources_in(output)?, Resources::of_streams(end));
        let (top, fallback) = (&job.folder, &self.location_of(job));
        let judge = Judge { top, fallback, steps: &replay.steps, captured: &captured, disk: self.disk };
        outcome.faults = judge.faults(&mut built)?;

        let failed = |reason| Finding::error(Rule::NotBuilt, format!("it fails with capture points: {reason}"));
        let with_points = resources_in(capturing.output.as_ref().map_err(failed)?)?;
        // Before kustomize 5.1 a Component does not see what its parent generates, and the hashes then differ.
        let is_complete = identities(&with_points) == identities(&built);
        if is_complete {
            outcome.uses = replay.uses;
        }
        Ok(is_complete)
    }

    /// It stands at the lowest layer that kustomize names, so that a broken base is one finding.
    fn not_built(&self, job: &Job, build: &Build, reason: &str) -> Finding {
        let (location, reason) = match &build.failure_below {
            Some((folder, reason)) if self.disk.is_folder(folder) => {
                (survey::top_of(folder, self.disk), reason.as_str())
            }
            _ => (self.location_of(job), reason),
        };
        let reason = with_relative_paths(reason, self.disk);
        let shown = self.disk.shown(&job.folder);
        Finding::error(Rule::NotBuilt, format!("the build of {} fails: {reason}", shown.display()))
            .help("run kustomize build for its whole message, and give any flags that it needs after `--`")
            .at(location)
    }
}

/// kustomize names files by their absolute paths, and messages name them from the working directory.
fn with_relative_paths(text: &str, disk: &dyn Disk) -> String {
    match disk.real_path(Path::new(".")) {
        Some(here) if here.parent().is_some() => text.replace(&format!("{}/", here.display()), ""),
        _ => text.to_owned(),
    }
}

fn not_judged(why: &str) -> Finding {
    Finding::new(Severity::Warning, Rule::NotBuilt, format!("this builds, but not all its patches were judged: {why}"))
        .help("audit needs kustomize 5.1 or later, and a TMPDIR in which programs can run")
}

fn identities(resources: &Resources) -> HashSet<&Identity> {
    resources.iter().map(|(_, resource)| resource.identity()).collect()
}
