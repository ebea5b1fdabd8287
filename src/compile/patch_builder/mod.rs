//! From what an edit did to a patch with which stock kustomize does the same, now and after the base has moved.
//!
//! Today's result is not enough to go by. A field that the author set to the value that it had must stay set, and a
//! list of which they edited one word must not come back whole. So the patch is made from [`Intent`] as well.

mod by_key;
mod lists;
mod operations;
mod stated;
#[cfg(test)]
mod tests;

use serde_json::Value;

use self::operations::Guards;
pub(crate) use self::stated::Intent;
use crate::kustomize::stock;
use crate::schema::Schema;

/// One resource before and after an edit. Both have `metadata.annotations`, as it has while kustomize patches it.
pub(crate) struct Change {
    pub(crate) before: Value,
    pub(crate) after: Value,
    /// The steps to each field that the edit looked into, and found right already.
    pub(crate) found_right: Vec<Vec<String>>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum StockPatch {
    /// A strategic patch, without the resource's identity.
    ByKey(Value),
    /// A JSON Patch.
    Operations(Vec<Value>),
}

/// The patches that each make all of the changes, the safest first.
pub(crate) fn patches<'a>(
    changes: &'a [&'a Change],
    intent: &'a Intent,
    schema: Schema<'a>,
) -> impl Iterator<Item = StockPatch> + 'a {
    let (sturdy, delicate) = match by_key::patch(changes, intent, schema) {
        Some(found) if found.is_delicate => (None, Some(StockPatch::ByKey(found.patch))),
        found => (found.map(|found| StockPatch::ByKey(found.patch)), None),
    };
    let by_index = move |guards| {
        changes.iter().map(move |change| StockPatch::Operations(operations::between(change, intent, schema, guards)))
    };
    let all = sturdy.into_iter().chain(by_index(Guards::Whole)).chain(delicate).chain(by_index(Guards::Touched));
    all.filter(move |patch| changes.iter().all(|change| patch.makes(change, schema)))
}

impl StockPatch {
    fn makes(&self, change: &Change, schema: Schema<'_>) -> bool {
        let result = match self {
            Self::ByKey(patch) => stock::merge(&change.before, patch, schema),
            Self::Operations(operations) => stock::apply_operations(&change.before, operations),
        };
        result.as_ref() == Some(&change.after)
    }

    /// The values that it sets or tests for.
    pub(crate) fn values(&self) -> Vec<&Value> {
        match self {
            Self::ByKey(patch) => vec![patch],
            Self::Operations(operations) => operations.iter().filter_map(|operation| operation.get("value")).collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Self::ByKey(patch) => patch.as_object().is_some_and(|fields| fields.is_empty()),
            Self::Operations(operations) => operations.is_empty(),
        }
    }
}
