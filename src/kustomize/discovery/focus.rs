//! Which builds the search needs, if only the deployments of one folder are asked for.
//!
//! A checkout may have many builds that hold objects, and some fetch remote bases. The objects of a build that is passed
//! over are still read from their files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::origin::ObjectOrigins;
use crate::kustomize::{Kustomization, field};

/// With one of these keys, a layer may change an object's `path` without stating it.
const INDIRECT_KEYS: [&str; 3] = ["replacements", "transformers", "vars"];

/// The folder that was asked for, and those whose builds may hold its objects, or their parents.
pub(super) struct Focus(HashSet<PathBuf>);

/// What an object deploys, as far as its own file tells.
pub(super) enum Destination {
    /// A real path.
    Folder(PathBuf),
    /// A variable or a generator decides.
    Open,
}

impl Focus {
    pub(super) fn on(folder: &Path) -> Self {
        Self(HashSet::from([folder.to_owned()]))
    }

    pub(super) fn size(&self) -> usize {
        self.0.len()
    }

    /// Whether an object in the build of `holder` may deploy a folder in focus. If so, `holder` comes into focus too.
    pub(super) fn admits(
        &mut self,
        holder: &Path,
        destinations: &[Destination],
        layers: &[&Kustomization],
        origins: &ObjectOrigins,
    ) -> bool {
        let is_in_focus = |destination: &Destination| match destination {
            Destination::Folder(folder) => self.0.contains(folder),
            Destination::Open => true,
        };
        let mut names = self.0.iter().filter_map(|folder| folder.file_name()?.to_str());
        let is_needed = destinations.iter().any(is_in_focus)
            || names.any(|name| origins.has_patch_with(name))
            || layers.iter().any(|layer| INDIRECT_KEYS.iter().any(|key| field(&layer.root, key).is_some()));
        if is_needed {
            self.0.insert(holder.to_owned());
        }
        is_needed
    }
}
