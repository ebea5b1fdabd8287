//! What users tell us of their own kinds: CRDs and OpenAPI v2 documents.

use std::sync::Arc;

use serde_json::Value;

use super::ValueType;
use crate::value::look_up;

/// The OpenAPI schema of one version of a custom kind.
#[derive(Clone, Debug)]
pub(crate) struct CustomSchema {
    root: Arc<Value>,
    /// What `$ref` points into. A CRD has none.
    definitions: Option<Arc<Value>>,
}

impl CustomSchema {
    /// Reads a CRD that is known to be about the right group and kind.
    pub(crate) fn from_crd(crd: &Value, version: &str) -> Option<Self> {
        let versions = crd["spec"]["versions"].as_array().into_iter().flatten();
        let own = versions.filter(|served| served["name"] == version).find_map(|served| served.get("schema"));
        // apiextensions.k8s.io/v1beta1 may have one schema for all versions.
        let root = own.or(crd["spec"].get("validation"))?.get("openAPIV3Schema")?;
        Some(Self { root: Arc::new(root.clone()), definitions: None })
    }

    pub(crate) fn from_definitions(definitions: &Arc<Value>, group: &str, version: &str, kind: &str) -> Option<Self> {
        let is_wanted = |named: &Value| named["group"] == group && named["version"] == version && named["kind"] == kind;
        let root = definitions.as_object()?.values().find(|definition| kinds_of(definition).any(is_wanted))?;
        Some(Self { root: Arc::new(root.clone()), definitions: Some(Arc::clone(definitions)) })
    }

    pub(crate) fn root(&self) -> OpenApi<'_> {
        OpenApi { node: &self.root, definitions: self.definitions.as_deref() }
    }
}

/// The group, version and kind of each resource that an OpenAPI definition is the type of.
pub(super) fn kinds_of(definition: &Value) -> impl Iterator<Item = &Value> {
    definition["x-kubernetes-group-version-kind"].as_array().into_iter().flatten()
}

/// One node of an OpenAPI schema.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenApi<'a> {
    node: &'a Value,
    definitions: Option<&'a Value>,
}

/// What a schema says outright about how a list merges.
pub(super) enum StatedList<'a> {
    Atomic,
    Set,
    Keyed(Vec<&'a str>),
}

impl<'a> OpenApi<'a> {
    /// A node that refers to no definitions.
    pub(crate) fn alone(node: &'a Value) -> Self {
        Self { node, definitions: None }
    }

    /// The name of the definition that this node refers to.
    pub(crate) fn reference(self) -> Option<&'a str> {
        look_up(self.node, "$ref")?.as_str()?.strip_prefix("#/definitions/")
    }

    /// A keyword beside a `$ref` wins over the one behind it. One hop is enough, and cannot loop.
    pub(crate) fn keyword(self, name: &str) -> Option<&'a Value> {
        look_up(self.node, name).or_else(|| look_up(self.definitions?.get(self.reference()?)?, name))
    }

    fn text(self, name: &str) -> Option<&'a str> {
        self.keyword(name)?.as_str()
    }

    pub(crate) fn field(self, key: &str) -> Option<Self> {
        let named = self.keyword("properties").and_then(|properties| look_up(properties, key));
        Some(Self { node: named.or_else(|| self.keyword("additionalProperties"))?, ..self })
    }

    pub(crate) fn element(self) -> Option<Self> {
        Some(Self { node: self.keyword("items")?, ..self })
    }

    pub(super) fn default_value(self) -> Option<&'a Value> {
        self.keyword("default")
    }

    pub(crate) fn value_type(self) -> Option<ValueType> {
        if self.keyword("x-kubernetes-int-or-string") == Some(&Value::Bool(true))
            || self.text("format") == Some("int-or-string")
        {
            return Some(ValueType::IntOrString);
        }
        // OpenAPI v2 calls a quantity a string, though it may be written as a number.
        if self.reference().is_some_and(|name| name.ends_with(".resource.Quantity")) {
            return Some(ValueType::Quantity);
        }
        match self.text("type")? {
            "string" => Some(ValueType::String),
            "integer" => Some(ValueType::Integer),
            "number" => Some(ValueType::Number),
            "boolean" => Some(ValueType::Boolean),
            "object" => Some(ValueType::Map),
            "array" => Some(ValueType::List),
            _ => None,
        }
    }

    pub(super) fn stated_list(self) -> Option<StatedList<'a>> {
        let map_keys = self.keyword("x-kubernetes-list-map-keys").and_then(Value::as_array);
        let map_keys: Vec<&str> = map_keys.into_iter().flatten().filter_map(Value::as_str).collect();
        let merges = self.text("x-kubernetes-patch-strategy").is_some_and(|strategy| strategy.contains("merge"));
        match (self.text("x-kubernetes-list-type"), self.text("x-kubernetes-patch-merge-key")) {
            (Some("map") | None, _) if !map_keys.is_empty() => Some(StatedList::Keyed(map_keys)),
            (_, Some(key)) if merges => Some(StatedList::Keyed(vec![key])),
            (Some("set"), _) => Some(StatedList::Set),
            (Some("atomic"), _) => Some(StatedList::Atomic),
            _ => merges.then_some(StatedList::Set),
        }
    }
}
