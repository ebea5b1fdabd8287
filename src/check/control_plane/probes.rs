//! `probe-mismatch`: a flag because of which the program does not answer where the kubelet knocks.

use std::net::{IpAddr, Ipv4Addr};

use serde_json::Value;

use super::values::boolean;
use super::{Fault, Invocation, elements};
use crate::diagnostics::{Rule, Severity};
use crate::flags::Program;
use crate::schema::PROBES;

/// etcd answers its health checks at each of these.
const ETCD_LISTENERS: [&str; 3] = ["listen-metrics-urls", "listen-client-urls", "listen-client-http-urls"];

/// What an `httpGet` probe asks for.
struct Request<'a> {
    /// None for the Pod's own address, which is the node's.
    host: Option<&'a str>,
    port: u64,
    /// The name by which it refers to one of the container's ports.
    port_name: Option<&'a str>,
    is_https: bool,
    has_credentials: bool,
}

pub(super) fn check(invocation: &Invocation, container: &Value) -> Vec<Fault> {
    let mut faults = Vec::new();
    for request in PROBES.iter().filter_map(|probe| Request::of(&container[probe]["httpGet"], container)) {
        if invocation.program == Program::Etcd {
            faults.extend(unserved_by_etcd(invocation, &request));
        } else if request.is_https {
            // These programs speak only HTTPS, so any other probe asks a sidecar.
            faults.extend(wrong_port(invocation, &request));
            faults.extend(wrong_address(invocation, &request));
            faults.extend(unauthorized(invocation, &request));
        }
    }
    faults
}

/// For `extraArgs`. kubeadm's probes follow neither of these flags, but a patch may mend them, so this only warns.
pub(super) fn check_config(invocation: &Invocation) -> Option<Fault> {
    let request = |port| Request { host: None, port, port_name: None, is_https: true, has_credentials: false };
    let fault = match invocation.program {
        Program::ApiServer => unauthorized(invocation, &request(0)),
        Program::ControllerManager => wrong_port(invocation, &request(10257)),
        Program::Scheduler => wrong_port(invocation, &request(10259)),
        Program::Etcd | Program::Kubelet => None,
    };
    fault.map(|fault| Fault { severity: Severity::Warning, ..fault })
}

impl<'a> Request<'a> {
    fn of(http_get: &'a Value, container: &Value) -> Option<Self> {
        let port = &http_get["port"];
        let named = elements(&container["ports"]).find(|named| port.is_string() && named["name"] == *port);
        let mut headers = elements(&http_get["httpHeaders"]).filter_map(|header| header["name"].as_str());
        Some(Self {
            host: http_get["host"].as_str().filter(|host| !host.is_empty()),
            port: named.map_or(port, |named| &named["containerPort"]).as_u64()?,
            port_name: port.as_str(),
            is_https: http_get["scheme"] == "HTTPS",
            has_credentials: headers.any(|name| name.eq_ignore_ascii_case("authorization")),
        })
    }

    /// Whether it may reach a program that listens on this address. A name may stand for any address.
    fn may_reach(&self, listening: &str) -> bool {
        let Some(listening) = address(listening).filter(|address| !address.is_unspecified()) else { return true };
        match self.host {
            None => !listening.is_loopback(),
            Some("localhost") => listening.is_loopback(),
            Some(host) => address(host).is_none_or(|host| host == listening),
        }
    }

    /// A URL that cannot be read may be the right one.
    fn may_reach_url(&self, url: &str) -> bool {
        let Some((scheme, rest)) = url.split_once("://") else { return true };
        let Some((host, port)) = rest.trim_end_matches('/').rsplit_once(':') else { return true };
        let has_port = port.parse::<u64>().ok().is_none_or(|port| port == self.port);
        scheme.eq_ignore_ascii_case("https") == self.is_https && has_port && self.may_reach(host)
    }

    fn host_in_words(&self) -> &str {
        self.host.unwrap_or("the node's address")
    }
}

fn address(host: &str) -> Option<IpAddr> {
    if host == "localhost" { Some(Ipv4Addr::LOCALHOST.into()) } else { host.trim_matches(['[', ']']).parse().ok() }
}

fn mismatch(flag: &str, asked: &str, hint: String) -> Fault {
    let text = format!("the probes do not follow --{flag}: they ask {asked}, and would fail");
    Fault::error(Rule::ProbeMismatch, text, hint)
}

fn wrong_port(invocation: &Invocation, request: &Request<'_>) -> Option<Fault> {
    let port: u64 = invocation.last_value("secure-port")?.parse().ok()?;
    let hint = match request.port_name {
        Some(name) => format!("patch the containerPort of the port {name} to {port}"),
        None => format!("patch their port to {port}"),
    };
    (port != request.port).then(|| mismatch("secure-port", &format!("port {}", request.port), hint))
}

fn wrong_address(invocation: &Invocation, request: &Request<'_>) -> Option<Fault> {
    let listening = invocation.last_value("bind-address")?;
    let hint = format!("patch their host to {listening}");
    (!request.may_reach(listening))
        .then(|| mismatch("bind-address", request.host_in_words(), hint).help("or bind to 0.0.0.0"))
}

fn unauthorized(invocation: &Invocation, request: &Request<'_>) -> Option<Fault> {
    let allows_anonymous = boolean(invocation.last_value("anonymous-auth")?)?;
    let hint = "in its place, let an --authentication-config allow anonymous requests to the probes' paths alone";
    (!allows_anonymous && !request.has_credentials)
        .then(|| mismatch("anonymous-auth=false", "without credentials", hint.to_owned()))
}

fn unserved_by_etcd(invocation: &Invocation, request: &Request<'_>) -> Option<Fault> {
    let flag = ETCD_LISTENERS.into_iter().find(|name| invocation.values(name).next().is_some())?;
    let lists = ETCD_LISTENERS.iter().filter_map(|name| invocation.values(name).last());
    if lists.flat_map(|list| list.split(',')).any(|url| request.may_reach_url(url)) {
        return None;
    }
    let scheme = if request.is_https { "HTTPS" } else { "HTTP" };
    let asked = format!("port {} of {} over {scheme}", request.port, request.host_in_words());
    let hint = "keep that URL in --listen-metrics-urls, as `addItems` does".to_owned();
    Some(mismatch(flag, &asked, hint).help("or patch the probes"))
}
