//! Deployments: the builds of a repository, each as its tool makes it.

mod argo;
mod deployer;
mod encrypted;
mod fields;
mod flux;
mod source_ignore;
mod unit;

pub(crate) use self::deployer::AddedPatch;
pub(super) use self::deployer::{Deployer, Tool};
pub(super) use self::encrypted::encrypted_patches;
pub(crate) use self::unit::Deployment;
