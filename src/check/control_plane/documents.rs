//! Finds kubeadm's `extraArgs` and the kubelet's config, also where a resource holds them as text.

use serde_json::Value;

use super::{Fault, Invocation, elements, kubelet, report};
use crate::check::cursor::Cursor;
use crate::check::violations::Violations;
use crate::flags::{Flag, Program, Release};
use crate::schema::split_api_version;
use crate::value::scalar_text;
use crate::yaml::{Dialect, Source};

pub(in super::super) fn check_documents(resource: &Cursor<'_>, violations: &mut Violations<'_>) {
    let (group, _) = split_api_version(resource.text("apiVersion").unwrap_or_default());
    match (group, resource.text("kind").unwrap_or_default()) {
        ("kubeadm.k8s.io" | "controlplane.cluster.x-k8s.io" | "bootstrap.cluster.x-k8s.io", _) => {
            let release = release_of(resource.value);
            resource.walk(&mut |place| {
                if let Some(invocation) = invocation_at(place, release) {
                    report(invocation.faults(), place, violations);
                }
            });
        }
        ("kubelet.config.k8s.io", _) => {
            kubelet::check(resource, &mut |field, fault| report(vec![fault], field, violations))
        }
        ("", "ConfigMap") => {
            // As kubeadm stores them in `kubeadm-config` and `kubelet-config`.
            for key in ["ClusterConfiguration", "kubelet"] {
                check_text(&resource.field("data").field(key), violations);
            }
        }
        ("kind.x-k8s.io", "Cluster") => resource.walk(&mut |place| {
            if place.parent().and_then(Cursor::key) == Some("kubeadmConfigPatches") {
                check_text(place, violations);
            }
        }),
        _ => {}
    }
}

/// Text that cannot be read is left to the edit that needs it.
fn check_text(field: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(Ok(source)) = field.value.as_str().map(|text| Source::parse(text.to_owned())) else { return };
    for document in source.documents().filter_map(|root| root.to_value(Dialect::Kubectl).ok()) {
        let release = release_of(&document);
        let root = Cursor::root(&document, field.schema);
        kubelet::check(&root, &mut |inner, fault| {
            let text = format!("{}: {}", inner.path(), fault.text);
            report(vec![Fault { text, ..fault }], field, violations);
        });
        root.walk(&mut |place| {
            if let Some(invocation) = invocation_at(place, release) {
                report(invocation.faults(), field, violations);
            }
        });
    }
}

fn release_of(document: &Value) -> Option<Release> {
    Release::parse(document["kubernetesVersion"].as_str().or(document["spec"]["version"].as_str())?)
}

fn invocation_at(place: &Cursor<'_>, release: Option<Release>) -> Option<Invocation> {
    let program = match (place.parent()?.key()?, place.key()?) {
        ("apiServer", "extraArgs") => Program::ApiServer,
        ("controllerManager", "extraArgs") => Program::ControllerManager,
        ("scheduler", "extraArgs") => Program::Scheduler,
        ("local", "extraArgs") => Program::Etcd,
        ("nodeRegistration", "kubeletExtraArgs") => Program::Kubelet,
        _ => return None,
    };
    let mut flags = flags_in(place.value);
    // kubeadm enables this plugin unless an entry says otherwise, so an entry cannot just disable it.
    const PLUGINS: &str = "enable-admission-plugins";
    if program == Program::ApiServer && !flags.iter().any(|flag| flag.name == PLUGINS) {
        flags.push(Flag::new(PLUGINS, "NodeRestriction"));
    }
    Some(Invocation { program, release: release.filter(|_| program != Program::Etcd), flags })
}

/// In a patch, an entry without a value deletes its flag, so it is not judged.
fn flags_in(extra_args: &Value) -> Vec<Flag> {
    let of_map = extra_args.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
    let of_list = elements(extra_args).filter_map(|entry| Some((entry["name"].as_str()?, &entry["value"])));
    let with_values = of_map.chain(of_list).filter(|(_, value)| !value.is_null());
    with_values.filter_map(|(name, value)| Some(Flag::new(name, &scalar_text(value)?))).collect()
}
