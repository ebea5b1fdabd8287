//! The difference between two of kustomize's builds, resource by resource.

use std::collections::{BTreeMap, BTreeSet};

use super::build::parse_output;
use crate::diagnostics::Finding;
use crate::krm::Identity;

/// The length of the hash that kustomize appends to a generated name.
const HASH_LENGTH: usize = 10;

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
        pair_rehashed(&old, &mut new);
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

/// Gives each generated resource its old key, since the hash in its name changes with its content.
fn pair_rehashed<'a>(old: &ByName<'a>, new: &mut ByName<'a>) {
    let (gone, come) = (unpaired_by_stem(old, new), unpaired_by_stem(new, old));
    for (stem, old_key) in gone {
        if let Some(resource) = come.get(&stem).and_then(|new_key| new.remove(new_key)) {
            new.insert(old_key, resource);
        }
    }
}

/// The keys of the resources that have a hash and that `other` lacks, looked up by their keys without the hash.
fn unpaired_by_stem(build: &ByName<'_>, other: &ByName<'_>) -> BTreeMap<Key, Key> {
    let unpaired = build.iter().filter(|(key, _)| !other.contains_key(key));
    unpaired.filter_map(|(key, resource)| Some((unhashed(&resource.identity)?, key.clone()))).collect()
}

fn unhashed(identity: &Identity) -> Option<Key> {
    let (stem, hash) = identity.name.rsplit_once('-')?;
    (hash.len() == HASH_LENGTH).then(|| key(&Identity { name: stem.to_owned(), ..identity.clone() }))
}
