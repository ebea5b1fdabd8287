//! Quoting the values of a `.env` file, so that a shell reads them back.

/// Whether a shell would split, run, expand or drop a part of the value if it had no quotes.
pub(super) fn needs_quotes(value: &str) -> bool {
    value.split(':').any(|part| part.starts_with('~'))
        || without_references(value).contains(|it: char| it.is_whitespace() || "\"'`\\$;&|<>()".contains(it))
}

/// Whether a shell reads a further assignment in what follows an `=`.
pub(super) fn sets_another_variable(written: &str) -> bool {
    shlex::split(written).is_some_and(|words| words.iter().skip(1).any(|word| word.contains('=')))
}

/// The quote in which a shell reads the value as it is: `preferred`, if that can hold it.
pub(super) fn quote_for(value: &str, preferred: Option<char>) -> Option<char> {
    let literal = without_references(value);
    let can_hold = |quote: &char| match quote {
        '"' => !literal.contains(['"', '`', '\\', '$']),
        // Single quotes would stop a reference from being filled in, which is right only if the old value had them.
        _ => !value.contains('\'') && (literal == value || preferred == Some('\'')),
    };
    preferred.into_iter().chain(['"', '\'']).find(can_hold)
}

/// `${name}`, `$NAME` and `$(NAME)` are meant to be filled in. Any other `$` is a character like the rest.
fn without_references(value: &str) -> String {
    let is_name = |it: char| it.is_ascii_uppercase() || it.is_ascii_digit() || it == '_';
    let mut parts = value.split('$');
    let mut literal = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let after_reference = match part.as_bytes() {
            [b'{', ..] => part.split_once('}').map(|(_, rest)| rest),
            [b'(', b'A'..=b'Z', ..] => part.trim_start_matches('(').trim_start_matches(is_name).strip_prefix(')'),
            [b'A'..=b'Z' | b'_', ..] => {
                Some(part.trim_start_matches(is_name)).filter(|rest| !rest.starts_with(char::is_alphanumeric))
            }
            _ => None,
        };
        literal.extend(after_reference.map_or(["$", part], |rest| ["", rest]));
    }
    literal
}
