//! Edits that can be exported, but that may not do on a node what their author hopes.

use std::net::{IpAddr, SocketAddr};

use serde_json::Value;

use crate::diagnostics::{Help, Remarks, Rule, Severity};
use crate::flags::{Flag, Program};
use crate::kubeadm::config::version::{KubeadmVersion, tag_of};
use crate::kubeadm::export::normalized::Normalized;
use crate::kubeadm::patches::PatchTarget;
use crate::kubeadm::patches::stock::elements;
use crate::value::Segment;
use crate::value::changes::{Change, ChangeKind};

/// The flags whose generated values show the node's address.
const ADVERTISED: [&str; 3] = ["advertise-address", "advertise-client-urls", "initial-advertise-peer-urls"];

/// Flags, and fields of the KubeletConfiguration, that have another value on each node.
const PER_NODE: [&str; 8] = [
    "--advertise-address",
    "--advertise-client-urls",
    "--initial-advertise-peer-urls",
    "--initial-cluster",
    "--name",
    "--peer-advertise-ip",
    "podCIDR",
    "providerID",
];

/// Flags and fields in which an address must be one of the node's.
const LISTENING: [&str; 6] = [
    "--bind-address",
    "--listen-client-urls",
    "--listen-metrics-urls",
    "--listen-peer-urls",
    "address",
    "healthzBindAddress",
];

/// The addresses and the name of the node that some static Pods were generated for.
#[derive(Default)]
pub(crate) struct NodeIdentifiers(Vec<String>);

impl NodeIdentifiers {
    pub(crate) fn learn_from(&mut self, generated: &Value, target: PatchTarget) {
        for Flag { name, value, .. } in target.flags(generated) {
            if ADVERTISED.contains(&name.as_str()) {
                self.0.extend(value.iter().flat_map(|value| own_addresses(value)).map(|address| address.to_string()));
            } else if target == PatchTarget::Program(Program::Etcd) && name == "name" {
                self.0.extend(value.filter(|name| !name.is_empty()));
            }
        }
    }

    /// Finds an identifier that stands in the text as a whole word, so that 192.0.2.1 is not found in 192.0.2.10.
    fn find_in(&self, text: &str) -> Option<&str> {
        let stands_in = |mark: &&String| {
            text.match_indices(mark.as_str()).any(|(start, _)| {
                let (before, after) = (text.get(..start), text.get(start + mark.len()..));
                !before.is_some_and(|it| it.ends_with(char::is_alphanumeric))
                    && !after.is_some_and(|it| it.starts_with(char::is_alphanumeric))
            })
        };
        self.0.iter().find(stands_in).map(String::as_str)
    }
}

/// The IP addresses in a list of addresses or URLs, but for those that mean the same on every node.
fn own_addresses(text: &str) -> impl Iterator<Item = IpAddr> {
    let parse = |word: &str| word.parse().ok().or_else(|| Some(word.parse::<SocketAddr>().ok()?.ip()));
    text.split([',', '/', '\n']).filter_map(parse).filter(|it: &IpAddr| !it.is_loopback() && !it.is_unspecified())
}

/// The value and all that is in it, each with the key that it stands under.
fn parts<'a>(key: &'a str, value: &'a Value) -> Vec<(&'a str, &'a Value)> {
    let inner: Vec<_> = match value {
        Value::Object(fields) => fields.iter().flat_map(|(key, field)| parts(key, field)).collect(),
        _ => elements(value).iter().flat_map(|element| parts(key, element)).collect(),
    };
    [(key, value)].into_iter().chain(inner).collect()
}

/// Reports each change that would not work on every node, or with every release.
pub(super) fn check(
    generated: &Value,
    edited: &Value,
    target: PatchTarget,
    node: &NodeIdentifiers,
    remarks: &mut Remarks,
) {
    let (before, after) = (Normalized::of(generated, target), Normalized::of(edited, target));
    let changes = before.changes_to(&after);
    // kubernetes/kubernetes PR 138090
    let release = tag_of(&target.container(generated)["image"]).and_then(KubeadmVersion::parse);
    if target == PatchTarget::KubeProxy && release.is_none_or(|release| release.minor < 37) && !changes.is_empty() {
        let severity = if release.is_some() { Severity::WrongResult } else { Severity::Warning };
        remarks
            .add(severity, Rule::KubeadmPatch, format!("kubeadm 1.36 and older skip patches for {target}"))
            .help("patch the DaemonSet in the cluster after each upgrade")
            .help(Help::skip("if the folder is for 1.37 or later", Rule::KubeadmPatch));
    }
    for Change { path, kind } in changes {
        let key = if let Some(Segment::Key(key)) = path.0.last() { key.as_str() } else { "" };
        let (old, new) = match kind {
            ChangeKind::Added(new) => (&Value::Null, new),
            ChangeKind::Removed(old) => (old, &Value::Null),
            ChangeKind::Replaced { old, new } => (old, new),
            ChangeKind::Reordered => continue,
        };
        // A flag is deleted by its old value, so that is in the patch too.
        let written = parts(key, new).into_iter().chain(key.starts_with("--").then_some((key, old)));
        if let Some(what) = written.filter_map(|(key, value)| tie_to_node(key, value.as_str()?, node)).next() {
            let remark = remarks.warn(Rule::NodeSpecific, format!("{what} belongs to one node"));
            remark.help("export a folder for each node, and copy none to another").path = path.clone();
        }
    }
}

/// The part of a value that ties it to one node, if any.
fn tie_to_node(key: &str, text: &str, node: &NodeIdentifiers) -> Option<String> {
    let listening = || own_addresses(text).next().filter(|_| LISTENING.contains(&key)).map(|it| it.to_string());
    let known = || PER_NODE.contains(&key).then(|| "this value".to_owned());
    node.find_in(text).map(str::to_owned).or_else(listening).or_else(known)
}
