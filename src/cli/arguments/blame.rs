//! The arguments of `blame`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

#[derive(Args)]
pub(crate) struct Blame {
    /// The folder that is built
    #[arg(value_name = "DIR")]
    pub(crate) folder: PathBuf,

    /// One resource, by the name that it has in the build [default: all]
    #[arg(value_name = "KIND/NAME")]
    pub(crate) resource: Option<String>,

    /// One field, as findings write it, to see every value that it had
    #[arg(value_name = "FIELD")]
    pub(crate) field: Option<String>,

    /// Build it as this Flux Kustomization or Argo CD Application does
    #[arg(long, value_name = "NAME")]
    pub(crate) deployment: Option<String>,

    /// How to print the fields
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: BlameFormat,

    /// Flags for `kustomize build`
    #[arg(last = true, value_name = "BUILD-FLAG")]
    pub(crate) build_flags: Vec<String>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum BlameFormat {
    /// The resources, with a file and a line in the margin
    #[default]
    Text,
    /// One object, with each scalar and its history
    Json,
}
