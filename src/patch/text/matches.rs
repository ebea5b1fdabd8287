//! Whether a piece of an edit, where it occurs in a text, is what the edit's author meant.

use std::ops::Range;

use memchr::memmem;

use crate::value::is_misspelling;

/// The longest unit that may follow a number: the `MiB` of `512MiB`.
const LONGEST_UNIT: usize = 3;

/// Why an occurrence of `old` or `new` is likely an accident.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Accident {
    /// `cache 30` in `cache 300`.
    CutsWord,
    /// `gzip on;` in `# gzip on;`.
    InComment,
}

/// Judges the occurrence at `place` of one piece of an edit. `other` is the edit's other piece. A first or last
/// word on which the two agree only anchors the edit, and may be cut.
pub(super) fn accident(text: &str, place: Range<usize>, other: &str) -> Option<Accident> {
    let (before, piece, after) = (text.get(..place.start)?, text.get(place.clone())?, text.get(place.end..)?);
    let (words, other_words) = (|| piece.split(char::is_whitespace), || other.split(char::is_whitespace));
    let cuts_at_start = starts_inside_word(before, piece) && words().next() != other_words().next();
    let cuts_at_end = ends_inside_word(piece, after) && words().next_back() != other_words().next_back();
    if cuts_at_start || cuts_at_end {
        return Some(Accident::CutsWord);
    }
    let changes_first_line = piece.lines().next() != other.lines().next();
    (changes_first_line && !piece.starts_with(['\r', '\n']) && is_in_comment(before, after))
        .then_some(Accident::InComment)
}

/// Scripts without case, such as Chinese, put no blanks between words, so their letters do not count.
pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_digit() || character == '_' || character.is_lowercase() || character.is_uppercase()
}

/// A number may follow letters, as in `-Xmx512m`, and a word may follow an escape such as `\n`.
fn starts_inside_word(before: &str, piece: &str) -> bool {
    let mut earlier = before.chars().rev();
    match (earlier.next(), earlier.next(), piece.chars().next()) {
        (Some(previous), second, Some('0'..='9')) => {
            previous.is_ascii_digit() || (previous == '.' && second.is_some_and(|it| it.is_ascii_digit()))
        }
        (Some(previous), second, Some(first)) => {
            is_word_character(previous) && is_word_character(first) && second != Some('\\')
        }
        _ => false,
    }
}

/// A unit may follow a number, as in `30s`, but more digits may not, nor a fraction.
fn ends_inside_word(piece: &str, after: &str) -> bool {
    let rest = after.split(|it| !is_word_character(it)).next().unwrap_or_default();
    if piece.ends_with(|last: char| last.is_ascii_digit()) {
        let is_unit = rest.len() <= LONGEST_UNIT && rest.chars().all(char::is_alphabetic);
        return !is_unit || matches!(after.as_bytes(), [b'.', b'0'..=b'9', ..]);
    }
    piece.ends_with(is_word_character) && !rest.is_empty()
}

/// The text's format is unknown, so this knows the comments that most formats share.
fn is_in_comment(before: &str, after: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default().trim_start_matches(['\u{feff}', ' ', '\t']);
    let is_whole_line = !line.starts_with("#!") && ["#", ";", "//", "-- "].iter().any(|sign| line.starts_with(sign));
    let is_trailing = [" # ", "\t# ", " // ", ";#", "; #", ";\t#", "; //"].iter().any(|sign| {
        let is_outside_quotes = |code: &str| ['"', '\''].iter().all(|quote| code.matches(*quote).count() % 2 == 0);
        line.split_once(sign).is_some_and(|(code, _)| is_outside_quotes(code))
    });
    let is_in_block = |opening: &str, closing: &str| {
        // A `/*` that follows a word is a glob, as in `conf.d/*.conf`.
        let is_opening = |(earlier, _): &(&str, &str)| {
            opening != "/*" || earlier.is_empty() || earlier.ends_with(char::is_whitespace)
        };
        // Most texts have no such comment, and this search shows that several times as fast as the next.
        memmem::find(after.as_bytes(), closing.as_bytes()).is_some()
            && before.rsplit_once(opening).filter(is_opening).is_some_and(|(_, rest)| !rest.contains(closing))
    };
    is_whole_line || is_trailing || is_in_block("<!--", "-->") || is_in_block("/*", "*/")
}

/// Whether whole lines of the text are `piece` but for their blanks, or but for a slip of the hand.
pub(super) fn has_lines_like(text: &str, piece: &str) -> bool {
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    let wanted: Vec<String> = piece.trim().lines().map(words).collect();
    let lines: Vec<String> = text.lines().map(words).collect();
    let is_like = |(line, wanted): (&String, &String)| {
        let is_comment = |line: &str| line.starts_with(['#', ';', '/']);
        line == wanted || (is_comment(line) == is_comment(wanted) && is_misspelling(wanted, line))
    };
    !wanted.is_empty() && lines.windows(wanted.len()).any(|window| window.iter().zip(&wanted).all(is_like))
}
