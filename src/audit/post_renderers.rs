//! The patches that Flux applies to a chart's output. We do not render the chart, so only their form is checked.
//!
//! ```yaml
//! kind: HelmRelease
//! spec:
//!   postRenderers:
//!   - kustomize:
//!       patches:
//!       - target: {kind: Deployment}
//!         patch: |
//!           - {op: add, path: /spec/paused, value: true}
//! ```

use serde_json::Value;

use super::values::{elements, keys};
use crate::diagnostics::{Finding, Lines, Message, Remarks, Rule, Severity};
use crate::krm::{Document, Input, Resource, Target};
use crate::value::{FieldPath, Segment};
use crate::yaml::Dialect;

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// The starts of the directives that kustomize copies into the resource, whatever that is.
const UNKNOWN_DIRECTIVES: [&str; 3] = ["$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/"];

/// The findings have their fields, and no locations. They quote nothing of a patch, which may be for a Secret.
pub(super) fn findings(resource: &Resource) -> Vec<Finding> {
    let identity = resource.identity();
    if (identity.group(), identity.kind.as_str()) != ("helm.toolkit.fluxcd.io", "HelmRelease") {
        return Vec::new();
    }
    let (release, list) = (resource.value().unwrap_or_default(), FieldPath::of_keys(&["spec", "postRenderers"]));
    let renderers = elements(&release["spec"]["postRenderers"]);
    let mut findings = Vec::new();
    if !renderers.is_empty() {
        let text = "only the form of these was judged, as they patch a chart's output";
        findings.push(Finding::new(Severity::Advice, Rule::NotJudged, text).field(list.clone()));
    }
    for (number, renderer) in renderers.iter().enumerate() {
        let patches = list.join(Segment::Index(number)).join(Segment::key("kustomize")).join(Segment::key("patches"));
        for (index, entry) in elements(&renderer["kustomize"]["patches"]).iter().enumerate() {
            let at = |key| patches.join(Segment::Index(index)).join(Segment::key(key));
            findings.extend(fault_of_target(&entry["target"]).map(|fault| fault.field(at("target"))));
            findings.extend(fault_of_patch(entry).map(|fault| fault.field(at("patch"))));
        }
    }
    findings
}

/// Flux fills in `${name}` after the build, so a text with one may become anything.
fn has_variable(value: &Value) -> bool {
    value.to_string().contains("${")
}

fn fault_of_target(target: &Value) -> Option<Finding> {
    let selects_all = keys(target).all(|key| target[key] == "");
    if selects_all || has_variable(target) {
        return None;
    }
    let mut remarks = Remarks::default();
    let message = match serde_json::from_value(target.clone()) {
        Ok(spec) => Target::parse(spec, &mut remarks).is_none().then(|| remarks.0.pop())??.message,
        Err(_) => Message::new(
            "the target has an unknown key, or a value that is no string",
            "use group, version, kind, name, namespace, labelSelector and annotationSelector",
        ),
    };
    Some(Finding::error(Rule::InvalidPatch, message))
}

fn fault_of_patch(entry: &Value) -> Option<Finding> {
    let invalid = |text: &str, help: &str| Some(Finding::error(Rule::InvalidPatch, text).help(help.to_owned()));
    let Some(text) = entry["patch"].as_str() else {
        return invalid("the entry has no text under `patch`", "write the patch after `patch: |`");
    };
    let Ok(input) = Input::parse("", text.to_owned(), Lines::OWN) else {
        return invalid("the patch is no valid YAML", "correct its syntax").filter(|_| !has_variable(&entry["patch"]));
    };
    let documents = input.documents().flat_map(Document::flatten);
    let mut patches = documents.map(|document| document.node().to_value(Dialect::Kustomize).unwrap_or_default());
    patches.find_map(|patch| match &patch {
        Value::Array(_) if entry["target"].is_null() => {
            invalid("a JSON Patch needs a target", "add `target:` beside it")
        }
        Value::Array(operations) => {
            let position = operations.iter().position(|operation| !is_operation(operation))? + 1;
            let help =
                format!("give it a `path`, an `op` from {}, and for move or copy a `from`", OPERATIONS.join(", "));
            invalid(&format!("operation {position} of the JSON Patch is malformed"), &help)
        }
        Value::Object(_) if patch["kind"].is_null() || patch["metadata"]["name"].is_null() => invalid(
            "kustomize needs a kind and a metadata.name in a strategic patch",
            "add them: beside a target, any name will do",
        ),
        Value::Object(_) => {
            let text =
                format!("kustomize does not know {}, and copies it into the resource", unknown_directive(&patch)?);
            Some(Finding::error(Rule::LeakedDirective, text).help("remove it"))
        }
        _ if patch.is_null() || has_variable(&patch) => None,
        _ => {
            invalid("the patch is neither a map nor a list of operations", "write the patch itself, not a file's name")
        }
    })
}

fn is_operation(operation: &Value) -> bool {
    let name = operation["op"].as_str().unwrap_or_default();
    let has_source = operation["from"].is_string() || !matches!(name, "move" | "copy");
    OPERATIONS.contains(&name) && operation["path"].is_string() && has_source
}

fn unknown_directive(patch: &Value) -> Option<&'static str> {
    let own = UNKNOWN_DIRECTIVES.into_iter().find(|start| keys(patch).any(|key| key.starts_with(start)));
    let mut inner = keys(patch).map(|key| &patch[key]).chain(elements(patch));
    own.map(|start| start.trim_end_matches('/')).or_else(|| inner.find_map(unknown_directive))
}
