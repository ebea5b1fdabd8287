//! The ConfigMap that `kpt fn eval ... -- key=value` sends, turned into the config that it stands for.

use serde_json::{Map, Value, json};

use crate::diagnostics::{Finding, Message, Rule, nearest};
use crate::krm::{API_VERSION, Document, TargetSpec};
use crate::yaml::Dialect;

/// Where a key goes in the config's one entry, and how its text is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyRole {
    Target,
    /// A patch file, or with flag edits the pointer to the flags.
    Path,
    PatchText,
    ArgsText,
    /// Several flags, split as a shell would.
    ArgsFlags,
    /// An option of either kind: a boolean, a number or a word.
    Option,
    Strict,
    Skip,
}

#[rustfmt::skip]
const KEYS: &[(KeyRole, &[&str])] = &[
    (KeyRole::Target, &TargetSpec::KEYS),
    (KeyRole::Path, &["path"]),
    (KeyRole::PatchText, &["patch", "type", "embedded", "format"]),
    (KeyRole::ArgsText, &["container", "component", "env", "before", "spelling"]),
    (KeyRole::ArgsFlags, &["remove", "removeItems", "set", "prepend", "add", "addItems", "switches", "keyed"]),
    (KeyRole::Option, &["lists", "args", "order", "createParents", "missingContainer", "missingPath",
        "allowNoTargetMatch", "expectMatches", "allowNameChange", "allowKindChange"]),
    (KeyRole::Strict, &["strict"]),
    (KeyRole::Skip, &["skip"]),
];

fn no_config() -> Finding {
    Finding::error(Rule::InvalidConfig, "there is no config")
        .help("pass one as functionConfig (kpt: --fn-config FILE, or `-- key=value`)")
}

/// `-- Check` sets the kind, and leaves the rest of the ConfigMap.
pub(super) fn is_meant(config: &Document) -> bool {
    config.text(&["apiVersion"]) == Some("v1") && config.text(&["kind"]).is_some()
}

/// The config that a `functionConfig` is or stands for, and the text that findings should point into.
pub(super) fn config_of(config: Option<Document>) -> Result<(Value, Document), Finding> {
    let config = config.ok_or_else(no_config)?;
    let Some(kind) = config.text(&["kind"]).filter(|_| is_meant(&config)) else {
        return Ok((config.unambiguous_value(Dialect::Kubectl)?, config));
    };
    let data = config.node().get("data").into_iter().flat_map(|data| data.entries());
    let (mut top, mut entry, mut roles) = (Map::new(), json!({}), Vec::new());
    for (key, value) in data {
        let text = value
            .scalar()
            .ok_or_else(|| config.error(Rule::InvalidConfig, format!("the value of {key} must be a string")))?;
        let typed = || serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let role = role_of(key).map_err(|message| config.error(Rule::InvalidConfig, message))?;
        match role {
            KeyRole::Target => entry["target"][key] = text.into(),
            KeyRole::Path | KeyRole::PatchText | KeyRole::ArgsText => entry[key] = text.into(),
            KeyRole::ArgsFlags => {
                let unclosed = || {
                    config
                        .error(Rule::InvalidConfig, format!("the value of {key} has an unclosed quote"))
                        .help("close it")
                };
                entry[key] = shlex::split(text).ok_or_else(unclosed)?.into();
            }
            KeyRole::Option => entry["options"][key] = typed(),
            KeyRole::Strict => drop(top.insert(key.to_owned(), typed())),
            KeyRole::Skip => {
                drop(top.insert(key.to_owned(), text.split([',', ' ']).filter(|rule| !rule.is_empty()).collect()))
            }
        }
        roles.push(role);
    }

    let edits_flags = roles.contains(&KeyRole::ArgsFlags);
    let is_pointer = edits_flags && entry["path"].as_str().is_some_and(|path| path.starts_with('/'));
    let patches = roles.contains(&KeyRole::PatchText) || (roles.contains(&KeyRole::Path) && !is_pointer);
    let kind = match (kind, patches, edits_flags) {
        ("ConfigMap", true, false) => "Patch",
        ("ConfigMap", false, true) => "Args",
        ("ConfigMap", true, true) => {
            return Err(config
                .error(Rule::InvalidConfig, "the keys ask for both a patch and flag edits")
                .help("run one at a time"));
        }
        ("ConfigMap", ..) if roles.is_empty() => return Err(no_config()),
        ("ConfigMap", ..) => {
            return Err(config
                .error(Rule::InvalidConfig, "the keys say nothing to do")
                .help("add path= or patch=, or set=, add= or remove="));
        }
        (named, ..) => named,
    };
    match kind {
        "Patch" => drop(top.insert("patches".to_owned(), json!([entry]))),
        "Args" => drop(top.insert("edits".to_owned(), json!([entry]))),
        _ => top.extend(entry.as_object().cloned().unwrap_or_default()),
    }
    top.extend([("apiVersion".to_owned(), API_VERSION.into()), ("kind".to_owned(), kind.into())]);
    Ok((top.into(), config.get("data").unwrap_or(config)))
}

fn role_of(key: &str) -> Result<KeyRole, Message> {
    let known = KEYS.iter().find(|(_, keys)| keys.contains(&key));
    known.map(|(role, _)| *role).ok_or_else(|| {
        match nearest(key, KEYS.iter().flat_map(|(_, keys)| keys.iter().copied())) {
            _ if key == "apiVersion" => {
                Message::new("unknown key apiVersion", "pass `group=` and `version=` in its place")
            }
            Some(near) => Message::new(format!("unknown key {key}"), format!("did you mean {near}?")),
            None => Message::new(format!("unknown key {key}"), "`krm-patch --help` lists the keys"),
        }
    })
}
