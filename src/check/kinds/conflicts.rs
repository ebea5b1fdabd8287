//! `conflict`: settings that contradict each other. Dropping either would change security or behaviour, so
//! the merge leaves them alone.

use std::collections::HashSet;

use super::vocabulary::*;
use crate::check::quantity;
use crate::value::scalar_text;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("RollingUpdateDaemonSet", &[
        conflict(
            "maxSurge",
            |update, surge| {
                is_above_zero(surge) && is_above_zero(&update["maxUnavailable"])
                    && differs(&update.enclosing("DaemonSetUpdateStrategy")["type"], "OnDelete")
            },
            "and maxUnavailable, which is 1 unless set, are both above 0",
            "set one of them to 0",
        ),
    ]),
    ("RollingUpdateDeployment", &[
        conflict(
            "maxSurge",
            |update, surge| is_zero(surge) && is_zero(&update["maxUnavailable"]),
            "and maxUnavailable are both 0, so no Pod could be replaced",
            "raise one of them",
        ),
    ]),
    ("SecurityContext", &[
        conflict(
            "privileged",
            |context, privileged| privileged == true && context["allowPrivilegeEscalation"] == false,
            "is true, but allowPrivilegeEscalation is false",
            "remove one of them",
        ),
        // The server looks for this spelling alone, and accepts SYS_ADMIN.
        conflict(
            "capabilities",
            |context, capabilities| {
                context["allowPrivilegeEscalation"] == false
                    && capabilities["add"].as_array().is_some_and(|added| added.iter().any(|name| name == "CAP_SYS_ADMIN"))
            },
            "adds CAP_SYS_ADMIN, but allowPrivilegeEscalation is false",
            "remove one of them",
        ),
        linux_only("allowPrivilegeEscalation appArmorProfile capabilities privileged procMount \
            readOnlyRootFilesystem runAsGroup runAsUser seLinuxOptions seccompProfile"),
        windows_only("windowsOptions"),
    ]),
    ("VolumeMount", &[
        conflict(
            "mountPropagation",
            |mount, propagation| {
                let container = mount.enclosing("Container");
                propagation == "Bidirectional" && container.is_object() && !is_unresolved(&container["securityContext"])
                    && differs(&container["securityContext"]["privileged"], true)
            },
            "is Bidirectional, but the container is not privileged",
            "use HostToContainer, or set securityContext.privileged: true",
        ),
        conflict(
            "recursiveReadOnly",
            |mount, recursive| recursive != "Disabled" && mount.known("mountPropagation").is_some_and(|mode| mode != "None"),
            "does not go with a mountPropagation other than None",
            "remove one of them",
        ),
    ]),
    ("PodSpec", &[
        conflict(
            "shareProcessNamespace",
            |pod, shared| shared == true && pod["hostPID"] == true,
            "and hostPID are both true",
            "remove one of them",
        ),
        conflict(
            "hostNetwork hostPID hostIPC",
            |pod, shared| shared == true && pod["hostUsers"] == false,
            "is true, but hostUsers is false",
            "remove one of them",
        ),
        // A template may have both.
        conflict(
            "nodeName",
            |pod, node| is_set(node) && is_set(&pod["schedulingGates"]) && pod.is_held_by("Pod"),
            "is set while the Pod has schedulingGates",
            "remove one of them",
        ),
        conflict("hostPID hostIPC", |pod, shared| shared == true && runs_on(pod, "windows"), FOR_LINUX, CHANGE_OS),
        linux_only("hostUsers shareProcessNamespace"),
    ]),
    ("PodSecurityContext", &[
        conflict("sysctls", |context, sysctls| is_set(sysctls) && runs_on(context, "windows"), FOR_LINUX, CHANGE_OS),
        linux_only("appArmorProfile fsGroup fsGroupChangePolicy runAsGroup runAsUser seLinuxChangePolicy \
            seLinuxOptions seccompProfile supplementalGroups supplementalGroupsPolicy"),
        windows_only("windowsOptions"),
    ]),
    ("Container", &[
        conflict(
            "livenessProbe readinessProbe startupProbe lifecycle",
            |container, _| is_in_list(container, "initContainers") && differs(&container["restartPolicy"], "Always"),
            "is set on an init container that is no sidecar",
            "remove it, or set restartPolicy: Always",
        ),
        inspect("", check_devices).even_in_parts(),
    ]),
    ("ContainerPort", &[
        // The server does not hold init containers to this.
        conflict(
            "hostPort",
            |port, host| {
                port.enclosing("PodSpec")["hostNetwork"] == true
                    && host.as_f64().is_some_and(|host| host != 0.0 && port.number_or("containerPort", 0.0).is_some_and(|own| own != host))
                    && port.ancestors().any(|part| is_in_list(part, "containers"))
            },
            "differs from containerPort, but hostNetwork is true",
            "make them equal, or remove hostPort",
        ),
    ]),
    ("JobSpec", &[
        conflict(
            "podFailurePolicy",
            |job, _| job.value_at("template.spec.restartPolicy").is_some_and(|policy| differs(policy, "Never")),
            "needs restartPolicy: Never in the pod template",
            "set that, or remove the policy",
        ),
        conflict(
            "podReplacementPolicy",
            |job, policy| policy == "TerminatingOrFailed" && !job["podFailurePolicy"].is_null(),
            "is TerminatingOrFailed, but the Job has a podFailurePolicy",
            "set it to Failed",
        ),
    ]),
    ("PersistentVolumeClaimSpec", &[
        conflict(
            "dataSource",
            |claim, source| {
                let reference = &claim["dataSourceRef"];
                reference.is_object() && ["apiGroup", "kind", "name"].iter().any(|key| are_at_odds(&source[key], &reference[key]))
            },
            "and dataSourceRef differ",
            "make them equal, or keep only dataSourceRef",
        ),
    ]),
    ("ServiceSpec", &[
        conflict(
            "clusterIPs",
            |service, addresses| is_set(addresses) && are_at_odds(&addresses[0], &service["clusterIP"]),
            "does not begin with clusterIP",
            "make them equal, or remove clusterIPs",
        ),
    ]),
    ("IngressSpec", &[
        conflict(
            "ingressClassName",
            |spec, class| {
                let annotated = &spec.enclosing("Ingress")["metadata"]["annotations"]["kubernetes.io/ingress.class"];
                !annotated.is_null() && are_at_odds(annotated, class)
            },
            "and the annotation kubernetes.io/ingress.class differ",
            "remove the annotation",
        ),
    ]),
    ("ResourceRequirements", &[
        inspect("", check_requests).even_in_parts(),
    ]),
];

