//! What a static Pod cannot have, since the kubelet starts it without the API server.

use serde_json::Value;

use super::PatchTarget;
use super::stock::elements;
use crate::diagnostics::{Remarks, Rule};
use crate::value::{FieldPath, Segment};

const VOLUME_SOURCES: [&str; 4] = ["configMap", "secret", "persistentVolumeClaim", "serviceAccountToken"];
const VARIABLE_SOURCES: [&str; 2] = ["configMapKeyRef", "secretKeyRef"];

/// Refuses each volume and variable that needs an object of the API server, unless `before` had it.
pub(crate) fn refuse_api_objects(before: &Value, after: &Value, target: PatchTarget, remarks: &mut Remarks) {
    if !target.is_static_pod() {
        return;
    }
    let earlier = api_references(before);
    for path in api_references(after).into_iter().filter(|path| !earlier.contains(path)) {
        let message = "a static Pod cannot use objects of the API server, so it would not start";
        remarks
            .wrong_result(Rule::KubeadmPatch, message)
            .help("put a file on the node, and mount it with a hostPath")
            .path = path;
    }
}

fn api_references(pod: &Value) -> Vec<FieldPath> {
    let has_any = |map: &Value, keys: &[&str]| keys.iter().any(|key| map[key].is_object());
    let mut found = Vec::new();
    for (path, volume) in named(&pod["spec"], &FieldPath::of_keys(&["spec"]), "volumes") {
        if elements(&volume["projected"]["sources"]).iter().chain([volume]).any(|it| has_any(it, &VOLUME_SOURCES)) {
            found.push(path);
        }
    }
    for list in ["initContainers", "containers"] {
        for (path, container) in named(&pod["spec"], &FieldPath::of_keys(&["spec"]), list) {
            let variables = named(container, &path, "env").into_iter();
            found
                .extend(variables.filter(|(_, it)| has_any(&it["valueFrom"], &VARIABLE_SOURCES)).map(|(path, _)| path));
            if !elements(&container["envFrom"]).is_empty() {
                found.push(path.join(Segment::key("envFrom")));
            }
        }
    }
    found
}

/// The elements of a map's list, each with its path.
fn named<'a>(map: &'a Value, path: &FieldPath, key: &str) -> Vec<(FieldPath, &'a Value)> {
    let list = path.join(Segment::key(key));
    let with_path = |(index, element)| (list.join(Segment::element(element, &["name"], index)), element);
    elements(&map[key]).iter().enumerate().map(with_path).collect()
}
