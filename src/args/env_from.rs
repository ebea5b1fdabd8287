//! The variables that a container imports with `envFrom`, which a new entry of `env` would hide.

use serde_json::{Map, Value};

use crate::diagnostics::{Help, Remarks, Rule};
use crate::krm::{ResourceId, Resources};

const SOURCES: [(&str, &str); 2] = [("configMapRef", "ConfigMap"), ("secretRef", "Secret")];

/// The ConfigMaps and Secrets of the input that one resource can import from.
pub(super) struct EnvSources(Vec<EnvSource>);

struct EnvSource {
    kind: &'static str,
    name: String,
    keys: Vec<String>,
}

impl EnvSources {
    pub(super) fn beside(id: ResourceId, resources: &Resources) -> Self {
        let namespace = resources[id].identity().effective_namespace();
        let mut sources = Vec::new();
        for (_, kind) in SOURCES {
            let of_kind = resources.of_kind(kind).into_iter().map(|id| &resources[id]);
            for resource in of_kind.filter(|resource| resource.identity().effective_namespace() == namespace) {
                let Ok(value) = resource.value() else { continue };
                let maps = ["data", "stringData"].into_iter().filter_map(|key| value[key].as_object());
                let keys = maps.flat_map(Map::keys).cloned().collect();
                sources.push(EnvSource { kind, name: resource.identity().name.clone(), keys });
            }
        }
        Self(sources)
    }

    /// For a container that has just got the variable.
    pub(super) fn refuse_hiding(&self, container: &Map<String, Value>, variable: &str, remarks: &mut Remarks) {
        for import in container.get("envFrom").and_then(Value::as_array).into_iter().flatten() {
            let Some(key) = variable.strip_prefix(import["prefix"].as_str().unwrap_or_default()) else { continue };
            let named = SOURCES.into_iter().find_map(|(field, kind)| Some((kind, import[field]["name"].as_str()?)));
            let Some((kind, name)) = named else { continue };
            match self.0.iter().find(|source| source.kind == kind && source.name == name) {
                Some(source) if source.keys.iter().any(|other| other == key) => {
                    remarks
                        .wrong_result(Rule::FlagPlace, format!("a new {variable} would hide that of {kind}/{name}"))
                        .help(format!("to keep its flags, change {key} in {kind}/{name} with a Patch"))
                        .help(Help::skip("to drop them", Rule::FlagPlace));
                }
                Some(_) => {}
                None => {
                    remarks
                        .advise(Rule::FlagPlace, format!("the new {variable} hides any that {kind}/{name} sets"))
                        .help(format!("if it sets {key}, edit the flags there"));
                }
            }
        }
    }
}
