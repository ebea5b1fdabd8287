//! Finds kubeadm's `extraArgs` and the kubelet's config, also where a resource holds them as text.

use serde_json::Value;

use super::{Fault, Invocation, elements, kubelet, paths, probes, report};
use crate::check::cursor::Cursor;
use crate::check::violations::Violations;
use crate::flags::{Flag, Program, Release};
use crate::schema::split_api_version;
use crate::value::scalar_text;
use crate::yaml::{Dialect, Source};

/// How much of kubeadm's config a document is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Whole,
    /// Another patch may hold the mounts, and an entry without a value deletes its flag.
    KindPatch,
}

pub(in super::super) fn check_documents(resource: &Cursor<'_>, violations: &mut Violations<'_>) {
    let (group, _) = split_api_version(resource.text("apiVersion").unwrap_or_default());
    match (group, resource.text("kind").unwrap_or_default()) {
        ("kubeadm.k8s.io" | "controlplane.cluster.x-k8s.io" | "bootstrap.cluster.x-k8s.io", _) => {
            let release = release_of(resource.value);
            resource.walk(&mut |place| report(faults_at(place, release, Extent::Whole), place, violations));
        }
        ("kubelet.config.k8s.io", _) => {
            kubelet::check(resource, &mut |field, fault| report(vec![fault], field, violations))
        }
        ("", "ConfigMap") => {
            // As kubeadm stores them in `kubeadm-config` and `kubelet-config`.
            for key in ["ClusterConfiguration", "kubelet"] {
                check_text(&resource.field("data").field(key), Extent::Whole, violations);
            }
        }
        ("kind.x-k8s.io", "Cluster") => resource.walk(&mut |place| {
            if place.parent().and_then(Cursor::key) == Some("kubeadmConfigPatches") {
                check_text(place, Extent::KindPatch, violations);
            }
        }),
        _ => {}
    }
}

/// Text that cannot be read is left to the edit that needs it.
fn check_text(field: &Cursor<'_>, extent: Extent, violations: &mut Violations<'_>) {
    let Some(Ok(source)) = field.value.as_str().map(|text| Source::parse(text.to_owned())) else { return };
    for document in source.documents().filter_map(|root| root.to_value(Dialect::Kubectl).ok()) {
        let release = release_of(&document);
        let root = Cursor::root(&document, field.schema);
        kubelet::check(&root, &mut |inner, fault| {
            let message = fault.message.context(inner.path().to_string());
            report(vec![Fault { message, ..fault }], field, violations);
        });
        root.walk(&mut |place| report(faults_at(place, release, extent), field, violations));
    }
}

fn release_of(document: &Value) -> Option<Release> {
    Release::parse(document["kubernetesVersion"].as_str().or(document["spec"]["version"].as_str())?)
}

/// The faults of the flags, if the place is an `extraArgs`.
fn faults_at(place: &Cursor<'_>, release: Option<Release>, extent: Extent) -> Vec<Fault> {
    let Some(invocation) = invocation_at(place, release, extent) else { return Vec::new() };
    let mut faults = invocation.faults();
    let levels = if invocation.program == Program::Etcd { 2 } else { 1 };
    if let Some(section) = place.parent().filter(|_| extent == Extent::Whole)
        && let Some(config) = (0..levels).try_fold(section, |inner, _| inner.parent())
    {
        faults.extend(paths::check_config(&invocation, section.value, config.value));
        faults.extend(probes::check_config(&invocation));
    }
    faults
}

fn invocation_at(place: &Cursor<'_>, release: Option<Release>, extent: Extent) -> Option<Invocation> {
    let program = match (place.parent()?.key()?, place.key()?) {
        ("apiServer", "extraArgs") => Program::ApiServer,
        ("controllerManager", "extraArgs") => Program::ControllerManager,
        ("scheduler", "extraArgs") => Program::Scheduler,
        ("local", "extraArgs") => Program::Etcd,
        ("nodeRegistration", "kubeletExtraArgs") => Program::Kubelet,
        _ => return None,
    };
    let mut flags = flags_in(place.value, extent);
    // kubeadm enables this plugin unless an entry says otherwise, so an entry cannot just disable it.
    const PLUGINS: &str = "enable-admission-plugins";
    if program == Program::ApiServer && !flags.iter().any(|flag| flag.name == PLUGINS) {
        flags.push(Flag::new(PLUGINS, "NodeRestriction"));
    }
    Some(Invocation { program, release: release.filter(|_| program != Program::Etcd), flags })
}

/// kubeadm writes a list's entry without a value as `--name=`. In a patch, such an entry or a null deletes its flag.
fn flags_in(extra_args: &Value, extent: Extent) -> Vec<Flag> {
    let of_map = extra_args.as_object().into_iter().flatten();
    let of_map = of_map.filter_map(|(name, value)| Some(Flag::new(name, &scalar_text(value)?)));
    let of_list = elements(extra_args).filter_map(|entry| {
        let is_empty = entry["value"].is_null() && entry["$patch"].is_null() && extent == Extent::Whole;
        Some(Flag::new(entry["name"].as_str()?, &scalar_text(&entry["value"]).or(is_empty.then(String::new))?))
    });
    of_map.chain(of_list).collect()
}
