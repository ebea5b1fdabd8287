//! `near-miss`: a patch names something that is absent, and spelt almost like something that is there.

use serde_json::{Map, Value};

use super::directives::deletes_itself;
use crate::diagnostics::{Help, Remark, Remarks, Rule};
use crate::schema::Schema;
use crate::value::is_misspelling;
use crate::yaml::Dialect;

type Fields = Map<String, Value>;

/// The pairs of names that are compared in one map or list, so that huge ones still merge in linear time.
const COMPARISONS: usize = 100_000;
/// Of a larger map only the first keys are looked at, so that many patches on it take linear time too.
const KEYS_COMPARED: usize = 1000;

const NEW_KEY: &str = "this key is new";

/// The names in one map or list that the patch does not list.
pub(super) struct Unlisted<S> {
    names: Vec<S>,
    comparisons: usize,
}

impl<S: AsRef<str>> Unlisted<S> {
    pub(super) fn new(names: impl IntoIterator<Item = S>) -> Self {
        Self { names: names.into_iter().collect(), comparisons: 0 }
    }

    /// Refuses the patch if `absent` looks like a misspelling. `consequence` says what the patch does instead.
    pub(super) fn refuse<'r>(
        &mut self,
        absent: &str,
        consequence: &str,
        remarks: &'r mut Remarks,
    ) -> Option<&'r mut Remark> {
        if self.comparisons > COMPARISONS {
            return None;
        }
        self.comparisons += self.names.len();
        let alike = self.names.iter().map(S::as_ref).filter(|present| is_misspelling(absent, present));
        let meant = alike.min_by_key(|present| strsim::osa_distance(absent, present))?;
        let message = format!("{consequence}, but one with a very similar name is there");
        let remark = remarks.wrong_result(Rule::NearMiss, message).quoting(format!("did you mean {meant}?"));
        Some(remark.help("correct the spelling").help(Help::skip("if it is right", Rule::NearMiss)))
    }
}

/// For one map, before `patch` merges into it.
pub(super) fn refuse_misspelt_keys(base: &Fields, patch: &Fields, schema: Schema<'_>, remarks: &mut Remarks) {
    let mut unlisted = None;
    for (key, value) in patch {
        if base.is_empty() || base.contains_key(key) || key.starts_with('$') || schema.has_field(key) {
            continue;
        }
        if refuse_boolean_twin(base, key, |name| patch.contains_key(name), remarks) {
            continue;
        }
        let removes = value.is_null() || deletes_itself(value);
        let consequence = if removes { "there is no such key to remove" } else { NEW_KEY };
        let others = base.keys().take(KEYS_COMPARED).filter(|key| !patch.contains_key(*key));
        let unlisted = unlisted.get_or_insert_with(|| Unlisted::new(others));
        if let Some(remark) = unlisted.refuse(key, consequence, remarks) {
            remark.at(key);
        }
    }
}

/// A resource's plain `on:` is the key `true`, as to kubectl. A patch's `on` would be written beside it.
fn refuse_boolean_twin(base: &Fields, key: &str, is_listed: impl Fn(&str) -> bool, remarks: &mut Remarks) -> bool {
    let twin = Dialect::Kubectl.boolean_key(key).filter(|twin| base.contains_key(*twin) && !is_listed(twin));
    if let Some(twin) = twin {
        remarks
            .wrong_result(Rule::NearMiss, format!("the base has this key only as {twin}, so the patch would miss it"))
            .note(format!("without quotes, kubectl reads the key {key} as {twin}"))
            .help(format!("put the base's key in quotes, or call it \"{twin}\" in the patch"))
            .help(Help::skip("if it is another key", Rule::NearMiss))
            .at(key);
    }
    twin.is_some()
}

/// For a JSON Merge Patch, which merges maps and nothing else.
pub(crate) fn advise_on_merge_patch(base: &Value, patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) {
    let (Value::Object(base), Value::Object(patch)) = (base, patch) else { return };
    let schema = schema.recognising(base);
    refuse_misspelt_keys(base, patch, schema, remarks);
    for (key, patch) in patch {
        if let Some(base) = base.get(key) {
            remarks.within_key(key, |remarks| advise_on_merge_patch(base, patch, schema.field(key), remarks));
        }
    }
}

/// For a JSON Patch's operation on `key`. `is_listed` says which keys its other operations name.
pub(crate) fn refuse_misspelt_key(
    base: &Fields,
    key: &str,
    consequence: &str,
    is_listed: impl Fn(&str) -> bool,
    schema: Schema<'_>,
    remarks: &mut Remarks,
) {
    if base.contains_key(key) || schema.has_field(key) || refuse_boolean_twin(base, key, &is_listed, remarks) {
        return;
    }
    let mut unlisted = Unlisted::new(base.keys().take(KEYS_COMPARED).filter(|key| !is_listed(key)));
    if let Some(remark) = unlisted.refuse(key, consequence, remarks) {
        remark.at(key);
    }
}
