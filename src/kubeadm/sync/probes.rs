//! The probes that kubeadm points at the address in a flag.

use serde_json::{Value, json};

use super::node::host_and_port;
use super::{ConfigChange, Fields};
use crate::flags::Program;
use crate::schema::PROBES;

const PROBE_PORT: &str = "probe-port";
const ETCD_METRICS: &str = "listen-metrics-urls";
const ETCD_METRICS_PORT: u16 = 2381;

pub(super) fn sync(container: &mut Fields, change: &ConfigChange<'_>) {
    match change.component {
        Program::ControllerManager | Program::Scheduler if change.names_flag("bind-address") => {
            // A probe without a host goes to the Pod's address, where a program bound to every address listens.
            let address = change.now.last_value("bind-address").unwrap_or("127.0.0.1");
            for request in requests(container) {
                if matches!(address, "" | "0.0.0.0" | "::") {
                    request.shift_remove("host");
                } else {
                    request.insert("host".to_owned(), json!(address));
                }
            }
        }
        Program::Etcd if change.names_flag(ETCD_METRICS) => follow_metrics_url(container, change),
        _ => {}
    }
}

/// etcd's probes follow the first URL, if kubeadm can read it.
fn follow_metrics_url(container: &mut Fields, change: &ConfigChange<'_>) {
    let defaults = change.kubeadm.flags(Program::Etcd);
    let default = defaults.iter().find(|default| default.name == ETCD_METRICS).and_then(|flag| flag.value.as_deref());
    let Some((scheme, host, port)) =
        change.now.last_value(ETCD_METRICS).and_then(first_url).or(default.and_then(first_url))
    else {
        return;
    };
    for request in requests(container) {
        request.insert("host".to_owned(), json!(host));
        // Before 1.34, kubeadm gave the port by number. An absent scheme is HTTP.
        if let Some(number) = request.get_mut("port").filter(|port| port.is_number()) {
            *number = json!(port);
        }
        if scheme != "HTTP" || request.contains_key("scheme") {
            request.insert("scheme".to_owned(), json!(scheme));
        }
    }
    if let Some(number) = probe_port(container) {
        *number = json!(port);
    }
}

fn first_url(urls: &str) -> Option<(&'static str, &str, u16)> {
    let (scheme, rest) = urls.split(',').next()?.split_once("://")?;
    let (host, port) = host_and_port(rest.split('/').next()?);
    let port = port.and_then(|port| port.parse().ok()).unwrap_or(ETCD_METRICS_PORT);
    (!host.is_empty()).then_some((if scheme.eq_ignore_ascii_case("https") { "HTTPS" } else { "HTTP" }, host, port))
}

fn requests(container: &mut Fields) -> impl Iterator<Item = &mut Fields> {
    let probes = container.iter_mut().filter(|(key, _)| PROBES.contains(&key.as_str()));
    probes.filter_map(|(_, probe)| probe.get_mut("httpGet")?.as_object_mut())
}

fn probe_port(container: &mut Fields) -> Option<&mut Value> {
    let ports = container.get_mut("ports")?.as_array_mut()?;
    ports.iter_mut().find(|port| port["name"] == PROBE_PORT)?.get_mut("containerPort")
}
