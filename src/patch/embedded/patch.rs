//! One document of a patch for embedded text, and how it applies to that text's content.

use serde_json::Value;

use super::field::TextField;
use super::tagged_lists;
use crate::diagnostics::{Message, Remark, Remarks, Rule};
use crate::formats;
use crate::formats::{EmbeddedText, Format};
use crate::function::{Declarations, Loader};
use crate::krm::{Document, Identity, sops};
use crate::patch::config::EntryType;
use crate::patch::json::Pointer;
use crate::patch::text::TextEdit;
use crate::patch::{Options, PatchDocument, PatchType, Role, Subject, text};
use crate::schema::KindSchema;
use crate::value::spelled;
use crate::yaml::Dialect;

/// How an entry reads a text: as it is for `type: text`, or parsed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum ReadMode {
    #[default]
    Plain,
    Parsed(Option<Format>),
}

pub(super) enum TextContent {
    Plain(String),
    Parsed(Box<EmbeddedText>),
}

impl TextContent {
    pub(super) fn read(field: &TextField, reading: ReadMode) -> Result<Self, formats::Error> {
        Ok(match reading {
            ReadMode::Plain => Self::Plain(field.text.clone()),
            ReadMode::Parsed(format) => {
                Self::Parsed(Box::new(EmbeddedText::read(field.text.clone(), field.name(), format)?))
            }
        })
    }

    /// A copy to compare with another. Plain text is a list of its lines.
    pub(super) fn documents(&self) -> Vec<Value> {
        match self {
            Self::Plain(text) => vec![text.lines().collect()],
            Self::Parsed(text) => text.documents.clone(),
        }
    }

    /// Returns the new text, unless it cannot be written, and any error or warning.
    pub(super) fn write(&self) -> (Option<String>, Option<Remark>) {
        match self {
            Self::Plain(text) => (Some(text.clone()), None),
            Self::Parsed(text) => match text.write() {
                Ok(written) => (Some(written.text), written.warning),
                Err(error) => (None, Some(*error.0)),
            },
        }
    }
}

/// What a patch needs to know about its entry and about the resource that holds the text.
pub(super) struct PatchContext<'a> {
    pub(super) declarations: &'a Declarations,
    pub(super) holder_kind: String,
    pub(super) pointer: &'a Pointer,
    pub(super) options: Options,
    pub(super) copied: &'a mut usize,
}

pub(super) struct EmbeddedPatch {
    pub(super) written: Document,
    body: EmbeddedBody,
}

enum EmbeddedBody {
    TextEdits(Vec<TextEdit>),
    /// A strategic, merge or JSON patch. Its scalars depend on the text's format, so it is read again for each text.
    Values(PatchType),
}

impl EmbeddedPatch {
    pub(super) fn parse(written: Document, stated: Option<EntryType>, loader: &mut Loader<'_>) -> Option<Self> {
        if stated == Some(EntryType::Text) {
            let (value, mut remarks) =
                (loader.report.ok(written.unambiguous_value(Dialect::Text))?, Remarks::default());
            let body = EmbeddedBody::TextEdits(TextEdit::parse_all(&value, &mut remarks));
            return loader.accept(&written, remarks).then_some(Self { written, body });
        }
        if stated.is_none() && written.elements().any(|edit| edit.get("old").is_some() && edit.get("op").is_none()) {
            let message =
                Message::new("the patch is a list of old and new, but its type is not text", "add `type: text`");
            loader.report.add(written.error(Rule::InvalidPatch, message));
            return None;
        }
        let parsed = PatchDocument::parse_in(Dialect::Spelled, written, stated.and_then(EntryType::of_values), loader)?;
        Some(Self { body: EmbeddedBody::Values(parsed.patch_type()), written: parsed.written })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.written.node().is_list() && self.written.elements().next().is_none()
    }

    pub(super) fn is_strategic(&self) -> bool {
        matches!(self.body, EmbeddedBody::Values(PatchType::Strategic))
    }

    pub(super) fn apply(&self, content: &mut TextContent, context: &mut PatchContext<'_>, remarks: &mut Remarks) {
        match (&self.body, content) {
            (EmbeddedBody::TextEdits(edits), TextContent::Plain(text)) => text::apply(text, edits, remarks),
            (EmbeddedBody::Values(patch_type), TextContent::Parsed(text)) => {
                self.apply_to_values(*patch_type, text, context, remarks)
            }
            // These cannot occur, since the entry's type decides both the body and the content.
            (EmbeddedBody::TextEdits(_), TextContent::Parsed(_)) | (EmbeddedBody::Values(_), TextContent::Plain(_)) => {
            }
        }
    }

    fn apply_to_values(
        &self,
        patch_type: PatchType,
        text: &mut EmbeddedText,
        context: &mut PatchContext<'_>,
        remarks: &mut Remarks,
    ) {
        let patch = text.read_patch(self.written.node());
        let Some(patch) = remarks.ok(Rule::InvalidPatch, patch.map_err(|error| error.message)) else { return };
        let Some(position) = target_document(text, &self.written, remarks) else { return };
        let (has_tagged_lists, value) = (text.has_tagged_lists, &mut text.documents[position]);
        let PatchContext { declarations, holder_kind, pointer, options, copied } = context;
        let schema = declarations.with_merge_keys(KindSchema::of(value), &Identity::of_value(value).kind, &[]);
        let schema = declarations.with_merge_keys(schema, holder_kind, &pointer.steps);
        let encrypted = sops::is_encrypted_file(value).then(|| value.clone());
        let mut apply = |value: &mut Value, written: Document, patch: Value, remarks: &mut Remarks| {
            // Problems in the patch itself were reported when it was loaded.
            let patch = PatchDocument::of_value(written, patch, Some(patch_type), &mut Remarks::default());
            if let Some(patch) = patch {
                patch.apply(Subject { value, schema: schema.root(), role: Role::Data, copied }, *options, remarks);
            }
        };
        if has_tagged_lists {
            tagged_lists::apply_within(value, &self.written, patch, remarks, apply);
        } else {
            apply(value, self.written.clone(), patch, remarks);
        }
        if !remarks.has_errors() {
            sops::review(encrypted.as_ref(), value, remarks);
        }
    }
}

/// The position of the document to patch: the only one, or the only one with the patch's kind and name.
fn target_document(text: &EmbeddedText, patch: &Document, remarks: &mut Remarks) -> Option<usize> {
    // A stray `---` makes an empty document, which is never the one that is meant.
    let filled = || text.documents.iter().enumerate().filter(|(_, document)| !document.is_null());
    let (count, wanted) = (filled().count(), Identity::of_document(patch));
    let is_named = |document: &Value| {
        let found = Identity::of_value(document);
        found.kind == wanted.kind && (wanted.name.is_empty() || spelled::unmarked(&found.name) == wanted.name)
    };
    let mut candidates = filled().filter(|(_, document)| count == 1 || is_named(document));
    let refusal = match (candidates.next(), candidates.next()) {
        (Some((position, Value::Object(_) | Value::Array(_))), None) => return Some(position),
        _ if count > 1 => {
            Message::new(format!("the text holds {count} documents"), "give the patch the kind and name of one of them")
        }
        _ => Message::from("the text is not a YAML or JSON map or list").with_helps(text.other_formats()),
    };
    remarks.error(Rule::EmbeddedText, refusal);
    None
}
