//! ConfigMaps and Secrets. No message here quotes a value.

use super::vocabulary::*;
use crate::schema::placeholders::is_encrypted;
use crate::value::base64;

const DATA: Form = Map(&DATA_KEY, &Any);
const MOST_BYTES: usize = 1 << 20;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("ConfigMap", &[optional("data", DATA), optional("binaryData", DATA), inspect("", check_config_map_size)]),
    ("Secret", &[
        optional("data", DATA),
        optional("stringData", DATA),
        inspect("", check_secret_size),
        inspect("type", check_keys_of_type),
        inspect("type", check_account).when(|secret| secret["type"] == "kubernetes.io/service-account-token"),
    ]),
];

/// Each type of Secret with keys of which it needs one, and whether that holds JSON.
const KEYS_BY_TYPE: [(&str, &[&str], bool); 6] = [
    ("kubernetes.io/tls", &["tls.crt"], false),
    ("kubernetes.io/tls", &["tls.key"], false),
    ("kubernetes.io/basic-auth", &["username", "password"], false),
    ("kubernetes.io/ssh-auth", &["ssh-privatekey"], false),
    ("kubernetes.io/dockercfg", &[".dockercfg"], true),
    ("kubernetes.io/dockerconfigjson", &[".dockerconfigjson"], true),
];

fn check_keys_of_type(secret_type: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some((secret, name)) = secret_type.parent().zip(secret_type.as_known()) else { return };
    // The first wins.
    let maps = ["stringData", "data"].map(|map| secret.field(map));
    if maps.iter().any(|map| map.value.is_string() || map.keys().any(is_unresolved_text)) {
        return;
    }
    for (_, keys, holds_json) in KEYS_BY_TYPE.into_iter().filter(|(known, ..)| *known == name) {
        let found = maps.iter().find_map(|map| Some(map.field(map.keys().find(|key| keys.contains(key))?)));
        match found {
            Some(entry) if holds_json => check_json(&entry, violations),
            Some(entry) if entry.value == "" && name.ends_with("ssh-auth") => report_missing(&entry, Any, violations),
            Some(_) => {}
            None => {
                let fault = format!("a Secret of type {name} needs the key {}", keys.join(" or "));
                violations.add(Rule::Required, &maps[1].field(keys[0]), fault, "add it, or use type: Opaque");
            }
        }
    }
}

fn check_json(entry: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(text) = entry.as_known() else { return };
    let Some(bytes) = (if entry.schema.holds_bytes() { base64::decode(text) } else { Some(text.into()) }) else {
        return;
    };
    let text = String::from_utf8_lossy(&bytes);
    let is_map = serde_json::from_str::<Value>(&text).is_ok_and(|json| json.is_object() || json.is_null());
    if !is_map && !is_unresolved_text(&text) {
        let advice = "make it with kubectl create secret docker-registry";
        violations.invalid(entry, Message::new("the value is not a JSON object", advice));
    }
}

fn check_account(secret_type: &Cursor<'_>, violations: &mut Violations<'_>) {
    const ACCOUNT: &str = "kubernetes.io/service-account.name";
    let secret = secret_type.resource();
    secret.visit("metadata.annotations", &mut |annotations| {
        if annotations.has(ACCOUNT, &[""])
            && secret.value_at("metadata.annotations").is_some_and(|map| !map.is_string())
        {
            report_missing(&annotations.field(ACCOUNT), Any, violations);
        }
    });
}

fn check_config_map_size(map: &Cursor<'_>, violations: &mut Violations<'_>) {
    check_size(map, "data", "binaryData", violations);
}

fn check_secret_size(secret: &Cursor<'_>, violations: &mut Violations<'_>) {
    check_size(secret, "stringData", "data", violations);
}

fn check_size(resource: &Cursor<'_>, plain: &str, encoded: &str, violations: &mut Violations<'_>) {
    let texts = |map: &str| {
        let entries = resource[map].as_object().into_iter().flatten();
        entries.filter_map(|(key, value)| Some((key, value.as_str()?)))
    };
    // Most are far too small to be worth decoding.
    if texts(plain).chain(texts(encoded)).map(|(_, text)| text.len()).sum::<usize>() <= MOST_BYTES {
        return;
    }
    let plain_bytes = texts(plain).filter(|(_, text)| !is_encrypted(text)).map(|(_, text)| text.len());
    let in_force = texts(encoded).filter(|(key, _)| resource[plain].get(key).is_none());
    let decoded_bytes = in_force.filter_map(|(_, text)| Some(base64::decode(text)?.len()));
    if plain_bytes.chain(decoded_bytes).sum::<usize>() > MOST_BYTES {
        violations.invalid(resource, Message::new("the data is over 1 MiB", "split it, or put it on a volume"));
    }
}
