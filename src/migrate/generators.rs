//! Before kustomize 5.1, a Component runs before its parent's generators, and so cannot patch what they make.

use crate::diagnostics::{Finding, Rule, Severity};
use crate::krm::{Document, Identity, ResourceId, Resources};
use crate::kustomize::Kustomization;

const NAMED: [(&str, &str); 2] = [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")];

/// Nothing tells which resources these make.
const OPAQUE: [&str; 2] = ["helmCharts", "generators"];

/// A generator's entry, and the resources that it may have made.
pub(super) struct Generated {
    entry: Document,
    resources: Vec<ResourceId>,
}

pub(super) fn generated_by(kustomization: &Kustomization, resources: &Resources) -> Vec<Generated> {
    let entries = |key| kustomization.list(key).unwrap_or_default();
    let mut generated = Vec::new();
    for (key, kind) in NAMED {
        for entry in entries(key) {
            let [name, namespace] = ["name", "namespace"].map(|key| entry.text(&[key]).unwrap_or_default().to_owned());
            let identity = Identity { kind: kind.to_owned(), name, namespace, ..Identity::default() };
            generated.push(Generated { entry, resources: resources.identified_by(&identity) });
        }
    }
    for entry in OPAQUE.into_iter().filter_map(|key| entries(key).into_iter().next()) {
        generated.push(Generated { entry, resources: resources.iter().map(|(id, _)| id).collect() });
    }
    generated
}

/// Warns of the first generator whose resources the patches have changed or deleted.
pub(super) fn warning(generated: &[Generated], patched: &Resources) -> Option<Finding> {
    let untouched: Vec<ResourceId> = patched.iter().filter(|(_, it)| !it.is_opened()).map(|(id, _)| id).collect();
    let hit = generated.iter().find(|it| it.resources.iter().any(|id| untouched.binary_search(id).is_err()))?;
    let message = "the patches may reach what this generates, which in a Component they do only from kustomize 5.1 on";
    let warning = Finding::new(Severity::Warning, Rule::OldKustomize, message).at(hit.entry.location());
    Some(warning.help("see that every renderer has that version or a later one"))
}
