//! The kustomizations and deployments below the folders that the user named.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::deployer::Deployer;
use super::unit::Deployment;
use crate::kustomize::{Disk, Graph, Kustomization, holds_kustomization};

pub(crate) struct Repository {
    /// The real paths that the user named.
    pub(crate) scope: Vec<PathBuf>,
    /// The kustomizations in the scope, and all that they use.
    pub(crate) graph: Graph,
    pub(crate) deployments: Vec<Deployment>,
    /// The Components that no deployment builds.
    pub(crate) unused_components: Vec<Kustomization>,
}

impl Repository {
    pub(in crate::kustomize) fn below(scope: Vec<PathBuf>, disk: &dyn Disk) -> Self {
        let graph = Graph::below(&scope, disk);
        let deployers = Deployer::all_below(&scope, disk);
        let (adding, plain): (Vec<_>, Vec<_>) = deployers.iter().partition(|deployer| deployer.adds_to_the_build());

        let taken: HashSet<_> = adding.iter().flat_map(|deployer| taken_by(deployer, &graph, disk)).collect();
        let free = graph.top_levels().into_iter().filter(|top| !taken.contains(&top.folder));
        let (components, tops): (Vec<_>, Vec<_>) = free.partition(|top| top.is_component());
        // What a controller deploys as it is counts as a top level, even if an overlay uses it too.
        let deployed = plain.iter().filter_map(|deployer| graph.get(&deployer.folder));
        let tops: BTreeMap<_, _> = tops.into_iter().chain(deployed).map(|top| (&top.folder, top)).collect();

        let mut deployments: Vec<_> = tops.into_values().map(Deployment::plain).collect();
        deployments.extend(adding.into_iter().map(|deployer| Deployment {
            name: disk.shown(&deployer.folder).display().to_string(),
            folder: deployer.folder.clone(),
            location: deployer.written.location(),
            deployer: Some(deployer.clone()),
            is_under_flux: false,
        }));
        for deployment in &mut deployments {
            let is_above = |deployer: &Deployer| deployer.is_flux && deployment.folder.starts_with(&deployer.folder);
            deployment.is_under_flux = deployers.iter().any(is_above);
        }
        let unused_components = components.into_iter().cloned().collect();
        Self { scope, graph, deployments, unused_components }
    }

    /// Whether a real path is in the scope.
    pub(crate) fn covers(&self, real: &Path) -> bool {
        self.scope.iter().any(|top| real.starts_with(top))
    }

    /// Counts the unreadable ones too.
    pub(crate) fn kustomization_count(&self) -> usize {
        self.graph.all().count() + self.graph.unreadable().count()
    }
}

/// The folders of the kustomizations that a deployer builds on.
fn taken_by(deployer: &Deployer, graph: &Graph, disk: &dyn Disk) -> Vec<PathBuf> {
    let (top, components) = (&deployer.folder, deployer.list("components"));
    let components = components.iter().filter_map(|written| disk.real_path(&top.join(written.text(&[])?)));
    let mut folders: Vec<_> = components.chain([top.clone()]).collect();
    if !holds_kustomization(top, disk) {
        let is_outermost = |folder: &Path| {
            let mut between = folder.ancestors().skip(1).take_while(|above| above != top);
            folder.starts_with(top) && between.all(|above| graph.get(above).is_none())
        };
        folders.extend(graph.all().map(|it| it.folder.clone()).filter(|folder| is_outermost(folder)));
    }
    folders
}
