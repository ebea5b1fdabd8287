//! What each patch did to each resource under kustomize, beside what our engine makes of the same input.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::{Value, json};

use super::bootstrap;
use super::configs::{ConfigEdit, ConfigReplay};
use super::drift::AppliedPatch;
use super::usage::{Effect, PatchUsage};
use super::values::{are_alike, only_tests};
use crate::diagnostics::{Finding, Report, ResourceRef, Rule, Severity};
use crate::function::Folder;
use crate::krm::{API_VERSION, Identity, Resource, ResourceId, Resources};
use crate::kustomize::Disk;
use crate::kustomize::capture::{RecordedStep, Recording, Stage, StockEntry, StockPatch, TraceId};
use crate::pipeline::Pipeline;
use crate::value::changes::{self, ChangeKind};

/// One resource before and after a patch.
pub(super) struct PatchStep<'a> {
    /// Usually one. There are more if a file has two documents for the resource, or two entries use different names for it.
    pub(super) patches: Vec<StockPatch<'a>>,
    /// The resource's identity after the patch.
    pub(super) identity: Identity,
    pub(super) before: Value,
    /// What kustomize made.
    pub(super) after: Value,
    /// What our engine makes, unless it refuses the patch.
    pub(super) meant: Option<Value>,
    /// What our engine says of the patch.
    pub(super) remarks: Vec<Finding>,
}

impl<'a> PatchStep<'a> {
    /// `applied` has each patch with our engine's report on it. `ours` and `stock` are what each engine made.
    fn new(applied: &[(StockPatch<'a>, &Report)], ours: &Resource, stock: &Resource) -> Result<Self, Finding> {
        let about = ResourceRef::from(ours);
        let is_about_it = |finding: &&Finding| finding.resource.as_ref().is_none_or(|resource| *resource == about);
        let remarks = applied.iter().flat_map(|(_, report)| report.findings());
        let remarks: Vec<_> = remarks.filter(is_about_it).cloned().collect();
        let is_refused = remarks.iter().any(|remark| remark.severity == Severity::Error && !remark.is_waivable);
        Ok(Self {
            patches: applied.iter().map(|(patch, _)| *patch).collect(),
            identity: stock.identity().clone(),
            before: ours.original_value()?,
            after: stock.original_value()?,
            meant: if is_refused { None } else { Some(ours.value()?.into_owned()) },
            remarks,
        })
    }

    /// kustomize moves the elements that a patch lists and drops nulls. Neither counts, as the patch did not ask for it.
    fn has_effect(&self) -> bool {
        let counts = |kind: &ChangeKind<'_>| !matches!(kind, ChangeKind::Reordered | ChangeKind::Removed(Value::Null));
        self.meant.as_ref().is_none_or(|meant| !are_alike(meant, &self.before))
            || self.remarks.iter().any(|remark| remark.rule != Rule::NoEffect)
            || self.patches.iter().any(|patch| only_tests(&patch.value()))
            || changes::between(&self.before, &self.after).iter().any(|change| counts(&change.kind))
    }
}

#[derive(Default)]
pub(super) struct Replay<'a> {
    /// Each resource's steps, in the order of the build.
    steps: HashMap<TraceId, Vec<PatchStep<'a>>>,
    /// What krm-patch's own configs did to each resource.
    config_edits: HashMap<TraceId, Vec<ConfigEdit>>,
    pub(super) usages: Vec<PatchUsage>,
}

impl<'a> Replay<'a> {
    pub(super) fn of(recording: &'a Recording<'a>, disk: &dyn Disk) -> Result<Self, Finding> {
        let mut replay = Self::default();
        for step in recording.steps() {
            match step.stage {
                Stage::Patches(_) if bootstrap::pending_in(step.after.layer, disk).is_some() => {}
                Stage::Patches(entries) => replay.add_stage(entries, step, recording)?,
                Stage::Transformer(transformer) => {
                    let ConfigReplay { edits, usages } = ConfigReplay::of(transformer, step.before, disk);
                    edits
                        .into_iter()
                        .for_each(|(trace, edit)| replay.config_edits.entry(trace).or_default().push(edit));
                    replay.usages.extend(usages);
                }
                _ => {}
            }
        }
        Ok(replay)
    }

    pub(super) fn steps_of(&self, resource: &TraceId) -> &[PatchStep<'a>] {
        self.steps.get(resource).map_or(&[], Vec::as_slice)
    }

    pub(super) fn config_edits_of(&self, resource: &TraceId) -> &[ConfigEdit] {
        self.config_edits.get(resource).map_or(&[], Vec::as_slice)
    }

