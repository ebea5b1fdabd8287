//! What the commands on a repository use of this machine.

use anyhow::Result;

use super::arguments::LoadRestrictor;
use super::progress::StatusLine;
use super::scratch::TemporaryFolder;
use super::user_files::{self, UserFiles};
use crate::kustomize::{Flags, Session};

pub(super) struct Machine {
    pub(super) disk: UserFiles,
    scratch: TemporaryFolder,
    flags: Flags,
}

impl Machine {
    /// `build_flags` are those that the user gave for kustomize, after `--`.
    pub(super) fn new(build_flags: &[String], restrictor: LoadRestrictor) -> Result<Self> {
        let (flags, disk) = user_files::for_builds(build_flags, restrictor)?;
        Ok(Self { disk, scratch: TemporaryFolder::new()?, flags })
    }

    pub(super) fn session(&self) -> Session<'_> {
        Session { disk: &self.disk, scratch: &self.scratch, progress: &StatusLine, flags: &self.flags }
    }
}
