//! Check under the real kustomize and kpt.

use crate::support::{BINARY, Folder, Ran};

fn build(folder: &Folder) -> Ran {
    folder.run(BINARY, &["install", "kustomize"]).success();
    folder.run("kustomize", &["build", "--enable-alpha-plugins"])
}

#[test]
#[ignore = "needs kustomize"]
fn the_example_fails_until_its_patch_drops_the_old_source() {
    let folder = Folder::copy_of("examples/check");
    build(&folder).refusal(&["reports", "volumes[name=output]", "emptyDir and persistentVolumeClaim", "[one-of]"]);

    folder.write("patch.yaml", folder.read("patch.yaml") + "        emptyDir: null\n");
    assert!(build(&folder).success().contains("claimName: reports"));
}

#[test]
#[ignore = "needs kpt"]
fn kpt_runs_check_by_its_name_and_changes_no_file() {
    let folder = Folder::copy_of("examples/volume-kpt");
    let eval = || folder.run("kpt", &["fn", "eval", "--exec", "krm-patch", "--", "Check"]);
    let before = folder.files();
    eval().success();
    assert_eq!(folder.files(), before);

    folder.write("pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a}]}\n");
    eval().refusal(&["pod.yaml", "[missing-image]"]);
}
