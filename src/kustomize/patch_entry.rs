//! The entries of a kustomization's lists of patches.

use serde_json::{Map, Value, json};

use super::keys::field;
use crate::diagnostics::{Finding, Rule};
use crate::krm::{Document, TargetSpec};
use crate::yaml::Source;

type Reader = fn(&Document) -> Result<PatchEntry, Finding>;

/// The lists that kustomize applies right after the Components, in its order. `patchesJson6902` runs later.
pub(crate) const PATCH_LISTS: [(&str, Reader); 2] =
    [("patchesStrategicMerge", PatchEntry::of_text), ("patches", PatchEntry::of_map)];

pub(crate) const JSON_6902: &str = "patchesJson6902";

pub(crate) struct PatchEntry {
    pub(crate) written: Document,
    /// The same entry, as a Patch config would have it.
    pub(crate) value: Value,
}

impl PatchEntry {
    fn new(written: &Document, value: Value) -> Self {
        Self { written: written.clone(), value }
    }

    /// kustomize takes the text for a patch if it reads as one, and else for a path.
    fn of_text(written: &Document) -> Result<Self, Finding> {
        let text = written.text(&[]).filter(|text| !text.is_empty());
        let text = text.ok_or_else(|| {
            written
                .error(Rule::InvalidKustomization, "the entry is no string")
                .help("write a path, or a patch after `- |`")
        })?;
        let is_inline = text.contains('\n')
            || Source::parse(text.to_owned()).is_ok_and(|source| source.documents().any(|root| root.is_map()));
        Ok(Self::new(written, json!({if is_inline { "patch" } else { "path" }: text})))
    }

    pub(crate) fn of_map(written: &Document) -> Result<Self, Finding> {
        if written.text(&[]).is_some() {
            return Err(written
                .error(Rule::InvalidKustomization, "the entry is a string, which `patches` no longer takes")
                .help("put `path: ` before it"));
        }
        let mut entry = respelled(written, &["path", "patch", "target", "options"])?;
        if let Some(target) = field(written, "target") {
            let target = respelled(&target, &TargetSpec::KEYS)?;
            // kustomize takes an empty target for every resource, and Patch needs a pattern for that.
            entry.insert("target".into(), if target.is_empty() { json!({"kind": ".*"}) } else { target.into() });
        }
        if let Some(options) = field(written, "options") {
            entry.insert("options".into(), respelled(&options, &["allowNameChange", "allowKindChange"])?.into());
        }
        Ok(Self::new(written, entry.into()))
    }
}

/// A map with its keys in their proper case, and without the empty values, which kustomize takes for absent.
fn respelled(map: &Document, known: &[&str]) -> Result<Map<String, Value>, Finding> {
    let value = map.value()?;
    let Value::Object(fields) = value else {
        return Err(map
            .error(Rule::InvalidKustomization, "found no map")
            .help(format!("write one with keys from {}", known.join(", "))));
    };
    let mut respelled = Map::new();
    for (spelled, value) in fields.into_iter().filter(|(_, value)| !value.is_null() && value != "") {
        let Some(key) = known.iter().find(|key| key.eq_ignore_ascii_case(&spelled)) else {
            let error = map.error(Rule::InvalidKustomization, format!("unknown key {spelled}"));
            return Err(error.help(format!("use one of {}", known.join(", "))));
        };
        respelled.insert((*key).to_owned(), value);
    }
    Ok(respelled)
}
