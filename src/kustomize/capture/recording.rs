//! What the capture points of one build saw.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;
use std::sync::Arc;

use super::layer::{CapturedLayer, Stage};
use super::plugin::TRACE_ANNOTATION;
use super::sources::SourceKey;
use crate::krm::{Document, Identity, Input, Resource, ResourceId, Resources};

/// Names one resource all through a build, however it is renamed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct TraceId(Arc<str>);

/// The resources at one capture point. A base's point sees only that base's.
pub(crate) struct Snapshot<'a> {
    pub(crate) layer: &'a CapturedLayer,
    /// The stage that ends at this point.
    pub(crate) stage: &'a Stage,
    pub(crate) resources: Resources,
    input: Input,
    traces: BTreeMap<ResourceId, TraceId>,
    by_trace: HashMap<TraceId, ResourceId>,
    /// For each id in the annotations that is a resource's second, its first.
    first_ids: HashMap<TraceId, TraceId>,
}

impl<'a> Snapshot<'a> {
    pub(super) fn new(layer: &'a CapturedLayer, stage: &'a Stage, input: Input, earlier: &[Self]) -> Self {
        let resources = Resources::of_streams([input.clone()]);
        let mut first_ids = earlier.last().map(|previous| previous.first_ids.clone()).unwrap_or_default();
        let mut traces = BTreeMap::new();
        for (id, resource) in resources.iter() {
            let Some(text) = resource.document().text(&["metadata", "annotations", TRACE_ANNOTATION]) else { continue };
            let trace = TraceId(text.into());
            traces.insert(id, first_ids.get(&trace).cloned().unwrap_or(trace));
        }

        // A strategic patch can remove all annotations. The resource then gets a new id, and is known by its name.
        if let Some(previous) = earlier.last().filter(|_| stage.is_a_step()) {
            let present: HashSet<_> = traces.values().cloned().collect();
            let gone = previous.iter().filter(|(trace, _)| !present.contains(trace));
            let gone: HashMap<_, _> = gone.map(|(trace, resource)| (resource.identity(), trace)).collect();
            for (id, trace) in traces.iter_mut().filter(|(_, trace)| previous.get(trace).is_none()) {
                if let Some(&first) = gone.get(resources[*id].identity()) {
                    first_ids.insert(std::mem::replace(trace, first.clone()), first.clone());
                }
            }
        }
        let by_trace = traces.iter().map(|(id, trace)| (trace.clone(), *id)).collect();
        Self { layer, stage, resources, input, traces, by_trace, first_ids }
    }

    pub(crate) fn get(&self, trace: &TraceId) -> Option<&Resource> {
        self.by_trace.get(trace).map(|id| &self.resources[*id])
    }

    pub(crate) fn trace_of(&self, id: ResourceId) -> Option<&TraceId> {
        self.traces.get(&id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&TraceId, &Resource)> {
        self.traces.iter().map(|(id, trace)| (trace, &self.resources[*id]))
    }

    /// A copy that can be edited. Its `ResourceId`s are those of `resources`.
    pub(crate) fn copy_resources(&self) -> Resources {
        Resources::of_streams([self.input.clone()])
    }
}

/// One run of a stage. A layer that a build uses twice has two steps for each stage.
#[derive(Clone, Copy)]
pub(crate) struct RecordedStep<'a> {
    pub(crate) stage: &'a Stage,
    pub(crate) before: &'a Snapshot<'a>,
    pub(crate) after: &'a Snapshot<'a>,
}

pub(crate) struct Recording<'a> {
    layers: &'a [CapturedLayer],
    /// In the order of the build.
    pub(crate) snapshots: Vec<Snapshot<'a>>,
    /// The resources at the last point.
    finished: HashMap<Identity, TraceId>,
}

impl<'a> Recording<'a> {
    pub(super) fn new(layers: &'a [CapturedLayer], snapshots: Vec<Snapshot<'a>>) -> Self {
        let last = snapshots.last().into_iter().flat_map(Snapshot::iter);
        let finished = last.map(|(trace, resource)| (resource.identity().clone(), trace.clone())).collect();
        Self { layers, snapshots, finished }
    }

    pub(crate) fn layers(&self) -> &'a [CapturedLayer] {
        self.layers
    }

    /// The patches, keys and transformers, in the order of the build.
    pub(crate) fn steps(&self) -> impl Iterator<Item = RecordedStep<'_>> {
        let pairs = self.snapshots.iter().zip(self.snapshots.iter().skip(1));
        let steps = pairs.map(|(before, after)| RecordedStep { stage: after.stage, before, after });
        steps.filter(|step| step.stage.is_a_step())
    }

    /// Finds a resource of the plain build, whose name may have gained a generator's hash after the last point.
    pub(crate) fn trace_of(&self, built: &Identity) -> Option<&TraceId> {
        self.finished.get(built).or_else(|| {
            let (name, _hash) = built.name.rsplit_once('-')?;
            self.finished.get(&Identity { name: name.to_owned(), ..built.clone() })
        })
    }

    /// A resource as each point saw it, oldest first.
    pub(crate) fn history<'r>(
        &'r self,
        trace: &'r TraceId,
    ) -> impl DoubleEndedIterator<Item = (&'r Snapshot<'a>, &'r Resource)> {
        self.snapshots.iter().filter_map(|snapshot| Some((snapshot, snapshot.get(trace)?)))
    }

    /// The resource in the file that it was read from, or the entry of the generator that made it. `None` for what a
    /// remote base, a chart or a plugin made.
    pub(crate) fn origin(&self, trace: &TraceId) -> Option<&'a Document> {
        let (first_seen, resource) = self.history(trace).next()?;
        let key = SourceKey::of(resource.first_and_current()[0]);
        let definitions = self.layers.iter().filter_map(|layer| Some((layer, layer.sources.defined.get(&key)?)));
        let (_, document) = definitions.max_by_key(|(layer, _)| ptr::eq(*layer, first_seen.layer))?;
        Some(document)
    }

    /// The entry of the last generator that merged into the resource, or replaced it.
    pub(crate) fn last_regeneration(&self, trace: &TraceId) -> Option<&'a Document> {
        let (_, resource) = self.history(trace).next_back()?;
        let keys: Vec<_> = resource.identities().map(SourceKey::of).collect();
        self.layers.iter().rev().find_map(|layer| keys.iter().find_map(|key| layer.sources.regenerated.get(key)))
    }
}
