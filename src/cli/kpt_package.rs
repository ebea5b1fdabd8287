//! The package whose pipeline `kpt fn render` is running. kpt starts a function in the user's folder, not in that one.

use std::path::{Path, PathBuf};

use super::arguments::LoadRestrictor;
use super::disk;
use super::disk::ConfigFolder;
use crate::diagnostics::Finding;
use crate::function::Folder;
use crate::krm::{Document, Resources};

const KPTFILE: &str = "Kptfile";

/// A config's files: those of its package, and else those where kpt was started.
pub(super) struct PackageFolder {
    package: Option<PathBuf>,
    /// None in a container.
    on_disk: Option<ConfigFolder>,
    started_in: ConfigFolder,
}

impl PackageFolder {
    pub(super) fn new(config: Option<&Document>, items: &Resources, restrictor: LoadRestrictor) -> Self {
        let package = config.and_then(|config| package_of(config, items));
        // Anyone can write kpt's annotation into a config, so it must not open just any folder to it.
        let on_disk = package.as_deref().filter(|package| package.join(KPTFILE).is_file());
        let on_disk = on_disk.map(|package| ConfigFolder::of_config(&from_here(package).join(KPTFILE), restrictor));
        Self { package, on_disk, started_in: ConfigFolder::working_directory(restrictor) }
    }

    fn holder_of(&self, path: &str) -> &ConfigFolder {
        match &self.on_disk {
            Some(package) if package.has(path) || !self.started_in.has(path) => package,
            _ => &self.started_in,
        }
    }
}

impl Folder for PackageFolder {
    fn read(&self, path: &str) -> Result<String, Finding> {
        self.holder_of(path).read(path)
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Finding> {
        self.holder_of(path).list(path)
    }

    fn name_of(&self, path: &str) -> String {
        self.holder_of(path).name_of(path)
    }

    fn package(&self) -> Option<&Path> {
        self.package.as_deref()
    }
}

fn package_of(config: &Document, items: &Resources) -> Option<PathBuf> {
    let mut packages = items.iter().filter_map(|(_, item)| item.document().kpt_package());
    if let Some(own) = config.kpt_package() {
        let has_items = items.iter().next().is_some();
        return (!has_items || packages.any(|package| package.starts_with(own))).then(|| own.to_owned());
    }
    // A Kptfile's `configMap` comes without annotations. The items are those of its package and of the ones below,
    // and selectors may have left only the latter.
    let mut above_all = packages.next()?;
    for package in packages {
        above_all = above_all.ancestors().find(|folder| package.starts_with(folder))?;
    }
    Some(above_all.ancestors().find(|folder| lists_config_map(folder, config)).unwrap_or(above_all).to_owned())
}

fn lists_config_map(package: &Path, config: &Document) -> bool {
    let kptfile = disk::parse_file(&package.join(KPTFILE)).ok().and_then(|file| file.documents().next());
    let Some(pipeline) = kptfile.and_then(|kptfile| kptfile.get("pipeline")) else { return false };
    let functions = [pipeline.elements_of("mutators"), pipeline.elements_of("validators")].concat();
    let wanted = config.get("data").map(|data| sorted_entries(&data));
    functions.iter().any(|function| function.get("configMap").map(|data| sorted_entries(&data)) == wanted)
}

/// As text, since kpt makes a string of each value.
fn sorted_entries(map: &Document) -> Vec<(String, String)> {
    let entries =
        map.node().entries().map(|(key, value)| (key.to_owned(), value.scalar().unwrap_or_default().to_owned()));
    let mut entries: Vec<_> = entries.collect();
    entries.sort();
    entries
}

/// For messages, which name a file by its path from the working directory.
fn from_here(folder: &Path) -> &Path {
    std::env::current_dir().ok().and_then(|here| folder.strip_prefix(here).ok()).unwrap_or(folder)
}
