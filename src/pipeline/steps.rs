//! The Pipeline kind: several configs in one call, since a round trip through kustomize costs far more than they do.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::diagnostics::{Finding, Rule};
use crate::function::{Files, Kind, LastLine, Load, Loader};
use crate::krm::{API_VERSION, Document};
use crate::yaml::Dialect;

pub(crate) const KIND: Kind = Kind {
    name: "Pipeline",
    load: Load::Steps,
    #[cfg(test)]
    json_schema: || schemars::schema_for!(PipelineConfig),
};

/// Runs several configs in order, and checks the result once.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PipelineConfig {
    /// Files of CRDs or OpenAPI v2 definitions, for every step.
    schemas: Option<Vec<String>>,
    /// Each is `path: FILE`, a file of configs, or a config in place without `apiVersion` and `metadata`.
    steps: Vec<Map<String, Value>>,
}

/// A step's config, not yet loaded.
pub(crate) struct StepConfig<'a> {
    pub(crate) config: Value,
    pub(crate) written: Document,
    /// Where its paths start.
    pub(crate) files: Files<'a>,
}

/// A step that cannot be read is left out, so that the others can still report their own errors.
pub(crate) fn read<'a>(loader: &mut Loader<'_>, files: &Files<'a>) -> Vec<StepConfig<'a>> {
    let Some(PipelineConfig { schemas, steps }) = loader.parse() else { return Vec::new() };
    loader.read_schemas(schemas);
    let mut configs = Vec::new();
    for (step, written) in loader.with_places("steps", steps) {
        let read = if step.contains_key("kind") {
            Ok(vec![in_place(step, written, files)])
        } else {
            path_of(&step, &written).and_then(|path| in_file(path, &written, files))
        };
        configs.extend(loader.report.ok(read).into_iter().flatten());
    }
    configs
}

fn in_place<'a>(mut config: Map<String, Value>, written: Document, files: &Files<'a>) -> StepConfig<'a> {
    config.entry("apiVersion").or_insert(API_VERSION.into());
    StepConfig { config: config.into(), written, files: files.clone() }
}

fn path_of<'a>(step: &'a Map<String, Value>, written: &Document) -> Result<&'a str, Finding> {
    let Some(path) = step.get("path").and_then(Value::as_str) else {
        let refusal = written.error(Rule::InvalidConfig, "the step has neither a path nor a kind");
        return Err(refusal.help("write `path: FILE`, or a config that starts with `kind:`"));
    };
    match step.keys().find(|key| *key != "path") {
        Some(key) => {
            let refusal = written.error(Rule::InvalidConfig, format!("the step has {key} beside its path"));
            Err(refusal.help("put that in the file's config"))
        }
        None => Ok(path),
    }
}

fn in_file<'a>(path: &str, named_by: &Document, files: &Files<'a>) -> Result<Vec<StepConfig<'a>>, Finding> {
    // A file of configs is read as `run -c` reads it.
    let documents = files.read_part(path, named_by, LastLine::LeaveOpen)?;
    if documents.is_empty() {
        return Err(named_by.error(Rule::InvalidConfig, format!("{path} holds no config")).help("remove the step"));
    }
    let read = |written: Document| {
        Ok(StepConfig { config: written.unambiguous_value(Dialect::Kubectl)?, written, files: files.beside(path) })
    };
    documents.into_iter().map(read).collect()
}
