//! `krm-patch kubeadm export`: from generated objects and edited ones to the patch files that make kubeadm give the latter.
//!
//! `pairs` matches the objects of the two sides, `plan` finds the patches, and `stored` writes them as files. `folder`
//! and `earlier` check them against what the output folder holds already.

mod command_line;
mod earlier;
mod folder;
mod mode;
mod normalized;
mod pairs;
mod plan;
mod stored;

use serde_json::Value;

use self::earlier::EarlierExports;
pub(crate) use self::folder::{OutputFolder, is_read_by_kubeadm};
pub(crate) use self::mode::ExportMode;
use self::normalized::Normalized;
use self::pairs::TargetPair;
pub(crate) use self::pairs::{EditSource, KUBELET_MANIFESTS};
use self::plan::{NodeIdentifiers, PatchPlan, check_edit};
pub(crate) use self::stored::StoredFile;
use super::config::defaults::{KubeadmDefaults, NodeContext};
use super::patches::PatchTarget;
pub(crate) use super::patches::skipped::SkippedFile;
use crate::diagnostics::{Finding, Remarks, Report, Rule, listed};
use crate::flags::{Flag, FlagIntent};
use crate::krm::Resources;

/// The files that the output folder should hold after an export.
#[derive(Default)]
pub(crate) struct FolderUpdate {
    pub(crate) files: Vec<StoredFile>,
    /// The paths of an earlier export's files that are no longer needed.
    pub(crate) stale: Vec<String>,
}

pub(crate) struct Exporter<'a> {
    pub(crate) source: EditSource<'a>,
    pub(crate) mode: ExportMode,
    pub(crate) output: &'a OutputFolder<'a>,
}

