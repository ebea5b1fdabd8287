//! What kustomize does after the last capture point: it adds hashes to names, mends references, fills in `vars`, and drops
//! local config.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::resource::BlamedResource;
use super::tracer::value_of;
use super::trail::{Cause, Change};
use super::writes::Writes;
use crate::diagnostics::Location;
use crate::krm::{Document, LOCAL_CONFIG, Resources, secrets};
use crate::kustomize::capture::{CapturedLayer, Recording, TraceId};
use crate::kustomize::field;
use crate::value::{FieldPath, Segment};

/// The resources of the plain build in its order, and then those that it does not have.
pub(super) fn finish(
    mut traced: IndexMap<TraceId, BlamedResource>,
    built: &Resources,
    recording: &Recording<'_>,
    layers: &[CapturedLayer],
) -> Vec<BlamedResource> {
    let ending = Ending::of(&traced, layers);
    let mut resources = Vec::new();
    for (_, resource) in built.iter() {
        let trace = recording.trace_of(resource.identity());
        let mut blamed = trace.and_then(|trace| traced.get_mut(trace)).map(std::mem::take).unwrap_or_default();
        let value = value_of(resource);
        blamed.traced.advance(Some(value.clone()), &Writes::default(), &|change| ending.explain(change, &value));
        blamed.identity = resource.identity().clone();
        blamed.was_ever_secret |= secrets::was_ever_secret(resource);
        resources.push(blamed);
    }
    for mut dropped in traced.into_values().filter(|it| !it.identity.kind.is_empty()) {
        let mark = dropped.field(&FieldPath::of_keys(&["metadata", "annotations", LOCAL_CONFIG]));
        let line = mark.and_then(|mark| mark.location());
        dropped.traced.advance(None, &Writes::default(), &|_| Cause::at(line.clone()));
        resources.push(dropped);
    }
    resources
}

struct Ending {
    /// The lines of the resources' namespaces, by name and namespace.
    namespace_lines: HashMap<(String, String), Option<Location>>,
    /// How each of the `vars` that reads a Secret is written: `$(NAME)`.
    secret_vars: Vec<String>,
    build_metadata: Option<Location>,
}

impl Ending {
    fn of(traced: &IndexMap<TraceId, BlamedResource>, layers: &[CapturedLayer]) -> Self {
        let mut namespace_lines = HashMap::new();
        for resource in traced.values().filter(|resource| !resource.is_deleted()) {
            let line = resource.field(&FieldPath::of_keys(&["metadata", "namespace"])).and_then(|it| it.location());
            let key = (resource.identity.name.clone(), resource.identity.namespace.clone());
            // Resources of several kinds may share a name, and have their namespace from different lines.
            let known = namespace_lines.entry(key).or_insert(line.clone());
            if *known != line {
                *known = None;
            }
        }
        let vars = layers.iter().flat_map(|layer| layer.built.list("vars").unwrap_or_default());
        let reads_secret = |var: &Document| {
            let kind = field(var, "objref").and_then(|reference| field(&reference, "kind"));
            let path = field(var, "fieldref").and_then(|reference| field(&reference, "fieldPath"));
            let is_public =
                path.as_ref().and_then(|path| path.text(&[])).is_none_or(|path| path.starts_with("metadata.name"));
            kind.is_some_and(|kind| kind.text(&[]) == Some("Secret")) && !is_public
        };
        let secret_vars = vars.filter(reads_secret).filter_map(|var| Some(format!("$({})", var.text(&["name"])?)));
        let top = layers.last().and_then(|top| top.written.as_ref());
        let build_metadata = top.and_then(|top| field(&top.root, "buildMetadata")).map(|list| list.location());
        Self { namespace_lines, secret_vars: secret_vars.collect(), build_metadata }
    }

    fn explain(&self, change: &Change<'_>, resource: &Value) -> Cause {
        if let Some(line) = self.namespace_of_referent(change, resource) {
            return Cause::at(line);
        }
        let old = change.old.and_then(Value::as_str);
        match (old, change.new) {
            (Some(old), Some(_)) if old.contains("$(") => {
                Cause::Completed { is_secret: self.secret_vars.iter().any(|var| old.contains(var)) }
            }
            (Some(old), Some(Value::String(new))) if new.contains(old) || is_name(change.path) => {
                Cause::Completed { is_secret: false }
            }
            (None, Some(_)) if change.path.last_key() == "app.kubernetes.io/managed-by" => {
                Cause::at(self.build_metadata.clone())
            }
            _ => Cause::at(None::<Location>),
        }
    }

    /// A reference such as a RoleBinding's subject gets the namespace of the resource that it names.
    fn namespace_of_referent(&self, change: &Change<'_>, resource: &Value) -> Option<Location> {
        let (_, holder) = change.path.0.split_last().filter(|_| change.path.last_key() == "namespace")?;
        let name = FieldPath(holder.to_vec()).join(Segment::key("name")).find(resource)?.as_str()?;
        self.namespace_lines.get(&(name.to_owned(), change.new?.as_str()?.to_owned()))?.clone()
    }
}

/// A reference follows a resource that a patch has given a wholly new name.
fn is_name(path: &FieldPath) -> bool {
    path.last_key() == "name" || path.last_key().ends_with("Name")
}
