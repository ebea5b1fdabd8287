//! kubeadm's patches: what they apply to, and where kubeadm reads one differently from us.

mod ports;
mod target;

pub(crate) use ports::match_ports_by_number;
pub(crate) use target::{KUBELET_CONFIG_MAP_KEY, PatchTarget, RUNTIME_ENDPOINT};
