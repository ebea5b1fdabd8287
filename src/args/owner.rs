//! Whose flags an edit means.

use serde_json::Value;

use super::config::EditSpec;
use super::{components, containers};
use crate::diagnostics::{Remarks, Rule};
use crate::flags::Program;
use crate::schema::Schema;

pub(super) enum Owner {
    /// The flags are those of the command line, or of the environment variable if one is named.
    Container {
        name: Option<String>,
        variable: Option<String>,
    },
    Component(Program),
}

impl Owner {
    pub(super) fn of(entry: &EditSpec, remarks: &mut Remarks) -> Self {
        if entry.env.as_deref().is_some_and(|name| name.is_empty() || name.contains('=')) {
            remarks
                .error(Rule::InvalidConfig, "env is not the name of a variable")
                .help("write the name alone")
                .at("env");
        }
        let Some(component) = entry.component else {
            return Self::Container { name: entry.container.clone(), variable: entry.env.clone() };
        };
        if entry.container.is_some() {
            remarks
                .error(Rule::InvalidConfig, "the edit has both container and component")
                .help("keep one, or make two edits")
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
        Self::Component(component)
    }

    pub(super) fn is_in(&self, resource: &Value, schema: Schema<'_>) -> bool {
        match self {
            Self::Container { .. } => !containers::find(resource, schema).is_empty(),
            Self::Component(component) => components::configures(resource, *component),
        }
    }

    /// What to say of a resource that it is not in.
    pub(super) fn absence(&self) -> String {
        match self {
            Self::Container { .. } => "it has no pod spec with a container".to_owned(),
            Self::Component(component) => format!("it is no place for the flags of component {component}"),
        }
    }

    pub(super) fn advice(&self) -> String {
        let Self::Component(component) = self else {
            return "correct the target, or name a `component` if it is a config of kubeadm's".to_owned();
        };
        let kinds = component.document_kinds().join(" or ");
        format!(
            "target kubeadm's {kinds} or one of Cluster API's kubeadm kinds, or name a `container` if it holds a pod spec"
        )
    }
}
