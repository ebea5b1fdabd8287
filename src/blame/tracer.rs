//! Follows each resource through the capture points of a build.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;

use super::actors::Actors;
use super::causes::configs;
use super::causes::generators::Generator;
use super::causes::merge::{MergePatch, Merger};
use super::causes::operations::{self, AbsentPath};
use super::causes::replacements::Replacement;
use super::documents::resources_in;
use super::foreign::{ForeignSources, remote_component};
use super::resource::BlamedResource;
use super::trail::{Cause, Change, Traced};
use super::writes::{Write, Writes};
use crate::diagnostics::{Location, Report};
use crate::function::EditLog;
use crate::krm::{Document, Resource, ResourceId, Resources, secrets};
use crate::kustomize::capture::{LayerFolder, Recording, Snapshot, Stage, StockPatch, TraceId};
use crate::kustomize::{Deployment, Session};
use crate::pipeline::Pipeline;
use crate::value::FieldPath;
use crate::yaml::Dialect;

pub(super) struct Tracer<'a> {
    deployment: &'a Deployment,
    session: &'a Session<'a>,
    resources: IndexMap<TraceId, BlamedResource>,
    /// By the folder of their kustomization. They are looked into only if a resource has no other source.
    foreign: HashMap<PathBuf, ForeignSources>,
}

impl<'a> Tracer<'a> {
    /// Each resource as the last point saw it, and those that were deleted on the way.
    pub(super) fn run(
        recording: &Recording<'_>,
        deployment: &'a Deployment,
        session: &'a Session<'a>,
    ) -> IndexMap<TraceId, BlamedResource> {
        let mut tracer = Self { deployment, session, resources: IndexMap::new(), foreign: HashMap::new() };
        for (index, snapshot) in recording.snapshots.iter().enumerate() {
            match (snapshot.stage, index.checked_sub(1)) {
                (Stage::Sources | Stage::Other, _) | (_, None) => tracer.gather(snapshot),
                (_, Some(previous)) => tracer.transform(&recording.snapshots[previous], snapshot),
            }
            for (trace, resource) in snapshot.iter() {
                let blamed = tracer.resources.entry(trace.clone()).or_default();
                blamed.identity = resource.identity().clone();
                blamed.was_ever_secret |= secrets::was_ever_secret(resource);
            }
        }
        tracer.resources
    }

    /// A point after a layer's sources, or after its Components.
    fn gather(&mut self, snapshot: &Snapshot<'_>) {
        let written = snapshot.layer.written.as_ref();
        let own_sources = written.filter(|_| matches!(snapshot.stage, Stage::Sources));
        let remote_component =
            written.filter(|_| own_sources.is_none()).and_then(|it| remote_component(it, self.session));
        let is_sources = matches!(snapshot.stage, Stage::Sources);
        let files =
            if is_sources { resources_in(&snapshot.layer.arriving_files, self.session.disk) } else { HashMap::new() };
        let generators = own_sources.map(|layer| Generator::all_in(layer, self.session.disk)).unwrap_or_default();
        for (trace, resource) in snapshot.iter() {
            let generators: Vec<_> = generators.iter().filter(|generator| generator.is_for(resource)).collect();
            let mut line = generators.last().map(|generator| generator.entry.location()).or(remote_component.clone());
            if !self.resources.contains_key(trace) {
                let file = files.get(resource.identity());
                if let (None, Some(layer), false) = (file, own_sources, generators.iter().any(|it| it.creates())) {
                    let sources = self.foreign.entry(layer.folder.clone());
                    line = sources
                        .or_insert_with(|| ForeignSources::of(layer, self.session))
                        .line_for(resource.first_and_current()[0]);
                }
                let traced = file.map(read_from).unwrap_or_default();
                self.resources.insert(trace.clone(), BlamedResource { traced, ..BlamedResource::default() });
            }
            let (value, mut writes) = (value_of(resource), Writes::default());
            generators.iter().for_each(|generator| generator.add_writes(&mut writes, &value, self.session.disk));
            self.resources[trace].traced.advance(Some(value), &writes, &|_| Cause::at(line.clone()));
        }
    }

