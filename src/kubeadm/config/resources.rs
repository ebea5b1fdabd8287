//! The resources in which Args edits a `component`: kubeadm's documents, Cluster API's kinds, the ConfigMap
//! `kubeadm-config` and a kind Cluster.

use serde_json::Value;

use super::documents::{config_map_field, configures, edit_component};
use super::embedded::edit_only_document;
use super::kind::{edit_kind_cluster, is_kind_cluster};
use crate::diagnostics::Remarks;
use crate::flags::{FlagEdit, Program};
use crate::krm::{ResourceId, Resources};

/// Whether `edit_flags` can reach the component's flags in this resource.
pub(crate) fn holds_flags(resource: &Value, component: Program) -> bool {
    configures(resource, component)
        || is_kind_cluster(resource)
        || (component != Program::Kubelet && config_map_field(resource).is_some())
}

/// The Kubernetes version of the ClusterConfiguration in the same file as one of kubeadm's other documents.
pub(crate) fn version_beside(id: ResourceId, resources: &Resources) -> Option<String> {
    let file = |id: ResourceId| resources[id].document().input().name();
    let beside = resources.of_kind("ClusterConfiguration").into_iter().find(|other| file(*other) == file(id))?;
    Some(resources[beside].value().ok()?["kubernetesVersion"].as_str()?.to_owned())
}

/// Edits the component's `extraArgs`. `version` is what `version_beside` found.
pub(crate) fn edit_flags(
    resource: &mut Value,
    component: Program,
    version: Option<&str>,
    edit: &FlagEdit,
    remarks: &mut Remarks,
) {
    if is_kind_cluster(resource) {
        return edit_kind_cluster(resource, component, edit, remarks);
    }
    let Some(path) = config_map_field(resource) else {
        return edit_component(resource, component, version, edit, remarks);
    };
    edit_only_document(resource, &path, remarks, |document, remarks| {
        edit_component(document, component, version, edit, remarks)
    });
}
