//! Where kubeadm keeps each program, which it calls a component.

use std::fmt;

use serde_json::Value;

use crate::flags::Program;

impl Program {
    pub(crate) const STATIC_PODS: [Self; 4] = [Self::ApiServer, Self::ControllerManager, Self::Scheduler, Self::Etcd];

    /// The component whose static Pod this is, by its name or by the labels that kubeadm gives it.
    pub(crate) fn of_pod(resource: &Value) -> Option<Self> {
        let metadata = &resource["metadata"];
        let is_system = metadata["namespace"].as_str().is_none_or(|namespace| namespace == "kube-system");
        let is_labelled =
            |name| metadata["labels"]["tier"] == "control-plane" && metadata["labels"]["component"] == name;
        Self::STATIC_PODS.into_iter().find(|component| {
            let name = component.name();
            resource["kind"] == "Pod" && is_system && (metadata["name"] == name || is_labelled(name))
        })
    }

    /// The kinds of document that configure it.
    pub(crate) fn document_kinds(self) -> &'static [&'static str] {
        match self {
            Self::Kubelet => &["InitConfiguration", "JoinConfiguration"],
            _ => &["ClusterConfiguration"],
        }
    }

    /// The way from such a document to its settings.
    pub(crate) fn section(self) -> &'static [&'static str] {
        match self {
            Self::ApiServer => &["apiServer"],
            Self::ControllerManager => &["controllerManager"],
            Self::Scheduler => &["scheduler"],
            Self::Etcd => &["etcd", "local"],
            Self::Kubelet => &["nodeRegistration"],
        }
    }

    /// The way from such a document to its flags.
    pub(crate) fn extra_args(self) -> Vec<&'static str> {
        let field = if self == Self::Kubelet { "kubeletExtraArgs" } else { "extraArgs" };
        [self.section(), &[field]].concat()
    }
}

/// As a config's `component` names it.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Kubelet { "kubelet" } else { self.section()[0] })
    }
}
