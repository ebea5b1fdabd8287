//! The `krm-patch` command. This library exists for its binary and its fuzz targets, and has no other API.

mod args;
mod audit;
mod blame;
mod check;
mod cli;
mod compile;
mod diagnostics;
mod diff;
mod flags;
mod formats;
mod function;
mod krm;
mod kubeadm;
mod kustomize;
mod limits;
mod migrate;
mod parallel;
mod patch;
mod pipeline;
mod schema;
mod value;
mod yaml;

pub use cli::main;

/// The entry points of the fuzz targets. Each panics if an invariant fails on its bytes.
#[cfg(fuzzing)]
pub mod fuzz {
    pub const LOAD: fn(&[u8]) = crate::yaml::invariants::load;
    pub const WRITE: fn(&[u8]) = crate::yaml::invariants::write;
    pub const MERGE: fn(&[u8]) -> bool = crate::patch::strategic::invariants::merge;
    pub const SELECTOR: fn(&[u8]) = crate::krm::selector::round_trip;
    pub const EMBEDDED: fn(&[u8]) = crate::formats::invariants::embedded;
    pub const FLAGS: fn(&[u8]) = crate::flags::invariants::check;
}
