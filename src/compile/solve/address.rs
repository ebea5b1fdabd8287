//! The ways in which a built-in transformer can name a resource.

use serde_json::{Map, Value, json};

use super::entry::{EntryTarget, escaped};
use crate::krm::{Identity, NO_NAMESPACE, Resource, ResourceId, Resources};

/// One of a resource's identities, or a part of it. A part that is empty matches anything.
#[derive(Clone, PartialEq)]
pub(super) struct Address {
    identity: Identity,
    /// The selectors of the entry's own target.
    selectors: Map<String, Value>,
}

impl Address {
    pub(super) fn of(identity: Identity) -> Self {
        Self { identity, selectors: Map::new() }
    }

    /// The address that an entry's target is, if that is a kind and a name.
    pub(super) fn named_by(target: &EntryTarget) -> Option<Self> {
        let namespace = target.selects.get("namespace").map_or(Some(String::new()), |_| target.literal("namespace"))?;
        let (kind, name) = (target.literal("kind")?, target.literal("name")?);
        target.is_one_name().then(|| Self::of(Identity { kind, name, namespace, ..Identity::default() }))
    }

    /// The entry's own name for the resource, and then the plainest. A resource's first name comes before its current one,
    /// since a target goes on matching that whatever prefix or namespace a base gives it later.
    pub(super) fn all_of(resource: &Resource, target: &EntryTarget) -> Vec<Self> {
        let written = |key: &str| Some((key.to_owned(), target.selects.get(key)?.clone()));
        let selectors: Map<_, _> = ["labelSelector", "annotationSelector"].into_iter().filter_map(written).collect();
        let current = resource.identity();
        let mut all = Vec::from_iter(Self::named_by(target));
        for selectors in [Map::new(), selectors] {
            for api_version in ["", &current.api_version] {
                for had in resource.first_and_current() {
                    for namespace in [own_namespace(had), "", had.effective_namespace()] {
                        let (api_version, name, namespace) = (api_version.into(), had.name.clone(), namespace.into());
                        let identity = Identity { api_version, name, namespace, ..current.clone() };
                        let address = Self { identity, selectors: selectors.clone() };
                        if address.identity.namespace != NO_NAMESPACE && !all.contains(&address) {
                            all.push(address);
                        }
                    }
                }
            }
        }
        all
    }

    /// As a PatchTransformer's `target`, whose texts are regular expressions.
    pub(super) fn target(&self) -> Value {
        let mut target: Map<_, _> = self.parts().map(|(key, text)| (key.to_owned(), escaped(text).into())).collect();
        if !self.identity.api_version.is_empty() && self.identity.group().is_empty() {
            target.shift_insert(0, "group".to_owned(), "^$".into());
        }
        target.extend(self.selectors.clone());
        target.into()
    }

    /// As a replacement's `source`, whose texts are literal.
    pub(super) fn source(&self) -> Value {
        self.parts().collect()
    }

    fn parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let Identity { kind, name, namespace, .. } = &self.identity;
        let (group, version) = (self.identity.group(), self.identity.version());
        let parts = [("group", group), ("version", version), ("kind", kind), ("name", name), ("namespace", namespace)];
        parts.into_iter().filter(|(_, text)| !text.is_empty())
    }

    /// The start of a strategic patch. Without a target, that says which resource it is for.
    pub(super) fn heading(&self, api_version: &str) -> Value {
        let Identity { kind, name, namespace, .. } = &self.identity;
        let mut heading = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
        if !namespace.is_empty() {
            heading["metadata"]["namespace"] = namespace.as_str().into();
        }
        heading
    }

    /// Whether a replacement's `select` finds by `source` what a target does. It is a pattern in some releases only.
    pub(super) fn can_be_selected(&self) -> bool {
        !self.has_selectors() && self.parts().all(|(_, text)| escaped(text).replace(r"\.", ".") == text)
    }

    /// The resources that a replacement's source finds, by any identity that they have had.
    pub(super) fn found_as_source(&self, resources: &Resources) -> Vec<ResourceId> {
        let Identity { api_version, namespace, .. } = &self.identity;
        let group = self.identity.group();
        self.found(resources, |had| {
            (namespace.is_empty() || had.namespace == *namespace)
                && (group.is_empty() || had.group() == group)
                && (api_version.is_empty() || had.version() == self.identity.version())
        })
    }

    /// The resources that a strategic patch without a target finds, likewise.
    pub(super) fn found_by_heading(&self, api_version: &str, resources: &Resources) -> Vec<ResourceId> {
        let wanted = Identity { api_version: api_version.to_owned(), ..self.identity.clone() };
        self.found(resources, |had| {
            had.api_version == api_version && had.effective_namespace() == wanted.effective_namespace()
        })
    }

    fn found(&self, resources: &Resources, fits: impl Fn(&Identity) -> bool) -> Vec<ResourceId> {
        let is_named = |had: &Identity| had.name == self.identity.name && had.kind == self.identity.kind && fits(had);
        resources.iter().filter(|(_, resource)| resource.identities().any(is_named)).map(|(id, _)| id).collect()
    }

    pub(super) fn has_selectors(&self) -> bool {
        !self.selectors.is_empty()
    }
}

/// A strategic patch of these fields, under a heading.
pub(super) fn under(mut heading: Value, fields: &Value) -> Value {
    for (key, value) in fields.as_object().into_iter().flatten() {
        match (&mut heading[key], value) {
            (Value::Object(metadata), Value::Object(more)) => metadata.extend(more.clone()),
            (place, _) => place.clone_from(value),
        }
    }
    heading
}

/// kustomize notes an absent namespace as `default` or by a word of its own.
fn own_namespace(identity: &Identity) -> &str {
    match identity.namespace.as_str() {
        "default" | NO_NAMESPACE => "",
        namespace => namespace,
    }
}
