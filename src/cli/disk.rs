//! Reading files and standard input.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use super::arguments::LoadRestrictor;
use super::errors::finding_of;
use super::variables;
use crate::diagnostics::{Finding, Lines, Location, Rule};
use crate::function::Folder;
use crate::krm::Input;
use crate::limits::INPUT_BYTES;

pub(super) const STDIN: &str = "stdin";

fn read_text(name: &str, reader: io::Result<impl Read>) -> Result<String, Finding> {
    let refusal = |rule, message: String| Finding::error(rule, message).at(Location::of_file(name));
    let mut bytes = Vec::new();
    let read = reader.and_then(|reader| reader.take(INPUT_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map_err(|error| refusal(Rule::FileAccess, format!("cannot read it: {error}")))?;
    if bytes.len() > INPUT_BYTES {
        let message = format!("it is larger than the input limit of {} MiB", INPUT_BYTES >> 20);
        return Err(refusal(Rule::Limit, message).help("split it"));
    }
    bytes.shrink_to_fit();
    String::from_utf8(bytes).map_err(|error| {
        let is_utf16 = matches!(error.as_bytes(), [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
        let cause = if is_utf16 { "but UTF-16".to_owned() } else { format!("({})", error.utf8_error()) };
        refusal(Rule::InvalidYaml, format!("it is not UTF-8 text {cause}")).help("save it as UTF-8")
    })
}

pub(super) fn read_file(path: &Path) -> Result<String> {
    Ok(read_text(&path.display().to_string(), File::open(path))?)
}

pub(super) fn parse_file(path: &Path) -> Result<Input> {
    Ok(Input::parse(&path.display().to_string(), read_file(path)?, Lines::OWN)?)
}

pub(super) fn parse_stdin() -> Result<Input> {
    Ok(Input::parse(STDIN, read_text(STDIN, Ok(io::stdin().lock()))?, Lines::OWN)?)
}

/// The YAML and JSON files in and below a folder, in the order of their names. Hidden ones are not manifests.
/// A linked folder is read too, and each folder once, however many links lead to it.
pub(super) fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    let mut waiting = vec![folder.to_owned()];
    while let Some(path) = waiting.pop() {
        let extension = path.extension().unwrap_or_default();
        if path.is_dir() {
            if seen.insert(path.canonicalize()?) {
                let children = visible_children(&path).with_context(|| format!("cannot read {}", path.display()))?;
                waiting.extend(children.into_iter().rev());
            }
        } else if ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            && !is_special(&path)
        {
            files.push(path);
        }
    }
    Ok(files)
}

fn visible_children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut children = Vec::new();
    for child in fs::read_dir(folder)? {
        let child = child?;
        if !child.file_name().as_encoded_bytes().starts_with(b".") {
            children.push(child.path());
        }
    }
    children.sort();
    Ok(children)
}

/// A pipe, socket or device, whose reading might never end. A broken link is none, so that reading it says so.
fn is_special(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Such a path is not quoted in a message, since it may be a patch to a Secret.
pub(super) fn looks_like_yaml(path: &str) -> bool {
    path.contains(['\n', '{']) || path.contains(": ")
}

/// The folder that a config's paths start from, and that they may not leave.
pub(super) struct ConfigFolder {
    root: PathBuf,
    restrictor: LoadRestrictor,
}

impl ConfigFolder {
    pub(super) fn working_directory(restrictor: LoadRestrictor) -> Self {
        Self { root: PathBuf::from("."), restrictor }
    }

    pub(super) fn of_config(config: &Path, restrictor: LoadRestrictor) -> Self {
        match config.parent().filter(|parent| !parent.as_os_str().is_empty()) {
            Some(parent) => Self { root: parent.to_owned(), restrictor },
            None => Self::working_directory(restrictor),
        }
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.root.join(path).symlink_metadata().is_ok()
    }

    /// The file's real path, with every link followed.
    pub(super) fn resolve(&self, path: &str) -> Result<PathBuf> {
        let root = self.root.canonicalize().with_context(|| format!("cannot read {}", self.root.display()))?;
        let resolved = root.join(path).canonicalize();
        if resolved.is_err() && looks_like_yaml(path) {
            let refusal = Finding::error(Rule::FileAccess, "found YAML text where a file's path should be");
            bail!(refusal.help("name a file, or put a patch's text under `patch:`"));
        }
        // Whether a file outside exists is none of the config's business, so a missing one is refused alike.
        let leaves = match &resolved {
            Ok(real) => !real.starts_with(&root),
            Err(_) => {
                Path::new(path).components().any(|step| matches!(step, Component::ParentDir | Component::RootDir))
            }
        };
        if leaves && self.restrictor == LoadRestrictor::RootOnly {
            let refusal = Finding::error(Rule::LoadRestrictor, format!("{path} is not a file inside {}", self.shown()));
            bail!(refusal.help(format!(
                "move it there, pass --load-restrictor none, or for a plugin set {}=none",
                variables::LOAD_RESTRICTOR
            )));
        }
        Ok(resolved.map_err(|error| {
            Finding::error(Rule::FileAccess, format!("cannot read {path} in {}: {error}", self.shown()))
                .help("correct the path, or in a container mount it there")
        })?)
    }

    fn shown(&self) -> String {
        if self.root == Path::new(".") { "the working directory".to_owned() } else { self.root.display().to_string() }
    }

    fn files_under(&self, path: &str) -> Result<Vec<String>> {
        let folder = self.resolve(path)?;
        let no_folder = Finding::error(Rule::FileAccess, format!("{path} is not a folder"));
        ensure!(folder.is_dir(), no_folder.help("name the folder that holds the files"));
        let mut files = Vec::new();
        for entry in WalkDir::new(&folder).sort_by_file_name() {
            let entry = entry?;
            if !entry.file_type().is_dir() && !is_special(entry.path()) {
                files.push(Path::new(path).join(entry.path().strip_prefix(&folder)?).display().to_string());
            }
        }
        Ok(files)
    }
}

impl Folder for ConfigFolder {
    fn read(&self, path: &str) -> Result<String, Finding> {
        read_text(&self.name_of(path), File::open(self.resolve(path).map_err(finding_of)?))
    }

    fn list(&self, path: &str) -> Result<Vec<String>, Finding> {
        self.files_under(path).map_err(finding_of)
    }

    fn name_of(&self, path: &str) -> String {
        let joined = self.root.join(path);
        let steps = joined.components().filter(|step| *step != Component::CurDir);
        steps.collect::<PathBuf>().display().to_string()
    }
}
