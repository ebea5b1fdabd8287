//! The findings that this program makes as a plugin in one of its own builds.
//!
//! kustomize hides a plugin's stderr, so the plugin appends them to a file, one line of JSON each.

use std::fmt;

use serde::Deserialize;
use serde_json::json;

use crate::diagnostics::{Finding, Rule, Severity};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct PluginFinding {
    pub(crate) rule: Rule,
    pub(crate) severity: Severity,
    /// The field's path, as findings print it.
    pub(crate) field: String,
    pub(crate) message: String,
    /// The finding on one line, with its place and its rule.
    pub(crate) headline: String,
}

#[derive(Deserialize)]
struct Line {
    rule: Rule,
    severity: String,
    field: String,
    message: String,
    headline: String,
}

impl PluginFinding {
    pub(crate) fn to_line(finding: &Finding) -> String {
        let line = json!({
            "rule": finding.rule.name(),
            "severity": finding.severity.name(),
            "field": finding.path.to_string(),
            "message": finding.message.text,
            "headline": finding.to_string(),
        });
        format!("{line}\n")
    }

    /// Skips a line that was cut off, as when the plugin was killed.
    pub(super) fn from_lines(text: &str) -> Vec<Self> {
        let parse = |line: &str| {
            let Line { rule, severity, field, message, headline } = serde_json::from_str(line).ok()?;
            let severities = [Severity::Error, Severity::Warning, Severity::Advice, Severity::Info];
            let severity = severities.into_iter().find(|known| known.name() == severity)?;
            Some(Self { rule, severity, field, message, headline })
        };
        text.lines().filter_map(parse).collect()
    }
}

impl fmt::Display for PluginFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.severity.name(), self.headline)
    }
}
