//! Follows Flux and Argo CD objects down from the builds that hold them.
//!
//! Which builds hold objects depends on the objects, as a parent may deploy and patch the folder of its children. So the search
//! goes in rounds, each with the objects that the last one found, until the deployments stay the same.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::files::{ObjectFiles, ObjectKind, objects_in_build};
use super::focus::{Destination, Focus};
use super::not_judged::NotJudged;
use super::origin::{ObjectOrigins, WrittenNode};
use super::request::{BuildRequest, FoundObject};
use super::sources::SourceCensus;
use crate::diagnostics::Finding;
use crate::kustomize::{Build, Deployment, Disk, Graph, Kustomization, named_paths};

/// More levels of parents than any repository has. It ends the search if objects keep changing each other.
const MOST_ROUNDS: usize = 16;

/// What the search needs of a session.
pub(in crate::kustomize) trait Explorer {
    fn disk(&self) -> &dyn Disk;

    /// Builds the deployments, and keeps the builds for whoever asks for the same ones later.
    fn build_and_keep(&self, deployments: &[&Deployment]) -> Result<Vec<Build>, Finding>;

    fn git_remotes(&self, checkout: &Path) -> Vec<String>;
}

/// The folders in which objects are looked for: a git checkout or, outside one, a folder that the user named.
pub(super) struct SearchArea {
    pub(super) top: PathBuf,
    pub(super) is_checkout: bool,
    /// Real paths, the top among them.
    pub(super) folders: Vec<PathBuf>,
}

/// What an area's objects ask for.
#[derive(Default)]
pub(super) struct Deployed {
    pub(super) deployments: Vec<Deployment>,
    /// Each with the real path of the build's folder, or the file, that holds its object.
    pub(super) not_judged: Vec<(NotJudged, PathBuf)>,
}

/// Two deployments with one key make the same build for the same purpose.
type DeploymentKey = (PathBuf, Option<(String, String)>);

fn key(deployment: &Deployment) -> DeploymentKey {
    let object = deployment.deployer.as_ref().map(|it| (it.name.clone(), it.settings.to_string()));
    (deployment.folder.clone(), object)
}

struct Search<'a> {
    area: &'a SearchArea,
    files: &'a ObjectFiles,
    explorer: &'a dyn Explorer,
    disk: &'a dyn Disk,
    remotes: Vec<String>,
    /// Every kustomization in the area.
    graph: Graph,
    /// What was learnt of each deployment in earlier rounds.
    explored: HashMap<DeploymentKey, Explored>,
    /// Without one, every build that holds an object is made.
    focus: Option<Focus>,
}

/// What one deployment builds on, and what it holds.
struct Explored {
    /// The folders of its kustomizations.
    uses: Vec<PathBuf>,
    /// The files of objects that its build read. Empty if it failed.
    files: BTreeSet<PathBuf>,
    objects: Vec<FoundObject>,
    /// If it was not built for lack of a bearing on the focus, the size that the focus had then.
    passed_over_at: Option<usize>,
}

/// With `only_for`, the deployments of other folders than that one may lack what overlays and parents do to their objects.
pub(super) fn deployed_in(
    area: &SearchArea,
    files: &ObjectFiles,
    only_for: Option<&Path>,
    explorer: &dyn Explorer,
) -> Result<Deployed, Finding> {
    if !files.0.keys().any(|file| files.deploys(file)) {
        return Ok(Deployed::default());
    }
    let disk = explorer.disk();
    let remotes = if area.is_checkout { explorer.git_remotes(&area.top) } else { Vec::new() };
    let graph = Graph::of(&area.folders, disk);
    Search { area, files, explorer, disk, remotes, graph, explored: HashMap::new(), focus: only_for.map(Focus::on) }
        .run()
}

