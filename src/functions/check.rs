//! The Check kind: changes nothing, and reports what the API server would refuse.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Function, Kind, Loader, Run};
use crate::engines::checks::{self, Rule};
use crate::engines::remarks::Remarks;

pub(super) const KIND: Kind = Kind {
    name: "Check",
    load,
    #[cfg(test)]
    json_schema: || schemars::schema_for!(Check),
};

/// Reports what the API server would refuse, and changes nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    /// The rules to turn off.
    skip: Option<Vec<Rule>>,
}

fn load(loader: &mut Loader<'_, '_>) -> Option<Box<dyn Function>> {
    Some(Box::new(loader.parse::<Check>()?))
}

impl Function for Check {
    fn apply(&self, run: &mut Run<'_>) {
        let skipped = self.skip.as_deref().unwrap_or_default();
        for id in run.resources.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            let schema = run.schema_of(id);
            let Some(value) = run.report.ok(run.resources[id].value()) else { continue };
            let violations = checks::check(&value, schema.root()).into_iter();
            let remarks = violations.filter(|found| !skipped.contains(&found.rule)).map(|found| found.remark).collect();
            run.tell(id, &run.resources[id].as_written(), Remarks(remarks));
        }
    }
}
