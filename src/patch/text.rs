//! `type: text`: replacing pieces of a text that has no format which we can read.

use std::ops::Range;

use memchr::memmem::Finder;
use serde_json::Value;

use crate::diagnostics::{Message, Remarks, Rule, Severity, nearest, type_name};
use crate::limits::{COPY_BYTES, JSON_PATCH_OPERATIONS};
use crate::value::{Segment, spelled};

const KEYS: [&str; 3] = ["old", "new", "count"];

/// One edit of a text patch.
///
/// ```yaml
/// - {old: cache 30, new: cache 300}
/// ```
#[derive(Clone, Debug)]
pub(crate) struct TextEdit {
    old: String,
    new: String,
    count: usize,
}

impl TextEdit {
    /// Reads a whole patch, whose scalars are all text. A remark's path is a place in the patch.
    pub(crate) fn parse_all(patch: &Value, remarks: &mut Remarks) -> Vec<Self> {
        let Value::Array(edits) = patch else {
            let message = format!("the patch is {}, but a text patch is a list of old and new", type_name(patch));
            remarks.error(Rule::InvalidPatch, message).help("write each edit as `- {old: ..., new: ...}`");
            return Vec::new();
        };
        if edits.len() > JSON_PATCH_OPERATIONS {
            let message =
                format!("the patch has {} edits, over the limit of {JSON_PATCH_OPERATIONS} operations", edits.len());
            remarks.error(Rule::Limit, message).help("split it");
            return Vec::new();
        }
        let parsed = edits.iter().enumerate().filter_map(|(index, written)| {
            remarks.within(|| Segment::Index(index), |remarks| remarks.ok(Rule::InvalidPatch, Self::parse(written)))
        });
        parsed.collect()
    }

    fn parse(written: &Value) -> Result<Self, Message> {
        let Value::Object(fields) = written else {
            return Err(Message::new(format!("an edit is {}, not a map", type_name(written)), "give it old and new"));
        };
        if let Some(unknown) = fields.keys().find(|key| !KEYS.contains(&key.as_str())) {
            // A comma within braces makes a key of the text after it, which may be a Secret's.
            return Err(match nearest(unknown, KEYS) {
                Some(near) => Message::new("an edit has an unknown key", format!("did you mean {near}?")),
                None => {
                    Message::new("an edit has a key other than old, new and count", "put a text with a comma in quotes")
                }
            });
        }
        let text = |key: &str| {
            let text = written[key].as_str().filter(|_| spelled::tag(&written[key]).is_none());
            let hint = "put it in quotes, which may be empty for new";
            text.map(str::to_owned).ok_or_else(|| Message::new(format!("the edit needs {key}, as a string"), hint))
        };
        let (old, new) = (text("old")?, text("new")?);
        if old.is_empty() {
            return Err(Message::new("old is empty", "to add text, repeat a neighbouring line in old and new"));
        }
        let count =
            fields.get("count").map_or(Some(1), |count| count.as_str()?.parse().ok().filter(|&count| count > 0));
        let count =
            count.ok_or_else(|| Message::new("count is not a whole number, 1 or more", "say how often old occurs"))?;
        Ok(Self { old, new, count })
    }

    /// Converts the edit's line breaks to CRLF if the text has those, since YAML always gives a patch LF.
    fn with_line_breaks_of(&self, text: &str) -> Self {
        let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        if !is_crlf || self.old.contains('\r') || (self.old.contains('\n') && text.contains(&self.old)) {
            return self.clone();
        }
        let converted = |piece: &str| piece.replace("\r\n", "\n").replace('\n', "\r\n");
        Self { old: converted(&self.old), new: converted(&self.new), count: self.count }
    }

    /// Whether the `old` at `start` is part of a `new`.
    fn is_within_new(&self, text: &str, start: usize, offsets: &[usize]) -> bool {
        let mut beginnings = offsets.iter().filter_map(|&offset| text.get(start.checked_sub(offset)?..));
        beginnings.any(|rest| rest.starts_with(&self.new))
    }

    /// How often `old` occurs, and where it does outside `new`.
    fn find(&self, text: &str) -> (usize, Vec<Range<usize>>) {
        let (all, offsets) = (occurrences(text, &self.old), occurrences(&self.new, &self.old));
        let outside = all.iter().filter(|&&start| !self.is_within_new(text, start, &offsets));
        (all.len(), outside.map(|&start| start..start + self.old.len()).collect())
    }

    /// Whether the text already has the replacement, and no `old` outside it. The edit is then skipped.
    fn is_made(&self, text: &str) -> bool {
        text.contains(&self.new) && self.find(text).1.is_empty()
    }

