//! The kustomizations and deployments that concern the paths which the user named.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::files::ObjectFiles;
use super::not_judged::{NotJudged, NotJudgedReason};
use super::search::{Deployed, Explorer, SearchArea, deployed_in};
use crate::diagnostics::Finding;
use crate::krm::Document;
use crate::kustomize::deployment::encrypted_patches;
use crate::kustomize::plan::BuildPlan;
use crate::kustomize::{Deployment, Disk, Graph, Kustomization, field, folders_below, is_named_as_kustomization};

pub(crate) struct Repository {
    /// The real paths of the folders and files that the user named.
    pub(crate) scope: Vec<PathBuf>,
    /// The kustomizations in the scope's folders, those of the deployments, and all that they use.
    pub(crate) graph: Graph,
    pub(crate) deployments: Vec<Deployment>,
    /// What the scope deploys that no build shows, and its Components that nothing uses.
    pub(crate) not_judged: Vec<NotJudged>,
}

/// The ways in which one folder is built.
pub(crate) struct FolderDeployments {
    /// By the Flux and Argo CD objects whose path it is.
    pub(crate) deployed: Vec<Deployment>,
    /// By kustomize alone, if it has a kustomization that can be read.
    pub(crate) plain: Result<Deployment, Finding>,
}

impl FolderDeployments {
    /// `folder` is a real path.
    pub(in crate::kustomize) fn find(folder: &Path, explorer: &dyn Explorer) -> Result<Self, Finding> {
        let disk = explorer.disk();
        let scope = Scope { folders: vec![folder.to_owned()], files: Vec::new(), extent: Extent::Below, disk };
        let mut deployed = Vec::new();
        for area in scope.search_areas() {
            let objects = ObjectFiles::in_folders(&area.folders, disk);
            deployed.extend(deployed_in(&area, &objects, Some(folder), explorer)?.deployments);
        }
        let plain = Kustomization::read(&disk.shown(folder), disk).map(|top| plain_beside(&top, &deployed));
        deployed.retain(|deployment| deployment.folder == folder);
        tell_namesakes_apart(&mut deployed, disk);
        Ok(Self { deployed, plain })
    }
}

/// Which plain kustomizations a named folder stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::kustomize) enum Extent {
    /// Those in and below it that no other there uses.
    Below,
    /// Also the overlays elsewhere that use one of those.
    WithUsers,
}

/// The paths that the user named.
struct Scope<'a> {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    extent: Extent,
    disk: &'a dyn Disk,
}

impl Repository {
    /// `paths` are real.
    pub(in crate::kustomize) fn find(
        paths: Vec<PathBuf>,
        extent: Extent,
        explorer: &dyn Explorer,
    ) -> Result<Self, Finding> {
        let disk = explorer.disk();
        let (folders, files) = paths.iter().cloned().partition(|path| disk.is_folder(path));
        let scope = Scope { folders, files, extent, disk };
        let (mut deployed, mut searched) = (Deployed::default(), Vec::new());
        for area in scope.search_areas() {
            let objects = ObjectFiles::in_folders(&area.folders, disk);
            let found = deployed_in(&area, &objects, None, explorer)?;
            deployed.deployments.extend(found.deployments);
            deployed.not_judged.extend(found.not_judged);
            searched.extend(area.folders);
        }

        let graphs: Vec<_> = deployed.deployments.iter().map(|deployment| deployment.graph(disk)).collect();
        let taken: HashSet<&Path> = graphs.iter().flat_map(Graph::folders).collect();
        let mut graph = Graph::below(&scope.folders, disk);
        let mut tops: Vec<_> = graph.top_levels().into_iter().cloned().collect();
        tops.extend(scope.tops_elsewhere(&searched, &graph));
        tops.retain(|top| !taken.contains(top.folder.as_path()));
        let (unused_components, tops): (Vec<_>, Vec<_>) = tops.into_iter().partition(Kustomization::is_component);
        let mut deployments: Vec<_> = tops.iter().map(|top| plain_beside(top, &deployed.deployments)).collect();

        let followed = scope.followed_down(&deployed.deployments);
        let is_followed = |holder: &PathBuf| scope.has(holder) || followed.contains(holder);
        let mut not_judged: Vec<_> = deployed
            .not_judged
            .into_iter()
            .filter(|(it, holder)| is_followed(holder) || scope.has_shown(&it.location.file))
            .map(|(it, _)| it)
            .collect();
        for (deployment, own_graph) in deployed.deployments.iter().zip(&graphs) {
            if deployment.holders.iter().any(is_followed) || scope.concerns(deployment, own_graph) {
                not_judged.extend(encrypted_in(deployment, own_graph, disk));
                not_judged.extend(deployment.has_jsonnet(disk).then(|| jsonnet_of(deployment)));
                graph.add(&own_graph.folders().map(Path::to_owned).collect::<Vec<_>>(), disk);
                deployments.push(deployment.clone());
            }
        }
        graph.add(
            &tops.into_iter().map(|top| top.folder).chain(scope.folders_of_kustomization_files()).collect::<Vec<_>>(),
            disk,
        );
        not_judged.extend(unused_components.iter().map(unused));
        let mut seen = HashSet::new();
        not_judged.retain(|it| seen.insert(it.clone()));
        tell_namesakes_apart(&mut deployments, disk);
        Ok(Self { scope: paths, graph, deployments, not_judged })
    }

