//! Which layers need a point after their sources, so that each stage of a build has a point right before it.
//!
//! An overlay of one base starts from that base's last point. The resources of a layer that only lists them are seen at its
//! parent's point.

use std::collections::HashMap;
use std::path::PathBuf;

use super::layer::CapturedLayer;
use crate::kustomize::Disk;

/// With one of these keys, a layer brings in resources that are in none of its files.
const GENERATING_KEYS: [&str; 5] =
    ["configMapGenerator", "secretGenerator", "generators", "helmCharts", "helmChartInflationGenerator"];

/// `layers` are in the order of the build, and have the points of their own stages.
pub(super) fn record(layers: &mut [CapturedLayer], disk: &dyn Disk) {
    // A remote Component has no points, and may change anything.
    let has_gaps = layers.iter().any(|layer| layer.has_remote(&["components"], disk) || layer.unreadable.is_some());
    let top = layers.last().map(|top| top.built.folder.clone());
    // For each layer that has no point after its sources and needs one above it, the files that this point sees first.
    let mut waiting: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();

    for layer in layers {
        let (listed, is_component) = (layer.built.resource_paths(disk), layer.built.is_component());
        let files_at = |path: &PathBuf| match waiting.get(path) {
            Some(files) => files.clone(),
            None => Vec::from_iter(disk.is_file(path).then(|| path.clone())),
        };
        let files = listed.iter().flat_map(files_at).collect();
        let makes_resources =
            GENERATING_KEYS.iter().any(|key| layer.has(key)) || layer.has_remote(&["resources", "bases"], disk);
        let follows_a_point = match &listed[..] {
            [] => is_component,
            [base] => !is_component && disk.is_folder(base) && !waiting.contains_key(base),
            _ => false,
        };
        let only_lists = layer.points.is_empty()
            && !layer.has("components")
            && !is_component
            && top.as_ref() != Some(&layer.built.folder);

        if has_gaps || makes_resources || !(follows_a_point || only_lists) {
            layer.record_sources();
            layer.arriving_files = files;
        } else if !follows_a_point {
            waiting.insert(layer.built.folder.clone(), files);
        }
    }
}
