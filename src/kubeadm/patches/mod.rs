//! kubeadm's patch files: what they apply to, how stock kubeadm applies them, and the KubeadmPatches kind.

mod args_recipe;
pub(super) mod file_name;
pub(super) mod folder;
pub(crate) mod function;
pub(super) mod lost_flags;
mod ports;
pub(super) mod seal;
pub(super) mod skipped;
pub(super) mod static_pod;
pub(super) mod stock;
mod target;

pub(super) use self::target::{KUBELET_CONFIG_MAP_KEY, PatchTarget, RUNTIME_ENDPOINT};
