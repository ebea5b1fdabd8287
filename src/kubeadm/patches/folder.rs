//! Loading the files of a patches folder, or those given inline, in kubeadm's order.

use std::path::Path;

use super::file_name::{self, FileRole};
use super::skipped::SkippedFile;
use super::{PatchTarget, seal};
use crate::diagnostics::{Finding, Message, Rule, Severity};
use crate::function::{LastLine, Loader};
use crate::krm::Document;
use crate::patch::{PatchDocument, PatchType};
use crate::yaml::Dialect;

/// A file that kubeadm applies, with one patch for each of its documents.
pub(crate) struct PatchFile {
    pub(super) path: String,
    /// The place in the config that has the file or its folder.
    pub(super) named_by: Document,
    pub(crate) target: PatchTarget,
    pub(crate) documents: Vec<PatchDocument>,
    /// Whether `krm-patch kubeadm export` wrote it, and so has proved that it does what its author meant.
    pub(super) is_exported: bool,
}

pub(crate) fn in_directory(directory: &str, named_by: &Document, loader: &mut Loader<'_>) -> Vec<PatchFile> {
    let paths = loader.report.ok(loader.files.list(directory, named_by)).unwrap_or_default();
    let read = |path: &String| {
        load(path, &paths, named_by, loader, |loader| {
            Ok((loader.files.read_part(path, named_by, LastLine::End)?, loader.files.text_on_disk(path)))
        })
    };
    paths.iter().filter_map(read).collect()
}

/// Loads the `files` of a KubeadmPatches.
pub(super) fn inline(mut paths: Vec<String>, files: &Document, loader: &mut Loader<'_>) -> Vec<PatchFile> {
    paths.sort_by(|a, b| Path::new(a).cmp(Path::new(b)));
    let read = |path: &String| {
        let text = files.get(path).unwrap_or_else(|| files.clone());
        load(path, &paths, &text, loader, |_| {
            let input = text.parse_inline(path)?;
            Ok((input.documents().collect(), Some(input.source().text().to_owned())))
        })
    };
    paths.iter().filter_map(read).collect()
}

/// Loads one file, unless kubeadm would skip or refuse it. `read` gives
/// the file's documents and, unless kpt has rewritten it, its text.
fn load(
    path: &str,
    all_paths: &[String],
    named_by: &Document,
    loader: &mut Loader<'_>,
    read: impl FnOnce(&mut Loader<'_>) -> Result<(Vec<Document>, Option<String>), Finding>,
) -> Option<PatchFile> {
    let finding = |severity, message| Finding::new(severity, Rule::PatchFileName, message).at(named_by.location());
    let (target, patch_type) = match file_name::role_of(path) {
        FileRole::Patch(target, patch_type) => (target, patch_type),
        FileRole::Skipped => {
            let content = read(loader).ok().and_then(|(documents, _)| documents.first()?.value().ok());
            let skipped = SkippedFile { path: path.to_owned(), content: content.unwrap_or_default() };
            let finding = skipped.finding(|other| all_paths.iter().any(|path| path == other));
            loader.report.add(finding.at(named_by.location()));
            return None;
        }
        FileRole::UnknownType => {
            loader.report.add(finding(Severity::Error, file_name::unknown_type(path)));
            return None;
        }
    };
    let content = read(loader);
    let (documents, text) = loader.report.ok(content)?;
    if let Some(problem) = documents.iter().find_map(|document| wrong_type(document, path, patch_type)) {
        loader.report.add(finding(Severity::Error, problem));
        return None;
    }
    if let Some(problem) = text.as_ref().and_then(|text| only_a_comment(path, text, patch_type)) {
        loader.report.add(finding(Severity::Error, problem));
    }
    if let Some(hidden) = file_name::apparent_type(path).filter(|apparent| *apparent != patch_type) {
        let working = file_name::with_type(path, hidden);
        let message = Message::new(
            format!("{path}: the dot hides the type from kubeadm, so this is a strategic patch"),
            format!("name it {working}"),
        );
        loader.report.add(finding(Severity::WrongResult, message));
    }
    let is_exported = text.is_some_and(|text| seal::is_intact(file_name::base_name(path), &text));
    let parse = |document| PatchDocument::parse_in(Dialect::Kubectl, document, Some(patch_type), loader);
    let documents: Vec<_> = documents.into_iter().map(parse).collect();
    let documents = documents.into_iter().collect::<Option<_>>()?;
    Some(PatchFile { path: path.to_owned(), named_by: named_by.clone(), target, documents, is_exported })
}

/// Refuses a patch that is not of the type in its file's name, since kubeadm never infers the type from the content.
fn wrong_type(document: &Document, path: &str, patch_type: PatchType) -> Option<Message> {
    let node = document.node();
    let (found, fitting) = match patch_type {
        PatchType::Json if node.is_map() && node.get("op").is_none() => ("a map", PatchType::Strategic),
        PatchType::Strategic | PatchType::Merge if node.is_list() => ("a list of operations", PatchType::Json),
        _ => return None,
    };
    let (read_as, working) = (file_name::type_name(patch_type), file_name::with_type(path, fitting));
    Some(Message::new(
        format!("{path}: it holds {found}, but its name makes it a {read_as} patch"),
        format!("name it {working}"),
    ))
}

/// Refuses a document that is only comments, if it is a merge patch. kubeadm passes over one of another type.
pub(crate) fn only_a_comment(path: &str, text: &str, patch_type: PatchType) -> Option<Message> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty()).collect();
    let is_comment = |lines: &[&str]| !lines.is_empty() && lines.iter().all(|line| line.trim_start().starts_with('#'));
    (patch_type == PatchType::Merge && lines.split(|line| line.starts_with("---")).any(is_comment)).then(|| {
        Message::new(
            format!("{path}: kubeadm stops at a merge patch that is only a comment"),
            "remove the comment, or the `---` that sets it apart",
        )
    })
}
