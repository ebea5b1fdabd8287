//! Builds kustomizations before and after a migration.

use std::collections::HashSet;

use super::harm;
use super::migration::Migration;
use super::rehearsal::rehearse;
use crate::diagnostics::{Finding, Report, Rule};
use crate::krm::Input;
use crate::kustomize::{
    Build, ChangeSet, Comparison, Deployment, Files, Graph, Kustomization, PluginFinding, PublicText, Session,
    files_read, resources_in,
};
use crate::pipeline::Pipeline;

const WHOLE_MESSAGE: &str = "run kustomize build for its whole message";
const GIVE_FLAGS: &str = "give any flags that it needs after `--`";

/// What the migration does to one deployment.
pub(crate) struct Trial {
    pub(crate) deployment_name: String,
    pub(crate) verdict: TrialVerdict,
    /// What the plugin says after the migration, and no layer said before.
    pub(crate) new_findings: Vec<PluginFinding>,
}

pub(crate) enum TrialVerdict {
    Compared(Comparison),
    /// With why the build fails before.
    OnlyBuildsAfter(String),
}

/// A deployment, and its build before any migration.
pub(super) struct DeployedBuild<'a> {
    pub(super) deployment: &'a Deployment,
    pub(super) before: Build,
    graph: Graph,
    public_text: PublicText,
}

impl<'a> DeployedBuild<'a> {
    pub(super) fn new(deployment: &'a Deployment, before: Build, session: Session<'_>) -> Self {
        let graph = deployment.graph(session.disk);
        let ignored = session.scratch.ignored_by_git(&Vec::from_iter(files_read(&graph, session.disk)));
        Self { deployment, before, public_text: PublicText::of(&graph, &ignored, session.disk), graph }
    }

    pub(super) fn uses(&self, kustomization: &Kustomization) -> bool {
        self.graph.get(&kustomization.folder).is_some()
    }
}

#[derive(Default)]
pub(super) struct Trials {
    pub(super) trials: Vec<Trial>,
    /// The names of the deployments whose right builds would change, each with how.
    pub(super) harmed: Vec<(String, String)>,
    /// The names of those that fail with or without the migration.
    pub(super) broken: Vec<String>,
    /// Why each build would fail, and the warnings about the migration itself.
    pub(super) report: Report,
}

/// Builds each deployment that uses one of the migrations, and gives their patches the options that they need.
pub(super) fn try_out(
    migrations: &mut [Migration<'_>],
    builds: &[&DeployedBuild<'_>],
    session: Session<'_>,
) -> Result<Trials, Finding> {
    let is_affected = |build: &&DeployedBuild<'_>| migrations.iter().any(|it| build.uses(it.kustomization));
    let builds: Vec<_> = builds.iter().copied().filter(is_affected).collect();
    let deployments: Vec<_> = builds.iter().map(|build| build.deployment).collect();
    let capturing = changes_with(migrations, |index, it| it.component.capturing_files(&capture_point(index)))?;
    let captures = session.build_all("Trying the patches", &deployments, &capturing)?;

    let (mut result, mut rehearsals) = (Trials::default(), Vec::new());
    for (index, migration) in migrations.iter_mut().enumerate() {
        let point = capture_point(index);
        let mut inputs: Vec<Input> =
            captures.iter().flat_map(|build| build.captured(&point)).collect::<Result<_, _>>()?;
        let mut seen = HashSet::new();
        inputs.retain(|input| seen.insert(input.source().text().to_owned()));
        let users = builds.iter().filter(|build| build.uses(migration.kustomization));
        let public_texts: Vec<_> = users.map(|build| &build.public_text).collect();
        let report = rehearse(migration, &inputs, &public_texts, &mut result.report);
        migration.is_compared = !public_texts.is_empty();
        if !migration.is_compared {
            result.report.extend(report.findings().into_iter().cloned());
        }
        rehearsals.push(Rehearsal { is_reached: !inputs.is_empty(), report });
    }

    let migrated = changes_with(migrations, |_, it| it.component.files())?;
    for (build, after) in builds.iter().zip(session.build_all("Building as migrated", &deployments, &migrated)?) {
        let (DeployedBuild { deployment, before, .. }, deployment_name) = (build, build.deployment.name.clone());
        let Ok(output) = &after.output else {
            let own = migrations.iter().zip(&rehearsals).filter(|(migration, _)| build.uses(migration.kustomization));
            if after.needs_plugins {
                result.report.extend(session.not_built(deployment, &after));
            } else {
                explain_failure(deployment, [before, &after], own.map(|(_, it)| it).collect(), &mut result.report);
            }
            result.broken.extend(before.output.is_err().then_some(deployment_name));
            continue;
        };
        let verdict = match &before.output {
            Ok(before) => TrialVerdict::Compared(Comparison::between(before, output)?),
            Err(failure) => TrialVerdict::OnlyBuildsAfter(failure.clone()),
        };
        result
            .harmed
            .extend(harm_to(build, &verdict, migrations, session)?.map(|harm| (deployment_name.clone(), harm)));
        let new_findings = new_findings(&before.findings, &after.findings, output)?;
        result.trials.push(Trial { deployment_name, verdict, new_findings });
    }
    Ok(result)
}

fn changes_with(
    migrations: &[Migration<'_>],
    files: impl Fn(usize, &Migration<'_>) -> Result<Files, Finding>,
) -> Result<ChangeSet, Finding> {
    let mut changes = ChangeSet::default();
    for (index, migration) in migrations.iter().enumerate() {
        changes.extend(migration.changes_with(&files(index, migration)?));
    }
    Ok(changes)
}

/// Says how the migrations would change a build in any other way than by mending it.
fn harm_to(
    build: &DeployedBuild<'_>,
    verdict: &TrialVerdict,
    migrations: &[Migration<'_>],
    session: Session<'_>,
) -> Result<Option<String>, Finding> {
    let (TrialVerdict::Compared(Comparison::Different(differences)), Ok(before)) = (verdict, &build.before.output)
    else {
        return Ok(None);
    };
    let name = &build.deployment.name;
    // With kustomize's own merge in the Components, only the patches' place in the build is new.
    let only_moved = changes_with(migrations, |_, it| it.component.stock_files())?;
    for moved in session.build_all("Trying the order", &[build.deployment], &only_moved)? {
        let comparison = moved.output.ok().map(|output| Comparison::between(before, &output)).transpose()?;
        if matches!(comparison, None | Some(Comparison::Different(_))) {
            return Ok(Some(format!("in a Component it would run earlier, and that changes the build of {name}")));
        }
    }
    Ok(harm::first_among(differences)?.map(|field| format!("our merge would change {field} in the build of {name}")))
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
