//! What an edit said about a program's flags, which the edited object does not show.

use std::collections::HashSet;

use serde_json::Value;

use super::PatchTarget;
use crate::diagnostics::{Remarks, Rule};
use crate::flags::FlagIntent;
use crate::flags::Program;
use crate::flags::Program::{ApiServer, ControllerManager, Etcd, Scheduler};

/// The generated flags without which a program cannot do its job, and a flag that can take their place.
const ESSENTIAL: &[(Program, &[&str], Option<&str>)] = &[
    (Etcd, &["data-dir", "name", "initial-cluster", "cert-file", "key-file", "trusted-ca-file"], Some("config-file")),
    (Etcd, &["listen-client-urls", "advertise-client-urls", "listen-peer-urls"], Some("config-file")),
    (ApiServer, &["etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile"], None),
    (ApiServer, &["client-ca-file", "tls-cert-file", "tls-private-key-file", "service-cluster-ip-range"], None),
    (ApiServer, &["service-account-issuer"], None),
    (
        ApiServer,
        &["service-account-key-file", "service-account-signing-key-file"],
        Some("service-account-signing-endpoint"),
    ),
    (ApiServer, &["authorization-mode"], Some("authorization-config")),
    (ControllerManager, &["kubeconfig", "root-ca-file", "service-account-private-key-file"], None),
    (Scheduler, &["kubeconfig"], Some("config")),
];

impl FlagIntent {
    /// For a file that was edited by hand. Its flags went one by one, unless most of them are gone.
    pub(crate) fn of_files(generated: &Value, edited: &Value, target: PatchTarget) -> Self {
        let (before, after) = (flag_names(generated, target), flag_names(edited, target));
        let removes_by_position = before.difference(&after).count() * 2 <= before.len();
        Self { extended: before, removes_by_position, ..Self::default() }
    }

    /// Refuses an edit that dropped an essential flag by replacing the list that held it.
    pub(super) fn refuse_unnamed_loss(
        &self,
        generated: &Value,
        edited: &Value,
        target: PatchTarget,
        remarks: &mut Remarks,
    ) {
        let (before, after) = (flag_names(generated, target), flag_names(edited, target));
        let is_lost =
            |name: &&&str| before.contains(**name) && !after.contains(**name) && !self.removed.contains(**name);
        let rows = ESSENTIAL.iter().filter(|(program, _, substitute)| {
            target.program() == Some(*program) && !substitute.is_some_and(|name| after.contains(name))
        });
        let lost: Vec<String> =
            rows.flat_map(|(_, names, _)| *names).filter(is_lost).map(|name| format!("--{name}")).collect();
        if lost.is_empty() || self.removes_by_position {
            return;
        }
        let program = target.program_name();
        let message =
            format!("the edit replaces the command line and drops {}, which {program} needs", lost.join(", "));
        let hint = "set `args: merge` in the patch's options, or use Args, where `remove` drops a flag on purpose";
        remarks.error(Rule::LostFlags, message).help(hint).path = target.container_path();
    }
}

fn flag_names(object: &Value, target: PatchTarget) -> HashSet<String> {
    target.flags(object).into_iter().map(|flag| flag.name.replace('_', "-")).collect()
}
