//! What a change of the files does to each deployment, and which line causes it.
//!
//! Each `deployment` that the change reaches is built on both `side`s. Its resources are compared by their `fields`, and lists
//! by their `entries`. `cause` asks `blame` for the line, and `sharing` finds the changes that several deployments have.

mod cause;
mod change;
mod deployment;
mod entries;
mod fields;
mod sharing;
mod side;

use std::collections::HashSet;
use std::path::PathBuf;

pub(crate) use self::change::{Change, ChangeKind};
use self::deployment::DeploymentDiff;
pub(crate) use self::sharing::Section;
use crate::diagnostics::{Finding, Rule, Severity};
use crate::kustomize::{ChangedDeployments, EarlierFiles, NotJudged, Session, location_of};

pub(crate) struct Diff {
    /// Those that the change reaches.
    pub(crate) deployments: Vec<DeploymentDiff>,
    /// Counts those that it does not reach, and those that it removes.
    pub(crate) deployment_count: usize,
    pub(crate) not_judged_count: usize,
    /// The builds that fail, and what the change touches that no build shows.
    pub(crate) findings: Vec<Finding>,
}

impl Diff {
    pub(crate) fn of(paths: &[PathBuf], earlier: EarlierFiles<'_>, session: Session<'_>) -> Result<Self, Finding> {
        let found = session.find_changed(paths, earlier)?;
        let ChangedDeployments { before, after, reached } = &found;
        if before.is_empty() && after.is_empty() {
            let paths: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
            let error = Finding::error(Rule::Usage, format!("there is no kustomization in {}", paths.join(", ")));
            return Err(error.help("for plain manifests, use git diff"));
        }
        let mut touched: Vec<_> =
            after.not_judged.iter().filter(|it| it.is_reached(earlier.changed, &before.not_judged)).collect();
        let compared = session.each("Comparing", reached, |pair| {
            DeploymentDiff::no_longer_judged(pair, &touched)
                .map_or_else(|| DeploymentDiff::of(pair, earlier, session), Ok)
        });
        let deployments: Vec<_> = compared.into_iter().collect::<Result<_, _>>()?;

        // A broken base fails each build that uses it, at one place.
        let mut places = HashSet::new();
        let mut findings: Vec<_> = deployments.iter().flat_map(|it| it.findings.iter().cloned()).collect();
        findings.retain(|finding| places.insert((finding.severity, finding.location.clone())));
        findings.extend(unreadable_outside_builds(&found, earlier, session));
        touched.retain(|it| !places.contains(&(Severity::Error, Some(it.location.clone()))));
        findings.extend(touched.into_iter().chain(&found.changed_after_build(session.disk)).map(NotJudged::finding));

        Ok(Self {
            deployment_count: after.deployments.len() + reached.iter().filter(|pair| pair.after.is_none()).count(),
            not_judged_count: after.not_judged.iter().filter(|it| it.is_deployment()).count(),
            deployments,
            findings,
        })
    }

    pub(crate) fn has_changes(&self) -> bool {
        self.deployments.iter().any(|deployment| !deployment.changes.is_empty())
    }

    /// The names of the deployments that cannot be built on both sides.
    pub(crate) fn not_compared(&self) -> Vec<&str> {
        self.deployments.iter().filter(|it| !it.is_compared).map(|it| it.name.as_str()).collect()
    }
}

/// A new kustomization that cannot be read is no deployment, so no build fails for it.
fn unreadable_outside_builds(
    found: &ChangedDeployments,
    earlier: EarlierFiles<'_>,
    session: Session<'_>,
) -> Vec<Finding> {
    let mut errors = Vec::new();
    for (folder, error) in found.after.graph.unreadable() {
        let mut built = found.reached.iter().filter_map(|pair| pair.after.as_ref());
        if earlier.changed.iter().any(|file| file.parent() == Some(folder))
            && !built.any(|deployment| deployment.graph(session.disk).folders().any(|used| used == folder))
        {
            let location = error.location.clone().unwrap_or_else(|| location_of(folder, session.disk));
            errors.push(Finding::error(Rule::NotBuilt, error.message.clone()).at(location));
        }
    }
    errors
}
