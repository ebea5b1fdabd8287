//! `migrate`, judged by kustomize's builds.

pub(crate) mod differences;
mod projects;
mod refusals;
mod repositories;
mod staying;

use crate::api_server::ApiServer;
use crate::support::{BINARY, Folder, Ran, documents};

const IDENTICAL: &str = "No difference: the build is byte-identical";
const THREE_LAYERS: &str = "tests/real/migrate/three-layers";

/// With no plugin installed.
fn migrate(folder: &Folder, arguments: &[&str]) -> Ran {
    let home = Folder::with(&[]);
    let mut command = folder.command(BINARY, &["migrate"]);
    let ran = Ran::of(command.args(arguments).env("KUSTOMIZE_PLUGIN_HOME", home.path()).env("TMPDIR", home.path()));
    assert_eq!(home.path().read_dir().unwrap().count(), 0, "something was installed or left behind");
    ran
}

fn build(folder: &Folder, dir: &str) -> Ran {
    folder.run("kustomize", &["build", dir])
}

fn build_with_plugin(folder: &Folder, dir: &str) -> Ran {
    let plugins = Folder::with(&[]);
    plugins.krm_patch(&["install", "kustomize", "--dir", "."]).success();
    let mut command = folder.command("kustomize", &["build", "--enable-alpha-plugins", dir]);
    Ran::of(command.env("KUSTOMIZE_PLUGIN_HOME", plugins.path()))
}

#[track_caller]
fn assert_says(text: &str, words: &[&str]) {
    words.iter().for_each(|word| assert!(text.contains(word), "{word:?} is not in: {text}"));
}

#[test]
#[ignore = "needs kustomize"]
fn three_layers_build_the_same_bytes_after_each_migration_in_any_order() {
    for order in [["base", "metrics", "prod"], ["prod", "metrics", "base"]] {
        let folder = Folder::copy_of(THREE_LAYERS);
        let (before, originals) = (build(&folder, "prod").success(), folder.files());
        // Each later step of the build has reached what a patch added.
        assert_says(&before, &["proxy:2", "value: prod-shop-web", "name: prod-extra-", "replicas: 5", "prod-robot"]);
        for layer in order {
            assert_says(&migrate(&folder, &[layer]).success(), &[IDENTICAL]);
            assert_eq!(build_with_plugin(&folder, "prod").success(), before);
        }
        let migrated = folder.files();
        assert!(originals.iter().all(|(name, _)| migrated.iter().any(|(kept, _)| kept == name)));
        for layer in order {
            assert_says(&migrate(&folder, &[layer]).success(), &["Nothing to migrate"]);
        }
        assert_eq!(folder.files(), migrated);
        build(&folder, "prod").refusal(&["plugin"]);
    }
}

#[test]
#[ignore = "needs kustomize"]
fn the_next_steps_name_exactly_the_files_that_can_go() {
    let folder = Folder::copy_of(THREE_LAYERS);
    let before = build(&folder, "prod").success();
    let said = migrate(&folder, &["prod"]).success();
    assert_says(&said, &["patchesJson6902 stays", "krm-patch install kustomize", "build --enable-alpha-plugins prod"]);
    assert_says(&said, &["prod/kustomization.yaml:31: the target matches nothing"]);
    assert_eq!(folder.read("prod/krm-patch/config.yaml").matches("allowNoTargetMatch").count(), 1);

    let unused: Vec<_> = said.lines().filter_map(|line| line.strip_prefix("     prod/patches/")).collect();
    assert_eq!(unused, ["empty.yaml", "no debug.yaml", "web.yaml", "worker/web.yaml"]);
    unused.iter().for_each(|file| std::fs::remove_file(folder.path().join("prod/patches").join(file)).unwrap());
    assert_eq!(build_with_plugin(&folder, "prod").success(), before);
}

#[test]
#[ignore = "needs kustomize and kube-apiserver"]
fn the_volume_is_the_only_difference_and_the_api_server_then_accepts_it() {
    let folder = Folder::copy_of("examples/migrate");
    let before = build(&folder, "prod").success();
    assert_says(&ApiServer::shared().dry_run(&before).unwrap_err(), &["more than 1 volume type"]);

    let said = migrate(&folder, &["prod"]).success();
    assert_says(&said, &["1 resource differs", "--- Deployment/queue in prod", "-      - emptyDir: {}"]);
    let after = build_with_plugin(&folder, "prod").success();
    let mut mended = documents(&before);
    mended[0]["spec"]["template"]["spec"]["volumes"][0].as_object_mut().unwrap().remove("emptyDir").unwrap();
    assert_eq!(documents(&after), mended);
    ApiServer::shared().dry_run(&after).unwrap();
}

#[test]
#[ignore = "needs kustomize"]
fn a_dry_run_shows_the_difference_and_never_writes_in_the_folder() {
    let folder = Folder::copy_of("examples/migrate");
    let modified = || folder.path().join("prod").metadata().unwrap().modified().unwrap();
    let before = (folder.files(), modified());
    assert_says(&migrate(&folder, &["prod", "--dry-run"]).success(), &["-      - emptyDir: {}", "nothing was written"]);
    assert_eq!((folder.files(), modified()), before);
}

/// `stored` is what the first release wrote for the example, and must never be regenerated.
#[test]
#[ignore = "needs kustomize"]
fn a_component_from_the_first_release_still_runs() {
    let built = documents(&build_with_plugin(&Folder::copy_of("tests/real/migrate/stored"), "prod").success());
    let volumes = &built[0]["spec"]["template"]["spec"]["volumes"];
    assert_eq!(*volumes, documents("[{name: data, persistentVolumeClaim: {claimName: queue-data}}]")[0]);
}
