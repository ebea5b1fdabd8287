//! `flag-value` for the flags that take one of a few words, or an address. The real API server judges each row.

use std::net::IpAddr;

use super::{Fault, is_open};
use crate::diagnostics::Rule;
use crate::flags::{Flag, Program};
use crate::value::is_misspelling;

const TLS_VERSIONS: &str = "VersionTLS10 VersionTLS11 VersionTLS12 VersionTLS13";

const AUTHORIZERS: &str = "ABAC AlwaysAllow AlwaysDeny Node RBAC Webhook";

const ADMISSION_PLUGINS: &str = "\
    AlwaysAdmit AlwaysDeny AlwaysPullImages CertificateApproval CertificateSigning CertificateSubjectRestriction \
    ClusterTrustBundleAttest DefaultIngressClass DefaultStorageClass DefaultTolerationSeconds DenyServiceExternalIPs \
    EventRateLimit ExtendedResourceToleration ImagePolicyWebhook LimitPodHardAntiAffinityTopology LimitRanger \
    MutatingAdmissionPolicy MutatingAdmissionWebhook NamespaceAutoProvision NamespaceExists NamespaceLifecycle \
    NodeRestriction OwnerReferencesPermissionEnforcement PersistentVolumeClaimResize PodNodeSelector PodSecurity \
    PodTolerationRestriction PodTopologyLabels Priority ResourceQuota RuntimeClass ServiceAccount \
    StorageObjectInUseProtection TaintNodesByCondition ValidatingAdmissionPolicy ValidatingAdmissionWebhook";

pub(super) fn check(program: Program, flag: &Flag) -> Option<Fault> {
    let value = flag.value.as_deref().filter(|value| !value.is_empty() && !is_open(value))?;
    let needs = |wanted: &str, help: &str| {
        Fault::error(Rule::FlagValue, format!("{} needs {wanted} as the value of {flag}", program.name()), help)
    };
    match (program, program.canonical(&flag.name).as_str()) {
        (Program::Etcd, _) => None,
        (_, "bind-address" | "advertise-address") => value
            .parse::<IpAddr>()
            .is_err()
            .then(|| needs("an IP address", "write one such as 0.0.0.0, without a port")),
        (_, "tls-min-version") => TLS_VERSIONS
            .split(' ')
            .all(|it| it != value)
            .then(|| needs("a TLS version", "write one such as VersionTLS12")),
        (Program::ApiServer, "authorization-mode") => unknown_item(flag, value, AUTHORIZERS),
        (Program::ApiServer, "enable-admission-plugins" | "disable-admission-plugins") => {
            unknown_item(flag, value, ADMISSION_PLUGINS)
        }
        _ => None,
    }
}

/// A misspelt item is an error. Any other may be one of another release or distribution.
fn unknown_item(flag: &Flag, list: &str, known: &str) -> Option<Fault> {
    let unknown = list.split(',').filter(|item| !item.is_empty() && known.split(' ').all(|name| name != *item));
    let fault = |item: &str| match known.split(' ').find(|it| it.eq_ignore_ascii_case(item) || is_misspelling(item, it))
    {
        Some(name) => Fault::error(
            Rule::FlagValue,
            format!("kube-apiserver exits at `{item}` in {flag}"),
            format!("did you mean {name}?"),
        ),
        None => Fault::warning(
            Rule::FlagValue,
            format!("`{item}` is not among the known items of {flag}"),
            "see that `kube-apiserver --help` of your release lists it",
        ),
    };
    unknown.map(fault).min_by_key(|fault| fault.severity)
}
