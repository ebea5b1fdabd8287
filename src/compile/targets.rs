//! The deployments that run the sources.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::sources::{self, Source};
use crate::diagnostics::Finding;
use crate::kustomize::{Deployment, Graph, PublicText, Session, files_read};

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
        let affected: Vec<_> = graphs.filter(|(graph, _)| sources.iter().any(|it| it.is_listed_in(graph))).collect();

        let read = affected.iter().flat_map(|(graph, _)| files_read(graph, disk));
        let all: BTreeSet<_> = read.chain(sources.iter().map(|source| source.compiled.clone())).collect();
        let (ignored, none) = (session.scratch.ignored_by_git(&Vec::from_iter(all)), HashSet::new());

        let target = |(graph, deployment): (Graph, Deployment)| {
            let own = sources.iter().filter(|source| source.is_listed_in(&graph));
            let compiled_files: Vec<_> = own.map(|source| source.compiled.clone()).collect();
            // Where git ignores the compiled files too, they tell nobody anything.
            let private = if compiled_files.iter().all(|file| ignored.contains(file)) { &none } else { &ignored };
            BuildTarget { deployment, compiled_files, public_text: Arc::new(PublicText::of(&graph, private, disk)) }
        };
        Ok(Self { builds: affected.into_iter().map(target).collect(), ignored })
    }
}
