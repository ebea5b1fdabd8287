//! Deployments: the builds of a repository, each as its tool makes it.

mod deployer;
mod repository;
mod unit;

pub(crate) use self::repository::Repository;
pub(crate) use self::unit::{AddedPatch, Deployment};
