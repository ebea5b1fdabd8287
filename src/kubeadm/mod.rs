//! Everything about kubeadm: its configuration, its patches, the KubeadmSync kind and `kubeadm export`.

pub(crate) mod config;
pub(crate) mod export;
pub(crate) mod patches;
pub(crate) mod sync;
