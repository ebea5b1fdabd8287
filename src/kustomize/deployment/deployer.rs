//! Flux Kustomizations and Argo CD Applications, which add patches of their own to the folder that they name.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::diagnostics::{Finding, Lines};
use crate::krm::{Document, Identity, Input};
use crate::kustomize::{Disk, Kustomization, field, folders_below, holds_kustomization, spellings};

const FLUX: &str = "kustomize.toolkit.fluxcd.io";
const ARGO: &str = "argoproj.io";

/// The lists that a deployer adds to, which have the same names in a kustomization.
const ADDED_LISTS: [&str; 2] = ["patches", "components"];

#[derive(Clone)]
pub(super) struct Deployer {
    /// The real path of the file that it is in.
    pub(super) file: PathBuf,
    /// Its `path`.
    pub(super) written: Document,
    /// Where that leads.
    pub(super) folder: PathBuf,
    /// The map with `ADDED_LISTS`.
    settings: Option<Document>,
    pub(super) is_flux: bool,
}

impl Deployer {
    /// Those in and below these real folders, that name a folder there.
    pub(super) fn all_below(scope: &[PathBuf], disk: &dyn Disk) -> Vec<Self> {
        let folders = scope.iter().flat_map(|top| folders_below(top.clone(), disk));
        let mut files: Vec<_> = folders.flat_map(|folder| manifests_in(&folder, disk)).collect();
        files.sort();
        files.dedup();

        let mut deployers = Vec::new();
        for file in files.iter().filter(|file| disk.is_real(file)) {
            let Ok(read) = disk.read(file) else { continue };
            if !read.text.contains(FLUX) && !read.text.contains(ARGO) {
                continue;
            }
            let Ok(input) = Input::parse(&disk.shown(file).to_string_lossy(), read.text, Lines::OWN) else { continue };
            for (source, is_flux) in input.documents().flat_map(Document::flatten).flat_map(|root| sources(&root)) {
                deployers.extend(Self::of(&source, is_flux, file, scope, disk));
            }
        }
        deployers
    }

    fn of(source: &Document, is_flux: bool, file: &Path, scope: &[PathBuf], disk: &dyn Disk) -> Option<Self> {
        let written = source.get("path")?;
        let path = written.text(&[])?;
        let folder = folder_named(path, file, scope, disk)?;
        // The root is what a deployer names in any other repository too, so it needs a kustomization to count as this one.
        let can_generate = is_flux && !path.trim_matches(['.', '/']).is_empty();
        let settings = if is_flux { Some(source.clone()) } else { source.get("kustomize") };
        let host = Self { file: file.to_owned(), written, folder, settings, is_flux };
        (can_generate || holds_kustomization(&host.folder, disk)).then_some(host)
    }

    pub(super) fn list(&self, key: &str) -> Vec<Document> {
        self.settings.as_ref().map(|settings| settings.elements_of(key)).unwrap_or_default()
    }

    pub(super) fn adds_to_the_build(&self) -> bool {
        ADDED_LISTS.iter().any(|key| !self.list(key).is_empty())
    }

    /// The text of the kustomization that the controller builds, from the folder's own if it has one.
    pub(super) fn kustomization(&self, own: Option<&Kustomization>, disk: &dyn Disk) -> Result<String, Finding> {
        let Some(Kustomization { root, .. }) = own else {
            let paths = generated_resources(&self.folder, Path::new("."), disk);
            let mut generated =
                json!({"resources": paths.iter().map(|path| path.to_string_lossy()).collect::<Value>()});
            for key in ADDED_LISTS {
                generated[key] = self.list(key).iter().map(Document::value).collect::<Result<_, _>>()?;
            }
            return Ok(generated.to_string());
        };
        let mut value = root.value()?;
        for key in ADDED_LISTS {
            let listed = field(root, key).map(|list| list.value()).transpose()?.unwrap_or_default();
            let added: Vec<Value> = self.list(key).iter().map(Document::value).collect::<Result<_, _>>()?;
            value[spellings(root, key).last().unwrap_or(key)] =
                [listed.as_array().cloned().unwrap_or_default(), added].concat().into();
        }
        Ok(value.to_string())
    }
}

/// The maps that have a `path`, each with whether it is Flux's.
fn sources(resource: &Document) -> Vec<(Document, bool)> {
    let (identity, Some(spec)) = (Identity::of_document(resource), resource.get("spec")) else { return Vec::new() };
    match (identity.group(), identity.kind.as_str()) {
        (FLUX, "Kustomization") => vec![(spec, true)],
        (ARGO, "Application") => {
            let all = spec.get("source").into_iter().chain(spec.elements_of("sources"));
            all.map(|source| (source, false)).collect()
        }
        _ => Vec::new(),
    }
}

/// A path starts at the repository's root. Without git's data, that is the highest folder from which it leads somewhere.
fn folder_named(path: &str, file: &Path, scope: &[PathBuf], disk: &dyn Disk) -> Option<PathBuf> {
    let from = |root: &Path| {
        let real = disk.real_path(&root.join(path.trim_start_matches('/')))?;
        (disk.is_folder(&real) && scope.iter().any(|top| real.starts_with(top))).then_some(real)
    };
    let repository = file.ancestors().find(|folder| disk.real_path(&folder.join(".git")).is_some());
    repository.and_then(from).or_else(|| {
        let is_near = |root: &&Path| repository.is_none() || scope.iter().any(|top| root.starts_with(top));
        file.ancestors().skip(1).filter(is_near).filter_map(from).last()
    })
}

fn manifests_in(folder: &Path, disk: &dyn Disk) -> Vec<PathBuf> {
    let mut files = disk.children(folder);
    files.retain(|path| path.extension().is_some_and(|it| it == "yaml" || it == "yml") && disk.is_file(path));
    files
}

/// Without a kustomization, Flux takes each manifest below the folder, and each kustomization in place of its files.
fn generated_resources(folder: &Path, from_top: &Path, disk: &dyn Disk) -> Vec<PathBuf> {
    let manifests = manifests_in(folder, disk);
    let mut children = disk.children(folder);
    children.sort();
    let mut resources = Vec::new();
    for child in children {
        let name = child.file_name().unwrap_or_default();
        // Flux's source leaves out `.sops.yaml`, `.github` and their like.
        if name.as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if manifests.contains(&child) || holds_kustomization(&child, disk) {
            resources.push(from_top.join(name));
        } else if disk.is_folder(&child) && disk.is_real(&child) {
            resources.extend(generated_resources(&child, &from_top.join(name), disk));
        }
    }
    resources
}
