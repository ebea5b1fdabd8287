//! The arguments of `run`.

use std::path::PathBuf;

use clap::Args;

use super::shared::Judging;

#[derive(Args, Default)]
pub(crate) struct Run {
    /// A file of one or more configs; repeat it to apply several in order
    #[arg(short, long = "config", required = true, value_name = "CONFIG")]
    pub(crate) configs: Vec<PathBuf>,

    /// Files, or folders of .yaml, .yml and .json files; without any, or with -, stdin
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,

    /// Replace each changed file, and print no resources
    #[arg(short, long, requires = "paths", conflicts_with = "exit_code")]
    pub(crate) in_place: bool,

    /// Print a unified diff, and no resources
    #[arg(long)]
    pub(crate) diff: bool,

    /// Write nothing, and exit with 3 if anything would change
    #[arg(long)]
    pub(crate) exit_code: bool,

    /// List each changed field on stderr, old and new, with the patch that changed it
    #[arg(long)]
    pub(crate) explain: bool,

    #[command(flatten)]
    pub(crate) judging: Judging,
}

impl Run {
    pub(crate) fn on_stdin(configs: Vec<PathBuf>) -> Self {
        Self { configs, ..Self::default() }
    }
}
