//! Names that must be unique in a pod or a Service, and what refers to them. These hold in custom resources too.

use std::collections::HashSet;

use super::vocabulary::*;
use crate::check::{env, pods};
use crate::schema::CONTAINER_LISTS;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("PodSpec", &[
        unique("volumes", &["name"]).even_in_parts(),
        inspect("", check_container_names).even_in_parts(),
        inspect("", pods::check_images).even_in_parts(),
        inspect("", pods::check_mounts).even_in_parts(),
    ]),
    // Two containers may have a port of one name.
    ("Container ServiceSpec", &[unique("ports", &["name"]).even_in_parts()]),
    ("Container", &[
        unique("volumeMounts", &["mountPath"]).even_in_parts(),
        unique("volumeDevices", &["devicePath"]).even_in_parts(),
        inspect("env", env::check_repeats).even_in_parts(),
        inspect("env", env::check_order).even_in_parts(),
        inspect("", pods::check_flags).even_in_parts(),
    ]),
];

/// Init containers and ephemeral ones share their names with the others.
fn check_container_names(pod: &Cursor<'_>, violations: &mut Violations<'_>) {
    let mut seen = HashSet::new();
    let lists = CONTAINER_LISTS.map(|list| pod.field(list));
    for container in lists.iter().flat_map(Cursor::elements) {
        if let Some(name) = container.text("name").filter(|name| !seen.insert(*name)) {
            let fault = format!("the container name {name:?} is used more than once");
            violations.add(Rule::DuplicateKey, &container, fault, "remove or change one of them");
        }
    }
}
