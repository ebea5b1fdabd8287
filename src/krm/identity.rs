//! What tells one resource from another.

use std::fmt;

use serde_json::Value;

use super::Document;
use crate::diagnostics::ResourceRef;
use crate::schema::{is_cluster_scoped, split_api_version};
use crate::value::scalar_text;

/// kustomize's word for the namespace of a cluster-scoped resource.
pub(crate) const NO_NAMESPACE: &str = "_non_namespaceable_";

/// The length of the hash that kustomize appends to a generated name.
const HASH_LENGTH: usize = 10;

/// Its digits are hexadecimal, with letters in the place of those that could spell a word.
const HASH_DIGITS: &str = "2456789bcdfghkmt";

/// A part that the resource lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Identity {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    pub(crate) namespace: String,
    /// There is no `metadata.name`, and `name` is the object's `generateName` or its top-level `name`.
    pub(crate) has_stand_in_name: bool,
}

impl Identity {
    /// The paths of the parts.
    pub(crate) const FIELDS: [&[&str]; 4] =
        [&["apiVersion"], &["kind"], &["metadata", "name"], &["metadata", "namespace"]];

    fn read<'a>(text: impl Fn(&[&str]) -> Option<String>, mut metadata_keys: impl Iterator<Item = &'a str>) -> Self {
        let [api_version, kind, name, namespace] = Self::FIELDS.map(|keys| text(keys).unwrap_or_default());
        if !name.is_empty() {
            return Self { api_version, kind, name, namespace, has_stand_in_name: false };
        }
        // An orchestrator adds its annotations to an object that has no metadata of its own.
        let lacks_metadata = metadata_keys.all(|key| key == "annotations");
        let stand_in = text(&["metadata", "generateName"]).or_else(|| text(&["name"]).filter(|_| lacks_metadata));
        let name = stand_in.unwrap_or_default();
        Self { api_version, kind, has_stand_in_name: !name.is_empty(), name, namespace }
    }

    pub(crate) fn of_document(document: &Document) -> Self {
        // Lazily, as nearly every object has a name.
        let metadata = std::iter::once_with(|| document.node().get("metadata")).flatten();
        let keys = metadata.flat_map(|metadata| metadata.entries()).map(|(key, _)| key);
        Self::read(|keys| document.text(keys).map(str::to_owned), keys)
    }

    pub(crate) fn of_value(value: &Value) -> Self {
        let keys = value["metadata"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        Self::read(|keys| scalar_text(keys.iter().fold(value, |value, key| &value[key])), keys)
    }

    /// Whether the object has a `metadata.name`.
    pub(crate) fn has_own_name(&self) -> bool {
        !self.name.is_empty() && !self.has_stand_in_name
    }

    /// `None` unless the name ends in what looks like a generator's hash.
    pub(crate) fn without_hash(&self) -> Option<Self> {
        let (stem, hash) = self.name.rsplit_once('-')?;
        let is_hash = hash.len() == HASH_LENGTH && hash.chars().all(|digit| HASH_DIGITS.contains(digit));
        is_hash.then(|| Self { name: stem.to_owned(), ..self.clone() })
    }

    pub(crate) fn group(&self) -> &str {
        split_api_version(&self.api_version).0
    }

    pub(crate) fn version(&self) -> &str {
        split_api_version(&self.api_version).1
    }

    /// The namespace as kustomize compares it.
    pub(crate) fn effective_namespace(&self) -> &str {
        match self.namespace.as_str() {
            _ if is_cluster_scoped(self.group(), &self.kind) => NO_NAMESPACE,
            "" => "default",
            namespace => namespace,
        }
    }

    /// What two items may not share. An object without a name of its own has no such thing.
    pub(crate) fn key(&self) -> Option<[&str; 4]> {
        self.has_own_name().then(|| self.parts())
    }

    pub(crate) fn parts(&self) -> [&str; 4] {
        [&self.api_version, &self.kind, &self.name, self.effective_namespace()]
    }
}

impl From<&Identity> for ResourceRef {
    fn from(identity: &Identity) -> Self {
        let Identity { api_version, kind, name, namespace, .. } = identity.clone();
        Self { is_secret: kind == "Secret", api_version, kind, name, namespace, file: None }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ResourceRef::from(self).fmt(f)
    }
}
