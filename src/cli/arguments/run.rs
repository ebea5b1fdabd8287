//! The arguments of `run`.

use std::path::PathBuf;

use clap::Args;

use super::shared::Judging;

#[derive(Args, Default)]
#[command(group = clap::ArgGroup::new("edits").required(true))]
pub(crate) struct Run {
    /// A file of one or more configs; repeat it to apply several in order
    #[arg(short, long = "config", group = "edits", value_name = "CONFIG")]
    pub(crate) configs: Vec<PathBuf>,

    #[command(flatten)]
    pub(crate) patch_flags: PatchFlags,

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

/// What stands in for a Patch config.
#[derive(Args, Default)]
pub(crate) struct PatchFlags {
    /// A strategic or JSON patch to apply with no config; repeat it to apply several in order
    #[arg(short, long = "patch", group = "edits", value_name = "FILE")]
    pub(crate) patches: Vec<String>,

    /// What to patch, as in Deployment/web; without it, each patch names its own resource
    #[arg(long, conflicts_with = "configs", value_name = "KIND[/NAME]", value_parser = kind_and_name)]
    pub(crate) target: Option<String>,

    /// What a patch does to a list without a merge key [default: refuse a loss]
    #[arg(long, conflicts_with = "configs", value_name = "MODE", value_parser = ["refuse", "merge", "replace"])]
    pub(crate) lists: Option<String>,
}

/// An empty part, as an unset variable leaves, would select every kind or name.
fn kind_and_name(target: &str) -> Result<String, &'static str> {
    let has_empty_part = target.splitn(2, '/').any(str::is_empty);
    if has_empty_part { Err("write a kind, or a kind and a name, as in Deployment/web") } else { Ok(target.to_owned()) }
}

impl Run {
    pub(crate) fn on_stdin(configs: Vec<PathBuf>) -> Self {
        Self { configs, ..Self::default() }
    }
}
