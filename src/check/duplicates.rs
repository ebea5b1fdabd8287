//! `duplicate-key` and `duplicate-env`: list elements that must differ in a key.

use std::collections::HashSet;

use super::place::Place;
use super::violations::Violations;
use crate::diagnostics::Rule;
use crate::schema::CONTAINER_LISTS;

pub(super) struct UniqueKey {
    /// The built-in type that has the lists.
    pub(super) owner: &'static str,
    /// The key is unique across all of these.
    lists: &'static [&'static str],
    key: &'static str,
    noun: &'static str,
    rule: Rule,
    advice: &'static str,
}

const fn unique(
    owner: &'static str,
    lists: &'static [&'static str],
    key: &'static str,
    noun: &'static str,
) -> UniqueKey {
    UniqueKey { owner, lists, key, noun, rule: Rule::DuplicateKey, advice: "remove or change one of them" }
}

pub(super) static UNIQUE_KEYS: &[UniqueKey] = &[
    unique("PodSpec", &["volumes"], "name", "volume name"),
    unique("PodSpec", &CONTAINER_LISTS, "name", "container name"),
    // Two containers may have a port of one name.
    unique("Container", &["ports"], "name", "port name"),
    unique("Container", &["volumeMounts"], "mountPath", "mount path"),
    unique("Container", &["volumeDevices"], "devicePath", "device path"),
    unique("ServiceSpec", &["ports"], "name", "port name"),
    UniqueKey {
        rule: Rule::DuplicateEnv,
        advice: "the last one wins, so remove the others",
        ..unique("Container", &["env"], "name", "variable name")
    },
];

impl UniqueKey {
    /// Calls `visit` with each element whose key an earlier element has, and with that key.
    pub(super) fn for_each_repeat(&self, owner: &Place<'_>, mut visit: impl FnMut(&Place<'_>, &str)) {
        let mut seen = HashSet::new();
        let lists: Vec<Place<'_>> = self.lists.iter().map(|list| owner.field(list)).collect();
        for element in lists.iter().flat_map(Place::elements) {
            if let Some(key) = element.text(self.key).filter(|key| !seen.insert(*key)) {
                visit(&element, key);
            }
        }
    }

    pub(super) fn check(&self, owner: &Place<'_>, violations: &mut Violations<'_>) {
        self.for_each_repeat(owner, |element, key| {
            violations.add(
                self.rule,
                element,
                format!("the {} {key:?} is used more than once", self.noun),
                self.advice,
            );
        });
    }
}
