//! The files that a config names: among kpt's items first, then in its folder.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostics::{Finding, Lines};
use crate::krm::{Document, Input, ResourceId, Resources};

/// The folder that a config's paths are relative to. An error names the path.
pub(crate) trait Folder: Sync {
    fn read(&self, path: &str) -> Result<String, Finding>;

    /// The files under a folder, depth first and in byte order of their names, as paths that `read` takes.
    fn list(&self, path: &str) -> Result<Vec<String>, Finding>;

    /// What messages call a file: its path from the working directory.
    fn name_of(&self, path: &str) -> String {
        path.to_owned()
    }

    /// The absolute path of the config's own package, under `kpt fn render`.
    fn package(&self) -> Option<&Path> {
        None
    }
}

#[derive(Clone)]
pub(crate) struct Files<'a> {
    folder: &'a dyn Folder,
    items: &'a Resources,
    /// Where in `folder` the paths start. It is empty but for a Pipeline's step that has a file of its own.
    start: PathBuf,
    /// The paths in `folder` of the files that were read as parts of the config.
    parts: Arc<Mutex<Vec<String>>>,
}

/// What to make of a file whose last line has no line break. It matters to a `|` string that ends there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LastLine {
    /// As kubectl does.
    End,
    /// As kustomize does.
    LeaveOpen,
}

impl<'a> Files<'a> {
    pub(crate) fn new(folder: &'a dyn Folder, items: &'a Resources) -> Self {
        Self { folder, items, start: PathBuf::new(), parts: Arc::default() }
    }

    /// The files that a config in the file `path` names.
    pub(crate) fn beside(&self, path: &str) -> Self {
        let start = self.start.join(Path::new(path).parent().unwrap_or(Path::new("")));
        Self { start, ..self.clone() }
    }

    fn in_folder(&self, path: &str) -> String {
        self.start.join(path).to_string_lossy().into_owned()
    }

    /// The documents of a file. `named_by` is the place in the config that has the path.
    pub(crate) fn read(&self, path: &str, named_by: &Document, last_line: LastLine) -> Result<Vec<Document>, Finding> {
        let path = self.in_folder(path);
        let items = self.items_at(&path);
        if !items.is_empty() {
            return Ok(items.into_iter().map(|id| self.items[id].as_written()).collect());
        }
        let mut text = self.folder.read(&path).map_err(|error| error.or_at(named_by.location()))?;
        if last_line == LastLine::End && !text.ends_with('\n') {
            text.push('\n');
        }
        let input = Input::parse(&self.folder.name_of(&path), text, Lines::OWN)?.named_by(named_by);
        let has_selector = self.items.iter().next().is_some_and(|(_, item)| item.document().is_selected_by_kpt());
        Ok(if has_selector { input.unselected() } else { input }.documents().collect())
    }

    /// As `read`, for a file that is part of the config, as a patch is. It is never a target, even among the inputs.
    pub(crate) fn read_part(
        &self,
        path: &str,
        named_by: &Document,
        last_line: LastLine,
    ) -> Result<Vec<Document>, Finding> {
        self.parts.lock().unwrap_or_else(PoisonError::into_inner).push(self.in_folder(path));
        self.read(path, named_by, last_line)
    }

    /// The text of a file, unless kpt passed it as items.
    pub(crate) fn text_on_disk(&self, path: &str) -> Option<String> {
        let path = self.in_folder(path);
        self.items_at(&path).is_empty().then(|| self.folder.read(&path).ok()).flatten()
    }

    /// The paths that `read_part` was given, and the items that they led to.
    pub(crate) fn parts_of_config(&self) -> (Vec<String>, Vec<ResourceId>) {
        let paths = self.parts.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let items = paths.iter().flat_map(|path| self.items_at(path)).collect();
        (paths, items)
    }

    /// The files under a folder, in the order of `Folder::list`, as paths that `read` takes.
    pub(crate) fn list(&self, path: &str, named_by: &Document) -> Result<Vec<String>, Finding> {
        let names = self.names_under(&self.in_folder(path)).map_err(|error| error.or_at(named_by.location()))?;
        Ok(names.iter().map(|name| Path::new(path).join(name).to_string_lossy().into_owned()).collect())
    }

    /// The files' paths from `folder` itself. kpt may pass some as items and ignore the others.
    fn names_under(&self, folder: &str) -> Result<BTreeSet<PathBuf>, Finding> {
        let below = |file: &str, folder: &str| Some(Path::new(file).strip_prefix(folder).ok()?.to_owned());
        let in_package = package_path(folder);
        let files: BTreeSet<&str> = self.items.package_paths().collect();
        let items = files.into_iter().flat_map(|file| self.items.in_package_file(file));
        let items = items.filter_map(|id| below(self.path_of_item(id)?.to_str()?, in_package.as_ref()?));
        let mut names: BTreeSet<PathBuf> = items.collect();
        match self.folder.list(folder) {
            Ok(on_disk) => names.extend(on_disk.iter().filter_map(|file| below(file, folder))),
            Err(error) if names.is_empty() => return Err(error),
            Err(_) => {}
        }
        Ok(names)
    }

    fn items_at(&self, path: &str) -> Vec<ResourceId> {
        let Some(path) = package_path(path) else { return Vec::new() };
        // A subpackage's item knows only the end of the path.
        let ends = path.match_indices('/').filter_map(|(slash, _)| path.get(slash + 1..)).chain([path.as_str()]);
        let namesakes = ends.flat_map(|end| self.items.in_package_file(end));
        namesakes.filter(|id| self.path_of_item(*id).is_some_and(|found| found == Path::new(&path))).collect()
    }

    /// The path of an item's file from the config's own package.
    fn path_of_item(&self, id: ResourceId) -> Option<PathBuf> {
        let item = &self.items[id];
        let subpackage = match (item.document().kpt_package(), self.folder.package()) {
            (Some(its), Some(own)) => its.strip_prefix(own).ok()?,
            _ => Path::new(""),
        };
        Some(subpackage.join(item.package_path()?))
    }
}

/// A path as kpt's annotations spell it, unless it leaves the package.
fn package_path(path: &str) -> Option<String> {
    let mut names = Vec::new();
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) => names.push(name.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => drop(names.pop()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(names.join("/"))
}
