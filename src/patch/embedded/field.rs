//! The string field that holds a text, perhaps in base64.

use serde_json::Value;

use crate::diagnostics::{Message, Remarks, Rule, type_name};
use crate::value::{FieldPath, Segment, base64, pointer_step};

pub(super) struct TextField {
    pub(super) place: FieldPath,
    pub(super) holder_kind: String,
    /// The text, decoded if the field is in base64.
    pub(super) text: String,
    is_base64: bool,
}

impl TextField {
    pub(super) fn read(resource: &Value, place: &FieldPath, remarks: &mut Remarks) -> Option<Self> {
        let holder_kind = resource["kind"].as_str().unwrap_or_default().to_owned();
        let is_secret_data = |map: &str| map == "data" && holder_kind == "Secret" && resource["apiVersion"] == "v1";
        let is_base64 = match place.0.as_slice() {
            [Segment::Key(map), Segment::Key(key)] if is_secret_data(map) => {
                if resource["stringData"][key].is_string() {
                    remarks
                        .wrong_result(Rule::ShadowedData, "stringData has this key too, and wins")
                        .help(format!("write `embedded: /stringData{}`", pointer_step(key)));
                }
                true
            }
            [Segment::Key(map), _] => map == "binaryData",
            _ => false,
        };
        let text = match place.find(resource)? {
            Value::String(text) if is_base64 => decode(text),
            Value::String(text) => Ok(text.clone()),
            other => {
                let text = format!("found {}, where there should be a string that holds a text", type_name(other));
                Err(Message::new(text, "patch it without `embedded`"))
            }
        };
        Some(Self { place: place.clone(), text: remarks.ok(Rule::EmbeddedText, text)?, holder_kind, is_base64 })
    }

    /// The key that holds the text, which is often a file's name.
    pub(super) fn name(&self) -> &str {
        if let Some(Segment::Key(key)) = self.place.0.last() { key } else { "" }
    }

    /// Stores the text in the resource. An unchanged text keeps its original encoding.
    pub(super) fn write(&self, resource: &mut Value, text: String) {
        if let Some(field) = self.place.find_mut(resource).filter(|_| text != self.text) {
            *field = Value::String(if self.is_base64 { base64::encode(&text) } else { text });
        }
    }
}

fn decode(encoded: &str) -> Result<String, Message> {
    let bytes = base64::decode(encoded).ok_or_else(|| {
        Message::new("the value is not base64", "encode it, or decrypt or fill it in before patching")
    })?;
    String::from_utf8(bytes)
        .map_err(|_| Message::new("the decoded value is not UTF-8 text", "patch the field as a whole"))
}
