//! The kustomize plugin that serves as a capture point.

use crate::krm::API_VERSION;

pub(crate) const CAPTURE_KIND: &str = "Capture";

/// Names the folder in which one build's points save their files.
pub(crate) const CAPTURE_VARIABLE: &str = "KRM_PATCH_CAPTURE";

pub(crate) const CAPTURE_SCRIPT: &str = include_str!("plugin.sh");

/// The series of files that all tracing points of a build share, so that their order is known.
pub(super) const TRACE_SERIES: &str = "trace";

/// The annotation by which the script follows a resource. kustomize's JSON Patch cannot remove an internal one.
pub(super) const TRACE_ANNOTATION: &str = "internal.config.kubernetes.io/krm-patch-trace";

/// The config of a transformer that changes nothing, and saves what it sees. `point` has letters, digits and dashes.
pub(crate) fn capture_point(point: &str) -> String {
    config(point, point)
}

/// The config of a point that also gives each resource a trace id. The last point ends the build, as what follows
/// takes about as long as a plain build.
pub(super) fn tracing_point(point: &str, is_last: bool) -> String {
    config(point, &format!("{TRACE_SERIES} {point}{}", if is_last { " last" } else { "" }))
}

fn config(name: &str, arguments: &str) -> String {
    format!(
        "apiVersion: {API_VERSION}\nkind: {CAPTURE_KIND}\nmetadata:\n  name: '{name}'\nargsOneLiner: '{arguments}'\n"
    )
}
