//! YAML, with each tag, digit and quote as it was spelled.

use serde_json::Value;

use super::{Error, WrittenText};
use crate::diagnostics::{Remark, Rule, Severity};
use crate::value::FieldPath;
use crate::yaml::{Dialect, Edit, Quotes, Source};

pub(crate) const LAYOUT_LOST: &str =
    "the embedded document's layout could not be kept: its values are right, but comments are lost";

pub(super) fn read(text: &str, quotes: &mut Quotes) -> Result<Vec<Value>, Error> {
    let source = Source::parse(text.to_owned())?;
    source.documents().for_each(|root| quotes.note_all(root));
    Ok(source.documents().map(|root| root.to_value(Dialect::Spelled)).collect::<Result<_, _>>()?)
}

pub(super) fn write(text: &str, documents: &[Value], quotes: &Quotes) -> Result<WrittenText, Error> {
    rewrite(&Source::parse(text.to_owned())?, documents, Dialect::Spelled, quotes)
}

pub(super) fn rewrite(
    source: &Source,
    documents: &[Value],
    dialect: Dialect,
    quotes: &Quotes,
) -> Result<WrittenText, Error> {
    let edits: Vec<_> =
        source.documents().zip(documents).map(|(root, value)| (root.id(), Edit::Replace(value))).collect();
    let rewritten = source.rewrite_quoted(&edits, dialect, quotes)?;
    let layout_lost = || Remark::new(Severity::Warning, Rule::EmbeddedText, FieldPath::default(), LAYOUT_LOST);
    Ok(WrittenText { text: rewritten.text, warning: (!rewritten.emitted_afresh.is_empty()).then(layout_lost) })
}
