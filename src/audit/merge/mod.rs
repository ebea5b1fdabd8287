//! The faults of kustomize's strategic merge that leave a valid resource, so that Check cannot see them.
//!
//! None is predicted: each is found in what kustomize really made.

mod elements;
mod fault;
mod order;
mod walk;

pub(super) use self::fault::MergeFault;
pub(super) use self::walk::faults_of;
