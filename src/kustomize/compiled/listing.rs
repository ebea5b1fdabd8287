//! What `compile` changes in a kustomization.
//!
//! ```yaml
//! transformers:
//! - config.compiled.yaml              # In place of config.yaml.
//! configMapGenerator:
//! - name: krm-patch-sources-5f0c1a2e  # Brings the sources into the build, for the compiled file to check and delete.
//!   files: [config.yaml]
//! ```

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::header::CompiledHeader;
use crate::diagnostics::{Finding, Lines};
use crate::krm::{Document, Input};
use crate::kustomize::{ChangeSet, Disk, Kustomization, spellings};
use crate::yaml::{Dialect, Edit};

/// Starts the name of each generator that `compile` adds.
pub(crate) const SOURCES_PREFIX: &str = "krm-patch-sources-";

const GENERATORS: &str = "configMapGenerator";

/// The path of the source of a compiled file. `None` for any other file.
pub(crate) fn source_of(path: &Path, disk: &dyn Disk) -> Option<PathBuf> {
    let text = disk.is_file(path).then(|| disk.read(path).ok())??.text;
    match CompiledHeader::of(&text)? {
        CompiledHeader::Readable { source, .. } => Some(path.with_file_name(source)),
        CompiledHeader::OtherVersion(_) => None,
    }
}

/// The changes after which these kustomizations list each compiled file's source in its place. One that cannot be
/// rewritten, or whose source is gone, is left as it is.
pub(crate) fn uncompile<'a>(kustomizations: impl IntoIterator<Item = &'a Kustomization>, disk: &dyn Disk) -> ChangeSet {
    let mut changes = ChangeSet::default();
    for kustomization in kustomizations {
        if let Some(text) = listing_sources(kustomization, disk) {
            changes.replace(&kustomization.absolute_file(), kustomization.text(), &text);
        }
    }
    changes
}

fn listing_sources(kustomization: &Kustomization, disk: &dyn Disk) -> Option<String> {
    let mut entries = Vec::new();
    for entry in kustomization.list("transformers").ok()? {
        let Some(written) = entry.text(&[]) else { continue };
        let Some(source) = source_of(&kustomization.folder.join(written), disk) else { continue };
        let name = source.file_name().filter(|_| disk.is_file(&source))?;
        let path = Path::new(written).with_file_name(name).to_string_lossy().into_owned();
        entries.push((entry, path));
    }
    if entries.is_empty() { None } else { relist(kustomization, &entries, &[]).ok() }
}

/// The kustomization's text with other paths in these entries of `transformers:`, and with just these of `compile`'s
/// own generators.
pub(crate) fn relist(
    kustomization: &Kustomization,
    entries: &[(Document, String)],
    generators: &[Value],
) -> Result<String, Finding> {
    let input = kustomization.root.input();
    let paths: Vec<Value> = entries.iter().map(|(_, path)| path.as_str().into()).collect();
    let edits: Vec<_> =
        entries.iter().zip(&paths).map(|((entry, _), path)| (entry.node().id(), Edit::Replace(path))).collect();
    let text = input.source().rewrite(&edits, Dialect::Kubectl).map_err(|error| input.blame(error))?.text;
    with_generators(&kustomization.reading(&Input::parse(input.name(), text, Lines::OWN)?)?, generators)
}

fn with_generators(kustomization: &Kustomization, wanted: &[Value]) -> Result<String, Finding> {
    let listed: Vec<Value> = kustomization.list(GENERATORS)?.iter().map(Document::value).collect::<Result<_, _>>()?;
    let is_own = |generator: &Value| generator["name"].as_str().is_some_and(|name| name.starts_with(SOURCES_PREFIX));
    let mut generators = listed.clone();
    generators.retain(|generator| !is_own(generator) || wanted.contains(generator));
    generators.extend(wanted.iter().filter(|generator| !listed.contains(generator)).cloned());
    if generators == listed {
        return Ok(kustomization.text().to_owned());
    }

    let root = &kustomization.root;
    let (mut value, key) = (root.value()?, spellings(root, GENERATORS).last().unwrap_or(GENERATORS));
    match &mut value {
        Value::Object(fields) if generators.is_empty() => drop(fields.shift_remove(key)),
        fields => fields[key] = generators.into(),
    }
    let rewritten = root.input().source().rewrite(&[(root.node().id(), Edit::Replace(&value))], Dialect::Kubectl);
    Ok(rewritten.map_err(|error| root.input().blame(error))?.text)
}
