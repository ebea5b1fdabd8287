//! Findings as the log, a script or GitHub Actions reads them.

use std::path::Path;

use serde_json::{Map, Value, json};

use crate::diagnostics::{Coverage, Escaped, Finding, Location, Report, Severity, counted, plural};

/// One line for each finding, as the log has them.
pub(super) fn lines(report: &Report) -> String {
    report.findings().into_iter().map(line).collect()
}

pub(super) fn line(finding: &Finding) -> String {
    format!("{}: {finding}\n", finding.severity.name())
}

pub(super) fn graver_than(report: &Report, least: Severity) -> impl Iterator<Item = &Finding> {
    report.findings().into_iter().filter(move |finding| finding.severity <= least)
}

/// The errors, warnings and advice.
fn found(report: &Report) -> [usize; 3] {
    let findings = report.findings();
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    [Severity::Error, Severity::Warning, Severity::Advice].map(count)
}

/// What was looked at and found, and what was not judged.
pub(super) fn count(report: &Report) -> String {
    let looked_at: Vec<String> = report.looked_at().iter().map(|(noun, count)| counted(*count, noun)).collect();
    let gaps = report.coverage().and_then(not_judged);
    let outcome = match found(report) {
        [0, 0, 0] if gaps.is_none() => "nothing found".to_owned(),
        [errors, warnings, advice] => {
            format!("{}, {}, {advice} advice", counted(errors, "error"), counted(warnings, "warning"))
        }
    };
    format!("Checked {}: {outcome}.\n{}", looked_at.join(" in "), gaps.unwrap_or_default())
}

fn not_judged(Coverage { judged_deployments, unjudged_deployments, unjudged_parts }: Coverage) -> Option<String> {
    let all = counted(judged_deployments + unjudged_deployments, "deployment");
    let deployments = (unjudged_deployments > 0).then(|| format!("{unjudged_deployments} of {all}"));
    let parts = (unjudged_parts > 0).then(|| counted(unjudged_parts, "part") + " of the repository");
    let gaps: Vec<_> = deployments.into_iter().chain(parts).collect();
    (!gaps.is_empty()).then(|| format!("Not judged: {}.\n", gaps.join(", and ")))
}

pub(super) fn json(report: &Report) -> String {
    let finding = |finding: &Finding| {
        json!({
            "rule": finding.rule.name(),
            "severity": finding.severity.name(),
            "message": finding.message.statement(),
            "hint": finding.helps().reduce(|earlier, help| format!("{earlier}; {help}")),
            "file": finding.location.as_ref().map(|location| &*location.file),
            "line": finding.location.as_ref().and_then(|location| location.line),
            "column": finding.location.as_ref().and_then(Location::column),
            "resource": finding.resource.as_ref().map(ToString::to_string),
            "field": (!finding.path.is_empty()).then(|| finding.path.to_string()),
        })
    };
    let looked_at = report.looked_at().iter().map(|(noun, count)| (plural(noun), *count));
    let found = ["errors", "warnings", "advice"].map(str::to_owned).into_iter().zip(found(report));
    let mut summary: Map<String, Value> = looked_at.chain(found).map(|(key, count)| (key, count.into())).collect();
    if let Some(coverage) = report.coverage() {
        summary.insert("judgedDeployments".into(), coverage.judged_deployments.into());
        summary.insert("unjudgedDeployments".into(), coverage.unjudged_deployments.into());
        summary.insert("unjudgedParts".into(), coverage.unjudged_parts.into());
    }
    printed(&json!({"findings": report.findings().into_iter().map(finding).collect::<Value>(), "summary": summary}))
}

/// Workflow commands, which GitHub Actions shows at the lines of a pull request.
pub(super) fn github(report: &Report) -> String {
    let escape = |text: &str| Escaped(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).to_string();
    let command = |finding: &Finding| {
        let level = if finding.severity == Severity::Advice { "notice" } else { finding.severity.name() };
        let mut properties = Vec::new();
        if let Some(location) = &finding.location {
            let file = escape(&from_checkout(&location.file)).replace(':', "%3A").replace(',', "%2C");
            properties.push(format!("file={file}"));
            properties.extend(location.line.map(|line| format!("line={line}")));
        }
        properties.push(format!("title={}", finding.rule));
        format!("::{level} {}::{}\n", properties.join(","), escape(&finding.sentence()))
    };
    graver_than(report, Severity::Advice).map(command).collect()
}

/// GitHub finds a file only by its path from the root of the checkout. A file outside one keeps its path.
pub(super) fn from_checkout(path: &str) -> String {
    let in_checkout = || {
        let real = Path::new(path).canonicalize().ok()?;
        let root = real.ancestors().skip(1).find(|folder| folder.join(".git").exists())?;
        Some(real.strip_prefix(root).ok()?.display().to_string())
    };
    in_checkout().unwrap_or_else(|| path.trim_start_matches("./").to_owned())
}

/// JSON itself escapes only the control characters below U+0020.
pub(super) fn printed(value: &Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}\n").chars() {
        if character != '\n' && Escaped::covers(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}
