//! What a build gave, and the points at which it can be looked into.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::{PluginFinding, Ran};
use crate::diagnostics::{Finding, Lines, Severity};
use crate::krm::{Input, Resources};

pub(crate) struct Build {
    /// The resources, or why there are none.
    pub(crate) output: Result<String, String>,
    /// The real path of the base or Component in which it failed, with the part of the reason that is about that.
    pub(crate) failure_below: Option<(PathBuf, String)>,
    /// What this program said as a plugin, in any layer.
    pub(crate) messages: String,
    /// What this program found as a plugin, in any layer.
    pub(crate) findings: Vec<PluginFinding>,
    captures: BTreeMap<String, String>,
}

impl Build {
    /// Messages get the originals' paths, by losing `copy_root`.
    pub(super) fn of(Ran { stdout, stderr, log, findings, captures }: Ran, copy_root: &str) -> Self {
        let messages = log.replace(copy_root, "");
        let findings = PluginFinding::from_lines(&findings.replace(copy_root, ""));
        let output = stdout.map_err(|status| {
            let ours = findings.iter().find(|it| it.severity == Severity::Error).map(|error| error.headline.clone());
            let theirs = || cause(&stderr.replace(copy_root, ""));
            ours.or_else(theirs).unwrap_or_else(|| format!("kustomize ended with {status}"))
        });
        let failure_below = failure_below(&stderr.replace(copy_root, "")).filter(|_| output.is_err());
        Self { output, failure_below, messages, findings, captures }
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

/// kustomize's error on one line. It may quote a transformer's whole config, on lines of its own, before it says why.
fn error_line(stderr: &str) -> Option<String> {
    let line =
        stderr.lines().find(|line| ["Error: ", "error: ", "panic: "].iter().any(|start| line.starts_with(start)))?;
    let line = line.trim_start_matches("Error: ").trim_start_matches("error: ");
    let after_config = stderr.lines().find_map(|line| line.strip_prefix("`: "));
    Some(match line.strip_suffix(" with config: `").zip(after_config) {
        Some((start, reason)) => format!("{start}: {reason}"),
        None => line.to_owned(),
    })
}

fn cause(stderr: &str) -> Option<String> {
    Some(without_quotations(&error_line(stderr)?))
}

/// kustomize names each layer on its way down to the one that fails.
fn failure_below(stderr: &str) -> Option<(PathBuf, String)> {
    const WAYS_DOWN: [&str; 2] = ["recursed accumulation of path '", "couldn't make target for path '"];
    let line = error_line(stderr)?;
    let start = WAYS_DOWN.iter().filter_map(|words| Some(line.rfind(words)? + words.len())).max()?;
    let (folder, reason) = line[start..].split_once("': ")?;
    // A Component's error comes in Go's quotes.
    let is_quoted = line[..start].contains("accumulateDirectory: \"");
    let reason = if is_quoted { reason.replace('\\', "").trim_end_matches('"').to_owned() } else { reason.to_owned() };
    Some((folder.into(), without_quotations(&reason)))
}

/// kustomize's error, up to where it starts to quote a patch or a generator's literals, which may be a Secret's.
fn without_quotations(line: &str) -> String {
    /// These errors go on with names alone.
    const HARMLESS: [&str; 7] = [
        "doc is missing path: ",
        "json: unknown field ",
        "fieldPath ",
        "unable to find field ",
        "nothing selected by ",
        "no matches for Id ",
        "no resource matches strategic merge patch ",
    ];
    match line.split_once(['`', '"', '[', '{']) {
        Some((start, _)) if !HARMLESS.iter().any(|words| start.contains(words)) => format!("{start}..."),
        _ => line.to_owned(),
    }
}
