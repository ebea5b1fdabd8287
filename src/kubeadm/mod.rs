//! Everything about kubeadm. Each folder builds on the ones before it.
//!
//! - `config`: what kubeadm generates from its configuration, and how Args edits the flags in that.
//! - `patches`: kubeadm's patch files, and the KubeadmPatches kind.
//! - `sync`: the KubeadmSync kind, which makes static Pods follow a ClusterConfiguration.
//! - `export`: `krm-patch kubeadm export`, which turns edits into patch files for stock kubeadm.

pub(crate) mod config;
pub(crate) mod export;
pub(crate) mod patches;
pub(crate) mod sync;
