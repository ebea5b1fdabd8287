//! Editing a document of kubeadm's that a string field holds, as its ConfigMaps do.

use serde_json::Value;

use super::repeated_key;
use crate::diagnostics::{Remarks, Rule, type_name};
use crate::formats;
use crate::formats::LAYOUT_LOST;
use crate::value::FieldPath;
use crate::yaml::{Dialect, Edit, Source};

/// Hands `change` the documents in `field`, and splices back what it changed.
fn edit(field: &mut Value, remarks: &mut Remarks, change: impl FnOnce(&mut [Value], &mut Remarks)) {
    let dialect = Dialect::Kubectl;
    let Value::String(text) = field else {
        remarks.error(
            Rule::EmbeddedText,
            format!("found {}, where there should be a string that holds YAML or JSON", type_name(field)),
        );
        return;
    };
    let rewritten = Source::parse(text.clone()).and_then(|source| {
        let mut documents = source.documents().map(|root| root.to_value(dialect)).collect::<Result<Vec<_>, _>>()?;
        if let Some(repeat) = source.documents().find_map(|root| root.refuse_duplicate_keys().err()) {
            remarks.wrong_result(Rule::RepeatedKey, repeated_key(repeat));
        }
        change(&mut documents, remarks);
        let edits: Vec<_> =
            source.documents().zip(&documents).map(|(root, value)| (root.id(), Edit::Replace(value))).collect();
        source.rewrite(if remarks.has_errors() { &[] } else { &edits }, dialect)
    });
    match rewritten {
        Ok(rewritten) => {
            if !rewritten.emitted_afresh.is_empty() {
                remarks.warn(Rule::EmbeddedText, LAYOUT_LOST);
            }
            *text = rewritten.text;
        }
        Err(error) => remarks.0.push(*formats::Error::from(error).0),
    }
}

/// As `edit`, for the string at `path` that holds one document of kubeadm's.
pub(crate) fn edit_only_document(
    holder: &mut Value,
    path: &FieldPath,
    remarks: &mut Remarks,
    change: impl FnOnce(&mut Value, &mut Remarks),
) {
    let Some(field) = path.find_mut(holder) else { return };
    remarks.within_path(path, |remarks| {
        edit(field, remarks, |documents, remarks| match documents {
            [document @ Value::Object(_)] => change(document, remarks),
            _ => {
                remarks
                    .error(Rule::EmbeddedText, "the text should hold exactly one document, which is a map")
                    .help("fetch the resource afresh");
            }
        });
    });
}
