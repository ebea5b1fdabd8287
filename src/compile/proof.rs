//! Builds each deployment with the configs and with the compiled files, and compares the two.

use super::plan::{CompilePlan, CompiledFile};
use super::solve::Forms;
use super::sources::Source;
use super::targets::{BuildTarget, BuildTargets};
use super::transformer::SEPARATOR;
use super::translation::Translation;
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{Build, Comparison, Deployment, Difference, Session, capture_point, resources_in};
use crate::value::{FieldPath, changes};

pub(super) struct Prover<'a> {
    pub(super) sources: &'a [Source],
    pub(super) targets: &'a BuildTargets,
    pub(super) session: Session<'a>,
}

/// A deployment, and the resources that it has with the configs.
type Goal<'a> = (&'a BuildTarget, String);

impl<'a> Prover<'a> {
    /// Returns a compiled file for each source, once stock kustomize has built from them what the configs give. Else the
    /// report says why not.
    pub(super) fn proven_files(
        &self,
        translations: &mut [Translation<'_>],
        report: &mut Report,
    ) -> Result<Option<Vec<CompiledFile>>, Finding> {
        let goals = self.rehearse(translations, report)?;
        if report.has_errors() {
            return Ok(None);
        }
        let Some(mut files) = self.files(translations, report) else { return Ok(None) };
        let first_mismatches = self.mismatches(&goals, &files)?;
        let mut differing: Vec<_> = first_mismatches.iter().map(|(target, _)| *target).collect();
        for plainer in [Forms::NoStrategicMerge, Forms::Plainest] {
            if differing.is_empty() {
                break;
            }
            for (translation, source) in translations.iter_mut().zip(self.sources) {
                if differing.iter().any(|target| target.compiled_files.contains(&source.compiled)) {
                    translation.forms = plainer;
                }
            }
            // The first mismatch says more than why a plainer form cannot be made.
            let Some(plainer_files) = self.files(translations, &mut Report::default()) else { break };
            files = plainer_files;
            differing = self.mismatches(&goals, &files)?.into_iter().map(|(target, _)| target).collect();
        }
        if differing.is_empty() {
            return Ok(Some(files));
        }
        report.extend(first_mismatches.into_iter().map(|(_, mismatch)| mismatch));
        Ok(None)
    }

    /// Reports the refusal of each source that has no compiled file.
    fn files(&self, translations: &[Translation<'_>], report: &mut Report) -> Option<Vec<CompiledFile>> {
        let compiled = |it: &Translation<'_>| report.ok(it.compiled(&self.targets.ignored, self.session.disk));
        let files: Vec<_> = translations.iter().filter_map(compiled).collect();
        (files.len() == translations.len()).then_some(files)
    }

    /// Builds with the configs, and runs each again here to see what it did.
    fn rehearse(&self, translations: &mut [Translation<'_>], report: &mut Report) -> Result<Vec<Goal<'a>>, Finding> {
        let skipped: Vec<_> = Rule::all().filter(|rule| report.skips(*rule)).map(Rule::name).collect();
        let files: Vec<_> = translations.iter().map(|it| it.capturing(&skipped)).collect::<Result<_, _>>()?;
        let targets: Vec<_> = self.targets.builds.iter().collect();
        let builds = self.build("Building with the configs", &targets, &files)?;
        let pairs: Vec<(&BuildTarget, &Build)> = targets.iter().copied().zip(&builds).collect();
        for translation in translations {
            translation.rehearse(&pairs, report)?;
        }
        // A config's own refusal fails its build too, and says more.
        if !report.has_errors() {
            report.extend(pairs.iter().filter_map(|(target, build)| self.session.not_built(&target.deployment, build)));
        }
        Ok(targets.into_iter().zip(builds).filter_map(|(target, build)| Some((target, build.output.ok()?))).collect())
    }

    fn mismatches(
        &self,
        goals: &[Goal<'a>],
        files: &[CompiledFile],
    ) -> Result<Vec<(&'a BuildTarget, Finding)>, Finding> {
        let targets: Vec<_> = goals.iter().map(|(target, _)| *target).collect();
        let builds = self.build("Building without the configs", &targets, files)?;
        let mut mismatches = Vec::new();
        for ((target, meant), stock) in goals.iter().zip(&builds) {
            let Some(mismatch) = mismatch(&target.deployment, meant, stock)? else { continue };
            if stock.output.is_err() || !self.differs_only_by_respelling(target, meant, files)? {
                mismatches.push((*target, mismatch));
            }
        }
        Ok(mismatches)
    }

    /// On the way to any plugin kustomize respells each resource, so that a `1.10` which a replacement copies later
    /// becomes `1.1`. The stock build is then the right one. It is told by a plugin that does nothing.
    fn differs_only_by_respelling(
        &self,
        target: &BuildTarget,
        meant: &str,
        files: &[CompiledFile],
    ) -> Result<bool, Finding> {
        let with_plugin = |(number, file): (usize, &CompiledFile)| {
            let text = [capture_point(&format!("respell-{number}")), file.text.clone()].join(SEPARATOR);
            CompiledFile { text, generator: file.generator.clone() }
        };
        let files: Vec<_> = files.iter().enumerate().map(with_plugin).collect();
        let builds = self.build("Building through an idle plugin", &[target], &files)?;
        builds.iter().try_fold(true, |all, build| Ok(all && mismatch(&target.deployment, meant, build)?.is_none()))
    }

    /// Builds with these in the places of the compiled files.
    fn build(&self, activity: &str, targets: &[&BuildTarget], files: &[CompiledFile]) -> Result<Vec<Build>, Finding> {
        let changes = CompilePlan::compiling(self.sources, files, self.session.disk)?.changes;
        let deployments: Vec<_> = targets.iter().map(|target| &target.deployment).collect();
        self.session.build_all(activity, &deployments, &changes)
    }
}

/// Returns why the stock build does not give the `meant` resources, if it does not.
fn mismatch(deployment: &Deployment, meant: &str, stock: &Build) -> Result<Option<Finding>, Finding> {
    let name = &deployment.name;
    let output = match &stock.output {
        Ok(output) => output,
        Err(failure) => {
            let message = format!("the build of {name} fails with the compiled files: {failure}");
            let help =
                "if a patch or a replacement there is for every ConfigMap, list the config in a Component of its own";
            return Ok(Some(Finding::error(Rule::NotCompilable, message).help(help)));
        }
    };
    let Comparison::Different(differences) = Comparison::between(meant, output)? else { return Ok(None) };
    for difference in differences {
        let Some(path) = first_field(&difference)? else { continue };
        let message = format!("in the build of {name}, the compiled files give another {}", difference.name);
        let refusal = Finding::error(Rule::NotCompilable, message).field(path);
        return Ok(Some(refusal.help("change the entry, as kustomize's own patches cannot give its result")));
    }
    Ok(None)
}

/// Values are compared without kustomize's own annotations, since `buildMetadata` may list each transformer there.
fn first_field(Difference { before, after, .. }: &Difference) -> Result<Option<FieldPath>, Finding> {
    let value = |text: &String| {
        let resources = resources_in(text)?;
        resources.iter().next().map(|(_, resource)| resource.original_value()).transpose()
    };
    Ok(match (value(before)?, value(after)?) {
        (Some(before), Some(after)) => changes::between(&before, &after).into_iter().next().map(|change| change.path),
        _ => Some(FieldPath::default()),
    })
}
