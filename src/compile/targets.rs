//! The deployments that run the sources.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::secrets::PublicText;
use super::sources::{self, Source};
use crate::diagnostics::Finding;
use crate::kustomize::{Deployment, Disk, Graph, Kustomization, Session, named_paths, runs_other_plugins};

/// A deployment whose build runs some of the sources.
pub(super) struct BuildTarget {
    pub(super) deployment: Deployment,
    /// The real paths of the compiled files of those sources.
    pub(super) compiled_files: Vec<PathBuf>,
    pub(super) public_text: Arc<PublicText>,
}

pub(super) struct BuildTargets {
    pub(super) builds: Vec<BuildTarget>,
    /// Those real paths that git ignores, of all that the builds read and of the compiled files.
    pub(super) ignored: HashSet<PathBuf>,
}

impl BuildTargets {
    /// The builds are looked at with the sources listed, since a stale compiled file would fail them.
    pub(super) fn find(paths: &[PathBuf], sources: &[Source], session: Session<'_>) -> Result<Self, Finding> {
        let changes = sources::listed_as_sources(sources, session.disk)?;
        let disk = &changes.over(session.disk);
        let deployments = session.reading(disk).find_with_users(paths)?.deployments;
        let graphs = deployments.into_iter().map(|deployment| (deployment.graph(disk), deployment));
        let affected = graphs.filter(|(graph, _)| sources.iter().any(|source| source.is_listed_in(graph)));
        let affected: Vec<_> =
            affected.map(|(graph, deployment)| (files_of(&graph, disk), graph, deployment)).collect();

        let read = affected.iter().flat_map(|(files, ..)| files);
        let all: BTreeSet<_> = read.chain(sources.iter().map(|source| &source.compiled)).cloned().collect();
        let ignored = session.scratch.ignored_by_git(&Vec::from_iter(all));

        let target = |(files, graph, deployment): (BTreeSet<PathBuf>, Graph, Deployment)| {
            let (layers, own): (Vec<_>, Vec<_>) =
                (graph.all().collect(), sources.iter().filter(|it| it.is_listed_in(&graph)).collect());
            // Where git ignores the compiled files too, they tell nobody anything.
            let is_committed = own.iter().any(|source| !ignored.contains(&source.compiled));
            let public: Vec<_> = files.iter().filter(|file| !is_committed || !ignored.contains(*file)).collect();
            let has_private_input = public.len() < files.len() || runs_other_plugins(&graph, disk);
            BuildTarget {
                compiled_files: own.iter().map(|source| source.compiled.clone()).collect(),
                public_text: Arc::new(PublicText::of(&layers, &public, has_private_input, disk)),
                deployment,
            }
        };
        Ok(Self { builds: affected.into_iter().map(target).collect(), ignored })
    }
}

/// The real paths of the files that a build may read.
fn files_of(graph: &Graph, disk: &dyn Disk) -> BTreeSet<PathBuf> {
    let named = |layer: &Kustomization| {
        let paths = named_paths(layer, graph, disk).into_iter().map(|path| layer.folder.join(path));
        paths.chain([layer.absolute_file()]).collect::<Vec<_>>()
    };
    graph.all().flat_map(named).filter(|path| disk.is_file(path)).filter_map(|path| disk.real_path(&path)).collect()
}
