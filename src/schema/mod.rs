//! What is known of a resource's fields: their types, how their lists merge, and which exclude each other.

mod builtin;
mod custom;
mod declared;
mod definition;
mod discriminators;
#[rustfmt::skip]
mod generated;
pub(crate) mod go_regex;
mod groups;
mod known_kinds;
mod lists;
mod one_of;
pub(crate) mod placeholders;
mod pod_specs;
mod presence;
mod presence_cel;
mod presence_term;
mod releases;
mod shape;
#[cfg(test)]
mod tests;

pub(crate) use builtin::{builtin_kinds, is_builtin, is_cluster_scoped};
pub(crate) use custom::{CustomSchema, OpenApi};
use declared::Declared;
pub(crate) use definition::{Defined, Definition, Origin, kinds_in_group};
pub(crate) use discriminators::{Dependent, Loss, all_dependents, dependents};
pub(crate) use groups::CustomOneOf;
pub(crate) use lists::{KeyedBy, ListKeys, ListRule, Matching};
pub(crate) use one_of::{DISJOINT_MAPS, OneOf, all_one_of_groups, is_set, one_of_groups};
pub(crate) use pod_specs::{COMMAND_LINE, CONTAINER_LISTS, PROBES};
pub(crate) use releases::{Change, Releases};
use serde_json::Value;
pub(crate) use shape::KindVersion;
use shape::Shape;

use crate::value::pointer_step;

/// Everything known of one version of one kind.
#[derive(Clone, Debug)]
pub(crate) struct KindSchema {
    builtin: Shape,
    trust: SchemaTrust,
    releases: Releases,
    pub(crate) custom: Option<CustomSchema>,
    pub(crate) declared: Declared,
    pub(crate) defined: Defined,
    /// The `kind` and the start of the `path` by which a config's `mergeKeys` reach this value.
    config_address: Option<(String, String)>,
}

impl KindSchema {
    pub(crate) fn new(api_version: &str, kind: &str) -> Self {
        Self::in_releases(api_version, kind, Releases::default())
    }

    /// What any of `releases` knows is known.
    pub(crate) fn in_releases(api_version: &str, kind: &str, releases: Releases) -> Self {
        let (group, version) = split_api_version(api_version);
        let versions = builtin::versions(group, kind);
        let (builtin, trust) = match (versions.iter().find(|known| known.version == version), versions.first()) {
            (Some(exact), _) if exact.releases.overlap(releases) => (Shape::Object(exact.root), SchemaTrust::Builtin),
            (Some(other), _) | (None, Some(other)) => (Shape::Object(other.root), SchemaTrust::OtherVersion),
            (None, None) if kind.is_empty() => (Shape::Any, SchemaTrust::Custom),
            (None, None) => (Shape::Envelope, SchemaTrust::Custom),
        };
        let declared = known_kinds::declared_for(group, kind);
        Self { builtin, trust, releases, custom: None, declared, defined: Defined::Nowhere, config_address: None }
    }

    pub(crate) fn of(resource: &Value) -> Self {
        let text = |key| resource.get(key).and_then(Value::as_str).unwrap_or_default();
        Self::new(text("apiVersion"), text("kind"))
    }

    /// `prefix` is empty for a resource, and leads to the text for a document that is embedded in one.
    pub(crate) fn set_config_address(&mut self, kind: &str, prefix: &[String]) {
        self.config_address = Some((kind.to_owned(), prefix.iter().map(|step| pointer_step(step)).collect()));
    }

    pub(crate) fn root(&self) -> Schema<'_> {
        Schema {
            builtin: self.builtin,
            builtin_field: "",
            is_command_line: false,
            trust: self.trust,
            kind: self,
            custom: self.custom.as_ref().map(CustomSchema::root),
            declared: Some(&self.declared),
        }
    }
}

/// The group and the version. The core group is empty.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// How far the built-in types can be trusted at a place in a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SchemaTrust {
    /// The API server holds the value to exactly this type.
    Builtin,
    /// A built-in kind in a version that we do not have, read as one that we have.
    OtherVersion,
    /// Part of a custom resource that looks like a pod spec. Its controller decides what is valid.
    Recognised,
    /// Part of a custom resource. Only `metadata` has built-in types, and no merge keys come with them.
    Custom,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Any,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    Quantity,
    Map,
    List,
}

/// What is known of one place in a resource. It is walked in step with the value: call `recognising` at each
/// map before `field`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Schema<'a> {
    builtin: Shape,
    /// The name of the built-in type's field that led here, if one did.
    builtin_field: &'static str,
    /// Whether this is a container's `command` or `args`.
    is_command_line: bool,
    trust: SchemaTrust,
    kind: &'a KindSchema,
    custom: Option<OpenApi<'a>>,
    declared: Option<&'a Declared>,
}

impl<'a> Schema<'a> {
    pub(crate) fn field(self, key: &str) -> Self {
        let (builtin_field, builtin) = match self.builtin {
            Shape::Map(values) => ("", *values),
            Shape::Envelope if key == "metadata" => ("", Shape::Object(generated::OBJECT_META)),
            shape => {
                let owner = shape.as_struct().filter(|owner| owner.change_of(key, self.kind.releases).is_none());
                owner.and_then(|owner| owner.field(key)).unwrap_or(("", Shape::Any))
            }
        };
        let declared = self.declared.and_then(|declared| declared.field(key));
        let is_command_line = COMMAND_LINE.contains(&builtin_field) && self.is_container();
        Self {
            builtin_field,
            is_command_line,
            ..self.step(builtin, self.custom.and_then(|custom| custom.field(key)), declared)
        }
    }

