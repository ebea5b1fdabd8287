//! Pod specs, wherever they stand: by type in a built-in kind, by their looks in a custom resource.

use serde_json::{Map, Value};

use super::generated::POD_SPEC;
use super::shape::Shape;
use super::{ListRule, Schema, SchemaTrust};
use crate::value::{FieldPath, Segment};

pub(crate) const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

/// The lists of a container that together are its command line.
pub(crate) const COMMAND_LINE: [&str; 2] = ["command", "args"];

pub(crate) const PROBES: [&str; 3] = ["livenessProbe", "readinessProbe", "startupProbe"];

impl Schema<'_> {
    /// This schema, or the pod spec's where none is known and `map` looks like one.
    pub(crate) fn recognising(self, map: &Map<String, Value>) -> Self {
        if self.trust == SchemaTrust::Builtin || self.builtin != Shape::Any {
            return self;
        }
        if self.looks_like_pod_spec(map) {
            return Self { builtin: Shape::Object(POD_SPEC), trust: SchemaTrust::Recognised, ..self };
        }
        match map.get("spec") {
            Some(Value::Object(spec)) if self.field("spec").looks_like_pod_spec(spec) => {
                Self { builtin: Shape::Envelope, ..self }
            }
            _ => self,
        }
    }

    pub(crate) fn is_container(self) -> bool {
        matches!(self.type_name(), Some("Container" | "EphemeralContainer"))
    }

    fn looks_like_pod_spec(self, map: &Map<String, Value>) -> bool {
        let Some(Value::Array(containers)) = map.get("containers") else { return false };
        let is_directive = |element: &&Value| element.as_object().is_some_and(|only| only.keys().eq(["$patch"]));
        let mut elements = containers.iter().filter(|element| !is_directive(element)).peekable();
        let has_any = elements.peek().is_some();
        let mut nameless = elements.filter(|element| !element["name"].is_string());
        // Knative lets one container go without a name. Its image shows what it is.
        let are_containers =
            has_any && nameless.next().is_none_or(|it| it["image"].is_string()) && nameless.next().is_none();

        let as_pod_spec = Self { builtin: Shape::Object(POD_SPEC), trust: SchemaTrust::Recognised, ..self };
        are_containers
            && matches!(as_pod_spec.field("containers").list_rule(), ListRule::Keyed(keys) if keys.names == ["name"])
    }

    /// The paths of the pod specs in `value`, whose schema this is.
    pub(crate) fn pod_specs(self, value: &Value) -> Vec<FieldPath> {
        let mut found = Vec::new();
        let mut descend = |step: &dyn Fn() -> Segment, schema: Self, child: &Value| {
            for mut path in schema.pod_specs(child) {
                path.0.insert(0, step());
                found.push(path);
            }
        };
        match value {
            Value::Object(map) => {
                let schema = self.recognising(map);
                if schema.type_name() == Some("PodSpec") {
                    return vec![FieldPath::default()];
                }
                map.iter().for_each(|(key, child)| descend(&|| Segment::key(key), schema.field(key), child));
            }
            Value::Array(list) => {
                let element = self.element();
                list.iter().enumerate().for_each(|(index, child)| descend(&|| Segment::Index(index), element, child));
            }
            _ => {}
        }
        found
    }
}
