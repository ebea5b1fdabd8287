//! `krm-patch diff`.

mod lines;
mod markdown;
mod text;

use std::io;

use anyhow::Result;
use serde_json::{Value, json};

use super::arguments::{self, DiffFormat, LoadRestrictor};
use super::machine::Machine;
use super::merge_base::MergeBase;
use super::{Outcome, formats, terminal};
use crate::diagnostics::{Report, Severity, counted};
use crate::diff::{Change, ChangeKind, Diff, Section};

pub(super) fn diff(arguments: &arguments::Diff, restrictor: LoadRestrictor, report: &mut Report) -> Result<Outcome> {
    let machine = Machine::new(&arguments.build_flags, restrictor)?;
    let base = MergeBase::of(&arguments.reference, &arguments.paths, &machine.disk)?;
    let diff = Diff::of(&arguments.paths, base.files(), machine.session())?;
    diff.findings.iter().for_each(|finding| report.add(finding.clone()));

    let sections = Section::all_of(&diff.deployments);
    let summary = summary(&diff, &sections);
    terminal::print(&match arguments.format {
        DiffFormat::Text => text::draw(&summary, &sections, terminal::is_coloured(&io::stdout())),
        DiffFormat::Json => formats::printed(&to_json(&diff)),
        DiffFormat::Markdown => markdown::comment(&summary, &diff.findings, &sections),
    })?;
    let may_differ = diff.has_changes() || !diff.not_compared().is_empty();
    Ok(if arguments.exit_code && may_differ { Outcome::WouldChange } else { Outcome::Done })
}

/// "2 changes in 1 of 5 deployments. 1 more was not judged."
fn summary(diff: &Diff, sections: &[Section<'_>]) -> String {
    let (changes, failed) = (sections.iter().map(Section::change_count).sum(), diff.not_compared().len());
    let changed = diff.deployments.iter().filter(|deployment| !deployment.changes.is_empty()).count();
    let all = counted(diff.deployment_count, "deployment");
    let mut sentences = Vec::new();
    if failed > 0 {
        sentences.push(format!("{failed} of {all} could not be compared."));
    } else if diff.findings.iter().any(|finding| finding.severity == Severity::Error) {
        sentences.push("A kustomization cannot be read.".to_owned());
    }
    if changes > 0 {
        sentences.push(format!("{} in {changed} of {all}.", counted(changes, "change")));
    } else if sentences.is_empty() {
        sentences.push(format!("No change in {all}."));
    }
    match diff.not_judged_count {
        0 => {}
        1 => sentences.push("1 more was not judged.".to_owned()),
        count => sentences.push(format!("{count} more were not judged.")),
    }
    sentences.join(" ")
}

fn to_json(diff: &Diff) -> Value {
    let entry = |deployment: &str, change: &Change| {
        let location = change.cause.as_ref().map(|cause| &cause.location);
        json!({
            "deployment": deployment,
            "resource": change.resource.to_string(),
            "field": change.field,
            "change": change.kind.name(),
            "index": if let ChangeKind::Added { index } = change.kind { index } else { None },
            "old": change.old,
            "new": change.new,
            "file": location.map(|location| &*location.file),
            "line": location.and_then(|location| location.line),
            "isOldLine": change.cause.as_ref().is_some_and(|cause| cause.is_old),
        })
    };
    let changes = diff.deployments.iter().flat_map(|it| it.changes.iter().map(|change| entry(&it.name, change)));
    json!({"changes": changes.collect::<Value>(), "notCompared": diff.not_compared(), "notJudged": diff.not_judged_count})
}
