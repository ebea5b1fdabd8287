//! What an edit does to a resource that SOPS encrypted.

use std::collections::HashSet;

use regex::Regex;
use serde_json::Value;

use crate::diagnostics::{Help, Remarks, Rule};
use crate::schema::go_regex;
use crate::schema::placeholders::is_encrypted;
use crate::value::{FieldPath, Segment};

const FIELD: &str = "sops";

/// SOPS keeps the file's key, its rules and a MAC of its values in a top-level field.
pub(crate) fn is_encrypted_file(resource: &Value) -> bool {
    resource[FIELD]["mac"].is_string()
}

/// `before` is absent if the resource was no encrypted file until now.
pub(crate) fn review(before: Option<&Value>, after: &Value, remarks: &mut Remarks) {
    if before == Some(after) || (before.is_none() && !is_encrypted_file(after)) {
        return;
    }
    let before = before.unwrap_or(&Value::Null);
    let (old, new) = (Leaves::of(before), Leaves::of(after));
    let has_new_key = is_encrypted_file(after) && before[FIELD]["mac"] != after[FIELD]["mac"];
    let is_old = |text: &str| old.encrypted.iter().any(|(old, _)| *old == text);
    let keeps_values = || new.encrypted.iter().any(|(text, _)| is_old(text));
    let moves_a_value = || new.encrypted.difference(&old.encrypted).any(|(text, _)| is_old(text));

    if has_new_key && keeps_values() {
        remarks
            .wrong_result(Rule::Sops, "this merges two encrypted files, and one key cannot decrypt the values of both")
            .help("decrypt them before patching")
            .help("or keep them as two resources")
            .at(FIELD);
    } else if !is_encrypted_file(after) && keeps_values() {
        remarks
            .wrong_result(Rule::Sops, "this removes what SOPS needs to decrypt the values that stay")
            .help("decrypt the file before patching")
            .help(Help::skip("if nothing is to decrypt them", Rule::Sops))
            .at(FIELD);
    } else if moves_a_value() {
        remarks
            .wrong_result(Rule::Sops, "this puts an encrypted value under another key, where SOPS cannot decrypt it")
            .help("change the key with sops, or decrypt the file before patching");
    } else if let Some((path, _)) = new.wrongly_plain.iter().find(|leaf| !old.wrongly_plain.contains(leaf)) {
        remarks
            .wrong_result(Rule::Sops, "this value would stand in plain text in an encrypted file")
            .note("the file's rules want it encrypted, so SOPS could no longer decrypt the file")
            .help("set the value with sops, or put it in a resource of its own")
            .help("or decrypt the file before patching")
            .path = path.clone();
    } else if after[FIELD]["mac_only_encrypted"] != true || old.encrypted != new.encrypted {
        remarks
            .advise(Rule::Sops, "this changes a file that SOPS encrypted, which breaks its MAC")
            .help("decrypt the file before patching")
            .help(Help::skip("if what decrypts it ignores the MAC, as Flux does", Rule::Sops));
    }
}

/// Which values a file's rules want encrypted, by the keys on the way to them.
enum Scope<'a> {
    AllBut(KeyTest<'a>),
    Only(KeyTest<'a>),
    /// The rules go by comments, or cannot be read.
    Unknown,
}

enum KeyTest<'a> {
    Suffix(&'a str),
    Pattern(Regex),
}

impl<'a> Scope<'a> {
    fn of(resource: &'a Value) -> Self {
        let rule = |name: &str| resource[FIELD][name].as_str().filter(|text| !text.is_empty());
        let pattern = |text| go_regex::compile(text).ok().map(KeyTest::Pattern);
        let goes_by_comments = rule("encrypted_comment_regex").or(rule("unencrypted_comment_regex")).is_some();
        if goes_by_comments || !is_encrypted_file(resource) {
            Self::Unknown
        } else if let Some(text) = rule("encrypted_regex") {
            pattern(text).map_or(Self::Unknown, Self::Only)
        } else if let Some(text) = rule("unencrypted_regex") {
            pattern(text).map_or(Self::Unknown, Self::AllBut)
        } else if let Some(suffix) = rule("encrypted_suffix") {
            Self::Only(KeyTest::Suffix(suffix))
        } else {
            Self::AllBut(KeyTest::Suffix(rule("unencrypted_suffix").unwrap_or("_unencrypted")))
        }
    }

    fn covers(&self, path: &FieldPath) -> bool {
        let some_key_passes = |test: &KeyTest<'_>| {
            path.0.iter().any(|segment| match (segment, test) {
                (Segment::Key(key), KeyTest::Suffix(suffix)) => key.ends_with(suffix),
                (Segment::Key(key), KeyTest::Pattern(pattern)) => pattern.is_match(key),
                _ => false,
            })
        };
        match self {
            Self::AllBut(test) => !some_key_passes(test),
            Self::Only(test) => some_key_passes(test),
            Self::Unknown => false,
        }
    }
}

