//! The resources that hold a component's flags.

pub(super) use crate::kubeadm::config::holds_flags as configures;