    /// Each patch that a resource got, from a kustomization or from a config.
    pub(super) fn patches_of(&self, resource: Option<&TraceId>) -> Vec<AppliedPatch<'_>> {
        let Some(trace) = resource else { return Vec::new() };
        let mut applied = Vec::new();
        for PatchStep { patches, identity, before, after, .. } in self.steps_of(trace) {
            applied.extend(patches.iter().map(|patch| AppliedPatch {
                document: patch.document,
                identity,
                before,
                after,
            }));
        }
        for ConfigEdit { by, identity, before, after, .. } in self.config_edits_of(trace) {
            applied.push(AppliedPatch { document: by, identity, before, after });
        }
        applied
    }

    fn add_stage(
        &mut self,
        entries: &'a [StockEntry],
        recorded: RecordedStep<'a>,
        recording: &Recording<'_>,
    ) -> Result<(), Finding> {
        let RecordedStep { before, after, .. } = recorded;
        let selections: Vec<_> = entries.iter().map(|entry| entry.select(&before.resources)).collect();

        let mut ours = before.copy_resources();
        let matching = entries.iter().zip(&selections).filter(|(_, selected)| !selected.is_empty());
        let reports: Vec<_> = matching.map(|(entry, selected)| (selected, apply(entry, &mut ours))).collect();
        let mut patched: BTreeMap<ResourceId, Vec<(StockPatch<'a>, &Report)>> = BTreeMap::new();
        for (selected, report) in &reports {
            for (id, patch) in *selected {
                patched.entry(*id).or_default().push((*patch, report));
            }
        }

        let mut unchanged = HashSet::new();
        for (id, applied) in &patched {
            let Some(trace) = before.trace_of(*id) else { continue };
            // The patch may have deleted the resource.
            let Some(stock) = after.get(trace) else { continue };
            let step = PatchStep::new(applied, &ours[*id], stock)?;
            if !step.has_effect() {
                unchanged.insert(*id);
            }
            self.steps.entry(trace.clone()).or_default().push(step);
        }

        // If kustomize changed a resource that we did not select, our selection is wrong and no entry is called dead.
        let is_accounted_for = |(id, resource): (ResourceId, &Resource)| {
            let later = before.trace_of(id).and_then(|trace| after.get(trace));
            patched.contains_key(&id) || later.is_some_and(|later| later.value() == resource.value())
        };
        let mut is_selection_right = None;
        for (entry, selected) in entries.iter().zip(&selections) {
            let is_dead = entry.documents.is_some()
                && selected.iter().all(|(id, _)| unchanged.contains(id))
                && *is_selection_right.get_or_insert_with(|| before.resources.iter().all(is_accounted_for));
            let effect = match &entry.target {
                _ if !is_dead => Effect::Some,
                Some(target) if before.resources.select(target).is_empty() => {
                    let fits_later =
                        recording.snapshots.last().is_some_and(|it| !it.resources.select(target).is_empty());
                    if fits_later {
                        Effect::TooEarly(target, &before.resources)
                    } else {
                        Effect::NoMatch(Some(target), &before.resources)
                    }
                }
                _ => Effect::None,
            };
            let component = || after.layer.built.is_component().then(|| after.layer.built.absolute_file());
            self.usages.push(PatchUsage::new(&entry.written, entry.added_in.clone().or_else(component), effect));
        }
        Ok(())
    }
}

/// Applies an entry with our own engine, and returns what that has to say.
fn apply(entry: &StockEntry, resources: &mut Resources) -> Report {
    let config = json!({
        "apiVersion": API_VERSION,
        "kind": "Patch",
        "metadata": {"name": "audit"},
        "options": {"allowNoTargetMatch": true},
        "patches": [entry.value],
    });
    let (mut pipeline, mut report) = (Pipeline::default(), Report::default());
    pipeline.load_value(config, &entry.written, &EntryFolder(entry), &mut Resources::default(), &mut report);
    pipeline.apply(resources, &mut report);
    report
}

/// A folder that holds only an entry's patch file.
struct EntryFolder<'a>(&'a StockEntry);

impl Folder for EntryFolder<'_> {
    fn read(&self, _: &str) -> Result<String, Finding> {
        Ok(self.0.file.as_ref().map(|(_, text)| text.clone()).unwrap_or_default())
    }

    fn list(&self, _: &str) -> Result<Vec<String>, Finding> {
        Ok(Vec::new())
    }

    fn name_of(&self, path: &str) -> String {
        self.0.file.as_ref().map_or(path, |(name, _)| name).to_owned()
    }
}
