//! kustomize's built-in transformers, as text for a reviewer. Every value is read back before it counts as written.

use serde_json::{Map, Value, json};

use super::patch_builder::{GUARD_MARKS, MarkPath, with_remedy};
use crate::diagnostics::{Escaped, Finding, Rule};
use crate::yaml;
use crate::yaml::{Dialect, Edit, Node, Source};

pub(super) const SEPARATOR: &str = "---\n";

/// An operation whose value is a map or a list gets several lines if it is longer.
const LONGEST_LINE: usize = 140;

pub(super) struct Transformer {
    /// The lines of the comment above it. One without a comment only serves its neighbours, and stands on one line.
    pub(super) comments: Vec<String>,
    pub(super) action: Action,
}

pub(super) enum Action {
    Patch {
        target: Option<Value>,
        patch: Value,
    },
    PatchFile {
        target: Option<Value>,
        path: String,
    },
    /// A JSON Patch whose target has a name. A PatchTransformer would note an earlier identity on each resource, which
    /// slows down every later search for one.
    OperationsByName {
        target: Value,
        operations: Value,
    },
    /// A file of several strategic patches, which a PatchTransformer cannot read before kustomize 5.2.
    MergeFile(String),
    Replacements(Vec<Value>),
    /// Each is a target, and a place to mark in what that selects.
    Marks(Vec<(Value, MarkPath)>),
}

impl Action {
    /// A JSON Patch of our own making, whose failure says what to run.
    pub(super) fn operations(target: Value, operations: &[Value]) -> Self {
        Self::Patch { target: Some(target), patch: with_remedy(operations).into() }
    }

    pub(super) fn operations_by_name(target: Value, operations: &[Value]) -> Self {
        Self::OperationsByName { target, operations: with_remedy(operations).into() }
    }

    pub(super) fn commented(self, comments: &[&str]) -> Transformer {
        let comments = comments.iter().filter(|line| !line.is_empty()).map(|line| (*line).to_owned());
        Transformer { comments: comments.collect(), action: self }
    }
}

pub(super) fn unwritable(error: yaml::Error) -> Finding {
    Finding::error(Rule::NotWritable, error.message)
}

impl Transformer {
    pub(super) fn marking(marks: impl IntoIterator<Item = (Value, MarkPath)>) -> Option<Self> {
        let marks: Vec<_> = marks.into_iter().collect();
        (!marks.is_empty()).then(|| Action::Marks(marks).commented(&[GUARD_MARKS]))
    }

    pub(super) fn text(&self, name: &str) -> Result<String, yaml::Error> {
        let (kind, target, key, body) = match &self.action {
            Action::Patch { target, patch } => ("PatchTransformer", target.as_ref(), "patch", self.patch_text(patch)?),
            Action::PatchFile { target, path } => ("PatchTransformer", target.as_ref(), "path", json!(path)),
            Action::OperationsByName { target, operations } => {
                ("PatchJson6902Transformer", Some(target), "jsonOp", self.patch_text(operations)?)
            }
            Action::MergeFile(path) => ("PatchStrategicMergeTransformer", None, "paths", json!([path])),
            Action::Replacements(all) => ("ReplacementTransformer", None, "replacements", json!(all)),
            Action::Marks(marks) => ("ValueAddTransformer", None, "targets", marks.iter().map(mark_target).collect()),
        };
        let mut head = Map::from_iter([("metadata".to_owned(), json!({"name": name}))]);
        head.extend(target.map(|target| ("target".to_owned(), target.clone())));
        if self.comments.is_empty() {
            let mut whole = Map::from_iter([("apiVersion".into(), "builtin".into()), ("kind".into(), kind.into())]);
            whole.extend(head.into_iter().chain([(key.to_owned(), body)]));
            return Ok(flow(&whole.into())? + "\n");
        }

        let mut text: String = self.comments.iter().map(|line| format!("# {}\n", Escaped(line))).collect();
        text += &format!("apiVersion: builtin\nkind: {kind}\n");
        for (key, value) in &head {
            text += &format!("{key}: {}\n", flow(value)?);
        }
        text += &match &self.action {
            Action::Replacements(_) => format!("{key}:\n{}", list_text(&body, replacement_text)?),
            Action::Marks(_) => format!("value: marked\n{key}:\n{}", list_text(&body, flow)?),
            _ => yaml::to_text(&json!({key: body}))?,
        };
        Ok(text)
    }

    fn patch_text(&self, patch: &Value) -> Result<Value, yaml::Error> {
        let mut text = match patch {
            Value::Array(operations) => operations.iter().map(operation_text).collect::<Result<_, _>>()?,
            _ if self.comments.is_empty() => flow(patch)?,
            _ => yaml::to_text(patch)?,
        };
        // kustomize trims a patch, which would take the line break from a text that ends it.
        if last_text(patch).is_some_and(|last| last.contains('\n') && last.ends_with(char::is_whitespace)) {
            text += "# end\n";
        }
        Ok(if self.comments.is_empty() { text.trim_end().into() } else { text.into() })
    }
}

fn mark_target((target, place): &(Value, MarkPath)) -> Value {
    json!({"selector": target, "fieldPath": place.field_path()})
}

fn list_text(list: &Value, element_text: fn(&Value) -> Result<String, yaml::Error>) -> Result<String, yaml::Error> {
    list.as_array().into_iter().flatten().map(|element| Ok(format!("- {}\n", element_text(element)?))).collect()
}

fn replacement_text(replacement: &Value) -> Result<String, yaml::Error> {
    let targets = replacement["targets"].as_array().into_iter().flatten().map(flow);
    let targets = targets.collect::<Result<Vec<_>, _>>()?.join(", ");
    Ok(format!("source: {}\n  targets: [{targets}]", flow(&replacement["source"])?))
}

fn last_text(value: &Value) -> Option<&str> {
    match value {
        Value::Array(elements) => last_text(elements.last()?),
        Value::Object(fields) => last_text(fields.values().next_back()?),
        _ => value.as_str(),
    }
}

fn operation_text(operation: &Value) -> Result<String, yaml::Error> {
    let line = format!("- {}\n", flow(operation)?);
    let fits = match &operation["value"] {
        Value::String(text) => !text.contains('\n'),
        Value::Array(_) | Value::Object(_) => line.len() <= LONGEST_LINE && !line.contains(r"\n"),
        _ => true,
    };
    if fits { Ok(line) } else { yaml::to_text(&json!([operation])) }
}

/// A map on one line, in braces.
fn flow(map: &Value) -> Result<String, yaml::Error> {
    let blank = Source::parse("- {blank: ~, other: ~}".to_owned())?;
    let edits: Vec<_> =
        blank.documents().flat_map(Node::elements).map(|node| (node.id(), Edit::Replace(map))).collect();
    let text = blank.rewrite(&edits, Dialect::Kubectl)?.text;
    Ok(text.trim_start_matches("- ").trim_end().to_owned())
}
