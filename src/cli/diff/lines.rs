//! A change as lines with a sign in front, which text and Markdown both show.

use indexmap::IndexMap;
use serde_json::Value;
use similar::{Algorithm, ChangeTag};

use crate::cli::margin::yaml_text;
use crate::diagnostics::{counted, listed};
use crate::diff::{Change, ChangeKind};
use crate::krm::Identity;
use crate::yaml;

/// Two values share the line of their field if they have no more characters than this.
const SHORT_VALUES: usize = 40;
/// The most lines that are shown of one change.
const MOST_LINES: usize = 50;
/// The unchanged lines that are shown around a changed one in a text.
const CONTEXT_LINES: usize = 2;

/// Marks a line's number that counts in the file as it was before the change.
pub(super) const OLD_LINE: &str = "old line";

pub(super) const ADDED: char = '+';
pub(super) const REMOVED: char = '-';
const CHANGED: char = '~';
const CONTEXT: char = ' ';

pub(super) struct SignedLine {
    pub(super) sign: char,
    pub(super) text: String,
}

/// `Deployment/web in east, west; Service/web in east`
pub(super) fn heading(resources: &[&Identity]) -> String {
    let mut namespaces = IndexMap::<_, Vec<&str>>::new();
    for resource in resources {
        let known = namespaces.entry(format!("{}/{}", resource.kind, resource.name)).or_default();
        known.extend(Some(resource.namespace.as_str()).filter(|it| !it.is_empty() && !known.contains(it)));
    }
    let name = |(name, namespaces): (String, Vec<&str>)| {
        if namespaces.is_empty() { name } else { format!("{name} in {}", listed(namespaces)) }
    };
    namespaces.into_iter().map(name).collect::<Vec<_>>().join("; ")
}

/// The first line names the field, and the others are indented below it.
pub(super) fn of(change: &Change) -> Vec<SignedLine> {
    let field = change.field.as_deref().unwrap_or_default();
    let [old, new] = [&change.old, &change.new].map(|value| value.as_ref().unwrap_or(&Value::Null));
    let (sign, first, mut rest) = match &change.kind {
        ChangeKind::Added { .. } if change.field.is_none() => {
            (ADDED, "(added)".to_owned(), signed(ADDED, lines_of(&change.added_content().unwrap_or_default())))
        }
        ChangeKind::Removed if change.field.is_none() => (REMOVED, "(removed)".to_owned(), Vec::new()),
        ChangeKind::Added { .. } => whole_value(ADDED, field, new),
        ChangeKind::Removed => whole_value(REMOVED, field, old),
        ChangeKind::Reordered { old, new } => {
            let orders =
                [(REMOVED, old), (ADDED, new)].map(|(sign, names)| SignedLine { sign, text: names.join(", ") });
            (CHANGED, format!("{field}: (new order)"), orders.into())
        }
        ChangeKind::Changed => match (one_line(old), one_line(new)) {
            // Both are withheld.
            (Some(old), Some(new)) if old == new => (CHANGED, format!("{field}: {new}"), Vec::new()),
            (Some(old), Some(new)) if old.len() + new.len() <= SHORT_VALUES => {
                (CHANGED, format!("{field}: {old} -> {new}"), Vec::new())
            }
            _ => (CHANGED, format!("{field}:"), changed_lines(old, new)),
        },
    };
    if rest.len() > MOST_LINES {
        let text = format!("... and {}", counted(rest.len() - MOST_LINES, "more line"));
        rest.splice(MOST_LINES.., [SignedLine { sign: CONTEXT, text }]);
    }
    let indented = rest.into_iter().map(|line| SignedLine { text: format!("  {}", line.text), ..line });
    [SignedLine { sign, text: first }].into_iter().chain(indented).collect()
}

fn whole_value(sign: char, field: &str, value: &Value) -> (char, String, Vec<SignedLine>) {
    match one_line(value) {
        Some(text) => (sign, format!("{field}: {text}"), Vec::new()),
        None => (sign, format!("{field}:"), signed(sign, lines_of(value))),
    }
}

fn signed(sign: char, lines: Vec<String>) -> Vec<SignedLine> {
    lines.into_iter().map(|text| SignedLine { sign, text }).collect()
}

/// A scalar of one line, or a flag's two words.
fn one_line(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if text.contains('\n') => None,
        Value::Object(map) if !map.is_empty() => None,
        Value::Array(list) if list.len() <= 2 && list.iter().all(Value::is_string) => {
            Some(format!("[{}]", list.iter().map(one_line).collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Value::Array(_) => None,
        _ => Some(yaml_text(value)),
    }
}

fn lines_of(value: &Value) -> Vec<String> {
    let text = one_line(value).or_else(|| value.as_str().map(str::to_owned)).or_else(|| yaml::to_text(value).ok());
    text.unwrap_or_else(|| value.to_string()).split_terminator('\n').map(str::to_owned).collect()
}

fn changed_lines(old: &Value, new: &Value) -> Vec<SignedLine> {
    let (mut old_lines, mut new_lines) = (lines_of(old), lines_of(new));
    if old_lines == new_lines {
        // They differ only in their last line break, or in their types.
        (old_lines, new_lines) = (vec![old.to_string()], vec![new.to_string()]);
    }
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
    let mut lines = Vec::new();
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        lines.extend((!lines.is_empty()).then(|| SignedLine { sign: CONTEXT, text: "...".to_owned() }));
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old_lines, &new_lines)) {
            let sign = match line.tag() {
                ChangeTag::Equal => CONTEXT,
                ChangeTag::Delete => REMOVED,
                ChangeTag::Insert => ADDED,
            };
            lines.push(SignedLine { sign, text: line.value() });
        }
    }
    lines
}