    fn apply(&self, text: &mut String, remarks: &mut Remarks) {
        let (count, places) = self.find(text);
        let growth = self.new.len().saturating_mul(places.len().saturating_sub(1));
        let message = match count {
            _ if places.is_empty() && self.is_made(text) => {
                remarks.info(Rule::NoEffect, "the edit is already made");
                return;
            }
            _ if growth > COPY_BYTES => {
                let message = format!("the copies of new pass the copy limit of {} MiB", COPY_BYTES >> 20);
                remarks.error(Rule::Limit, message).help("replace less");
                return;
            }
            0 => Message::new("the text holds neither old nor new", "copy old from the text, with its blanks"),
            _ if places.array_windows().any(|[one, next]| next.start < one.end) => {
                Message::new("old overlaps itself in the text", "make it longer")
            }
            _ if count != self.count => Message::new(
                format!("old occurs {count} time(s) in the text, not {}", self.count),
                format!("make old longer to pick out one, or set count: {count}"),
            ),
            _ => {
                *text = replaced(text, &places, &self.new);
                let (_, left) = self.find(text);
                if left.is_empty() {
                    return;
                }
                Message::new("old occurs again after the edit, so a second run would repeat it", "make old longer")
            }
        };
        remarks.error(Rule::EmbeddedText, message).quoting(format!("old is {:?}", self.old));
    }
}

/// The offsets of `piece` in `text`, including overlapping ones.
fn occurrences(text: &str, piece: &str) -> Vec<usize> {
    // Every edit searches the whole text, and `str::find` takes several times as long.
    let finder = Finder::new(piece);
    let next = |from: usize| Some(from + finder.find(text.as_bytes().get(from..)?)?);
    std::iter::successors(next(0), |start| next(start + 1)).collect()
}

fn replaced(text: &str, places: &[Range<usize>], new: &str) -> String {
    let (mut out, mut from) = (String::with_capacity(text.len() + new.len()), 0);
    for place in places {
        out.extend([text.get(from..place.start).unwrap_or_default(), new]);
        from = place.end;
    }
    out + text.get(from..).unwrap_or_default()
}

/// Applies the edits in turn, and stops at the first that fails, since later ones may depend on it.
pub(crate) fn apply(text: &mut String, edits: &[TextEdit], remarks: &mut Remarks) {
    let edits: Vec<_> = edits.iter().map(|edit| edit.with_line_breaks_of(text)).collect();
    for (index, edit) in edits.iter().enumerate() {
        let mut own = Remarks::default();
        edit.apply(text, &mut own);
        let has_failed = own.has_errors();
        own.0.iter_mut().for_each(|remark| remark.operation = Some(index));
        remarks.0.append(&mut own.0);
        if has_failed {
            return;
        }
    }
    if let Some(undone) = edits.iter().take(edits.len().saturating_sub(1)).position(|edit| !edit.is_made(text)) {
        let message = Message::new(
            "a later edit changes what this one made, so a second run would not find it made",
            "join the two into one edit",
        );
        remarks.add(Severity::Advice, Rule::EmbeddedText, message).operation = Some(undone);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    /// The new text, or the first remark that is no info.
    fn edited(text: &str, patch: &Value) -> Result<String, String> {
        let (mut text, mut remarks) = (text.to_owned(), Remarks::default());
        apply(&mut text, &TextEdit::parse_all(patch, &mut remarks), &mut remarks);
        let remark = remarks.0.into_iter().find(|remark| remark.severity != Severity::Info);
        remark.map_or(Ok(text), |remark| Err(remark.message.text))
    }

    #[test]
    fn edits_are_made_where_they_are_not_yet() {
        for (text, edit, expected) in [
            ("cache 300", json!({"old": "cache 300", "new": "cache 30"}), "cache 30"),
            ("a\nb\n", json!({"old": "a\n", "new": ""}), "b\n"),
            ("a;\r\nb;\r\n", json!({"old": "a;\nb;", "new": "a;\nc;"}), "a;\r\nc;\r\n"),
            ("a;\r\n", json!({"old": "a;", "new": "a;\nc;"}), "a;\r\nc;\r\n"),
            ("p 80, p 8080", json!({"old": "p 80", "new": "p 8080", "count": "2"}), "p 8080, p 8080"),
        ] {
            let patch = json!([edit]);
            assert_eq!(edited(text, &patch).as_deref(), Ok(expected));
            assert_eq!(edited(expected, &patch).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn doubtful_edits_are_told_of() {
        for (text, patch, expected) in [
            ("aaa", json!([{"old": "aa", "new": "b"}]), "overlaps"),
            ("100", json!([{"old": "10", "new": "1"}]), "occurs again"),
            ("a", json!([{"old": "a", "new": "b", "count": "2"}]), "occurs 1 time(s) in the text, not 2"),
            ("a", json!([{"old": "a", "new": "b"}, {"old": "b", "new": "c"}]), "a later edit"),
            ("a", json!([{"old": "", "new": "b"}]), "old is empty"),
            ("a", json!([{"old": "a", "new": null}]), "needs new"),
            ("a", json!([{"old": "a", "new": "b", "count": "0"}]), "count"),
            ("a", json!([{"old": "a", "new": "b", "cuont": "1"}]), "unknown key"),
            ("a", json!({"old": "a", "new": "b"}), "is a list"),
            ("a,a", json!([{"old": "a", "new": "b".repeat(COPY_BYTES + 1), "count": "2"}]), "copy limit"),
        ] {
            assert!(edited(text, &patch).unwrap_err().contains(expected), "{expected}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn a_second_run_changes_nothing(text in "[abé\n]{0,8}", old in "[abé\n]{1,2}", new in "[abé\n]{0,3}", count in "[12]") {
            let patch = json!([{"old": old, "new": new, "count": count}]);
            if let Ok(once) = edited(&text, &patch) {
                prop_assert_eq!(edited(&once, &patch), Ok(once));
            }
        }
    }
}
