//! The audit of one deployment.

use std::collections::HashSet;
use std::path::PathBuf;

use super::checker::CheckedBuild;
use super::drift::PatchedList;
use super::fault::Fault;
use super::locator::FaultLocator;
use super::replay::Replay;
use super::secrecy::Secrecy;
use super::setup::Audit;
use super::usage::PatchUsage;
use super::{bootstrap, configs};
use crate::diagnostics::{Finding, Location, Message, ResourceRef, Rule, Severity};
use crate::krm::{Resource, Resources};
use crate::kustomize::capture::{CapturePlan, CapturedLayer, Detail, Recording, StockEntry};
use crate::kustomize::{Build, BuildLayer, Deployment, Disk, Session, compiled, resources_in};

/// The rules that say a field is missing, which a patch that we cannot read may well add.
const RULES_OF_ABSENCE: [Rule; 3] = [Rule::Required, Rule::MissingImage, Rule::DanglingMount];

#[derive(Clone, Default)]
pub(super) struct DeploymentAudit {
    /// What stock kustomize builds, unless it fails.
    pub(super) output: Option<String>,
    pub(super) faults: Vec<Fault>,
    pub(super) usages: Vec<PatchUsage>,
    pub(super) patched_lists: Vec<PatchedList>,
    /// The real paths of the folders of its kustomizations.
    pub(super) kustomizations: Vec<PathBuf>,
    /// The real paths of the files that its patches are written in.
    pub(super) patch_files: HashSet<PathBuf>,
    /// The real paths of its compiled files.
    pub(super) compiled_files: Vec<PathBuf>,
    /// The real paths of the files that list its patches and configs, unless we saw all that each entry did.
    pub(super) unjudged_lists: HashSet<PathBuf>,
}

impl DeploymentAudit {
    pub(super) fn of_each(deployments: &[&Deployment], audit: Audit<'_>) -> Result<Vec<Self>, Finding> {
        audit.session.each("Judging", deployments, |deployment| Self::of(deployment, audit)).into_iter().collect()
    }

    fn of(deployment: &Deployment, audit: Audit<'_>) -> Result<Self, Finding> {
        let (session, disk) = (audit.session, audit.session.disk);
        // A compiled file does what its config does, and the config has the entries that people edit.
        let sources = compiled::uncompile(deployment.graph(disk).all(), disk);
        let uncompiled = sources.over(disk);
        let workspace = session.reading(&uncompiled).workspace(deployment)?;

        let build =
            if sources.is_empty() { session.build_in(&workspace, deployment) } else { session.build(deployment) }?;
        let resources = resources_in(build.output.as_deref().unwrap_or_default());
        let unparsed = resources.as_ref().err().cloned();
        let built = CheckedBuild::new(resources.unwrap_or_default(), audit.declarations.clone());

        let layers = workspace.layers();
        let lacks_patches = layers.iter().any(|layer| !layer.encrypted_patches.is_empty());
        let unjudged_lists = layers.iter().flat_map(listing_files).collect();
        let plan = CapturePlan::new(layers, Detail::Patches(&built.resources), disk);
        let mut result = Self { unjudged_lists, ..Self::of_layers(plan.layers(), disk) };

        if let Some(failure) = session.not_built(deployment, &build) {
            let recording = is_refused_by_config(&build).then(|| plan.record_as_far_as_possible(&workspace));
            let refusals = recording.transpose()?.map(|(recording, _)| refusals(&recording, deployment, session));
            match refusals.filter(|refusals| !refusals.is_empty()) {
                Some(refusals) => result.add(refusals),
                None if lacks_patches => result.add([without_encrypted_patch(&failure, deployment)]),
                None => result.add([failure]),
            }
            return Ok(result);
        }
        result.output = build.output.ok();

        let mut obstacles: Vec<_> = plan.layers().iter().filter_map(|layer| layer.unreadable.clone()).collect();
        if let Some(error) = unparsed {
            obstacles.push(error.at(deployment.location.clone()));
        } else if built.has_findings() || plan.layers().iter().any(CapturedLayer::has_steps) {
            let (recording, failure) = plan.record_as_far_as_possible(&workspace)?;
            // Check's findings are reported even if the second build fails, though not at their own lines.
            let finished = failure.is_none().then_some(&recording);
            obstacles.extend(result.judge(&built, finished, plan.layers(), deployment, disk).err());
            // Only a compiled config can refuse here what the plain build took.
            let refused = failure.as_ref().map(|_| refusals(&recording, deployment, session)).unwrap_or_default();
            obstacles.extend(failure.filter(|_| refused.is_empty()));
            result.add(refused);
        }
        result.add(obstacles.iter().map(|obstacle| not_all_judged(obstacle, &deployment.location)));
        result.faults.retain(|fault| !(lacks_patches && RULES_OF_ABSENCE.contains(&fault.finding.rule)));
        Ok(result)
    }

    /// What is known without a build.
    fn of_layers(layers: &[CapturedLayer], disk: &dyn Disk) -> Self {
        let entries = || layers.iter().flat_map(CapturedLayer::entries);
        let written = || layers.iter().filter_map(|layer| layer.written.as_ref());
        let pending = layers.iter().filter_map(|layer| bootstrap::pending_in(layer, disk));
        Self {
            faults: entries().flat_map(unread_parts).chain(pending).map(Fault::from).collect(),
            kustomizations: written().map(|kustomization| kustomization.folder.clone()).collect(),
            patch_files: entries().map(|entry| entry.source.file.clone()).collect(),
            compiled_files: written().flat_map(|layer| configs::compiled_files(layer, disk)).collect(),
            ..Self::default()
        }
    }

