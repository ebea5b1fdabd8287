//! The files that a config names: among kpt's items first, then in its folder.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use crate::krm::{Document, Finding, Input, Lines, ResourceId, Resources};

/// The folder that a config's paths are relative to. An error is a whole message, which names the path.
pub(crate) trait Folder {
    fn read(&self, path: &str) -> Result<String, String>;

    /// The files under a folder, depth first and in byte order of their names, as paths that `read` takes.
    fn list(&self, path: &str) -> Result<Vec<String>, String>;
}

pub(crate) struct Files<'a> {
    folder: &'a dyn Folder,
    items: &'a mut Resources,
    /// The paths of the patch files that were read from the folder.
    pub(crate) patches_read: Vec<String>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(folder: &'a dyn Folder, items: &'a mut Resources) -> Self {
        Self { folder, items, patches_read: Vec::new() }
    }

    /// The documents of a file. `named_by` is the place in the config that has the path.
    pub(super) fn read(&self, path: &str, named_by: &Document) -> Result<Vec<Document>, Finding> {
        let items = self.items_at(path);
        if !items.is_empty() {
            return Ok(items.into_iter().map(|id| self.items[id].as_written()).collect());
        }
        let text = self.folder.read(path).map_err(|message| named_by.error(message))?;
        Ok(Input::parse(path, text, Lines::OWN)?.documents().collect())
    }

    /// As `read`, for a file that is never a target even if it is among the inputs.
    pub(super) fn read_patch(&mut self, path: &str, named_by: &Document) -> Result<Vec<Document>, Finding> {
        let items = self.items_at(path);
        if items.is_empty() {
            self.patches_read.push(path.to_owned());
        }
        items.into_iter().for_each(|id| self.items.set_apart(id));
        self.read(path, named_by)
    }

    /// The files under a folder, in the order of `Folder::list`.
    pub(super) fn list(&self, path: &str, named_by: &Document) -> Result<Vec<String>, Finding> {
        let inside = package_path(path);
        let is_inside = |file: &&str| inside.as_ref().is_some_and(|folder| Path::new(file).starts_with(folder));
        let items: BTreeSet<&Path> = self.items.package_paths().filter(is_inside).map(Path::new).collect();
        if items.is_empty() {
            return self.folder.list(path).map_err(|message| named_by.error(message));
        }
        Ok(items.into_iter().map(|file| file.to_string_lossy().into_owned()).collect())
    }

    fn items_at(&self, path: &str) -> Vec<ResourceId> {
        package_path(path).map(|path| self.items.in_package_file(&path)).unwrap_or_default()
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
