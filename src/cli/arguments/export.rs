//! The arguments of `kubeadm export`.

use std::path::PathBuf;

use clap::Args;

use super::shared::Judging;

#[derive(Args)]
#[command(group = clap::ArgGroup::new("edits").required(true))]
pub(crate) struct Export {
    /// The files, or folders of them, that kubeadm generates without patches
    #[arg(required = true, value_name = "MANIFESTS")]
    pub(crate) manifests: Vec<PathBuf>,

    /// A file of configs that make the edits; repeat it to apply several in order
    #[arg(short, long = "config", group = "edits", value_name = "CONFIG")]
    pub(crate) configs: Vec<PathBuf>,

    /// A folder or file of edited copies of the manifests; repeat it for several
    #[arg(long, group = "edits", value_name = "DIR")]
    pub(crate) edited: Vec<PathBuf>,

    /// The patches folder; only an earlier export's files in it are replaced or removed
    #[arg(short, long, value_name = "DIR")]
    pub(crate) output: PathBuf,

    /// Add the new edits to those of earlier exports in the folder
    #[arg(long)]
    pub(crate) keep: bool,

    /// Drop the edits of earlier exports that this one does not repeat
    #[arg(long, conflicts_with = "keep")]
    pub(crate) replace: bool,

    #[command(flatten)]
    pub(crate) judging: Judging,
}
