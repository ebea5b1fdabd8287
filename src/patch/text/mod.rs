//! `type: text`: replacing pieces of a text that has no format which we can read.

mod matches;

use std::ops::Range;

use memchr::memmem::Finder;
use serde_json::Value;

use self::matches::Accident;
use crate::diagnostics::{Help, Message, Remarks, Rule, Severity, nearest, type_name};
use crate::limits::{COPY_BYTES, JSON_PATCH_OPERATIONS};
use crate::value::{Segment, spelled};

/// How many occurrences are searched for one outside a comment, so that an edit takes linear time.
const MOST_JUDGED: usize = 100;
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

    /// `old` must not cut a word or a number, and at least one of its places must be outside the comments.
    fn reason_to_doubt_places(&self, text: &str, places: &[Range<usize>]) -> Option<Message> {
        let accidents: Vec<_> =
            places.iter().take(MOST_JUDGED).map(|place| matches::accident(text, place.clone(), &self.new)).collect();
        if accidents.contains(&Some(Accident::CutsWord)) {
            let text = "old starts or ends in the middle of a word or a number";
            return Some(Message::new(text, "write the whole word or number in old and new"));
        }
        let message = Message::new(
            "old occurs only in a comment",
            "to change the comment or to take its sign away, start old at that sign",
        );
        accidents.iter().all(Option::is_some).then_some(message)
    }

    /// For a text that has `new` and no other `old`: why that may not be the work of an earlier run.
    fn reason_to_doubt_made(&self, text: &str) -> Option<Message> {
        let copy_old = "copy old from the text, with its blanks";
        // What a deletion leaves is there before it too, so only a near miss of `old` can show that it is not made.
        let only_deletes = self.old.contains(&self.new) && self.old.split_whitespace().ne(self.new.split_whitespace());
        if only_deletes && matches::has_lines_like(text, &self.old) {
            return Some(Message::new("the text does not hold old, but something very like it", copy_old));
        }
        let hidden = "the text holds new only in a comment or within a longer word or number";
        (!self.has_real_new(text)).then(|| Message::new(hidden, copy_old))
    }

    /// Whether `new` stands in the text other than by accident.
    fn has_real_new(&self, text: &str) -> bool {
        if self.new.trim().is_empty() {
            return true;
        }
        let places = occurrences(text, &self.new).into_iter().map(|start| start..start + self.new.len());
        // Where `old` ends in a sign, the text's next word may have come to touch `new`.
        let may_touch = !self.old.starts_with(matches::is_word_character)
            && self.new.starts_with(matches::is_word_character)
            || !self.old.ends_with(matches::is_word_character) && self.new.ends_with(matches::is_word_character);
        let is_real = |place| match matches::accident(text, place, &self.old) {
            Some(Accident::CutsWord) => may_touch,
            Some(Accident::InComment) => false,
            None => true,
        };
        places.take(MOST_JUDGED).any(is_real)
    }

    fn refuse_result(&self, message: Message, remarks: &mut Remarks) {
        remarks
            .wrong_result(Rule::EmbeddedText, message)
            .quoting(format!("old is {:?}", self.old))
            .help(Help::skip("if that is meant", Rule::EmbeddedText));
    }

    fn apply(&self, text: &mut String, remarks: &mut Remarks) {
        let (count, places) = self.find(text);
        let growth = self.new.len().saturating_mul(places.len().saturating_sub(1));
        let message = match count {
            _ if places.is_empty() && self.is_made(text) => {
                match self.reason_to_doubt_made(text) {
                    Some(doubt) => self.refuse_result(doubt, remarks),
                    None => _ = remarks.info(Rule::NoEffect, "the edit is already made"),
                }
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
                "to pick out one, make old longer",
            )
            .help(format!("to replace each, give the edit `count: {count}`")),
            _ => {
                let doubt = self.reason_to_doubt_places(text, &places);
                *text = replaced(text, &places, &self.new);
                let (_, left) = self.find(text);
                if left.is_empty() {
                    let hidden = "new would stand only in a comment or within a longer word or number";
                    let doubt = doubt.or_else(|| {
                        (!self.has_real_new(text)).then(|| Message::new(hidden, "make old and new longer"))
                    });
                    return doubt.into_iter().for_each(|doubt| self.refuse_result(doubt, remarks));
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
            ("timeout 30s", json!({"old": "timeout 30", "new": "timeout 60"}), "timeout 60s"),
            ("-Xmx512m", json!({"old": "512", "new": "1024"}), "-Xmx1024m"),
            ("listen 8080", json!({"old": "listen 8", "new": "# listen 8"}), "# listen 8080"),
            ("a\\nold", json!({"old": "old", "new": "new"}), "a\\nnew"),
            ("# gzip on;", json!({"old": "# gzip on;", "new": "gzip on;"}), "gzip on;"),
            ("# v1\nv1", json!({"old": "v1", "new": "v2", "count": "2"}), "# v2\nv2"),
            ("# the end\n", json!({"old": "the end", "new": "the end\nmore"}), "# the end\nmore\n"),
            ("in a/*.c;\nb 1;\nd/*/e", json!({"old": "b 1;", "new": "b 2;"}), "in a/*.c;\nb 2;\nd/*/e"),
            ("#!/bin/sh", json!({"old": "/bin/sh", "new": "/bin/bash"}), "#!/bin/bash"),
            ("a 'b # c' d", json!({"old": "d", "new": "e"}), "a 'b # c' e"),
            ("<!-- a --><b/>", json!({"old": "<b/>", "new": "<c/>"}), "<!-- a --><c/>"),
            ("allow 10.0.0.1\nallow 10.0.0.2\n", json!({"old": "allow 10.0.0.1\n", "new": ""}), "allow 10.0.0.2\n"),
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
            ("a--", json!([{"old": "a-", "new": "a"}]), "occurs again"),
            ("cache 300", json!([{"old": "cache 30", "new": "cache 60"}]), "in the middle"),
            ("ratio 1.5", json!([{"old": "ratio 1", "new": "ratio 2"}]), "in the middle"),
            ("110.0.0.1", json!([{"old": "10.0.0.1", "new": "10.0.0.2"}]), "in the middle"),
            ("/*\na 1;\n*/", json!([{"old": "a 1;", "new": "a 2;"}]), "only in a comment"),
            ("port 8080", json!([{"old": "080", "new": "443"}]), "in the middle"),
            ("APP_DEBUG=1", json!([{"old": "DEBUG=1", "new": "TRACE=1"}]), "in the middle"),
            ("level warning", json!([{"old": "level warn", "new": "level info"}]), "in the middle"),
            ("#work_mem = 4MB", json!([{"old": "work_mem = 4MB", "new": "work_mem = 8MB"}]), "only in a comment"),
            ("cache 600", json!([{"old": "cache 30", "new": "cache 60"}]), "holds new only"),
            ("cache 3000", json!([{"old": "cache 30", "new": "cache 300"}]), "holds new only"),
            ("# gzip on;", json!([{"old": "#gzip on;", "new": "gzip on;"}]), "very like it"),
            ("a; #b on;", json!([{"old": "b off;", "new": "b on;"}]), "holds new only"),
            ("a;# b off;", json!([{"old": "b off;", "new": "b on;"}]), "only in a comment"),
            ("a; # b on;", json!([{"old": "b off;", "new": "b on;"}]), "holds new only"),
            ("<!--\n<b/>\n-->", json!([{"old": "<a/>", "new": "<b/>"}]), "holds new only"),
            ("  gzip  on;\n", json!([{"old": "gzip on;\n", "new": ""}]), "very like it"),
            ("prometheus :9153\n", json!([{"old": "prometeus :9153\n", "new": ""}]), "very like it"),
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
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 20_000, ..ProptestConfig::default() })]

        #[test]
        fn a_second_run_changes_nothing(text in "[aé1 #\n]{0,8}", old in "[aé1 #\n]{1,2}", new in "[aé1 #\n]{0,3}", count in "[12]") {
            let patch = json!([{"old": old, "new": new, "count": count}]);
            if let Ok(once) = edited(&text, &patch) {
                // What a deletion leaves may look like a near miss of it.
                let twice = edited(&once, &patch);
                prop_assert!(twice == Ok(once) || twice.is_err_and(|refusal| refusal.contains("very like it")));
            }
        }
    }
}
