//! The ConfigMap that `kpt fn eval ... -- key=value` sends, turned into the config that it stands for.

use serde_json::{Map, Value, json};

use crate::diagnostics::{Finding, Message, Rule, nearest};
use crate::krm::{API_VERSION, Document, TargetSpec};
use crate::yaml::Dialect;

/// Where a key goes in the config's one entry, and how its text is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Target,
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
const KEYS: &[(Role, &[&str])] = &[
    (Role::Target, &TargetSpec::KEYS),
    (Role::PatchText, &["path", "patch", "type", "embedded", "format"]),
    (Role::ArgsText, &["container", "component", "env", "before", "spelling"]),
    (Role::ArgsFlags, &["remove", "removeItems", "set", "prepend", "add", "addItems", "switches", "keyed"]),
    (Role::Option, &["args", "order", "createParents", "missingContainer", "missingPath",
        "allowNoTargetMatch", "expectMatches", "allowNameChange", "allowKindChange"]),
    (Role::Strict, &["strict"]),
    (Role::Skip, &["skip"]),
];

fn no_config() -> Finding {
    Finding::error(Rule::InvalidConfig, "there is no config")
        .help("pass one as functionConfig (kpt: --fn-config FILE, or `-- key=value`)")
}

/// The config that a `functionConfig` is or stands for, and the text that findings should point into.
pub(crate) fn config_of(config: Option<Document>) -> Result<(Value, Document), Finding> {
    let config = config.ok_or_else(no_config)?;
    // `-- Check` sets the kind, and leaves the rest of the ConfigMap.
    let kind = match (config.text(&["apiVersion"]), config.text(&["kind"])) {
        (Some("v1"), Some(kind)) => kind,
        _ => return Ok((config.unambiguous_value(Dialect::Kubectl)?, config)),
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
            Role::Target => entry["target"][key] = text.into(),
            Role::PatchText | Role::ArgsText => entry[key] = text.into(),
            Role::ArgsFlags => {
                let unclosed = || {
                    config
                        .error(Rule::InvalidConfig, format!("the value of {key} has an unclosed quote"))
                        .help("close it")
                };
                entry[key] = shlex::split(text).ok_or_else(unclosed)?.into();
            }
            Role::Option => entry["options"][key] = typed(),
            Role::Strict => drop(top.insert(key.to_owned(), typed())),
            Role::Skip => {
                drop(top.insert(key.to_owned(), text.split([',', ' ']).filter(|rule| !rule.is_empty()).collect()))
            }
        }
        roles.push(role);
    }

    let kind = match (kind, roles.contains(&Role::PatchText), roles.contains(&Role::ArgsFlags)) {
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

fn role_of(key: &str) -> Result<Role, Message> {
    let known = KEYS.iter().find(|(_, keys)| keys.contains(&key));
    known.map(|(role, _)| *role).ok_or_else(|| {
        match nearest(key, KEYS.iter().flat_map(|(_, keys)| keys.iter().copied())) {
            Some(near) => Message::new(format!("unknown key {key}"), format!("did you mean {near}?")),
            None => Message::new(format!("unknown key {key}"), "`krm-patch --help` lists the keys"),
        }
    })
}
