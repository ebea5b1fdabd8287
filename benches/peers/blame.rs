//! `blame` on an overlay of three layers, beside building it once.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::audit::{WORKLOAD, cpu_seconds, shell, table};

const STAGING: &str = "\
resources: [../base]
namespace: shop
labels: [{pairs: {team: red}}]
images: [{name: app, newTag: '2'}]
replicas: [{name: app-0, count: 2}]
patches:
";

const PROD: &str = "\
resources: [../staging]
namePrefix: prod-
commonAnnotations: {owner: red}
patches:
- {target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}
";

const PATCH: &str =
    "- patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {minReadySeconds: 5}}'\n";

/// Each overlay patches a quarter of the Deployments.
fn write_layers(root: &Path, apps: usize) -> Result<()> {
    let named = |text: &str, app: usize| text.replace("NAME", &format!("app-{app}"));
    let patches: String = (0..apps).step_by(4).map(|app| named(PATCH, app)).collect();
    let base = "resources: [apps.yaml]\nconfigMapGenerator: [{name: settings, literals: [a=b]}]\n";
    for (layer, text) in
        [("base", base.into()), ("staging", STAGING.to_owned() + &patches), ("prod", PROD.to_owned() + &patches)]
    {
        fs::create_dir_all(root.join(layer))?;
        fs::write(root.join(layer).join("kustomization.yaml"), text)?;
    }
    let workloads: Vec<_> = (0..apps).map(|app| named(WORKLOAD, app)).collect();
    Ok(fs::write(root.join("base/apps.yaml"), workloads.join("---\n"))?)
}

pub(crate) fn against_builds(scratch: &Path) -> Result<()> {
    for apps in [20, 100] {
        let root = &scratch.join(format!("layers-{apps}"));
        write_layers(root, apps)?;
        let rows = [
            ("`kustomize build`", cpu_seconds(&shell(root, "kustomize build prod"), "")?),
            ("`krm-patch blame`", cpu_seconds(&shell(root, r#""$0" blame prod"#), "")?),
        ];
        table(&format!("Three layers of {} resources", 2 * apps + 1), &rows);
    }
    Ok(())
}
