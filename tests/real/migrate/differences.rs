//! The table in docs/coming-from-kustomize.md, row by row.

use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use super::build_with_plugin;
use crate::support::{Folder, Ran, documents, project};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) row: String,
    #[serde(rename = "in")]
    place: String,
    beside: Option<String>,
    base: String,
    target: Option<Value>,
    patch: Option<String>,
    json: Option<String>,
    kustomize: Outcome,
    ours: Outcome,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Outcome {
    Builds(String),
    Fails { fails: String },
}

pub(crate) fn cases() -> Vec<Case> {
    serde_yaml::from_str(include_str!("differences.yaml")).unwrap()
}

impl Case {
    fn resource(&self, part: &str) -> String {
        let (api_version, kind, spec) = match self.place.as_str() {
            // kustomize would take a text that starts with a brace for JSON.
            "whole" => return format!("---\n{part}"),
            "container" => ("v1", "Pod", format!("{{containers: [{{name: c, {}]}}", &part[1..])),
            kind @ ("Pod" | "Service") => ("v1", kind, part.to_owned()),
            "Widget" => ("example.com/v1", "Widget", part.to_owned()),
            kind => ("apps/v1", kind, part.to_owned()),
        };
        format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: x}}\nspec: {spec}\n")
    }

    pub(crate) fn resources(&self) -> String {
        format!("{}\n---\n{}", self.resource(&self.base), self.beside.as_deref().unwrap_or_default())
    }

    pub(crate) fn entry(&self) -> Value {
        match &self.patch {
            Some(patch) => json!({"patch": self.resource(patch), "target": self.target}),
            None => json!({"patch": self.json, "target": {"name": "x"}}),
        }
    }

    fn check(&self, ran: Ran, expected: &Outcome) {
        match expected {
            Outcome::Fails { fails } => drop(ran.refusal(&[fails])),
            Outcome::Builds(part) => {
                let mut built = documents(&ran.success());
                built.retain(|resource| resource["metadata"]["name"] == "x");
                assert_eq!(built, documents(&self.resource(part)), "{}", self.row);
            }
        }
    }
}

#[test]
fn the_rows_are_the_cases() {
    let page = fs::read_to_string(project("docs/coming-from-kustomize.md")).unwrap();
    let cells = page.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let mut tested: Vec<_> = cases().into_iter().map(|case| case.row).collect();
    tested.dedup();
    assert_eq!(cells.skip(1).collect::<Vec<_>>(), tested);
    cases().iter().for_each(|case| assert_ne!(case.kustomize, case.ours, "{} is no difference", case.row));
}

#[test]
#[ignore = "needs kustomize"]
fn each_row_holds() {
    for case in cases() {
        let folder = Folder::with(&[("resources.yaml", &case.resources())]);
        let config = json!({
            "apiVersion": "krm-patch.dev/v1",
            "kind": "Patch",
            "metadata": {"name": case.row},
            "options": {"order": "kustomize"},
            // The resources are cut down to what a row is about.
            "skip": ["required"],
            "patches": [case.entry()],
        });
        let sides = [("patches", case.entry(), &case.kustomize), ("transformers", "config.yaml".into(), &case.ours)];
        folder.write("config.yaml", config.to_string());
        for (key, entry, expected) in sides {
            folder.write("kustomization.yaml", json!({"resources": ["resources.yaml"], key: [entry]}).to_string());
            case.check(build_with_plugin(&folder, "."), expected);
        }
    }
}
