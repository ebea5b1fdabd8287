//! Looks up keys as kustomize does, ignoring case.

use crate::krm::Document;

/// The value of a key in any case, unless it is null.
pub(crate) fn field(map: &Document, key: &str) -> Option<Document> {
    map.get(spellings(map, key).last()?).filter(|value| !value.node().is_null())
}

/// The map's keys that kustomize takes for `key`. It heeds the last.
pub(crate) fn spellings<'a>(map: &'a Document, key: &'a str) -> impl Iterator<Item = &'a str> {
    map.node().entries().map(|(spelled, _)| spelled).filter(move |spelled| spelled.eq_ignore_ascii_case(key))
}
