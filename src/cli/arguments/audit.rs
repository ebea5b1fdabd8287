//! The arguments of `audit`.

use std::path::PathBuf;

use clap::Args;

use super::shared::{Cluster, Format, Judging};

#[derive(Args)]
pub(crate) struct Audit {
    /// Folders with kustomizations in or below them, or files, which stand for the deployments that use them
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,

    /// Rewrite the patches that can be mended, so that stock kustomize gives the meant result
    #[arg(long)]
    pub(crate) fix: bool,

    /// Report only what is new since HEAD left this git reference, and build only what the change reaches
    #[arg(long, value_name = "REF", conflicts_with = "fix")]
    pub(crate) since: Option<String>,

    /// Leave out the deployments and files that this matches, such as 'vendor/**'; repeat it for several
    #[arg(long, value_name = "GLOB")]
    pub(crate) exclude: Vec<String>,

    #[command(flatten)]
    pub(crate) cluster: Cluster,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Format,

    #[command(flatten)]
    pub(crate) judging: Judging,

    /// Flags for `kustomize build`
    #[arg(last = true, value_name = "BUILD-FLAG")]
    pub(crate) build_flags: Vec<String>,
}
