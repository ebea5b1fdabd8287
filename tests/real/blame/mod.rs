//! `blame`, judged by kustomize.

mod deployments;
mod experiment;
mod output;
mod repository;
mod sources;

use serde_json::Value;

use crate::support::Folder;
use crate::support::web::WEB;

/// The `fields` that `blame` gives for these arguments.
#[track_caller]
fn fields(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    let printed = folder.krm_patch(&[&["blame", "--format=json"], arguments].concat()).success();
    serde_json::from_str::<Value>(&printed).unwrap()["fields"].as_array().unwrap().clone()
}

fn app(kustomization: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("app/web.yaml", WEB);
    folder.write("app/kustomization.yaml", kustomization);
    folder
}

/// Each value that a field had, as `VALUE FILE:LINE`.
#[track_caller]
fn history(folder: &Folder, arguments: &[&str]) -> Vec<String> {
    let [field] = &fields(folder, arguments)[..] else { panic!("{arguments:?} is not one field") };
    let row = |it: &Value| format!("{} {}:{}", it["value"], it["file"].as_str().unwrap_or("?"), it["line"]);
    field["history"].as_array().unwrap().iter().map(row).collect()
}
