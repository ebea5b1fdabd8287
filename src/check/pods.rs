//! `missing-image`, `dangling-mount` and `repeated-flag`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::cursor::Cursor;
use super::overlays::is_complete;
use super::violations::Violations;
use crate::diagnostics::Rule;
use crate::flags::repeated_single_value_flags;
use crate::schema::CONTAINER_LISTS;
use crate::schema::placeholders::is_unresolved;

pub(super) fn check_images(pod: &Cursor<'_>, violations: &mut Violations<'_>) {
    if !is_complete(pod) {
        return;
    }
    let lists = CONTAINER_LISTS.map(|list| pod.field(list));
    let containers = || lists.iter().flat_map(Cursor::elements);
    // A bare directive, or an image of the wrong type, has a rule of its own.
    let lacks_image = |container: &Cursor<'_>| {
        container.value.is_object()
            && container["$patch"].is_null()
            && (container["image"].is_null() || container["image"] == "")
    };
    for container in containers().filter(lacks_image) {
        let name = container.text("name").unwrap_or_default();
        let others = containers().filter(|other| !lacks_image(other)).filter_map(|other| other.text("name"));
        let advice = match violations.nearest_name(name, others) {
            Some(meant) => format!("set image, or correct the name if a patch meant the container {meant:?}"),
            None => "set image, or correct the name if a patch meant another container".to_owned(),
        };
        violations.add(Rule::MissingImage, &container, format!("the container {name:?} has no image"), &advice);
    }
}

pub(super) fn check_mounts(pod: &Cursor<'_>, violations: &mut Violations<'_>) {
    if !is_complete(pod) {
        return;
    }
    let volumes = pod.field("volumes");
    let names: BTreeSet<&str> = volumes.elements().filter_map(|volume| volume.text("name")).collect();
    let claims = &pod.resource()["spec"]["volumeClaimTemplates"];
    if may_name_anything(volumes.value, &["name"]) || may_name_anything(claims, &["metadata", "name"]) {
        return;
    }
    let lists = CONTAINER_LISTS.map(|list| pod.field(list));
    for container in lists.iter().flat_map(Cursor::elements) {
        let uses = ["volumeMounts", "volumeDevices"].map(|list| container.field(list));
        for mount in uses.iter().flat_map(Cursor::elements) {
            let Some(name) = mount.known("name") else { continue };
            if names.contains(name) || violations.has_claim_template(name) {
                continue;
            }
            let advice = match violations.nearest_name(name, names.iter().copied()) {
                Some(meant) => format!("add it to volumes, or did you mean {meant:?}?"),
                None => "add it to volumes, or remove the mount".to_owned(),
            };
            violations.add(Rule::DanglingMount, &mount, format!("there is no volume named {name:?}"), &advice);
        }
    }
}

/// Whether a placeholder stands for a list, or for the name that `keys` lead to in one of its elements.
fn may_name_anything(value: &Value, keys: &[&str]) -> bool {
    match (value, keys) {
        (Value::Array(list), _) => list.iter().any(|element| may_name_anything(element, keys)),
        (Value::Object(_), [key, rest @ ..]) => may_name_anything(&value[key], rest),
        _ => is_unresolved(value),
    }
}

pub(super) fn check_flags(container: &Cursor<'_>, violations: &mut Violations<'_>) {
    for flag in container.value.as_object().map(repeated_single_value_flags).unwrap_or_default() {
        let fault = format!("{flag} takes one value but is given more than once, and only the last counts");
        violations.add(Rule::RepeatedFlag, container, fault, "keep one, as `set` in an Args edit does");
    }
}
