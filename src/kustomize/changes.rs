//! Changes to files that are not yet written.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::Disk;

/// Files to create, replace and remove, in the order in which that is to happen.
///
/// A path has one change. If it is changed again, the change keeps its place and its `old` text.
#[derive(Clone, Default)]
pub(crate) struct ChangeSet(IndexMap<PathBuf, FileChange>);

#[derive(Clone)]
pub(crate) struct FileChange {
    pub(crate) path: PathBuf,
    /// The text that was read, which the file must still have when it is written. `None` for a new file.
    pub(crate) old: Option<String>,
    /// `None` if the file is removed.
    pub(crate) new: Option<String>,
    /// A new file's permission bits. Without them, the umask decides.
    pub(crate) mode: Option<u32>,
}

impl ChangeSet {
    /// Adds a file, and the folders above it.
    pub(crate) fn create(&mut self, path: &Path, text: &str, mode: Option<u32>) {
        self.add(FileChange { path: path.to_owned(), old: None, new: Some(text.to_owned()), mode });
    }

    /// Changes a file's text. If the path is a link, the file that it leads to is changed.
    pub(crate) fn replace(&mut self, path: &Path, old: &str, new: &str) {
        self.add(FileChange {
            path: path.to_owned(),
            old: Some(old.to_owned()),
            new: Some(new.to_owned()),
            mode: None,
        });
    }

    /// Removes a file. If the path is a link, only the link goes.
    pub(crate) fn remove(&mut self, path: &Path, old: &str) {
        self.add(FileChange { path: path.to_owned(), old: Some(old.to_owned()), new: None, mode: None });
    }

    /// Replaces the file if `disk` has it, and else creates it.
    pub(crate) fn set(&mut self, path: &Path, new: &str, disk: &dyn Disk) {
        match disk.read(path) {
            Ok(old) => self.replace(path, &old.text, new),
            Err(_) => self.create(path, new, None),
        }
    }

    /// Adds changes that come after these.
    pub(crate) fn extend(&mut self, later: Self) {
        later.0.into_values().for_each(|change| self.add(change));
    }

    fn add(&mut self, mut change: FileChange) {
        if let Some(earlier) = self.0.get(&change.path) {
            change.old.clone_from(&earlier.old);
            change.mode = change.mode.or(earlier.mode);
        }
        if change.old == change.new {
            self.0.shift_remove(&change.path);
        } else {
            self.0.insert(change.path.clone(), change);
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &FileChange> {
        self.0.values()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changes_twice_has_one_change_from_its_first_text_to_its_last() {
        let mut changes = ChangeSet::default();
        changes.replace(Path::new("edited"), "1", "2");
        changes.create(Path::new("new"), "1", Some(0o600));
        changes.replace(Path::new("restored"), "1", "2");

        changes.replace(Path::new("new"), "1", "2");
        changes.replace(Path::new("edited"), "2", "3");
        changes.replace(Path::new("restored"), "2", "1");

        let listed: Vec<_> = changes
            .iter()
            .map(|it| (it.path.to_str().unwrap(), it.old.as_deref(), it.new.as_deref(), it.mode))
            .collect();
        assert_eq!(listed, [("edited", Some("1"), Some("3"), None), ("new", None, Some("2"), Some(0o600))]);
    }
}
