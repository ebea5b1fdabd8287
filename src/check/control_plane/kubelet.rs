//! `wrong-type` and `unknown-field` in a KubeletConfiguration, which no API server has a schema of.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde_json::Value;

use super::values::{DURATION_HINT, is_duration};
use super::{Fault, is_open};
use crate::check::cursor::Cursor;
use crate::diagnostics::{Rule, nearest, type_name};
use crate::value::is_misspelling;

/// Each field's type by its path, as `kubelet.txt` writes them.
static FIELDS: LazyLock<BTreeMap<&str, &str>> = LazyLock::new(|| {
    let mut fields = BTreeMap::new();
    let mut kind = "";
    for line in include_str!("kubelet.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.strip_suffix(':') {
            Some(heading) => kind = heading,
            None => fields.extend(line.split_whitespace().map(|path| (path, kind))),
        }
    }
    fields
});

/// Is told of each fault, with its field.
type Listener<'a> = &'a mut dyn FnMut(&Cursor<'_>, Fault);

/// A patch in a kind Cluster needs no `apiVersion`.
pub(super) fn check(document: &Cursor<'_>, tell: Listener<'_>) {
    let has_version = document.text("apiVersion").is_none_or(|version| version == "kubelet.config.k8s.io/v1beta1");
    if has_version && document["kind"] == "KubeletConfiguration" {
        check_fields(document, "", tell);
    }
}

/// `prefix` is the map's path in the table, with a dot at its end.
fn check_fields(map: &Cursor<'_>, prefix: &str, tell: Listener<'_>) {
    // A directive has a rule of its own.
    for key in map.keys().filter(|key| !key.starts_with('$')) {
        let path = format!("{prefix}{key}");
        match FIELDS.get(path.as_str()).filter(|_| !key.contains('.')) {
            Some(kind) => check_value(&map.field(key), &path, kind, tell),
            None => tell(&map.field(key), unknown(key, prefix)),
        }
    }
}

fn check_value(place: &Cursor<'_>, path: &str, kind: &str, tell: Listener<'_>) {
    let value = place.value;
    if value.is_null() || value.as_str().is_some_and(is_open) {
        return;
    }
    let (outer, inner) = kind.split_once(" of ").unwrap_or((kind, ""));
    if let Some((wanted, hint)) = unmet(outer, value) {
        let text = format!("found {} where {wanted} belongs, which the kubelet cannot read", type_name(value));
        return tell(place, Fault::error(Rule::WrongType, text, hint));
    }
    match outer {
        "object" => check_fields(place, &format!("{path}."), tell),
        "list" => place.elements().for_each(|element| check_value(&element, path, inner, tell)),
        "map" => place.keys().for_each(|key| check_value(&place.field(key), path, inner, tell)),
        _ => {}
    }
}

/// What belongs in place of `value` and how to write that, if it does not fit.
fn unmet(kind: &str, value: &Value) -> Option<(&'static str, &'static str)> {
    const NUMBER_HINT: &str = "write a number, without quotes";
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let holds_duration = value.as_str().is_some_and(is_duration);
    let (fits, wanted, hint) = match kind {
        "string" => (value.is_string(), "a string", "write one, in quotes"),
        "boolean" => (value.is_boolean(), "a boolean", "write true or false, without quotes"),
        "integer" => (is_whole, "a whole number", NUMBER_HINT),
        "number" => (value.is_number(), "a number", NUMBER_HINT),
        "duration" => (holds_duration, "a duration", DURATION_HINT),
        "duration or nanoseconds" => (holds_duration || is_whole, "a duration", DURATION_HINT),
        "quantity" => (value.is_string() || value.is_number(), "a quantity", "write one such as 100Mi"),
        "list" => (value.is_array(), "a list", "begin each element with \"- \""),
        "map" | "object" => (value.is_object(), "a map", "write `key: value` lines without a dash"),
        _ => return None,
    };
    (!fits).then_some((wanted, hint))
}

/// A misspelt or misplaced field is an error. Any other may be one of a newer kubelet.
fn unknown(key: &str, prefix: &str) -> Fault {
    const LONGEST_NAME: usize = 63;
    let text = "KubeletConfiguration has no such field, so the kubelet would ignore it".to_owned();
    let siblings = || FIELDS.keys().filter_map(|path| path.strip_prefix(prefix)).filter(|name| !name.contains('.'));
    if let Some(name) = siblings().find(|name| name.eq_ignore_ascii_case(key) || is_misspelling(key, name)) {
        return Fault::error(Rule::UnknownField, text, format!("did you mean {name}?"));
    }
    let parent = prefix.trim_end_matches('.').rsplit_once('.').map_or(String::new(), |(outer, _)| format!("{outer}."));
    let mut elsewhere = siblings().map(|sibling| format!("{prefix}{sibling}.{key}")).chain([format!("{parent}{key}")]);
    if let Some(path) = elsewhere.find(|path| !key.contains('.') && FIELDS.contains_key(path.as_str())) {
        return Fault::error(Rule::UnknownField, text, format!("it belongs at {path}, so check its indentation"));
    }
    let help = match (key.len() <= LONGEST_NAME).then(|| nearest(key, siblings())).flatten() {
        Some(name) => format!("did you mean {name}?"),
        None => "check its spelling and indentation".to_owned(),
    };
    Fault::warning(Rule::UnknownField, text, help)
}
