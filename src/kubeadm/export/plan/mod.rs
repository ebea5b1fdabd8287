//! Finds the patches with which stock kubeadm turns a generated object into the edited one.

mod cautions;
mod merge_rules;
#[cfg(test)]
mod tests;

use serde_json::{Value, json};

pub(super) use self::cautions::NodeIdentifiers;
use self::merge_rules::StockKubeadm;
use super::command_line::{COMMAND, LISTS, WordChanges};
use super::normalized::without_blanks;
use crate::check;
use crate::diagnostics::{Help, Remarks, Rule, Severity, listed};
use crate::flags::FlagIntent;
use crate::kubeadm::patches::stock::DELETE_FROM_LIST;
use crate::kubeadm::patches::{PatchTarget, RUNTIME_ENDPOINT, lost_flags, static_pod};
use crate::patch::strategic_diff;
use crate::schema::KindSchema;
use crate::value::{FieldPath, Segment};

/// Two patches, to be applied in this order. A strategic patch cannot append a word, and a JSON Patch cannot
/// find one by its value.
#[derive(Debug, Default)]
pub(super) struct PatchPlan {
    pub(super) strategic: Option<Value>,
    pub(super) json: Option<Value>,
}

impl PatchPlan {
    pub(super) fn between(
        generated: &Value,
        edited: &Value,
        target: PatchTarget,
        node: &NodeIdentifiers,
        intent: &FlagIntent,
        remarks: &mut Remarks,
    ) -> Self {
        let (generated, mut edited) = (without_blanks(generated), without_blanks(edited));
        let schema = KindSchema::of(&generated);
        refuse_fixed_fields(&generated, &edited, target, remarks);
        refuse_essential_losses(&generated, &edited, target, intent, remarks);
        if remarks.has_errors() {
            return Self::default();
        }
        cautions::check(&generated, &edited, target, node, remarks);

        let operations = take_flag_changes(&generated, &mut edited, target, intent, remarks);
        let fields = strategic_diff::between(&generated, &edited, schema.root(), &StockKubeadm, remarks);
        Self {
            strategic: (!fields.is_empty()).then(|| fields.into()),
            json: (!operations.is_empty()).then(|| operations.into()),
        }
    }
}

/// What Check finds in the edited object and not in the generated one. If configs made the edits, their run has reported
/// all that is not particular to an export.
pub(super) fn check_edit(generated: &Value, edited: &Value, target: PatchTarget, is_from_configs: bool) -> Remarks {
    let schema = KindSchema::of(generated);
    let mut faults = check::new_violations(|| without_blanks(generated), &without_blanks(edited), schema.root());
    faults.retain_mut(|fault| {
        // kubeadm silently drops an unknown field of a Pod. It keeps one of the kubelet's, which may be newer than our table.
        let is_dropped =
            (fault.rule, fault.severity) == (Rule::UnknownField, Severity::Warning) && target != PatchTarget::KUBELET;
        if is_dropped || fault.severity == Severity::Error {
            fault.severity = Severity::WrongResult;
        }
        is_dropped || !is_from_configs
    });
    let mut remarks = Remarks(faults);
    static_pod::refuse_api_objects(generated, edited, target, &mut remarks);
    remarks
}

fn refuse_essential_losses(
    generated: &Value,
    edited: &Value,
    target: PatchTarget,
    intent: &FlagIntent,
    remarks: &mut Remarks,
) {
    let lost = lost_flags::essential_losses(generated, edited, target, intent);
    if !lost.is_empty() && !remarks.has_errors() {
        let message = format!("the edit drops {}, which {} needs", listed(lost), target.program_name());
        remarks
            .wrong_result(Rule::LostFlags, message)
            .help("change single flags with an Args edit, whose `remove` drops one on purpose")
            .help(Help::skip("if the loss is meant", Rule::LostFlags))
            .path = target.container_path();
    }
}

/// Refuses changes to the fields that a patch cannot, or must not, change.
fn refuse_fixed_fields(generated: &Value, edited: &Value, target: PatchTarget, remarks: &mut Remarks) {
    // Each is what was found, and what to try.
    const IDENTITY: (&str, &str) =
        ("kubeadm would no longer find the object that it manages", "keep the generated value");
    const ENDPOINT: (&str, &str) =
        ("kubeadm overrides a patch to this field", "set nodeRegistration.criSocket instead");
    let container = target.container_path();
    if container.find(generated).is_some() && container.find(edited).is_none() {
        let remark = remarks.error(Rule::NotExportable, "the container that kubeadm generates is gone");
        remark.help("keep it under its name").path = container;
        return;
    }
    let fixed = [
        (FieldPath::of_keys(&["apiVersion"]), IDENTITY),
        (FieldPath::of_keys(&["kind"]), IDENTITY),
        (FieldPath::of_keys(&["metadata", "name"]), IDENTITY),
        (FieldPath::of_keys(&["metadata", "namespace"]), IDENTITY),
        (FieldPath::of_keys(&[RUNTIME_ENDPOINT]), ENDPOINT),
    ];
    for (path, (reason, hint)) in fixed.into_iter().filter(|(path, _)| path.find(generated) != path.find(edited)) {
        remarks.error(Rule::NotExportable, reason).help(hint).path = path;
    }
    if target.container(generated)["image"] != target.container(edited)["image"] {
        remarks
            .wrong_result(Rule::NotExportable, "a patch would keep this image through every upgrade")
            .help("set imageRepository or the version in the ClusterConfiguration instead")
            .help("if the two files are of different releases, generate them from one")
            .help(Help::skip("to pin the image", Rule::NotExportable))
            .path = container.join(Segment::key("image"));
    }
}

/// Returns the operations that add words. `edited` gets its generated words back, beside the directive that
/// deletes some, so that the difference of the two objects is the strategic patch.
fn take_flag_changes(
    generated: &Value,
    edited: &mut Value,
    target: PatchTarget,
    intent: &FlagIntent,
    remarks: &mut Remarks,
) -> Vec<Value> {
    let position = target.containers(edited).iter().position(|container| container["name"] == target.program_name());
    let (old, path) = (target.container(generated), target.container_path());
    let (Some(position), Some(new)) = (position, path.find_mut(edited)) else { return Vec::new() };
    let pointer = format!("/{}/{position}", target.containers_path().join("/"));

    let mut operations = Vec::new();
    // A list that kubeadm does not generate has no flags to lose, and is a field like any other.
    for list in LISTS.into_iter().filter(|list| old[list].is_array()) {
        if old[list] == new[list] {
            continue;
        }
        let path = path.join(Segment::key(list));
        let changes =
            remarks.within_path(&path, |remarks| WordChanges::between(old, new, list, target, intent, remarks));
        new[list] = old[list].clone();
        if !changes.deleted.is_empty() {
            new[format!("{DELETE_FROM_LIST}{list}")] = changes.deleted.into();
        }
        let operation =
            |op, place: &str, word| json!({"op": op, "path": format!("{pointer}/{list}/{place}"), "value": word});
        if let Some((old, new)) = changes.executable {
            operations.extend([operation("test", "0", old), operation("replace", "0", new)]);
        }
        let start = if list == COMMAND { "1" } else { "0" };
        operations.extend(changes.first.into_iter().rev().map(|word| operation("add", start, word)));
        operations.extend(changes.last.into_iter().map(|word| operation("add", "-", word)));
    }
    // A JSON Patch reaches a container only by position. kubeadm stops if another patch has put one there.
    if !operations.is_empty() {
        operations.insert(0, json!({"op": "test", "path": format!("{pointer}/name"), "value": target.program_name()}));
    }
    operations
}
