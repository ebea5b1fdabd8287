//! The arguments of `check`.

use std::path::PathBuf;

use clap::Args;

use super::shared::{Cluster, Format, Judging};

#[derive(Args)]
pub(crate) struct Check {
    /// Files, or folders of .yaml, .yml and .json files; without any, or with -, stdin
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) cluster: Cluster,

    /// Pass input that has no resource, which is what a failed build leaves
    #[arg(long)]
    pub(crate) allow_empty: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Format,

    #[command(flatten)]
    pub(crate) judging: Judging,
}
