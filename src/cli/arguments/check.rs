//! The arguments of `check`.

use std::path::PathBuf;

use clap::Args;

use super::shared::{Format, Judging};
use crate::schema::Releases;

#[derive(Args)]
pub(crate) struct Check {
    /// Files, or folders of .yaml, .yml and .json files; without any, or with -, stdin
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,

    /// A file or folder of CRDs, or a cluster's own /openapi/v2 document; repeat it for several
    #[arg(long, value_name = "PATH")]
    pub(crate) schemas: Vec<PathBuf>,

    /// The release to hold built-in kinds to, such as 1.35; without it, what any release knows is known
    #[arg(long, value_name = "VERSION")]
    pub(crate) kubernetes_version: Option<Releases>,

    /// Pass input that has no resource, which is what a failed build leaves
    #[arg(long)]
    pub(crate) allow_empty: bool,

    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Format,

    #[command(flatten)]
    pub(crate) judging: Judging,
}