const FOR_LINUX: &str = "is for Linux, but os.name is windows";
const CHANGE_OS: &str = "remove it, or change os.name";

const fn linux_only(fields: &'static str) -> Row {
    conflict(fields, |owner, _| runs_on(owner, "windows"), FOR_LINUX, CHANGE_OS)
}

const fn windows_only(fields: &'static str) -> Row {
    conflict(fields, |owner, _| runs_on(owner, "linux"), "is for Windows, but os.name is linux", CHANGE_OS)
}

fn runs_on(place: &Cursor<'_>, os: &str) -> bool {
    place.enclosing("PodSpec")["os"]["name"] == os
}

/// Whether the value is known to be another than `expected`, which a placeholder is not.
pub(super) fn differs(value: &Value, expected: impl Into<Value>) -> bool {
    *value != expected.into() && !is_unresolved(value)
}

fn are_at_odds(one: &Value, other: &Value) -> bool {
    one != other && !is_unresolved(one) && !is_unresolved(other)
}

pub(super) fn is_in_list(element: &Cursor<'_>, list: &str) -> bool {
    element.parent().and_then(Cursor::key) == Some(list)
}

fn is_above_zero(count: &Value) -> bool {
    !is_zero(count) && !is_unresolved(count)
}

pub(super) fn is_zero(count: &Value) -> bool {
    count.as_f64().or_else(|| count.as_str()?.strip_suffix('%')?.parse().ok()) == Some(0.0)
}

fn check_requests(resources: &Cursor<'_>, violations: &mut Violations<'_>) {
    let requests = resources.field("requests");
    for name in requests.keys() {
        let amounts = scalar_text(&resources["limits"][name]).zip(scalar_text(&requests[name]));
        if let Some((limit, request)) = amounts.filter(|(limit, request)| quantity::exceeds(request, limit)) {
            let fault = format!("the request of {} is above the limit of {}", request.trim(), limit.trim());
            violations.add(Rule::Conflict, &requests.field(name), fault, "lower the request or raise the limit");
        }
    }
}

fn check_devices(container: &Cursor<'_>, violations: &mut Violations<'_>) {
    if container["volumeDevices"].is_null() {
        return;
    }
    let (mounts, devices) = (container.field("volumeMounts"), container.field("volumeDevices"));
    for (mount_key, device_key, noun) in [("name", "name", "volume"), ("mountPath", "devicePath", "path")] {
        let mounted: HashSet<&str> = mounts.elements().filter_map(|mount| mount.text(mount_key)).collect();
        for device in devices.elements() {
            if let Some(shared) = device.text(device_key).filter(|text| mounted.contains(text)) {
                let fault = format!("the {noun} {shared:?} is in both volumeMounts and volumeDevices");
                violations.add(Rule::Conflict, &device, fault, "keep one");
            }
        }
    }
}
