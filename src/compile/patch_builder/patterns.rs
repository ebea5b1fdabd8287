//! The words and regular expressions with which a replacement searches a copy in a scratch field.

use serde_json::Value;

/// The element that each pattern matches, since kustomize fails if a replacement finds no target.
pub(super) const SENTINEL: &str = "END";

pub(super) const SCRATCH: &str = "tmp-run-krm-patch-compile";

/// A regular expression for a name as YAML writes it, if the name is plain enough to stand in a field path.
pub(super) fn name_pattern(name: &Value) -> Option<String> {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-./".contains(character);
    let name = name.as_str().filter(|name| !name.is_empty() && name.chars().all(is_plain))?;
    // A field path would take `\.` for a plain dot.
    Some(format!(r#""?{}"?"#, name.replace('.', r"\x2e")))
}

/// A regular expression for the line of a list's YAML text that gives an element this name.
pub(super) fn name_line(key: &str, name: &Value) -> Option<String> {
    Some(format!("^(- |  ){key}: {}$", name_pattern(name)?))
}

pub(super) fn twice(line: &str) -> String {
    format!("{line}(?s:.*){line}")
}
