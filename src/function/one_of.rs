//! The config key `oneOf`, which Patch and Check share.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{DeclaredFields, Loader, parse_pointer};
use crate::diagnostics::{Message, Rule};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "OneOf")]
pub(crate) struct OneOfSpec {
    kind: String,
    /// A JSON Pointer to the map that has the fields, with `*` for each element of a list on the way.
    path: String,
    /// The fields of which only one may be set.
    fields: Vec<String>,
}

impl OneOfSpec {
    fn parse(self) -> Result<DeclaredFields, Message> {
        let Self { kind, path, fields } = self;
        if fields.iter().all(|field| Some(field) == fields.first()) {
            return Err(Message::new("a group needs at least two fields", "list those that exclude each other"));
        }
        Ok(DeclaredFields { kind, path: parse_pointer(&path)?, fields })
    }
}

impl Loader<'_> {
    pub(crate) fn read_one_of(&mut self, specs: Option<Vec<OneOfSpec>>) {
        for (spec, written) in self.with_places("oneOf", specs.unwrap_or_default()) {
            let group = spec.parse().map_err(|message| written.error(Rule::InvalidConfig, message));
            self.declarations.one_of.extend(self.report.ok(group));
        }
    }
}
