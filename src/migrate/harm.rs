//! Tells a difference that mends a build from one that changes a right build.

use std::collections::HashMap;

use serde_json::Value;

use crate::diagnostics::{Finding, Report, Rule, Severity};
use crate::kustomize::{Difference, resources_in};
use crate::pipeline::Pipeline;
use crate::value::changes;

/// Names the first field that differs in a resource which had no fault for the migration to mend.
pub(super) fn first_among(differences: &[Difference]) -> Result<Option<String>, Finding> {
    for Difference { name, before, after } in differences {
        let (old, new) = (meaning(before)?, meaning(after)?);
        let (old_faults, new_faults) = (faults(before)?, faults(after)?);
        let is_mended = old_faults.iter().any(|(rule, count)| new_faults.get(rule).is_none_or(|left| left < count));
        if let Some(change) = changes::between(&old, &new).first().filter(|_| !is_mended) {
            return Ok(Some(if change.path.is_empty() { name.clone() } else { format!("{} of {name}", change.path) }));
        }
    }
    Ok(None)
}

/// How often Check finds each rule broken in a resource.
fn faults(resource: &str) -> Result<HashMap<Rule, usize>, Finding> {
    let mut report = Report::default();
    Pipeline::of_check().apply(&mut resources_in(resource)?, &mut report);
    let mut counts = HashMap::new();
    for finding in report.findings().into_iter().filter(|finding| finding.severity != Severity::Info) {
        *counts.entry(finding.rule).or_default() += 1;
    }
    Ok(counts)
}

fn meaning(resource: &str) -> Result<Value, Finding> {
    let resources = resources_in(resource)?;
    let value = resources.iter().next().map(|(_, resource)| resource.original_value()).transpose()?;
    Ok(without_blanks(value.unwrap_or_default()))
}

/// To the API server, a null or an empty list is the same as no field. kustomize's merge drops the one and makes the other.
fn without_blanks(value: Value) -> Value {
    let is_blank = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, value)| !is_blank(value))
            .map(|(key, value)| (key, without_blanks(value)))
            .collect(),
        Value::Array(elements) => elements.into_iter().map(without_blanks).collect(),
        scalar => scalar,
    }
}
