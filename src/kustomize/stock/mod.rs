//! A model of what stock kustomize makes of a patch.
//!
//! Commands use it to choose among patches, and to look at the steps inside one. A real build always has the last word.

mod operations;
mod strategic;

pub(crate) use self::operations::{apply_operation, apply_operations, index_in};
pub(crate) use self::strategic::{merge, merge_key};
