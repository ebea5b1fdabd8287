//! Findings as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::formats::{from_checkout, graver_than, printed};
use crate::diagnostics::{Finding, Location, Report, Rule, Severity};

/// GitHub refuses the whole file if a result has no location, so a finding without one is a notification.
pub(super) fn of(report: &Report) -> String {
    let findings = || graver_than(report, Severity::Advice);
    let rules: BTreeSet<Rule> = findings().map(|finding| finding.rule).collect();
    let results: Value = findings().filter_map(|finding| Some(result(finding, finding.location.as_ref()?))).collect();
    let unplaced: Vec<&Finding> = findings().filter(|finding| finding.location.is_none()).collect();
    let run = json!({
        "tool": {"driver": {
            "name": env!("CARGO_PKG_NAME"),
            "version": env!("CARGO_PKG_VERSION"),
            "rules": rules.into_iter().map(description).collect::<Value>(),
        }},
        "invocations": [{
            "executionSuccessful": unplaced.iter().all(|finding| level(finding) != "error"),
            "toolExecutionNotifications": unplaced.into_iter().map(notification).collect::<Value>(),
        }],
        "columnKind": "unicodeCodePoints",
        "results": results,
    });
    printed(&json!({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}))
}

fn description(rule: Rule) -> Value {
    let (summary, page) = (literal(&rule.summary()), literal(&rule.page_without_links()));
    json!({
        "id": rule.name(),
        "shortDescription": {"text": summary},
        "fullDescription": {"text": summary},
        "help": {"text": page, "markdown": page},
    })
}

fn result(finding: &Finding, location: &Location) -> Value {
    const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    let path = utf8_percent_encode(&from_checkout(&location.file), NOT_IN_A_PATH).to_string();
    let uri = if path.starts_with('/') { format!("file://{path}") } else { path };
    let mut region = json!({"startLine": location.line.unwrap_or(1)});
    if let Some(column) = location.column() {
        region["startColumn"] = column.into();
    }
    json!({
        "ruleId": finding.rule.name(),
        "level": level(finding),
        "message": {"text": literal(&finding.sentence())},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    })
}

fn notification(finding: &Finding) -> Value {
    json!({
        "associatedRule": {"id": finding.rule.name()},
        "level": level(finding),
        "message": {"text": literal(&finding.sentence())},
    })
}

fn level(finding: &Finding) -> &'static str {
    if finding.severity == Severity::Advice { "note" } else { finding.severity.name() }
}

/// A single brace starts a placeholder in SARIF.
fn literal(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
