//! What the commands on a repository use of this machine.

use anyhow::Result;

use super::arguments::LoadRestrictor;
use super::progress::StatusLine;
use super::scratch::TemporaryFolder;
use super::user_files::UserFiles;
use crate::kustomize::{Flags, KeptBuilds, Session};

pub(super) struct Machine {
    pub(super) disk: UserFiles,
    scratch: TemporaryFolder,
    flags: Flags,
    kept_builds: KeptBuilds,
}

impl Machine {
    /// `build_flags` are those that the user gave for kustomize, after `--`. A load restrictor that is lifted for
    /// kustomize or for our configs is lifted for both.
    pub(super) fn new(build_flags: &[String], restrictor: LoadRestrictor) -> Result<Self> {
        let mut flags = Flags::new(build_flags)?;
        if restrictor == LoadRestrictor::None {
            flags.lift_restriction();
        }
        let restrictor = if flags.is_unrestricted() { LoadRestrictor::None } else { restrictor };
        Ok(Self {
            disk: UserFiles::new(restrictor),
            scratch: TemporaryFolder::new(&flags)?,
            flags,
            kept_builds: KeptBuilds::default(),
        })
    }

    pub(super) fn session(&self) -> Session<'_> {
        Session {
            disk: &self.disk,
            scratch: &self.scratch,
            progress: &StatusLine,
            flags: &self.flags,
            kept_builds: &self.kept_builds,
        }
    }
}
