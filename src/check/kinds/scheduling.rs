//! What decides on which node a Pod runs.

use super::vocabulary::*;

const WEIGHT: Form = Range(1, 100);

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("PodSpec", &[
        optional("nodeName", DNS_NAME),
        optional("nodeSelector", LABELS),
        optional("priorityClassName", DNS_NAME),
        optional("preemptionPolicy", Listed).even_if_empty(),
        unique("schedulingGates", &["name"]),
        unique("topologySpreadConstraints", &["topologyKey", "whenUnsatisfiable"]),
    ]),
    ("PodSchedulingGate", &[required("name", LABEL_KEY)]),
    ("Toleration", &[
        optional("key", LABEL_KEY),
        required("key", Any).when(|toleration| toleration.has("operator", &["", "Equal"])),
        optional("operator", Listed).when(|toleration| !is_comparison(toleration)),
        // A feature gate of 1.35 allows these.
        optional("operator", Choice(&["Equal", "Exists"])).when(is_comparison).only(Advice),
        optional("value", LABEL_VALUE).when(|toleration| toleration.has("operator", &["", "Equal"])),
        optional("effect", Listed),
    ]),
    ("Taint", &[required("key", LABEL_KEY), optional("value", LABEL_VALUE), required("effect", Listed)]),

    ("NodeSelector", &[required("nodeSelectorTerms", Any)]),
    ("PreferredSchedulingTerm WeightedPodAffinityTerm", &[required("weight", WEIGHT)]),
    ("NodeSelectorRequirement", &[
        required("key", LABEL_KEY),
        required("operator", Listed),
        required("values", Any).when(|requirement| requirement.has("operator", &["In", "NotIn", "Gt", "Lt"])),
        at_most("values", 1).when(|requirement| is_comparison(requirement) || is_about_field(requirement)),
        // The server lets a mere preference have any value.
        optional("values", LABEL_VALUE).when(|requirement| !is_about_field(requirement) && requirement.enclosing("NodeSelector").is_object()),
        optional("key", Choice(&["metadata.name"])).when(is_about_field),
        optional("operator", Choice(&["In", "NotIn"])).when(is_about_field),
        optional("values", DNS_NAME).when(is_about_field),
    ]),
    ("WeightedPodAffinityTerm", &[required("podAffinityTerm", Any)]),
    ("PodAffinityTerm", &[
        required("topologyKey", LABEL_KEY),
        optional("namespaces", DNS_LABEL),
        optional("mismatchLabelKeys", LABEL_KEY),
        required("labelSelector", Any).when(|term| is_set(&term["mismatchLabelKeys"])),
    ]),
    ("PodAffinityTerm TopologySpreadConstraint", &[
        optional("matchLabelKeys", LABEL_KEY),
        required("labelSelector", Any).when(|term| is_set(&term["matchLabelKeys"])),
    ]),
    ("TopologySpreadConstraint", &[
        required("maxSkew", POSITIVE),
        required("topologyKey", Any),
        required("whenUnsatisfiable", Listed),
        optional("minDomains", POSITIVE),
        optional("nodeAffinityPolicy", Listed).even_if_empty(),
        optional("nodeTaintsPolicy", Listed).even_if_empty(),
    ]),

    ("PriorityClass", &[
        optional("value", Range(i32::MIN as i64, 1_000_000_000)).when(|class| is_the_systems(class) == Some(false)),
        optional("metadata.name", Choice(&["system-cluster-critical", "system-node-critical"]))
            .when(|class| is_the_systems(class) == Some(true)),
        optional("preemptionPolicy", Listed).even_if_empty(),
    ]),
    ("RuntimeClass", &[required("handler", DNS_LABEL), optional("scheduling.nodeSelector", LABELS)]),
];

fn is_comparison(owner: &Cursor<'_>) -> bool {
    owner.has("operator", &["Gt", "Lt"])
}

fn is_about_field(requirement: &Cursor<'_>) -> bool {
    super::conflicts::is_in_list(requirement, "matchFields")
}

fn is_the_systems(class: &Cursor<'_>) -> Option<bool> {
    class.field("metadata").known("name").map(|name| name.starts_with("system-"))
}
