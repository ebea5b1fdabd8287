//! A `flux-system` folder before `flux bootstrap` has run. Flux's guides have people write its patches first:
//!
//! ```yaml
//! resources: [gotk-components.yaml, gotk-sync.yaml]   # Both are still empty.
//! patches:
//! - {path: limits.yaml, target: {kind: Deployment}}
//! ```

use crate::diagnostics::{Finding, Rule, Severity};
use crate::krm::Document;
use crate::kustomize::Disk;
use crate::kustomize::capture::CapturedLayer;

const WRITTEN_BY_BOOTSTRAP: [&str; 2] = ["gotk-components.yaml", "gotk-sync.yaml"];

/// The advice for a layer whose patches are for resources that are not there yet.
pub(super) fn pending_in(layer: &CapturedLayer, disk: &dyn Disk) -> Option<Finding> {
    let is_empty = |name: &str| {
        let is_blank = |line: &str| matches!(line.trim(), "" | "---") || line.trim_start().starts_with('#');
        disk.read(&layer.built.folder.join(name)).is_ok_and(|file| file.text.lines().all(is_blank))
    };
    let is_placeholder = |entry: &Document| {
        let name = entry.text(&[]).unwrap_or_default().trim_start_matches("./");
        WRITTEN_BY_BOOTSTRAP.contains(&name) && is_empty(name)
    };
    layer.entries().next()?;
    let entry = layer.written.as_ref()?.list("resources").ok()?.into_iter().find(is_placeholder)?;
    let text = "the patches below were not judged: this file is empty until `flux bootstrap` fills it";
    Some(Finding::new(Severity::Advice, Rule::NotJudged, text).at(entry.location()))
}
