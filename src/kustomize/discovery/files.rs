//! The Flux and Argo CD objects as the files of a checkout have them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::diagnostics::Lines;
use crate::krm::{Document, Identity, Input};
use crate::kustomize::Disk;
use crate::parallel;

/// A text without one of these holds no object that concerns us.
const GROUP_WORDS: [&str; 4] =
    ["kustomize.toolkit.fluxcd.io/", "source.toolkit.fluxcd.io/", "source.extensions.fluxcd.io/", "argoproj.io/"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObjectKind {
    FluxKustomization,
    /// A GitRepository, an OCIRepository or a Bucket.
    FluxSource,
    ArtifactGenerator,
    Application,
    ApplicationSet,
}

impl ObjectKind {
    pub(super) fn of(identity: &Identity) -> Option<Self> {
        Some(match (identity.group(), identity.kind.as_str()) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Self::FluxKustomization,
            ("source.toolkit.fluxcd.io", "GitRepository" | "OCIRepository" | "Bucket") => Self::FluxSource,
            ("source.extensions.fluxcd.io", "ArtifactGenerator") => Self::ArtifactGenerator,
            ("argoproj.io", "Application") => Self::Application,
            ("argoproj.io", "ApplicationSet") => Self::ApplicationSet,
            _ => return None,
        })
    }

    /// Whether an object of this kind has a folder built.
    pub(super) fn deploys(self) -> bool {
        matches!(self, Self::FluxKustomization | Self::Application | Self::ApplicationSet)
    }
}

/// The objects in each file that has any, by the file's real path.
pub(super) struct ObjectFiles(pub(super) BTreeMap<PathBuf, Vec<(ObjectKind, Document)>>);

impl ObjectFiles {
    /// A file that cannot be read is passed over. If a build needs it, kustomize says so.
    pub(super) fn in_folders(folders: &[PathBuf], disk: &dyn Disk) -> Self {
        let mut files: Vec<_> = folders.iter().flat_map(|folder| disk.children(folder)).collect();
        files.retain(|file| file.extension().is_some_and(|it| it == "yaml" || it == "yml" || it == "json"));
        let objects = parallel::map(&files, |file| objects_in_file(file, disk).unwrap_or_default());
        Self(files.into_iter().zip(objects).filter(|(_, objects)| !objects.is_empty()).collect())
    }

    /// Whether the file has an object that has a folder built.
    pub(super) fn deploys(&self, file: &Path) -> bool {
        self.0.get(file).is_some_and(|objects| objects.iter().any(|(kind, _)| kind.deploys()))
    }
}

fn objects_in_file(file: &Path, disk: &dyn Disk) -> Option<Vec<(ObjectKind, Document)>> {
    let text = disk.is_file(file).then(|| disk.read(file).ok())??.text;
    (mentions_objects(&text) && disk.is_real(file)).then(|| objects_in(&disk.shown(file).to_string_lossy(), text))
}

/// kustomize separates resources by a line of `---`, and indents any such line in a string.
pub(super) fn objects_in_build(output: &str) -> Vec<(ObjectKind, Document)> {
    let resources = output.split_inclusive("\n---\n").filter(|text| mentions_objects(text));
    resources.flat_map(|text| objects_in("kustomize's output", text.to_owned())).collect()
}

fn mentions_objects(text: &str) -> bool {
    GROUP_WORDS.iter().any(|word| text.contains(word))
}

fn objects_in(name: &str, text: String) -> Vec<(ObjectKind, Document)> {
    let Ok(input) = Input::parse(name, text, Lines::OWN) else { return Vec::new() };
    let documents = input.documents().flat_map(Document::flatten);
    documents.filter_map(|document| Some((ObjectKind::of(&Identity::of_document(&document))?, document))).collect()
}
