//! The tokens of JSON as people write it.

use serde::de::IgnoredAny;

use crate::formats::Error;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TokenKind {
    Space,
    Comment,
    /// A bracket, comma or colon.
    Sign,
    String,
    /// A number, `true`, a placeholder, or a key without quotes.
    Word,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a str,
}

impl Token<'_> {
    pub(super) fn has_meaning(&self) -> bool {
        !matches!(self.kind, TokenKind::Space | TokenKind::Comment)
    }
}

const SPACES: [char; 5] = [' ', '\t', '\n', '\r', '\u{feff}'];

/// Splits any text into tokens, which together are the whole text.
pub(super) fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        let (kind, length) = match rest.as_bytes() {
            [] => return tokens,
            _ if rest.starts_with(SPACES) => (TokenKind::Space, rest.find(|it| !SPACES.contains(&it))),
            [b'/', b'/', ..] | [b'#', ..] => (TokenKind::Comment, rest.find(['\n', '\r'])),
            [b'/', b'*', ..] => match rest.get(2..).and_then(|inner| inner.find("*/")) {
                Some(inner) => (TokenKind::Comment, Some(inner + "/**/".len())),
                None => (TokenKind::String, None),
            },
            [quote @ (b'"' | b'\''), ..] => (TokenKind::String, string_length(rest, *quote)),
            [b'{', b'{', ..] => (TokenKind::Word, word_length(rest)),
            [b'{' | b'}' | b'[' | b']' | b',' | b':', ..] => (TokenKind::Sign, Some(1)),
            _ => (TokenKind::Word, word_length(rest)),
        };
        let (text, after) = length.and_then(|length| rest.split_at_checked(length)).unwrap_or((rest, ""));
        tokens.push(Token { kind, text });
        rest = after;
    }
}

fn string_length(text: &str, quote: u8) -> Option<usize> {
    let mut is_escaped = false;
    let inner = text.bytes().skip(1).position(|byte| {
        let closes = byte == quote && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    Some(inner? + 2)
}

/// Within a placeholder's own brackets, as in `${PORT:-80}` or `{{ .Values.port }}`, only the line's end ends it.
fn word_length(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        let starts_comment = text.get(at..).is_some_and(|rest| rest.starts_with("//") || rest.starts_with("/*"));
        match character {
            '\n' | '\r' => return Some(at),
            '{' | '(' | '<' => depth += 1,
            '}' | ')' | '>' if depth > 0 => depth -= 1,
            _ if depth > 0 || at == 0 => {}
            _ if starts_comment || SPACES.contains(&character) || ",:[]}\"".contains(character) => return Some(at),
            _ => {}
        }
    }
    None
}

/// The next token after the one at `index` that has a meaning.
pub(super) fn following<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.iter().skip(index + 1).find(|token| token.has_meaning()).map_or("", |token| token.text)
}

/// Checks the grammar, by way of strict JSON of the same shape and lines.
pub(super) fn check(tokens: &[Token<'_>]) -> Result<(), Error> {
    let (mut strict, mut previous) = (String::new(), "");
    for (index, token) in tokens.iter().enumerate() {
        let is_final_comma = || !matches!(previous, "[" | "{") && matches!(following(tokens, index), "]" | "}");
        let is_simple = |text: &str| text.len() > 1 && text.ends_with('\'') && !text.contains(['\\', '\n']);
        match token.kind {
            TokenKind::Space | TokenKind::Comment => strict.extend(token.text.matches('\n')),
            TokenKind::Sign if token.text == "," && is_final_comma() => {}
            TokenKind::String if token.text.starts_with('\'') && is_simple(token.text) => strict.push_str("\"\""),
            TokenKind::Sign | TokenKind::String => strict.push_str(token.text),
            TokenKind::Word => strict.push_str("\"\""),
        }
        previous = if token.has_meaning() { token.text } else { previous };
    }
    serde_json::from_str::<IgnoredAny>(&strict).map(drop).map_err(|error| {
        let cause = error.to_string();
        Error::unreadable(error.line(), "JSON", cause.split(" at line ").next().unwrap_or_default())
    })
}
