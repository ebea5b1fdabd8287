//! The ClusterConfiguration that a cluster holds as text in the ConfigMap `kubeadm-config`.

use crate::diagnostics::Remarks;
use crate::krm::{ResourceId, Resources, Target, TargetSpec};
use crate::kubeadm::config;

const GROUP: &str = "kubeadm.k8s.io";

/// The ConfigMaps that the target `kind: ClusterConfiguration` also selects.
pub(super) struct ConfigMapTarget {
    config_maps: Target,
    /// What the text's `apiVersion` must begin with.
    api_version: String,
}

impl ConfigMapTarget {
    /// The target's name, namespace and selectors apply to the ConfigMap, since the text inside has none.
    pub(super) fn of(target: &TargetSpec) -> Option<Self> {
        let is_kubeadms = target.group.as_deref().is_none_or(|group| group == GROUP);
        if target.kind.as_deref() != Some("ClusterConfiguration") || !is_kubeadms {
            return None;
        }
        let config_maps = TargetSpec {
            group: None,
            version: None,
            kind: Some("ConfigMap".to_owned()),
            name: target.name.clone().or(Some("kubeadm-config".to_owned())),
            ..target.clone()
        };
        Some(Self {
            config_maps: Target::parse(config_maps, &mut Remarks::default())?,
            api_version: format!("{GROUP}/{}", target.version.as_deref().unwrap_or_default()),
        })
    }

    pub(super) fn holders(&self, resources: &Resources) -> Vec<ResourceId> {
        let holds_one = |id: &ResourceId| {
            let Ok(config_map) = resources[*id].value() else { return false };
            let text = config::config_map_field(&config_map).and_then(|path| path.find(&config_map)?.as_str());
            text.is_some_and(|text| text.contains(&self.api_version))
        };
        resources.select(&self.config_maps).into_iter().filter(holds_one).collect()
    }
}
