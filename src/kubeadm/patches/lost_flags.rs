//! `lost-flags`: the generated flags that an edit drops by replacing the list that held them.

use std::collections::HashSet;

use serde_json::Value;

use super::{PatchTarget, file_name};
use crate::diagnostics::{Help, Remarks, Rule, counted, listed};
use crate::flags::Program::{ApiServer, ControllerManager, Etcd, Scheduler};
use crate::flags::{FlagIntent, Program};
use crate::patch::flag_intent::note_patch;
use crate::patch::{PatchDocument, PatchType};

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

/// Warns of the flags and the image that a patch of a KubeadmPatches wipes out.
pub(super) fn check_patch(
    before: &Value,
    after: &Value,
    target: PatchTarget,
    patch: &PatchDocument,
    path: &str,
    remarks: &mut Remarks,
) {
    if patch.patch_type() == PatchType::Json && !replaces_a_list(patch) {
        return;
    }
    let mut intent = FlagIntent::default();
    note_patch(patch, &mut intent);
    let lost = lost_flags(before, after, target, &intent);

    let mut losses = Vec::new();
    if !lost.is_empty() {
        losses.push(counted(lost.len(), "generated flag"));
    }
    let has_image = |object| target.container(object)["image"].is_string();
    if has_image(before) && !has_image(after) {
        losses.push("the image".to_owned());
    }
    if losses.is_empty() {
        return;
    }
    let strategic = file_name::with_type(path, PatchType::Strategic);
    let first_step = match patch.patch_type() {
        PatchType::Strategic => String::new(),
        PatchType::Merge => format!(" once the file is named {strategic}"),
        PatchType::Json => format!(" once it is a strategic patch, {strategic}"),
    };
    let message = format!("the patch wipes out {}, as it does in kubeadm", losses.join(" and "));
    let help = Help::option(format!("to keep what it does not name{first_step}"), "args", "merge");
    let label = format!("drops {}", listed(lost.iter().map(|name| format!("--{name}"))));
    remarks.warn(Rule::LostFlags, message).label(label).help(help).path = target.container_path();
}

/// Refuses to export an edit that drops an essential flag without naming it.
pub(crate) fn check_export(
    generated: &Value,
    edited: &Value,
    target: PatchTarget,
    intent: &FlagIntent,
    remarks: &mut Remarks,
) {
    let remaining = target.flag_names(edited);
    let is_replaced = |substitute: Option<&str>| remaining.iter().any(|name| Some(name.as_str()) == substitute);
    let rows =
        ESSENTIAL.iter().filter(|(program, _, other)| target.program() == Some(*program) && !is_replaced(*other));
    let lost = lost_flags(generated, edited, target, intent);
    let essential = rows.flat_map(|(_, names, _)| *names).filter(|name| lost.iter().any(|lost| lost == *name));
    let essential: Vec<String> = essential.map(|name| format!("--{name}")).collect();
    if essential.is_empty() || intent.removes_by_position {
        return;
    }
    let (flags, program) = (listed(essential), target.program_name());
    let message = format!("the edit replaces the command line and drops {flags}, which {program} needs");
    remarks
        .error(Rule::LostFlags, message)
        .help(Help::option("to keep them", "args", "merge"))
        .help("to drop them, name them in the `remove` of an Args edit")
        .path = target.container_path();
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
