//! Runs a Component's patches one at a time, to learn which of their targets match nothing.

use serde_json::Value;

use super::{Migration, generators};
use crate::diagnostics::{Remarks, Report};
use crate::krm::{Input, Resources, Target};
use crate::pipeline::Pipeline;

/// Allows each target that finds none of `resources`, when its turn comes, to match nothing: kustomize is silent there.
/// Without resources the patches are only loaded. Returns what Patch has to say, at the lines of the kustomization.
/// What concerns the migration itself goes to `warnings`.
pub(crate) fn rehearse(migration: &mut Migration<'_>, resources: Option<Input>, warnings: &mut Report) -> Report {
    let Migration { kustomization, component, .. } = migration;
    let mut report = Report::default();
    let mut resources = resources.map(|input| Resources::of_streams([input]));
    let generated = resources.as_ref().map(|resources| generators::generated_by(kustomization, resources));
    let mut patches = std::mem::take(&mut component.patches);
    for patch in &mut patches {
        let finds_nothing = |target: Target| {
            // What a Component meets depends on who lists it.
            kustomization.is_component() || resources.as_ref().is_none_or(|all| all.select(&target).is_empty())
        };
        if target_of(&patch.value).is_some_and(finds_nothing) {
            patch.value["options"]["allowNoTargetMatch"] = true.into();
        }

        let config = component.config_of(std::slice::from_ref(patch));
        let mut pipeline = Pipeline::default();
        pipeline.load_value(config, &patch.written, component, &mut Resources::default(), &mut report);
        if let Some(resources) = &mut resources {
            pipeline.apply(resources, &mut report);
        }
    }
    component.patches = patches;
    warnings
        .extend(generated.zip(resources).and_then(|(generated, patched)| generators::warning(&generated, &patched)));
    report
}

/// A faulty target is reported when its patch is loaded.
fn target_of(patch: &Value) -> Option<Target> {
    let spec = serde_json::from_value(patch["target"].clone()).ok()?;
    Target::parse(spec, &mut Remarks::default())
}
