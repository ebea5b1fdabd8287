//! The patches folder as it is: what kubeadm makes of its files, and whether other people's stand in the way.

use std::path::Path;

use serde_json::Value;

use super::pairs::Pair;
use super::stored::StoredFile;
use crate::diagnostics::{Finding, Lines, Remarks, Report, Rule, Severity};
use crate::krm::Input;
use crate::kubeadm::patches::function::comment_for_patch;
use crate::kubeadm::patches::names::Reading;
use crate::kubeadm::patches::{Meaning, PatchTarget, names};

pub(crate) struct Output<'a> {
    pub(crate) path: &'a Path,
    /// Those that kubeadm reads.
    pub(crate) files: Vec<StoredFile>,
}

pub(crate) fn is_read_by_kubeadm(path: &str) -> bool {
    names::read(names::base_name(path)) != Reading::Skipped
}

impl Output<'_> {
    /// The files for a target that an export wrote, and the others.
    pub(super) fn files_for(&self, target: PatchTarget) -> (Vec<&StoredFile>, Vec<&StoredFile>) {
        let reading = |file: &StoredFile| names::read(names::base_name(&file.path));
        let files = self.files.iter().filter(|file| matches!(reading(file), Reading::Patch(its, _) if its == target));
        files.partition(|file| file.is_ours())
    }

    pub(super) fn list(&self, files: &[&StoredFile]) -> String {
        files.iter().map(|file| self.path.join(&file.path).display().to_string()).collect::<Vec<_>>().join(", ")
    }

    fn parse(&self, file: &StoredFile) -> Result<Input, Finding> {
        Input::parse(&self.list(&[file]), file.text.clone(), Lines::OWN)
    }

    /// What stock kubeadm makes of an object, given these files for it.
    pub(super) fn applied<'a>(
        &self,
        object: &Value,
        files: impl IntoIterator<Item = &'a StoredFile>,
    ) -> Result<Value, Finding> {
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by_key(|file| Path::new(&file.path));
        let mut object = object.clone();
        for file in files {
            let Reading::Patch(_, patch_type) = names::read(names::base_name(&file.path)) else { continue };
            let input = self.parse(file)?;
            if let Some(problem) = comment_for_patch(&file.text, patch_type) {
                return Err(Finding::error(Rule::KubeadmPatch, problem).at(input.location(1)));
            }
            for document in input.documents() {
                let mut remarks = Remarks::default();
                names::stock_patch(patch_type, document.value()?).apply(&mut object, &mut remarks);
                if let Some(error) = remarks.0.into_iter().find(|remark| remark.severity == Severity::Error) {
                    let message = format!("kubeadm cannot use this patch: {}", error.message);
                    return Err(document.error(Rule::KubeadmPatch, message).field(error.path));
                }
            }
        }
        Ok(object)
    }

    /// One such file stops kubeadm for every target.
    pub(super) fn refuse_unreadable(&self, report: &mut Report) {
        for file in &self.files {
            let name = names::base_name(&file.path);
            if names::read(name) == Reading::UnknownType {
                let mut message = names::unknown_type(name);
                message.text.insert_str(0, &format!("{}: ", self.list(&[file])));
                report.add(Finding::error(Rule::PatchFileName, message));
            } else if !file.was_ours() {
                report.ok(self.parse(file));
            }
        }
    }

    /// kubeadm applies the whole folder, so other people's files must leave the edits standing.
    pub(super) fn vet_foreign(
        &self,
        pair: &Pair<'_>,
        foreign: &[&StoredFile],
        files: &[StoredFile],
    ) -> Result<Option<Finding>, Finding> {
        let Pair { target, generated, .. } = pair;
        if let Some(taken) = foreign.iter().find(|old| files.iter().any(|new| new.path == old.path)) {
            let cause =
                if taken.was_ours() { "has been edited since it was exported" } else { "is not from an export" };
            let taken = self.list(&[taken]);
            return Err(Finding::error(Rule::ExportFolder, format!("{taken} {cause}, so it is not overwritten"))
                .help("rename or delete it"));
        }
        if foreign.is_empty() {
            return Ok(None);
        }
        let (names, advice) = (self.list(foreign), "move it away, or export to another folder");
        let outcome = self.applied(&generated.value, foreign.iter().copied().chain(files)).map_err(|error| {
            Finding::error(Rule::ExportFolder, format!("the patches for {target} would fail beside {names}"))
                .help(format!("{advice} ({error})"))
        })?;
        let [before, wanted, outcome] = [&generated.value, pair.wanted(), &outcome].map(|it| Meaning::of(it, *target));
        if let Some(path) = wanted.first_undone(&before, &outcome) {
            return Err(Finding::error(Rule::ExportFolder, format!("{names} would spoil this edit of {target}"))
                .help(advice)
                .field(path));
        }
        Ok(wanted.first_difference(&outcome).map(|path| {
            let message = format!("kubeadm also applies {names}, so {target} will differ from the edited one here");
            Finding::new(Severity::Warning, Rule::ExportFolder, message).field(path)
        }))
    }
}
