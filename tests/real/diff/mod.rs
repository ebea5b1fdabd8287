//! `krm-patch diff` on checkouts that the real kustomize builds.

mod changes;
mod output;
mod refusals;
mod replay;
mod secrets;

use serde_json::Value;

use crate::support::Folder;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: shop:1
        args:
        - --v=1
        - --port=80
        env:
        - name: A
          value: a
        envFrom:
        - configMapRef:
            name: settings
";

const SCALE: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 5\n";

/// A committed base with two overlays, of which `east` sets the replicas.
fn shop() -> Folder {
    let folder = Folder::with(&[
        (
            "base/kustomization.yaml",
            "resources:\n- web.yaml\nconfigMapGenerator:\n- name: settings\n  envs: [settings.env]\n",
        ),
        ("base/settings.env", "SIZE=large\nCOLOUR=red\n"),
        ("base/web.yaml", WEB),
        ("east/kustomization.yaml", "resources:\n- ../base\npatches:\n- path: scale.yaml\n"),
        ("east/scale.yaml", SCALE),
        ("west/kustomization.yaml", "resources:\n- ../base\n"),
    ]);
    folder.commit();
    folder
}

#[track_caller]
fn edit(folder: &Folder, path: &str, old: &str, new: &str) {
    let text = folder.read(path);
    assert!(text.contains(old), "{path} lacks {old}");
    folder.write(path, text.replacen(old, new, 1));
}

fn append(folder: &Folder, path: &str, text: &str) {
    folder.write(path, folder.read(path) + text);
}

#[track_caller]
fn json_changes(folder: &Folder, arguments: &str) -> Vec<Value> {
    let printed = folder.krm_patch_line(&format!("diff --format json {arguments}")).success();
    serde_json::from_str::<Value>(&printed).unwrap()["changes"].as_array().unwrap().clone()
}

/// Each as `DEPLOYMENT CHANGE FIELD OLD NEW FILE:LINE`, with a container's fields by their short names. A resource that comes
/// or goes has its name in the place of the field and the values.
#[track_caller]
fn changes(folder: &Folder, arguments: &str) -> Vec<String> {
    let brief = |change: &Value| {
        let [deployment, kind, resource, file] =
            ["deployment", "change", "resource", "file"].map(|key| change[key].as_str().unwrap_or("?"));
        let field =
            change["field"].as_str().map(|field| field.trim_start_matches("spec.template.spec.containers[name=app]."));
        let what =
            field.map_or_else(|| resource.to_owned(), |field| format!("{field} {} {}", change["old"], change["new"]));
        let age = if change["isOldLine"] == true { " (old)" } else { "" };
        format!("{deployment} {kind} {} {file}:{}{age}", what.replace('"', ""), change["line"])
    };
    json_changes(folder, arguments).iter().map(brief).collect()
}