    fn add(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.faults.extend(findings.into_iter().map(Fault::from));
    }

    fn judge(
        &mut self,
        built: &CheckedBuild,
        recording: Option<&Recording<'_>>,
        layers: &[CapturedLayer],
        deployment: &Deployment,
        disk: &dyn Disk,
    ) -> Result<(), Finding> {
        let replay = recording.map(|recording| Replay::of(recording, disk)).transpose()?.unwrap_or_default();
        let secrecy = Secrecy::new(layers, recording, &built.resources);
        let locator = FaultLocator { built, recording, replay: &replay, fallback: &deployment.location };
        for (_, resource) in built.resources.iter() {
            let trace = recording.and_then(|recording| recording.trace_of(resource.identity()));
            let (faults, patches) = (locator.faults_of(resource)?, replay.patches_of(trace));
            if faults.is_empty() && patches.is_empty() {
                continue;
            }
            let hidden = secrecy.hidden_in(resource, trace, patches.iter().map(|patch| patch.document));
            let withheld = |fault: Fault| Fault { finding: hidden.withhold_from(fault.finding), ..fault };
            self.faults.extend(faults.into_iter().map(withheld));
            let finished = resource.value()?;
            self.patched_lists.extend(patches.iter().flat_map(|patch| patch.lists(&finished, &hidden)));
        }
        self.add(built.findings_about(None).iter().map(|finding| finding.clone().at(deployment.location.clone())));

        if recording.is_some_and(|recording| has_seen_all(recording, &built.resources)) {
            self.usages = replay.usages;
            self.unjudged_lists.clear();
        }
        Ok(())
    }
}

fn listing_files(layer: &BuildLayer) -> impl Iterator<Item = PathBuf> {
    layer.added_patches.iter().map(|patch| patch.file.clone()).chain([layer.built.absolute_file()])
}

fn is_refused_by_config(build: &Build) -> bool {
    build.findings.iter().any(|finding| finding.severity == Severity::Error)
}

/// The errors of the config that ended a recording, at their own lines.
fn refusals(recording: &Recording<'_>, deployment: &Deployment, session: Session<'_>) -> Vec<Finding> {
    let Some(input) = recording.snapshots.last() else { return Vec::new() };
    let secrecy = Secrecy::new(recording.layers(), Some(recording), &input.resources);
    let withheld = |error: Finding| {
        let is_subject = |resource: &Resource| error.resource.as_ref() == Some(&ResourceRef::from(resource));
        match input.iter().find(|(_, resource)| is_subject(resource)) {
            Some((trace, resource)) => secrecy.hidden_in(resource, Some(trace), []).withhold_from(error),
            None => error,
        }
    };
    let note = format!("with this config, the build of {} fails", deployment.name);
    let errors = configs::errors_after(input, session.disk).into_iter();
    errors.map(|error| withheld(error).note(&note).or_at(deployment.location.clone())).collect()
}

fn without_encrypted_patch(failure: &Finding, deployment: &Deployment) -> Finding {
    let warning = Finding::new(Severity::Warning, Rule::NotBuilt, failure.message.clone());
    let location = failure.location.as_ref().unwrap_or(&deployment.location);
    warning.note("the build went without an encrypted patch, and may pass with it").at(location.clone())
}

/// Before kustomize 5.1 a Component runs ahead of its parent's generators, so a patch that we move into one misses what
/// they make.
fn has_seen_all(recording: &Recording<'_>, built: &Resources) -> bool {
    let is_as_recorded = |resource: &Resource| {
        let Some(trace) = recording.trace_of(resource.identity()) else { return false };
        let Some((_, recorded)) = recording.history(trace).next_back() else { return false };
        let data = |resource: &Resource| resource.document().get("data").and_then(|data| data.value().ok());
        let has_hash = recorded.identity() != resource.identity();
        // kustomize fills in its `vars` after the last point.
        !has_hash || data(recorded).is_none_or(|had| had.to_string().contains("$(") || Some(had) == data(resource))
    };
    built.iter().all(|(_, resource)| is_as_recorded(resource))
}

fn not_all_judged(cause: &Finding, fallback: &Location) -> Finding {
    let warning = Finding::new(Severity::Warning, Rule::NotBuilt, cause.message.clone());
    let location = cause.location.as_ref().unwrap_or(fallback);
    warning.context("this builds, but not all its patches were judged").at(location.clone())
}

/// The parts of a patch's text that kustomize reads past without a word.
fn unread_parts(entry: &StockEntry) -> Vec<Finding> {
    let advice = |text, help| Finding::new(Severity::Advice, Rule::NoEffect, Message::new(text, help));
    let mut findings = Vec::new();
    for (index, patch) in entry.patches().enumerate() {
        let document = patch.document;
        if patch.is_json() && index > 0 {
            let text = "kustomize reads only the first document of a JSON Patch";
            findings.push(advice(text, "remove the `---` above").at(document.location()));
        } else if let Err(repeat) = document.node().refuse_duplicate_keys() {
            let text = "the patch has this key twice, and kustomize heeds only one";
            findings.push(advice(text, "join the two").at(document.input().location(repeat.line)));
        }
    }
    findings
}
