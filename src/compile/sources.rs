//! The config files that `transformers:` lists name, themselves or by their compiled files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::diagnostics::{Finding, Lines, Location, Rule};
use crate::krm::{Document, Input};
use crate::kustomize::compiled::{self, CompiledHeader};
use crate::kustomize::{ChangeSet, Disk, Graph, Kustomization};

const GROUP: &str = "krm-patch.dev/";

/// A file of configs. It may hold other transformers too.
pub(super) struct Source {
    pub(super) name: String,
    pub(super) input: Input,
    /// The real path of the compiled file, and its text if it is there.
    pub(super) compiled: PathBuf,
    pub(super) stored: Option<String>,
    pub(super) listings: Vec<Listing>,
}

/// An entry of a `transformers:` list.
pub(super) struct Listing {
    pub(super) kustomization: Kustomization,
    pub(super) entry: Document,
    /// The entry's text when it names the source, and when it names the compiled file.
    pub(super) as_source: String,
    pub(super) as_compiled: String,
}

impl Source {
    /// Whether the compiled file holds anything that compile did not write.
    pub(super) fn is_edited(&self) -> bool {
        let Some(text) = &self.stored else { return false };
        match CompiledHeader::of(text) {
            Some(CompiledHeader::Readable { source, is_intact }) => !is_intact || source != self.name,
            Some(CompiledHeader::OtherVersion(_)) | None => true,
        }
    }

    pub(super) fn is_listed_in(&self, graph: &Graph) -> bool {
        self.listings.iter().any(|listing| graph.get(&listing.kustomization.folder).is_some())
    }
}

pub(super) fn is_config(document: &Document) -> bool {
    document.text(&["apiVersion"]).is_some_and(|version| version.starts_with(GROUP))
}

pub(super) fn documents(input: &Input) -> Vec<Document> {
    input.documents().flat_map(Document::flatten).filter(|document| document.node().is_map()).collect()
}

/// Nothing if the file is absent, or holds no config of ours.
pub(super) fn read_configs(path: &Path, disk: &dyn Disk) -> Result<Option<Input>, Finding> {
    if !disk.is_file(path) {
        return Ok(None);
    }
    let text = disk.read(path)?.text;
    if !text.contains(GROUP) {
        return Ok(None);
    }
    let input = Input::parse(&disk.shown(path).display().to_string(), text, Lines::OWN)?;
    Ok(documents(&input).iter().any(is_config).then_some(input))
}

/// In the order of their compiled files' paths.
pub(super) fn listed_in(kustomizations: &[&Kustomization], disk: &dyn Disk) -> Result<Vec<Source>, Finding> {
    let mut sources: BTreeMap<PathBuf, Source> = BTreeMap::new();
    for kustomization in kustomizations {
        for entry in kustomization.list("transformers")? {
            let Some(mut found) = source_of(&entry, kustomization, disk)? else { continue };
            match sources.get_mut(&found.compiled) {
                Some(known) if known.name == found.name => known.listings.append(&mut found.listings),
                Some(known) => {
                    let message =
                        format!("{} and {} would compile to one file", known.input.name(), found.input.name());
                    return Err(entry.error(Rule::NotCompilable, message).help("rename one of them"));
                }
                None => drop(sources.insert(found.compiled.clone(), found)),
            }
        }
    }
    Ok(sources.into_values().collect())
}

fn source_of(entry: &Document, kustomization: &Kustomization, disk: &dyn Disk) -> Result<Option<Source>, Finding> {
    let Some(written) = entry.text(&[]) else { return Ok(None) };
    let (way, listed) = written.split_at(written.rfind('/').map_or(0, |slash| slash + 1));
    let Some(folder) = disk.real_path(&kustomization.folder.join(way)) else { return Ok(None) };
    let Some(Pair { name, input, compiled_name }) = Pair::with(listed, &folder, disk)? else { return Ok(None) };

    let compiled = folder.join(&compiled_name);
    let stored = text_of(&compiled, disk)?;
    if let Some(CompiledHeader::OtherVersion(version)) = stored.as_deref().and_then(CompiledHeader::of) {
        return Err(other_version(&version, &compiled, disk));
    }
    let (as_source, as_compiled) = (format!("{way}{name}"), format!("{way}{compiled_name}"));
    let listing = Listing { kustomization: kustomization.clone(), entry: entry.clone(), as_source, as_compiled };
    Ok(Some(Source { name, input, compiled, stored, listings: vec![listing] }))
}