impl Exporter<'_> {
    /// Under `Keep`, applies the earlier exports to the generated objects, so that the configs build on their edits.
    pub(crate) fn prepare(&self, generated: &mut Resources, report: &mut Report) {
        if self.mode == ExportMode::Keep {
            pairs::edit_targets(generated, report, |target, object| {
                EarlierExports::of(target, self.output).applied_to(object)
            });
        }
    }

    /// Finds the files for each target among `generated`. The earlier files of any other target stay as they are.
    pub(crate) fn export(&self, generated: &Resources, edited: &Resources, report: &mut Report) -> FolderUpdate {
        let pairs = pairs::pair(generated, edited, self.source, self.mode, report);
        let mut node = NodeIdentifiers::default();
        pairs.iter().for_each(|pair| node.learn_from(&pair.generated.value, pair.target));
        self.output.refuse_unreadable(report);

        let mut update = FolderUpdate::default();
        for mut pair in pairs {
            let earlier = EarlierExports::of(pair.target, self.output);
            let intent = self.source.intent(&pair);
            let files = match self.mode {
                ExportMode::Keep => self.added_files(&mut pair, &earlier, &intent, &node, report),
                ExportMode::Restate | ExportMode::Replace => self.whole_files(&pair, &earlier, &intent, &node, report),
            };
            let Some(files) = files else { continue };
            if matches!(self.source, EditSource::Config(_)) {
                warn_of_flags_without_patch(&pair, &intent, &files, report);
            }
            self.output.check_foreign_files(&pair, &files, report);
            let stale = earlier.files.iter().filter(|old| files.iter().all(|new| new.path != old.path));
            update.stale.extend(stale.map(|file| file.path.clone()));
            update.files.extend(files);
        }
        update
    }

    /// Returns files with all the edits, which replace the earlier ones.
    fn whole_files(
        &self,
        pair: &TargetPair<'_>,
        earlier: &EarlierExports<'_>,
        intent: &FlagIntent,
        node: &NodeIdentifiers,
        report: &mut Report,
    ) -> Option<Vec<StoredFile>> {
        let files = self.proven_files(&pair.generated.value, pair, 0, intent, node, report)?;
        report.ok(earlier.refuse_patched(&pair.generated.value, &files))?;
        if self.mode == ExportMode::Restate {
            report.ok(earlier.refuse_losses(&pair.generated.value, pair.wanted(), intent));
        }
        Some(files)
    }

    /// Returns the earlier files, and more for the new edits.
    /// They are not merged into one pair, since the manifests may have any of the earlier edits already, and so no
    /// longer show what kubeadm generates.
    fn added_files(
        &self,
        pair: &mut TargetPair<'_>,
        earlier: &EarlierExports<'_>,
        intent: &FlagIntent,
        node: &NodeIdentifiers,
        report: &mut Report,
    ) -> Option<Vec<StoredFile>> {
        let start = report.ok(earlier.applied_to(&pair.generated.value))?;
        if let (EditSource::Files, Some(edited)) = (self.source, &mut pair.edited) {
            edited.value = report.ok(earlier.added_to_file(&pair.generated.value, &edited.value))?;
        }
        let mut files: Vec<StoredFile> = earlier.files.iter().copied().cloned().collect();
        if Normalized::is_same_but_for_repeats(&start, pair.wanted(), pair.target) {
            return Some(files);
        }
        files.extend(self.proven_files(&start, pair, earlier.next_round(), intent, node, report)?);
        Some(files)
    }

    /// Returns the files that turn `start` into the edited object, after proving that their text does so in stock kubeadm.
    fn proven_files(
        &self,
        start: &Value,
        pair: &TargetPair<'_>,
        round: usize,
        intent: &FlagIntent,
        node: &NodeIdentifiers,
        report: &mut Report,
    ) -> Option<Vec<StoredFile>> {
        let TargetPair { target, edited: Some(edited), .. } = pair else { return Some(Vec::new()) };
        let mut remarks = check_edit(start, &edited.value, *target, matches!(self.source, EditSource::Config(_)));
        let plan = PatchPlan::between(start, &edited.value, *target, node, intent, &mut remarks);
        let files = StoredFile::of_plan(&plan, *target, round).unwrap_or_else(|error| {
            remarks.error(Rule::NotExportable, format!("its patch cannot be written as YAML: {}", error.message));
            Vec::new()
        });
        if !remarks.has_errors() {
            report.ok(self.prove(start, &files, &edited.value, *target, &mut remarks))?;
        }
        let is_proven = !remarks.has_errors();
        edited.report_remarks(remarks, report);
        is_proven.then_some(files)
    }

    /// Applies the files as stock kubeadm would, and refuses if the outcome is not the edited object.
    fn prove(
        &self,
        start: &Value,
        files: &[StoredFile],
        edited: &Value,
        target: PatchTarget,
        remarks: &mut Remarks,
    ) -> Result<(), Finding> {
        let outcome = self.output.applied(start, files)?;
        if let Some(path) = Normalized::of(edited, target).first_difference(&Normalized::of(&outcome, target)) {
            let refusal =
                remarks.error(Rule::NotExportable, "no patch that we can write makes kubeadm give this value");
            refusal.help("write this one by hand").path = path;
        }
        Ok(())
    }
}

/// A patch is a difference, so an edit that the manifests have already gets none. That is right only if `extraArgs` or
/// a default gives them the flag, and not if an earlier `--in-place` did.
fn warn_of_flags_without_patch(pair: &TargetPair<'_>, intent: &FlagIntent, files: &[StoredFile], report: &mut Report) {
    let Some(program) = pair.target.program() else { return };
    let defaults = KubeadmDefaults { document: &Value::Null, context: &NodeContext::default() }.flags(program);
    let is_default = |flag: &Flag| {
        defaults
            .iter()
            .any(|default| default.name == flag.name && (default.value.is_none() || default.value == flag.value))
    };
    let is_in_a_patch = |flag: &Flag| files.iter().any(|file| file.text.contains(&flag.to_string()));
    let mut flags = pair.target.flags(pair.wanted());
    flags.retain(|flag| intent.set.contains(&flag.name) || intent.extended.contains(&flag.name));
    flags.retain(|flag| !is_default(flag) && !is_in_a_patch(flag));
    if !flags.is_empty() {
        let mut remarks = Remarks::default();
        remarks
            .warn(Rule::NotExportable, format!("no patch sets {}, which this manifest has already", listed(flags)))
            .help(
                "unless `extraArgs` has that too, an upgrade drops it, so export from files that kubeadm has generated",
            );
        pair.generated.report_remarks(remarks, report);
    }
}
