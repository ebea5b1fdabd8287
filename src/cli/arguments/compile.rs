//! The arguments of `compile`.

use std::path::PathBuf;

use clap::Args;

use super::shared::Judging;

#[derive(Args)]
pub(crate) struct Compile {
    /// Folders that hold the configs, and every kustomization that uses them
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,

    /// Write nothing, and exit with 3 if a compiled file is missing, stale or edited
    #[arg(long)]
    pub(crate) check: bool,

    /// List the configs again, and delete the compiled files
    #[arg(long, conflicts_with = "check")]
    pub(crate) undo: bool,

    #[command(flatten)]
    pub(crate) judging: Judging,

    /// Flags for `kustomize build`
    #[arg(last = true, value_name = "BUILD-FLAG")]
    pub(crate) build_flags: Vec<String>,
}
