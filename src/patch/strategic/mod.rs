//! Kubernetes' strategic merge, with the rules that make it do what a patch's author meant.

mod by_identity;
mod directives;
mod every_container;
mod exclusive;
mod field_mask;
#[cfg(any(test, fuzzing))]
pub(crate) mod invariants;
mod keyed;
mod lists;
mod losses;
mod maps;
mod matching;
mod merged_list;
mod near_miss;
mod order;
mod replaced;
mod slips;
mod unkeyed;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use self::directives::ListPatch;
pub(crate) use self::directives::{
    DELETE_FROM_LIST, PATCH_DIRECTIVE, SET_ELEMENT_ORDER, deletes_itself, directed_list, looks_like_directive,
    refuse_directives,
};
pub(crate) use self::field_mask::field_mask_of;
pub(crate) use self::near_miss::{advise_on_merge_patch, refuse_misspelt_key};
pub(crate) use self::replaced::{is_still_lost, refuse_losses};
pub(crate) use self::slips::refuse_slips;
use crate::diagnostics::{Remarks, Rule};
use crate::schema::Schema;

/// Where the elements of a merged list end up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Order {
    /// Existing elements stay put. A new one goes last, or before the next existing one that the patch lists.
    #[default]
    Keep,
    /// The patch's elements, then the base's others.
    Kustomize,
    /// As `kubectl patch` and kubeadm order them.
    Kubectl,
}

/// What a patch does to a list that has no merge key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ListMode {
    /// The patch's list is taken as written if it loses nothing, and is refused otherwise.
    #[default]
    Refuse,
    /// An entry changes the base's entry with its identity, or is added. The base's others stay.
    Merge,
    /// The patch's list replaces the base's, as in kustomize.
    Replace,
}

/// What a patch does to a container's `command` and `args`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ArgsMode {
    /// The patch's list replaces the base's.
    Replace,
    /// The patch's flags are set by name, and the base's others stay.
    Merge,
}

/// What becomes of a container that a patch names and the resource lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum MissingContainer {
    /// It is added.
    Add,
    /// The rest of the patch applies without it.
    Skip,
    /// The patch is refused.
    Refuse,
}

/// A strategic merge, with the options of a patch's entry.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Merge {
    pub(crate) order: Order,
    pub(crate) lists: ListMode,
    /// Without it, command lines follow `lists`.
    pub(crate) args: Option<ArgsMode>,
    /// Without it, a container is added unless it looks like a misspelling of one that is there.
    pub(crate) missing_container: Option<MissingContainer>,
}

impl Merge {
    pub(crate) fn apply(self, base: &mut Value, patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) {
        let earlier = remarks.0.len();
        if self.value(base, patch, schema, remarks) == MergeOutcome::Remove {
            remarks
                .error(Rule::InvalidDirective, "the patch deletes the whole document")
                .help("remove the field or file that holds it instead");
        }
        remarks.0[earlier..].iter_mut().for_each(|remark| replaced::offer_merge_keys(remark, schema));
    }

    /// For the content of a `$patch: replace`, which is stated in full and so misses nothing.
    fn replacing(self) -> Self {
        Self { missing_container: Some(MissingContainer::Add), ..self }
    }

    /// Merges into `base`, which is null where the base has nothing, and stays so if the patch creates nothing.
    fn value(self, base: &mut Value, patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) -> MergeOutcome {
        match patch {
            Value::Null => return MergeOutcome::Remove,
            Value::Object(patch) => return self.map(base, patch, schema, remarks),
            Value::Array(elements) => {
                self.list(base, ListPatch { name: "", elements, wanted_order: None }, schema, remarks);
            }
            scalar => *base = scalar.clone(),
        }
        MergeOutcome::Keep
    }
}

/// Whether a field or element is still there after the patch has merged into it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MergeOutcome {
    Keep,
    Remove,
}
