//! Records a build's resources before and after each of its stages, such as a patch or the `images` key.
//!
//! kustomize has no such option, so a private copy of each kustomization gets *capture points*: transformers that save the
//! resources which pass them. [`CapturePlan`] says where they go, and [`Recording`] holds what they saw.
//!
//! ```text
//! let plan = CapturePlan::new(workspace.layers(), Detail::Everything, disk);
//! let recording = plan.record(&workspace)?;
//! for step in recording.steps() { /* compare step.before with step.after */ }
//! ```
//!
//! kustomize respells each resource on its way to a transformer, so only a plain build says what reaches a cluster.
//! [`Recording::trace_of`] leads from a resource of that build back into the recording.

mod arrivals;
mod configs;
mod entry;
mod instrument;
mod layer;
mod plan;
mod plugin;
mod recording;
mod schedule;
mod sources;

pub(crate) use self::configs::LayerFolder;
pub(crate) use self::entry::{PatchSource, StockEntry, StockPatch};
pub(crate) use self::layer::{CapturedLayer, Detail, Stage};
pub(crate) use self::plan::CapturePlan;
pub(crate) use self::plugin::{CAPTURE_KIND, CAPTURE_SCRIPT, CAPTURE_VARIABLE, capture_point};
pub(crate) use self::recording::{RecordedStep, Recording, Snapshot, TraceId};
