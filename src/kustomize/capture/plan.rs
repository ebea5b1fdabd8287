//! Where a build's capture points go, and the build that is run with them.

use std::collections::HashMap;

use super::layer::{CapturedLayer, Detail};
use super::plugin::{TRACE_SERIES, tracing_point};
use super::recording::{Recording, Snapshot};
use super::{arrivals, instrument};
use crate::diagnostics::{Finding, Rule};
use crate::kustomize::{BuildLayer, Disk, Workspace};

pub(crate) struct CapturePlan {
    layers: Vec<CapturedLayer>,
}

impl CapturePlan {
    /// `layers` are in the order of the build, with the top one last. `disk` has the user's own files.
    pub(crate) fn new(layers: Vec<BuildLayer>, detail: Detail<'_>, disk: &dyn Disk) -> Self {
        let mut layers: Vec<_> = layers.into_iter().map(|layer| CapturedLayer::new(layer, detail, disk)).collect();

        match detail {
            Detail::Patches(_) => tell_namesakes_apart(&mut layers),
            Detail::Everything => arrivals::record(&mut layers, disk),
        }
        if let Some(top) = layers.last_mut() {
            top.record_end();
        }
        Self { layers }
    }

    pub(crate) fn layers(&self) -> &[CapturedLayer] {
        &self.layers
    }

    /// Puts the points into the workspace and builds it. The workspace is of no use for a plain build afterwards.
    pub(crate) fn record(&self, workspace: &Workspace<'_>) -> Result<Recording<'_>, Finding> {
        let (recording, failure) = self.record_as_far_as_possible(workspace)?;
        failure.map_or(Ok(recording), Err)
    }

    /// As `record`. If the build fails, gives what the points saw until then, and the error.
    pub(crate) fn record_as_far_as_possible(
        &self,
        workspace: &Workspace<'_>,
    ) -> Result<(Recording<'_>, Option<Finding>), Finding> {
        let mut points = HashMap::new();
        let last = self.layers.last().map(|top| point_name(self.layers.len() - 1, top.points.len() - 1));
        for (number, layer) in self.layers.iter().enumerate() {
            for (index, point) in layer.points.iter().enumerate() {
                points.insert(point_name(number, index), (layer, &point.stage));
            }
            let point_config = |index| {
                let name = point_name(number, index);
                tracing_point(&name, Some(&name) == last.as_ref())
            };
            for (path, text) in instrument::files(layer, point_config)? {
                workspace.write(&path, text)?;
            }
        }

        let build = workspace.build()?;
        let (mut snapshots, mut is_finished) = (Vec::<Snapshot<'_>>::new(), false);
        for input in build.captured(TRACE_SERIES) {
            let input = input?;
            let name = input.source().text().lines().next().and_then(|line| line.strip_prefix("# "));
            let Some(&(layer, stage)) = name.and_then(|name| points.get(name)) else { continue };
            is_finished = name == last.as_deref();
            snapshots.push(Snapshot::new(layer, stage, input, &snapshots));
        }
        let failure = (!is_finished).then(|| {
            let reason = build.output.err().unwrap_or_else(|| "the last one was not reached".to_owned());
            let error = Finding::error(Rule::NotBuilt, reason).context("it fails with capture points");
            error.help("use kustomize 5.1 or later, and a TMPDIR in which programs can run")
        });
        Ok((Recording::new(&self.layers, snapshots), failure))
    }
}

/// Where two layers define resources of one name, only a point in each tells later which is whose.
fn tell_namesakes_apart(layers: &mut [CapturedLayer]) {
    let mut definitions = HashMap::new();
    for key in layers.iter().flat_map(|layer| layer.sources.defined.keys()) {
        *definitions.entry(key.clone()).or_insert(0) += 1;
    }
    for layer in layers {
        if layer.sources.defined.keys().any(|key| definitions[key] > 1) {
            layer.record_sources();
        }
    }
}

fn point_name(layer: usize, index: usize) -> String {
    format!("layer-{layer}-point-{index}")
}
