//! The keys that every kind of config has.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use crate::diagnostics::{Policy, RuleSet, Strictness};

pub(crate) const KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "strict", "skip"];

/// A config's `strict` and `skip`. What it leaves out, its Pipeline may give.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
pub(crate) struct Settings {
    /// `true` makes this config's warnings errors, and `all` its advice too.
    strict: Option<Strict>,
    /// The rules to turn off: their warnings and advice, and their errors about the result.
    skip: Option<RuleSet>,
}

impl Settings {
    pub(crate) fn or(self, defaults: Self) -> Self {
        Self { strict: self.strict.or(defaults.strict), skip: self.skip.or(defaults.skip) }
    }

    pub(crate) fn policy(self) -> Policy {
        let strictness = self.strict.map(|Strict(strictness)| strictness).unwrap_or_default();
        Policy { strictness, skip: self.skip.unwrap_or_default() }
    }
}

#[derive(Clone, Copy)]
struct Strict(Strictness);

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Bool(false) => Ok(Self(Strictness::Lenient)),
            Value::Bool(true) => Ok(Self(Strictness::Warnings)),
            Value::String(word) if word == "all" => Ok(Self(Strictness::All)),
            _ => Err(de::Error::invalid_type(de::Unexpected::Other("value"), &"true, false or all")),
        }
    }
}

impl JsonSchema for Strict {
    fn schema_name() -> Cow<'static, str> {
        "Strict".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"enum": [true, false, "all"]})
    }
}
