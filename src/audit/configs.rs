//! Runs krm-patch's own configs again on what reached them in a build, to see what each of their entries did.

use std::path::PathBuf;

use serde_json::Value;

use super::usage::{Effect, PatchUsage};
use super::values::only_tests;
use crate::diagnostics::{Finding, Policy, Remarks, Report, Rule, Severity};
use crate::function::{EditLog, LoggedEdit, LoggedEntry};
use crate::krm::{Document, Identity, Resources, Target};
use crate::kustomize::capture::{LayerFolder, Snapshot, Stage, TraceId};
use crate::kustomize::{Disk, Kustomization, compiled};
use crate::pipeline::Pipeline;

/// The kinds of config whose entries have targets, each with the key of its entries.
const ENTRY_LISTS: [(&str, &str); 2] = [("Patch", "patches"), ("Args", "edits")];

/// One patch or edit of a config, applied to one resource.
pub(super) struct ConfigEdit {
    pub(super) by: Document,
    pub(super) policy: Policy,
    pub(super) identity: Identity,
    pub(super) before: Value,
    pub(super) after: Value,
}

#[derive(Default)]
pub(super) struct ConfigReplay {
    pub(super) edits: Vec<(TraceId, ConfigEdit)>,
    pub(super) usages: Vec<PatchUsage>,
}

impl ConfigReplay {
    /// `transformer` is an element of `transformers`, and `input` is from the point just before it.
    pub(super) fn of(transformer: &Document, input: &Snapshot<'_>, disk: &dyn Disk) -> Self {
        let mut replay = Self::default();
        for entry in run(transformer, input, disk).0.into_entries() {
            replay.usages.extend(has_target(&entry).then(|| usage_of(&entry, input)));
            replay.edits.extend(entry.edits.iter().filter_map(|edit| config_edit(&entry, edit, input)));
        }
        replay
    }
}

/// Why the configs that follow a point fail the build, if any follow and do.
pub(super) fn errors_after(input: &Snapshot<'_>, disk: &dyn Disk) -> Vec<Finding> {
    let Some(Stage::Transformer(transformer)) = input.layer.stage_after(input.stage) else { return Vec::new() };
    let (_, report) = run(transformer, input, disk);
    report.findings().into_iter().filter(|finding| finding.severity == Severity::Error).cloned().collect()
}

fn run(transformer: &Document, input: &Snapshot<'_>, disk: &dyn Disk) -> (EditLog, Report) {
    let (mut pipeline, mut log, mut report) = (Pipeline::default(), EditLog::detailed(), Report::default());
    let folder = LayerFolder { real: &input.layer.built.folder, disk };
    for config in folder.own_configs(transformer) {
        pipeline.load(&config, &folder, &mut Resources::default(), &mut report);
    }
    if !report.has_errors() {
        pipeline.apply_logged(&mut input.copy_resources(), &mut log, &mut report);
    }
    (log, report)
}

/// The real paths of the compiled files that a kustomization lists.
pub(super) fn compiled_files(kustomization: &Kustomization, disk: &dyn Disk) -> Vec<PathBuf> {
    let entries = kustomization.list("transformers").unwrap_or_default();
    let files = entries.iter().filter_map(|entry| disk.real_path(&kustomization.folder.join(entry.text(&[])?)));
    files.filter(|file| compiled::source_of(file, disk).is_some()).collect()
}

/// The log also has an entry for each config as a whole.
fn has_target(entry: &LoggedEntry) -> bool {
    let list = ENTRY_LISTS.iter().find(|(kind, _)| entry.config.text(&["kind"]) == Some(kind));
    list.is_some_and(|(_, key)| entry.written.get(key).is_none())
}

fn config_edit(entry: &LoggedEntry, edit: &LoggedEdit, input: &Snapshot<'_>) -> Option<(TraceId, ConfigEdit)> {
    let (by, before, after) = (edit.by.clone(), edit.before().clone(), edit.after()?.clone());
    let identity = Identity::of_value(&after);
    Some((input.trace_of(edit.id)?.clone(), ConfigEdit { by, policy: entry.policy, identity, before, after }))
}

fn usage_of(entry: &LoggedEntry, input: &Snapshot<'_>) -> PatchUsage {
    let spec = entry.written.get("target").and_then(|target| serde_json::from_value(target.value().ok()?).ok());
    let target = spec.and_then(|spec| Target::parse(spec, &mut Remarks::default()));
    let matches = !entry.edits.is_empty() || target.as_ref().is_some_and(|it| !input.resources.select(it).is_empty());
    let is_check = |edit: &LoggedEdit| edit.by.value().is_ok_and(|patch| only_tests(&patch));
    let has_effect = entry.edits.iter().any(|edit| edit.after() != Some(edit.before()) || is_check(edit));

    let options = [entry.written.get("options"), entry.config.get("options"), Some(entry.config.clone())];
    let settings = || options.iter().flatten();
    let skipped: Vec<_> = settings().flat_map(|map| map.elements_of("skip")).collect();
    let skips = |rule: Rule| skipped.iter().any(|name| name.text(&[]) == Some(rule.name()));
    let expects_none = settings().find_map(|map| map.text(&["expectMatches"])) == Some("0");
    let effect = if matches && !has_effect && !skips(Rule::NoEffect) {
        Effect::None
    } else if !matches && !expects_none && !skips(Rule::NoMatch) {
        Effect::NoMatch(target.as_ref(), &input.resources)
    } else {
        Effect::Some
    };
    let built = &input.layer.built;
    PatchUsage::new(&entry.written, built.is_component().then(|| built.absolute_file()), effect)
}
