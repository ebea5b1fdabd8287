//! The places where one resource names another.
//!
//! ```yaml
//! envFrom:
//! - configMapRef: {name: settings}                 # A field that implies the kind.
//! scaleTargetRef: {kind: Deployment, name: web}    # A map that states it.
//! ```

use serde_json::{Map, Value};

use crate::value::{FieldPath, Segment};

/// For each kind, the fields that hold its name. `a.b` is the field `b` of a map, or of the entries of a list, `a`.
#[rustfmt::skip]
const NAME_FIELDS: &[(&str, &[&str])] = &[
    ("ConfigMap", &["configMap.name", "configMapKeyRef.name", "configMapRef.name"]),
    ("IngressClass", &["ingressClassName"]),
    ("Namespace", &["metadata.namespace"]),
    ("PersistentVolume", &["spec.volumeName"]),
    ("PersistentVolumeClaim", &["claimName"]),
    ("PriorityClass", &["priorityClassName"]),
    ("RuntimeClass", &["runtimeClassName"]),
    ("Secret", &["imagePullSecrets.name", "nodePublishSecretRef.name", "secret.name", "secretKeyRef.name",
        "secretName", "secretRef.name", "secrets.name"]),
    ("Service", &["backendRefs.name", "service.name", "serviceName"]),
    ("ServiceAccount", &["serviceAccountName"]),
    ("StorageClass", &["storageClassName"]),
];

pub(super) struct Reference {
    pub(super) kind: String,
    pub(super) name: String,
    /// Without one, the resource is beside the one that names it.
    pub(super) namespace: Option<String>,
    pub(super) path: FieldPath,
}

/// The references in a resource to names that `is_sought` accepts.
pub(super) fn references_in(resource: &Value, is_sought: &impl Fn(&str) -> bool) -> Vec<Reference> {
    let mut found = references_below(resource, "", is_sought);
    found.iter_mut().for_each(|reference| reference.path = reference.path.by_identity(resource));
    found
}

/// `holder` is the name of the field that holds `value`, or the list that it is an entry of.
fn references_below(value: &Value, holder: &str, is_sought: &impl Fn(&str) -> bool) -> Vec<Reference> {
    let mut found = Vec::new();
    let mut add = |step: &dyn Fn() -> Segment, references: Vec<Reference>| {
        for mut reference in references {
            reference.path.0.insert(0, step());
            found.push(reference);
        }
    };
    match value {
        Value::Array(list) => {
            for (index, entry) in list.iter().enumerate() {
                add(&|| Segment::Index(index), references_below(entry, holder, is_sought));
            }
        }
        Value::Object(map) => {
            for (key, field) in map {
                let references = match field.as_str() {
                    Some(name) if is_sought(name) => reference_at(map, holder, key, name).into_iter().collect(),
                    _ => references_below(field, key, is_sought),
                };
                add(&|| Segment::key(key), references);
            }
        }
        _ => {}
    }
    found
}

fn reference_at(map: &Map<String, Value>, holder: &str, key: &str, name: &str) -> Option<Reference> {
    let text = |key| map.get(key).and_then(Value::as_str);
    let is_here = |field: &&str| field.split_once('.').map_or(*field == key, |field| field == (holder, key));
    let implied = || NAME_FIELDS.iter().find(|(_, fields)| fields.iter().any(is_here)).map(|(kind, _)| *kind);
    let stated = text("kind").filter(|_| key == "name" && !holder.is_empty());
    Some(Reference {
        kind: stated.or_else(implied)?.to_owned(),
        name: name.to_owned(),
        namespace: text("namespace").map(str::to_owned),
        path: FieldPath::default(),
    })
}
