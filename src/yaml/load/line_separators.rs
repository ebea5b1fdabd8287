//! U+2028 and U+2029 are line breaks to Go's YAML libraries, and plain characters to granit. kustomize and kpt write
//! them as they are and indent what follows, so that indentation is no part of the value.

use std::borrow::Cow;

use crate::diagnostics::Message;
use crate::yaml::tree::NodeKind;

const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

/// The value of a scalar as kustomize and kubectl read it. `from_first_line` is the text from the start of the line
/// on which the scalar's content begins.
pub(super) fn unindented<'v, 't>(
    value: Cow<'v, str>,
    kind: NodeKind,
    from_first_line: impl FnOnce() -> &'t str,
) -> Result<Cow<'v, str>, Message> {
    if !matches!(kind, NodeKind::BlockScalar | NodeKind::SingleQuoted)
        || value.is_ascii()
        || !value.contains(SEPARATORS)
    {
        return Ok(value);
    }
    let margin = |text: &str| {
        let line = text.lines().find(|line| !line.trim_start_matches(' ').is_empty()).unwrap_or_default();
        line.len() - line.trim_start_matches(' ').len()
    };
    let indentation = match kind {
        NodeKind::BlockScalar => margin(from_first_line()).saturating_sub(margin(&value)),
        _ => usize::MAX,
    };
    let mut parts = value.split_inclusive(SEPARATORS);
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let blanks = part.len() - part.trim_start_matches(' ').len();
        let line = part.trim_start_matches(' ').lines().next().unwrap_or_default();
        let is_next_node = line.starts_with("- ") || line.split(' ').next().is_some_and(|word| word.ends_with(':'));
        if kind == NodeKind::BlockScalar && blanks < indentation && is_next_node {
            let text = "a block string ends in a line separator (U+2028 or U+2029), and the next key shares its line";
            return Err(Message::new(text, "end the string with a plain line break"));
        }
        result.push_str(part.get(blanks.min(indentation)..).unwrap_or_default());
    }
    Ok(result.into())
}
