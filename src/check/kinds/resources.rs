//! The requests and limits of containers and Pods.

use super::pods::check_reference;
use super::vocabulary::*;
use crate::check::quantity;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("ResourceRequirements", &[
        optional("limits", CONTAINER_AMOUNTS),
        optional("requests", CONTAINER_AMOUNTS),
        optional("limits", POD_AMOUNTS).when(|resources| resources.is_held_by("PodSpec")),
        optional("requests", POD_AMOUNTS).when(|resources| resources.is_held_by("PodSpec")),
        inspect("limits", check_whole_devices),
        unique("claims", &["name"]).when(|resources| resources.field("claims").elements().all(|claim| claim["request"].is_null())),
        inspect("limits", check_huge_pages).when(|resources| resources.is_held_by("Container")),
        inspect("requests", check_not_overcommitted).when(|resources| resources.is_held_by("Container")),
    ]),
    ("ResourceClaim", &[
        required("name", Any).when(is_of_container),
        inspect("name", check_claim_name).when(is_of_container),
    ]),
    ("PodSpec", &[optional("overhead", CONTAINER_AMOUNTS), inspect("resources", check_pod_covers_containers)]),
    ("Overhead", &[optional("podFixed", CONTAINER_AMOUNTS)]),
];

const CONTAINER_AMOUNTS: Form = Map(&CONTAINER_RESOURCE, &Amount);
pub(super) const CONTAINER_RESOURCE: Form = Text(&Syntax::new(
    "a resource of a container",
    |name| is_qualified(name) && (is_standard(name) || (name.contains('/') && !name.starts_with("requests."))),
    "write cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain such as nvidia.com/gpu",
));
const POD_AMOUNTS: Form = Map(
    &Text(&Syntax::new(
        "a resource of a whole Pod",
        |name| matches!(name, "cpu" | "memory") || is_huge_pages(name),
        "move it to a container",
    )),
    &Any,
);

pub(super) fn is_standard(name: &str) -> bool {
    matches!(name, "cpu" | "memory" | "ephemeral-storage") || is_huge_pages(name)
}

/// A device or the like, which is counted and never shared.
pub(super) fn is_extended(name: &str) -> bool {
    name.contains('/') && !name.contains("kubernetes.io/") && !name.starts_with("requests.") && is_qualified(name)
}

/// The kind of the same name has no `name`.
fn is_of_container(claim: &Cursor<'_>) -> bool {
    claim.parent().is_some_and(|list| list.is_held_by("ResourceRequirements"))
}

fn check_claim_name(name: &Cursor<'_>, violations: &mut Violations<'_>) {
    if let Some(wanted) = name.value.as_str() {
        check_reference(name, wanted, name.enclosing("PodSpec"), &["resourceClaims"], violations);
    }
}

fn check_whole_devices(limits: &Cursor<'_>, violations: &mut Violations<'_>) {
    for name in limits.keys().filter(|name| is_extended(name)) {
        check_whole(&limits.field(name), violations);
    }
}

pub(super) fn check_whole(count: &Cursor<'_>, violations: &mut Violations<'_>) {
    if let Some(amount) = count.amount().filter(|amount| quantity::is_multiple(amount, "1") == Some(false)) {
        violations.invalid(count, Message::new(format!("{} is not a whole number", quoted(&amount)), "round it up"));
    }
}

fn check_huge_pages(limits: &Cursor<'_>, violations: &mut Violations<'_>) {
    for (name, size) in limits.keys().filter_map(|name| Some((name, name.strip_prefix("hugepages-")?))) {
        let limit = limits.field(name);
        if let Some(fault) = quantity::fault(size).filter(|_| !is_unresolved_text(size)) {
            violations.invalid(&limit, fault);
        }
        if let Some(amount) = limit.amount().filter(|amount| quantity::is_multiple(amount, size) == Some(false)) {
            let fault = format!("{} is not a whole number of pages", quoted(&amount));
            violations.invalid(&limit, Message::new(fault, format!("write a multiple of {size}")));
        }
        let requests = &limits.enclosing("ResourceRequirements")["requests"];
        let is_absent = |name: &str| limits[name].is_null() && requests[name].is_null();
        if is_absent("cpu") && is_absent("memory") && !is_unresolved(requests) {
            violations.add(Rule::Required, limits, "huge pages need cpu or memory beside them".to_owned(), "add one");
        }
    }
}

fn check_not_overcommitted(requests: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(resources) = requests.parent().filter(|resources| !resources["limits"].is_string()) else { return };
    let limits = resources.field("limits");
    for name in requests.keys().filter(|name| is_extended(name) || is_huge_pages(name)) {
        let (request, limit) = (requests.field(name), limits.field(name));
        let advice = "set the limit alone, and the request follows";
        if limit.value.is_null() && !request.value.is_null() {
            violations.add(Rule::Required, &limit, format!("a request of {name} needs a limit"), advice);
        } else if limit.exceeds(&request) {
            violations.add(Rule::Conflict, &request, format!("the request of {name} differs from its limit"), advice);
        }
    }
}

fn check_pod_covers_containers(whole: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(containers) = whole.parent().map(|pod| pod.field("containers")) else { return };
    for (map, noun) in [("requests", "request"), ("limits", "limit")] {
        let bounds = whole.field(map);
        for container in containers.elements() {
            let resources = container.field("resources");
            let amounts = resources.field(map);
            for name in bounds.keys().filter(|name| amounts.field(name).exceeds(&bounds.field(name))) {
                let fault = format!("the {noun} of {name} is above that of the whole Pod");
                violations.add(Rule::Conflict, &amounts.field(name), fault, "lower it, or raise the Pod's");
            }
        }
    }
}