    /// Whether a real path is in the scope.
    pub(crate) fn covers(&self, real: &Path) -> bool {
        self.scope.iter().any(|top| real.starts_with(top))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.graph.folders().next().is_none() && self.deployments.is_empty() && self.not_judged.is_empty()
    }
}

impl Scope<'_> {
    fn has(&self, real: &Path) -> bool {
        self.folders.iter().chain(&self.files).any(|top| real.starts_with(top))
    }

    fn has_shown(&self, file: &str) -> bool {
        self.disk.real_path(Path::new(file)).is_some_and(|real| self.has(&real))
    }

    fn search_areas(&self) -> Vec<SearchArea> {
        let here = self.disk.real_path(Path::new("."));
        // Outside a checkout, the users of a path are looked for in the working directory.
        let around = |path: &PathBuf| {
            let is_folder = self.folders.contains(path);
            let own = if is_folder { path } else { path.parent().unwrap_or(path) };
            let has_users = !is_folder || self.extent == Extent::WithUsers;
            let wider =
                here.as_deref().filter(|here| has_users && path.starts_with(here) && self.checkout_of(own).is_none());
            wider.unwrap_or(own).to_owned()
        };
        let named = self.folders.iter().chain(&self.files).map(around);
        let mut tops: Vec<_> = named.map(|folder| self.checkout_of(&folder).unwrap_or(folder)).collect();
        tops.sort();
        tops.dedup_by(|later, earlier| later == earlier || later.starts_with(earlier) && !self.is_checkout(later));

        let mut areas = Vec::<SearchArea>::new();
        while let Some(top) = tops.pop() {
            let mut folders = folders_below(top.clone(), self.disk);
            folders.sort();
            // A checkout inside another has a root of its own, and is searched only if the scope has it.
            let inner: Vec<_> = folders.iter().filter(|it| **it != top && self.is_checkout(it)).cloned().collect();
            folders.retain(|folder| !inner.iter().any(|checkout| folder.starts_with(checkout)));
            if areas.iter().all(|area| area.top != top) {
                tops.extend(inner.into_iter().filter(|checkout| self.has(checkout)));
                areas.push(SearchArea { is_checkout: self.is_checkout(&top), top, folders });
            }
        }
        areas
    }

    fn is_checkout(&self, folder: &Path) -> bool {
        self.disk.real_path(&folder.join(".git")).is_some()
    }

    fn checkout_of(&self, folder: &Path) -> Option<PathBuf> {
        folder.ancestors().find(|folder| self.is_checkout(folder)).map(Path::to_owned)
    }

    /// The kustomizations in `folders` that nothing uses and that use the scope, but for those that `known` has.
    fn tops_elsewhere(&self, folders: &[PathBuf], known: &Graph) -> Vec<Kustomization> {
        if self.files.is_empty() && self.extent == Extent::Below {
            return Vec::new();
        }
        let graph = Graph::of(folders, self.disk);
        let tops = graph.top_levels().into_iter().filter(|top| known.get(&top.folder).is_none());
        let uses_a_folder = |top: &Kustomization| {
            self.extent == Extent::WithUsers && graph.build_order(&top.folder).iter().any(|folder| self.has(folder))
        };
        tops.filter(|top| uses_a_folder(top) || self.has_input_of(&Deployment::plain(top))).cloned().collect()
    }

    /// A kustomization file that cannot be read is in no deployment, and must still be reported.
    fn folders_of_kustomization_files(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.files.iter().filter(|file| is_named_as_kustomization(&file.to_string_lossy()));
        files.filter_map(|file| file.parent().map(Path::to_owned))
    }

    fn has_input_of(&self, deployment: &Deployment) -> bool {
        !self.files.is_empty() && BuildPlan::of(deployment, self.disk).reads_any(self.files.iter())
    }

    /// Whether the scope has a part of the deployment, or its object.
    fn concerns(&self, deployment: &Deployment, graph: &Graph) -> bool {
        graph.folders().chain([deployment.folder.as_path()]).any(|folder| self.has(folder))
            || self.has_shown(&deployment.location.file)
            || deployment.setting_files().any(|file| self.has(file))
            || self.has_input_of(deployment)
    }

    /// The folders of the deployments whose objects are in the scope, and of those that these deploy in turn.
    fn followed_down(&self, deployments: &[Deployment]) -> HashSet<PathBuf> {
        let mut folders = HashSet::new();
        loop {
            let is_followed = |deployment: &&Deployment| {
                let has_followed_holder = deployment.holders.iter().any(|it| self.has(it) || folders.contains(it));
                !folders.contains(&deployment.folder)
                    && (has_followed_holder || self.has_shown(&deployment.location.file))
            };
            let more: Vec<_> = deployments.iter().filter(is_followed).map(|it| it.folder.clone()).collect();
            if more.is_empty() {
                return folders;
            }
            folders.extend(more);
        }
    }
}