    pub(crate) fn element(self) -> Self {
        let builtin = match self.builtin {
            Shape::List(element) | Shape::Set(element) | Shape::Keyed(element, _) => *element,
            _ => Shape::Any,
        };
        self.step(builtin, self.custom.and_then(OpenApi::element), self.declared.and_then(Declared::element))
    }

    fn step(self, builtin: Shape, custom: Option<OpenApi<'a>>, declared: Option<&'a Declared>) -> Self {
        // An OpenAPI document may refer to a built-in type without holding its definition.
        let (builtin, trust) = match custom.and_then(OpenApi::reference).and_then(Shape::of_definition) {
            Some(_) if self.trust == SchemaTrust::Builtin && builtin != Shape::Any => (builtin, self.trust),
            Some(referred) => (referred, SchemaTrust::OtherVersion),
            None => (builtin, self.trust),
        };
        Self { builtin, builtin_field: "", is_command_line: false, trust, custom, declared, ..self }
    }

    pub(crate) fn trust(self) -> SchemaTrust {
        self.trust
    }

    /// The name of the built-in type, without its group: `Volume`.
    pub(crate) fn type_name(self) -> Option<&'static str> {
        self.builtin.as_struct().map(shape::Struct::short_name)
    }

    /// The fields of the built-in type, if this is one.
    pub(crate) fn field_names(self) -> Option<impl Iterator<Item = &'static str>> {
        let (owner, releases) = (self.builtin.as_struct()?, self.kind.releases);
        let names = owner.fields.iter().map(|(name, _)| *name);
        Some(names.filter(move |name| owner.change_of(name, releases).is_none()))
    }

    /// The `kind` and the start of the `path` that a `mergeKeys` line for this document needs.
    pub(crate) fn config_address(self) -> Option<&'a (String, String)> {
        self.kind.config_address.as_ref().filter(|(kind, _)| !kind.is_empty())
    }

    /// The releases of Kubernetes that a resource is held to.
    pub(crate) fn releases(self) -> Releases {
        self.kind.releases
    }

    /// What CRDs or a cluster's own document say of the resource's kind.
    pub(crate) fn defined(self) -> &'a Defined {
        &self.kind.defined
    }

    /// Why the resource's releases lack a field that another release has.
    pub(crate) fn change_of(self, field: &str) -> Option<Change> {
        self.builtin.as_struct()?.change_of(field, self.kind.releases)
    }

    /// The values that Kubernetes' OpenAPI lists for this string. Only a running server lists any, so those that a
    /// newer release than the one that the table was made with has added are missing.
    pub(crate) fn choices(self) -> Option<&'static [&'static str]> {
        match self.builtin {
            // A cluster's own document wins over the table.
            Shape::Choice(choices) if self.stated_choices().all(|stated| choices.contains(&stated)) => Some(choices),
            _ => None,
        }
    }

    fn stated_choices(self) -> impl Iterator<Item = &'a str> {
        let stated = self.custom.and_then(|custom| custom.keyword("enum")?.as_array());
        stated.into_iter().flatten().filter_map(Value::as_str)
    }

    pub(crate) fn holds_int32(self) -> bool {
        self.builtin == Shape::Int32
    }

    /// Whether the server reads this string as a time in the form of RFC 3339.
    pub(crate) fn holds_time(self) -> bool {
        self.builtin == Shape::Time
    }

    /// Whether the built-in type or the CRD names this field.
    pub(crate) fn has_field(self, key: &str) -> bool {
        let properties = self.custom.and_then(|custom| custom.keyword("properties"));
        properties.is_some_and(|properties| properties.get(key).is_some())
            || (self.builtin.as_struct().is_some_and(|owner| owner.field(key).is_some())
                && self.change_of(key).is_none())
    }

    pub(crate) fn value_type(self) -> ValueType {
        let builtin = match self.builtin {
            Shape::Any => ValueType::Any,
            Shape::Text | Shape::Choice(_) | Shape::Time | Shape::Bytes => ValueType::String,
            Shape::Int32 | Shape::Integer => ValueType::Integer,
            Shape::Number => ValueType::Number,
            Shape::Boolean => ValueType::Boolean,
            Shape::IntOrString => ValueType::IntOrString,
            Shape::Quantity => ValueType::Quantity,
            Shape::Object(_) | Shape::Map(_) | Shape::Envelope => ValueType::Map,
            Shape::List(_) | Shape::Set(_) | Shape::Keyed(..) => ValueType::List,
        };
        self.custom.and_then(OpenApi::value_type).unwrap_or(builtin)
    }

    /// Whether `value_type` comes from a CRD or an OpenAPI document.
    pub(crate) fn type_is_stated(self) -> bool {
        self.custom.and_then(OpenApi::value_type).is_some()
    }

    pub(crate) fn holds_bytes(self) -> bool {
        self.builtin == Shape::Bytes
    }

    /// The value that a CRD gives this field when it is absent.
    pub(crate) fn default_value(self) -> Option<&'a Value> {
        self.custom?.default_value()
    }
}
