//! Where in a resource the flags of an edit are.

use serde_json::Value;

use super::config::EditSpec;
use super::containers;
use super::path::FlagPath;
use crate::diagnostics::{Message, Remarks, Rule};
use crate::flags::Program;
use crate::kubeadm::config::holds_flags;
use crate::schema::Schema;

pub(super) enum FlagLocation {
    /// The flags are those of the command line, or of the environment variable if one is named.
    Container {
        name: Option<String>,
        variable: Option<String>,
    },
    Component(Program),
    Path(FlagPath),
}

impl FlagLocation {
    pub(super) fn of(entry: &EditSpec, remarks: &mut Remarks) -> Option<Self> {
        if entry.env.as_deref().is_some_and(|name| name.is_empty() || name.contains('=')) {
            remarks
                .error(Rule::InvalidConfig, "env is not the name of a variable")
                .help("write the name alone")
                .at("env");
        }
        if let Some(path) = &entry.path {
            let others = [
                ("container", entry.container.is_some()),
                ("component", entry.component.is_some()),
                ("env", entry.env.is_some()),
            ];
            for (key, _) in others.into_iter().filter(|(_, is_given)| *is_given) {
                remarks
                    .error(Rule::InvalidConfig, format!("the edit has both path and {key}"))
                    .help("make an edit for each")
                    .at(key);
            }
            return remarks
                .within_key("path", |remarks| remarks.ok(Rule::InvalidConfig, FlagPath::parse(path)))
                .map(Self::Path);
        }
        let Some(component) = entry.component else {
            return Some(Self::Container { name: entry.container.clone(), variable: entry.env.clone() });
        };
        if entry.container.is_some() {
            remarks
                .error(Rule::InvalidConfig, "the edit has both container and component")
                .help("make an edit for each")
                .at("component");
        }
        let for_containers =
            [("env", entry.env.is_some()), ("before", entry.before.is_some()), ("spelling", entry.spelling.is_some())];
        for (key, _) in for_containers.into_iter().filter(|(_, is_given)| *is_given) {
            remarks
                .error(
                    Rule::InvalidConfig,
                    format!("{key} is for a container, and kubeadm writes a component's flags itself"),
                )
                .help("leave it out")
                .at(key);
        }
        Some(Self::Component(component))
    }

    pub(super) fn is_in(&self, resource: &Value, schema: Schema<'_>) -> bool {
        match self {
            Self::Container { .. } => !containers::find(resource, schema).is_empty(),
            Self::Component(component) => holds_flags(resource, *component),
            Self::Path(path) => path.is_in(resource) || path.component_in(resource).is_some(),
        }
    }

    /// Why a resource for which `is_in` is false cannot be edited.
    pub(super) fn absence(&self) -> Message {
        match self {
            Self::Container { .. } => Message::new("it has no pod spec with a container", "correct the target")
                .help("for flags elsewhere, as in a HelmRelease's values, give their `path`")
                .help("for a config of kubeadm's, name a `component`"),
            Self::Component(component) => {
                let kinds = component.document_kinds().join(" or ");
                Message::from(format!("it is no place for the flags of component {component}"))
                    .help(format!("target kubeadm's {kinds}, or one of Cluster API's kubeadm kinds"))
                    .help("for a resource with a pod spec, name a `container` in place of `component`")
            }
            Self::Path(_) => "it does not have the path".into(),
        }
    }
}