fn text_of(path: &Path, disk: &dyn Disk) -> Result<Option<String>, Finding> {
    disk.is_file(path).then(|| Ok(disk.read(path)?.text)).transpose()
}

/// A source, and the name of its compiled file.
struct Pair {
    name: String,
    input: Input,
    compiled_name: String,
}

impl Pair {
    /// `listed` may name either of the two.
    fn with(listed: &str, folder: &Path, disk: &dyn Disk) -> Result<Option<Self>, Finding> {
        let pair = |name: &str, compiled_name: &str| -> Result<Option<Self>, Finding> {
            let input = read_configs(&folder.join(name), disk)?;
            Ok(input.map(|input| Self { name: name.to_owned(), input, compiled_name: compiled_name.to_owned() }))
        };
        let path = folder.join(listed);
        match text_of(&path, disk)?.as_deref().and_then(CompiledHeader::of) {
            Some(CompiledHeader::OtherVersion(version)) => Err(other_version(&version, &path, disk)),
            Some(CompiledHeader::Readable { source, .. }) => pair(&source, listed)?.map(Some).ok_or_else(|| {
                refusal(format!("its source {source} is gone, or holds no config"), &path, disk)
                    .help("bring that back, or take this file out of `transformers:` and delete it")
            }),
            None => {
                // The file is missing or has lost its header, so only its name is left to go by.
                for name in compiled::source_names(listed) {
                    if let Some(pair) = pair(&name, listed)? {
                        return Ok(Some(pair));
                    }
                }
                pair(listed, &compiled::compiled_name(listed))
            }
        }
    }
}

fn refusal(message: String, compiled: &Path, disk: &dyn Disk) -> Finding {
    Finding::error(Rule::CompiledFile, message).at(Location::of_path(&disk.shown(compiled)))
}

fn other_version(version: &str, compiled: &Path, disk: &dyn Disk) -> Finding {
    refusal(format!("it has the format {version}, which this release does not know"), compiled, disk)
        .help("use the release that wrote it, or a later one")
}

/// The changes after which each kustomization lists the sources themselves.
pub(super) fn listed_as_sources(sources: &[Source], disk: &dyn Disk) -> Result<ChangeSet, Finding> {
    relisted(sources.iter().map(|source| (source, None)), |listing| &listing.as_source, disk)
}

/// The changes after which each kustomization lists the compiled files, and has each source's generator.
pub(super) fn listed_as_compiled(
    sources: &[Source],
    generators: &[Option<&Value>],
    disk: &dyn Disk,
) -> Result<ChangeSet, Finding> {
    relisted(sources.iter().zip(generators.iter().copied()), |listing| &listing.as_compiled, disk)
}

fn relisted<'a>(
    sources: impl Iterator<Item = (&'a Source, Option<&'a Value>)>,
    wanted: impl Fn(&Listing) -> &str,
    disk: &dyn Disk,
) -> Result<ChangeSet, Finding> {
    let mut by_folder: BTreeMap<&Path, Vec<(&Listing, Option<&Value>)>> = BTreeMap::new();
    for (source, generator) in sources {
        for listing in &source.listings {
            by_folder.entry(&listing.kustomization.folder).or_default().push((listing, generator));
        }
    }
    let mut changes = ChangeSet::default();
    for listings in by_folder.into_values() {
        let Some((Listing { kustomization, .. }, _)) = listings.first() else { continue };
        let entries: Vec<_> = listings.iter().map(|(it, _)| (it.entry.clone(), wanted(it).to_owned())).collect();
        let generators: Vec<Value> = listings.iter().filter_map(|(_, generator)| generator.cloned()).collect();
        let text = compiled::relist(kustomization, &entries, &generators)?;
        changes.replace(&disk.shown(&kustomization.absolute_file()), kustomization.text(), &text);
    }
    Ok(changes)
}
