//! The kinds of config, and which one a config is.

use serde_json::Value;

use super::steps;
use crate::diagnostics::{Finding, Message, OptionPlace, Rule, nearest};
use crate::function::Kind;
use crate::krm::{API_VERSION, Document};
use crate::value::scalar_text;
use crate::{args, check, kubeadm, patch};

pub(super) const KINDS: &[Kind] = &[
    patch::KIND,
    args::KIND,
    kubeadm::patches::function::KIND,
    kubeadm::sync::function::KIND,
    check::function::KIND,
    steps::KIND,
];

const IF_A_PATCH: &str = "if this is a patch, pass it as `krm-patch run --patch FILE`, or list it in a Patch config";

pub(crate) fn kind_names() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|kind| kind.name)
}

/// Where a config of this kind has its options.
pub(super) fn option_place(kind: &Kind) -> OptionPlace {
    let has_entries = [patch::KIND.name, args::KIND.name].contains(&kind.name);
    if has_entries { OptionPlace::Entry } else { OptionPlace::Config }
}

pub(super) fn kind_of(config: &Value, written: &Document) -> Result<&'static Kind, Finding> {
    let names = kind_names().collect::<Vec<_>>().join(", ");
    let refusal_at = |key: &str, text: String, help: String| {
        written.get(key).as_ref().unwrap_or(written).error(Rule::InvalidConfig, Message::new(text, help))
    };
    let Some(name) = scalar_text(&config["kind"]) else {
        let help = format!("give it apiVersion {API_VERSION} and one of {names}");
        let refusal = written.error(Rule::InvalidConfig, "the config has no kind").help(help);
        return Err(if config["apiVersion"] == API_VERSION { refusal } else { refusal.help(IF_A_PATCH) });
    };
    let Some(kind) = KINDS.iter().find(|kind| kind.name == name) else {
        let help = match nearest(&name, kind_names()) {
            _ if config["apiVersion"].as_str().is_some_and(|it| !it.starts_with("krm-patch")) => IF_A_PATCH.to_owned(),
            Some(near) => format!("did you mean {near}?"),
            None => format!("use one of {names}"),
        };
        return Err(refusal_at("kind", format!("{name} is not a kind of config"), help));
    };
    match scalar_text(&config["apiVersion"]).as_deref() {
        Some(API_VERSION) => Ok(kind),
        found => {
            let text = format!("apiVersion is {}", found.unwrap_or("missing"));
            Err(refusal_at("apiVersion", text, format!("write {API_VERSION}")))
        }
    }
}
