//! The kinds with which a cluster itself is set up.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("Namespace", &[inspect("metadata.labels", check_pod_security)]),
    ("NodeSpec", &[optional("podCIDRs", CIDR), unique("taints", &["key", "effect"])]),
    ("LeaseSpec", &[optional("leaseDurationSeconds", POSITIVE), optional("leaseTransitions", NOT_NEGATIVE)]),

    ("APIService FlowSchema PriorityLevelConfiguration", &[required("spec", Any)]),
    ("APIService", &[inspect("metadata.name", check_api_service_name)]),
    ("APIServiceSpec", &[
        required("version", DNS_LABEL),
        required("groupPriorityMinimum", Range(1, 20000)),
        required("versionPriority", Range(1, 1000)),
        required("service.name", Any).when(|spec| spec["service"].is_object()),
        required("service.namespace", Any).when(|spec| spec["service"].is_object()),
    ]),

    ("FlowSchemaSpec", &[
        required("priorityLevelConfiguration.name", DNS_NAME),
        optional("matchingPrecedence", UnlessZero(&Range(1, 10000))),
    ]),
    ("FlowDistinguisherMethod", &[required("type", Choice(&["ByUser", "ByNamespace"]))]),
    ("PolicyRulesWithSubjects", &[required("subjects", Any), any_of(&["resourceRules", "nonResourceRules"])]),
    ("Subject", &[
        required("user.name", Any).when(|subject| is_flow_subject(subject, "User")),
        required("group.name", Any).when(|subject| is_flow_subject(subject, "Group")),
    ]),
    ("NonResourcePolicyRule ResourcePolicyRule", &[required("verbs", VERB)]),
    ("NonResourcePolicyRule", &[required("nonResourceURLs", ABSOLUTE_PATH).when(|rule| rule["nonResourceURLs"][0] != "*")]),
    ("ResourcePolicyRule", &[
        required("apiGroups", Any),
        required("resources", Any),
        required("namespaces", Any).when(|rule| !is_set(&rule["clusterScope"])),
    ]),
    ("PriorityLevelConfigurationSpec", &[
        required("type", Choice(&["Limited", "Exempt"])),
        required("limited", Any).when(|spec| spec["type"] == "Limited"),
    ]),
    ("LimitedPriorityLevelConfiguration", &[
        required("limitResponse.type", Choice(&["Queue", "Reject"])),
        optional("nominalConcurrencyShares", NOT_NEGATIVE),
        optional("lendablePercent", Range(0, 100)),
    ]),

    ("DeviceClaim", &[unique("requests", &["name"])]),
    ("DeviceRequest", &[required("name", DNS_LABEL)]),
    ("ExactDeviceRequest", &[
        required("deviceClassName", DNS_NAME),
        optional("allocationMode", Choice(&["ExactCount", "All"])),
        optional("count", NOT_NEGATIVE),
    ]),
];

const VERB: Form =
    Choice(&["*", "create", "delete", "deletecollection", "get", "list", "patch", "proxy", "update", "watch"]);

fn is_flow_subject(subject: &Cursor<'_>, kind: &str) -> bool {
    subject["kind"] == kind && subject.resource().is("FlowSchema")
}

/// Pod Security admission, which is on by default, refuses any other level.
fn check_pod_security(labels: &Cursor<'_>, violations: &mut Violations<'_>) {
    let is_mode =
        |key: &&str| matches!(key.strip_prefix("pod-security.kubernetes.io/"), Some("enforce" | "audit" | "warn"));
    for key in labels.keys().filter(is_mode) {
        Choice(&["privileged", "baseline", "restricted"]).check(&labels.field(key), violations);
    }
}

fn check_api_service_name(name: &Cursor<'_>, violations: &mut Violations<'_>) {
    let spec = name.resource().field("spec");
    let group = if spec.has("group", &[""]) { Some("") } else { spec.known("group") };
    let Some(((written, version), group)) = name.as_known().zip(spec.known("version")).zip(group) else { return };
    if written != format!("{version}.{group}") {
        let fault = format!("{} is not the version and the group", quoted(written));
        violations.invalid(name, Message::new(fault, format!("write {version}.{group}")));
    }
}
