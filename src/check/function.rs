//! The Check kind: changes nothing, and reports what the API server would refuse.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostics::{Finding, Message, Remark, Remarks, Rule, Severity};
use crate::function::{Function, Kind, Load, Loader, OneOfSpec, Run};
use crate::krm::Resource;
use crate::schema::{Releases, Schema};
use crate::value::FieldPath;
use crate::{check, parallel};

pub(crate) const KIND: Kind = Kind {
    name: "Check",
    load: Load::Function(load),
    #[cfg(test)]
    json_schema: || schemars::schema_for!(CheckConfig),
};

/// Reports what the API server would refuse, and changes nothing.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CheckConfig {
    /// Files of CRDs or OpenAPI v2 definitions. CRDs among the resources are read without being named.
    schemas: Option<Vec<String>>,
    /// The release of Kubernetes to hold built-in kinds to, such as "1.35". Without it, what any release knows is known.
    kubernetes_version: Option<Version>,
    /// Fields of custom resources of which only one may be set.
    one_of: Option<Vec<OneOfSpec>>,
}

/// Without quotes, 1.35 is a number.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a release such as \"1.35\"")]
enum Version {
    Text(String),
    Number(f64),
}

impl Version {
    fn release(self) -> Result<Releases, Message> {
        match self {
            Self::Text(text) => text.parse(),
            Self::Number(number) => format!("{number:.2}").parse(),
        }
    }
}

pub(crate) struct Check;

fn load(loader: &mut Loader<'_>) -> Option<Box<dyn Function>> {
    let CheckConfig { schemas, kubernetes_version, one_of } = loader.parse()?;
    loader.read_schemas(schemas);
    loader.read_one_of(one_of);
    match kubernetes_version.map(Version::release) {
        Some(Ok(release)) => loader.declarations.releases = release,
        Some(Err(message)) => {
            let line = loader.document.location_of(&FieldPath::of_keys(&["kubernetesVersion"]));
            loader.report.add(Finding::error(Rule::InvalidConfig, message).at(line));
        }
        None => {}
    }
    Some(Box::new(Check))
}

impl Function for Check {
    fn apply(&self, run: &mut Run<'_>) {
        let applied = run.resources.iter().filter(|(_, resource)| !resource.is_local_config());
        let ids: Vec<_> = applied.map(|(id, _)| id).collect();
        let schemas: Vec<_> = ids.iter().map(|&id| (id, run.schema_of(id))).collect();
        let resources = &*run.resources;
        let outcomes = parallel::map(&schemas, |(id, schema)| faults_of(&resources[*id], schema.root()));
        let mut told = HashSet::new();
        for (id, outcome) in ids.into_iter().zip(outcomes) {
            if let Some(mut faults) = run.report.ok(outcome) {
                // Unlike a refusal, a verdict may be overruled: the server may be newer than we are.
                faults.retain(|fault| !run.report.skips(fault.rule) && !run.resources[id].skips(fault.rule));
                // That a CRD's rule cannot be evaluated is no news after its first resource.
                faults.retain(|fault| fault.severity != Severity::Info || told.insert(fault.message.clone()));
                run.tell(id, &run.resources[id].as_written(), Remarks(faults));
                run.report.extend(unportable_text(&run.resources[id]));
                run.report.extend(lost_kubeadm_setting(&run.resources[id]));
            }
        }
    }
}

/// A key that a config for kubeadm has twice. In any other resource, that is advice for those who edit it.
fn lost_kubeadm_setting(resource: &Resource) -> Option<Finding> {
    resource.is_for_kubeadm().then(|| resource.repeated_key()).flatten()
}

fn unportable_text(resource: &Resource) -> Vec<Finding> {
    let faults = resource.document().node().unportable_text().into_iter();
    let heard = faults.filter(|_| !resource.skips(Rule::UnportableYaml));
    let finding = |(line, message)| {
        Finding::new(Severity::Warning, Rule::UnportableYaml, message)
            .at(resource.as_written().input().location(line))
            .about(resource)
    };
    heard.map(finding).collect()
}

fn faults_of(resource: &Resource, schema: Schema<'_>) -> Result<Vec<Remark>, Finding> {
    let mut faults = check::check(&*resource.value()?, schema);
    if resource.document().input().is_unbuilt() {
        for fault in faults.iter_mut().filter(|fault| matches!(fault.rule, Rule::Required | Rule::SelectorMismatch)) {
            fault.severity = Severity::Advice;
            fault.help("the kustomization may mend that, so check its build");
        }
    }
    Ok(faults)
}
