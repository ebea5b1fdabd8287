//! Builds kustomizations before and after a migration.

use std::collections::HashSet;

use super::{Migration, rehearse};
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{Build, ChangeSet, Comparison, Deployment, PluginFinding, Session, resources_in};
use crate::pipeline::Pipeline;

const WHOLE_MESSAGE: &str = "run kustomize build for its whole message";
const GIVE_FLAGS: &str = "give any flags that it needs after `--`";

/// What the migration does to one deployment.
pub(crate) struct Trial<'a> {
    pub(crate) deployment: &'a Deployment,
    pub(crate) verdict: TrialVerdict,
    /// What the plugin says after the migration, and no layer said before.
    pub(crate) new_findings: Vec<PluginFinding>,
}

pub(crate) enum TrialVerdict {
    Compared(Comparison),
    /// With why the build fails before.
    OnlyBuildsAfter(String),
}

/// Builds each deployment before and after the migrations, and marks their targets that match nothing. The report
/// gets the reason of each build that would fail.
pub(crate) fn try_out<'a>(
    migrations: &mut [Migration<'_>],
    deployments: &[&'a Deployment],
    session: Session<'_>,
    report: &mut Report,
) -> Result<Vec<Trial<'a>>, Finding> {
    let mut changes = ChangeSet::default();
    let before = session.build_all("Building as it is", deployments, &changes)?;

    for (index, migration) in migrations.iter().enumerate() {
        changes.extend(migration.changes_with(&migration.component.capturing_files(&capture_point(index))?));
    }
    let capturing = session.build_all("Trying the patches", deployments, &changes)?;

    let mut rehearsals = Vec::new();
    for (index, migration) in migrations.iter_mut().enumerate() {
        let point = capture_point(index);
        let resources = capturing.iter().find_map(|build| build.captured(&point).next()).transpose()?;
        let is_reached = resources.is_some();
        rehearsals.push(Rehearsal { is_reached, report: rehearse(migration, resources, report) });
        changes.extend(migration.changes_with(&migration.component.files()?));
    }
    let after = session.build_all("Building as migrated", deployments, &changes)?;

    let mut trials = Vec::new();
    for ((&deployment, before), after) in deployments.iter().zip(before).zip(after) {
        let Ok(output) = &after.output else {
            let graph = deployment.graph(session.disk);
            let is_used = |migration: &Migration<'_>| graph.get(&migration.kustomization.folder).is_some();
            let own = migrations.iter().zip(&rehearsals).filter(|(migration, _)| is_used(migration));
            explain_failure(deployment, [&before, &after], own.map(|(_, rehearsal)| rehearsal).collect(), report);
            continue;
        };
        let new_findings = new_findings(&before.findings, &after.findings, output)?;
        let verdict = match before.output {
            Ok(before) => TrialVerdict::Compared(Comparison::between(&before, output)?),
            Err(failure) => TrialVerdict::OnlyBuildsAfter(failure),
        };
        trials.push(Trial { deployment, verdict, new_findings });
    }
    Ok(trials)
}

fn capture_point(migration: usize) -> String {
    format!("patches-{migration}")
}

struct Rehearsal {
    /// Whether any build got as far as the migration's patches.
    is_reached: bool,
    report: Report,
}

/// Our own refusals point at the user's lines, so they are worth more than kustomize's account of them.
fn explain_failure(deployment: &Deployment, [before, after]: [&Build; 2], own: Vec<&Rehearsal>, report: &mut Report) {
    let refused: Vec<_> = own.iter().filter(|it| it.is_reached && it.report.has_errors()).collect();
    if !refused.is_empty() {
        return report.extend(refused.into_iter().flat_map(|it| it.report.findings()).cloned());
    }
    let (how, helps): (_, &[&str]) = if own.iter().all(|rehearsal| !rehearsal.is_reached) {
        let lower = "if a patch in a base or a Component is at fault, migrate that first";
        ("fails before it gets to the patches", &[WHOLE_MESSAGE, GIVE_FLAGS, lower])
    } else if before.output.is_err() {
        ("fails with or without the migration", &[WHOLE_MESSAGE, GIVE_FLAGS])
    } else {
        ("would fail after the migration", &["change the step that counts on what kustomize's merge made of a patch"])
    };
    let failure = after.output.as_ref().err().map_or("", String::as_str);
    let error = Finding::error(Rule::NotBuilt, format!("the build of {} {how}: {failure}", deployment.name));
    report.add(helps.iter().fold(error, |error, help| error.help(*help)));
}

/// The findings that only the build after the migration has. The plugin sees a `$(VAR)` before kustomize's `vars` fill
/// it in, so `env-order` counts only if the `finished` build still has that fault.
fn new_findings(
    before: &[PluginFinding],
    after: &[PluginFinding],
    finished: &str,
) -> Result<Vec<PluginFinding>, Finding> {
    let mut seen: HashSet<_> = before.iter().collect();
    let mut new: Vec<_> = after.iter().filter(|finding| seen.insert(finding)).cloned().collect();
    if new.iter().any(|finding| finding.rule == Rule::EnvOrder) {
        let mut check = Report::default();
        Pipeline::of_check().apply(&mut resources_in(finished)?, &mut check);
        let remains = |found: &PluginFinding| {
            check.findings().iter().any(|fault| fault.rule == found.rule && fault.path.to_string() == found.field)
        };
        new.retain(|finding| finding.rule != Rule::EnvOrder || remains(finding));
    }
    Ok(new)
}