/// A kustomization that nothing uses yet is written for Flux if it stands below a folder that Flux builds.
fn plain_beside(top: &Kustomization, deployed: &[Deployment]) -> Deployment {
    let is_under_flux = deployed.iter().any(|other| other.is_under_flux && top.folder.starts_with(&other.folder));
    Deployment { is_under_flux, ..Deployment::plain(top) }
}

fn encrypted_in(deployment: &Deployment, graph: &Graph, disk: &dyn Disk) -> Vec<NotJudged> {
    let layers = graph.all().filter(|_| deployment.decrypts());
    let written = layers.filter_map(|layer| Kustomization::read(&layer.shown, disk).ok());
    let not_judged = |layer: &Kustomization, entry: Document| {
        let file = disk.real_path(&layer.folder.join(field(&entry, "path")?.text(&[])?))?;
        let subject = format!("the patch {}", disk.shown(&file).display());
        let reason = NotJudgedReason::EncryptedPatch;
        Some(NotJudged { location: entry.location(), subject, reason, inputs: vec![file] })
    };
    let in_layer =
        |layer| encrypted_patches(&layer, disk).into_iter().filter_map(move |entry| not_judged(&layer, entry));
    written.flat_map(in_layer).collect()
}

fn jsonnet_of(deployment: &Deployment) -> NotJudged {
    let (subject, inputs) = (format!("the Jsonnet of {}", deployment.name), vec![deployment.folder.clone()]);
    NotJudged { location: deployment.location.clone(), subject, reason: NotJudgedReason::Jsonnet, inputs }
}

fn unused(component: &Kustomization) -> NotJudged {
    let (subject, inputs) = ("this Component".to_owned(), vec![component.folder.clone()]);
    NotJudged { location: component.root.location(), subject, reason: NotJudgedReason::UnusedComponent, inputs }
}

/// Clusters often name their objects alike: `apps (apps/staging)` and `apps (apps/production)`.
fn tell_namesakes_apart(deployments: &mut [Deployment], disk: &dyn Disk) {
    let folder = |it: &Deployment| disk.shown(&it.folder).display().to_string();
    let holder =
        |it: &Deployment| it.holders.first().map(|it| disk.shown(it).display().to_string()).unwrap_or_default();
    let details = |it: &Deployment| {
        let (folder, holder) = (folder(it), holder(it));
        [
            folder.clone(),
            format!("from {holder}"),
            format!("{folder} from {holder}"),
            format!("{folder} at {}", it.location),
        ]
    };
    let mut by_name = HashMap::<String, Vec<&mut Deployment>>::new();
    for deployment in deployments {
        by_name.entry(deployment.name.clone()).or_default().push(deployment);
    }
    for (name, namesakes) in by_name.into_iter().filter(|(_, namesakes)| namesakes.len() > 1) {
        let all: Vec<_> = namesakes.iter().map(|it| details(it)).collect();
        let distinct = |choice: usize| all.iter().map(|details| &details[choice]).collect::<HashSet<_>>().len();
        let best = (0..all[0].len()).rev().max_by_key(|choice| distinct(*choice)).unwrap_or_default();
        for (deployment, details) in namesakes.into_iter().zip(&all).filter(|(it, _)| it.object_name().is_some()) {
            deployment.name = format!("{name} ({})", details[best]);
        }
    }
}
