//! The user's files as they were at the merge base of a git reference and HEAD.
//!
//! Only the files that have changed since are checked out, into a temporary folder. All others are read where they are, so a
//! file that git ignores is there on both sides.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::git::{Git, checkout_of, paths_in};
use super::real_folders::RealFolders;
use super::temporary::Temporary;
use super::user_files::UserFiles;
use crate::diagnostics::{Finding, Location, Rule};
use crate::kustomize::{Disk, EarlierFiles, File, Storage};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

const ABSENT_MODE: &str = "000000";
const SUBMODULE_MODE: &str = "160000";

const FETCH_HISTORY: &str = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`";

pub(super) struct MergeBase<'a> {
    now: &'a UserFiles,
    /// Holds each restored file at its own real path.
    temporary: Temporary,
    /// The real paths of the files that were checked out, and of the folders above them.
    restored: HashSet<PathBuf>,
    /// The real paths of the files and folders that are new.
    added: HashSet<PathBuf>,
    changed: BTreeSet<PathBuf>,
    real_folders: RealFolders,
}

impl<'a> MergeBase<'a> {
    /// `paths` are those that the user named. They must be in one checkout.
    pub(super) fn of(reference: &str, paths: &[PathBuf], now: &'a UserFiles) -> Result<Self> {
        let checkout = common_checkout(paths)?;
        let commit = merge_base(&checkout, reference)?;
        let temporary = Temporary::private_folder().context("cannot write to a temporary folder")?;
        let mut base = Self {
            now,
            temporary,
            restored: HashSet::new(),
            added: HashSet::new(),
            changed: BTreeSet::new(),
            real_folders: RealFolders::default(),
        };
        base.restore(&checkout, &commit)?;
        Ok(base)
    }

    pub(super) fn files(&self) -> EarlierFiles<'_> {
        EarlierFiles { disk: self, changed: &self.changed }
    }

    /// Notes how a checkout and its submodules differ from a commit.
    fn restore(&mut self, checkout: &Path, commit: &str) -> Result<()> {
        let unreadable = |why: String| {
            let message = format!("git cannot read {} at {commit:.12}: {why}", self.now.shown(checkout).display());
            Finding::error(Rule::FileAccess, message).help("fetch that commit with all its files")
        };
        let git = |arguments: &[&str]| Git::new(checkout, arguments);
        let mut added =
            paths_in(&git(&["ls-files", "-z", "--others", "--exclude-standard"]).run()?.map_err(unreadable)?);
        let (mut edited, mut submodules) = (Vec::new(), Vec::new());
        // Unlike `git diff`, this never refreshes the index. It also lists the files that were only touched.
        let listing = git(&["diff-index", "--raw", "-z", "--no-renames", commit, "--"]).run()?.map_err(unreadable)?;
        for record in paths_in(&listing).chunks_exact(2) {
            let (header, path) = (record[0].to_string_lossy(), record[1].clone());
            match header.trim_start_matches(':').split(' ').collect::<Vec<_>>().as_slice() {
                [ABSENT_MODE, ..] => added.push(path),
                [SUBMODULE_MODE, _, earlier, ..] => submodules.push((checkout.join(path), (*earlier).to_owned())),
                _ => edited.push(path),
            }
        }
        let folders = paths_in(&git(&["ls-tree", "-r", "-d", "-z", "--name-only", commit]).run()?.map_err(unreadable)?);
        self.check_out(checkout, commit, &edited)?.map_err(unreadable)?;

        let known: HashSet<&Path> =
            folders.iter().chain(&edited).map(PathBuf::as_path).chain([Path::new("")]).collect();
        for path in &added {
            let new_steps = path.ancestors().take_while(|step| !known.contains(step));
            self.added.extend(new_steps.map(|step| checkout.join(step)));
            self.changed.insert(checkout.join(path));
        }
        for real in edited.iter().map(|path| checkout.join(path)) {
            if !have_same_content(&real, &self.copy_of(&real)) {
                self.restored.extend(real.ancestors().map(Path::to_owned));
                self.changed.insert(real);
            }
        }
        for (submodule, earlier) in submodules.iter().filter(|(submodule, _)| submodule.join(".git").exists()) {
            self.restore(submodule, earlier)?;
        }
        Ok(())
    }

    /// Goes through an index of its own, so that line endings, links and modes come out as in the working tree.
    fn check_out(&self, checkout: &Path, commit: &str, paths: &[PathBuf]) -> Result<Result<Vec<u8>, String>> {
        let index = self.temporary.path().join("index");
        let read = Git::new(checkout, &["read-tree", commit]).with_index(&index).run()?;
        if read.is_err() {
            return Ok(read);
        }
        let git = Git::new(checkout, &["checkout-index", "--force", "-z", "--stdin", "--prefix"]);
        git.arg(self.copy_of(checkout).join("")).with_index(&index).with_paths(paths)?.run()
    }

    fn copy_of(&self, real: &Path) -> PathBuf {
        self.temporary.path().join("files").join(real.strip_prefix("/").unwrap_or(real))
    }

    /// Where a file or folder is kept, if it was there. Only the last step of `path` may be a link.
    fn stored(&self, path: &Path) -> Option<PathBuf> {
        if self.restored.contains(path) {
            return Some(self.copy_of(path));
        }
        (!self.added.contains(path)).then(|| path.to_owned())
    }

    fn followed(&self, start: PathBuf, path: &Path, links_left: &mut usize) -> Option<PathBuf> {
        let mut real = start;
        for step in path.components() {
            match step {
                Component::CurDir => {}
                Component::ParentDir => drop(real.pop()),
                step => {
                    let next = real.join(step);
                    let stored = self.stored(&next)?;
                    real = if stored.symlink_metadata().ok()?.is_symlink() {
                        *links_left = links_left.checked_sub(1)?;
                        self.followed(real, &fs::read_link(stored).ok()?, links_left)?
                    } else {
                        next
                    };
                }
            }
        }
        Some(real)
    }

    fn stored_through_links(&self, path: &Path) -> Option<PathBuf> {
        self.stored(&self.real_path(path)?)
    }
}

impl Disk for MergeBase<'_> {
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let mut links_left = MOST_LINKS;
        if let Some((parent, name)) = RealFolders::split(path) {
            return self.followed(self.real_folders.get(parent, self)?, Path::new(name), &mut links_left);
        }
        let start = if path.is_absolute() { PathBuf::new() } else { std::env::current_dir().ok()? };
        self.followed(start, path, &mut links_left).filter(|_| !path.as_os_str().is_empty())
    }

    fn shown(&self, real: &Path) -> PathBuf {
        self.now.shown(real)
    }

    fn resolve(&self, named_in: &Path, path: &str) -> Result<PathBuf, Finding> {
        self.real_path_beside(named_in, path).map_or_else(|| self.now.resolve(named_in, path), Ok)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.stored_through_links(path).is_some_and(|stored| stored.is_dir())
    }

    fn is_file(&self, path: &Path) -> bool {
        self.stored_through_links(path).is_some_and(|stored| stored.is_file())
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let Some(real) = self.real_path(folder) else { return Vec::new() };
        let both = self.now.children(&real).into_iter().chain(self.now.children(&self.copy_of(&real)));
        let names: BTreeSet<_> = both.filter_map(|child| Some(child.file_name()?.to_owned())).collect();
        names.iter().filter(|name| self.stored(&real.join(name)).is_some()).map(|name| folder.join(name)).collect()
    }

    fn read(&self, path: &Path) -> Result<File, Finding> {
        let missing = || Finding::error(Rule::FileAccess, "it was not there at the merge base");
        let read = self.stored_through_links(path).ok_or_else(missing).and_then(|stored| self.now.read(&stored));
        read.map_err(|error| error.at(Location::of_path(path)))
    }

    fn storage(&self, real: &Path) -> Storage {
        let mut from_here = self.changed.range(real.to_owned()..);
        if self.is_folder(real) && from_here.next().is_some_and(|changed| changed.starts_with(real)) {
            return Storage::Scattered;
        }
        Storage::At(self.stored(real).unwrap_or_else(|| real.to_owned()))
    }
}

/// The real path of the checkout that holds all the paths.
fn common_checkout(paths: &[PathBuf]) -> Result<PathBuf> {
    let mut checkouts = BTreeSet::new();
    for path in paths {
        let real = path.canonicalize().map_err(|_| {
            Finding::error(Rule::Usage, format!("{} is not a folder", path.display()))
                .help("name one that holds kustomizations")
        })?;
        let Some(checkout) = checkout_of(&real) else {
            let message = format!("{} is in no git checkout, so there is nothing to compare it with", path.display());
            bail!(Finding::error(Rule::Usage, message).help("run this in a clone of the repository"));
        };
        checkouts.insert(checkout.to_owned());
    }
    match checkouts.pop_first() {
        Some(only) if checkouts.is_empty() => Ok(only),
        _ => {
            bail!(Finding::error(Rule::Usage, "the paths are in several git checkouts").help("run this once for each"))
        }
    }
}

fn merge_base(checkout: &Path, reference: &str) -> Result<String> {
    let git = |arguments: &[&str]| Git::new(checkout, arguments);
    let shallowness = git(&["rev-parse", "--is-shallow-repository"]).run()?;
    let shallowness =
        shallowness.map_err(|why| Finding::error(Rule::Usage, format!("git cannot read the checkout: {why}")))?;
    let is_shallow = shallowness.starts_with(b"true");

    let commit = git(&["rev-parse", "--verify", "--quiet", "--end-of-options"]).arg(format!("{reference}^{{commit}}"));
    let Some(commit) = commit.line()? else {
        bail!(if is_shallow {
            Finding::error(Rule::Usage, format!("{reference} names no commit in this shallow clone"))
                .help(FETCH_HISTORY)
        } else {
            let error = Finding::error(Rule::Usage, format!("{reference} names no commit"));
            error.help("name a branch, a tag or a commit, such as origin/main, and fetch it if it is not here")
        });
    };
    match git(&["merge-base", &commit, "HEAD"]).line()? {
        Some(base) => Ok(base),
        None if is_shallow => {
            let message = format!("this shallow clone lacks the commit at which HEAD left {reference}");
            bail!(Finding::error(Rule::Usage, message).help(FETCH_HISTORY))
        }
        None => {
            let error = Finding::error(Rule::Usage, format!("{reference} and HEAD have no commit in common"));
            bail!(error.help("name the branch that this one was made from"))
        }
    }
}

fn have_same_content(one: &Path, other: &Path) -> bool {
    let content = |path: &Path| match fs::read_link(path) {
        Ok(target) => Some((true, target.as_os_str().as_bytes().to_vec())),
        Err(_) => path.is_file().then(|| fs::read(path).ok())?.map(|bytes| (false, bytes)),
    };
    content(one) == content(other)
}
