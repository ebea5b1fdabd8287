//! The objects that kubeadm patches.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;

use crate::flags::{Flag, Program, flags_of_container};
use crate::kubeadm::config::{group_and_version, lookup};
use crate::value::{FieldPath, Segment};

/// The key under which the `kubelet-config` ConfigMap holds a KubeletConfiguration.
pub(crate) const KUBELET_CONFIG_MAP_KEY: &str = "kubelet";

/// The field of a KubeletConfiguration that kubeadm sets after the last patch.
pub(crate) const RUNTIME_ENDPOINT: &str = "containerRuntimeEndpoint";

/// An object that kubeadm patches. The start of a patch file's name says which: `etcd0+json.yaml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum PatchTarget {
    /// A static Pod or, for the kubelet, its KubeletConfiguration.
    Program(Program),
    CoreDns,
    KubeProxy,
}

impl PatchTarget {
    pub(crate) const KUBELET: Self = Self::Program(Program::Kubelet);

    /// The kinds of object that are a target or hold one.
    pub(crate) const KINDS: [&str; 5] = ["Pod", "KubeletConfiguration", "ConfigMap", "Deployment", "DaemonSet"];

    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        Program::ALL.into_iter().map(Self::Program).chain([Self::CoreDns, Self::KubeProxy])
    }

    /// What a patch file's name starts with.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::KUBELET => "kubeletconfiguration",
            Self::CoreDns => "corednsdeployment",
            Self::KubeProxy => "kubeproxydaemonset",
            static_pod => static_pod.program_name(),
        }
    }

    /// The name of its program, which is also that of its container.
    pub(crate) fn program_name(self) -> &'static str {
        match self {
            Self::Program(program) => program.name(),
            Self::CoreDns => "coredns",
            Self::KubeProxy => "kube-proxy",
        }
    }

    pub(crate) fn program(self) -> Option<Program> {
        match self {
            Self::Program(program) => Some(program),
            Self::CoreDns | Self::KubeProxy => None,
        }
    }

    /// The target that a resource is or, if it is a ConfigMap, holds.
    pub(crate) fn of(resource: &Value) -> Option<Self> {
        if let Some(program) = Program::of_pod(resource) {
            return Some(Self::Program(program));
        }
        let metadata = &resource["metadata"];
        if metadata["namespace"].as_str().is_some_and(|namespace| namespace != "kube-system") {
            return None;
        }
        match (group_and_version(resource).0, resource["kind"].as_str()?, metadata["name"].as_str()) {
            ("kubelet.config.k8s.io", "KubeletConfiguration", _) => Some(Self::KUBELET),
            ("", "ConfigMap", Some("kubelet-config")) if resource["data"][KUBELET_CONFIG_MAP_KEY].is_string() => {
                Some(Self::KUBELET)
            }
            ("apps", "Deployment", Some("coredns")) => Some(Self::CoreDns),
            ("apps", "DaemonSet", Some("kube-proxy")) => Some(Self::KubeProxy),
            _ => None,
        }
    }

    pub(crate) fn is_static_pod(self) -> bool {
        self.program().is_some_and(|program| program != Program::Kubelet)
    }

    /// The way to its list of containers. A KubeletConfiguration has nothing there.
    pub(crate) fn containers_path(self) -> &'static [&'static str] {
        match self {
            Self::CoreDns | Self::KubeProxy => &["spec", "template", "spec", "containers"],
            _ => &["spec", "containers"],
        }
    }

    /// The containers of the target, or of a strategic patch to it.
    pub(crate) fn containers(self, object: &Value) -> &[Value] {
        lookup(object, self.containers_path()).as_array().map_or(&[], Vec::as_slice)
    }

    pub(super) fn containers_mut(self, object: &mut Value) -> &mut [Value] {
        let list = self.containers_path().iter().try_fold(object, |value, key| value.get_mut(key));
        list.and_then(Value::as_array_mut).map_or(&mut [], Vec::as_mut_slice)
    }

    /// The way to the container that kubeadm generates.
    pub(crate) fn container_path(self) -> FieldPath {
        let container = Segment::Element { key: "name".to_owned(), value: self.program_name().to_owned() };
        FieldPath::of_keys(self.containers_path()).join(container)
    }

    /// The flags of the container that kubeadm generates.
    pub(crate) fn flags(self, object: &Value) -> Vec<Flag> {
        self.container(object).as_object().map(flags_of_container).unwrap_or_default()
    }

    /// The names of those flags, each once, with dashes for underscores as the programs read them.
    pub(crate) fn flag_names(self, object: &Value) -> Vec<String> {
        let mut seen = HashSet::new();
        let names = self.flags(object).into_iter().map(|flag| flag.name.replace('_', "-"));
        names.filter(|name| seen.insert(name.clone())).collect()
    }

    /// The container that kubeadm generates, or null.
    pub(crate) fn container(self, object: &Value) -> &Value {
        self.containers(object)
            .iter()
            .find(|container| container["name"] == self.program_name())
            .unwrap_or(&Value::Null)
    }
}

impl fmt::Display for PatchTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
