//! The names of the `$` keys by which a strategic patch says how to merge.

pub(crate) const PATCH_DIRECTIVE: &str = "$patch";
pub(crate) const RETAIN_KEYS: &str = "$retainKeys";
pub(crate) const SET_ELEMENT_ORDER: &str = "$setElementOrder/";
pub(crate) const DELETE_FROM_LIST: &str = "$deleteFromPrimitiveList/";

/// The list that a key such as `$setElementOrder/env` is about.
pub(crate) fn directed_list(key: &str) -> Option<&str> {
    key.strip_prefix(SET_ELEMENT_ORDER).or_else(|| key.strip_prefix(DELETE_FROM_LIST))
}

pub(crate) fn is_known_directive(key: &str) -> bool {
    key == PATCH_DIRECTIVE || key == RETAIN_KEYS || directed_list(key).is_some_and(|list| !list.is_empty())
}
