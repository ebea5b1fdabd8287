//! `shadowed-data`: the API server accepts a key in both `data` and `stringData` of a Secret, and lets `stringData` win.

use serde_json::Value;

use crate::diagnostics::{Remarks, Rule};

/// `is_set` says which keys of `data` the patch has set in `result`.
pub(super) fn refuse(result: &Value, is_set: impl Fn(&str) -> bool, remarks: &mut Remarks) {
    let Some(winners) = result["stringData"].as_object().filter(|_| result["kind"] == "Secret") else { return };
    for key in winners.keys().filter(|key| result["data"].get(key).is_some() && is_set(key)) {
        remarks
            .wrong_result(Rule::ShadowedData, format!("stringData also has {key}, and wins over data"))
            .help(format!("patch {key} in stringData"))
            .help(format!("or have the patch remove {key} from stringData"))
            .at("data")
            .at(key);
    }
}
