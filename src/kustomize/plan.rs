//! What the build of a deployment will read, known without building it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use super::layout::Layout;
use super::plugins::{DisabledPlugin, PluginConfig};
use super::{ChangeSet, Deployment, Disk, Flags, Graph};

pub(super) struct BuildPlan {
    /// What is changed in the copy before kustomize runs.
    pub(super) changes: ChangeSet,
    /// With those changes.
    pub(super) graph: Graph,
    pub(super) layout: Layout,
    plugins: Vec<PluginConfig>,
}

impl BuildPlan {
    pub(super) fn of(deployment: &Deployment, disk: &dyn Disk) -> Self {
        Self::with(deployment.changes_before_build(disk), deployment, disk)
    }

    fn with(changes: ChangeSet, deployment: &Deployment, disk: &dyn Disk) -> Self {
        let deployed = changes.over(disk);
        let graph = Graph::of(std::slice::from_ref(&deployment.folder), &deployed);
        let plugins = PluginConfig::all_in(&graph, &deployed);
        let layout = Layout::of(&graph, plugins.iter().any(|plugin| !plugin.is_ours()), &deployed);
        Self { changes, graph, layout, plugins }
    }

    /// This plan, with the changes by which this program's configs run under these flags.
    pub(super) fn running_own_configs(self, deployment: &Deployment, flags: &Flags, disk: &dyn Disk) -> Self {
        let mut renamed = ChangeSet::default();
        for config in self.plugins.iter().filter(|config| config.is_ours()) {
            config.run_here(flags, &self.changes.over(disk), &mut renamed);
        }
        if renamed.is_empty() {
            return self;
        }
        let mut changes = self.changes;
        changes.extend(renamed);
        Self::with(changes, deployment, disk)
    }

    pub(super) fn disabled_plugin(&self, flags: &Flags) -> Option<DisabledPlugin> {
        let foreign = self.plugins.iter().find(|config| !config.is_ours());
        foreign.filter(|_| !flags.has_user_enabled_plugins()).map(PluginConfig::as_disabled)
    }

    /// Whether the build may read one of these real paths.
    pub(super) fn reads_any<'a>(&self, mut files: impl Iterator<Item = &'a PathBuf>) -> bool {
        let is_beside_a_layer = |file: &PathBuf| self.graph.folders().any(|folder| file.starts_with(folder));
        files.any(|file| self.layout.leads_to(file) || self.layout.may_read_more && is_beside_a_layer(file))
    }

    /// Equal for two plans that give the same build. `None` if that cannot be known.
    pub(super) fn fingerprint(&self, deployment: &Deployment, flags: &Flags, disk: &dyn Disk) -> Option<u64> {
        let (deployed, mut hasher) = (self.changes.over(disk), DefaultHasher::new());
        if self.layout.may_read_more {
            return None;
        }
        (&deployment.folder, deployment.flags(flags).words()).hash(&mut hasher);
        for file in &self.layout.files {
            (file, deployed.read(file).ok()?.text).hash(&mut hasher);
        }
        for link in self.layout.linked(&deployed) {
            (deployed.real_path(&link), link).hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}