/// The scalars outside SOPS's own field.
#[derive(Default)]
struct Leaves<'a> {
    /// Each text, and the keys on the way to it. SOPS decrypts it under no others.
    encrypted: HashSet<(&'a str, Vec<String>)>,
    wrongly_plain: Vec<(FieldPath, &'a Value)>,
}

impl<'a> Leaves<'a> {
    fn of(resource: &'a Value) -> Self {
        let (mut leaves, scope) = (Self::default(), Scope::of(resource));
        for (key, value) in resource.as_object().into_iter().flatten().filter(|(key, _)| *key != FIELD) {
            leaves.gather(value, FieldPath::of_keys(&[key]), &scope);
        }
        leaves
    }

    fn gather(&mut self, value: &'a Value, path: FieldPath, scope: &Scope<'_>) {
        match value {
            Value::Object(map) => map.iter().for_each(|(key, it)| self.gather(it, path.join(Segment::key(key)), scope)),
            Value::Array(list) => {
                list.iter()
                    .enumerate()
                    .for_each(|(index, it)| self.gather(it, path.join(Segment::Index(index)), scope));
            }
            Value::String(text) if is_encrypted(text) => {
                let keys = path.0.into_iter().filter_map(|step| match step {
                    Segment::Key(key) => Some(key),
                    _ => None,
                });
                self.encrypted.insert((text, keys.collect()));
            }
            // SOPS leaves these as they are.
            _ if value.is_null() || value == "" => {}
            _ if scope.covers(&path) => self.wrongly_plain.push((path, value)),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::diagnostics::Severity::{self, Advice, WrongResult};

    fn verdict(mut rules: Value, patch: Value) -> Option<Severity> {
        rules["mac"] = "ENC[mac]".into();
        let before = json!({"data": {"a": "ENC[a]"}, "sops": rules});
        let (mut after, mut remarks) = (before.clone(), Remarks::default());
        json_patch::merge(&mut after, &patch);
        review(Some(&before), &after, &mut remarks);
        remarks.0.first().map(|remark| remark.severity)
    }

    #[test]
    fn a_plain_value_is_wrong_only_where_the_rules_want_an_encrypted_one() {
        let cases = [
            (json!({}), "data", "b_unencrypted"),
            (json!({"unencrypted_suffix": "_open"}), "b_unencrypted", "b_open"),
            (json!({"encrypted_suffix": "_secret"}), "b_secret", "b"),
            (json!({"encrypted_regex": "^(data|stringData)$"}), "stringData", "metadata"),
            (json!({"unencrypted_regex": "^meta"}), "spec", "metadata"),
        ];
        for (rules, covered, open) in cases {
            assert_eq!(verdict(rules.clone(), json!({covered: {"x": 1}})), Some(WrongResult), "{rules}");
            assert_eq!(verdict(rules.clone(), json!({open: {"x": 1}})), Some(Advice), "{rules}");
        }
    }

    #[test]
    fn another_files_key_is_wrong_while_values_of_the_first_remain() {
        let other = |key: &str| json!({"data": {key: "ENC[b]"}, "sops": {"mac": "ENC[other]"}});
        assert_eq!(verdict(json!({}), other("b")), Some(WrongResult));
        assert_eq!(verdict(json!({}), other("a")), Some(Advice));
    }

    #[test]
    fn an_encrypted_value_needs_its_key_and_the_sops_field() {
        assert_eq!(verdict(json!({}), json!({"data": {"a": null, "b": "ENC[a]"}})), Some(WrongResult));
        assert_eq!(verdict(json!({}), json!({"sops": null})), Some(WrongResult));
        assert_eq!(verdict(json!({}), json!({"sops": null, "data": {"a": "plain"}})), Some(Advice));
        assert_eq!(verdict(json!({}), json!({"data": {"a": ["ENC[a]"]}})), Some(Advice));
    }

    #[test]
    fn a_mac_of_the_encrypted_values_alone_survives_other_changes() {
        let rules = json!({"encrypted_regex": "^data$", "mac_only_encrypted": true});
        assert_eq!(verdict(rules.clone(), json!({"metadata": {"name": "b"}})), None);
        assert_eq!(verdict(rules, json!({"data": {"a": null}})), Some(Advice));
    }
}
