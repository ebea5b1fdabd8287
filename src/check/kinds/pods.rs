//! A pod spec, apart from its containers, volumes and scheduling.

use std::collections::HashSet;

use super::conflicts::differs;
use super::vocabulary::*;
use crate::schema::CONTAINER_LISTS;

const USER_OR_GROUP: Form = Range(0, i32::MAX as i64);

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("Pod PodTemplateSpec", &[required("spec", Any), inspect("metadata.annotations", check_annotations)]),
    ("PodTemplate", &[required("template", Any)]),
    ("PodSpec", &[
        required("containers", Any),
        inspect("containers", check_host_ports),
        forbidden("ephemeralContainers", "can only be added to a Pod that runs", "remove them, and use kubectl debug"),
        optional("restartPolicy", Listed),
        optional("activeDeadlineSeconds", Range(1, i32::MAX as i64)),
        optional("serviceAccountName", DNS_NAME),
        optional("serviceAccount", DNS_NAME).when(|pod| pod.has("serviceAccountName", &[""])),
        optional("runtimeClassName", DNS_NAME).even_if_empty(),
        optional("hostname", DNS_LABEL),
        optional("subdomain", DNS_LABEL),
        optional("dnsPolicy", Listed),
        required("dnsConfig.nameservers", Any).when(|pod| pod["dnsPolicy"] == "None"),
        unique("resourceClaims", &["name"]),
    ]),
    ("PodOS", &[required("name", Choice(&["linux", "windows"]))]),
    ("PodReadinessGate", &[required("conditionType", LABEL_KEY)]),
    ("PodResourceClaim", &[
        required("name", DNS_LABEL),
        any_of(&["resourceClaimName", "resourceClaimTemplateName"]),
        optional("resourceClaimName", DNS_NAME),
        optional("resourceClaimTemplateName", DNS_NAME),
    ]),
    ("HostAlias", &[required("ip", IP), optional("hostnames", DNS_NAME)]),
    ("PodDNSConfig", &[
        optional("nameservers", IP),
        at_most("nameservers", 3),
        optional("searches", SEARCH_DOMAIN),
        at_most("searches", 32),
    ]),
    ("PodDNSConfigOption", &[required("name", Any)]),

    ("PodSecurityContext SecurityContext", &[optional("runAsUser", USER_OR_GROUP), optional("runAsGroup", USER_OR_GROUP)]),
    ("PodSecurityContext", &[
        optional("fsGroup", USER_OR_GROUP),
        optional("supplementalGroups", USER_OR_GROUP),
        optional("fsGroupChangePolicy", Listed).even_if_empty(),
        optional("supplementalGroupsPolicy", Listed).even_if_empty(),
        optional("seLinuxChangePolicy", Choice(&["Recursive", "MountOption"])).even_if_empty(),
        unique("sysctls", &["name"]),
    ]),
    ("SecurityContext", &[
        optional("procMount", Listed).even_if_empty(),
        forbidden("procMount", "is Unmasked, but hostUsers is not false", "set hostUsers: false in the pod spec")
            .when(|context| context["procMount"] == "Unmasked" && differs(&context.enclosing("PodSpec")["hostUsers"], false)),
    ]),
    ("Sysctl", &[
        required("name", SYSCTL_NAME),
        forbidden("name", "is a setting of the network, but hostNetwork is true", "set it on the node").when(|sysctl| {
            sysctl.enclosing("PodSpec")["hostNetwork"] == true && sysctl.known("name").is_some_and(|name| name.starts_with("net."))
        }),
    ]),
    ("AppArmorProfile SeccompProfile", &[required("type", Listed)]),
    ("AppArmorProfile", &[required("localhostProfile", Any).when(is_on_localhost)]),
    ("SeccompProfile", &[required("localhostProfile", INNER_PATH).even_if_empty().when(is_on_localhost)]),
    ("WindowsSecurityContextOptions", &[
        optional("gmsaCredentialSpecName", DNS_NAME).even_if_empty(),
        optional("runAsUserName", WINDOWS_USER).even_if_empty(),
        forbidden("hostProcess", "is true, but hostNetwork is not", "set hostNetwork: true in the pod spec")
            .when(|options| differs(&options.enclosing("PodSpec")["hostNetwork"], true) && is_in_force(options)),
    ]),
];

