//! A container, with its ports, variables, mounts and probes.

use super::vocabulary::*;
use crate::check::quantity::are_equal;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("Container", &[
        required("name", DNS_LABEL),
        optional("image", TRIMMED).when(|container| container.resource().is("Pod")),
        optional("imagePullPolicy", Listed),
        optional("terminationMessagePolicy", Listed),
        // Kubernetes 1.34 lets any value pass.
        optional("restartPolicy", Choice(&["Always", "Never", "OnFailure"])).only(Warning),
        optional("livenessProbe.successThreshold", UnlessZero(&Range(1, 1))),
        optional("startupProbe.successThreshold", UnlessZero(&Range(1, 1))),
        forbidden("readinessProbe.terminationGracePeriodSeconds", "is not for a readiness probe", "remove it"),
        unique("resizePolicy", &["resourceName"]),
        unique("volumeDevices", &["name"]),
        forbidden("volumeDevices", "is set, but hostUsers is false", "remove one of them")
            .when(|container| container.enclosing("PodSpec")["hostUsers"] == false),
    ]),
    ("ContainerPort", &[
        required("containerPort", PORT),
        optional("hostPort", PORT_OR_ZERO),
        optional("name", PORT_NAME),
        optional("protocol", Listed),
    ]),
    ("ContainerResizePolicy", &[
        required("resourceName", Choice(&["cpu", "memory"])),
        required("restartPolicy", Choice(&["NotRequired", "RestartContainer"])),
        forbidden("restartPolicy", "is RestartContainer, but the pod's is Never", "write NotRequired")
            .when(|policy| policy["restartPolicy"] == "RestartContainer" && policy.enclosing("PodSpec")["restartPolicy"] == "Never"),
    ]),

    ("EnvVar", &[required("name", VARIABLE_NAME)]),
    ("EnvVarSource", &[
        any_of(&["configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"]),
        optional("fieldRef.fieldPath", FIELD_FOR_VARIABLE),
    ]),
    ("ConfigMapKeySelector SecretKeySelector", &[required("name", DNS_NAME), required("key", DATA_KEY)]),
    ("EnvFromSource", &[any_of(&["configMapRef", "secretRef"]), optional("prefix", VARIABLE_NAME)]),
    ("ConfigMapEnvSource SecretEnvSource", &[required("name", NAME_OR_PREFIX)]),
    ("ObjectFieldSelector", &[required("fieldPath", Any), optional("apiVersion", Choice(&["v1"]))]),
    ("ResourceFieldSelector", &[required("resource", RESOURCE_FIELD), inspect("divisor", check_divisor)]),
    ("DownwardAPIVolumeFile", &[optional("fieldRef.fieldPath", FIELD_FOR_FILE)]),

    ("VolumeMount", &[
        required("name", Any),
        required("mountPath", Any),
        optional("subPath", INNER_PATH),
        optional("subPathExpr", INNER_PATH),
        optional("mountPropagation", Listed).even_if_empty(),
        optional("recursiveReadOnly", Choice(&["Disabled", "IfPossible", "Enabled"])).even_if_empty(),
    ]),
    ("VolumeDevice", &[
        required("name", Any),
        required("devicePath", DIRECT_PATH),
        forbidden("name", "is of a volume that is no claim", "use a persistentVolumeClaim, or move it to volumeMounts")
            .when(names_no_claim),
    ]),

    ("Probe", &[
        any_of(&["exec", "httpGet", "tcpSocket", "grpc"]),
        optional("initialDelaySeconds", NOT_NEGATIVE),
        optional("timeoutSeconds", NOT_NEGATIVE),
        optional("periodSeconds", NOT_NEGATIVE),
        optional("successThreshold", NOT_NEGATIVE),
        optional("failureThreshold", NOT_NEGATIVE),
        optional("terminationGracePeriodSeconds", POSITIVE),
    ]),
    ("LifecycleHandler", &[any_of(&["exec", "httpGet", "tcpSocket", "sleep"])]),
    ("ExecAction", &[required("command", Any)]),
    ("HTTPGetAction TCPSocketAction", &[required("port", PORT_OR_NAME)]),
    ("HTTPGetAction", &[optional("scheme", Listed)]),
    ("HTTPHeader", &[required("name", HEADER_NAME)]),
    ("GRPCAction", &[required("port", PORT)]),
    ("SleepAction", &[
        optional("seconds", NOT_NEGATIVE),
        forbidden("seconds", "is above terminationGracePeriodSeconds, which is 30 unless set", "raise the pod's grace period")
            .when(outlasts_grace_period),
    ]),
];

