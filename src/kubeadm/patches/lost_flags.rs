//! `lost-flags`: the generated flags that an edit drops by replacing the list that held them.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::Value;

use super::PatchTarget;
use super::args_recipe::FailedAttempt;
use super::stock::elements;
use crate::diagnostics::{Help, Message, Remarks, Rule, counted, listed};
use crate::flags::Program::{ApiServer, ControllerManager, Etcd, Scheduler};
use crate::flags::{FlagIntent, Program};
use crate::patch::flag_intent::note_patch;
use crate::patch::{PatchDocument, PatchType};
use crate::schema::COMMAND_LINE;
use crate::value::{Replacement, Segment};

/// The generated flags without which a program cannot do its job, and a flag that can take their place.
const ESSENTIAL: &[(Program, &[&str], Option<&str>)] = &[
    (Etcd, &["data-dir", "name", "initial-cluster", "cert-file", "key-file", "trusted-ca-file"], Some("config-file")),
    (Etcd, &["listen-client-urls", "advertise-client-urls", "listen-peer-urls"], Some("config-file")),
    (ApiServer, &["etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile"], None),
    (ApiServer, &["client-ca-file", "tls-cert-file", "tls-private-key-file", "service-cluster-ip-range"], None),
    (ApiServer, &["service-account-issuer"], None),
    (
        ApiServer,
        &["service-account-key-file", "service-account-signing-key-file"],
        Some("service-account-signing-endpoint"),
    ),
    (ApiServer, &["authorization-mode"], Some("authorization-config")),
    (ControllerManager, &["kubeconfig", "root-ca-file", "service-account-private-key-file"], None),
    (Scheduler, &["kubeconfig"], Some("config")),
];

/// The names of the flags of `before` that `after` lacks, except those that the edit removed by name.
fn lost_flags(before: &Value, after: &Value, target: PatchTarget, intent: &FlagIntent) -> Vec<String> {
    let remaining: HashSet<String> = target.flag_names(after).into_iter().collect();
    let mut names = target.flag_names(before);
    names.retain(|name| !remaining.contains(name) && !intent.removed.contains(name));
    names
}

fn loses_image(before: &Value, after: &Value, target: PatchTarget) -> bool {
    let has_image = |object| target.container(object)["image"].is_string();
    has_image(before) && !has_image(after)
}

/// Refuses a patch of a KubeadmPatches that wipes out flags. Where the config says that lists are to be replaced, only
/// the loss of an essential one counts.
pub(super) fn refuse_wiping(attempt: &FailedAttempt<'_>, is_replacing_meant: bool, remarks: &mut Remarks) {
    let FailedAttempt { patch, before, after, .. } = *attempt;
    let target = attempt.file.target;
    if patch.patch_type() == PatchType::Json && !replaces_a_list(patch) {
        return;
    }
    let mut intent = FlagIntent::default();
    note_patch(patch, &mut intent);
    let mut lost = lost_flags(before, after, target, &intent);
    if lost.is_empty() || (is_replacing_meant && essential_losses(before, after, target, &intent).is_empty()) {
        return;
    }
    // A long list is cut, so the flags that the program cannot do without come first.
    lost.sort_by_key(|name| essential_flags(target, &[]).position(|it| it == name).unwrap_or(usize::MAX));

    // This refusal takes the place of the general one, whose remedies kubeadm does not have.
    let container = target.container_path();
    let lists = COMMAND_LINE.map(|list| container.join(Segment::key(list)));
    remarks.0.retain(|remark| remark.rule != Rule::ListReplaced || !lists.contains(&remark.path));

    let image = if loses_image(before, after, target) { " and the image" } else { "" };
    let text = format!("the patch would wipe out {}{image}, as it does in kubeadm", counted(lost.len(), "flag"));
    let message = Message::from(text).label(format!("drops {}", listed(lost.iter().map(|name| format!("--{name}")))));
    let refusal = remarks.wrong_result(Rule::LostFlags, message.with_helps(attempt.helps()));
    refusal.help(Help::skip("if the loss is meant", Rule::LostFlags));
    let list = if target.container(before)["command"][1].is_null() { "args" } else { "command" };
    let [old, new] = [before, after].map(|object| elements(&target.container(object)[list]).into());
    refusal.replaced = Some(Arc::new(Replacement { old, new }));
    refusal.path = container.join(Segment::key(list));
}

/// The target's essential flags, but for those whose substitute is among `present`.
fn essential_flags(target: PatchTarget, present: &[String]) -> impl Iterator<Item = &'static str> {
    let is_replaced = |substitute: Option<&str>| present.iter().any(|name| Some(name.as_str()) == substitute);
    let rows =
        ESSENTIAL.iter().filter(move |(program, _, other)| target.program() == Some(*program) && !is_replaced(*other));
    rows.flat_map(|(_, names, _)| *names).copied()
}

/// Names the image and the essential flags that an edit drops without naming them.
pub(crate) fn essential_losses(before: &Value, after: &Value, target: PatchTarget, intent: &FlagIntent) -> Vec<String> {
    let lost = if intent.removes_by_position { Vec::new() } else { lost_flags(before, after, target, intent) };
    let remaining = target.flag_names(after);
    let flags = essential_flags(target, &remaining).filter(|name| lost.iter().any(|lost| lost == name));
    let image = loses_image(before, after, target).then(|| "its image".to_owned());
    image.into_iter().chain(flags.map(|name| format!("--{name}"))).collect()
}

/// Whether a JSON Patch works on a whole command line, the image, or something that holds them.
fn replaces_a_list(patch: &PatchDocument) -> bool {
    patch.written.elements().any(|operation| {
        let path = operation.text(&["path"]).unwrap_or_default();
        let depth_in_containers = path.split_once("/containers").map(|(_, rest)| rest.matches('/').count());
        let reaches_flags = depth_in_containers.map_or(path.ends_with("spec"), |depth| depth <= 1)
            || ["/command", "/args", "/image"].iter().any(|end| path.ends_with(end));
        reaches_flags && operation.text(&["op"]) != Some("test")
    })
}
