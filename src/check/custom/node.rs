//! One place in a kind's schema, and what the API server keeps of a value there.

use serde_json::{Map, Value};

use crate::schema::{Definition, OpenApi, Origin, ValueType};

#[derive(Clone, Copy)]
pub(super) struct CrdNode<'a> {
    api: OpenApi<'a>,
    pub(super) origin: Origin,
    is_root: bool,
    /// Set where the schema of the enclosing list or resource has decided so.
    inherits_keeping: bool,
    /// A CRD's schema refers to nothing, so what lies behind a `$ref` is a type that a server's own code validates.
    pub(super) is_behind_reference: bool,
}

impl<'a> CrdNode<'a> {
    pub(super) fn root(definition: &'a Definition) -> Self {
        let (api, origin) = (definition.schema.root(), definition.origin);
        Self { api, origin, is_root: true, inherits_keeping: false, is_behind_reference: false }
    }

    /// A part of a CRD's schema, taken alone.
    pub(super) fn of_field(schema: &'a Value) -> Self {
        let api = OpenApi::alone(schema);
        Self { api, origin: Origin::Crd, is_root: false, inherits_keeping: false, is_behind_reference: false }
    }

    fn child(self, api: OpenApi<'a>, inherits_keeping: bool) -> Self {
        let is_behind_reference = self.is_behind_reference || api.reference().is_some();
        Self { api, is_root: false, inherits_keeping, is_behind_reference, ..self }
    }

    pub(super) fn field(self, key: &str) -> Option<Self> {
        let api = self.api.field(key)?;
        // A CRD can only add limits to a resource's metadata. It never lists all of its fields.
        Some(self.child(api, key == "metadata" && self.is_resource() && api.reference().is_none()))
    }

    pub(super) fn element(self) -> Option<Self> {
        Some(self.child(self.api.element()?, self.keeps_unknown_fields()))
    }

    /// The schemas under `allOf`, `anyOf`, `oneOf` or `not`.
    pub(super) fn parts(self, junctor: &str) -> impl Iterator<Item = Self> + use<'a> {
        let parts = match self.keyword(junctor) {
            Some(Value::Array(parts)) => parts.as_slice(),
            Some(only @ Value::Object(_)) => std::slice::from_ref(only),
            _ => &[],
        };
        parts.iter().map(move |part| self.child(OpenApi::alone(part), true))
    }

    pub(super) fn keyword(self, name: &str) -> Option<&'a Value> {
        self.api.keyword(name)
    }

    pub(super) fn text(self, name: &str) -> Option<&'a str> {
        self.keyword(name)?.as_str()
    }

    pub(super) fn list(self, name: &str) -> &'a [Value] {
        self.keyword(name).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_set(self, flag: &str) -> bool {
        self.keyword(flag) == Some(&Value::Bool(true))
    }

    pub(super) fn value_type(self) -> ValueType {
        self.api.value_type().unwrap_or(ValueType::Any)
    }

    pub(super) fn properties(self) -> Option<&'a Map<String, Value>> {
        self.keyword("properties")?.as_object()
    }

    pub(super) fn is_embedded_resource(self) -> bool {
        self.is_set("x-kubernetes-embedded-resource")
    }

    fn is_resource(self) -> bool {
        self.is_root || self.is_embedded_resource()
    }

    fn keeps_unknown_fields(self) -> bool {
        self.inherits_keeping || self.is_set("x-kubernetes-preserve-unknown-fields")
    }

    pub(super) fn drops(self, key: &str) -> bool {
        // In a cluster's document, a map without properties holds free-form data.
        let lists_its_fields =
            self.properties().is_some() || (self.origin == Origin::Crd && self.value_type() == ValueType::Map);
        let is_implied = self.is_resource() && matches!(key, "apiVersion" | "kind" | "metadata");
        self.api.field(key).is_none() && lists_its_fields && !is_implied && !self.keeps_unknown_fields()
    }

    /// The value as the server validates it: without unknown fields and stray nulls, and with defaults.
    pub(super) fn stored(self, value: &Value) -> Value {
        match value {
            Value::Object(fields) => Value::Object(self.stored_fields(fields)),
            Value::Array(elements) => match self.element() {
                Some(node) => elements.iter().map(|element| node.stored_or_default(element)).collect(),
                None => value.clone(),
            },
            _ => value.clone(),
        }
    }

    fn stored_fields(self, fields: &Map<String, Value>) -> Map<String, Value> {
        let mut stored = Map::new();
        for (key, value) in fields.iter().filter(|(key, _)| !self.drops(key)) {
            let node = self.field(key);
            let value = node.map_or_else(|| value.clone(), |node| node.stored_or_default(value));
            if !value.is_null() || node.is_none_or(|node| node.is_set("nullable")) {
                stored.insert(key.clone(), value);
            }
        }
        for (key, schema) in self.properties().into_iter().flatten() {
            let default = schema.get("default").filter(|default| !default.is_null() && !stored.contains_key(key));
            if let Some((default, node)) = default.and_then(|default| Some((default, self.field(key)?))) {
                stored.insert(key.clone(), node.stored(default));
            }
        }
        stored
    }

    fn stored_or_default(self, value: &Value) -> Value {
        let is_unset = value.is_null() && !self.is_set("nullable");
        self.stored(self.keyword("default").filter(|_| is_unset).unwrap_or(value))
    }
}
