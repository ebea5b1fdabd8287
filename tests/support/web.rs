//! A small Deployment, and edits of it that each give one finding.

use super::config;

pub(crate) const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - name: app
        image: app:1
        args: [--v=1]
";

pub(crate) const SCALE: &str = "spec: {replicas: 3}";
/// Gives `dangling-mount`, unless `VOLUME` is applied too.
pub(crate) const MOUNT: &str =
    "spec: {template: {spec: {containers: [{name: app, volumeMounts: [{name: tmp, mountPath: /tmp}]}]}}}";
pub(crate) const VOLUME: &str = "spec: {template: {spec: {volumes: [{name: tmp, emptyDir: {}}]}}}";
/// Gives `unknown-field` as an error.
pub(crate) const MISSPELT: &str = "spec: {pasued: true}";
/// Gives `unknown-field` as a warning, since a newer cluster may have the field.
pub(crate) const NEWER: &str = "spec: {hibernate: true}";

/// An entry of `patches` for the Deployment, on one line.
pub(crate) fn entry(patch: &str, options: &str) -> String {
    format!("{{target: {{name: web}}, patch: '{patch}', options: {{{options}}}}}")
}

/// A Patch with these settings at its top, and one entry.
pub(crate) fn patch_config(settings: &str, patch: &str) -> String {
    config("Patch", &format!("{settings}\npatches:\n- {}\n", entry(patch, "")))
}

/// A Patch whose one entry is this file.
pub(crate) fn file_config(path: &str) -> String {
    config("Patch", &format!("patches:\n- {{target: {{name: web}}, path: {path}}}\n"))
}
