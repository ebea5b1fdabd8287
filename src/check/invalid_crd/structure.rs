//! A CRD's schema must be structural: it gives each field one type, outside `allOf`, `anyOf`, `oneOf` and `not`.

use regex_syntax::ast::{ErrorKind, parse::Parser};
use serde_json::{Value, json};

use super::{CrdValidator, is_empty, known_text};
use crate::check::cursor::Cursor;
use crate::check::custom;
use crate::schema::go_regex;
use crate::schema::placeholders::is_unresolved;

const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const EMBEDDED: &str = "x-kubernetes-embedded-resource";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";

const TYPES: [&str; 6] = ["object", "array", "string", "integer", "number", "boolean"];
const UNSUPPORTED: [&str; 7] =
    ["$ref", "id", "definitions", "dependencies", "patternProperties", "additionalItems", "uniqueItems"];
const ONLY_OUTSIDE_JUNCTORS: [&str; 10] = [
    "type",
    "description",
    "title",
    "default",
    "nullable",
    "additionalProperties",
    KEEPS_UNKNOWN,
    INT_OR_STRING,
    LIST_TYPE,
    LIST_KEYS,
];

/// The server takes an empty or false keyword for an absent one.
fn is_stated(value: &Value) -> bool {
    !is_empty(value) && *value != false && *value != json!({}) && !is_unresolved(value)
}

impl CrdValidator<'_, '_> {
    pub(super) fn check_root(&mut self, root: &Cursor<'_>) {
        if known_text(&root["type"]).is_some_and(|name| name != "object" && TYPES.contains(&name)) {
            self.refuse(&root.field("type"), "a resource is an object", "write `type: object`");
        }
        if is_stated(&root["additionalProperties"]) {
            let advice = format!("list the fields under properties, or set {KEEPS_UNKNOWN}");
            self.refuse(&root.field("additionalProperties"), "the top of a schema cannot have this", &advice);
        }
        let properties = root.field("properties");
        let metadata = properties.field("metadata");
        let limited = metadata.field("properties");
        for key in limited.keys().filter(|key| !matches!(*key, "name" | "generateName")) {
            let fault = "of a resource's metadata, a schema can only limit name and generateName";
            self.refuse(&limited.field(key), fault, "remove it");
        }
        self.check_schema(root);
    }

    fn check_schema(&mut self, schema: &Cursor<'_>) {
        if !schema.value.is_object() {
            return;
        }
        self.check_keywords(schema);
        self.check_type(schema);
        self.check_list(schema);
        self.check_default(schema);
        self.check_junctors(schema);
        // `one-of` says so wherever the table gives the schema a type, which is down to the first list or map.
        let is_map_too = !matches!(schema["additionalProperties"], Value::Null | Value::Bool(true));
        if is_stated(&schema["properties"]) && is_map_too && schema.schema.type_name().is_none() {
            let fault = "a schema cannot have both properties and additionalProperties";
            self.refuse(&schema.field("additionalProperties"), fault, "remove it: unknown fields are dropped anyway");
        }
        let properties = schema.field("properties");
        for key in properties.keys() {
            self.check_schema(&properties.field(key));
        }
        self.check_schema(&schema.field("additionalProperties"));
        self.check_schema(&schema.field("items"));
    }

    fn check_keywords(&mut self, schema: &Cursor<'_>) {
        for keyword in schema.keys().filter(|key| UNSUPPORTED.contains(key) && is_stated(&schema[key])) {
            let advice = if keyword == "uniqueItems" {
                "use `x-kubernetes-list-type: set`"
            } else {
                "write the schema out without it"
            };
            self.refuse(&schema.field(keyword), format!("a CRD cannot use {keyword}"), advice);
        }
        if schema[KEEPS_UNKNOWN] == false {
            self.refuse(&schema.field(KEEPS_UNKNOWN), "this can only be true", "leave it out");
        }
        if known_text(&schema["pattern"]).is_some_and(looks_around) {
            let fault = "Go's regular expressions cannot look ahead or behind";
            self.refuse(&schema.field("pattern"), fault, "rewrite the pattern, or use a CEL rule");
        }
    }

