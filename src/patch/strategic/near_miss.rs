//! `near-miss`: a patch names something that is absent, and spelt almost like something that is there.

use serde_json::{Map, Value};

use super::directives::deletes_itself;
use crate::diagnostics::{Remark, Remarks, Rule};
use crate::schema::Schema;
use crate::schema::placeholders::is_unresolved_text;

type Fields = Map<String, Value>;

/// The pairs of names that are compared in one map or list, so that huge ones still merge in linear time.
const COMPARISONS: usize = 100_000;
/// Of a larger map only the first keys are looked at, so that many patches on it take linear time too.
const KEYS_COMPARED: usize = 1000;
const LONGEST_NAME: usize = 253;
const MOST_EDITS: usize = 2;

const NEW_KEY: &str = "this key is new";

/// Words that are spelt alike, and often stand side by side.
const COUNTERPARTS: [[&str; 2]; 5] =
    [["http", "https"], ["ingress", "egress"], ["read", "ready"], ["encode", "decode"], ["encrypt", "decrypt"]];

/// The names in one map or list that the patch does not list.
pub(super) struct Unlisted<S> {
    names: Vec<S>,
    comparisons: usize,
}

impl<S: AsRef<str>> Unlisted<S> {
    pub(super) fn new(names: impl IntoIterator<Item = S>) -> Self {
        Self { names: names.into_iter().collect(), comparisons: 0 }
    }

    /// Advises if `absent` looks like a misspelling. `consequence` says what the patch does instead.
    pub(super) fn advise<'r>(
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
        let remark = remarks.advise(Rule::NearMiss, message).quoting(format!("did you mean {meant}?"));
        Some(remark.help("correct the spelling, or list both in the patch if both are meant"))
    }
}

/// For one map, before `patch` merges into it.
pub(super) fn advise_on_keys(base: &Fields, patch: &Fields, schema: Schema<'_>, remarks: &mut Remarks) {
    let mut unlisted = None;
    for (key, value) in patch {
        if base.is_empty() || base.contains_key(key) || key.starts_with('$') || schema.has_field(key) {
            continue;
        }
        let removes = value.is_null() || deletes_itself(value);
        let consequence = if removes { "there is no such key to remove" } else { NEW_KEY };
        let others = base.keys().take(KEYS_COMPARED).filter(|key| !patch.contains_key(*key));
        let unlisted = unlisted.get_or_insert_with(|| Unlisted::new(others));
        if let Some(remark) = unlisted.advise(key, consequence, remarks) {
            remark.at(key);
        }
    }
}

/// For a JSON Merge Patch, which merges maps and nothing else.
pub(crate) fn advise_on_merge_patch(base: &Value, patch: &Value, schema: Schema<'_>, remarks: &mut Remarks) {
    let (Value::Object(base), Value::Object(patch)) = (base, patch) else { return };
    let schema = schema.recognising(base);
    advise_on_keys(base, patch, schema, remarks);
    for (key, patch) in patch {
        if let Some(base) = base.get(key) {
            remarks.within_key(key, |remarks| advise_on_merge_patch(base, patch, schema.field(key), remarks));
        }
    }
}

/// For a JSON Patch's `add` of the absent `key`. `is_listed` says which keys its other operations name.
pub(crate) fn advise_on_added_key(
    base: &Fields,
    key: &str,
    is_listed: impl Fn(&str) -> bool,
    schema: Schema<'_>,
    remarks: &mut Remarks,
) {
    if base.contains_key(key) || schema.has_field(key) {
        return;
    }
    let mut unlisted = Unlisted::new(base.keys().take(KEYS_COMPARED).filter(|key| !is_listed(key)));
    if let Some(remark) = unlisted.advise(key, NEW_KEY, remarks) {
        remark.at(key);
    }
}

fn is_misspelling(written: &str, present: &str) -> bool {
    let is_close = written.len().abs_diff(present.len()) <= MOST_EDITS
        && written.len() <= LONGEST_NAME
        && digits(written).eq(digits(present))
        && (1..=MOST_EDITS).contains(&strsim::osa_distance(written, present));
    if !is_close || is_unresolved_text(written) || is_unresolved_text(present) {
        return false;
    }
    let (written, present) = (words(written), words(present));
    if written.concat() == present.concat() {
        return true;
    }
    if written.len() != present.len() {
        // `worker-a` is a sibling of `worker`, and `cachsize` a misspelling of `cache_size`.
        let has_all = |long: &[String], short: &[String]| short.iter().all(|word| long.contains(word));
        let adds_a_word = has_all(&written, &present) || has_all(&present, &written);
        return !adds_a_word && is_same_word(&written.concat(), &present.concat());
    }
    written.iter().zip(&present).all(|(written, present)| is_same_word(written, present))
}

/// Names that differ in these are numbered siblings.
fn digits(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(u8::is_ascii_digit)
}

/// The lower-case words of `cacheSize`, `CACHE_SIZE` or `cache.size`.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for letter in name.chars() {
        if !letter.is_alphanumeric() || (letter.is_uppercase() && follows_lower_case) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        follows_lower_case = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// The shorter a word, the sooner a changed letter makes another: `min` and `max`, `host` and `port`, `uid` and `gid`.
fn is_same_word(written: &str, present: &str) -> bool {
    if COUNTERPARTS.iter().any(|pair| *pair == [written, present] || *pair == [present, written]) {
        return false;
    }
    let edits = strsim::osa_distance(written, present);
    match written.chars().count().max(present.chars().count()) {
        0..=2 => edits == 0,
        3 => edits <= 1 && strsim::hamming(written, present) != Ok(1),
        4..=5 => edits <= 1,
        _ => edits <= MOST_EDITS,
    }
}

#[cfg(test)]
mod tests {
    use super::is_misspelling;

    #[test]
    fn a_slip_of_the_hand_is_a_misspelling() {
        let slips = "sever server, wbe web, ap app, Server server, cahce_szie cache_size, cachesize cache_size, \
            cache-size cache_size, cachsize cache_size, LOG_LEVL LOG_LEVEL, DB_HOTS DB_HOST, replica replicas, \
            hostpath hostPath, ngnix nginx, wroker-1 worker-1, /var/lgo /var/log, app.yml app.yaml, timeuot timeout, \
            prometeus prometheus, ingres ingress, enviroment environment, postgress postgres, recieve receive";
        for (written, present) in slips.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(is_misspelling(written, present), "{written} for {present}");
        }
    }

    #[test]
    fn a_sibling_is_no_misspelling() {
        let siblings = "data-1 data-2, data data2, data data-2, 8080 8081, a b, zone-a zone-b, worker worker-b, \
            minReplicas maxReplicas, DB_HOST DB_PORT, HTTP_PROXY HTTPS_PROXY, RUN_UID RUN_GID, cpu gpu, api app, \
            dns-tcp dns-udp, ingress egress, ${ONE} ${ONCE}, db-ro db-rw, tls.crt tls.key, same same";
        for (one, other) in siblings.split(", ").filter_map(|pair| pair.split_once(' ')) {
            assert!(!is_misspelling(one, other) && !is_misspelling(other, one), "{one} and {other}");
        }
    }
}
