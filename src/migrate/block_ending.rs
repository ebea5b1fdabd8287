//! kustomize trims the text of an inline patch, so a `|` string that ends the patch loses its last line break.
//!
//! ```yaml
//! patch: |
//!   - op: replace
//!     path: /data/a
//!     value: |      # "word" to kustomize, and "word\n" to Patch.
//!       word
//! ```

use serde_json::Value;

use crate::yaml::{Dialect, Edit, Node, Source};

/// The patch's text with that string as kustomize reads it. `None` if the patch ends in no such string.
pub(super) fn as_kustomize_reads(patch: &str) -> Option<String> {
    let source = Source::parse(format!("{}\n", patch.trim_end())).ok()?;
    let node = last_scalar(source.documents().last()?);
    let trimmed = node.scalar()?.strip_suffix('\n')?;
    // After a comment or a closing quote, there is nothing of the string to trim.
    let last_line = patch.trim_end().lines().last()?.trim_start();
    if !trimmed.ends_with(last_line) {
        return None;
    }
    let value = Value::from(trimmed);
    Some(source.rewrite(&[(node.id(), Edit::Replace(&value))], Dialect::Kubectl).ok()?.text)
}

fn last_scalar(node: Node<'_>) -> Node<'_> {
    node.elements().chain(node.entries().map(|(_, value)| value)).last().map_or(node, last_scalar)
}

#[cfg(test)]
mod tests {
    use crate::diagnostics::Lines;
    use crate::krm::Input;

    #[test]
    fn only_a_block_that_ends_the_patch_loses_its_line_break() {
        let last_value = |patch: &str| {
            let text = super::as_kustomize_reads(patch).unwrap_or_else(|| patch.to_owned());
            Input::parse("", text, Lines::OWN).unwrap().documents().next().unwrap().value().unwrap()["a"].clone()
        };
        assert_eq!(last_value("a: |\n  one\n  two\n"), "one\ntwo");
        assert_eq!(last_value("a: >\n  one\n  two"), "one two");
        assert_eq!(last_value("a: |+\n  one\n\n"), "one");
        assert_eq!(last_value("a: |\n  one\n# end\n"), "one\n");
        assert_eq!(last_value("a: \"one\\n\"\n"), "one\n");
    }
}
