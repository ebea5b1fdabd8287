//! Finding the containers that an edit means.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::diagnostics::{Remarks, Rule};
use crate::schema::{CONTAINER_LISTS, Schema};
use crate::value::{FieldPath, Segment};

const MAIN: &str = "containers";

pub(super) struct ContainerRef {
    pod_spec: FieldPath,
    list: &'static str,
    index: usize,
    name: String,
}

/// The containers of every pod spec in a resource. Those in its `status` are only reports.
pub(super) fn find(resource: &Value, schema: Schema<'_>) -> Vec<ContainerRef> {
    let mut found = Vec::new();
    for pod_spec in schema.pod_specs(resource).iter().filter(|path| path.0.first() != Some(&Segment::key("status"))) {
        for list in CONTAINER_LISTS {
            let elements = pod_spec.find(resource).and_then(|spec| spec[list].as_array()).into_iter().flatten();
            found.extend(elements.enumerate().filter(|(_, element)| element.is_object()).map(|(index, element)| {
                let name = element["name"].as_str().unwrap_or_default().to_owned();
                ContainerRef { pod_spec: pod_spec.clone(), list, index, name }
            }));
        }
    }
    found
}

pub(super) fn edit(
    resource: &mut Value,
    schema: Schema<'_>,
    wanted: Option<&str>,
    remarks: &mut Remarks,
    change: impl Fn(&mut Map<String, Value>, &mut Remarks),
) {
    let all = find(resource, schema);
    let chosen = match choose(&all, wanted) {
        Ok(chosen) => chosen,
        Err((problem, advice)) => {
            let mut seen = HashSet::new();
            let label = |ContainerRef { name, list, .. }: &ContainerRef| match *list {
                MAIN => name.clone(),
                _ => format!("{name} (in {list})"),
            };
            let names: Vec<String> = all.iter().map(label).filter(|name| seen.insert(name.clone())).collect();
            remarks.error(Rule::AmbiguousTarget, problem).help(format!("{advice}: {}", names.join(", ")));
            return;
        }
    };
    for ContainerRef { pod_spec, list, index, .. } in chosen {
        let list = pod_spec.join(Segment::key(list));
        let Some(element) = list.join(Segment::Index(*index)).find_mut(resource) else { continue };
        let path = list.join(Segment::element(element, &["name"], *index));
        if let Some(container) = element.as_object_mut() {
            remarks.within_path(&path, |remarks| change(container, remarks));
        }
    }
}

/// Picks the containers that an edit names. With several pod specs, a name means that container in each.
fn choose<'a>(all: &'a [ContainerRef], wanted: Option<&str>) -> Result<Vec<&'a ContainerRef>, (String, &'static str)> {
    let main = || all.iter().filter(|container| container.list == MAIN);
    let name = match (wanted, main().next()) {
        (Some("*"), Some(_)) => return Ok(main().collect()),
        (Some(name), _) => name,
        (None, Some(first)) if main().all(|other| other.name == first.name) => &first.name,
        (None, _) => {
            return Err(("the edit does not say which container".to_owned(), "set `container` to \"*\" or one of"));
        }
    };
    let chosen: Vec<_> = all.iter().filter(|container| container.name == name).collect();
    if chosen.is_empty() {
        return Err((format!("there is no container {name}"), "set `container` to one of"));
    }
    if chosen.windows(2).any(|pair| pair[0].pod_spec == pair[1].pod_spec) {
        return Err((format!("two containers are named {name}"), "rename one, or set `container` to \"*\" or one of"));
    }
    Ok(chosen)
}
