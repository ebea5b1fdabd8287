//! Groups of fields of which only one may be set. The OpenAPI document does not state them.

use serde_json::{Map, Value};

use super::placeholders::is_unresolved;

/// Fields of a built-in type of which only one may be set, such as an `EnvVar`'s `value` and `valueFrom`.
pub(crate) struct OneOf {
    /// The built-in type that has the fields.
    pub(crate) owner: &'static str,
    pub(crate) members: &'static [&'static str],
    /// Fields that belong to a member and go with it: `(member, field)`.
    pub(crate) companions: &'static [(&'static str, &'static str)],
    /// The member that a patch chooses even by setting it to `""`, when it chooses no other.
    pub(crate) chosen_when_empty: Option<&'static str>,
    /// Members that an API server may let pass beside another: it drops them while their feature gate is off,
    /// or does not count them.
    pub(crate) overlooked: &'static [&'static str],
    /// The type that must hold the owner for the group to apply.
    pub(crate) held_by: Option<&'static str>,
    /// Whether the API server takes a member with this value as set.
    is_set: fn(&str, &Value) -> bool,
}

/// The members that are booleans. A placeholder in one may turn out to be false.
const SWITCHES: [&str; 3] = ["insecureSkipTLSVerify", "allNodes", "perDeviceNodeSelection"];

const fn one_of(owner: &'static str, members: &'static [&'static str]) -> OneOf {
    let is_set = |member: &str, value: &Value| is_set(value) && !(SWITCHES.contains(&member) && is_unresolved(value));
    OneOf { owner, members, companions: &[], chosen_when_empty: None, overlooked: &[], held_by: None, is_set }
}

const fn metric_target(source: &'static str, members: &'static [&'static str]) -> OneOf {
    OneOf { held_by: Some(source), ..one_of("MetricTarget", members) }
}

/// `{}` and `0` count as set; `""`, `[]` and `false` do not.
pub(crate) fn is_set(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(list) => !list.is_empty(),
        Value::Bool(true) | Value::Number(_) | Value::Object(_) => true,
    }
}

fn restricts_properties(member: &str, value: &Value) -> bool {
    match member {
        "properties" => value.as_object().is_some_and(|properties| !properties.is_empty()),
        _ => value.is_object() || value == false,
    }
}

#[rustfmt::skip]
pub(super) static GROUPS: &[OneOf] = &[
    OneOf { overlooked: &["image"], ..one_of("Volume", &[
        "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "configMap", "csi", "downwardAPI",
        "emptyDir", "ephemeral", "fc", "flexVolume", "flocker", "gcePersistentDisk", "gitRepo", "glusterfs",
        "hostPath", "image", "iscsi", "nfs", "persistentVolumeClaim", "photonPersistentDisk", "portworxVolume",
        "projected", "quobyte", "rbd", "scaleIO", "secret", "storageos", "vsphereVolume",
    ]) },
    OneOf { overlooked: &["flexVolume"], ..one_of("PersistentVolumeSpec", &[
        "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc", "flexVolume", "flocker",
        "gcePersistentDisk", "glusterfs", "hostPath", "iscsi", "local", "nfs", "photonPersistentDisk",
        "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume",
    ]) },
    OneOf { companions: &[("targetWWNs", "lun")], ..one_of("FCVolumeSource", &["targetWWNs", "wwids"]) },
    one_of("FlockerVolumeSource", &["datasetName", "datasetUUID"]),
    OneOf { chosen_when_empty: Some("value"), ..one_of("EnvVar", &["value", "valueFrom"]) },
    OneOf {
        overlooked: &["fileKeyRef"],
        ..one_of("EnvVarSource", &["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"])
    },
    one_of("Probe", &["exec", "httpGet", "tcpSocket", "grpc"]),
    one_of("LifecycleHandler", &["exec", "httpGet", "tcpSocket", "sleep"]),
    one_of("VolumeMount", &["subPath", "subPathExpr"]),
    one_of("PodResourceClaim", &["resourceClaimName", "resourceClaimTemplateName"]),
    one_of("PodDisruptionBudgetSpec", &["minAvailable", "maxUnavailable"]),
    one_of("IngressBackend", &["service", "resource"]),
    OneOf { is_set: |_, value| is_set(value) && value != 0, ..one_of("ServiceBackendPort", &["name", "number"]) },
    one_of("WebhookClientConfig", &["url", "service"]),
    one_of("ParamRef", &["name", "selector"]),
    one_of("APIServiceSpec", &["caBundle", "insecureSkipTLSVerify"]),
    OneOf {
        overlooked: &["perDeviceNodeSelection"],
        ..one_of("ResourceSliceSpec", &["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"])
    },
    one_of("VolumeAttachmentSource", &["persistentVolumeName", "inlineVolumeSpec"]),
];

/// Groups in lists without a merge key, which only `lists: merge` merges.
#[rustfmt::skip]
static UNMERGED_GROUPS: &[OneOf] = &[
    one_of("EnvFromSource", &["configMapRef", "secretRef"]),
    OneOf { overlooked: &["clusterTrustBundle", "podCertificate"], ..one_of("VolumeProjection", &[
        "secret", "configMap", "downwardAPI", "serviceAccountToken", "clusterTrustBundle", "podCertificate",
    ]) },
    one_of("DownwardAPIVolumeFile", &["fieldRef", "resourceFieldRef"]),
    metric_target("ResourceMetricSource", &["averageUtilization", "averageValue"]),
    metric_target("ContainerResourceMetricSource", &["averageUtilization", "averageValue"]),
    metric_target("ExternalMetricSource", &["value", "averageValue"]),
    one_of("NetworkPolicyPeer", &["ipBlock", "podSelector"]),
    one_of("NetworkPolicyPeer", &["ipBlock", "namespaceSelector"]),
    one_of("PodFailurePolicyRule", &["onExitCodes", "onPodConditions"]),
    one_of("PolicyRule", &["nonResourceURLs", "resources"]),
    one_of("PolicyRule", &["nonResourceURLs", "apiGroups"]),
    one_of("PolicyRule", &["nonResourceURLs", "resourceNames"]),
    one_of("DeviceRequest", &["exactly", "firstAvailable"]),
    OneOf { is_set: |_, value| !value.is_null(), ..one_of("DeviceAttribute", &["int", "bool", "string", "version"]) },
    OneOf { is_set: restricts_properties, ..one_of("JSONSchemaProps", &["properties", "additionalProperties"]) },
];

/// Pairs of maps that may not have a key in common: `(owner, [map, map])`.
pub(crate) static DISJOINT_MAPS: &[(&str, [&str; 2])] = &[("ConfigMap", ["data", "binaryData"])];

/// The groups of `owner` that a merge by key can break.
pub(crate) fn one_of_groups(owner: &str) -> impl Iterator<Item = &'static OneOf> {
    GROUPS.iter().filter(move |group| group.owner == owner)
}

pub(crate) fn all_one_of_groups() -> impl Iterator<Item = &'static OneOf> {
    GROUPS.iter().chain(UNMERGED_GROUPS)
}

impl OneOf {
    /// The members that the API server would take as set, in the map's order.
    pub(crate) fn set_members(&self, map: &Map<String, Value>) -> Vec<&'static str> {
        let set = map.iter().filter(|(key, value)| (self.is_set)(key, value));
        set.filter_map(|(key, _)| self.members.iter().copied().find(|member| member == key)).collect()
    }
}