const TRIMMED: Form = Text(&Syntax::new("an image", |text| text == text.trim(), "remove the space around it"));
/// The server judges these as it does `generateName`.
const NAME_OR_PREFIX: Form = Text(&Syntax::new(
    "a DNS name",
    |text| is_subdomain(text.trim_end_matches('-')) || (text.len() > 1 && text.ends_with('-')),
    r#"use lower-case letters, digits, "-" and ".", with a letter or digit at each end"#,
));

const OWN_FIELDS: [&str; 3] = ["metadata.name", "metadata.namespace", "metadata.uid"];
#[rustfmt::skip]
const FIELDS_FOR_VARIABLES: [&str; 7] = [
    "spec.nodeName", "spec.host", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
];
const FIELD_FOR_VARIABLE: Form = Text(&Syntax::new(
    "a field that a variable can take",
    |path| OWN_FIELDS.contains(&path) || FIELDS_FOR_VARIABLES.contains(&path) || is_one_entry(path),
    "write metadata.name, metadata.namespace, metadata.uid, metadata.labels['KEY'], metadata.annotations['KEY'], \
     spec.nodeName, spec.serviceAccountName, status.hostIP(s) or status.podIP(s)",
));
const FIELD_FOR_FILE: Form = Text(&Syntax::new(
    "a field that a file can take",
    |path| {
        OWN_FIELDS.contains(&path) || matches!(path, "metadata.labels" | "metadata.annotations") || is_one_entry(path)
    },
    "write metadata.name, metadata.namespace, metadata.uid, metadata.labels or metadata.annotations",
));
const RESOURCE_FIELD: Form = Text(&Syntax::new(
    "a container's request or limit",
    |text| {
        let name = text.strip_prefix("limits.").or_else(|| text.strip_prefix("requests."));
        name.is_some_and(super::resources::is_standard)
    },
    "write limits. or requests. before cpu, memory or ephemeral-storage",
));

fn is_one_entry(path: &str) -> bool {
    match path.strip_suffix("']").and_then(|rest| rest.split_once("['")) {
        Some(("metadata.labels", key)) => is_qualified(key),
        Some(("metadata.annotations", key)) => is_qualified(&key.to_lowercase()),
        _ => false,
    }
}

fn check_divisor(divisor: &Cursor<'_>, violations: &mut Violations<'_>) {
    const OF_CPU: &[&str] = &["0", "1m", "1"];
    const OF_BYTES: &[&str] = &["0", "1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];
    let (Some(resource), Some(amount)) = (divisor.parent().and_then(|it| it.known("resource")), divisor.amount())
    else {
        return;
    };
    let (units, advice) = if resource.ends_with(".cpu") {
        (OF_CPU, "write 1m or 1")
    } else {
        (OF_BYTES, "write 1, or one unit such as 1Mi")
    };
    if units.iter().all(|unit| are_equal(&amount, unit) == Some(false)) {
        violations
            .invalid(divisor, Message::new(format!("{} is not a divisor of {resource}", quoted(&amount)), advice));
    }
}

fn names_no_claim(device: &Cursor<'_>) -> bool {
    let is_no_claim = |volume: &Value| volume["persistentVolumeClaim"].is_null() && volume["ephemeral"].is_null();
    let mut volumes = device.enclosing("PodSpec")["volumes"].as_array().into_iter().flatten();
    // A StatefulSet's claim template takes the place of the volume of its name.
    device.enclosing("StatefulSetSpec")["volumeClaimTemplates"].is_null()
        && volumes.any(|volume| volume["name"] == device["name"] && is_no_claim(volume))
}

fn outlasts_grace_period(sleep: &Cursor<'_>) -> bool {
    let pod = sleep.ancestors().find(|part| part.is("PodSpec"));
    let grace = pod.and_then(|pod| pod.number_or("terminationGracePeriodSeconds", 30.0));
    sleep.number("seconds").zip(grace).is_some_and(|(seconds, grace)| grace >= 0.0 && seconds > grace)
}
