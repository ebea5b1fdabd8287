//! The patches folder as it is: what kubeadm makes of its files, and whether other people's stand in the way.

use std::path::Path;

use serde_json::Value;

use super::normalized::Normalized;
use super::pairs::{TargetPair, intent_of_hand_edit};
use super::stored::StoredFile;
use crate::diagnostics::{Finding, Help, Lines, Remarks, Report, Rule, Severity, listed};
use crate::krm::Input;
use crate::kubeadm::patches::file_name::{self, FileRole};
use crate::kubeadm::patches::folder::only_a_comment;
use crate::kubeadm::patches::skipped::SkippedFile;
use crate::kubeadm::patches::stock::StockPatch;
use crate::kubeadm::patches::{PatchTarget, lost_flags, seal};

/// The folder that `-o` names, as it is before the export.
pub(crate) struct OutputFolder<'a> {
    pub(crate) path: &'a Path,
    /// The files in it that kubeadm reads.
    pub(crate) files: Vec<StoredFile>,
    /// The files that it skips, with the folder in their paths.
    pub(crate) skipped: Vec<SkippedFile>,
}

pub(crate) fn is_read_by_kubeadm(path: &str) -> bool {
    file_name::role_of(path) != FileRole::Skipped
}

impl OutputFolder<'_> {
    /// The files for a target that an export wrote and nobody has changed since.
    pub(super) fn exported_files(&self, target: PatchTarget) -> Vec<&StoredFile> {
        self.files_for(target).filter(|file| file.is_ours()).collect()
    }

    fn files_for(&self, target: PatchTarget) -> impl Iterator<Item = &StoredFile> {
        self.files
            .iter()
            .filter(move |file| matches!(file_name::role_of(&file.path), FileRole::Patch(its, _) if its == target))
    }

    /// The paths of some files, for a message.
    pub(super) fn list(&self, files: &[&StoredFile]) -> String {
        files.iter().map(|file| self.path.join(&file.path).display().to_string()).collect::<Vec<_>>().join(", ")
    }

    fn parse(&self, file: &StoredFile) -> Result<Input, Finding> {
        Input::parse(&self.list(&[file]), file.text.clone(), Lines::OWN)
    }

    /// Applies these files to an object as stock kubeadm does, in its order.
    pub(super) fn applied<'a>(
        &self,
        object: &Value,
        files: impl IntoIterator<Item = &'a StoredFile>,
    ) -> Result<Value, Finding> {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by_key(|file| Path::new(&file.path));
        let mut object = object.clone();
        for file in files {
            let FileRole::Patch(_, patch_type) = file_name::role_of(&file.path) else { continue };
            let input = self.parse(file)?;
            if let Some(problem) = only_a_comment(input.name(), &file.text, patch_type) {
                return Err(Finding::error(Rule::KubeadmPatch, problem));
            }
            for document in input.documents() {
                let mut remarks = Remarks::default();
                StockPatch::new(patch_type, document.value()?).apply(&mut object, &mut remarks);
                if let Some(error) = remarks.0.into_iter().find(|remark| remark.severity == Severity::Error) {
                    return Err(document.error(Rule::KubeadmPatch, error.message).field(error.path));
                }
            }
        }
        Ok(object)
    }

    /// Refuses a file with an unknown type or broken YAML, as one such file stops kubeadm for every target.
    /// Also refuses a patch that kubeadm would skip for its name.
    pub(super) fn refuse_unreadable(&self, report: &mut Report) {
        let exists = |path: &str| self.files.iter().any(|file| self.path.join(&file.path) == Path::new(path));
        report.extend(self.skipped.iter().map(|file| file.finding(exists)));
        for file in &self.files {
            if file_name::role_of(&file.path) == FileRole::UnknownType {
                report.add(Finding::error(Rule::PatchFileName, file_name::unknown_type(&self.list(&[file]))));
            } else if !seal::is_present(&file.text) {
                report.ok(self.parse(file));
            }
        }
    }

    /// Checks that the user's own files for the target leave the edits standing, since kubeadm applies the whole folder.
    pub(super) fn check_foreign_files(&self, pair: &TargetPair<'_>, new: &[StoredFile], report: &mut Report) {
        let TargetPair { target, generated, .. } = pair;
        let foreign: Vec<&StoredFile> = self.files_for(*target).filter(|file| !file.is_ours()).collect();
        if foreign.is_empty() {
            return;
        }
        if let Some(taken) = foreign.iter().find(|old| new.iter().any(|new| new.path == old.path)) {
            let cause = if seal::is_present(&taken.text) {
                "has been edited since it was exported"
            } else {
                "is not from an export"
            };
            let message = format!("{} {cause}, so it is not overwritten", self.list(&[taken]));
            return report.add(Finding::error(Rule::ExportFolder, message).help("rename or delete it"));
        }
        let names = self.list(&foreign);
        let refusal = |message: String| {
            Finding::error(Rule::ExportFolder, message).help("move it away").help("or export to another folder")
        };
        let Some(outcome) = report.ok(self.applied(&generated.value, foreign.iter().copied().chain(new))) else {
            return report.add(refusal(format!("the patches for {target} would fail beside {names}")));
        };
        let intent = intent_of_hand_edit(pair.wanted(), &outcome, *target);
        let lost = lost_flags::essential_losses(pair.wanted(), &outcome, *target, &intent);
        if !lost.is_empty() {
            let message = format!("kubeadm also applies {names}, and {target} would lose {}", listed(lost));
            let refusal = Finding::new(Severity::WrongResult, Rule::LostFlags, message);
            return report.add(
                refusal
                    .help("delete that patch, and make its changes with an Args edit")
                    .help(Help::skip("if the loss is meant", Rule::LostFlags)),
            );
        }
        let [before, wanted, outcome] =
            [&generated.value, pair.wanted(), &outcome].map(|it| Normalized::of(it, *target));
        if let Some(path) = wanted.first_undone(&before, &outcome) {
            report.add(refusal(format!("{names} would spoil this edit of {target}")).field(path));
        } else if let Some(path) = wanted.first_difference(&outcome) {
            let message = format!("kubeadm also applies {names}, so {target} will differ from the edited one here");
            report.add(Finding::new(Severity::Warning, Rule::ExportFolder, message).field(path));
        }
    }
}
