//! Ingresses and network policies.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("Ingress IngressClass", &[required("spec", Any)]),
    ("IngressSpec", &[any_of(&["rules", "defaultBackend"]), optional("ingressClassName", DNS_NAME).even_if_empty()]),
    ("IngressTLS", &[optional("hosts", WILDCARD_HOST), optional("secretName", DNS_NAME)]),
    ("IngressRule", &[optional("host", WILDCARD_HOST), optional("host", NO_IP)]),
    ("HTTPIngressRuleValue", &[required("paths", Any)]),
    ("HTTPIngressPath", &[
        required("pathType", Listed),
        required("path", INGRESS_PATH).when(|path| path.has("pathType", &["Exact", "Prefix"])),
        optional("path", ABSOLUTE_PATH),
        required("backend", Any),
    ]),
    ("IngressBackend", &[
        any_of(&["service", "resource"]),
        required("resource.kind", PATH_SEGMENT).when(|backend| backend["resource"].is_object()),
        required("resource.name", PATH_SEGMENT).when(|backend| backend["resource"].is_object()),
        optional("resource.apiGroup", DNS_NAME).even_if_empty(),
    ]),
    ("IngressServiceBackend", &[
        required("name", DNS_LABEL),
        optional("name", STARTS_WITH_LETTER).until(36),
        required("port", Any),
    ]),
    ("ServiceBackendPort", &[
        any_of(&["number", "name"]),
        optional("name", PORT_NAME),
        optional("number", PORT).when(|port| port.has("name", &[""])),
    ]),
    ("IngressClassSpec", &[required("controller", PREFIXED_NAME)]),
    ("IngressClassParametersReference", &[
        required("kind", PATH_SEGMENT),
        required("name", PATH_SEGMENT),
        optional("apiGroup", DNS_NAME).even_if_empty(),
        optional("scope", Choice(&["Cluster", "Namespace"])).even_if_empty(),
        required("namespace", DNS_LABEL).when(|parameters| parameters["scope"] == "Namespace"),
    ]),

    ("NetworkPolicySpec", &[optional("policyTypes", Listed), at_most("policyTypes", 2)]),
    ("NetworkPolicyPeer", &[any_of(&["podSelector", "namespaceSelector", "ipBlock"])]),
    ("NetworkPolicyPort", &[
        optional("protocol", Listed).even_if_empty(),
        optional("port", PORT_OR_NAME).even_if_empty(),
        optional("endPort", PORT),
        forbidden("endPort", "is below port", "swap them").when(|range| range.is_above("port", "endPort")),
    ]),
    ("IPBlock", &[required("cidr", CIDR), optional("except", CIDR), inspect("except", check_exceptions)]),
];

fn check_exceptions(exceptions: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(block) = exceptions.parent().and_then(|block| Network::parse(block.text("cidr")?)) else { return };
    for exception in exceptions.elements() {
        let text = exception.value.as_str().unwrap_or_default();
        if Network::parse(text).is_some_and(|part| !block.surrounds(&part)) {
            let fault = format!("{} is not a smaller range within cidr", quoted(text));
            violations.add(Rule::Conflict, &exception, fault, "remove it, or widen cidr");
        }
    }
}
