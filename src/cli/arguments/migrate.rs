//! The arguments of `migrate`.

use std::path::PathBuf;

use clap::Args;

use super::shared::Judging;

#[derive(Args)]
pub(crate) struct Migrate {
    /// The folder of a kustomization or a Component
    pub(crate) dir: PathBuf,

    /// Compare the builds, and write nothing in the folder
    #[arg(long)]
    pub(crate) dry_run: bool,

    /// Migrate every kustomization in and below the folder, lowest first
    #[arg(short, long)]
    pub(crate) recursive: bool,

    /// Move the patch files that nothing else uses, in place of copying them
    #[arg(long = "move")]
    pub(crate) moves_files: bool,

    #[command(flatten)]
    pub(crate) judging: Judging,

    /// Flags for `kustomize build`
    #[arg(last = true, value_name = "BUILD-FLAG")]
    pub(crate) build_flags: Vec<String>,
}