impl Search<'_> {
    fn run(mut self) -> Result<Deployed, Finding> {
        let listed: HashSet<_> = self.graph.all().flat_map(|it| it.resource_paths(self.disk)).collect();
        let patch_files = self.files_named_otherwise(&listed);
        let mut deployed =
            self.resolve(&self.objects_in_files(|file| !listed.contains(file) && !patch_files.contains(file)));
        for _ in 0..MOST_ROUNDS {
            let focus_size = self.focus_size();
            let holders = self.explore_with_plain_ones(&deployed.deployments)?;
            let holders: Vec<_> = holders.iter().filter_map(|key| self.explored.get(key)).collect();
            let is_held = |file: &Path| holders.iter().any(|holder| holder.files.contains(file));
            let mut objects: Vec<_> = holders.iter().flat_map(|holder| holder.objects.iter().cloned()).collect();
            objects.extend(self.objects_in_files(|file| !is_held(file) && !patch_files.contains(file)));

            let earlier = std::mem::replace(&mut deployed, self.resolve(&objects));
            let keys = |deployed: &Deployed| deployed.deployments.iter().map(key).collect::<HashSet<_>>();
            if keys(&earlier) == keys(&deployed) && focus_size == self.focus_size() {
                break;
            }
        }
        Ok(deployed)
    }

    fn focus_size(&self) -> Option<usize> {
        self.focus.as_ref().map(Focus::size)
    }

    /// The files that kustomizations name as something else than resources. What looks like an object there is a patch.
    fn files_named_otherwise(&self, listed: &HashSet<PathBuf>) -> HashSet<PathBuf> {
        let mut files = HashSet::new();
        for kustomization in self.graph.all() {
            let named = named_paths(kustomization, &self.graph, self.disk);
            files.extend(named.iter().filter_map(|path| self.disk.real_path(&kustomization.folder.join(path))));
        }
        &files - listed
    }

    fn objects_in_files(&self, is_wanted: impl Fn(&Path) -> bool) -> Vec<FoundObject> {
        let mut found = Vec::new();
        for (file, objects) in self.files.0.iter().filter(|(file, _)| is_wanted(file)) {
            for (kind, document) in objects {
                let Ok(value) = document.value() else { continue };
                let written = vec![WrittenNode::in_file(document, file)];
                let origins = Arc::new(ObjectOrigins::new(written, (document.location(), file.clone())));
                found.push(FoundObject { kind: *kind, value, holder: file.clone(), origins });
            }
        }
        found
    }

    /// Explores these deployments, and the kustomizations that nothing uses. Returns the keys of both.
    fn explore_with_plain_ones(&mut self, deployments: &[Deployment]) -> Result<Vec<DeploymentKey>, Finding> {
        self.explore(deployments)?;
        let mut keys: Vec<_> = deployments.iter().map(key).collect();
        let taken: HashSet<_> = keys.iter().filter_map(|key| self.explored.get(key)).flat_map(|it| &it.uses).collect();
        let tops =
            self.graph.top_levels().into_iter().filter(|top| !top.is_component() && !taken.contains(&top.folder));
        let plain: Vec<_> = tops.map(Deployment::plain).collect();
        self.explore(&plain)?;
        keys.extend(plain.iter().map(key));
        Ok(keys)
    }

    /// Builds those that are new and that list a file of objects.
    fn explore(&mut self, deployments: &[Deployment]) -> Result<(), Finding> {
        let mut holders = Vec::new();
        for deployment in deployments {
            let is_settled = |it: &Explored| it.passed_over_at.is_none() || it.passed_over_at == self.focus_size();
            if self.explored.get(&key(deployment)).is_some_and(is_settled) {
                continue;
            }
            let own_graph = deployment.deployer.is_some().then(|| deployment.graph(self.disk));
            let graph = own_graph.as_ref().unwrap_or(&self.graph);
            let layers = graph.layers(&deployment.folder);
            let listed = layers.iter().flat_map(|layer| layer.resource_paths(self.disk));
            let files: BTreeSet<_> = listed.filter(|file| self.files.0.contains_key(file)).collect();
            let mut passed_over_at = None;
            if files.iter().any(|file| self.files.deploys(file)) {
                let origins = self.origins(deployment, &layers, &files);
                let destinations = if self.focus.is_some() { self.destinations(&files) } else { Vec::new() };
                let admits = |focus: &mut Focus| focus.admits(&deployment.folder, &destinations, &layers, &origins);
                if self.focus.as_mut().is_none_or(admits) {
                    holders.push((deployment, origins, files));
                } else {
                    passed_over_at = self.focus_size();
                }
            }
            let uses = graph.build_order(&deployment.folder).into_iter().map(Path::to_owned).collect();
            let explored = Explored { uses, files: BTreeSet::new(), objects: Vec::new(), passed_over_at };
            self.explored.insert(key(deployment), explored);
        }

        let builds = self.explorer.build_and_keep(&holders.iter().map(|(it, ..)| *it).collect::<Vec<_>>())?;
        for ((deployment, origins, files), build) in holders.into_iter().zip(builds) {
            if let (Ok(output), Some(explored)) = (&build.output, self.explored.get_mut(&key(deployment))) {
                explored.objects = built_objects(output, deployment, &Arc::new(origins));
                explored.files = files;
            }
        }
        Ok(())
    }

    fn destinations(&self, files: &BTreeSet<PathBuf>) -> Vec<Destination> {
        let mut destinations = Vec::new();
        for object in self.objects_in_files(|file| files.contains(file)) {
            let is_generated = object.kind == ObjectKind::ApplicationSet;
            if is_generated || object.value["spec"]["sourceRef"]["kind"] == "ExternalArtifact" {
                destinations.push(Destination::Open);
                continue;
            }
            for request in object.requests(&[], &[]) {
                let folder = self.root_for(&request).and_then(|root| request.folder_from(&root, self.disk));
                let open = request.path.contains("${").then_some(Destination::Open);
                destinations.extend(open.or(folder.map(Destination::Folder)));
            }
        }
        destinations
    }

    fn origins(&self, holder: &Deployment, layers: &[&Kustomization], files: &BTreeSet<PathBuf>) -> ObjectOrigins {
        let mut written = Vec::new();
        for (file, objects) in files.iter().filter_map(|file| self.files.0.get_key_value(file)) {
            written.extend(objects.iter().map(|(_, object)| WrittenNode::in_file(object, file)));
        }
        let fallback = (holder.location.clone(), holder.folder.clone());
        let mut origins = ObjectOrigins::new(written, fallback);
        origins.add_deployer_patches(&holder.added_patches());
        // The area's graph has each layer as its file has it, without a tool's settings.
        for layer in layers.iter().filter_map(|layer| self.graph.get(&layer.folder)) {
            origins.add_patches_of(layer, self.disk);
        }
        origins
    }

    fn resolve(&self, objects: &[FoundObject]) -> Deployed {
        let is_source = |it: &&FoundObject| matches!(it.kind, ObjectKind::FluxSource | ObjectKind::ArtifactGenerator);
        let flux_sources: Vec<&Value> = objects.iter().filter(is_source).map(|object| &object.value).collect();
        let from_top = self.area.folders.iter().filter_map(|folder| folder.strip_prefix(&self.area.top).ok());
        let folders: Vec<_> = from_top.map(Path::to_owned).collect();
        let requests = objects.iter().flat_map(|object| object.requests(&flux_sources, &folders));
        let requests: Vec<_> = requests.map(|request| (self.root_for(&request), request)).collect();

        let uses = requests.iter().map(|(root, request)| (&request.source, root.is_some() && !request.is_for_root()));
        let census = SourceCensus::new(uses, &self.remotes);
        let (mut deployed, mut positions) = (Deployed::default(), HashMap::<_, usize>::new());
        for (root, request) in &requests {
            match request.deployment(root.as_deref(), census.judge(&request.source), self.disk) {
                Err(not_judged) => deployed.not_judged.push((*not_judged, request.object.holder.clone())),
                Ok(deployment) => match positions.get(&key(&deployment)) {
                    Some(same) => deployed.deployments[*same].holders.extend(deployment.holders),
                    None => {
                        positions.insert(key(&deployment), deployed.deployments.len());
                        deployed.deployments.push(deployment);
                    }
                },
            }
        }
        deployed
    }

    /// A path starts at the checkout's root. Without one, it starts at the highest folder from which it leads into the area.
    fn root_for(&self, request: &BuildRequest<'_>) -> Option<PathBuf> {
        let top = &self.area.top;
        let leads_here = |root: &&Path| request.folder_from(root, self.disk).is_some_and(|it| it.starts_with(top));
        if self.area.is_checkout {
            return Some(top.as_path()).filter(leads_here).map(Path::to_owned);
        }
        request.object.holder.ancestors().filter(leads_here).last().map(Path::to_owned)
    }
}

fn built_objects(output: &str, holder: &Deployment, origins: &Arc<ObjectOrigins>) -> Vec<FoundObject> {
    let post_build =
        holder.deployer.as_ref().map(|deployer| &deployer.settings["postBuild"]).filter(|it| it.is_object());
    let mut objects = Vec::new();
    for (kind, document) in objects_in_build(output) {
        let Ok(value) = document.value() else { continue };
        let mut object = FoundObject { kind, value, holder: holder.folder.clone(), origins: Arc::clone(origins) };
        if let Some(post_build) = post_build {
            object.substitute(&post_build["substitute"]);
        }
        objects.push(object);
    }
    objects
}
