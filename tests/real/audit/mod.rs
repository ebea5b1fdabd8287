//! `krm-patch audit` on repositories that the real kustomize builds.

mod configs;
mod findings;
mod fixes;
mod scope;
mod secrets;
mod since;
mod table;
mod untidy;

use serde_json::Value;

use crate::support::{Folder, documents};

const APP: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: 1
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      nodeSelector: {storage: fast}
      tolerations: [{key: spot, operator: Exists}]
      initContainers: [{name: wait, image: wait}, {name: upgrade, image: app}]
      containers:
      - name: app
        image: app
        env: [{name: HOST, value: db}, {name: URL, value: $(HOST)/a}]
        volumeMounts: [{name: data, mountPath: /data}, {name: forms, mountPath: /forms, subPath: a, readOnly: true}]
      volumes: [{name: data, emptyDir: {}}, {name: forms, configMap: {name: draft, optional: true}}]
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  ports: [{port: 80, protocol: TCP}]
";

const CLAIM: &str = "volumes:\n- name: data\n  persistentVolumeClaim: {claimName: data}";
const COMPONENT: &str = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n";

fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{}{line}\n", " ".repeat(spaces))).collect()
}

/// A patch for the Deployment, in which `spec` starts on line 5.
fn app_patch(spec: &str) -> String {
    format!("apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: app}}\nspec:\n{}", indented(spec, 2))
}

/// A patch for the Deployment, in which `pod` starts on line 7.
fn pod_patch(pod: &str) -> String {
    app_patch(&format!("template:\n  spec:\n{}", indented(pod, 4)))
}

/// A Patch config, in which `entries` start on line 5.
fn config(entries: &str) -> String {
    format!("apiVersion: krm-patch.dev/v1\nkind: Patch\nmetadata: {{name: own}}\npatches:\n{entries}\n")
}

/// These files, and a base.
fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(&[("base/kustomization.yaml", "resources: [app.yaml]\n"), ("base/app.yaml", APP)]);
    files.iter().for_each(|(path, text)| folder.write(path, text));
    folder
}

/// Adds an overlay of the base with one patch, `NAME/patch.yaml`.
fn overlay(folder: &Folder, name: &str, patch: &str) {
    folder.write(&format!("{name}/kustomization.yaml"), "resources: [../base]\npatches:\n- path: patch.yaml\n");
    folder.write(&format!("{name}/patch.yaml"), patch);
}

/// Each finding as `SEVERITY RULE FILE:LINE`. The exit status must agree with them.
#[track_caller]
fn audit(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let ran = folder.krm_patch(&[&["audit", "--format", "json"], arguments].concat());
    let report: Value = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:?}"));
    let brief = |finding: &Value| {
        let [severity, rule, file] = ["severity", "rule", "file"].map(|key| finding[key].as_str().unwrap_or_default());
        format!("{severity} {rule} {file}:{}", finding["line"])
    };
    let found: Vec<_> = report["findings"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(ran.status, Some(found.iter().any(|it| it.starts_with("error")).into()), "{ran:?}");
    found
}

/// The pod spec that stock kustomize builds.
fn built_pod(folder: &Folder, overlay: &str) -> Value {
    let built = documents(&folder.run("kustomize", &["build", overlay]).success());
    built.iter().find(|it| it["kind"] == "Deployment").unwrap()["spec"]["template"]["spec"].clone()
}
