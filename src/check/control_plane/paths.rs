//! `unmounted-path`. The control plane's images hold little but the program, so a file must come from a mount.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Fault, Invocation, elements, is_open};
use crate::diagnostics::Rule;
use crate::flags::{FlagKind, Program, ValueKind};

const IN_EVERY_CONTAINER: [&str; 3] = ["/dev", "/proc", "/etc/ssl/certs/ca-certificates.crt"];

/// The paths that kubeadm mounts for the API server or the controller manager, besides `certificatesDir`.
const MOUNTED_BY_KUBEADM: [&str; 5] = [
    "/etc/ssl/certs",
    "/etc/ca-certificates",
    "/etc/pki",
    "/usr/share/ca-certificates",
    "/usr/local/share/ca-certificates",
];

pub(super) fn check_container(invocation: &Invocation, container: &Value) -> Vec<Fault> {
    let name = invocation.program.name();
    let fault = |(flag, path)| {
        let text = format!("--{flag} names {path}, which is under no mount, so {name} cannot read it");
        Fault::error(Rule::UnmountedPath, text, "mount it from a hostPath volume")
            .help("or move it into a folder that is mounted")
    };
    unmounted(invocation, mount_paths(&container["volumeMounts"]).collect()).into_iter().map(fault).collect()
}

/// For the `extraArgs` of one section of a ClusterConfiguration. It only warns, since a patch may mount the file.
pub(super) fn check_config(invocation: &Invocation, section: &Value, config: &Value) -> Vec<Fault> {
    let setting =
        |value: &Value, default: &str| value.as_str().filter(|it| !it.is_empty()).unwrap_or(default).to_owned();
    let certificates = setting(&config["certificatesDir"], "/etc/kubernetes/pki");
    let mut own = match invocation.program {
        Program::Kubelet => return Vec::new(),
        Program::ApiServer => vec![certificates],
        Program::ControllerManager => vec![certificates, "/etc/kubernetes/controller-manager.conf".to_owned()],
        Program::Scheduler => vec!["/etc/kubernetes/scheduler.conf".to_owned()],
        Program::Etcd => vec![format!("{certificates}/etcd"), setting(&section["dataDir"], "/var/lib/etcd")],
    };
    if matches!(invocation.program, Program::ApiServer | Program::ControllerManager) {
        let external_etcd = config["etcd"]["external"].as_object().into_iter().flat_map(|fields| fields.values());
        let folders = external_etcd.filter_map(|file| Some(file.as_str()?.rsplit_once('/')?.0));
        own.extend(folders.chain(MOUNTED_BY_KUBEADM).map(str::to_owned));
    }
    let mounts = mount_paths(&section["extraVolumes"]).chain(own.iter().map(String::as_str)).collect();
    let help = if invocation.program == Program::Etcd {
        "mount it with a patch"
    } else {
        "mount it with an entry of extraVolumes"
    };
    let fault = |(flag, path)| {
        let text = format!("--{flag} names {path}, which kubeadm does not mount for {}", invocation.program.name());
        Fault::warning(Rule::UnmountedPath, text, help)
    };
    unmounted(invocation, mounts).into_iter().map(fault).collect()
}

fn mount_paths(mounts: &Value) -> impl Iterator<Item = &str> {
    elements(mounts).filter_map(|mount| mount["mountPath"].as_str())
}

/// Each flag that names a file under none of the mounts, with the file's path.
fn unmounted(invocation: &Invocation, mut mounts: Vec<&str>) -> Vec<(String, String)> {
    mounts.extend(IN_EVERY_CONTAINER);
    let is_visible = |path: &str| mounts.iter().any(|mount| is_open(mount) || parts(path).starts_with(&parts(mount)));
    let program = invocation.program;
    let names: BTreeSet<String> = invocation.flags.iter().map(|flag| program.canonical(&flag.name)).collect();
    let mut found = Vec::new();
    for name in names.iter().filter(|name| program.value_kind(name) == Some(ValueKind::File)) {
        let absolute = files(invocation, name).into_iter().filter(|path| path.starts_with('/') && !is_open(path));
        found.extend(absolute.filter(|path| !is_visible(path)).map(|path| (name.clone(), path.to_owned())));
    }
    found
}

fn files<'a>(invocation: &'a Invocation, name: &'a str) -> Vec<&'a str> {
    if name == "tls-sni-cert-key" {
        // `certificate,key:domain,domain`
        let pairs = invocation.values(name).filter_map(|value| value.split(':').next());
        pairs.flat_map(|pair| pair.split(',')).collect()
    } else if invocation.program.flag_kind(name) == Some(FlagKind::Repeatable) {
        invocation.values(name).collect()
    } else {
        invocation.last_value(name).into_iter().collect()
    }
}

/// The names on the way to a file, with `.` and `..` resolved.
fn parts(path: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts
}
