//! One document of a patch for embedded text, and how it applies to that text's content.

use serde_json::Value;

use super::field::Field;
use super::tagged_lists;
use crate::diagnostics::{Message, Remark, Remarks, Rule, Severity};
use crate::formats;
use crate::formats::{EmbeddedText, Format, LAYOUT_LOST};
use crate::function::Loader;
use crate::function::schemas::Declarations;
use crate::krm::{Document, Identity, sops};
use crate::patch::config::EntryType;
use crate::patch::json::Pointer;
use crate::patch::text::Replacement;
use crate::patch::{Options, PatchDocument, PatchType, Role, Subject, text};
use crate::schema::KindSchema;
use crate::value::{FieldPath, spelled};
use crate::yaml::Dialect;

/// How an entry takes a text.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Reading {
    #[default]
    Plain,
    Parsed(Option<Format>),
}

pub(super) enum Content {
    Plain(String),
    Parsed(Box<EmbeddedText>),
}

impl Content {
    pub(super) fn read(field: &Field, reading: Reading) -> Result<Self, formats::Error> {
        Ok(match reading {
            Reading::Plain => Self::Plain(field.text.clone()),
            Reading::Parsed(format) => {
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

    /// The text unless it cannot be written, and what is to be said of it.
    pub(super) fn write(&self) -> (Option<String>, Option<Remark>) {
        let layout_lost = || Remark::new(Severity::Warning, Rule::EmbeddedText, FieldPath::default(), LAYOUT_LOST);
        match self {
            Self::Plain(text) => (Some(text.clone()), None),
            Self::Parsed(text) => match text.write() {
                Ok(written) => (Some(written.text), written.lost_layout.then(layout_lost)),
                Err(error) => (None, Some(*error.0)),
            },
        }
    }
}

/// Where and how a patch is applied.
pub(super) struct Setting<'a> {
    pub(super) declarations: &'a Declarations,
    pub(super) holder_kind: String,
    pub(super) pointer: &'a Pointer,
    pub(super) options: Options,
    pub(super) copied: &'a mut usize,
}

pub(super) struct EmbeddedPatch {
    pub(super) written: Document,
    body: Body,
}

enum Body {
    Replacements(Vec<Replacement>),
    /// What its scalars mean depends on the text's format, so it is read again for each text.
    Values(PatchType),
}

impl EmbeddedPatch {
    pub(super) fn parse(written: Document, stated: Option<EntryType>, loader: &mut Loader<'_>) -> Option<Self> {
        if stated == Some(EntryType::Text) {
            let (value, mut remarks) =
                (loader.report.ok(written.unambiguous_value(Dialect::Text))?, Remarks::default());
            let body = Body::Replacements(Replacement::parse_all(&value, &mut remarks));
            return loader.accept(&written, remarks).then_some(Self { written, body });
        }
        if stated.is_none() && written.elements().any(|edit| edit.get("old").is_some() && edit.get("op").is_none()) {
            let message =
                Message::new("the patch is a list of old and new, but its type is not text", "add `type: text`");
            loader.report.add(written.error(Rule::InvalidPatch, message));
            return None;
        }
        let parsed = PatchDocument::parse_in(Dialect::Spelled, written, stated.and_then(EntryType::of_values), loader)?;
        Some(Self { body: Body::Values(parsed.patch_type()), written: parsed.written })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.written.node().is_list() && self.written.elements().next().is_none()
    }

    pub(super) fn is_strategic(&self) -> bool {
        matches!(self.body, Body::Values(PatchType::Strategic))
    }

    pub(super) fn apply(&self, content: &mut Content, setting: &mut Setting<'_>, remarks: &mut Remarks) {
        match (&self.body, content) {
            (Body::Replacements(edits), Content::Plain(text)) => text::apply(text, edits, remarks),
            (Body::Values(patch_type), Content::Parsed(text)) => {
                self.apply_to_values(*patch_type, text, setting, remarks)
            }
            // The entry's type decides both.
            (Body::Replacements(_), Content::Parsed(_)) | (Body::Values(_), Content::Plain(_)) => {}
        }
    }

    fn apply_to_values(
        &self,
        patch_type: PatchType,
        text: &mut EmbeddedText,
        setting: &mut Setting<'_>,
        remarks: &mut Remarks,
    ) {
        let patch = text.read_patch(self.written.node());
        let Some(patch) = remarks.ok(Rule::InvalidPatch, patch.map_err(|error| error.message)) else { return };
        let Some(value) = meant_document(&mut text.documents, &self.written, remarks) else { return };
        let Setting { declarations, holder_kind, pointer, options, copied } = setting;
        let schema = declarations.with_merge_keys(KindSchema::of(value), &Identity::of_value(value).kind, &[]);
        let schema = declarations.with_merge_keys(schema, holder_kind, &pointer.steps);
        let encrypted = sops::is_encrypted_file(value).then(|| value.clone());
        let mut apply = |value: &mut Value, written: Document, patch: Value, remarks: &mut Remarks| {
            // What there is to say of the patch itself was said when it was loaded.
            let patch = PatchDocument::of_value(written, patch, Some(patch_type), &mut Remarks::default());
            if let Some(patch) = patch {
                patch.apply(Subject { value, schema: schema.root(), role: Role::Data, copied }, *options, remarks);
            }
        };
        if text.has_tagged_lists {
            tagged_lists::apply_within(value, &self.written, patch, remarks, apply);
        } else {
            apply(value, self.written.clone(), patch, remarks);
        }
        if !remarks.has_errors() {
            sops::review(encrypted.as_ref(), value, remarks);
        }
    }
}

/// The only document of an embedded text, or the only one with the patch's kind and name.
fn meant_document<'a>(documents: &'a mut [Value], patch: &Document, remarks: &mut Remarks) -> Option<&'a mut Value> {
    let (count, wanted) = (documents.len(), Identity::of_document(patch));
    let mut fitting = documents.iter_mut().filter(|document| {
        let has = Identity::of_value(document);
        count == 1
            || (has.kind == wanted.kind && (wanted.name.is_empty() || spelled::unmarked(&has.name) == wanted.name))
    });
    let refusal = match (fitting.next(), fitting.next()) {
        (Some(document @ (Value::Object(_) | Value::Array(_))), None) => return Some(document),
        _ if count > 1 => {
            Message::new(format!("the text holds {count} documents"), "give the patch the kind and name of one of them")
        }
        _ => Message::new(
            "the text is not a YAML or JSON map or list",
            "name its format, use type: text, or patch the field as a whole",
        ),
    };
    remarks.error(Rule::EmbeddedText, refusal);
    None
}
