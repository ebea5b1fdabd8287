//! Judges a loss inside a text on the run's final result.

use serde_json::Value;

use super::field::TextField;
use crate::diagnostics::{Remark, Remarks};
use crate::formats::{EmbeddedText, Format};
use crate::patch::json::is_still_lost;
use crate::schema::KindSchema;
use crate::value::FieldPath;

/// Whether a remark is about a loss inside a text of `resource`, and that text has all of it back.
pub(crate) fn is_restored_in_text(remark: &Remark, resource: &Value) -> bool {
    let Some((text, inner)) = text_on(&remark.path, resource).filter(|_| remark.replaced.is_some()) else {
        return false;
    };
    let remark = Remark { path: inner, ..remark.clone() };
    let has_place = |document: &&Value| remark.path.find(document).is_some_and(|it| it.is_array() || it.is_object());
    let mut documents = text.documents.iter().filter(has_place).peekable();
    documents.peek().is_some() && !documents.any(|it| is_still_lost(&remark, it, KindSchema::of(it).root()))
}

/// The text that `path` leads into, and the rest of the path.
fn text_on(path: &FieldPath, resource: &Value) -> Option<(EmbeddedText, FieldPath)> {
    let splits = (1..=path.0.len()).map(|length| path.0.split_at(length));
    let mut splits = splits.map(|(outer, inner)| (FieldPath(outer.to_vec()), FieldPath(inner.to_vec())));
    let (place, inner) = splits.find(|(place, _)| place.find(resource).is_some_and(Value::is_string))?;
    let field = TextField::read(resource, &place, &mut Remarks::default())?;
    // Of the formats that have lists, only TOML may need the entry's `format` to be known.
    let read = |format| EmbeddedText::read(field.text.clone(), field.name(), format).ok();
    Some((read(Some(Format::Toml)).or_else(|| read(None))?, inner))
}
