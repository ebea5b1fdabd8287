//! The command line.

mod audit;
mod blame;
mod check;
mod compile;
mod diff;
mod export;
mod migrate;
mod run;
mod shared;

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};

pub(super) use self::audit::Audit;
pub(super) use self::blame::{Blame, BlameFormat};
pub(super) use self::check::Check;
pub(super) use self::compile::Compile;
pub(super) use self::diff::{Diff, DiffFormat};
pub(super) use self::export::Export;
pub(super) use self::migrate::Migrate;
pub(super) use self::run::{PatchFlags, Run};
pub(super) use self::shared::{Cluster, Format, LoadRestrictor};
use super::help;
use crate::diagnostics::{Policy, Rule};

#[derive(Parser, Default)]
#[command(name = "krm-patch", version)]
#[command(about = help::ABOUT.lines().next(), long_about = help::ABOUT, after_long_help = help::EXAMPLES)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Option<Command>,

    /// Which files a config may name [default: root-only]
    #[arg(long, global = true, value_enum, value_name = "WHICH")]
    pub(super) load_restrictor: Option<LoadRestrictor>,
}

impl Arguments {
    pub(super) fn policy(&self) -> Policy {
        match &self.command {
            Some(Command::Run(Run { judging, .. }) | Command::Check(Check { judging, .. })) => judging.policy(),
            Some(Command::Audit(Audit { judging, .. }) | Command::PostRender { judging, .. }) => judging.policy(),
            Some(Command::Compile(Compile { judging, .. }) | Command::Migrate(Migrate { judging, .. })) => {
                judging.policy()
            }
            _ => Policy::default(),
        }
    }

    pub(super) fn format(&self) -> Format {
        match &self.command {
            Some(Command::Check(Check { format, .. }) | Command::Audit(Audit { format, .. })) => *format,
            _ => Format::Text,
        }
    }

    pub(super) fn always_counts(&self) -> bool {
        matches!(&self.command, Some(Command::Audit(_)))
    }

    pub(super) fn explains(&self) -> bool {
        // All that check has to explain is what it could not judge.
        matches!(&self.command, Some(Command::Run(Run { explain: true, .. }) | Command::Check(_)))
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Apply configs to files, folders or stdin
    #[command(after_help = help::RUN_EXAMPLES)]
    Run(Run),
    /// Find most of what the API server would refuse in files, folders or stdin
    #[command(after_help = help::CHECK_EXAMPLES)]
    Check(Check),
    /// Find, and mend, what stock kustomize does to a repository's patches that nobody meant
    #[command(after_help = help::AUDIT_EXAMPLES)]
    Audit(Audit),
    /// Say which line gave each field of a kustomize build its value
    #[command(after_help = help::BLAME_EXAMPLES)]
    Blame(Blame),
    /// Say what a change does to each deployment, and which line causes it
    #[command(after_help = help::DIFF_EXAMPLES)]
    Diff(Diff),
    /// Set up the plugin for kustomize or Helm 4
    #[command(after_help = help::INSTALL_EXAMPLES)]
    Install {
        tool: Tool,
        /// The plugin folder to use in place of the one in which the tool looks
        #[arg(long)]
        dir: Option<PathBuf>,
    },
    /// Move a kustomization's patches into a Component that runs Patch, and compare the builds
    #[command(after_help = help::MIGRATE_EXAMPLES)]
    Migrate(Migrate),
    /// Turn configs into kustomize's own transformers, so that Flux, Argo CD and kubectl need no plugin
    #[command(after_help = help::COMPILE_EXAMPLES)]
    Compile(Compile),
    /// Write for stock kubeadm
    #[command(subcommand, after_help = help::EXPORT_EXAMPLES)]
    Kubeadm(Kubeadm),
    /// List the rules that findings name, or explain one
    #[command(after_help = "Example:\n  krm-patch rule list-replaced")]
    Rule {
        /// The name that ends a finding's first line, without its brackets
        name: Option<Rule>,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(krm-patch completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// What the Helm plugin runs: `run` on stdin, with each argument a config
    #[command(hide = true)]
    PostRender {
        #[arg(required = true, value_name = "CONFIG")]
        configs: Vec<PathBuf>,
        #[command(flatten)]
        judging: shared::Judging,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Tool {
    Kustomize,
    Helm,
}

#[derive(Subcommand)]
pub(super) enum Kubeadm {
    /// Write a patches folder with which kubeadm makes your edits itself, at every upgrade
    #[command(after_help = help::EXPORT_EXAMPLES)]
    Export(Export),
}
