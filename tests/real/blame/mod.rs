//! `blame`, judged by kustomize.

mod experiment;
mod repository;
mod sources;

use serde_json::Value;

use crate::support::Folder;

/// The `fields` that `blame` gives for these arguments.
#[track_caller]
fn fields(folder: &Folder, arguments: &[&str]) -> Vec<Value> {
    let printed = folder.krm_patch(&[&["blame", "--format=json"], arguments].concat()).success();
    serde_json::from_str::<Value>(&printed).unwrap()["fields"].as_array().unwrap().clone()
}
