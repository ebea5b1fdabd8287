//! Makes a static Pod reflect a ClusterConfiguration, as if kubeadm had generated it from that.

mod cluster_config;
mod config_file;
mod flags;
pub(crate) mod function;
mod leftovers;
mod lists;
mod node;
mod other_settings;
mod patch_files;
mod patched;
mod probes;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value};

use self::cluster_config::{ClusterConfig, ComponentSettings, NO_SETTINGS};
use super::config::defaults::KubeadmDefaults;
use super::config::dotted;
use super::patches::PatchTarget;
use super::patches::stock::StockPatch;
use crate::diagnostics::{Remarks, Rule};
use crate::flags::{Program, flags_of_container};

type Fields = Map<String, Value>;

/// One component's settings in the config and in the previous one. Without a previous config, `before` is empty.
struct ConfigChange<'a> {
    component: Program,
    now: &'a ComponentSettings,
    before: &'a ComponentSettings,
    kubeadm: KubeadmDefaults<'a>,
    /// The whole previous config.
    previous: Option<&'a Value>,
    is_previous_complete: bool,
}

impl ConfigChange<'_> {
    /// Whether either config has an entry for this flag.
    fn names_flag(&self, name: &str) -> bool {
        self.now.has_flag(name) || self.before.has_flag(name)
    }

    /// The previous config's setting with this dotted name, or null.
    fn previous_field(&self, setting: &str) -> &Value {
        self.previous.map_or(&Value::Null, |previous| dotted(previous, setting))
    }

    /// Whether the Pod must reflect a setting that is not synced. If `previous` has the same value, a difference is the
    /// user's own edit.
    fn asks_for(&self, setting: &str) -> bool {
        let now = self.kubeadm.field(setting);
        let has_changed = now != self.previous_field(setting);
        has_changed || (!self.is_previous_complete && !now.is_null())
    }
}

/// What a static Pod should follow.
#[derive(Clone, Copy)]
struct SyncSources<'a> {
    config: &'a ClusterConfig,
    /// The config as it was. What it had and `config` lacks goes away, or back to its default.
    previous: Option<&'a ClusterConfig>,
    /// Whether the user has said that the Pod follows `previous`, so that anything else in it was added by hand.
    is_previous_complete: bool,
    /// The patches that kubeadm applies to this Pod, in order, or None if the folder is unknown.
    patches: Option<&'a [StockPatch]>,
}

/// Makes one static Pod follow the config.
fn sync(pod: &mut Value, component: Program, sources: SyncSources<'_>, remarks: &mut Remarks) {
    let SyncSources { config, previous, is_previous_complete, patches } = sources;
    let name = component.name();
    let containers = pod["spec"]["containers"].as_array().map_or(&[][..], Vec::as_slice);
    let Some((index, container)) = containers.iter().enumerate().find(|(_, container)| container["name"] == name)
    else {
        remarks
            .error(Rule::InvalidInput, format!("there is no container named {name}, as kubeadm would have generated"))
            .at("spec");
        return;
    };
    let mut container = container.as_object().cloned().unwrap_or_default();
    let before = previous.map_or(&NO_SETTINGS, |previous| previous.section(component));
    let found = flags_of_container(&container);
    let context = node::context_of(pod, &container, &found, component, [config.section(component), before]);
    let kubeadm = KubeadmDefaults { document: &config.document, context: &context };
    let change = ConfigChange {
        component,
        now: config.section(component),
        before,
        kubeadm,
        previous: previous.map(|previous| &previous.document),
        is_previous_complete,
    };
    if component == Program::Etcd && kubeadm.has_external_etcd() {
        let message = "the config has `etcd.external`, for which kubeadm generates no Pod; this one is left as it is";
        remarks.warn(Rule::NotSynced, message).help("take the Pod out of the resources");
        return;
    }

    let path = PatchTarget::Program(component).container_path();
    let volumes = lists::wanted_volumes(&change);
    let mut wanted = remarks.within_path(&path, |remarks| {
        let wanted = flags::wanted(&found, &change, [Some(config), previous], remarks);
        probes::sync(&mut container, &change);
        lists::sync_env(&mut container, &change, remarks);
        lists::sync_mounts(&mut container, &volumes, remarks);
        wanted
    });
    pod["spec"]["containers"][index] = Value::Object(container);
    if let Some(spec) = pod["spec"].as_object_mut() {
        remarks.within_key("spec", |remarks| lists::sync_volumes(spec, &volumes, remarks));
    }
    match patches {
        Some(patches) => patched::apply(pod, patches, &found, &change, &mut wanted, remarks),
        None => remarks.within_path(&path, |remarks| flags::refuse_losses(&found, &wanted, &change, remarks)),
    }
    remarks.within_path(&path, |remarks| {
        let Some(Value::Object(container)) = path.find_mut(pod) else { return };
        flags::sync(container, &found, &wanted, &change, remarks);
        if !patches.into_iter().flatten().any(|patch| sets_image(patch, component)) {
            other_settings::check_image(container.get("image").unwrap_or(&Value::Null), &change, remarks);
        }
        // A setting that differs may account for many flags, so it is reported in their place.
        if other_settings::check_flags(&found, &wanted, &change, remarks) && !is_previous_complete {
            leftovers::check(pod, &wanted, patches, &change, remarks);
        }
    });
}

fn sets_image(patch: &StockPatch, component: Program) -> bool {
    patch.has_map(&|map| {
        let is_operation = map["path"].as_str().is_some_and(|path| path.ends_with("/image"));
        is_operation || (map["name"] == component.name() && map["image"].is_string())
    })
}
