//! The model of deployments: how they are found, what each builds, and what a build may not do.

mod argo;
mod finding;
mod flux;
mod safety;

use serde_json::Value;

use crate::support::Folder;

const COMPONENT: &str = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: app, image: 'shop:1'}]
";

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n")
}

/// `spec` holds further lines of it, without their indentation.
fn flux_kustomization(name: &str, spec: &str) -> String {
    let spec: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  interval: 1m\n  prune: true\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n{spec}"
    )
}

/// A checkout in which these files are new since HEAD, so that `diff` lists all that each deployment builds.
fn checkout(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[]);
    folder.commit();
    files.iter().for_each(|(path, text)| folder.write(path, text));
    folder
}

/// Each resource that the checkout deploys, with the name of its deployment.
#[track_caller]
fn deployed(folder: &Folder) -> Vec<(String, Value)> {
    let diff: Value = serde_json::from_str(&folder.krm_patch_line("diff HEAD --format json").success()).unwrap();
    let changes = diff["changes"].as_array().unwrap().iter();
    changes.map(|change| (change["deployment"].as_str().unwrap().to_owned(), change["new"].clone())).collect()
}

/// As `DEPLOYMENT: NAME`, sorted.
#[track_caller]
fn deployed_names(folder: &Folder) -> Vec<String> {
    let name = |(deployment, resource): (String, Value)| {
        format!("{deployment}: {}", resource["metadata"]["name"].as_str().unwrap())
    };
    let mut names: Vec<_> = deployed(folder).into_iter().map(name).collect();
    names.sort();
    names
}

#[track_caller]
fn built_by(deployment: &str, folder: &Folder) -> Vec<Value> {
    sorted(deployed(folder).into_iter().filter(|(name, _)| name == deployment).map(|(_, resource)| resource).collect())
}

fn sorted(mut resources: Vec<Value>) -> Vec<Value> {
    resources.sort_by_key(|resource| (resource["kind"].to_string(), resource["metadata"]["name"].to_string()));
    resources
}
