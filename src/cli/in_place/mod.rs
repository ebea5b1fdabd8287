//! The one way to change the user's files: all of a set or none, and each file whole at every moment.

mod lock;
mod staged;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::staged::Staged;
use super::{temporary, terminal};
use crate::kustomize::{ChangeSet, FileChange};

pub(super) fn write(changes: &ChangeSet) -> Result<()> {
    let mut files = FileChanges::default();
    for FileChange { path, old, new, mode } in changes.iter() {
        match (old, new) {
            (None, Some(new)) => files.create(path, new, *mode),
            (Some(old), Some(new)) => files.replace(path, old, new),
            (Some(old), None) => files.remove(path, old),
            (None, None) => {}
        }
    }
    files.apply()
}

/// Files to create, replace and remove. Nothing touches the disk before `apply`.
#[derive(Default)]
pub(super) struct FileChanges<'a>(Vec<(PathBuf, Change<'a>)>);

/// `old` is the text that the run read, and that the file must still have.
#[derive(Clone, Copy)]
enum Change<'a> {
    Create { text: &'a str, mode: Option<u32> },
    Replace { old: &'a str, new: &'a str },
    Remove { old: &'a str },
}

impl<'a> FileChanges<'a> {
    /// Makes the folders above it too. The path must be free. Without a `mode`, the umask decides.
    pub(super) fn create(&mut self, path: &Path, text: &'a str, mode: Option<u32>) {
        self.0.push((path.to_owned(), Change::Create { text, mode }));
    }

    /// Follows a link. The file keeps its owner, mode, ACL and extended attributes.
    pub(super) fn replace(&mut self, path: &Path, old: &'a str, new: &'a str) {
        if old != new {
            self.0.push((path.to_owned(), Change::Replace { old, new }));
        }
    }

    /// Removes a link itself, not what it leads to.
    pub(super) fn remove(&mut self, path: &Path, old: &'a str) {
        self.0.push((path.to_owned(), Change::Remove { old }));
    }

    /// Has every new text on the disk first, then makes the changes in the order in which they were given.
    pub(super) fn apply(self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let mut steps = Vec::new();
        for (path, change) in &self.0 {
            let staged = Staged::new(path, *change);
            steps.push(staged.with_context(|| format!("cannot write {}, so no file was changed", path.display()))?);
        }
        let _lock = lock::folders_of(steps.iter().map(Staged::place));
        for step in &steps {
            step.ensure_as_read()?;
        }
        temporary::uninterrupted(|| carry_out(&mut steps))?;
        terminal::note_files_changed();
        steps.iter().flat_map(Staged::warnings).for_each(terminal::warn);
        Ok(())
    }
}

fn carry_out(steps: &mut [Staged<'_>]) -> Result<()> {
    let Some((failed, error)) =
        steps.iter_mut().enumerate().find_map(|(index, step)| Some((index, step.carry_out().err()?)))
    else {
        return Ok(());
    };
    let mut stuck = Vec::new();
    for step in steps[..=failed].iter().rev() {
        if step.undo().is_err() {
            stuck.push(step.name());
        }
    }
    let name = steps[failed].name();
    Err(error).context(if stuck.is_empty() {
        format!("cannot change {name}, so no file was changed")
    } else {
        format!("cannot change {name}, nor undo the change to {}", stuck.join(", "))
    })
}
