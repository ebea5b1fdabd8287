//! The difference between two of kustomize's builds, resource by resource.

use std::collections::{BTreeMap, BTreeSet};

use super::build::parse_output;
use crate::diagnostics::Finding;
use crate::krm::Identity;

/// A resource's name and then its apiVersion.
type Key = (String, String);

type ByName<'a> = BTreeMap<Key, Resource<'a>>;

struct Resource<'a> {
    identity: Identity,
    text: &'a str,
}

pub(crate) enum Comparison {
    /// The two outputs are the same byte for byte.
    Identical,
    /// The same resources, in another order.
    Reordered,
    Different(Vec<Difference>),
}

/// One resource's two texts. One is empty if that build lacks it. They may be a Secret's.
pub(crate) struct Difference {
    pub(crate) name: String,
    pub(crate) before: String,
    pub(crate) after: String,
}

impl Comparison {
    /// kustomize sorts keys and spells each value one way, so resources that are equal as data have equal texts.
    pub(crate) fn between(before: &str, after: &str) -> Result<Self, Finding> {
        if before == after {
            return Ok(Self::Identical);
        }
        let (old, mut new) = (resources(before)?, resources(after)?);
        pair_loosely(&old, &mut new, key_without_hash);
        pair_loosely(&old, &mut new, key_without_version);
        let mut differences = Vec::new();
        for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let [before, after] = [&old, &new].map(|build| build.get(key).map_or("", |resource| resource.text));
            if before != after {
                differences.push(Difference { name: key.0.clone(), before: before.into(), after: after.into() });
            }
        }
        Ok(if differences.is_empty() { Self::Reordered } else { Self::Different(differences) })
    }
}

fn key(identity: &Identity) -> Key {
    (identity.to_string(), identity.api_version.clone())
}

/// kustomize indents every string that has several lines, so `---` at the start of one is always a separator.
fn resources(build: &str) -> Result<ByName<'_>, Finding> {
    let mut found = ByName::new();
    for text in build.split_inclusive("\n---\n") {
        let text = if text.ends_with("\n---\n") { text.strip_suffix("---\n").unwrap_or(text) } else { text };
        for document in parse_output(text)?.documents() {
            let identity = Identity::of_document(&document);
            found.insert(key(&identity), Resource { identity, text });
        }
    }
    Ok(found)
}

/// Gives a new resource the key of an old one that is otherwise without a counterpart, if both have the same `loose` key.
fn pair_loosely<'a>(old: &ByName<'a>, new: &mut ByName<'a>, loose: fn(&Identity) -> Option<Key>) {
    let unpaired = |build: &ByName<'_>, other: &ByName<'_>| -> BTreeMap<Key, Key> {
        let unpaired = build.iter().filter(|(key, _)| !other.contains_key(key));
        unpaired.filter_map(|(key, resource)| Some((loose(&resource.identity)?, key.clone()))).collect()
    };
    let (gone, come) = (unpaired(old, new), unpaired(new, old));
    for (loose_key, old_key) in gone {
        if let Some(resource) = come.get(&loose_key).and_then(|new_key| new.remove(new_key)) {
            new.insert(old_key, resource);
        }
    }
}

/// The hash in a generated resource's name changes with its content.
fn key_without_hash(identity: &Identity) -> Option<Key> {
    Some(key(&identity.without_hash()?))
}

/// To the API server, all versions of a group have the same resources.
fn key_without_version(identity: &Identity) -> Option<Key> {
    Some((identity.to_string(), identity.group().to_owned()))
}
