//! A config run on what reached it in one build.

use std::collections::HashSet;
use std::sync::Arc;

use crate::diagnostics::{Finding, Policy, Report, Severity};
use crate::function::{EditLog, LoggedEntry};
use crate::krm::{Input, Resources};
use crate::kustomize::{PublicText, secret_words_among};
use crate::pipeline::Pipeline;

/// One time that a build came by a config. A Component may be invoked several times in one build.
pub(super) struct ConfigInvocation {
    pub(super) deployment_name: String,
    input: Input,
    pub(super) entries: Vec<LoggedEntry>,
    pub(super) public_text: Arc<PublicText>,
    /// The words of the Secrets that reached the config. A replacement or a chart may have copied them anywhere.
    pub(super) secret_words: HashSet<String>,
}

impl ConfigInvocation {
    /// Returns the config's findings too. `policy` is that of the command line.
    pub(super) fn run(
        pipeline: &Pipeline,
        input: Input,
        deployment_name: &str,
        public_text: Arc<PublicText>,
        policy: &Policy,
    ) -> (Self, Report) {
        let (mut log, mut report) = (EditLog::detailed(), Report::default());
        let mut resources = Resources::of_streams([input.clone()]);
        let secret_words = secret_words_among(&resources);
        report.under(policy, |report| pipeline.apply_logged(&mut resources, &mut log, report));
        let (deployment_name, entries) = (deployment_name.to_owned(), log.into_entries());
        (Self { deployment_name, input, entries, public_text, secret_words }, report)
    }

    /// The resources as they reached the config.
    pub(super) fn resources(&self) -> Resources {
        Resources::of_streams([self.input.clone()])
    }

    /// Says in an error which build it is about.
    pub(super) fn in_build(&self, finding: Finding) -> Finding {
        if finding.severity >= Severity::Warning {
            return finding;
        }
        finding.note(format!("this is in the build of {}", self.deployment_name))
    }
}
