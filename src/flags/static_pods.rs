//! The programs that kubeadm runs as static Pods.

use serde_json::Value;

use super::Program;

impl Program {
    pub(crate) const STATIC_PODS: [Self; 4] = [Self::ApiServer, Self::ControllerManager, Self::Scheduler, Self::Etcd];

    /// The program whose static Pod this is, by its name or by the labels that kubeadm gives it.
    pub(crate) fn of_pod(resource: &Value) -> Option<Self> {
        let metadata = &resource["metadata"];
        let is_system = metadata["namespace"].as_str().is_none_or(|namespace| namespace == "kube-system");
        let is_labelled =
            |name| metadata["labels"]["tier"] == "control-plane" && metadata["labels"]["component"] == name;
        Self::STATIC_PODS.into_iter().find(|program| {
            let name = program.name();
            resource["kind"] == "Pod" && is_system && (metadata["name"] == name || is_labelled(name))
        })
    }
}
