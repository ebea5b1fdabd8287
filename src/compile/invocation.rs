//! A config run on what reached it in each build.

use super::secrets;
use crate::diagnostics::{Finding, Report, Severity};
use crate::function::{EditLog, LoggedEntry};
use crate::krm::{Input, Resources};
use crate::pipeline::Pipeline;

/// One time that a build came by a config. A Component may be visited several times in one build.
pub(super) struct ConfigInvocation {
    pub(super) deployment_name: String,
    pub(super) input: Input,
    pub(super) entries: Vec<LoggedEntry>,
    /// The values of Secrets that may have been copied into other resources.
    pub(super) copied_secrets: Vec<String>,
}

impl ConfigInvocation {
    /// The config's findings go to the report. An error names the build, unless the config stands in it.
    pub(super) fn run(
        pipeline: &Pipeline,
        input: Input,
        deployment_name: &str,
        is_home: bool,
        report: &mut Report,
    ) -> Self {
        let (mut log, mut own) = (EditLog::detailed(), Report::default());
        pipeline.apply_logged(&mut Resources::of_streams([input.clone()]), &mut log, &mut own);
        let findings = own.findings().into_iter().cloned();
        report.extend(findings.map(|finding| if is_home { finding } else { in_build(finding, deployment_name) }));
        Self {
            deployment_name: deployment_name.to_owned(),
            input,
            entries: log.into_entries(),
            copied_secrets: Vec::new(),
        }
    }

    /// The resources as they reached the config.
    pub(super) fn resources(&self) -> Resources {
        Resources::of_streams([self.input.clone()])
    }

    pub(super) fn trace_secrets(&mut self) {
        self.copied_secrets = secrets::values_among(&self.resources());
    }
}

fn in_build(finding: Finding, deployment_name: &str) -> Finding {
    if finding.severity != Severity::Error {
        return finding;
    }
    finding.help(format!("this is in the build of {deployment_name}"))
}
