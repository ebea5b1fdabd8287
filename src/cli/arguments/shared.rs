//! The arguments that several commands take.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::diagnostics::{Policy, Rule, Strictness};
use crate::schema::Releases;

/// What Check knows of the cluster.
#[derive(Args)]
pub(crate) struct Cluster {
    /// A file or folder of CRDs, or a cluster's own /openapi/v2 document; repeat it for several
    #[arg(long, value_name = "PATH")]
    pub(crate) schemas: Vec<PathBuf>,

    /// The release to hold built-in kinds to, such as 1.35; without it, what any release knows is known
    #[arg(long, value_name = "VERSION")]
    pub(crate) kubernetes_version: Option<Releases>,
}

/// Which findings fail a command, and which it leaves out.
#[derive(Args, Default)]
pub(crate) struct Judging {
    /// Make warnings errors; with =all, advice too
    #[arg(long, value_name = "WHAT", num_args = 0..=1, require_equals = true, default_missing_value = "warnings")]
    strict: Option<Strict>,

    /// Rules to turn off
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    skip: Vec<Rule>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Strict {
    Warnings,
    All,
}

impl Judging {
    pub(crate) fn policy(&self) -> Policy {
        let strictness = match self.strict {
            None => Strictness::Lenient,
            Some(Strict::Warnings) => Strictness::Warnings,
            Some(Strict::All) => Strictness::All,
        };
        Policy { strictness, skip: self.skip.clone().into() }
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum Format {
    /// Lines on stderr
    #[default]
    Text,
    /// One object on stdout
    Json,
    /// SARIF 2.1.0 on stdout, for code scanning
    Sarif,
    /// Workflow commands on stdout, for GitHub Actions
    Github,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum LoadRestrictor {
    /// Only those in or below its folder
    #[default]
    #[value(alias = "LoadRestrictionsRootOnly")]
    RootOnly,
    /// Any
    #[value(alias = "LoadRestrictionsNone")]
    None,
}
