//! The arguments of `audit`.

use std::path::PathBuf;

use clap::Args;

use super::shared::{Format, Judging};

#[derive(Args)]
pub(crate) struct Audit {
    /// Folders with kustomizations in or below them
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,

    /// Rewrite the patches that can be mended, so that stock kustomize gives the meant result
    #[arg(long)]
    pub(crate) fix: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Format,

    #[command(flatten)]
    pub(crate) judging: Judging,

    /// Flags for `kustomize build`
    #[arg(last = true, value_name = "BUILD-FLAG")]
    pub(crate) build_flags: Vec<String>,
}
