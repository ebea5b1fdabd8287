//! The plugin through which a build shows its resources at a point on its way.

use crate::krm::API_VERSION;

pub(crate) const CAPTURE_KIND: &str = "Capture";

/// Names a folder of one build's own.
pub(crate) const CAPTURE_VARIABLE: &str = "KRM_PATCH_CAPTURE";

/// A plugin that saves the resources which reach it as `POINT.VISIT`, and passes them on.
pub(crate) const CAPTURE_SCRIPT: &str = r#"#!/bin/sh
visit=0
while [ -e "$KRM_PATCH_CAPTURE/$2.$visit" ]; do visit=$((visit + 1)); done
command -p tee "$KRM_PATCH_CAPTURE/$2.$visit"
"#;

/// The config of a transformer that changes nothing, and saves what it sees. `point` has letters, digits and dashes.
pub(crate) fn capture_point(point: &str) -> String {
    format!("apiVersion: {API_VERSION}\nkind: {CAPTURE_KIND}\nmetadata:\n  name: '{point}'\nargsOneLiner: '{point}'\n")
}
