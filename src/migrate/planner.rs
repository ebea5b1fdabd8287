//! Chooses the patches to move: as many as leave every right build as it is.

use super::layer::PatchedLayer;
use super::migration::Migration;
use super::trial::{DeployedBuild, Trial, Trials, try_out};
use crate::diagnostics::{Finding, Report, Rule, Severity};
use crate::kustomize::{ChangeSet, Deployment, Session};

/// The migrations to carry out, and what they do to each deployment that uses one.
pub(crate) struct MigrationPlan<'a> {
    pub(crate) migrations: Vec<Migration<'a>>,
    pub(crate) trials: Vec<Trial>,
}

/// For each layer, the indexes of the patches to move.
type Choice = Vec<Vec<usize>>;

/// Each patch that is not moved gets its reason. If the report has an error, the plan must not be carried out.
pub(crate) fn plan<'a>(
    layers: &mut [PatchedLayer<'a>],
    deployments: &[Deployment],
    session: Session<'_>,
    report: &mut Report,
) -> Result<MigrationPlan<'a>, Finding> {
    let is_affected = |deployment: &&Deployment| {
        let graph = deployment.graph(session.disk);
        layers.iter().any(|layer| !layer.movable().is_empty() && graph.get(&layer.kustomization.folder).is_some())
    };
    // A mistake in a kustomization is worth more than kustomize's account of it.
    layers.iter().for_each(|layer| drop(report.ok(Migration::of(layer, &layer.movable(), session.disk))));
    let affected: Vec<_> = deployments.iter().filter(is_affected).filter(|_| !report.has_errors()).collect();
    let before = session.build_all("Building as it is", &affected, &ChangeSet::default())?;
    let builds =
        affected.into_iter().zip(before).map(|(deployment, before)| DeployedBuild::new(deployment, before, session));
    let planner = Planner { builds: builds.collect(), session };

    let (mut plan, mut trials) = (MigrationPlan { migrations: Vec::new(), trials: Vec::new() }, Trials::default());
    while !report.has_errors() {
        let choice: Choice = layers.iter().map(PatchedLayer::movable).collect();
        (plan.migrations, trials) = planner.try_choice(layers, &choice, &planner.builds.iter().collect::<Vec<_>>())?;
        if planner.set_aside_broken(layers, &trials, report) {
            continue;
        }
        if trials.report.has_errors() || trials.harmed.is_empty() {
            break;
        }
        planner.set_aside_harmful(layers, &trials)?;
    }
    report.extend(trials.report.findings().into_iter().cloned());
    plan.trials = trials.trials;
    Ok(plan)
}

struct Planner<'a> {
    builds: Vec<DeployedBuild<'a>>,
    session: Session<'a>,
}

impl Planner<'_> {
    fn try_choice<'l>(
        &self,
        layers: &[PatchedLayer<'l>],
        choice: &Choice,
        builds: &[&DeployedBuild<'_>],
    ) -> Result<(Vec<Migration<'l>>, Trials), Finding> {
        let migrations = layers.iter().zip(choice).map(|(layer, moved)| Migration::of(layer, moved, self.session.disk));
        let mut migrations: Vec<_> = migrations.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let trials = try_out(&mut migrations, builds, self.session)?;
        Ok((migrations, trials))
    }

    fn builds_named<'s>(&'s self, names: impl Iterator<Item = &'s String>) -> Vec<&'s DeployedBuild<'s>> {
        names.flat_map(|name| self.builds.iter().filter(move |build| build.deployment.name == *name)).collect()
    }

    /// Leaves the layers of each build that fails with or without the migration, if any other layer is left to migrate.
    /// Returns whether it did.
    fn set_aside_broken(&self, layers: &mut [PatchedLayer<'_>], trials: &Trials, report: &mut Report) -> bool {
        let broken = self.builds_named(trials.broken.iter());
        let user_of = |layer: &PatchedLayer<'_>| broken.iter().find(|build| build.uses(layer.kustomization));
        if broken.is_empty() || layers.iter().all(|layer| layer.movable().is_empty() || user_of(layer).is_some()) {
            return false;
        }
        for layer in layers {
            let Some(build) = user_of(layer) else { continue };
            for index in layer.movable() {
                layer.patches[index].stays = Some(format!("the build of {} fails", build.deployment.name));
            }
        }
        for DeployedBuild { deployment, before, .. } in broken {
            let failure = before.output.as_ref().err().map_or("", String::as_str);
            let message = format!("the build of {} fails, so its layers are not migrated: {failure}", deployment.name);
            let warning = Finding::new(Severity::Warning, Rule::NotBuilt, message).at(deployment.location.clone());
            report.add(warning.help("mend that build, and migrate again"));
        }
        true
    }

    /// Finds the patches whose move changes a right build, by moving the others first: a layer at a time, and then a patch
    /// at a time. At least one patch stays afterwards.
    fn set_aside_harmful(&self, layers: &mut [PatchedLayer<'_>], trials: &Trials) -> Result<(), Finding> {
        let harmed = self.builds_named(trials.harmed.iter().map(|(name, _)| name));
        let is_suspect = |layer: &PatchedLayer<'_>| harmed.iter().any(|build| build.uses(layer.kustomization));
        let movable_count = |layers: &[PatchedLayer<'_>]| layers.iter().flat_map(PatchedLayer::movable).count();
        let count_before = movable_count(layers);
        let mut choice: Choice =
            layers.iter().map(|it| if is_suspect(it) { Vec::new() } else { it.movable() }).collect();
        for number in 0..layers.len() {
            let candidates = layers[number].movable();
            if !is_suspect(&layers[number]) || candidates.is_empty() {
                continue;
            }
            choice[number].clone_from(&candidates);
            if candidates.len() > 1 && self.objection(layers, &choice, &harmed)?.is_none() {
                continue;
            }
            choice[number].clear();
            for index in candidates {
                choice[number].push(index);
                if let Some(objection) = self.objection(layers, &choice, &harmed)? {
                    choice[number].pop();
                    layers[number].patches[index].stays = Some(objection);
                }
            }
        }
        // A build that differs from one run to the next has no one patch to blame.
        if movable_count(layers) == count_before {
            let reason = trials.harmed.first().map(|(_, reason)| reason.clone());
            let suspects = layers.iter_mut().filter(|layer| is_suspect(layer)).flat_map(|layer| &mut layer.patches);
            suspects.filter(|patch| patch.stays.is_none()).for_each(|patch| patch.stays.clone_from(&reason));
        }
        Ok(())
    }

    fn objection(
        &self,
        layers: &[PatchedLayer<'_>],
        choice: &Choice,
        builds: &[&DeployedBuild<'_>],
    ) -> Result<Option<String>, Finding> {
        let (_, trials) = self.try_choice(layers, choice, builds)?;
        let fails = trials.report.has_errors().then(|| "it depends on a patch that stays".to_owned());
        Ok(trials.harmed.into_iter().map(|(_, reason)| reason).next().or(fails))
    }
}
