//! The Args config, as it is written.

use schemars::JsonSchema;
use serde::Deserialize;

use super::flag_entries::FlagEntry;
use crate::diagnostics::RuleSet;
use crate::flags::{Program, Spelling};
use crate::krm::TargetSpec;

/// Edits command-line flags by name, in containers, in kubeadm's configs, and at any path.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ArgsConfig {
    /// The edits, applied in order.
    pub(super) edits: Vec<EditSpec>,
}

/// The operations apply in this order: remove, removeItems, set, prepend, add, addItems.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct EditSpec {
    pub(super) target: TargetSpec,
    /// A container or init container, or `*` for each of `containers`. Optional where there is only one.
    pub(super) container: Option<String>,
    /// In place of `container`: whose `extraArgs` to edit in a config of kubeadm's or Cluster API's.
    pub(super) component: Option<Program>,
    /// In place of `container`: a JSON Pointer to a list of words, a list of `{name, value}`, or a map of name to value.
    pub(super) path: Option<String>,
    /// Edits the flags inside this environment variable, such as `JAVA_OPTS`, and creates it if it is absent.
    pub(super) env: Option<String>,
    /// The word that new flags go before, such as a subcommand or a script.
    pub(super) before: Option<String>,
    /// How a new flag is written. Without it, as the program needs or else as the edit has it.
    pub(super) spelling: Option<Spelling>,
    /// Flags of which each occurrence holds one `key=value`. An operation then acts on its own keys alone.
    pub(super) keyed: Option<Vec<FlagEntry>>,
    /// Flags that take no value, where `--verbose word` would be ambiguous.
    pub(super) switches: Option<Vec<FlagEntry>>,
    /// Removes every occurrence of `--a`, or those of `--a=b` with that value.
    pub(super) remove: Option<Vec<FlagEntry>>,
    /// Takes items out of a comma list. A bare key removes `key=anything`.
    pub(super) remove_items: Option<Vec<FlagEntry>>,
    /// Leaves exactly these values, where the flag first stood.
    pub(super) set: Option<Vec<FlagEntry>>,
    /// Adds a value before the flag's first occurrence, unless it is already there.
    pub(super) prepend: Option<Vec<FlagEntry>>,
    /// Adds a value after the flag's last occurrence, unless it is already there.
    pub(super) add: Option<Vec<FlagEntry>>,
    /// Puts items into a comma list. `key=value` replaces by key.
    pub(super) add_items: Option<Vec<FlagEntry>>,
    pub(super) options: Option<Options>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Options {
    /// Lets the edit match no resource.
    pub(super) allow_no_target_match: Option<bool>,
    /// The exact number of resources that the target must match.
    pub(super) expect_matches: Option<usize>,
    /// The rules to waive: their warnings, their advice, and their errors about the result.
    pub(super) skip: Option<RuleSet>,
}
