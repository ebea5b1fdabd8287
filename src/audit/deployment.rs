//! The audit of one deployment.

use std::collections::HashSet;
use std::path::PathBuf;

use super::checker::CheckedBuild;
use super::fault::Fault;
use super::locator::FaultLocator;
use super::replay::Replay;
use super::usage::PatchUsage;
use crate::diagnostics::{Finding, Location, Message, Rule, Severity};
use crate::function::Declarations;
use crate::krm::{Resource, Resources};
use crate::kustomize::capture::{CapturePlan, CapturedLayer, Detail, Recording, StockEntry};
use crate::kustomize::{Deployment, Repository, Session, Workspace, resources_in};

#[derive(Default)]
pub(super) struct DeploymentAudit {
    /// What stock kustomize builds, unless it fails.
    pub(super) output: Option<String>,
    pub(super) faults: Vec<Fault>,
    pub(super) usages: Vec<PatchUsage>,
    /// The real paths of the files that the deployment's patches are written in.
    pub(super) patch_files: HashSet<PathBuf>,
    /// Whether the capture points saw all that each entry did.
    is_fully_recorded: bool,
}

impl DeploymentAudit {
    pub(super) fn of_each(
        deployments: &[&Deployment],
        repository: &Repository,
        session: Session<'_>,
    ) -> Result<Vec<Self>, Finding> {
        let audits = session.each("Judging", deployments, |deployment| Self::of(deployment, repository, session));
        audits.into_iter().collect()
    }

    fn of(deployment: &Deployment, repository: &Repository, session: Session<'_>) -> Result<Self, Finding> {
        let workspace = session.workspace(deployment)?;
        let build = workspace.build()?;
        let built = resources_in(build.output.as_deref().unwrap_or_default()).unwrap_or_default();
        let plan = CapturePlan::new(workspace.layers(), Detail::Patches(&built), session.disk);
        let entries = || plan.layers().iter().flat_map(CapturedLayer::entries);

        let mut audit =
            Self { patch_files: entries().map(|entry| entry.source.file.clone()).collect(), ..Self::default() };
        audit.faults.extend(session.not_built(deployment, &build).map(Fault::from));
        if let Ok(output) = build.output {
            if let Err(error) = audit.judge(&output, &plan, &workspace, &deployment.location) {
                audit.faults.push(not_all_judged(&error, deployment.location.clone()).into());
            }
            for error in plan.layers().iter().filter_map(|layer| layer.unreadable.as_ref()) {
                let location = error.location.clone().unwrap_or_else(|| deployment.location.clone());
                audit.faults.push(not_all_judged(error, location).into());
            }
            audit.output = Some(output);
        }
        audit.faults.extend(entries().flat_map(unread_parts).map(Fault::from));

        // A Component's entry is dead only if it is in all its users, and one outside the scope may have users unseen.
        for layer in plan.layers().iter().filter(|layer| layer.built.is_component()) {
            if !audit.is_fully_recorded || !repository.covers(&layer.built.folder) {
                audit.usages.extend(layer.entries().map(PatchUsage::needed));
            }
        }
        Ok(audit)
    }

    /// `fallback` is where a fault stands that has no file of its own.
    fn judge(
        &mut self,
        output: &str,
        plan: &CapturePlan,
        workspace: &Workspace<'_>,
        fallback: &Location,
    ) -> Result<(), Finding> {
        let built = CheckedBuild::new(resources_in(output)?, Declarations::default());
        let has_patches = plan.layers().iter().any(|layer| layer.entries().next().is_some());
        if !has_patches && !built.has_findings() {
            return Ok(());
        }

        // Check's findings are reported even if the second build fails, though not at their own lines.
        let recording = plan.record(workspace);
        let replay = recording.as_ref().ok().map(Replay::of).transpose()?.unwrap_or_default();
        let locator = FaultLocator { built: &built, recording: recording.as_ref().ok(), replay: &replay, fallback };
        self.faults.extend(locator.faults()?);

        let recording = recording.as_ref().map_err(Finding::clone)?;
        self.is_fully_recorded = has_seen_all(recording, &built.resources);
        if self.is_fully_recorded {
            self.usages = replay.usages;
        }
        Ok(())
    }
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

fn not_all_judged(cause: &Finding, location: Location) -> Finding {
    let warning = Finding::new(Severity::Warning, Rule::NotBuilt, cause.message.clone());
    warning.context("this builds, but not all its patches were judged").at(location)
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
