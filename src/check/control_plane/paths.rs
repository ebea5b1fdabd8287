//! `unmounted-path`. The control plane's images hold little but the program, so a file must come from a mount.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Fault, Invocation, elements, is_open};
use crate::diagnostics::Rule;
use crate::flags::{FlagKind, ValueKind};

const IN_EVERY_CONTAINER: [&str; 3] = ["/dev", "/proc", "/etc/ssl/certs/ca-certificates.crt"];

pub(super) fn check(invocation: &Invocation, container: &Value) -> Vec<Fault> {
    let mounts = elements(&container["volumeMounts"]).filter_map(|mount| mount["mountPath"].as_str());
    let visible: Vec<&str> = mounts.chain(IN_EVERY_CONTAINER).collect();
    let is_visible = |path: &str| visible.iter().any(|mount| is_open(mount) || parts(path).starts_with(&parts(mount)));

    let program = invocation.program;
    let names: BTreeSet<String> = invocation.flags.iter().map(|flag| program.canonical(&flag.name)).collect();
    let mut faults = Vec::new();
    for name in names.iter().filter(|name| program.value_kind(name) == Some(ValueKind::File)) {
        let absolute = files(invocation, name).into_iter().filter(|path| path.starts_with('/') && !is_open(path));
        for path in absolute.filter(|path| !is_visible(path)) {
            let text = format!("--{name} names {path}, which is under no mount, so {} cannot read it", program.name());
            let hint = "mount it from a hostPath volume, or move it into a folder that is mounted";
            faults.push(Fault::warning(Rule::UnmountedPath, text, hint));
        }
    }
    faults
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
