//! The one way to change the user's files: all of a set or none, and each file whole at every moment.

mod lock;
mod staged;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result};

use self::staged::Staged;
use super::{temporary, terminal};
use crate::kustomize::ChangeSet;

/// Puts every new text on the disk first, beside its place, and then makes the changes in their order.
///
/// A replaced file keeps its owner, mode, ACL and extended attributes. The path of a new file must be free.
pub(super) fn write(changes: &ChangeSet) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let mut steps = Vec::new();
    for change in changes.iter() {
        let failure = || format!("cannot write {}, so no file was changed", change.path.display());
        steps.push(Staged::new(change).with_context(failure)?);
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
