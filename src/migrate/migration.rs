//! What a kustomization's folder is to become.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::component::{Component, MovedPatch, Original};
use super::layer::PatchedLayer;
use super::rewrite;
use crate::diagnostics::{Finding, Lines, Rule};
use crate::krm::{Document, Input};
use crate::kustomize;
use crate::kustomize::{ChangeSet, Disk, Files, Graph, Kustomization};

const COMPONENT: &str = "krm-patch";

pub(crate) struct Migration<'a> {
    /// As it is now.
    pub(crate) kustomization: &'a Kustomization,
    /// Its new text.
    pub(crate) text: String,
    pub(crate) component: Component,
    /// Whether a deployment uses it. A Component cannot be built alone.
    pub(crate) is_compared: bool,
}

impl<'a> Migration<'a> {
    /// Moves the layer's patches with these indexes. `None` if there are none.
    pub(super) fn of(layer: &PatchedLayer<'a>, moved: &[usize], disk: &dyn Disk) -> Result<Option<Self>, Finding> {
        let kustomization = layer.kustomization;
        let mut patches: Vec<_> = moved.iter().map(|index| MovedPatch::from(&layer.patches[*index].entry)).collect();
        kustomization.list(rewrite::COMPONENTS)?;
        if patches.is_empty() {
            return Ok(None);
        }
        let (file, folder) = (kustomization.file(), &kustomization.folder);
        if !disk.real_path(&file).is_some_and(|real| real.starts_with(folder)) {
            let message = format!("{} is a link to a file that other folders may share", file.display());
            return Err(Finding::error(Rule::InvalidKustomization, message).help("put a copy in its place"));
        }

        let name = free_name(folder, disk);
        let text = rewrite::replace_patches_by(&name, &kustomization.root, &mut patches)?;
        let layer = folder.file_name().map_or(COMPONENT.into(), |name| name.to_string_lossy().into_owned());
        let mut component = Component::new(name, layer, disk.read(&file)?.mode);
        for mut patch in patches {
            if let Some(path) = patch.value["path"].as_str() {
                let original = read_original(kustomization, path, &patch.written, disk)?;
                patch.value["path"] = component.copy(original, folder).into();
            }
            component.patches.push(patch);
        }
        component.schema = schema(kustomization, disk)?.map(|schema| component.copy(schema, folder));
        Ok(Some(Self { kustomization, text, component, is_compared: false }))
    }

    /// The changes that carry this out, with these files in the Component. The Component comes first, since it counts
    /// for nothing until the kustomization lists it.
    pub(crate) fn changes_with(&self, files: &Files) -> ChangeSet {
        let mut changes = ChangeSet::default();
        for (name, file) in files {
            changes.create(&self.component_folder().join(name), &file.text, file.mode);
        }
        changes.replace(&self.kustomization.file(), self.kustomization.text(), &self.text);
        changes
    }

    /// The real path of the Component's folder.
    fn component_folder(&self) -> PathBuf {
        self.kustomization.folder.join(&self.component.name)
    }
}

/// The patch files that no kustomization of `graph` names once the migrations are carried out, by their real paths,
/// with their texts.
pub(crate) fn unused_files<'a>(
    migrations: &'a [Migration<'_>],
    graph: &Graph,
    disk: &dyn Disk,
) -> Result<BTreeMap<&'a Path, &'a str>, Finding> {
    let mut unused: BTreeMap<_, _> =
        migrations.iter().flat_map(|migration| migration.component.patch_originals()).collect();
    for kustomization in graph.all() {
        let migrated = match migrations.iter().find(|migration| migration.kustomization.folder == kustomization.folder)
        {
            Some(migration) => kustomization.reading(&Input::parse("", migration.text.clone(), Lines::OWN)?)?,
            None => kustomization.clone(),
        };
        let named = kustomize::named_paths(&migrated, graph, disk);
        for real in named.iter().filter_map(|path| disk.real_path(&migrated.folder.join(path))) {
            unused.remove(real.as_path());
        }
    }
    Ok(unused)
}

fn free_name(folder: &Path, disk: &dyn Disk) -> String {
    let taken = disk.children(folder);
    let is_free = |path: PathBuf| !taken.contains(&path) && disk.real_path(&path).is_none();
    let numbered = (2..).map(|number| format!("{COMPONENT}-{number}"));
    let mut names = [COMPONENT.to_owned()].into_iter().chain(numbered);
    names.find(|name| is_free(folder.join(name))).unwrap_or_default()
}

/// The file at a `path` that is written in the kustomization.
fn read_original(
    kustomization: &Kustomization,
    path: &str,
    written: &Document,
    disk: &dyn Disk,
) -> Result<Original, Finding> {
    if path.contains("://") {
        let error = written.error(Rule::InvalidKustomization, "the path is a URL, which Patch does not fetch");
        return Err(error.help("download the file and name that"));
    }
    let blame = |error: Finding| error.or_at(written.location());
    let real = disk.resolve(&kustomization.file(), path).map_err(blame)?;
    let shown = disk.shown(&real);
    Ok(Original { file: disk.read(&shown).map_err(blame)?, shown, real })
}

/// The `openapi` file by whose keys kustomize merges: this kustomization's, else the nearest one beneath it.
fn schema(kustomization: &Kustomization, disk: &dyn Disk) -> Result<Option<Original>, Finding> {
    let graph = Graph::of(std::slice::from_ref(&kustomization.folder), disk);
    for layer in graph.layers(&kustomization.folder) {
        let Some(written) = layer.openapi_path() else { continue };
        if let Some(path) = written.text(&[]) {
            return read_original(layer, path, &written, disk).map(Some);
        }
    }
    Ok(None)
}
