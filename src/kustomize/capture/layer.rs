//! One kustomization of a build, as a series of stages with a capture point after each.

use std::path::PathBuf;

use super::configs::LayerFolder;
use super::entry::StockEntry;
use super::schedule;
use super::sources::LayerSources;
use crate::diagnostics::Finding;
use crate::krm::{Document, Resources};
use crate::kustomize::{BuildLayer, Disk, Kustomization, field};

/// The keys that kustomize carries out between `patches` and `patchesJson6902`, in its order.
const KEYS_BETWEEN_PATCHES: [&str; 6] =
    ["namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "commonAnnotations"];

/// The keys that kustomize carries out between `patchesJson6902` and `replacements`.
const KEYS_AFTER_PATCHES: [&str; 3] = ["replicas", "images", "imageTags"];

const REPLACEMENTS: &str = "replacements";
pub(super) const TRANSFORMERS: &str = "transformers";

/// Whether an element of `transformers` is a config, and not a path.
pub(super) fn is_inline(element: Option<&str>) -> bool {
    element.is_some_and(|text| text.contains("apiVersion") && text.contains(':'))
}

/// Which stages are recorded one by one. A point costs up to half of a plain build.
#[derive(Clone, Copy)]
pub(crate) enum Detail<'a> {
    /// The entries of the lists of patches, and krm-patch's own configs. It holds the finished build, which tells the
    /// entries that can share a point.
    Patches(&'a Resources),
    Everything,
}

/// What ran between one capture point and the next.
pub(crate) enum Stage {
    /// The layer read its `resources` and ran its generators.
    Sources,
    /// Entries that cannot meet in one resource, so that what each did can be told from one point.
    Patches(Vec<StockEntry>),
    /// Keys of the kustomization, such as `namespace` and `images`, in the order in which kustomize carries them out.
    Keys(Vec<&'static str>),
    /// An element of `transformers`: a path, or an inline config.
    Transformer(Document),
    /// Whatever ran since the last point, in this layer or in others, and was not asked for.
    Other,
}

impl Stage {
    /// Whether the point before this stage's is sure to be in the same layer, with nothing else between the two.
    pub(super) fn is_a_step(&self) -> bool {
        !matches!(self, Self::Sources | Self::Other)
    }
}

/// Where a point goes in the kustomization.
pub(super) enum Placement {
    /// In a new Component, before the layer's own.
    FirstComponent,
    /// In a new Component, after the layer's own. The stage's patches and these keys move into it.
    LastComponent { keys: Vec<&'static str> },
    /// In `transformers`, after this many of the layer's own.
    Transformers { after: usize },
}

pub(super) struct Point {
    pub(super) stage: Stage,
    pub(super) placement: Placement,
}

pub(crate) struct CapturedLayer {
    /// The kustomization that kustomize reads, with all that Flux or Argo CD add to it.
    pub(crate) built: Kustomization,
    /// The user's file. There is none if Flux generates the kustomization.
    pub(crate) written: Option<Kustomization>,
    /// Why the layer's patches are not recorded, if its lists of them cannot be read.
    pub(crate) unreadable: Option<Finding>,
    /// With `Detail::Everything`, the real paths of the files whose resources its `Sources` point is the first to see.
    pub(crate) arriving_files: Vec<PathBuf>,
    pub(super) sources: LayerSources,
    pub(super) points: Vec<Point>,
}

impl CapturedLayer {
    pub(super) fn new(mut layer: BuildLayer, detail: Detail<'_>, disk: &dyn Disk) -> Self {
        // The build may be of a copy that lists configs for compiled files, and whose lines are not the user's.
        layer.written = layer.written.map(|copy| Kustomization::read(&copy.shown, disk).unwrap_or(copy));
        let (entries, sources) = (StockEntry::all_in(&layer, disk), LayerSources::of(&layer, disk));
        let unreadable = entries.as_ref().err().cloned();
        let (late, early) = entries.unwrap_or_default().into_iter().partition(StockEntry::runs_late);
        let mut layer = Self {
            built: layer.built,
            written: layer.written,
            unreadable,
            arriving_files: Vec::new(),
            sources,
            points: Vec::new(),
        };
        match detail {
            Detail::Patches(built) => {
                layer.record_patches(early, late, built);
                layer.record_own_configs(disk);
            }
            Detail::Everything => layer.record_everything(early, late, disk),
        }
        layer
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &StockEntry> {
        self.points.iter().flat_map(|point| match &point.stage {
            Stage::Patches(entries) => entries.as_slice(),
            _ => &[],
        })
    }

    /// Whether any of its patches, keys or transformers is recorded.
    pub(crate) fn has_steps(&self) -> bool {
        self.points.iter().any(|point| point.stage.is_a_step())
    }

    /// The stage that follows one of this layer's.
    pub(crate) fn stage_after(&self, stage: &Stage) -> Option<&Stage> {
        self.points.iter().map(|point| &point.stage).skip_while(|own| !std::ptr::eq(*own, stage)).nth(1)
    }

    pub(super) fn has(&self, key: &str) -> bool {
        field(&self.built.root, key).is_some()
    }

    /// Whether one of these lists names something that is not on the disk.
    pub(super) fn has_remote(&self, lists: &[&str], disk: &dyn Disk) -> bool {
        self.built.listed(lists, disk).len() < self.built.strings_in(lists).len()
    }

    /// In the order in which kustomize runs them.
    fn transformers(&self) -> Vec<Document> {
        let mut elements = self.written.as_ref().and_then(|it| it.list(TRANSFORMERS).ok()).unwrap_or_default();
        elements.sort_by_key(|element| !is_inline(element.text(&[])));
        elements
    }

    fn record_patches(&mut self, early: Vec<StockEntry>, late: Vec<StockEntry>, built: &Resources) {
        if !early.is_empty() {
            self.add_component(Stage::Other, &[]);
            self.add_patch_stages(early, Some(built));
        }
        if !late.is_empty() {
            if self.points.is_empty() || KEYS_BETWEEN_PATCHES.iter().any(|key| self.has(key)) {
                self.add_component(Stage::Other, &KEYS_BETWEEN_PATCHES);
            }
            self.add_patch_stages(late, Some(built));
        }
    }

    fn record_own_configs(&mut self, disk: &dyn Disk) {
        for (index, transformer) in self.transformers().into_iter().enumerate() {
            if (LayerFolder { real: &self.built.folder, disk }).own_configs(&transformer).is_empty() {
                continue;
            }
            let last = self.points.last().map(|point| &point.placement);
            if !matches!(last, Some(Placement::Transformers { after }) if *after == index) {
                self.add_transformer(Stage::Other, index);
            }
            self.add_transformer(Stage::Transformer(transformer), index + 1);
        }
    }

    fn record_everything(&mut self, early: Vec<StockEntry>, late: Vec<StockEntry>, disk: &dyn Disk) {
        if self.has_remote(&["components"], disk) {
            self.add_component(Stage::Other, &[]);
        }
        self.add_patch_stages(early, None);
        if late.is_empty() {
            self.add_key_stage(&[&KEYS_BETWEEN_PATCHES[..], &KEYS_AFTER_PATCHES].concat());
        } else {
            self.add_key_stage(&KEYS_BETWEEN_PATCHES);
            self.add_patch_stages(late, None);
            self.add_key_stage(&KEYS_AFTER_PATCHES);
        }
        // Replacements and transformers stay where they are, as they may name files.
        if self.has(REPLACEMENTS) {
            self.add_transformer(Stage::Keys(vec![REPLACEMENTS]), 0);
        }
        for (index, transformer) in self.transformers().into_iter().enumerate() {
            self.add_transformer(Stage::Transformer(transformer), index + 1);
        }
    }

    /// Adds a point at which the layer's own resources are seen for the first time.
    pub(super) fn record_sources(&mut self) {
        if !matches!(self.points.first(), Some(Point { stage: Stage::Sources, .. })) {
            self.points.insert(0, Point { stage: Stage::Sources, placement: Placement::FirstComponent });
        }
    }

    /// Makes sure that the layer's last point sees each resource under its final name, but for a generator's hash.
    pub(super) fn record_end(&mut self) {
        let transformers = self.transformers().len();
        let is_moved = |key: &&str| {
            let moves_it =
                |point: &Point| matches!(&point.placement, Placement::LastComponent { keys } if keys.contains(key));
            self.points.iter().any(moves_it)
        };
        let is_at_the_end = match self.points.last().map(|point| &point.placement) {
            None => false,
            Some(Placement::FirstComponent) if self.has("components") => false,
            Some(Placement::Transformers { after }) => *after == transformers,
            Some(Placement::FirstComponent | Placement::LastComponent { .. }) => {
                let renaming = ["namespace", "namePrefix", "nameSuffix", REPLACEMENTS, TRANSFORMERS];
                self.unreadable.is_none() && renaming.iter().all(|key| !self.has(key) || is_moved(key))
            }
        };
        if !is_at_the_end {
            self.add_transformer(Stage::Other, transformers);
        }
    }

    fn add_patch_stages(&mut self, entries: Vec<StockEntry>, built: Option<&Resources>) {
        for entries in schedule::stages(entries, built) {
            self.add_component(Stage::Patches(entries), &[]);
        }
    }

    fn add_key_stage(&mut self, keys: &[&'static str]) {
        let keys: Vec<_> = keys.iter().copied().filter(|key| self.has(key)).collect();
        if !keys.is_empty() {
            self.add_component(Stage::Keys(keys.clone()), &keys);
        }
    }

    fn add_component(&mut self, stage: Stage, keys: &[&'static str]) {
        self.points.push(Point { stage, placement: Placement::LastComponent { keys: keys.to_vec() } });
    }

    fn add_transformer(&mut self, stage: Stage, after: usize) {
        self.points.push(Point { stage, placement: Placement::Transformers { after } });
    }
}
