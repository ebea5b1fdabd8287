//! `conflict`: settings that contradict each other. Dropping either would change security or behaviour, so
//! the merge leaves them alone.

use std::collections::HashSet;

use serde_json::Value;

use super::place::Place;
use super::quantity;
use super::violations::Violations;
use crate::diagnostics::Rule;
use crate::schema::is_set;
use crate::schema::placeholders::is_unresolved;
use crate::value::scalar_text;

pub(super) struct Conflict {
    /// The built-in type that has the fields.
    pub(super) owner: &'static str,
    /// Each of these is at fault if it is there and `clashes`.
    pub(super) fields: &'static [&'static str],
    /// Takes the owner and the field's value, which is not null.
    clashes: fn(&Place<'_>, &Value) -> bool,
    /// Follows the field's name.
    fault: &'static str,
    advice: &'static str,
}

const fn linux_only(owner: &'static str, fields: &'static [&'static str]) -> Conflict {
    let (fault, advice) = ("is for Linux, but os.name is windows", "remove it, or change os.name");
    Conflict { owner, fields, clashes: |owner, _| runs_on(owner, "windows"), fault, advice }
}

const fn windows_only(owner: &'static str) -> Conflict {
    let (fault, advice) = ("is for Windows, but os.name is linux", "remove it, or change os.name");
    Conflict { owner, fields: &["windowsOptions"], clashes: |owner, _| runs_on(owner, "linux"), fault, advice }
}

#[rustfmt::skip]
pub(super) static CONFLICTS: &[Conflict] = &[
    Conflict {
        owner: "RollingUpdateDaemonSet",
        fields: &["maxSurge"],
        clashes: |update, surge| {
            is_above_zero(surge) && is_above_zero(&update["maxUnavailable"])
                && differs(&update.enclosing("DaemonSetUpdateStrategy")["type"], "OnDelete")
        },
        fault: "and maxUnavailable, which is 1 unless set, are both above 0",
        advice: "set one of them to 0",
    },
    Conflict {
        owner: "RollingUpdateDeployment",
        fields: &["maxSurge"],
        clashes: |update, surge| is_zero(surge) && is_zero(&update["maxUnavailable"]),
        fault: "and maxUnavailable are both 0, so no Pod could be replaced",
        advice: "raise one of them",
    },
    Conflict {
        owner: "SecurityContext",
        fields: &["privileged"],
        clashes: |context, privileged| privileged == true && context["allowPrivilegeEscalation"] == false,
        fault: "is true, but allowPrivilegeEscalation is false",
        advice: "remove one of them",
    },
    Conflict {
        owner: "SecurityContext",
        fields: &["capabilities"],
        // The server looks for this spelling alone, and accepts SYS_ADMIN.
        clashes: |context, capabilities| {
            context["allowPrivilegeEscalation"] == false
                && capabilities["add"].as_array().is_some_and(|added| added.iter().any(|name| name == "CAP_SYS_ADMIN"))
        },
        fault: "adds CAP_SYS_ADMIN, but allowPrivilegeEscalation is false",
        advice: "remove one of them",
    },
    Conflict {
        owner: "VolumeMount",
        fields: &["mountPropagation"],
        clashes: |mount, propagation| {
            let container = mount.enclosing("Container");
            propagation == "Bidirectional" && container.is_object() && !is_unresolved(&container["securityContext"])
                && differs(&container["securityContext"]["privileged"], true)
        },
        fault: "is Bidirectional, but the container is not privileged",
        advice: "use HostToContainer, or set securityContext.privileged: true",
    },
    Conflict {
        owner: "VolumeMount",
        fields: &["recursiveReadOnly"],
        clashes: |mount, recursive| recursive != "Disabled" && mount.known("mountPropagation").is_some_and(|mode| mode != "None"),
        fault: "does not go with a mountPropagation other than None",
        advice: "remove one of them",
    },
    Conflict {
        owner: "PodSpec",
        fields: &["shareProcessNamespace"],
        clashes: |pod, shared| shared == true && pod["hostPID"] == true,
        fault: "and hostPID are both true",
        advice: "remove one of them",
    },
    Conflict {
        owner: "PodSpec",
        fields: &["hostNetwork", "hostPID", "hostIPC"],
        clashes: |pod, shared| shared == true && pod["hostUsers"] == false,
        fault: "is true, but hostUsers is false",
        advice: "remove one of them",
    },
    Conflict {
        owner: "PodSpec",
        fields: &["nodeName"],
        // A template may have both.
        clashes: |pod, node| is_set(node) && is_set(&pod["schedulingGates"]) && pod.is_held_by("Pod"),
        fault: "is set while the Pod has schedulingGates",
        advice: "remove one of them",
    },
    Conflict {
        clashes: |pod, shared| shared == true && runs_on(pod, "windows"),
        ..linux_only("PodSpec", &["hostPID", "hostIPC"])
    },
    linux_only("PodSpec", &["hostUsers", "shareProcessNamespace"]),
    Conflict {
        clashes: |context, sysctls| is_set(sysctls) && runs_on(context, "windows"),
        ..linux_only("PodSecurityContext", &["sysctls"])
    },
    linux_only("PodSecurityContext", &[
        "appArmorProfile", "fsGroup", "fsGroupChangePolicy", "runAsGroup", "runAsUser", "seLinuxChangePolicy",
        "seLinuxOptions", "seccompProfile", "supplementalGroups", "supplementalGroupsPolicy",
    ]),
    linux_only("SecurityContext", &[
        "allowPrivilegeEscalation", "appArmorProfile", "capabilities", "privileged", "procMount",
        "readOnlyRootFilesystem", "runAsGroup", "runAsUser", "seLinuxOptions", "seccompProfile",
    ]),
    windows_only("PodSecurityContext"),
    windows_only("SecurityContext"),
    Conflict {
        owner: "Container",
        fields: &["livenessProbe", "readinessProbe", "startupProbe", "lifecycle"],
        clashes: |container, _| is_in_list(container, "initContainers") && differs(&container["restartPolicy"], "Always"),
        fault: "is set on an init container that is no sidecar",
        advice: "remove it, or set restartPolicy: Always",
    },
    Conflict {
        owner: "ContainerPort",
        fields: &["hostPort"],
        // The server does not hold init containers to this.
        clashes: |port, host| {
            port.enclosing("PodSpec")["hostNetwork"] == true
                && host.as_f64().is_some_and(|host| host != 0.0 && port.number_or("containerPort", 0.0).is_some_and(|own| own != host))
                && port.ancestors().any(|part| is_in_list(part, "containers"))
        },
        fault: "differs from containerPort, but hostNetwork is true",
        advice: "make them equal, or remove hostPort",
    },
    Conflict {
        owner: "JobSpec",
        fields: &["podFailurePolicy"],
        clashes: |job, _| job.value_at("template.spec.restartPolicy").is_some_and(|policy| differs(policy, "Never")),
        fault: "needs restartPolicy: Never in the pod template",
        advice: "set that, or remove the policy",
    },
    Conflict {
        owner: "JobSpec",
        fields: &["podReplacementPolicy"],
        clashes: |job, policy| policy == "TerminatingOrFailed" && !job["podFailurePolicy"].is_null(),
        fault: "is TerminatingOrFailed, but the Job has a podFailurePolicy",
        advice: "set it to Failed",
    },
    Conflict {
        owner: "PersistentVolumeClaimSpec",
        fields: &["dataSource"],
        clashes: |claim, source| {
            let reference = &claim["dataSourceRef"];
            reference.is_object() && ["apiGroup", "kind", "name"].iter().any(|key| are_at_odds(&source[key], &reference[key]))
        },
        fault: "and dataSourceRef differ",
        advice: "make them equal, or keep only dataSourceRef",
    },
    Conflict {
        owner: "ServiceSpec",
        fields: &["clusterIPs"],
        clashes: |service, addresses| is_set(addresses) && are_at_odds(&addresses[0], &service["clusterIP"]),
        fault: "does not begin with clusterIP",
        advice: "make them equal, or remove clusterIPs",
    },
    Conflict {
        owner: "IngressSpec",
        fields: &["ingressClassName"],
        clashes: |spec, class| {
            let annotated = &spec.enclosing("Ingress")["metadata"]["annotations"]["kubernetes.io/ingress.class"];
            !annotated.is_null() && are_at_odds(annotated, class)
        },
        fault: "and the annotation kubernetes.io/ingress.class differ",
        advice: "remove the annotation",
    },
];

fn runs_on(place: &Place<'_>, os: &str) -> bool {
    place.enclosing("PodSpec")["os"]["name"] == os
}

/// Whether the value is known to be another than `expected`, which a placeholder is not.
pub(super) fn differs(value: &Value, expected: impl Into<Value>) -> bool {
    *value != expected.into() && !is_unresolved(value)
}

fn are_at_odds(one: &Value, other: &Value) -> bool {
    one != other && !is_unresolved(one) && !is_unresolved(other)
}

pub(super) fn is_in_list(element: &Place<'_>, list: &str) -> bool {
    element.parent().and_then(Place::key) == Some(list)
}

fn is_above_zero(count: &Value) -> bool {
    !is_zero(count) && !is_unresolved(count)
}

pub(super) fn is_zero(count: &Value) -> bool {
    count.as_f64().or_else(|| count.as_str()?.strip_suffix('%')?.parse().ok()) == Some(0.0)
}

impl Conflict {
    pub(super) fn is_at_fault(&self, owner: &Place<'_>, field: &str) -> bool {
        let value = &owner[field];
        !value.is_null() && !is_unresolved(value) && (self.clashes)(owner, value)
    }

    pub(super) fn check(&self, owner: &Place<'_>, violations: &mut Violations<'_>) {
        for field in self.fields.iter().filter(|field| self.is_at_fault(owner, field)) {
            violations.add(Rule::Conflict, &owner.field(field), format!("{field} {}", self.fault), self.advice);
        }
    }
}

pub(super) fn check_requests(resources: &Place<'_>, violations: &mut Violations<'_>) {
    let requests = resources.field("requests");
    for name in requests.keys() {
        let amounts = scalar_text(&resources["limits"][name]).zip(scalar_text(&requests[name]));
        if let Some((limit, request)) = amounts.filter(|(limit, request)| quantity::exceeds(request, limit)) {
            let fault = format!("the request of {} is above the limit of {}", request.trim(), limit.trim());
            violations.add(Rule::Conflict, &requests.field(name), fault, "lower the request or raise the limit");
        }
    }
}

pub(super) fn check_devices(container: &Place<'_>, violations: &mut Violations<'_>) {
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
