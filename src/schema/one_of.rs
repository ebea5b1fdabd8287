//! Groups of fields of which only one may be set. The OpenAPI document does not state them.

use serde_json::{Map, Value};

pub(crate) struct OneOf {
    /// The built-in type that has the fields.
    pub(crate) owner: &'static str,
    pub(crate) members: &'static [&'static str],
    /// Fields that belong to a member and go with it: `(member, field)`.
    pub(crate) companions: &'static [(&'static str, &'static str)],
    /// The member that a patch chooses even by setting it to `""`, when it chooses no other.
    pub(crate) chosen_when_empty: Option<&'static str>,
}

const fn one_of(owner: &'static str, members: &'static [&'static str]) -> OneOf {
    OneOf { owner, members, companions: &[], chosen_when_empty: None }
}

#[rustfmt::skip]
pub(super) static GROUPS: &[OneOf] = &[
    one_of("Volume", &[
        "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "configMap", "csi", "downwardAPI",
        "emptyDir", "ephemeral", "fc", "flexVolume", "flocker", "gcePersistentDisk", "gitRepo", "glusterfs",
        "hostPath", "image", "iscsi", "nfs", "persistentVolumeClaim", "photonPersistentDisk", "portworxVolume",
        "projected", "quobyte", "rbd", "scaleIO", "secret", "storageos", "vsphereVolume",
    ]),
    one_of("PersistentVolumeSpec", &[
        "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "csi", "fc", "flexVolume", "flocker",
        "gcePersistentDisk", "glusterfs", "hostPath", "iscsi", "local", "nfs", "photonPersistentDisk",
        "portworxVolume", "quobyte", "rbd", "scaleIO", "storageos", "vsphereVolume",
    ]),
    OneOf { companions: &[("targetWWNs", "lun")], ..one_of("FCVolumeSource", &["targetWWNs", "wwids"]) },
    one_of("FlockerVolumeSource", &["datasetName", "datasetUUID"]),
    OneOf { chosen_when_empty: Some("value"), ..one_of("EnvVar", &["value", "valueFrom"]) },
    one_of("EnvVarSource", &["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"]),
    one_of("Probe", &["exec", "httpGet", "tcpSocket", "grpc"]),
    one_of("LifecycleHandler", &["exec", "httpGet", "tcpSocket", "sleep"]),
    one_of("VolumeMount", &["subPath", "subPathExpr"]),
    one_of("PodResourceClaim", &["resourceClaimName", "resourceClaimTemplateName"]),
    one_of("PodDisruptionBudgetSpec", &["minAvailable", "maxUnavailable"]),
    one_of("IngressBackend", &["service", "resource"]),
    one_of("ServiceBackendPort", &["name", "number"]),
    one_of("WebhookClientConfig", &["url", "service"]),
    one_of("ParamRef", &["name", "selector"]),
    one_of("APIServiceSpec", &["caBundle", "insecureSkipTLSVerify"]),
    one_of("ResourceSliceSpec", &["nodeName", "nodeSelector", "allNodes", "perDeviceNodeSelection"]),
    one_of("VolumeAttachmentSource", &["persistentVolumeName", "inlineVolumeSpec"]),
];

/// Pairs of maps that may not have a key in common: `(owner, [map, map])`.
pub(crate) static DISJOINT_MAPS: &[(&str, [&str; 2])] = &[("ConfigMap", ["data", "binaryData"])];

pub(crate) fn one_of_groups(owner: &str) -> impl Iterator<Item = &'static OneOf> {
    GROUPS.iter().filter(move |group| group.owner == owner)
}

impl OneOf {
    /// The members that the API server would take as set. `{}` and `0` count; `""`, `[]` and `false` do not.
    pub(crate) fn set_members(&self, map: &Map<String, Value>) -> Vec<&'static str> {
        let is_set = |value: &Value| match value {
            Value::Null | Value::Bool(false) => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(list) => !list.is_empty(),
            Value::Bool(true) | Value::Number(_) | Value::Object(_) => true,
        };
        let set = map.iter().filter(|(_, value)| is_set(value));
        set.filter_map(|(key, _)| self.members.iter().copied().find(|member| member == key)).collect()
    }
}
