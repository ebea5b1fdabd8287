//! Disguises JSON with comments and placeholders as YAML, so that the YAML writer can edit it, and undoes that.

use super::is_literal;
use super::tokens::{self, TokenKind, tokens};
use crate::formats::Error;
use crate::value::spelled;
use crate::value::spelled::MARK;

/// In `text`, each comment is a YAML comment that holds its index in `comments`, and each placeholder a marked string.
pub(super) struct Masked<'a> {
    pub(super) text: String,
    comments: Vec<Comment<'a>>,
}

/// YAML wants a blank before a comment and a line break after it. Those that the mask adds go with it again.
struct Comment<'a> {
    text: &'a str,
    gained_blank: bool,
    gained_break: bool,
}

impl<'a> Masked<'a> {
    pub(super) fn new(original: &'a str) -> Result<Self, Error> {
        let tokens = tokens(original);
        tokens::check(&tokens)?;
        let line_break = if original.contains("\r\n") { "\r\n" } else { "\n" };
        let (mut text, mut comments, mut rest) = (String::new(), Vec::new(), original);
        for (index, token) in tokens.iter().enumerate() {
            rest = rest.get(token.text.len()..).unwrap_or_default();
            match token.kind {
                TokenKind::Comment => {
                    let gained_blank = !text.is_empty() && !text.ends_with([' ', '\t', '\n', '\r', '\u{feff}']);
                    let gained_break =
                        !rest.is_empty() && !rest.trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
                    text.push_str(if gained_blank { " " } else { "" });
                    text.push_str(&format!("#{MARK}{};", comments.len()));
                    text.push_str(if gained_break { line_break } else { "" });
                    comments.push(Comment { text: token.text, gained_blank, gained_break });
                }
                TokenKind::Word if is_literal(token.text) || is_plain_key(token.text, &tokens, index) => {
                    text.push_str(token.text)
                }
                TokenKind::Word => text.push_str(&spelled::bare(token.text).to_string()),
                TokenKind::Space | TokenKind::Sign | TokenKind::String => text.push_str(token.text),
            }
        }
        Ok(Self { text, comments })
    }

    /// Undoes the mask in an edited text.
    pub(super) fn unmask(&self, edited: &str) -> String {
        let opening = format!("#{MARK}");
        let mut pieces = edited.split(&opening);
        let mut text = spelled::revealed(pieces.next().unwrap_or_default());
        for (number, mut rest) in pieces.filter_map(|piece| piece.split_once(';')) {
            let Some(comment) = number.parse().ok().and_then(|number: usize| self.comments.get(number)) else {
                continue;
            };
            if comment.gained_blank && text.ends_with(' ') {
                text.pop();
            }
            if comment.gained_break {
                rest = rest.strip_prefix("\r\n").or(rest.strip_prefix('\n')).unwrap_or(rest);
            }
            text.extend([comment.text, &spelled::revealed(rest)]);
        }
        text
    }
}

/// A key of JSON5's, which has no quotes, and which YAML reads by the same name.
fn is_plain_key(word: &str, tokens: &[tokens::Token<'_>], index: usize) -> bool {
    tokens::following(tokens, index) == ":" && !word.contains(['{', '%', '@'])
}
