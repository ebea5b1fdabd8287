//! The one document of kubeadm's that a string field holds.

use serde_json::Value;

use crate::engines::remarks::Remarks;
use crate::field_path::FieldPath;
use crate::functions::embedded;
use crate::yaml::Dialect;

/// Hands `change` the document in the string at `path`, and splices back what it changed.
pub(in crate::functions) fn edit_text(
    holder: &mut Value,
    path: &FieldPath,
    remarks: &mut Remarks,
    change: impl FnOnce(&mut Value, &mut Remarks),
) {
    let Some(field) = path.find_mut(holder) else { return };
    remarks.within_path(path, |remarks| {
        embedded::edit(field, Dialect::Kubectl, remarks, |documents, remarks| match documents {
            [document] => change(document, remarks),
            _ => {
                remarks.error(format!("the text holds {} documents, where there should be one", documents.len()));
            }
        });
    });
}
