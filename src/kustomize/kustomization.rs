//! A kustomization file, read as kustomize reads it: with its keys in any case.

use std::path::{Path, PathBuf};

use super::keys::{field, spellings};
use super::{Disk, JSON_6902, PATCH_LISTS, PatchEntry};
use crate::diagnostics::{Finding, Lines, Location, Rule};
use crate::krm::{Document, Input};

pub(crate) const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub(crate) fn is_named_as_kustomization(file: &str) -> bool {
    FILE_NAMES.iter().any(|name| Path::new(file).ends_with(name))
}

/// The names under which the folder has a kustomization.
pub(crate) fn file_names_in(folder: &Path, disk: &dyn Disk) -> impl Iterator<Item = &'static str> {
    FILE_NAMES.into_iter().filter(|name| disk.is_file(&folder.join(name)))
}

/// The real path of a folder's kustomization file, or of the one that it would be given.
pub(super) fn file_in(folder: &Path, disk: &dyn Disk) -> PathBuf {
    folder.join(file_names_in(folder, disk).next().unwrap_or(FILE_NAMES[0]))
}

/// Where a finding about the whole kustomization in a real folder stands.
pub(crate) fn location_of(folder: &Path, disk: &dyn Disk) -> Location {
    Location::new(disk.shown(&file_in(folder, disk)).to_string_lossy().into(), Lines::OWN, 1)
}

/// The lists of plugins' configs.
pub(super) const PLUGIN_LISTS: [&str; 3] = ["generators", "transformers", "validators"];

/// A Kustomization or a Component.
#[derive(Clone)]
pub(crate) struct Kustomization {
    /// The real path of its folder.
    pub(crate) folder: PathBuf,
    /// Its folder, as messages name it.
    pub(crate) shown: PathBuf,
    pub(crate) file_name: &'static str,
    pub(crate) root: Document,
}

impl Kustomization {
    /// Reads a folder's kustomization. A fault in one of its lists is reported only when that list is asked for.
    pub(crate) fn read(shown: &Path, disk: &dyn Disk) -> Result<Self, Finding> {
        let folder =
            disk.real_folder(shown).map_err(|error| error.help("name the one that holds the kustomization"))?;
        let file_name = file_name_in(shown, disk)?;
        let file = shown.join(file_name);
        let input = Input::parse(&file.display().to_string(), disk.read(&file)?.text, Lines::OWN)?;
        Ok(Self { folder, shown: shown.to_owned(), file_name, root: root_of(&input)? })
    }

    /// This kustomization, if its file had another text.
    pub(crate) fn reading(&self, input: &Input) -> Result<Self, Finding> {
        Ok(Self { root: root_of(input)?, ..self.clone() })
    }

    /// The path of its file, as messages name it.
    pub(crate) fn file(&self) -> PathBuf {
        self.shown.join(self.file_name)
    }

    /// The path of its file in its real folder. The file itself may be a link.
    pub(crate) fn absolute_file(&self) -> PathBuf {
        self.folder.join(self.file_name)
    }

    pub(crate) fn text(&self) -> &str {
        self.root.input().source().text()
    }

    pub(crate) fn is_component(&self) -> bool {
        field(&self.root, "kind").is_some_and(|kind| kind.text(&[]) == Some("Component"))
    }

    pub(crate) fn has_json_6902(&self) -> bool {
        field(&self.root, JSON_6902).is_some_and(|list| list.elements().next().is_some())
    }

    pub(crate) fn openapi_path(&self) -> Option<Document> {
        field(&field(&self.root, "openapi")?, "path")
    }

    pub(super) fn chart_home(&self) -> Option<String> {
        let written = field(&field(&self.root, "helmGlobals")?, "chartHome")?;
        written.text(&[]).filter(|path| !path.is_empty()).map(str::to_owned)
    }

    /// The elements of a list, such as `components` or `transformers`.
    pub(crate) fn list(&self, key: &str) -> Result<Vec<Document>, Finding> {
        if spellings(&self.root, key).count() > 1 {
            let message = format!("{} has {key} twice, and kustomize ignores one", self.root.input().name());
            return Err(Finding::error(Rule::InvalidKustomization, message).help("join the two lists"));
        }
        let Some(list) = field(&self.root, key) else { return Ok(Vec::new()) };
        if !list.node().is_list() {
            let error = list.error(Rule::InvalidKustomization, format!("{key} is no list"));
            return Err(error.help("start each entry with `- `"));
        }
        Ok(list.elements().collect())
    }

    /// The entries of `PATCH_LISTS`, in the order in which kustomize applies them.
    pub(crate) fn patches(&self) -> Result<Vec<PatchEntry>, Finding> {
        let mut entries = Vec::new();
        for (key, read) in PATCH_LISTS {
            for written in self.list(key)? {
                entries.push(read(&written)?);
            }
        }
        Ok(entries)
    }

    /// The strings in these lists. Any other entry is left for kustomize to refuse.
    pub(super) fn strings_in(&self, lists: &[&str]) -> Vec<String> {
        let mut strings = Vec::new();
        for list in lists.iter().filter_map(|key| field(&self.root, key)) {
            strings.extend(list.node().elements().filter_map(|element| element.scalar()).map(str::to_owned));
        }
        strings
    }

    /// The real paths of the files and folders that it lists as resources.
    pub(crate) fn resource_paths(&self, disk: &dyn Disk) -> Vec<PathBuf> {
        self.listed(&["resources", "bases"], disk)
    }

    /// The real paths of the files and folders in these lists.
    pub(super) fn listed(&self, lists: &[&str], disk: &dyn Disk) -> Vec<PathBuf> {
        self.strings_in(lists).iter().filter_map(|path| disk.real_path(&self.folder.join(path))).collect()
    }
}

fn file_name_in(folder: &Path, disk: &dyn Disk) -> Result<&'static str, Finding> {
    let shown = folder.display();
    let present: Vec<_> = file_names_in(folder, disk).collect();
    match present.as_slice() {
        [name] => Ok(name),
        [] => {
            let message = format!("{shown} has none of {}", FILE_NAMES.join(", "));
            Err(Finding::error(Rule::Usage, message).help("name the folder that holds the kustomization"))
        }
        several => {
            let message = format!("{shown} has {}, and kustomize takes only one", several.join(" and "));
            Err(Finding::error(Rule::InvalidKustomization, message).help("remove the others"))
        }
    }
}

fn root_of(input: &Input) -> Result<Document, Finding> {
    input.documents().next().filter(|root| root.node().is_map()).ok_or_else(|| {
        let message = format!("{} is empty or no map, so it is no kustomization", input.name());
        Finding::error(Rule::InvalidKustomization, message).help("write one with keys such as `resources:`")
    })
}
