//! HorizontalPodAutoscalers.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("HorizontalPodAutoscaler", &[required("spec", Any)]),
    ("HorizontalPodAutoscalerSpec", &[
        required("scaleTargetRef", Any),
        required("scaleTargetRef.apiVersion", GROUP_AND_VERSION).when(scales_a_kind_of_a_group),
        required("maxReplicas", POSITIVE),
        optional("minReplicas", NOT_NEGATIVE),
        // A feature gate allows 0 to an autoscaler that has a metric from outside its Pods.
        optional("minReplicas", POSITIVE).when(|spec| !may_have_outside_metric(spec)),
        optional("minReplicas", POSITIVE).only(Advice),
        forbidden("minReplicas", "is above maxReplicas", "lower it, or raise maxReplicas")
            .when(|spec| spec.is_above("minReplicas", "maxReplicas")),
        optional("targetCPUUtilizationPercentage", POSITIVE),
    ]),
    ("CrossVersionObjectReference", &[required("kind", PATH_SEGMENT), required("name", PATH_SEGMENT)]),

    ("MetricSpec", &[
        required("type", Choice(&["Resource", "ContainerResource", "Pods", "Object", "External"])),
        required("resource", Any).when(|metric| metric["type"] == "Resource"),
        required("containerResource", Any).when(|metric| metric["type"] == "ContainerResource"),
        required("pods", Any).when(|metric| metric["type"] == "Pods"),
        required("object", Any).when(|metric| metric["type"] == "Object"),
        required("external", Any).when(|metric| metric["type"] == "External"),
    ]),
    ("ContainerResourceMetricSource ExternalMetricSource ObjectMetricSource PodsMetricSource ResourceMetricSource", &[
        required("target", Any),
    ]),
    ("ResourceMetricSource", &[required("name", Any)]),
    ("ContainerResourceMetricSource", &[required("name", super::resources::CONTAINER_RESOURCE), required("container", DNS_LABEL)]),
    ("ExternalMetricSource ObjectMetricSource PodsMetricSource", &[required("metric.name", PATH_SEGMENT)]),
    ("ObjectMetricSource", &[required("describedObject", Any)]),
    ("MetricTarget", &[
        required("type", Choice(&["Utilization", "Value", "AverageValue"])),
        optional("value", PositiveAmount),
        optional("averageValue", PositiveAmount),
        optional("averageUtilization", POSITIVE),
        any_of(&["averageUtilization", "averageValue"]).when(|target| is_of(target, &["resource", "containerResource"])),
        any_of(&["value", "averageValue"]).when(|target| is_of(target, &["object", "external"])),
        required("averageValue", Any).when(|target| is_of(target, &["pods"])),
    ]),

    ("HPAScalingRules", &[
        // Only a list that is left out gets the defaults.
        required("policies", Any).when(|rules| rules["policies"].is_array()),
        optional("stabilizationWindowSeconds", Range(0, 3600)),
        optional("selectPolicy", Choice(&["Max", "Min", "Disabled"])).even_if_empty(),
    ]),
    ("HPAScalingPolicy", &[
        required("type", Choice(&["Pods", "Percent"])),
        required("value", POSITIVE),
        required("periodSeconds", Range(1, 1800)),
    ]),
];

const GROUP_AND_VERSION: Form = Text(&Syntax::new(
    "a group and a version",
    |text| text.split_once('/').is_some_and(|(group, version)| !group.is_empty() && !version.contains('/')),
    "write it as apps/v1",
));

fn scales_a_kind_of_a_group(spec: &Cursor<'_>) -> bool {
    spec.field("scaleTargetRef").known("kind").is_some_and(|kind| kind != "ReplicationController")
}

fn may_have_outside_metric(spec: &Cursor<'_>) -> bool {
    let is_of_pods = |metric: Cursor<'_>| metric.has("type", &["Resource", "ContainerResource", "Pods"]);
    // Version 1 keeps its other metrics in an annotation.
    spec.resource()["metadata"]["annotations"].get("autoscaling.alpha.kubernetes.io/metrics").is_some()
        || is_unresolved(&spec["metrics"])
        || !spec.field("metrics").elements().all(is_of_pods)
}

fn is_of(target: &Cursor<'_>, sources: &[&str]) -> bool {
    target.parent().and_then(Cursor::key).is_some_and(|source| sources.contains(&source))
}
