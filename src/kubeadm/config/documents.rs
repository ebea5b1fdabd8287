//! Where kubeadm's and Cluster API's kinds hold `extraArgs`.

use serde_json::Value;

use super::defaults::NodeContext;
use super::extra_args::{ArgsShape, edit_document, store};
use super::version::KubeadmVersion;
use super::{given, group_and_version, lookup};
use crate::diagnostics::{Remarks, Rule};
use crate::flags::{FlagEdit, Program};
use crate::value::FieldPath;

const KUBEADM: &str = "kubeadm.k8s.io";
const CONTROL_PLANE: &str = "controlplane.cluster.x-k8s.io";
const BOOTSTRAP: &str = "bootstrap.cluster.x-k8s.io";

/// Cluster API's kinds, and the way to the KubeadmConfigSpec in each.
const CLUSTER_API: [(&str, &str, &[&str]); 4] = [
    (CONTROL_PLANE, "KubeadmControlPlane", &["spec", "kubeadmConfigSpec"]),
    (CONTROL_PLANE, "KubeadmControlPlaneTemplate", &["spec", "template", "spec", "kubeadmConfigSpec"]),
    (BOOTSTRAP, "KubeadmConfig", &["spec"]),
    (BOOTSTRAP, "KubeadmConfigTemplate", &["spec", "template", "spec"]),
];

pub(crate) fn is_cluster_configuration(resource: &Value) -> bool {
    group_and_version(resource).0 == KUBEADM && resource["kind"] == "ClusterConfiguration"
}

/// The field in which a ConfigMap such as `kubeadm-config` holds a ClusterConfiguration as text.
pub(crate) fn config_map_field(resource: &Value) -> Option<FieldPath> {
    let path = FieldPath::of_keys(&["data", "ClusterConfiguration"]);
    (resource["kind"] == "ConfigMap" && path.find(resource).is_some()).then_some(path)
}

/// Whether `edit_component` can reach the component's flags in this resource.
pub(super) fn configures(resource: &Value, component: Program) -> bool {
    let is_its_kind = component.document_kinds().iter().any(|kind| resource["kind"] == *kind);
    (group_and_version(resource).0 == KUBEADM && is_its_kind) || config_spec_keys(resource).is_some()
}

fn config_spec_keys(resource: &Value) -> Option<&'static [&'static str]> {
    let (group, _) = group_and_version(resource);
    CLUSTER_API.iter().find(|(other, kind, _)| *other == group && resource["kind"] == *kind).map(|(.., keys)| *keys)
}

/// The form of `extraArgs` that the resource's `apiVersion` takes. An unknown version is refused.
pub(crate) fn shape_of(resource: &Value, remarks: &mut Remarks) -> Option<ArgsShape> {
    match group_and_version(resource) {
        (KUBEADM, "v1beta1" | "v1beta2" | "v1beta3") => Some(ArgsShape::KubeadmMap),
        (KUBEADM, "v1beta4") => Some(ArgsShape::KubeadmList),
        (CONTROL_PLANE | BOOTSTRAP, "v1alpha3" | "v1alpha4" | "v1beta1") => Some(ArgsShape::ClusterApiMap),
        (CONTROL_PLANE | BOOTSTRAP, "v1beta2") => Some(ArgsShape::ClusterApiList),
        _ => {
            let message = "the shape of extraArgs is known for kubeadm up to v1beta4 and for Cluster API up to \
                           v1beta2, but not for this version";
            remarks.error(Rule::KubeadmConfig, message).help("edit them with a Patch").at("apiVersion");
            None
        }
    }
}

/// Edits the flags of a component in one of kubeadm's documents or of Cluster API's resources. `version` is that
/// of the ClusterConfiguration beside it, since an InitConfiguration has none of its own.
pub(super) fn edit_component(
    resource: &mut Value,
    component: Program,
    version: Option<&str>,
    edit: &FlagEdit,
    remarks: &mut Remarks,
) {
    if let Some(keys) = config_spec_keys(resource) {
        return edit_cluster_api(resource, keys, component, edit, remarks);
    }
    if !configures(resource, component) {
        let kinds = component.document_kinds().join(" or ");
        remarks
            .error(Rule::KubeadmConfig, format!("this is not kubeadm's {kinds}, which holds the flags of {component}"))
            .help("check its apiVersion and kind");
    } else if let Some(shape) = shape_of(resource, remarks) {
        let context = NodeContext { release: version.and_then(KubeadmVersion::parse), ..NodeContext::default() };
        edit_document(resource, component, shape, &context, edit, remarks);
    }
}

fn edit_cluster_api(resource: &mut Value, keys: &[&str], component: Program, edit: &FlagEdit, remarks: &mut Remarks) {
    const BOTH: [&str; 2] = ["initConfiguration", "joinConfiguration"];
    let Some(shape) = shape_of(resource, remarks) else { return };
    let spec = lookup(resource, keys);
    let version = given(&resource["spec"]["version"]).or(given(&spec["clusterConfiguration"]["kubernetesVersion"]));
    let context = NodeContext {
        release: version.and_then(KubeadmVersion::parse),
        has_other_subnets: true,
        ..NodeContext::default()
    };
    let existing: Vec<&str> = BOTH.into_iter().filter(|field| !spec[field].is_null()).collect();
    let fields = match component {
        Program::Kubelet if !existing.is_empty() => existing,
        Program::Kubelet if group_and_version(resource).0 == CONTROL_PLANE => BOTH.to_vec(),
        Program::Kubelet => vec!["joinConfiguration"],
        _ => vec!["clusterConfiguration"],
    };
    for field in fields {
        let keys = [keys, &[field]].concat();
        remarks.within_path(&FieldPath::of_keys(&keys), |remarks| {
            let old = lookup(resource, &keys);
            let mut document = old.clone();
            edit_document(&mut document, component, shape, &context, edit, remarks);
            if document != *old {
                store(resource, &keys, document, shape, remarks);
            }
        });
    }
}
