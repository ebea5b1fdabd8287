//! Where kubeadm keeps each program, which it calls a component.

use std::fmt;

use crate::flags::Program;

impl Program {
    /// The kinds of document that configure this component.
    pub(crate) fn document_kinds(self) -> &'static [&'static str] {
        match self {
            Self::Kubelet => &["InitConfiguration", "JoinConfiguration"],
            _ => &["ClusterConfiguration"],
        }
    }

    /// The way from such a document to the component's settings.
    pub(crate) fn section(self) -> &'static [&'static str] {
        match self {
            Self::ApiServer => &["apiServer"],
            Self::ControllerManager => &["controllerManager"],
            Self::Scheduler => &["scheduler"],
            Self::Etcd => &["etcd", "local"],
            Self::Kubelet => &["nodeRegistration"],
        }
    }

    /// The way from such a document to the component's flags.
    pub(super) fn extra_args(self) -> Vec<&'static str> {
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
