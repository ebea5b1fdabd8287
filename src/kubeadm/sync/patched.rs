//! What kubeadm's patches make of a synced Pod, which most often has them already.
//!
//! Applied twice, a patch would append its flags twice. So it is applied to the command line that kubeadm would
//! generate, and the flags that it changes there become the wanted ones.

use std::collections::BTreeSet;

use serde_json::Value;

use super::ConfigChange;
use super::flags::{WantedFlags, by_name, has_values};
use crate::diagnostics::{Remarks, Rule};
use crate::flags::Flag;
use crate::kubeadm::patches::PatchTarget;
use crate::kubeadm::patches::stock::StockPatch;
use crate::schema::COMMAND_LINE;

/// Patches all of `pod` but its command line, and corrects `wanted` for that.
pub(super) fn apply(
    pod: &mut Value,
    patches: &[StockPatch],
    found: &[Flag],
    change: &ConfigChange<'_>,
    wanted: &mut WantedFlags,
    remarks: &mut Remarks,
) {
    let target = PatchTarget::Program(change.component);
    let generated = generated_flags(found, change, wanted);
    let mut patched = pod.clone();
    let Some(Value::Object(container)) = target.container_path().find_mut(&mut patched) else { return };
    let words = [target.program_name().to_owned()].into_iter().chain(generated.iter().flat_map(Flag::words));
    container.insert("command".to_owned(), words.collect());
    container.shift_remove("args");
    for patch in patches {
        apply_once(patch, &mut patched, remarks);
    }

    let (before, mut after) = (by_name(&generated), by_name(&target.flags(&patched)));
    let names: BTreeSet<String> = before.keys().chain(after.keys()).cloned().collect();
    for name in names {
        let mut flags = after.remove(&name).unwrap_or_default();
        if !has_values(before.get(&name), &flags) {
            if is_default_unknown(&name, change) {
                flags.dedup();
            }
            wanted.insert(name, flags);
        }
    }

    let Some(Value::Object(container)) = target.container_path().find_mut(&mut patched) else {
        remarks.error(Rule::KubeadmPatch, "the patches take away the container that kubeadm generates");
        return;
    };
    for list in COMMAND_LINE {
        match target.container(pod).get(list) {
            Some(words) => container.insert(list.to_owned(), words.clone()),
            None => container.shift_remove(list),
        };
    }
    *pod = patched;
}

fn is_default_unknown(name: &str, change: &ConfigChange<'_>) -> bool {
    let defaults = change.kubeadm.flags(change.component);
    defaults.iter().any(|default| default.name == name && default.value.is_none())
}

/// The flags that kubeadm generates, in its order, as a patch may go by position. An unknown default is taken from the Pod.
fn generated_flags(found: &[Flag], change: &ConfigChange<'_>, wanted: &WantedFlags) -> Vec<Flag> {
    let defaults = change.kubeadm.flags(change.component).into_iter();
    let defaults = defaults.filter(|default| !change.now.has_flag(default.name)).filter_map(|default| {
        let in_pod = || found.iter().find(|flag| flag.name == default.name).cloned();
        default.value.as_ref().map(|value| Flag::new(default.name, value)).or_else(in_pod)
    });
    let mut flags: Vec<Flag> = defaults.collect();
    flags.sort_by(|a, b| a.name.cmp(&b.name));
    if change.kubeadm.release().keeps_order() {
        flags.extend(change.now.flags.iter().cloned());
    } else {
        flags.extend(wanted.iter().filter(|(name, _)| change.now.has_flag(name)).flat_map(|(_, all)| all.clone()));
        flags.sort_by(|a, b| a.name.cmp(&b.name));
    }
    flags
}

/// Applies a patch to a Pod that may have it already. Only a JSON Patch is not safe to repeat, so it goes by operation.
fn apply_once(patch: &StockPatch, pod: &mut Value, remarks: &mut Remarks) {
    let StockPatch::Json(Value::Array(operations)) = patch else { return patch.apply(pod, remarks) };
    for operation in operations {
        if is_still_to_do(operation, pod, remarks) {
            StockPatch::Json(Value::Array(vec![operation.clone()])).apply(pod, remarks);
        }
    }
}

fn is_still_to_do(operation: &Value, pod: &Value, remarks: &mut Remarks) -> bool {
    let path = operation["path"].as_str().unwrap_or_default();
    if path.split('/').any(|step| COMMAND_LINE.contains(&step)) {
        return true;
    }
    let list = path.rsplit_once('/').and_then(|(parent, _)| pod.pointer(parent)?.as_array());
    match (operation["op"].as_str(), list) {
        (Some("add"), Some(list)) => !list.iter().any(|element| holds(element, &operation["value"])),
        (Some("add" | "replace"), _) => true,
        (Some("remove"), None) => pod.pointer(path).is_some(),
        (Some("test"), _) => false,
        _ => {
            let message = format!("the Pod does not reveal whether it has the patch's operation on {path} already");
            remarks.info(Rule::NotSynced, message).help("it is taken to be done");
            false
        }
    }
}

/// Whether a list's element is the one that a patch gives. kubeadm's types add fields to that, and drop empty ones.
fn holds(element: &Value, given: &Value) -> bool {
    element == given
        || (given["name"].is_string() && ["name", "mountPath"].iter().all(|key| element[key] == given[key]))
}
