//! An element of `patches` that applies to the text inside a string field.

mod field;
mod losses;
mod open;
mod patch;
mod tagged_lists;

pub(crate) use self::losses::is_restored_in_text;
use self::open::EntryPatch;
pub(super) use self::open::OpenTexts;
use self::patch::{EmbeddedPatch, ReadMode};
use super::Options;
use super::config::{EntryType, PatchSpec};
use super::entry::{Copied, read_documents};
use super::json::Pointer;
use super::strategic::ArgsMode;
use crate::diagnostics::{Finding, Message, Rule, Severity};
use crate::function::{Expectation, Loader, Run};
use crate::krm::{Document, Target};

/// Whether the entry is for embedded text.
pub(super) fn is_meant(entry: &PatchSpec) -> bool {
    entry.embedded.is_some() || entry.format.is_some() || entry.patch_type == Some(EntryType::Text)
}

pub(super) struct EmbeddedEntry {
    written: Document,
    target: Target,
    pointer: Pointer,
    reading: ReadMode,
    options: Options,
    patches: Vec<EmbeddedPatch>,
}

impl EmbeddedEntry {
    pub(super) fn load(
        entry: &PatchSpec,
        written: &Document,
        index: usize,
        options: Options,
        loader: &mut Loader<'_>,
    ) -> Option<Self> {
        // Every part is loaded before any failure returns, so that all errors are reported together.
        let invalid = |message| written.error(Rule::InvalidConfig, message);
        let target = entry.target.clone().map(|spec| loader.target(written, spec));
        let place = loader.report.ok(place_and_reading(entry).map_err(invalid));
        let documents = read_documents(entry, written, index, options, loader).and_then(refuse_plain_text);
        let documents = loader.report.ok(documents.map_err(with_form_of_a_patch))?;
        let patches: Vec<_> =
            documents.into_iter().map(|document| EmbeddedPatch::parse(document, entry.patch_type, loader)).collect();
        let mut patches: Vec<_> = patches.into_iter().collect::<Option<_>>()?;
        patches.retain(|patch| !patch.is_empty());
        let (pointer, reading) = place?;

        let merges_args = entry.options.unwrap_or_default().args == Some(ArgsMode::Merge);
        if merges_args && !patches.iter().all(EmbeddedPatch::is_strategic) {
            let message =
                Message::new("options.args: merge works only in a strategic patch", "remove it, or change the type");
            loader.report.add(invalid(message));
            return None;
        }
        let Some(target) = target else {
            let message =
                Message::new("a patch with embedded does not say which resource it is for", "give the entry a target");
            loader.report.extend(patches.first().map(|first| first.written.error(Rule::InvalidConfig, message)));
            return None;
        };
        Some(Self { written: written.clone(), target: target?, pointer, reading, options, patches })
    }

    pub(super) fn apply<'a>(&'a self, run: &mut Run<'_>, texts: &mut OpenTexts<'a>, copied: &mut Copied) {
        texts.prepare_for(self.reading, &self.pointer, run);
        run.begin_entry(&self.written);
        run.under(self.options.policy(), |run| {
            if self.patches.is_empty() {
                let empty = Finding::new(Severity::Info, Rule::NoEffect, "the patch is empty");
                return run.report.add(empty.at(self.written.location()));
            }
            let expectation = Expectation::new(self.options.allow_no_target_match, self.options.expect_matches);
            for id in run.select(&self.target, expectation, &self.written) {
                for patch in &self.patches {
                    let step = EntryPatch { patch, pointer: &self.pointer, options: self.options };
                    texts.apply(step, id, run, copied.entry(id).or_default());
                }
            }
        });
    }
}

fn place_and_reading(entry: &PatchSpec) -> Result<(Pointer, ReadMode), Message> {
    let is_text = entry.patch_type == Some(EntryType::Text);
    let Some(pointer) = &entry.embedded else {
        let key = if is_text { "type: text" } else { "format" };
        return Err(Message::new(
            format!("{key} is for the text inside a field"),
            "say which, as in `embedded: /data/Corefile`",
        ));
    };
    if is_text && entry.format.is_some() {
        return Err(Message::new("type: text takes the text as it is, in no format", "remove format"));
    }
    Ok((Pointer::parse(pointer)?, if is_text { ReadMode::Plain } else { ReadMode::Parsed(entry.format) }))
}

/// `key = value` is valid YAML: a string.
fn refuse_plain_text(documents: Vec<Document>) -> Result<Vec<Document>, Finding> {
    match documents.iter().find(|document| document.text(&[]).is_some_and(|text| text.contains('='))) {
        Some(text) => {
            Err(text.error(Rule::InvalidPatch, "the patch is a string, not a map of fields or a list of operations"))
        }
        None => Ok(documents),
    }
}

/// People write the patch for an INI or TOML text in that format.
fn with_form_of_a_patch(error: Finding) -> Finding {
    if matches!(error.rule, Rule::InvalidYaml | Rule::InvalidPatch) {
        return error.help("a patch is YAML whatever the text's format, as in `section: {key: value}`");
    }
    error
}
