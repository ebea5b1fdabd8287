//! The envelope in which kustomize and kpt pass resources to a function, and take them back.

use std::collections::HashSet;

use serde_json::Value;

use super::{Document, Identity, Input, Resources, annotations, results};
use crate::diagnostics::{Finding, Report, Rule};
use crate::yaml::{Dialect, Edit, NodeId};

pub(crate) struct ResourceList {
    root: Document,
}

impl ResourceList {
    pub(crate) fn read(input: &Input) -> Result<Self, Finding> {
        const ADVICE: &str = "for plain manifests use `krm-patch run -c CONFIG`";
        let mut documents = input.documents();
        let Some(root) = documents.next() else {
            return Err(Finding::error(Rule::InvalidInput, "standard input is empty, and should be a ResourceList")
                .help(ADVICE));
        };
        if root.text(&["kind"]) != Some("ResourceList") {
            return Err(root
                .error(Rule::InvalidInput, format!("found {}, not a ResourceList", Identity::of_document(&root)))
                .help(ADVICE));
        }
        if let Some(second) = documents.next() {
            return Err(second
                .error(Rule::InvalidInput, "found a second document after the ResourceList")
                .help("pass one, and put resources in its items"));
        }
        Ok(Self { root })
    }

    pub(crate) fn resources(&self) -> Result<Resources, Finding> {
        let mut keys = HashSet::new();
        if let Some((key, _)) = self.root.node().entries().find(|(key, _)| !keys.insert(*key)) {
            return Err(self
                .root
                .error(Rule::InvalidInput, format!("the ResourceList has {key} twice"))
                .help("keep one"));
        }
        if let Some(items) = self.root.get("items").filter(|items| !items.node().is_list() && !items.node().is_null()) {
            return Err(items.error(Rule::InvalidInput, "the ResourceList's items must be a list of resources"));
        }
        let items = self.root.elements_of("items");
        if let Some(item) = items.iter().find(|item| !item.node().is_map()) {
            return Err(
                item.error(Rule::InvalidInput, "an item of the ResourceList must be a resource, which is a map")
            );
        }
        let mut resources = Resources::default();
        resources.add(self.root.input(), items.into_iter());
        Ok(resources)
    }

    pub(crate) fn is_passed_by_kpt(&self) -> bool {
        self.root.get("items").and_then(|items| items.elements().next()).is_some_and(|item| item.is_passed_by_kpt())
    }

    pub(crate) fn config(&self) -> Option<Document> {
        let config = self.root.get("functionConfig").filter(|config| !config.node().is_null())?;
        Some(match annotations::read(&config, &annotations::PATH) {
            Some(path) => config.relayed_as(path),
            None => config.relayed_as(&format!("functionConfig {}", Identity::of_document(&config))),
        })
    }

    /// The list with its items edited, or as it came if the run is refused. Either way it has the results.
    pub(crate) fn write(&self, resources: Option<&mut Resources>, report: &mut Report) -> String {
        if let Some(resources) = resources.filter(|_| !report.has_errors()) {
            let (results, known) = (self.results(report), report.findings().len());
            let mut written = resources.write_with(self.results_edit(&results), report);
            // Writing may itself give a warning, which belongs among the results.
            if written.is_some() && report.findings().len() > known {
                written = resources.write_with(self.results_edit(&self.results(report)), report);
            }
            if let Some(text) = written {
                return text;
            }
        }
        let (source, results) = (self.root.input().source(), self.results(report));
        let unchanged = source.rewrite(self.results_edit(&results).as_slice(), Dialect::Kubectl);
        unchanged.map_or_else(|_| source.text().to_owned(), |rewritten| rewritten.text)
    }

    /// Earlier functions' results and then ours, or nothing if ours add none.
    fn results(&self, report: &Report) -> Option<Value> {
        let earlier = self.root.elements_of("results");
        let mut results: Vec<Value> = earlier.iter().filter_map(|result| result.value().ok()).collect();
        let known: HashSet<&Value> = results.iter().collect();
        let mut new = results::of(report);
        new.retain(|result| known.is_empty() || !known.contains(result));
        (!new.is_empty()).then(|| {
            results.append(&mut new);
            Value::Array(results)
        })
    }

    fn results_edit<'a>(&self, results: &'a Option<Value>) -> Option<(NodeId, Edit<'a>)> {
        Some((self.root.node().id(), Edit::SetEntry { key: "results", value: results.as_ref()? }))
    }
}
