//! The lists that a program assumes where their flag is absent. Giving the flag replaces the whole list.

use super::known::Program;
use super::known::Program::{ApiServer, ControllerManager, Scheduler};

#[derive(Clone, Copy)]
pub(super) enum DefaultList {
    List(&'static str),
    /// Every value of the flag of this name.
    ValuesOf(&'static str),
}

use DefaultList::{List, ValuesOf};

/// The real-tool tests hold each list against the program's `--help`, and the audiences against a running server.
const DEFAULTS: &[(&[Program], &str, DefaultList)] = &[
    (&[ApiServer], "api-audiences", ValuesOf("service-account-issuer")),
    (&[ApiServer], "kubelet-preferred-address-types", List("Hostname,InternalDNS,InternalIP,ExternalDNS,ExternalIP")),
    (&[ApiServer], "oidc-signing-algs", List("RS256")),
    (&[ControllerManager], "controllers", List("*")),
    (&[ControllerManager, Scheduler], "authorization-always-allow-paths", List("/healthz,/readyz,/livez")),
    (&[ControllerManager, Scheduler], "requestheader-extra-headers-prefix", List("x-remote-extra-")),
    (&[ControllerManager, Scheduler], "requestheader-group-headers", List("x-remote-group")),
    (&[ControllerManager, Scheduler], "requestheader-username-headers", List("x-remote-user")),
];

pub(super) fn assumed_by(program: Program, name: &str) -> Option<DefaultList> {
    let row = DEFAULTS.iter().find(|(programs, flag, _)| programs.contains(&program) && *flag == name);
    row.map(|(.., assumed)| *assumed)
}
