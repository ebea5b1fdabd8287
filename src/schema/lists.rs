//! How a list merges.

use serde_json::Value;

use super::custom::{OpenApi, StatedList};
use super::shape::Shape;
use super::{Schema, SchemaTrust};

/// The names under which custom resources and charts hold lists of a type that has fields which exclude each other.
const EMBEDDED_TYPES: [(&[&str], &str); 3] = [
    (&["volumes", "extraVolumes", "additionalVolumes"], "io.k8s.api.core.v1.Volume"),
    (&["env", "extraEnv", "extraEnvs", "extraEnvVars"], "io.k8s.api.core.v1.EnvVar"),
    (&["containers", "initContainers", "extraContainers", "sidecars"], "io.k8s.api.core.v1.Container"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ListRule<'a> {
    /// The list has no merge key, so a patch replaces it or merges by the identity of its entries.
    Atomic,
    /// A patch adds the values that are not there.
    Set,
    Keyed(ListKeys<'a>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ListKeys<'a> {
    pub(crate) names: Vec<&'a str>,
    pub(crate) matching: Matching,
    pub(crate) keyed_by: KeyedBy,
    /// Variables expand, and init containers run, in their order.
    pub(crate) order_has_meaning: bool,
    /// A custom resource may leave the name off one container, as Knative's do.
    pub(crate) may_lack_name: bool,
}

/// How a patch's element finds the base's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matching {
    AllKeys,
    /// By those of a config's keys that the element has, as `[alert, record]` needs.
    StatedKeys,
    /// By number and protocol, else by the number alone, else by name.
    Port,
    /// By both keys, else by `topologyKey` alone.
    SpreadConstraint,
    /// The one key is inside `metadata`.
    MetadataName,
}

impl Matching {
    pub(crate) fn matches_in_part(self) -> bool {
        matches!(self, Self::Port | Self::SpreadConstraint)
    }

    /// The map in which an element has its keys.
    pub(crate) fn key_holder(self, element: &Value) -> &Value {
        if self == Self::MetadataName { &element["metadata"] } else { element }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyedBy {
    /// A built-in type or a CRD.
    Kubernetes,
    /// The config's `mergeKeys`.
    Config,
    /// Other tools replace this list, which a patch's author may be counting on.
    Us,
}

impl<'a> Schema<'a> {
    pub(crate) fn list_rule(self) -> ListRule<'a> {
        if let Some(declared) = self.declared.filter(|declared| !declared.keys.is_empty()) {
            return self.keyed(declared.keys.iter().map(String::as_str).collect(), KeyedBy::Config);
        }
        // A cluster's document gives built-in lists types that a strategic merge does not go by.
        let is_in_table = self.trust == SchemaTrust::Builtin && self.builtin != Shape::Any;
        match self.custom.filter(|_| !is_in_table).and_then(OpenApi::stated_list) {
            Some(StatedList::Atomic) => ListRule::Atomic,
            Some(StatedList::Set) => ListRule::Set,
            // Cluster API keys these by name and value, and refuses a name twice.
            Some(StatedList::Keyed(_)) if self.is_argument_list() => self.keyed(vec!["name"], KeyedBy::Kubernetes),
            Some(StatedList::Keyed(names)) => self.keyed(names, KeyedBy::Kubernetes),
            None => self.builtin_list_rule(),
        }
    }

    /// How the list merges when flags are to be set by name.
    pub(crate) fn list_rule_merging_flags(self) -> ListRule<'a> {
        match self.list_rule() {
            ListRule::Atomic if self.is_argument_list() => self.keyed(vec!["name"], KeyedBy::Config),
            rule => rule,
        }
    }

    /// Whether the list holds a program's flags as `name` and `value`.
    fn is_argument_list(self) -> bool {
        self.declared.is_some_and(|declared| declared.holds_arguments)
    }

    /// Whether the list is a container's `command` or `args`, or holds a program's flags as `name` and `value`.
    pub(crate) fn holds_flags(self) -> bool {
        self.is_command_line || self.is_argument_list()
    }

    /// As `element`, with Kubernetes' type for the entries of a list such as `volumes` wherever a custom resource has one.
    /// `list` is the name of the list's field.
    pub(crate) fn entry(self, list: &str) -> Self {
        let element = self.element();
        if element.builtin != Shape::Any {
            return element;
        }
        let embedded = EMBEDDED_TYPES.iter().find(|(lists, _)| lists.contains(&list));
        match embedded.and_then(|(_, definition)| Shape::of_definition(definition)) {
            Some(builtin) => Self { builtin, trust: SchemaTrust::Recognised, ..element },
            None => element,
        }
    }

    fn builtin_list_rule(self) -> ListRule<'a> {
        match (self.trust, self.builtin) {
            (SchemaTrust::Custom, _) => ListRule::Atomic,
            (SchemaTrust::Recognised, Shape::Keyed(_, names)) => self.keyed(names.to_vec(), KeyedBy::Us),
            (_, Shape::Keyed(_, names)) => self.keyed(names.to_vec(), KeyedBy::Kubernetes),
            (_, Shape::Set(_)) => ListRule::Set,
            _ if self.element().type_name() == Some("PersistentVolumeClaim") => ListRule::Keyed(ListKeys {
                names: vec!["name"],
                matching: Matching::MetadataName,
                keyed_by: KeyedBy::Us,
                order_has_meaning: false,
                may_lack_name: false,
            }),
            _ => ListRule::Atomic,
        }
    }

    fn keyed(self, names: Vec<&'a str>, keyed_by: KeyedBy) -> ListRule<'a> {
        let matching = match (self.element().type_name(), names.as_slice()) {
            (Some("ContainerPort"), ["containerPort", "protocol"]) | (Some("ServicePort"), ["port", "protocol"]) => {
                Matching::Port
            }
            (Some("TopologySpreadConstraint"), ["topologyKey", "whenUnsatisfiable"]) => Matching::SpreadConstraint,
            (_, [_, _, ..]) if keyed_by == KeyedBy::Config => Matching::StatedKeys,
            _ => Matching::AllKeys,
        };
        let order_has_meaning = matches!(self.builtin_field, "env" | "initContainers");
        let may_lack_name = keyed_by == KeyedBy::Us && self.builtin_field == "containers";
        ListRule::Keyed(ListKeys { names, matching, keyed_by, order_has_meaning, may_lack_name })
    }
}
