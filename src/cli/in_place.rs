//! Replacing files so that each is whole at every moment.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Starts the name of whatever is written beside its place. The kubelet and kubeadm both skip a name with a dot first.
pub(super) const STAGED: &str = ".krm-patch-";

/// Writes every new text before it replaces any file, so that a full disk changes none. The paths are real ones.
pub(super) fn replace_all(files: &[(&Path, &str)]) -> Result<()> {
    let stage = |&(path, text): &(&Path, &str)| {
        let staged = stage(path, text)
            .with_context(|| format!("cannot write beside {}, so no file was changed", path.display()));
        staged.map(NamedTempFile::into_temp_path)
    };
    let staged: Vec<_> = files.iter().map(stage).collect::<Result<_>>()?;
    for (done, (staged, (path, _))) in staged.into_iter().zip(files).enumerate() {
        staged
            .persist(path)
            .with_context(|| format!("cannot replace {}, after replacing {done} file(s)", path.display()))?;
    }
    Ok(())
}

fn stage(path: &Path, text: &str) -> Result<NamedTempFile> {
    let metadata = fs::metadata(path)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    let mut staged = tempfile::Builder::new().prefix(STAGED).tempfile_in(path.parent().unwrap_or(path))?;
    staged.write_all(text.as_bytes())?;
    // The owner first, since changing it clears mode bits.
    fchown(staged.as_file(), Some(metadata.uid()), Some(metadata.gid())).context("cannot keep its owner")?;
    staged.as_file().set_permissions(metadata.permissions())?;
    staged.as_file().sync_all()?;
    Ok(staged)
}
