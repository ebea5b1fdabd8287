//! The Patch config, as it is written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::json::MissingPath;
use super::strategic::{ArgsMode, ListMode, Merge, MissingContainer, Order};
use crate::diagnostics::{Policy, RuleSet};
use crate::formats::Format;
use crate::function::OneOfSpec;
use crate::krm::TargetSpec;

/// Applies strategic, merge and JSON patches to resources.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct PatchConfig {
    /// Defaults for every entry.
    pub(super) options: Option<Options>,
    /// Files of CRDs or OpenAPI v2 definitions. CRDs among the resources are read without being named.
    pub(super) schemas: Option<Vec<String>>,
    /// The keys by which lists of custom resources merge.
    pub(super) merge_keys: Option<Vec<MergeKeys>>,
    /// Fields of custom resources of which only one may be set.
    pub(super) one_of: Option<Vec<OneOfSpec>>,
    /// The patches, applied in order.
    pub(super) patches: Vec<PatchSpec>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MergeKeys {
    pub(super) kind: String,
    /// A JSON Pointer to the list, with `*` for each element of a list on the way.
    pub(super) path: String,
    /// The fields that identify an element, which needs at least one of them. A nested one is written `from.id`.
    pub(super) keys: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PatchSpec {
    /// The patch file. Give this or `patch`.
    pub(super) path: Option<String>,
    /// The patch's text. Give this or `path`.
    pub(super) patch: Option<String>,
    /// Without one, each document of the patch names its own resource.
    pub(super) target: Option<TargetSpec>,
    /// Without one, a list is a JSON Patch and a map is a strategic patch.
    #[serde(rename = "type")]
    pub(super) patch_type: Option<EntryType>,
    /// A JSON Pointer to a string field. The patch then applies to the text inside it.
    pub(super) embedded: Option<String>,
    /// The format of the embedded text. Without one, the key's extension decides, else it is YAML or JSON.
    pub(super) format: Option<Format>,
    pub(super) options: Option<Options>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum EntryType {
    /// Kubernetes' strategic merge patch.
    Strategic,
    /// JSON Merge Patch, RFC 7386.
    Merge,
    /// JSON Patch, RFC 6902.
    Json,
    /// A list of `{old, new}`, for embedded text of any format.
    Text,
}

impl EntryType {
    pub(super) fn of_values(self) -> Option<PatchType> {
        match self {
            Self::Strategic => Some(PatchType::Strategic),
            Self::Merge => Some(PatchType::Merge),
            Self::Json => Some(PatchType::Json),
            Self::Text => None,
        }
    }
}

/// The types of patch that apply to values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PatchType {
    Strategic,
    Merge,
    Json,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Options {
    /// What a patch does to a list that has no merge key.
    pub(crate) lists: Option<ListMode>,
    /// What a strategic patch does to `command` and `args`. Without it, they follow `lists`.
    pub(crate) args: Option<ArgsMode>,
    /// Where the elements of a merged list go.
    pub(crate) order: Option<Order>,
    /// Lets a JSON Patch's `add` make the maps and lists on its way.
    pub(crate) create_parents: Option<bool>,
    /// What a strategic patch does with a container that the resource lacks.
    pub(crate) missing_container: Option<MissingContainer>,
    /// What a JSON Patch does with an operation whose path is absent.
    pub(crate) missing_path: Option<MissingPath>,
    /// Lets an entry match no resource.
    pub(crate) allow_no_target_match: Option<bool>,
    /// The exact number of resources that an entry must match.
    pub(crate) expect_matches: Option<usize>,
    /// Lets a strategic or merge patch with a target rename it.
    pub(crate) allow_name_change: Option<bool>,
    /// Lets a strategic or merge patch with a target change its kind, and with that its apiVersion.
    pub(crate) allow_kind_change: Option<bool>,
    /// The rules to turn off: their warnings and advice, and their errors about the result.
    pub(crate) skip: Option<RuleSet>,
}

impl Options {
    pub(crate) fn or(self, defaults: Self) -> Self {
        Self {
            lists: self.lists.or(defaults.lists),
            args: self.args.or(defaults.args),
            order: self.order.or(defaults.order),
            create_parents: self.create_parents.or(defaults.create_parents),
            missing_container: self.missing_container.or(defaults.missing_container),
            missing_path: self.missing_path.or(defaults.missing_path),
            allow_no_target_match: self.allow_no_target_match.or(defaults.allow_no_target_match),
            expect_matches: self.expect_matches.or(defaults.expect_matches),
            allow_name_change: self.allow_name_change.or(defaults.allow_name_change),
            allow_kind_change: self.allow_kind_change.or(defaults.allow_kind_change),
            skip: self.skip.or(defaults.skip),
        }
    }

    pub(super) fn merge(self) -> Merge {
        Merge {
            order: self.order.unwrap_or_default(),
            lists: self.lists.unwrap_or_default(),
            args: self.args,
            missing_container: self.missing_container,
        }
    }

    pub(crate) fn policy(self) -> Policy {
        Policy::skipping(self.skip)
    }
}
