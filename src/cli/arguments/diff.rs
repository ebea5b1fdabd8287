//! The arguments of `diff`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args)]
pub(crate) struct Diff {
    /// A branch, tag or commit. The working tree is compared with the merge base of this and HEAD
    #[arg(value_name = "REF")]
    pub(crate) reference: String,

    /// Folders with deployments in or below them, or files that deployments use
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,

    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: DiffFormat,

    /// Exit with 3 if a deployment changes
    #[arg(long)]
    pub(crate) exit_code: bool,

    /// Flags for `kustomize build`
    #[arg(last = true, value_name = "BUILD-FLAG")]
    pub(crate) build_flags: Vec<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum DiffFormat {
    /// Each change once, with a file and a line in the margin
    #[default]
    Text,
    /// One object, with each change of each deployment
    Json,
    /// A comment for a pull request
    Markdown,
}