const WINDOWS_USER: Form = Text(&Syntax::new(
    "a Windows user",
    |text| {
        text.rsplit('\\')
            .next()
            .is_some_and(|user| !user.is_empty() && !user.contains(|it| "\"/:;|=,+*?<>@[]".contains(it)))
    },
    r"write it as USER or DOMAIN\USER",
));
const DELETION_COST: Form =
    Text(&Syntax::new("a whole number", |text| text.parse::<i32>().is_ok(), r#"write it as "100", in quotes"#));
const APP_ARMOR_PROFILE: Form = Text(&Syntax::new(
    "an AppArmor profile",
    |text| matches!(text, "" | "runtime/default" | "unconfined") || text.starts_with("localhost/"),
    "write runtime/default, unconfined or localhost/NAME",
));

fn check_annotations(annotations: &Cursor<'_>, violations: &mut Violations<'_>) {
    for key in annotations.keys() {
        if key == "controller.kubernetes.io/pod-deletion-cost" {
            DELETION_COST.check(&annotations.field(key), violations);
        } else if let Some(container) = key.strip_prefix("container.apparmor.security.beta.kubernetes.io/") {
            let pod = annotations.parent().and_then(Cursor::parent).map_or(&Value::Null, |template| &template["spec"]);
            check_reference(&annotations.field(key), container, pod, &CONTAINER_LISTS, violations);
            APP_ARMOR_PROFILE.check(&annotations.field(key), violations);
        }
    }
}

fn is_on_localhost(profile: &Cursor<'_>) -> bool {
    profile["type"] == "Localhost"
}

/// Whether a container that these options are for follows them. The pod's own can be overruled by each.
fn is_in_force(options: &Cursor<'_>) -> bool {
    let inherits = |container: &Value| container["securityContext"]["windowsOptions"]["hostProcess"].is_null();
    let containers = options.enclosing("PodSpec")["containers"].as_array();
    options.is_held_by("SecurityContext") || containers.is_some_and(|containers| containers.iter().any(inherits))
}

fn check_host_ports(containers: &Cursor<'_>, violations: &mut Violations<'_>) {
    // In a Pod, though not in a template, the server then fills in each hostPort.
    let takes_all_ports = containers.parent().is_some_and(|pod| pod["hostNetwork"] == true && pod.is_held_by("Pod"));
    let mut seen = HashSet::new();
    for container in containers.elements() {
        for port in container.field("ports").elements() {
            let key = if takes_all_ports && port.number_or("hostPort", 0.0) == Some(0.0) {
                "containerPort"
            } else {
                "hostPort"
            };
            let Some(number) = port[key].as_u64().filter(|number| *number != 0) else { continue };
            let protocol = port.text("protocol").unwrap_or("TCP");
            if !seen.insert(format!("{number}/{protocol}/{}", port.text("hostIP").unwrap_or_default())) {
                let fault = format!("the host's port {number}/{protocol} is used more than once");
                violations.add(Rule::DuplicateKey, &port, fault, "remove or change one of them");
            }
        }
    }
}

/// Reports a name that no element of the pod's `lists` has.
pub(super) fn check_reference(
    place: &Cursor<'_>,
    wanted: &str,
    pod: &Value,
    lists: &[&str],
    violations: &mut Violations<'_>,
) {
    let may_be_it =
        |element: &Value| element["name"] == wanted || is_unresolved(&element["name"]) || is_unresolved(element);
    let may_have_it =
        |list: &Value| is_unresolved(list) || list.as_array().is_some_and(|list| list.iter().any(may_be_it));
    if pod.is_object() && !is_unresolved_text(wanted) && !lists.iter().any(|list| may_have_it(&pod[*list])) {
        let fault = format!("there is no {} among the pod's {}", quoted(wanted), lists.join(" or "));
        violations.invalid(place, Message::new(fault, "add it there, or correct the name"));
    }
}
