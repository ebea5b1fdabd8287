//! What a static Pod reveals of the node that it was generated for.

use serde_json::Value;

use super::Fields;
use super::cluster_config::ComponentSettings;
use crate::flags::{Flag, Program};
use crate::kubeadm::config::defaults::NodeContext;
use crate::kubeadm::config::version::{KubeadmVersion, tag_of};

/// kubeadm writes these from the node's address, whatever `extraArgs` say.
const API_SERVER_ENDPOINT: &str = "kubeadm.kubernetes.io/kube-apiserver.advertise-address.endpoint";
const ETCD_URL: &str = "kubeadm.kubernetes.io/etcd.advertise-client-urls";

pub(super) fn context_of(
    pod: &Value,
    container: &Fields,
    found: &[Flag],
    component: Program,
    sections: [&ComponentSettings; 2],
) -> NodeContext {
    let annotation = |key| pod["metadata"]["annotations"][key].as_str();
    if component != Program::Etcd {
        let endpoint = annotation(API_SERVER_ENDPOINT).map(host_and_port);
        let (address, port) = endpoint.map_or((None, None), |(host, port)| (Some(host), port));
        return NodeContext {
            address: address.map(str::to_owned),
            port: port.map(str::to_owned),
            release: image_tag(container).and_then(KubeadmVersion::parse),
            ..Default::default()
        };
    }
    // A flag that either config overrides tells nothing about the node.
    let generated = |name: &str| {
        let flag = found.iter().rfind(|flag| flag.name == name)?;
        flag.value.as_deref().filter(|_| !sections.iter().any(|section| section.has_flag(name)))
    };
    let url = annotation(ETCD_URL);
    let peer_url = url.and_then(|url| url.strip_suffix(":2379")).map(|start| format!("{start}:2380"));
    let mut members = generated("initial-cluster").into_iter().flat_map(|members| members.split(','));
    let own_member = peer_url.as_ref().and_then(|url| members.find_map(|m| m.strip_suffix(url)?.strip_suffix('=')));
    let name = generated("name").or(own_member);
    let founded_cluster = generated("initial-cluster-state").is_none();
    NodeContext {
        address: url.and_then(|url| url.strip_prefix("https://")).map(|rest| host_and_port(rest).0.to_owned()),
        name: name.map(str::to_owned),
        members: name.zip(peer_url).filter(|_| founded_cluster).map(|(name, url)| format!("{name}={url}")),
        etcd_version: image_tag(container).map(str::to_owned),
        ..Default::default()
    }
}

fn image_tag(container: &Fields) -> Option<&str> {
    tag_of(container.get("image")?)
}

/// Splits `host`, `host:1` and `[::1]:1`.
pub(super) fn host_and_port(authority: &str) -> (&str, Option<&str>) {
    let split = authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
    let (host, port) = split.map_or((authority, None), |(host, port)| (host, Some(port)));
    (host.trim_matches(['[', ']']), port)
}
