//! How grave a finding is, and what its reader has asked to be done about that.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;

use super::Rule;

/// The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Severity {
    /// The run fails.
    Error,
    /// An error about the result, which `skip` waives: the edit can be made, but it would lose something, not do what
    /// it says, or break the resource. The engine goes on, and the [`Report`](super::Report) makes it an `Error`.
    WrongResult,
    /// We cannot know: a newer cluster, an image's entrypoint or the consumer may make it right.
    Warning,
    /// Worth a look, and often meant.
    Advice,
    /// What happened.
    Info,
}

impl Severity {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Error | Self::WrongResult => "error",
            Self::Warning => "warning",
            Self::Advice => "advice",
            Self::Info => "info",
        }
    }

    pub(crate) fn is_skippable(self) -> bool {
        matches!(self, Self::WrongResult | Self::Warning | Self::Advice)
    }
}

/// What fails a run, besides errors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    #[default]
    Lenient,
    Warnings,
    /// Warnings and advice.
    All,
}

impl Strictness {
    pub(super) fn fails(self, severity: Severity) -> bool {
        match severity {
            Severity::Warning => self != Self::Lenient,
            Severity::Advice => self == Self::All,
            Severity::Error | Severity::WrongResult | Severity::Info => false,
        }
    }
}

/// The `strict` and `skip` of a command line, a config or an entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Policy {
    pub(crate) strictness: Strictness,
    pub(crate) skip: RuleSet,
}

impl Policy {
    /// That of an entry's `options.skip`.
    pub(crate) fn skipping(skip: Option<RuleSet>) -> Self {
        Self { strictness: Strictness::Lenient, skip: skip.unwrap_or_default() }
    }

    /// Both at once: what either skips is skipped, and what either fails fails.
    pub(super) fn and(self, other: Self) -> Self {
        Self { strictness: self.strictness.max(other.strictness), skip: RuleSet(self.skip.0 | other.skip.0) }
    }
}

/// One bit for each rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Vec<Rule>")]
pub(crate) struct RuleSet(u128);

const _: () = assert!(Rule::COUNT <= u128::BITS as usize);

impl RuleSet {
    pub(crate) fn contains(self, rule: Rule) -> bool {
        self.0 & (1 << rule as u32) != 0
    }
}

impl From<Vec<Rule>> for RuleSet {
    fn from(rules: Vec<Rule>) -> Self {
        Self(rules.into_iter().fold(0, |bits, rule| bits | (1 << rule as u32)))
    }
}

/// Any names, so that a published schema does not refuse the rules of a later release.
impl JsonSchema for RuleSet {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "array", "items": {"type": "string", "pattern": "^[a-z0-9-]+$"}})
    }
}
