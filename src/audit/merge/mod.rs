//! The faults of kustomize's strategic merge that leave a valid resource, so that Check cannot see them.
//!
//! We do not model the merge here. Each fault is found by comparing the base and the patch with kustomize's real result.

mod elements;
mod fault;
mod order;
mod walk;

pub(super) use self::fault::MergeFault;
pub(super) use self::walk::{KEEP_THE_ENTRIES, faults_of};
