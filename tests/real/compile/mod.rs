//! `compile`, judged by stock kustomize, kubectl and Flux.

mod cases;
mod drift;
mod guards;
mod projects;
mod refusals;
mod rivals;

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;

use crate::support::{Folder, documents};

const COMPONENT: &str = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ntransformers: [config.yaml]\n";

fn stock(folder: &Folder, path: &str) -> String {
    folder.run("kustomize", &["build", path]).success()
}

/// Compiles the whole folder, and requires that each of `tops` then builds without the plugin as it did with it.
fn compile_alike(folder: &Folder, tops: &[&str]) {
    folder.krm_patch(&["install", "kustomize"]).success();
    let with_plugin = |top: &&str| folder.run("kustomize", &["build", "--enable-alpha-plugins", top]).success();
    let meant: Vec<_> = tops.iter().map(with_plugin).collect();
    folder.krm_patch(&["compile"]).success();
    for (top, meant) in tops.iter().zip(meant) {
        assert_eq!(stock(folder, top), meant, "{top}");
    }
}

/// A Deployment of this name, with a pod spec in flow style.
fn deployment(name: &str, pod_spec: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec: {{template: {{spec: {pod_spec}}}}}\n"
    )
}

/// The items in no particular order, as kustomize sorts them its own way.
fn sorted(mut resources: Vec<Value>) -> Vec<Value> {
    resources.iter_mut().for_each(Value::sort_all_objects);
    resources.sort_by_key(|it| [&it["kind"], &it["metadata"]["name"], &it["metadata"], it].map(Value::to_string));
    resources
}

fn on_all_cores<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let share =
        || std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)).map(&work)).collect::<Vec<_>>();
    std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().unwrap().get();
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(share)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

/// What kubectl and Flux make of `prod`, without Flux's own labels.
fn other_renderers(folder: &Folder) -> Vec<Vec<Value>> {
    let flux = ["build", "kustomization", "queue", "--path", "prod", "--kustomization-file", "flux.yaml", "--dry-run"];
    let mut by_flux = documents(&folder.run("flux", &flux).success());
    for resource in &mut by_flux {
        let labels = resource["metadata"].as_object_mut().unwrap().remove("labels").unwrap();
        assert!(labels.as_object().unwrap().keys().all(|key| key.starts_with("kustomize.toolkit.fluxcd.io/")));
    }
    let by_kubectl = |program| documents(&folder.run(program, &["kustomize", "prod"]).success());
    vec![by_flux, by_kubectl("kubectl"), by_kubectl("kubectl-1.25")]
}

#[test]
#[ignore = "needs kustomize, kubectl and flux"]
fn the_example_builds_alike_in_kustomize_kubectl_and_flux() {
    let folder = Folder::copy_of("examples/compile");
    compile_alike(&folder, &["prod"]);
    let meant = sorted(documents(&stock(&folder, "prod")));
    assert_eq!(meant[1]["spec"]["template"]["spec"]["volumes"][1].get("emptyDir"), None);
    for built in other_renderers(&folder) {
        assert_eq!(sorted(built), meant);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_stored_file_of_each_format_builds_and_is_renewed_in_the_current_one() {
    for stored in ["tests/fixtures/compiled-v1", "tests/fixtures/compiled-v2"] {
        let folder = Folder::copy_of(stored);
        let built = stock(&folder, ".");
        assert!(built.contains("claimName: queue-data"));
        folder.krm_patch(&["compile"]).success();
        assert!(folder.read("config.compiled.yaml").contains("# krm-patch compiled v2 "));
        assert_eq!(stock(&folder, "."), built);

        folder.write("claim.yaml", folder.read("claim.yaml").replace("queue-data", "archive"));
        folder.run("kustomize", &["build", "."]).refusal(&["run-krm-patch-compile/claim.yaml"]);
        folder.krm_patch(&["compile"]).success();
        assert!(stock(&folder, ".").contains("claimName: archive"));
    }
    let first_format = Folder::copy_of("tests/fixtures/compiled-v1").krm_patch(&["compile", "--check"]);
    assert_eq!((first_format.status, first_format.stderr.contains("older format")), (Some(3), true));
}

#[test]
#[ignore = "needs kustomize"]
fn check_tells_missing_stale_and_edited_files_and_writes_nothing() {
    let folder = Folder::copy_of("examples/compile");
    let is_wanting = |words: &str| {
        let before = folder.files();
        let ran = folder.krm_patch(&["compile", "--check"]);
        assert_eq!((ran.status, ran.said().contains(words)), (Some(3), true), "{}", ran.stderr);
        assert_eq!(folder.files(), before);
    };
    let edit = |path: &str, old: &str, new: &str| folder.write(path, folder.read(path).replace(old, new));
    const COMPILED: &str = "durable/config.compiled.yaml";

    is_wanting("durable/config.compiled.yaml: it is missing");
    folder.krm_patch(&["compile"]).success();
    edit("durable/config.yaml", "patches:", "# A comment changes nothing.\npatches:");
    edit(COMPILED, "\n", "\r\n");
    let compiled = folder.files();
    folder.krm_patch(&["compile", "--check"]).success();
    folder.run("sh", &["-c", "cd prod && krm-patch compile .."]).success();
    assert_eq!(folder.files(), compiled);

    edit("durable/claim.yaml", "queue-data", "archive");
    is_wanting("it is stale");
    folder.krm_patch(&["compile"]).success();
    edit("durable/kustomization.yaml", ".compiled", "");
    is_wanting("durable/kustomization.yaml:4: this names the config");
    folder.krm_patch(&["compile"]).success();
    edit(COMPILED, "archive", "by-hand");
    is_wanting("edited by hand");
    std::fs::remove_file(folder.path().join(COMPILED)).unwrap();
    is_wanting("it is missing");
    folder.krm_patch(&["compile"]).success();
    assert!(stock(&folder, "prod").contains("claimName: archive"));
}
