//! Pastes each help that offers a setting into the config, as its reader would, and runs again.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::support::{Ran, documents, rule_of};

/// "give this entry `options: {lists: merge}`", "pass `lists=merge`" or "add `mergeKeys: [...]` to the config".
static PASTEABLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"give this (entry|edit|config) `([^`]+)`$|pass `(\w+)=([^`]+)`$|add `([^`]+)` to the config").unwrap()
});

enum Paste {
    InEntry(Value),
    AtTop(Value),
}

/// After a paste, the finding must be gone, and no error may have come. So if it was the only error, the run passes.
pub(crate) fn check(config: &str, ran: &Ran, run: impl Fn(&str) -> Ran) -> Result<(), String> {
    let mut first_line = "";
    for line in ran.stderr.lines() {
        if !line.starts_with(|first: char| first == ' ' || first.is_ascii_digit()) {
            first_line = line;
        }
        let Some(paste) = line.trim_start().strip_prefix("= help: ").and_then(paste_of) else { continue };
        let rule = rule_of(first_line).unwrap();
        let errors = |ran: &Ran| ran.stderr.lines().filter(|line| line.starts_with("error: ")).count();
        let of_rule = |ran: &Ran| ran.said().lines().filter(|line| rule_of(line) == Some(rule)).count();
        let errors_left = errors(ran) - usize::from(first_line.starts_with("error: "));

        let as_yaml = |config: &Value| serde_yaml::to_string(config).unwrap();
        let reruns: Vec<Ran> = pasted(&documents(config)[0], &paste).iter().map(|it| run(&as_yaml(it))).collect();
        if !reruns.iter().any(|rerun| of_rule(rerun) < of_rule(ran) && errors(rerun) <= errors_left) {
            let said: String = reruns.iter().map(|rerun| rerun.stderr.as_str()).collect();
            return Err(format!("this help does not work when it is pasted:\n{first_line}\n{line}\nIt gave:\n{said}"));
        }
    }
    Ok(())
}

fn paste_of(help: &str) -> Option<Paste> {
    // "once the file is named ..." asks for a step that is no paste.
    let found = PASTEABLE.captures(help).filter(|_| !help.contains(" once "))?;
    let yaml = |group: usize| documents(&found[group]).remove(0);
    Some(match found.get(1).map(|place| place.as_str()) {
        Some("config") => Paste::AtTop(yaml(2)),
        Some(_) => Paste::InEntry(yaml(2)),
        None if found.get(3).is_some() => Paste::AtTop(serde_json::json!({"data": {&found[3]: &found[4]}})),
        None => Paste::AtTop(yaml(5)),
    })
}

/// The config with the paste in each place that it may be meant for. A finding in a patch file does not say which
/// entry names the file.
fn pasted(config: &Value, paste: &Paste) -> Vec<Value> {
    let (places, setting) = match paste {
        Paste::InEntry(setting) => (entries(config, ""), setting),
        Paste::AtTop(setting) => (configs(config, ""), setting),
    };
    let paste_at = |pointer: String| {
        let mut config = config.clone();
        add(config.pointer_mut(&pointer).unwrap(), setting);
        config
    };
    places.into_iter().map(paste_at).collect()
}

/// The pointers to the config and, in a Pipeline, to those of its steps.
fn configs(config: &Value, pointer: &str) -> Vec<String> {
    let steps = config["steps"].as_array().into_iter().flatten().enumerate().filter(|(_, step)| step.is_object());
    let below = steps.flat_map(|(index, step)| configs(step, &format!("{pointer}/steps/{index}")));
    below.chain([pointer.to_owned()]).collect()
}

fn entries(config: &Value, pointer: &str) -> Vec<String> {
    let lists = configs(config, pointer).into_iter().flat_map(|at| [format!("{at}/patches"), format!("{at}/edits")]);
    let length = |list: &str| config.pointer(list).and_then(Value::as_array).map_or(0, Vec::len);
    lists.flat_map(|list| (0..length(&list)).map(move |index| format!("{list}/{index}"))).collect()
}

/// A reader adds to a map or a list that is there, and does not write its key twice.
fn add(place: &mut Value, setting: &Value) {
    match (place, setting) {
        (Value::Object(map), Value::Object(added)) => {
            added.iter().for_each(|(key, value)| add(map.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(list), Value::Array(added)) => list.extend(added.iter().cloned()),
        (place, setting) => *place = setting.clone(),
    }
}
