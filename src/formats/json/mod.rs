//! JSON, also with comments, commas before a closing bracket, and bare placeholders.
//!
//! It is masked as YAML, for which there is a writer that keeps comments and layout.

mod mask;
mod tokens;

use serde::de::IgnoredAny;
use serde_json::Value;

use self::mask::Masked;
use self::tokens::{Token, TokenKind, tokens};
use super::scalars::Scalar;
use super::{Error, WrittenText, scalars, yaml};
use crate::diagnostics::Message;
use crate::value::spelled;
use crate::yaml::{Dialect, Quotes, Source};

const NAME: &str = "JSON";

fn is_literal(word: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(word).is_ok()
}

/// Whether a text under a name such as `a.json` is JSON. Some such keys hold YAML.
pub(super) fn can_be(text: &str) -> bool {
    let tokens = tokens(text);
    is_bracketed(&tokens) && (tokens::check(&tokens).is_ok() || has_slash_comment(&tokens))
}

pub(super) fn is_blank(text: &str) -> bool {
    !tokens(text).iter().any(Token::has_meaning)
}

/// Whether a text under any other name is JSON, rather than YAML in brackets.
pub(super) fn looks_like(text: &str) -> bool {
    if !text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '[', '/', '#']) {
        return false;
    }
    let tokens = tokens(text);
    let is_json = |token: &Token<'_>| match token.kind {
        TokenKind::Word => is_literal(token.text) || is_placeholder(token.text),
        TokenKind::String => token.text.starts_with('"'),
        _ => true,
    };
    is_bracketed(&tokens)
        && (has_slash_comment(&tokens) || (tokens.iter().all(is_json) && tokens::check(&tokens).is_ok()))
}

/// Where JSON wants a value, a word in capitals can only be waiting for one.
fn is_placeholder(word: &str) -> bool {
    let is_in_capitals = word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    word.contains('$') || is_in_capitals || spelled::starts_with_placeholder(word)
}

fn is_bracketed(tokens: &[Token<'_>]) -> bool {
    tokens.iter().find(|token| token.has_meaning()).is_some_and(|first| matches!(first.text, "{" | "["))
}

/// YAML would take such a comment for part of a key or value. The slashes of a URL follow a colon.
fn has_slash_comment(tokens: &[Token<'_>]) -> bool {
    let before = std::iter::once("").chain(tokens.iter().map(|token| token.text));
    let is_comment = |token: &Token<'_>| token.kind == TokenKind::Comment && token.text.starts_with('/');
    tokens.iter().zip(before).any(|(token, before)| is_comment(token) && before != ":")
}

pub(super) fn read(text: &str) -> Result<Value, Error> {
    value_of(&Source::parse(Masked::new(text)?.text)?)
}

fn value_of(source: &Source) -> Result<Value, Error> {
    Ok(source.documents().next().map(|root| root.to_value(Dialect::Json)).transpose()?.unwrap_or_default())
}

pub(super) fn write(text: &str, wanted: &Value) -> Result<WrittenText, Error> {
    let masked = Masked::new(text)?;
    let source = Source::parse(masked.text.clone())?;
    let wanted = scalars::convert_changed(&value_of(&source)?, wanted, NAME, scalar)?;
    let mut written = yaml::rewrite(&source, std::slice::from_ref(&wanted), Dialect::Json, &Quotes::default())?;
    written.text = masked.unmask(&written.text);
    if read(&written.text) == Ok(wanted) { Ok(written) } else { Err(Error::reads_back_otherwise()) }
}

/// A placeholder is written bare only where the text shows that it is filled in before it is parsed.
fn scalar(Scalar { value, old, is_known }: Scalar<'_>) -> Result<Value, Message> {
    let Some(text) = spelled::bare_text(value) else { return Ok(value.clone()) };
    let was_bare = spelled::bare_text(old).is_some_and(|old| !is_literal(old));
    let was_string = old.is_string() && spelled::bare_text(old).is_none();
    let is_one_word = matches!(tokens(text).as_slice(), [Token { kind: TokenKind::Word, .. }]);
    if is_literal(text) || (is_known && !was_string) || (was_bare && is_one_word && is_placeholder(text)) {
        return Ok(value.clone());
    }
    scalars::respell(text, NAME)
}
