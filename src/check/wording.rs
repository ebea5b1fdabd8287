//! How values stand in messages.

/// "a, b or c".
pub(super) fn either_of(words: &[&str]) -> String {
    let words: Vec<&str> = words.iter().copied().filter(|word| !word.is_empty()).collect();
    match words.split_last() {
        Some((last, others @ [_, ..])) => format!("{} or {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// In characters. Enough to know a value again.
const LONGEST_QUOTE: usize = 70;

pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_value_is_quoted_in_part() {
        assert_eq!(quoted(&"é".repeat(LONGEST_QUOTE)).chars().count(), LONGEST_QUOTE + 2);
        assert!(quoted(&"é".repeat(LONGEST_QUOTE + 1)).ends_with("é\"..."));
    }
}
