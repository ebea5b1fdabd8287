//! An earlier export's edits, which a later one may not lose unless it is told to.

use serde_json::Value;

use super::folder::OutputFolder;
use super::normalized::Normalized;
use super::stored::StoredFile;
use crate::diagnostics::{Finding, Rule, listed};
use crate::flags::FlagIntent;
use crate::kubeadm::patches::PatchTarget;

const TO_DROP: &str = "to drop them, pass `--replace`";

/// The files that earlier exports wrote for one target.
pub(super) struct EarlierExports<'a> {
    pub(super) files: Vec<&'a StoredFile>,
    target: PatchTarget,
    output: &'a OutputFolder<'a>,
}

impl<'a> EarlierExports<'a> {
    pub(super) fn of(target: PatchTarget, output: &'a OutputFolder<'a>) -> Self {
        Self { files: output.exported_files(target), target, output }
    }

    /// The files of each export, oldest first.
    fn rounds(&self) -> impl Iterator<Item = &[&'a StoredFile]> {
        self.files.chunk_by(|a, b| a.round(self.target) == b.round(self.target))
    }

    pub(super) fn next_round(&self) -> usize {
        self.files.iter().map(|file| file.round(self.target) + 1).max().unwrap_or_default()
    }

    /// Whether the object has the edits of these files already.
    fn is_in_effect(&self, files: &[&StoredFile], object: &Value) -> bool {
        let meaning = |object: &Value| Normalized::without_repeats(object, self.target);
        self.output.applied(object, files.iter().copied()).is_ok_and(|outcome| meaning(&outcome) == meaning(object))
    }

    /// Applies the earlier exports that the object lacks. It may have none of them, all, or the first few.
    pub(super) fn applied_to(&self, object: &Value) -> Result<Value, Finding> {
        let (mut seen, mut done) = (0, 0);
        for round in self.rounds() {
            seen += round.len();
            if self.is_in_effect(&self.files[..seen], object) {
                done = seen;
            }
        }
        self.output.applied(object, self.files[done..].iter().copied())
    }

    /// Refuses manifests that kubeadm has already patched. They make the earlier patches look needless, and the next
    /// upgrade would lose those edits.
    pub(super) fn refuse_patched(&self, generated: &Value, new: &[StoredFile]) -> Result<(), Finding> {
        let is_rewritten = |round: &[&StoredFile]| round.iter().all(|file| new.contains(file));
        let Some(first) = self.rounds().next().filter(|first| !is_rewritten(first)) else { return Ok(()) };
        let Some(files) = [&self.files[..], first].into_iter().find(|it| self.is_in_effect(it, generated)) else {
            return Ok(());
        };
        let message = "the manifests already have the changes of an earlier export, which this one would drop";
        Err(Finding::error(Rule::ExportFolder, message)
            .note(format!("they are in {}", self.output.list(files)))
            .help("to add to them, pass `--keep`")
            .help("to start afresh, give the files that kubeadm generates without patches")
            .help("if they are no longer needed, delete those patches"))
    }

    /// Names each earlier edit that `edited` lacks.
    fn losses(&self, generated: &Value, edited: &Value, intent: &FlagIntent) -> Result<Vec<String>, Finding> {
        let earlier = self.applied_to(generated).map_err(|error| error.help("to drop this patch, pass `--replace`"))?;
        let [generated, earlier, edited] = [generated, &earlier, edited].map(|it| Normalized::of(it, self.target));
        Ok(edited.losses_since(&earlier, &generated, self.target, intent))
    }

    fn loss_error(&self, losses: &[String]) -> Finding {
        let message = format!("this export would undo earlier edits of {}: {}", self.target, listed(losses));
        Finding::error(Rule::ExportFolder, message).note(format!("they are in {}", self.output.list(&self.files)))
    }

    /// Refuses an edited object that lacks some of the earlier edits.
    pub(super) fn refuse_losses(&self, generated: &Value, edited: &Value, intent: &FlagIntent) -> Result<(), Finding> {
        let losses = self.losses(generated, edited, intent)?;
        if losses.is_empty() {
            return Ok(());
        }
        Err(self.loss_error(&losses).help("to add the new edits to them, pass `--keep`").help(TO_DROP))
    }

    /// Adds the earlier edits to a file that was edited by hand, unless it has them already.
    pub(super) fn added_to_file(&self, generated: &Value, edited: &Value) -> Result<Value, Finding> {
        let intent = FlagIntent::default();
        let losses = self.losses(generated, edited, &intent)?;
        if losses.is_empty() {
            return Ok(edited.clone());
        }
        if losses == self.losses(generated, generated, &intent)? {
            return self.output.applied(edited, self.files.iter().copied());
        }
        let help = "the edited file has only some of the earlier edits, so make the others in it too";
        Err(self.loss_error(&losses).help(help).help(TO_DROP))
    }
}
