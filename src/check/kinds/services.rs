//! Services and their endpoints.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("Service", &[required("spec", Any), optional("metadata.name", STARTS_WITH_LETTER).until(36)]),
    ("ServiceSpec", &[
        optional("type", Listed),
        required("ports", Any).when(needs_ports),
        unique("ports", &["port", "protocol"]),
        unique("ports", &["nodePort", "protocol"]),
        optional("selector", LABELS),
        optional("clusterIP", CLUSTER_IP),
        optional("clusterIPs", CLUSTER_IP),
        at_most("clusterIPs", 2),
        unique("clusterIPs", &[]),
        optional("ipFamilies", Choice(&["IPv4", "IPv6"])),
        unique("ipFamilies", &[]),
        at_most("ipFamilies", 1).when(|service| service["ipFamilyPolicy"] == "SingleStack"),
        optional("ipFamilyPolicy", Listed).even_if_empty(),
        optional("externalIPs", REACHABLE_IP),
        required("externalName", ROOTED_HOST).when(|service| service["type"] == "ExternalName"),
        optional("externalTrafficPolicy", Listed),
        optional("internalTrafficPolicy", Listed).even_if_empty().when(|service| service.has("type", &WITH_ADDRESS)),
        optional("trafficDistribution", Choice(&["PreferClose", "PreferSameZone", "PreferSameNode"])).even_if_empty(),
        optional("healthCheckNodePort", PORT_OR_ZERO),
        optional("loadBalancerClass", LABEL_KEY).even_if_empty(),
        optional("loadBalancerSourceRanges", PADDED_CIDR),
        optional("sessionAffinity", Listed),
        optional("sessionAffinityConfig.clientIP.timeoutSeconds", Range(1, 86400))
            .when(|service| service["sessionAffinity"] == "ClientIP"),
    ]),
    ("ServicePort", &[
        required("port", PORT),
        optional("targetPort", Either(&PORT_OR_ZERO, &PORT_NAME)),
        // Only the allocation of the port refuses it, and a dry run leaves that out.
        optional("nodePort", PORT_OR_ZERO).only(Warning),
        // A cluster may set another range with --service-node-port-range.
        optional("nodePort", UnlessZero(&Range(30000, 32767))).only(Advice),
    ]),
    ("EndpointPort ServicePort", &[
        optional("name", DNS_LABEL),
        required("name", Any).when(|port| has_siblings(port) && !port.resource().is("EndpointSlice")),
        optional("protocol", Listed),
        optional("appProtocol", LABEL_KEY).even_if_empty(),
    ]),

    ("EndpointSubset", &[any_of(&["addresses", "notReadyAddresses"])]),
    ("EndpointAddress", &[required("ip", REACHABLE_IP)]),
    ("Endpoint EndpointAddress", &[optional("hostname", DNS_LABEL), optional("nodeName", DNS_NAME)]),
    ("EndpointPort", &[required("port", PORT).when(|port| port.resource().is("Endpoints"))]),
    ("EndpointSlice", &[required("addressType", Listed), unique("ports", &["name"])]),
    ("Endpoint", &[
        required("addresses", Any),
        optional("addresses", REACHABLE_IP).when(|endpoint| endpoint.resource().has("addressType", &["IPv4", "IPv6"])),
    ]),
];

const WITH_ADDRESS: [&str; 4] = ["", "ClusterIP", "NodePort", "LoadBalancer"];

fn needs_ports(service: &Cursor<'_>) -> bool {
    let may_be_headless = |address: &Value| address == "None" || is_unresolved(address);
    let addresses = [&service["clusterIP"], &service["clusterIPs"], &service["clusterIPs"][0]];
    service.has("type", &WITH_ADDRESS) && !addresses.into_iter().any(may_be_headless)
}

fn has_siblings(port: &Cursor<'_>) -> bool {
    port.parent().and_then(|list| list.value.as_array()).is_some_and(|list| list.len() > 1)
}
