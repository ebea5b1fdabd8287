//! Reaching `extraArgs`, also in the documents that a resource holds as text.

use serde_json::{Value, json};

use crate::diagnostics::{Remarks, Rule, type_name};
use crate::flags::{Edit, Program};
use crate::krm::{ResourceId, Resources};
use crate::kubeadm::config;
use crate::kubeadm::config::embedded::edit_only_document;
use crate::kubeadm::config::{KindPatch, NewKindPatch};
use crate::value::{FieldPath, Segment};

const KIND_PATCHES: &str = "kubeadmConfigPatches";

/// Whether the resource is a place for the component's flags.
pub(super) fn configures(resource: &Value, component: Program) -> bool {
    config::configures(resource, component)
        || config::is_kind_cluster(resource)
        || (component != Program::Kubelet && config::config_map_field(resource).is_some())
}

/// The Kubernetes version of the ClusterConfiguration in the same file as one of kubeadm's other documents.
pub(super) fn version_beside(id: ResourceId, resources: &Resources) -> Option<String> {
    let file = |id: ResourceId| resources[id].document().input().name();
    let beside = resources.of_kind("ClusterConfiguration").into_iter().find(|other| file(*other) == file(id))?;
    Some(resources[beside].value().ok()?["kubernetesVersion"].as_str()?.to_owned())
}

pub(super) fn edit(
    resource: &mut Value,
    component: Program,
    version: Option<&str>,
    edit: &Edit,
    remarks: &mut Remarks,
) {
    if config::is_kind_cluster(resource) {
        return edit_kind_cluster(resource, component, edit, remarks);
    }
    let Some(path) = config::config_map_field(resource) else {
        return config::edit_component(resource, component, version, edit, remarks);
    };
    edit_only_document(resource, &path, remarks, |document, remarks| {
        config::edit_component(document, component, version, edit, remarks)
    });
}

/// Edits a kind Cluster's `kubeadmConfigPatches`. All are read before any is written, since together they decide
/// which one to edit.
fn edit_kind_cluster(cluster: &mut Value, component: Program, edit: &Edit, remarks: &mut Remarks) {
    let length = |list: &Value| list.as_array().map_or(0, Vec::len);
    let nodes = (0..length(&cluster["nodes"])).map(|index| FieldPath::of_keys(&["nodes"]).join(Segment::Index(index)));
    let mut patches = Vec::new();
    for list in [FieldPath::default()].into_iter().chain(nodes).map(|owner| owner.join(Segment::key(KIND_PATCHES))) {
        for path in (0..list.find(cluster).map_or(0, length)).map(|index| list.join(Segment::Index(index))) {
            edit_only_document(cluster, &path, remarks, |document, _| {
                patches.push(KindPatch { path: path.clone(), document: document.clone() });
            });
        }
    }
    let created = config::edit_kind_patches(cluster, &mut patches, component, edit, remarks);
    for KindPatch { path, document } in patches {
        edit_only_document(cluster, &path, remarks, |old, _| *old = document);
    }
    for NewKindPatch { node, document } in created {
        let mut text = json!(format!("kind: {}\n", document["kind"].as_str().unwrap_or_default()));
        edit_only_document(&mut text, &FieldPath::default(), remarks, |start, _| *start = document);
        let owner = match node {
            Some(index) => &mut cluster["nodes"][index],
            None => &mut *cluster,
        };
        match &mut owner[KIND_PATCHES] {
            Value::Array(list) => list.push(text),
            absent @ Value::Null => *absent = json!([text]),
            other => {
                remarks
                    .error(Rule::WrongType, format!("found {} where a list belongs", type_name(other)))
                    .at(KIND_PATCHES);
            }
        }
    }
}
