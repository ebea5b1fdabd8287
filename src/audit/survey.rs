//! What there is to build.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::hosts::Host;
use crate::diagnostics::{Finding, Lines, Location, Rule, Severity};
use crate::kustomize::{Disk, FILE_NAMES, Graph, Kustomization, file_names_in, holds_kustomization};

/// One build that goes to a cluster.
#[derive(Clone)]
pub(super) struct Job {
    pub(super) folder: PathBuf,
    /// One that adds patches or Components.
    pub(super) host: Option<Host>,
    /// Flux lets a kustomization name files outside its folder.
    pub(super) is_under_flux: bool,
}

pub(super) struct Survey {
    pub(super) jobs: Vec<Job>,
    /// About the kustomizations that no job can build.
    pub(super) findings: Vec<Finding>,
    pub(super) kustomizations: usize,
}

impl Survey {
    /// `scope` has real folders.
    pub(super) fn of(scope: &[PathBuf], disk: &dyn Disk) -> Self {
        let graph = Graph::below(scope, disk);
        let hosts = Host::all_below(scope, disk);
        let (adding, plain): (Vec<_>, Vec<_>) = hosts.iter().partition(|host| host.adds_to_the_build());

        let hosted: HashSet<_> = adding.iter().flat_map(|host| taken_by(host, &graph, disk)).collect();
        let (components, tops): (Vec<_>, Vec<_>) = graph
            .top_levels()
            .into_iter()
            .filter(|top| !hosted.contains(&top.folder))
            .partition(|it| it.is_component());
        // What a controller deploys as it is counts as a top level, even if an overlay uses it too.
        let deployed = plain.iter().filter_map(|host| graph.get(&host.folder));
        let folders: BTreeSet<_> = tops.into_iter().chain(deployed).map(|top| &top.folder).collect();

        let job = |folder: &PathBuf, host: Option<&Host>| Job {
            folder: folder.clone(),
            host: host.cloned(),
            is_under_flux: hosts.iter().any(|host| host.is_flux && folder.starts_with(&host.folder)),
        };
        let mut jobs: Vec<_> = folders.into_iter().map(|folder| job(folder, None)).collect();
        jobs.extend(adding.iter().map(|host| job(&host.folder, Some(host))));

        let mut findings: Vec<_> = graph.unreadable().map(|(folder, why)| unreadable(folder, why, disk)).collect();
        let kustomizations = graph.all().count() + findings.len();
        findings.extend(components.into_iter().map(unused));
        Self { jobs, findings, kustomizations }
    }
}

/// The folders of the kustomizations that a host builds on.
fn taken_by(host: &Host, graph: &Graph, disk: &dyn Disk) -> Vec<PathBuf> {
    let components = host.list("components");
    let components = components.iter().filter_map(|written| disk.real_path(&host.folder.join(written.text(&[])?)));
    let mut folders: Vec<_> = components.chain([host.folder.clone()]).collect();
    if !holds_kustomization(&host.folder, disk) {
        let is_outermost = |folder: &Path| {
            let mut between = folder.ancestors().skip(1).take_while(|above| *above != host.folder);
            folder.starts_with(&host.folder) && between.all(|above| graph.get(above).is_none())
        };
        folders.extend(graph.all().map(|it| it.folder.clone()).filter(|folder| is_outermost(folder)));
    }
    folders
}

/// The real path of a folder's kustomization, or of the one that it would be given.
pub(super) fn kustomization_file(folder: &Path, disk: &dyn Disk) -> PathBuf {
    folder.join(file_names_in(folder, disk).next().unwrap_or(FILE_NAMES[0]))
}

/// Where a finding about a whole kustomization stands.
pub(super) fn top_of(folder: &Path, disk: &dyn Disk) -> Location {
    let name = disk.shown(&kustomization_file(folder, disk));
    Location::new(name.to_string_lossy().into(), Lines::OWN, 1)
}

fn unreadable(folder: &Path, why: &Finding, disk: &dyn Disk) -> Finding {
    let location = why.location.clone().unwrap_or_else(|| top_of(folder, disk));
    Finding::error(Rule::NotBuilt, why.message.clone()).at(location)
}

fn unused(component: &Kustomization) -> Finding {
    Finding::new(Severity::Warning, Rule::NotBuilt, "no kustomization uses this Component, so it was not judged")
        .help("list it in one, audit a folder that also holds its users, or remove it")
        .at(component.root.location())
}
