//! From generated objects and edited ones to the changes that make a folder hold their patches.

mod earlier;
mod folder;
mod pairs;
mod stored;

use serde_json::Value;

use self::earlier::Earlier;
pub(crate) use self::earlier::Succession;
pub(crate) use self::folder::{Output, is_read_by_kubeadm};
pub(crate) use self::pairs::Origin;
use self::pairs::Pair;
pub(crate) use self::stored::StoredFile;
use super::patches::{Meaning, NodeMarks, PatchTarget, Plan, check_edit};
use crate::diagnostics::{Finding, Remarks, Report, Rule, Severity};
use crate::flags::FlagIntent;
use crate::krm::Resources;

#[derive(Default)]
pub(crate) struct Export {
    pub(crate) files: Vec<StoredFile>,
    /// The paths of an earlier export's files that are no longer needed.
    pub(crate) stale: Vec<String>,
}

pub(crate) struct Exporter<'a> {
    pub(crate) origin: Origin<'a>,
    pub(crate) succession: Succession,
    pub(crate) output: &'a Output<'a>,
}

impl Exporter<'_> {
    /// Brings the generated objects to where the configs start from, which under `Keep` is after the earlier edits.
    pub(crate) fn prepare(&self, generated: &mut Resources, report: &mut Report) {
        if self.succession == Succession::Keep {
            pairs::edit_targets(generated, report, |target, object| {
                Earlier::of(target, self.output).applied_to(object)
            });
        }
    }

    /// An earlier export's files for a target that is not among `generated` stay, as nothing says that they are stale.
    pub(crate) fn export(&self, generated: &Resources, edited: &Resources, report: &mut Report) -> Export {
        let pairs = pairs::pair(generated, edited, self.origin, self.succession, report);
        let mut node = NodeMarks::default();
        pairs.iter().for_each(|pair| node.learn_from(&pair.generated.value, pair.target));
        self.output.refuse_unreadable(report);

        let mut export = Export::default();
        for mut pair in pairs {
            let (earlier, foreign) = (Earlier::of(pair.target, self.output), self.output.files_for(pair.target).1);
            let intent = self.origin.intent(&pair, generated);
            let files = match self.succession {
                Succession::Keep => self.added_files(&mut pair, &earlier, &intent, &node, report),
                Succession::Restate | Succession::Replace => self.whole_files(&pair, &earlier, &intent, &node, report),
            };
            let Some(files) = files else { continue };
            let warning = report.ok(self.output.vet_foreign(&pair, &foreign, &files)).flatten();
            report.extend(warning);
            let stale = earlier.files.iter().filter(|old| files.iter().all(|new| new.path != old.path));
            export.stale.extend(stale.map(|file| file.path.clone()));
            export.files.extend(files);
        }
        export
    }

    /// Files that take the place of the earlier ones.
    fn whole_files(
        &self,
        pair: &Pair<'_>,
        earlier: &Earlier<'_>,
        intent: &FlagIntent,
        node: &NodeMarks,
        report: &mut Report,
    ) -> Option<Vec<StoredFile>> {
        let files = self.proven_files(&pair.generated.value, pair, 0, intent, node, report)?;
        report.ok(earlier.refuse_patched(&pair.generated.value, &files))?;
        if self.succession == Succession::Restate {
            let losses = report.ok(earlier.losses(&pair.generated.value, pair.wanted(), intent))?;
            report.extend((!losses.is_empty()).then(|| earlier.refusal(&losses)));
        }
        Some(files)
    }

    /// The earlier files, and those for the new edits. They are not merged into one pair, since the manifests may have
    /// any of the earlier edits already, and so no longer tell what kubeadm generates.
    fn added_files(
        &self,
        pair: &mut Pair<'_>,
        earlier: &Earlier<'_>,
        intent: &FlagIntent,
        node: &NodeMarks,
        report: &mut Report,
    ) -> Option<Vec<StoredFile>> {
        let start = report.ok(earlier.applied_to(&pair.generated.value))?;
        if let (Origin::Files, Some(edited)) = (self.origin, &mut pair.edited) {
            edited.value = report.ok(earlier.added_to_file(&pair.generated.value, &edited.value))?;
        }
        let mut files: Vec<StoredFile> = earlier.files.iter().copied().cloned().collect();
        if Meaning::is_same_but_for_repeats(&start, pair.wanted(), pair.target) {
            return Some(files);
        }
        files.extend(self.proven_files(&start, pair, earlier.next_round(), intent, node, report)?);
        Some(files)
    }

    /// The files from `start` to the edited object, once their very text has given it under stock kubeadm's rules.
    fn proven_files(
        &self,
        start: &Value,
        pair: &Pair<'_>,
        round: usize,
        intent: &FlagIntent,
        node: &NodeMarks,
        report: &mut Report,
    ) -> Option<Vec<StoredFile>> {
        let Pair { target, edited: Some(edited), .. } = pair else { return Some(Vec::new()) };
        let mut remarks = check_edit(start, &edited.value, *target);
        // The pipeline has said the rest, at the lines of the configs.
        if matches!(self.origin, Origin::Config(_)) {
            remarks.0.retain(|remark| remark.severity == Severity::Error);
        }
        let plan = Plan::between(start, &edited.value, *target, node, intent, &mut remarks);
        let files = StoredFile::of_plan(&plan, *target, round).unwrap_or_else(|error| {
            remarks.error(Rule::NotExportable, format!("its patch cannot be written as YAML: {}", error.message));
            Vec::new()
        });
        if !remarks.has_errors() {
            report.ok(self.prove(start, &files, &edited.value, *target, &mut remarks))?;
        }
        let is_proven = !remarks.has_errors();
        edited.tell(remarks, report);
        is_proven.then_some(files)
    }

    fn prove(
        &self,
        start: &Value,
        files: &[StoredFile],
        edited: &Value,
        target: PatchTarget,
        remarks: &mut Remarks,
    ) -> Result<(), Finding> {
        let outcome = self.output.applied(start, files)?;
        if let Some(path) = Meaning::of(edited, target).first_difference(&Meaning::of(&outcome, target)) {
            let refusal =
                remarks.error(Rule::NotExportable, "no patch that we can write makes kubeadm give this value");
            refusal.help("write this one by hand").path = path;
        }
        Ok(())
    }
}