    /// A point after patches, a key such as `images`, or a transformer.
    fn transform(&mut self, before: &Snapshot<'_>, after: &Snapshot<'_>) {
        let actors = Actors::of(after.stage, after.layer, self.deployment, self.session.disk);
        self.replay_configs(&actors.configs, &after.layer.built.folder, before);

        let entries = if let Stage::Patches(entries) = after.stage { entries } else { &actors.patches };
        let mut patches: HashMap<ResourceId, Vec<StockPatch<'_>>> = HashMap::new();
        for (id, patch) in entries.iter().flat_map(|entry| entry.select(&before.resources)) {
            patches.entry(id).or_default().push(patch);
        }
        // Such as a patch that is a URL.
        let unread: Vec<_> = entries.iter().filter(|entry| entry.documents.is_none()).collect();
        let line = actors.line.clone().or(if let [only] = unread[..] { Some(only.written.location()) } else { None });

        let holds_secret = |id, path: &FieldPath| {
            let field = before.trace_of(id).and_then(|trace| self.resources.get(trace)?.field(path));
            field.is_some_and(|field| field.leaves().iter().any(|leaf| leaf.is_withheld()))
        };
        let replacements =
            actors.replacements.iter().flat_map(|it| Replacement::all_in(it, &before.resources, &holds_secret));
        let mut replacements: Vec<Replacement> = replacements.collect();
        Replacement::spread_secrecy(&mut replacements);
        let otherwise = Write { is_secret: replacements.iter().any(|it| it.is_secret), ..Write::at(line) };

        for (id, _) in before.resources.iter() {
            let Some(trace) = before.trace_of(id) else { continue };
            let Some(BlamedResource { traced, .. }) = self.resources.get_mut(trace) else { continue };
            let patches = patches.remove(&id).unwrap_or_default();
            let merges = replay_patches(traced, &patches);

            let (result, mut writes) = (after.get(trace).map(|it| (it, value_of(it))), Writes::default());
            if let (Some((resource, new)), Some(old)) = (&result, &traced.value) {
                merges.iter().for_each(|patch| patch.add_writes(&mut writes, new));
                actors.settings.add_writes(&mut writes, old, new, resource);
                replacements.iter().for_each(|replacement| replacement.add_writes(&mut writes, id, old, new));
            }
            let explain = |change: &Change<'_>| match merges.iter().max_by_key(|patch| patch.depth_along(change.path)) {
                Some(patch) => patch.explain(change),
                None => Cause::Written(otherwise.clone()),
            };
            traced.advance(result.map(|(_, value)| value), &writes, &explain);
        }
        for (trace, made) in after.iter().filter(|(trace, _)| before.get(trace).is_none()) {
            let traced = &mut self.resources.entry(trace.clone()).or_default().traced;
            traced.advance(Some(value_of(made)), &Writes::default(), &|_| Cause::Written(otherwise.clone()));
        }
    }

    /// Runs our own configs again on what they were given, to see each of their edits.
    fn replay_configs(&mut self, configs: &[Document], folder: &Path, input: &Snapshot<'_>) {
        if configs.is_empty() {
            return;
        }
        let (mut pipeline, mut report, mut log) = (Pipeline::default(), Report::default(), EditLog::detailed());
        let folder = LayerFolder { real: folder, disk: self.session.disk };
        for config in configs {
            pipeline.load(config, &folder, &mut Resources::default(), &mut report);
        }
        pipeline.apply_logged(&mut input.copy_resources(), &mut log, &mut report);
        for entry in log.into_entries() {
            for edit in &entry.edits {
                if let Some(blamed) = input.trace_of(edit.id).and_then(|trace| self.resources.get_mut(trace)) {
                    configs::replay(&mut blamed.traced, &entry, edit);
                }
            }
        }
    }
}

/// Records the patches of one resource in their order, and gives the strategic ones that are left to be compared with
/// the next capture point.
fn replay_patches<'p>(traced: &mut Traced, patches: &[StockPatch<'p>]) -> Vec<MergePatch<'p>> {
    let mut merges = Vec::new();
    for (position, patch) in patches.iter().enumerate() {
        match patch.value() {
            Value::Array(list) => operations::replay(traced, patch.document, &list, AbsentPath::IsCreated),
            value => {
                let merge = MergePatch { written: patch.document, value, merger: Merger::Kustomize };
                let is_recorded = position + 1 < patches.len() && merges.is_empty() && merge.replay(traced);
                merges.extend((!is_recorded).then_some(merge));
            }
        }
    }
    merges
}

/// A resource as its file has it.
fn read_from(written: &Document) -> Traced {
    let (mut traced, mut writes) = (Traced::default(), Writes::default());
    if let Ok(value) = written.node().to_value(Dialect::Kustomize) {
        writes.add_as_written(written, &value);
        traced.advance(Some(value), &writes, &|_| Cause::at(None::<Location>));
    }
    traced
}

pub(super) fn value_of(resource: &Resource) -> Value {
    resource.original_value().unwrap_or_default()
}
