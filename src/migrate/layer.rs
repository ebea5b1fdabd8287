//! A kustomization's patches, and which of them stay where they are.

use std::collections::HashSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::diagnostics::{Finding, Lines, Report};
use crate::krm::{Input, sops};
use crate::kustomize::{Kustomization, PatchEntry, Session};

pub(crate) struct PatchedLayer<'a> {
    pub(crate) kustomization: &'a Kustomization,
    /// In the order in which kustomize applies them.
    pub(crate) patches: Vec<LayerPatch>,
}

pub(crate) struct LayerPatch {
    pub(crate) entry: PatchEntry,
    /// Why it is not moved, as a clause that can follow "as".
    pub(crate) stays: Option<String>,
}

const ENCRYPTED: &str = "it is encrypted, and Flux decrypts only a patch that a kustomization names";
const AFTER_ENCRYPTED: &str = "it must follow an encrypted patch, which may be for the same resource";
const IGNORED: &str = "git ignores its file, and would not ignore a copy";

impl<'a> PatchedLayer<'a> {
    /// The layers that have patches. One whose entries kustomize would refuse does not hold up the others.
    pub(crate) fn all_of(kustomizations: &'a [Kustomization], session: Session<'_>, report: &mut Report) -> Vec<Self> {
        let (mut layers, mut refusals) = (Vec::new(), Vec::new());
        for kustomization in kustomizations {
            match Self::of(kustomization, session) {
                Ok(layer) if layer.patches.is_empty() => {}
                Ok(layer) => layers.push(layer),
                Err(refusal) => refusals.push(refusal),
            }
        }
        if layers.is_empty() {
            report.extend(refusals);
        } else {
            report.extend(refusals.into_iter().map(|it| it.note("this kustomization is not migrated").into_warning()));
        }
        layers
    }

    fn of(kustomization: &'a Kustomization, session: Session<'_>) -> Result<Self, Finding> {
        let (entries, disk) = (kustomization.patches()?, session.disk);
        let file_of = |entry: &PatchEntry| match entry.value["path"].as_str() {
            Some(path) => disk.real_path(&kustomization.folder.join(path)),
            None => Some(kustomization.absolute_file()),
        };
        let files: Vec<_> = entries.iter().filter_map(file_of).chain([kustomization.folder.clone()]).collect();
        let ignored = if entries.is_empty() { HashSet::new() } else { session.scratch.ignored_by_git(&files) };
        // The copies in an ignored folder are ignored too.
        let is_ignored = |file: PathBuf| ignored.contains(&file) && !ignored.contains(&kustomization.folder);

        let (mut patches, mut encrypted_kinds) = (Vec::new(), Vec::new());
        for entry in entries {
            let inline = entry.value["patch"].as_str().map(str::to_owned);
            let text = inline.or_else(|| Some(disk.read(&file_of(&entry)?).ok()?.text));
            let documents = values_in(text.unwrap_or_default());
            let kinds = kinds_of(&entry, &documents);
            let stays = if documents.iter().any(sops::is_encrypted_file) {
                encrypted_kinds.extend(kinds);
                Some(ENCRYPTED)
            } else if file_of(&entry).is_some_and(is_ignored) {
                Some(IGNORED)
            } else {
                // No build shows what an encrypted patch does, so none would show that the two had changed places.
                let may_meet = |kind: &Option<String>| {
                    encrypted_kinds.iter().any(|other| other.is_none() || kind.is_none() || other == kind)
                };
                kinds.iter().any(may_meet).then_some(AFTER_ENCRYPTED)
            };
            patches.push(LayerPatch { entry, stays: stays.map(str::to_owned) });
        }
        Ok(Self { kustomization, patches })
    }

    /// The indexes of the patches that have no reason to stay.
    pub(super) fn movable(&self) -> Vec<usize> {
        (0..self.patches.len()).filter(|index| self.patches[*index].stays.is_none()).collect()
    }
}

fn values_in(patch: String) -> Vec<Value> {
    let input = Input::parse("", patch, Lines::OWN);
    let values = input.iter().flat_map(Input::documents).filter_map(|document| document.value().ok());
    values.filter(|value| !value.is_null()).collect()
}

/// The kinds that an entry is for. `None` stands for any, as with a pattern or a kind that is itself encrypted.
fn kinds_of(entry: &PatchEntry, documents: &[Value]) -> Vec<Option<String>> {
    let kind_in =
        |map: &Value| map["kind"].as_str().filter(|kind| kind.chars().all(char::is_alphanumeric)).map(String::from);
    entry.value.get("target").map_or_else(|| documents.iter().map(kind_in).collect(), |target| vec![kind_in(target)])
}