    fn check_type(&mut self, schema: &Cursor<'_>) {
        let needs_type = !is_stated_or_open(&schema[INT_OR_STRING]) && !is_stated_or_open(&schema[KEEPS_UNKNOWN]);
        if is_empty(&schema["type"]) && (needs_type || schema[EMBEDDED] == true) {
            let advice = format!("add one, or for free-form data set {KEEPS_UNKNOWN}");
            self.refuse(&schema.field("type"), "the schema of a CRD must give this field a type", &advice);
        }
        self.check_choice(&schema.field("type"), &TYPES);
        if schema["type"] == "array" && is_empty(&schema["items"]) {
            self.refuse(&schema.field("items"), "an array needs the schema of its elements", "add it");
        } else if is_stated(&schema["items"]) && schema["items"].is_array() {
            self.refuse(&schema.field("items"), "items must be one schema, not a list of them", "remove the dash");
        }
        if schema[EMBEDDED] == true && needs_type && !is_stated_or_open(&schema["properties"]) {
            let fault = "an embedded resource has no fields";
            self.refuse(&schema.field(EMBEDDED), fault, &format!("add properties, or set {KEEPS_UNKNOWN}"));
        }
    }

    fn check_list(&mut self, list: &Cursor<'_>) {
        self.check_choice(&list.field(LIST_TYPE), &["atomic", "set", "map"]);
        let (keys, element) = (list.field(LIST_KEYS), &list["items"]);
        if known_text(&list[LIST_TYPE]).is_some() && known_text(&list["type"]).is_some_and(|name| name != "array") {
            self.refuse(&list.field(LIST_TYPE), "only an array can have a list type", "remove it");
        }
        if list[LIST_TYPE] != "map" {
            if is_stated(keys.value) && !is_unresolved(&list[LIST_TYPE]) {
                self.refuse(&keys, "only a list of type map can have keys", &format!("set `{LIST_TYPE}: map`"));
            }
            return;
        }
        if is_empty(keys.value) {
            self.refuse(&keys, "a list of type map needs keys", "name the fields that tell its elements apart");
        }
        for key in keys.elements().filter(|_| element["properties"].is_object()) {
            let Some(name) = known_text(key.value) else { continue };
            let property = &element["properties"][name];
            let is_required = element["required"].as_array().is_some_and(|required| required.contains(key.value));
            if property.is_null() {
                self.refuse(&key, format!("the list's key {name} is no field of its elements"), "correct the name");
            } else if !is_required && property["default"].is_null() {
                self.refuse(
                    &key,
                    format!("the list's key {name} may be absent"),
                    "make it required, or give it a default",
                );
            }
        }
    }

    fn check_default(&mut self, schema: &Cursor<'_>) {
        if let Some(fault) = custom::default_fault(schema.value) {
            self.refuse(&schema.field("default"), "the default breaks its own schema", &fault);
        }
    }

    fn check_junctors(&mut self, schema: &Cursor<'_>) {
        // The one way in which a junctor may name types.
        let is_int_or_string = schema["anyOf"] == json!([{"type": "integer"}, {"type": "string"}]);
        for junctor in ["allOf", "anyOf", "oneOf"].into_iter().filter(|name| *name != "anyOf" || !is_int_or_string) {
            schema.field(junctor).elements().for_each(|part| self.check_part(&part));
        }
        self.check_part(&schema.field("not"));
    }

    fn check_part(&mut self, part: &Cursor<'_>) {
        if !part.value.is_object() {
            return;
        }
        self.check_keywords(part);
        for keyword in part.keys().filter(|key| ONLY_OUTSIDE_JUNCTORS.contains(key) && is_stated(&part[key])) {
            let fault = format!("a CRD cannot use {keyword} under allOf, anyOf, oneOf or not");
            self.refuse(&part.field(keyword), fault, "move it to the field's own schema");
        }
        self.check_junctors(part);
        let properties = part.field("properties");
        for key in properties.keys() {
            self.check_part(&properties.field(key));
        }
        self.check_part(&part.field("items"));
    }
}

/// Whether the keyword is stated, or may be once a placeholder is filled in.
fn is_stated_or_open(value: &Value) -> bool {
    is_stated(value) || is_unresolved(value)
}

/// Other faults of a pattern are left alone, as the two dialects differ in small ways.
fn looks_around(pattern: &str) -> bool {
    let error = pattern.contains("(?").then(|| Parser::new().parse(&go_regex::translate(pattern)).err());
    error.flatten().is_some_and(|error| *error.kind() == ErrorKind::UnsupportedLookAround)
}
