//! The result of one build: its resources or its failure, and what its plugins saved.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::plugins::DisabledPlugin;
use super::{PluginFinding, Ran, failure};
use crate::diagnostics::{Finding, Lines, Location, Severity};
use crate::krm::{Input, Resources};

#[derive(Clone)]
pub(crate) struct Build {
    /// The resources, or why there are none.
    pub(crate) output: Result<String, String>,
    /// The real path of the base or Component in which it failed, with the part of the reason that is about that.
    pub(crate) failure_below: Option<(PathBuf, String)>,
    /// What this program found as a plugin, in any layer.
    pub(crate) findings: Vec<PluginFinding>,
    /// Whether it failed for want of `--enable-alpha-plugins`.
    pub(crate) needs_plugins: bool,
    /// The config of that plugin, unless it is in a remote base.
    pub(super) disabled_plugin_at: Option<Location>,
    captures: BTreeMap<String, String>,
}

impl Build {
    /// `copy_root` is removed from each path in a message, which leaves the path of the original.
    pub(super) fn of(Ran { stdout, stderr, wanted_container, findings, captures }: Ran, copy_root: &str) -> Self {
        let stderr = stderr.replace(copy_root, "");
        let findings = PluginFinding::from_lines(&findings.replace(copy_root, ""));
        let output = stdout.map_err(|status| {
            if wanted_container {
                return "it starts a container, and --enable-alpha-plugins was not given".to_owned();
            }
            let ours = findings.iter().find(|it| it.severity == Severity::Error).map(|error| error.headline.clone());
            ours.or_else(|| failure::reason(&stderr)).unwrap_or_else(|| format!("kustomize ended with {status}"))
        });
        let failure_below = failure::lowest_layer(&stderr).filter(|_| output.is_err());
        let failure_below = failure_below.filter(|_| !wanted_container);
        Self { output, failure_below, findings, needs_plugins: wanted_container, disabled_plugin_at: None, captures }
    }

    /// A build that is not even tried.
    pub(super) fn refused(DisabledPlugin { kind, location }: DisabledPlugin) -> Self {
        Self {
            output: Err(format!("it runs the plugin {kind}, and --enable-alpha-plugins was not given")),
            failure_below: None,
            findings: Vec::new(),
            needs_plugins: true,
            disabled_plugin_at: Some(location),
            captures: BTreeMap::new(),
        }
    }

    /// The resources at a capture point, each time that the build came by, even if it failed later.
    pub(crate) fn captured(&self, point: &str) -> impl Iterator<Item = Result<Input, Finding>> {
        let texts = (0..).map_while(move |visit| self.captures.get(&format!("{point}.{visit}")));
        texts.map(|text| Input::parse("kustomize's resources", text.clone(), Lines::OWN))
    }
}

pub(super) fn parse_output(output: &str) -> Result<Input, Finding> {
    Input::parse("kustomize's output", output.to_owned(), Lines::OWN)
}

/// The resources in what a build printed.
pub(crate) fn resources_in(output: &str) -> Result<Resources, Finding> {
    Ok(Resources::of_streams([parse_output(output)?]))
}
