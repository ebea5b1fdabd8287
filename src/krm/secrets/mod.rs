//! Keeps a Secret's values out of everything that is shown to people.

mod masked;
mod values;

pub(crate) use self::masked::{masked_texts, may_be_among};
pub(crate) use self::values::withhold_in;
use super::{Document, Identity, Resource};
use crate::diagnostics::{Finding, Remark};
use crate::value::{FieldPath, Segment};
pub(crate) use crate::yaml::WITHHELD;

const PUBLIC_METADATA: [&str; 13] = [
    "name",
    "generateName",
    "namespace",
    "labels",
    "finalizers",
    "ownerReferences",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
];

/// `kubectl apply` and other tools copy the whole Secret into an annotation with such a word in its name.
const COPY_WORDS: [&str; 2] = ["applied", "original"];

pub(crate) fn is_secret(identity: &Identity) -> bool {
    identity.kind == "Secret"
}

/// A change of kind makes no value public.
pub(crate) fn was_ever_secret(resource: &Resource) -> bool {
    resource.identities().any(is_secret)
}

/// Whether the value at a path of a Secret may be shown. Only known-harmless places may, so that a misspelt
/// `stringdata` is hidden too.
pub(crate) fn is_public(path: &FieldPath) -> bool {
    let key = |position: usize| match path.0.get(position) {
        Some(Segment::Key(key)) => Some(key.as_str()),
        _ => None,
    };
    match (key(0), key(1), key(2)) {
        (Some("apiVersion" | "kind" | "type" | "immutable"), None, _) => true,
        (Some("metadata"), Some("annotations"), annotation) => {
            annotation.is_some_and(|name| !COPY_WORDS.iter().any(|word| name.contains(word)))
        }
        (Some("metadata"), Some(field), _) => PUBLIC_METADATA.contains(&field),
        _ => false,
    }
}

/// Whether the keys of the map at this place may be shown, whatever their values.
fn has_public_keys(path: &[Segment]) -> bool {
    match path {
        [] => true,
        [Segment::Key(field)] => {
            ["metadata", "data", "stringData"].iter().any(|known| field.eq_ignore_ascii_case(known))
        }
        [Segment::Key(field), Segment::Key(inner)] => field == "metadata" && inner == "annotations",
        _ => false,
    }
}

impl Document {
    /// As `locate`, for a remark on a resource that this document edits, or is.
    pub(crate) fn locate_about(&self, remark: Remark, resource: &Resource) -> Finding {
        let location = self.location_of_remark(&remark);
        Finding::from(withhold(remark, resource)).at(location).about(resource)
    }
}

/// A remark on a resource, without what it tells of a Secret's values. The path is cut off where it enters one, as
/// an embedded document's keys and names are secret too.
fn withhold(mut remark: Remark, resource: &Resource) -> Remark {
    if was_ever_secret(resource) && !is_public(&remark.path) {
        let depth = remark.path.0.len();
        let shown = (0..depth).find(|&steps| !has_public_keys(&remark.path.0[..steps]));
        remark.path.0.truncate(shown.unwrap_or(depth));
        remark.quote = None;
        remark.message.remove_label();
    }
    remark
}
