//! Builds kustomizations before and after a migration.

use std::collections::HashSet;

use super::{Plan, rehearse};
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{
    Build, Comparison, Disk, Files, Flags, Graph, Kustomization, PrivateCopy, Progress, build_each, resources_in,
};
use crate::pipeline::Pipeline;

const WHOLE_MESSAGE: &str = "run kustomize build for its whole message";

/// What the migration does to one top-level build.
pub(crate) struct Trial<'a> {
    pub(crate) top: &'a Kustomization,
    pub(crate) verdict: Verdict,
    /// What the plugin says after the migration, and no layer said before.
    pub(crate) new_messages: Vec<String>,
}

pub(crate) enum Verdict {
    Compared(Comparison),
    /// With why the build fails before.
    OnlyBuildsAfter(String),
}

/// The builds that judge a migration.
pub(crate) struct Builds<'a> {
    /// The top-level kustomizations.
    pub(crate) tops: Vec<&'a Kustomization>,
    pub(crate) graph: &'a Graph,
    pub(crate) copy: PrivateCopy<'a>,
    pub(crate) flags: &'a Flags,
    pub(crate) disk: &'a dyn Disk,
    pub(crate) progress: &'a dyn Progress,
}

impl<'a> Builds<'a> {
    /// Also marks the plans' targets that match nothing. The report gets why a build would fail.
    pub(crate) fn try_out(&self, plans: &mut [Plan<'_>], report: &mut Report) -> Result<Vec<Trial<'a>>, Finding> {
        let before = self.build_all("Building as it is")?;

        for (index, plan) in plans.iter().enumerate() {
            self.copy.overlay(&plan.kustomization.absolute_file(), &plan.text.clone().into(), self.disk)?;
            self.overlay_component(plan, plan.component.capturing_files(&capture_point(index))?)?;
        }
        let capturing = self.build_all("Trying the patches")?;

        let mut rehearsals = Vec::new();
        for (index, plan) in plans.iter_mut().enumerate() {
            let point = capture_point(index);
            let resources = capturing.iter().find_map(|build| build.captured(&point).next()).transpose()?;
            let is_reached = resources.is_some();
            rehearsals.push(Rehearsal { is_reached, report: rehearse(plan, resources, report) });
            self.overlay_component(plan, plan.component.files()?)?;
        }
        let after = self.build_all("Building as migrated")?;

        let mut trials = Vec::new();
        for ((&top, before), after) in self.tops.iter().zip(before).zip(after) {
            let Ok(output) = &after.output else {
                let used = self.graph.used_by(&top.folder);
                let own = plans.iter().zip(&rehearsals).filter(|(plan, _)| used.contains(&*plan.kustomization.folder));
                explain_failure(top, [&before, &after], own.map(|(_, rehearsal)| rehearsal).collect(), report);
                continue;
            };
            let verdict = match before.output {
                Ok(before) => Verdict::Compared(Comparison::between(&before, output)?),
                Err(failure) => Verdict::OnlyBuildsAfter(failure),
            };
            trials.push(Trial { top, verdict, new_messages: new_messages(&before.messages, &after.messages, output)? });
        }
        Ok(trials)
    }

    fn build_all(&self, activity: &str) -> Result<Vec<Build>, Finding> {
        let build = |top: &&Kustomization| self.copy.build(&top.folder, self.flags);
        build_each(activity, &self.tops, self.progress, build).into_iter().collect()
    }

    fn overlay_component(&self, plan: &Plan<'_>, files: Files) -> Result<(), Finding> {
        let folder = plan.component_folder();
        files.iter().try_for_each(|(name, file)| self.copy.overlay(&folder.join(name), file, self.disk))
    }
}

fn capture_point(plan: usize) -> String {
    format!("patches-{plan}")
}

struct Rehearsal {
    /// Whether any build got as far as the plan's patches.
    is_reached: bool,
    report: Report,
}

/// Our own refusals point at the user's lines, so they are worth more than kustomize's account of them.
fn explain_failure(top: &Kustomization, [before, after]: [&Build; 2], own: Vec<&Rehearsal>, report: &mut Report) {
    let refused: Vec<_> = own.iter().filter(|it| it.is_reached && it.report.has_errors()).collect();
    if !refused.is_empty() {
        return report.extend(refused.into_iter().flat_map(|it| it.report.findings()).cloned());
    }
    let (how, hint) = if own.iter().all(|rehearsal| !rehearsal.is_reached) {
        let hint = "Give any flags that it needs after `--`; if a patch in a base or a Component is at fault, migrate \
                    that first";
        ("fails before it gets to the patches", format!("{WHOLE_MESSAGE}. {hint}"))
    } else if before.output.is_err() {
        let hint = format!("{WHOLE_MESSAGE}, and mend that first. Give any flags that it needs after `--`");
        ("fails with or without the migration", hint)
    } else {
        let hint = "change the step that counts on what kustomize's merge made of a patch";
        ("would fail after the migration", hint.to_owned())
    };
    let failure = after.output.as_ref().err().map_or("", String::as_str);
    let message = format!("the build of {} {how}: {failure}", top.shown.display());
    report.add(Finding::error(Rule::NotBuilt, message).help(hint));
}

/// The plugin sees a `$(VAR)` before kustomize's `vars` fill it in, so `env-order` stands only if the finished build
/// still has it.
fn new_messages(before: &str, after: &str, finished: &str) -> Result<Vec<String>, Finding> {
    let mut seen: HashSet<_> = before.lines().collect();
    let mut lines: Vec<&str> = after.lines().filter(|line| seen.insert(line)).collect();
    let is_about_order = |line: &str| line.ends_with(&format!("[{}]", Rule::EnvOrder));
    if lines.iter().any(|line| is_about_order(line)) {
        let mut check = Report::default();
        Pipeline::of_check().apply(&mut resources_in(finished)?, &mut check);
        let remaining = check.findings().into_iter().filter(|finding| finding.rule == Rule::EnvOrder);
        let remaining: Vec<String> =
            remaining.map(|finding| format!("{}: {}", finding.path, finding.message)).collect();
        lines.retain(|line| !is_about_order(line) || remaining.iter().any(|fault| line.contains(fault)));
    }
    Ok(lines.into_iter().map(str::to_owned).collect())
}
