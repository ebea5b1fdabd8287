//! Built-in transformers as text for a reviewer. Every value is read back before it counts as written.

use std::path::Path;

use serde_json::{Value, json};

use super::solve::{Solution, Transformer};
use super::sources;
use crate::diagnostics::{Escaped, Finding, Rule};
use crate::krm::{Document, Identity};
use crate::yaml;
use crate::yaml::{Dialect, Edit, Node, Source};

pub(super) const SEPARATOR: &str = "---\n";

/// An operation whose value is a map or a list gets several lines if it is longer.
const LONGEST_LINE: usize = 140;

const GUARD: &str = "\
# Changes nothing. It fails the build if a resource that is patched below has gone or has another name.
apiVersion: builtin
kind: ReplacementTransformer
";

pub(super) fn unwritable(error: yaml::Error) -> Finding {
    Finding::error(Rule::NotWritable, error.message)
}

/// The documents that stand for a config. `home` is the folder from which comments name files.
pub(super) fn documents(config: &Document, solution: &Solution, home: &Path) -> Result<Vec<String>, yaml::Error> {
    // These parts set a config apart from the others in its list, and so they do its transformers.
    let Identity { kind, name, namespace, .. } = Identity::of_document(config);
    let parts: Vec<_> = [kind.to_lowercase(), namespace, name].into_iter().filter(|part| !part.is_empty()).collect();
    let metadata = |suffix: &str| flow(&json!({"name": format!("{}-{suffix}", parts.join("-"))}));

    let mut documents = Vec::new();
    if !solution.required.is_empty() {
        let mut guard = format!("{GUARD}metadata: {}\nreplacements:\n", metadata("requires")?);
        for source in &solution.required {
            guard += &format!("- {}\n", flow(&json!({"source": source, "targets": []}))?);
        }
        documents.push(guard);
    }
    for (number, Transformer { entry, resource, target, patch }) in (1..).zip(&solution.transformers) {
        let comment = format!("{}: {resource}", entry_name(entry, home));
        let mut text = format!("# {}\napiVersion: builtin\nkind: PatchTransformer\n", Escaped(&comment));
        text += &format!("metadata: {}\n", metadata(&format!("{number}"))?);
        if let Some(target) = target {
            text += &format!("target: {}\n", flow(target)?);
        }
        documents.push(text + &yaml::to_text(&json!({"patch": patch_text(patch)?}))?);
    }
    Ok(documents)
}

fn patch_text(patch: &Value) -> Result<String, yaml::Error> {
    let mut text = match patch {
        Value::Array(operations) => operations.iter().map(operation_text).collect::<Result<_, _>>()?,
        _ => yaml::to_text(patch)?,
    };
    // kustomize trims a patch, which would take the line break from a text that ends it.
    if last_text(patch).is_some_and(|last| last.contains('\n') && last.ends_with(char::is_whitespace)) {
        text += "# end\n";
    }
    Ok(text)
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
        Value::Array(_) | Value::Object(_) => line.len() <= LONGEST_LINE,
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

/// As in `config.yaml, patches[0] (claim.yaml)`. A line number would make the file stale at every new comment.
fn entry_name(entry: &Document, home: &Path) -> String {
    let file = Path::new(entry.input().name());
    let mut name = file.strip_prefix(home).unwrap_or(file).display().to_string();
    let configs = sources::documents(entry.input());
    for (number, config) in (1..).zip(&configs) {
        let Some(way) = way_to(entry.node(), config.node()) else { continue };
        if configs.len() > 1 {
            name += &format!(", config {number}");
        }
        if !way.is_empty() {
            name += &format!(", {}", way.join("."));
        }
    }
    match entry.text(&["path"]) {
        Some(path) => format!("{name} ({path})"),
        None => name,
    }
}

/// The elements that lead from a config to one of its entries.
fn way_to(entry: Node<'_>, from: Node<'_>) -> Option<Vec<String>> {
    if from.id() == entry.id() {
        return Some(Vec::new());
    }
    from.entries().find_map(|(key, list)| {
        let (index, mut way) = (0..).zip(list.elements()).find_map(|(index, it)| Some((index, way_to(entry, it)?)))?;
        way.insert(0, format!("{key}[{index}]"));
        Some(way)
    })
}
