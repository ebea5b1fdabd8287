//! Runs a Component's patches one at a time, to learn which options each needs to do what it does under kustomize.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::component::{Component, MovedPatch};
use super::generators;
use super::migration::Migration;
use crate::diagnostics::{Escaped, Finding, Remarks, Report, Rule, Severity};
use crate::krm::{Input, Resources, Target};
use crate::kustomize::{PublicText, secret_words_among};
use crate::pipeline::Pipeline;

/// A list that `lists: replace` does not cover is waived in the second round. The third shows what is left.
const ROUNDS: usize = 3;

/// Gives each patch the options that it needs for all of `inputs`, which are the resources that reach the Component in
/// each build. Without inputs the patches are only loaded. `public_texts` say what a comment may quote from those builds.
///
/// Returns what Patch has to say, at the lines of the kustomization. What concerns the migration itself goes to
/// `warnings`.
pub(super) fn rehearse(
    migration: &mut Migration<'_>,
    inputs: &[Input],
    public_texts: &[&PublicText],
    warnings: &mut Report,
) -> Report {
    let Migration { kustomization, component, .. } = migration;
    let mut patches = std::mem::take(&mut component.patches);
    // What a Component meets depends on who lists it.
    if kustomization.is_component() || inputs.is_empty() {
        patches.iter_mut().filter(|patch| target_of(&patch.value).is_some()).for_each(allow_no_match);
    }
    let mut report = Report::default();
    if inputs.is_empty() {
        patches.iter().for_each(|patch| drop(load(component, std::slice::from_ref(patch), &mut report)));
    }
    for input in inputs {
        let secret_words = secret_words_among(&Resources::of_streams([input.clone()]));
        let is_public = |text: &str| !public_texts.iter().any(|public| public.withholds(text, &secret_words));
        for round in 1..=ROUNDS {
            let mut resources = Resources::of_streams([input.clone()]);
            let generated = generators::generated_by(kustomization, &resources);
            let findings: Vec<_> = patches.iter_mut().map(|patch| run(component, patch, &mut resources)).collect();
            if round == ROUNDS || !waive(component, &mut patches, &findings, input, &is_public) {
                report.extend(findings.into_iter().flatten());
                warnings.extend(generators::warning(&generated, &resources));
                break;
            }
        }
    }
    component.patches = patches;
    report
}

fn load(component: &Component, patches: &[MovedPatch], report: &mut Report) -> Pipeline {
    let mut pipeline = Pipeline::default();
    if let Some(first) = patches.first() {
        pipeline.load_value(component.config_of(patches), &first.written, component, &mut Resources::default(), report);
    }
    pipeline
}

fn run(component: &Component, patch: &mut MovedPatch, resources: &mut Resources) -> Vec<Finding> {
    // kustomize is silent there.
    if target_of(&patch.value).is_some_and(|target| resources.select(&target).is_empty()) {
        allow_no_match(patch);
    }
    let mut report = Report::default();
    load(component, std::slice::from_ref(patch), &mut report).apply(resources, &mut report);
    report.findings().into_iter().cloned().collect()
}

fn allow_no_match(patch: &mut MovedPatch) {
    patch.value["options"]["allowNoTargetMatch"] = true.into();
}

/// A faulty target is reported when its patch is loaded.
fn target_of(patch: &Value) -> Option<Target> {
    let spec = serde_json::from_value(patch["target"].clone()).ok()?;
    Target::parse(spec, &mut Remarks::default())
}

/// Lets each patch give the result that Patch would refuse and kustomize does not, unless a later patch mends it.
/// `findings` are those of each patch alone. Returns whether any patch got an option.
fn waive(
    component: &Component,
    patches: &mut [MovedPatch],
    findings: &[Vec<Finding>],
    input: &Input,
    is_public: &dyn Fn(&str) -> bool,
) -> bool {
    // An error that no option waives is still there in the last round, and refuses the migration.
    let is_error = |finding: &&Finding| finding.severity == Severity::Error;
    if !findings.iter().flatten().any(|finding| is_error(&finding)) {
        return false;
    }
    let mut whole = Report::default();
    load(component, patches, &mut whole).apply(&mut Resources::of_streams([input.clone()]), &mut whole);
    let lasting: HashSet<Rule> = whole.findings().into_iter().filter(is_error).map(|it| it.rule).collect();

    for (patch, findings) in patches.iter_mut().zip(findings) {
        let replaces_lists = patch.value["options"]["lists"] == "replace";
        for finding in findings.iter().filter(is_error).filter(|finding| lasting.contains(&finding.rule)) {
            let options = &mut patch.value["options"];
            if finding.rule == Rule::ListReplaced && !replaces_lists {
                options["lists"] = "replace".into();
            } else {
                let mut skipped = options["skip"].as_array().cloned().unwrap_or_default();
                skipped.extend(Some(json!(finding.rule.name())).filter(|rule| !skipped.contains(rule)));
                options["skip"] = skipped.into();
            }
            patch.note_waiver(finding.rule, comment_on(finding, is_public));
        }
    }
    !lasting.is_empty()
}

/// `# As under kustomize: Deployment/web: spec.containers[name=app].args: drops --port [list-replaced]`
fn comment_on(finding: &Finding, is_public: &dyn Fn(&str) -> bool) -> String {
    let resource = finding.resource.iter().map(|resource| format!("{}/{}", resource.kind, resource.name));
    let field = (!finding.path.is_empty()).then(|| finding.path.to_string());
    // A loss's label names what is dropped, in the base's own words.
    let loss = finding.message.label_text().filter(|label| finding.rule == Rule::ListReplaced && is_public(label));
    let what = [loss.map_or_else(|| finding.message.headline(), str::to_owned)];
    let parts: Vec<_> = resource.chain(field).chain(what).collect();
    format!("# As under kustomize: {} [{}]", Escaped(&parts.join(": ")), finding.rule)
}
