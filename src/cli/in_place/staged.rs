//! One file's change, made ready beside its place so that a rename carries it out.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xattr::FileExt;

use crate::cli::temporary::Temporary;
use crate::diagnostics::{Finding, Location, Rule, Severity};
use crate::kustomize::FileChange;

const OWNER_ONLY: u32 = 0o600;
const AS_THE_UMASK_ALLOWS: u32 = 0o666;

const ACL: &str = "system.posix_acl_access";
/// These vouch for the old text, so they would make the kernel refuse the new one.
const SEALS: [&str; 2] = ["security.ima", "security.evm"];

/// `old` is the text that the run read, and that the file must still have.
#[derive(Clone, Copy)]
enum Change<'a> {
    Create { text: &'a str, mode: Option<u32> },
    Replace { old: &'a str, new: &'a str },
    Remove { old: &'a str },
}

pub(super) struct Staged<'a> {
    /// The path as the user knows it.
    path: &'a Path,
    /// The absolute path that is renamed to or from.
    place: PathBuf,
    change: Change<'a>,
    /// Holds the new text, or takes a removed file until the whole set is done.
    beside: Temporary,
    /// What the new file lacks of the old one.
    losses: Vec<String>,
    /// The deepest first.
    made_folders: Vec<PathBuf>,
    is_done: bool,
}

impl<'a> Staged<'a> {
    pub(super) fn new(FileChange { path, old, new, mode }: &'a FileChange) -> Result<Self> {
        let change = match (old.as_deref(), new.as_deref()) {
            (Some(old), Some(new)) => Change::Replace { old, new },
            (Some(old), None) => Change::Remove { old },
            (None, text) => Change::Create { text: text.unwrap_or_default(), mode: *mode },
        };
        let place = match change {
            Change::Replace { .. } => path.canonicalize()?,
            Change::Create { .. } | Change::Remove { .. } => in_real_folder(path)?,
        };
        let mut losses = Vec::new();
        let beside = match change {
            Change::Create { text, mode } => new_file(&place, text, mode)?,
            Change::Replace { new, .. } => replacement(&place, new, &mut losses)?,
            Change::Remove { .. } => write_beside(&place, "", OWNER_ONLY)?.1,
        };
        Ok(Self { path, place, change, beside, losses, made_folders: Vec::new(), is_done: false })
    }

    pub(super) fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub(super) fn place(&self) -> &Path {
        &self.place
    }

    pub(super) fn ensure_as_read(&self) -> Result<(), Finding> {
        let problem = match self.change {
            Change::Create { .. } if self.place.symlink_metadata().is_ok() => "it is in the way of a new file",
            Change::Replace { old, .. } | Change::Remove { old }
                if !fs::read(&self.place).is_ok_and(|now| now == old.as_bytes()) =>
            {
                "it changed after it was read"
            }
            _ => return Ok(()),
        };
        let refusal = Finding::error(Rule::FileAccess, format!("{problem}, so no file was changed"));
        Err(refusal.at(Location::of_file(&self.name())).help("run this again once nothing else is writing there"))
    }

    pub(super) fn carry_out(&mut self) -> io::Result<()> {
        match self.change {
            Change::Create { .. } => {
                let missing = self.place.ancestors().skip(1).take_while(|folder| !folder.exists());
                self.made_folders = missing.map(Path::to_owned).collect();
                self.made_folders.iter().rev().try_for_each(fs::create_dir)?;
                fs::rename(self.beside.path(), &self.place)?;
            }
            Change::Replace { .. } => fs::rename(self.beside.path(), &self.place)?,
            Change::Remove { .. } => fs::rename(&self.place, self.beside.path())?,
        }
        self.is_done = true;
        Ok(())
    }

    pub(super) fn undo(&self) -> Result<()> {
        match self.change {
            _ if !self.is_done => {}
            Change::Create { .. } => fs::remove_file(&self.place)?,
            Change::Replace { old, .. } => {
                fs::rename(replacement(&self.place, old, &mut Vec::new())?.path(), &self.place)?;
            }
            Change::Remove { .. } => fs::rename(self.beside.path(), &self.place)?,
        }
        for folder in &self.made_folders {
            drop(fs::remove_dir(folder));
        }
        Ok(())
    }

    pub(super) fn warnings(&self) -> impl Iterator<Item = Finding> {
        let warning =
            |loss| Finding::new(Severity::Warning, Rule::FileAccess, loss).at(Location::of_file(&self.name()));
        self.losses.iter().cloned().map(warning)
    }
}

/// Follows the links in those folders of `path` that exist.
fn in_real_folder(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let folder = existing_folder(&path);
    Ok(folder.canonicalize()?.join(path.strip_prefix(folder)?))
}

fn existing_folder(path: &Path) -> &Path {
    path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(path)
}

fn write_beside(place: &Path, text: &str, mode: u32) -> io::Result<(File, Temporary)> {
    let create = |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
    let (mut file, beside) = Temporary::hidden_in(existing_folder(place), create)?;
    file.write_all(text.as_bytes())?;
    Ok((file, beside))
}

fn new_file(place: &Path, text: &str, mode: Option<u32>) -> io::Result<Temporary> {
    let (file, beside) = write_beside(place, text, if mode.is_some() { OWNER_ONLY } else { AS_THE_UMASK_ALLOWS })?;
    if let Some(mode) = mode {
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    file.sync_all()?;
    Ok(beside)
}

fn replacement(place: &Path, text: &str, losses: &mut Vec<String>) -> Result<Temporary> {
    let metadata = fs::metadata(place)?;
    ensure!(metadata.is_file(), "it is not a regular file");
    // Writing through the links would leave the file half written for a moment, and would change a snapshot too.
    if metadata.nlink() > 1 {
        losses.push("it was replaced, and its other hard links keep the old text".to_owned());
    }
    let (file, beside) = write_beside(place, text, OWNER_ONLY)?;
    // The owner first, since changing it clears mode bits.
    fchown(&file, Some(metadata.uid()), Some(metadata.gid())).context("cannot keep its owner")?;
    copy_attributes(place, &file, losses)?;
    file.set_permissions(metadata.permissions())?;
    file.sync_all()?;
    Ok(beside)
}

/// Linux keeps ACLs as attributes under `system.`. Losing one could open the file to others, so that is refused.
fn copy_attributes(original: &Path, file: &File, losses: &mut Vec<String>) -> Result<()> {
    let mut names: Vec<_> = match xattr::list(original) {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(()),
        names => names.context("cannot read its extended attributes")?.collect(),
    };
    if file.list_xattr()?.any(|name| name == ACL) {
        file.remove_xattr(ACL).context("cannot keep its folder's default ACL from it")?;
    }
    names.retain(|name| !SEALS.iter().any(|seal| name == seal));
    // The ACL last, since it may take away our own right to set the others.
    names.sort_by_key(|name| name == ACL);
    for name in names {
        let copied = xattr::get(original, &name).and_then(|value| match value {
            Some(value) if file.get_xattr(&name)?.as_ref() != Some(&value) => file.set_xattr(&name, &value),
            _ => Ok(()),
        });
        match copied {
            Err(error) if !name.as_encoded_bytes().starts_with(b"system.") => {
                losses.push(format!("it lost its extended attribute {}: {error}", name.display()));
            }
            copied => copied.context("cannot keep its ACL")?,
        }
    }
    Ok(())
}
