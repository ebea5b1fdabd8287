//! What keeps `diff` from comparing.

use super::{append, edit, shop};
use crate::support::{BINARY, Folder, Ran};

#[test]
#[ignore = "needs kustomize and git"]
fn a_build_that_fails_on_either_side_is_an_error_in_each_format() {
    let folder = shop();
    append(&folder, "west/kustomization.yaml", "- missing.yaml\n");
    edit(&folder, "east/scale.yaml", "5", "6");
    for (format, words) in [("text", "could not be compared"), ("markdown", "missing.yaml"), ("json", "\"west\"")] {
        let ran =
            folder.krm_patch(&["diff", "HEAD", "--exit-code", "--format", format]).reports(1, &["error not-built"]);
        assert!(ran.stdout.contains(words) && ran.stdout.contains("spec.replicas"), "{}", ran.stdout);
    }
    folder.commit();
    edit(&folder, "west/kustomization.yaml", "- missing.yaml\n", "");
    folder.krm_patch_line("diff HEAD").refusal(&["before the change: the build of west fails", "[not-built]"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_kustomization_that_cannot_be_read_has_not_gone() {
    for path in ["west/kustomization.yaml", "north/kustomization.yaml"] {
        let folder = shop();
        folder.write(path, "resources: [../base\n");
        let ran = folder.krm_patch_line("diff HEAD").reports(1, &["error not-built"]);
        assert!(ran.stderr.contains(path) && !ran.stdout.contains("change"), "{ran:?}");
    }
}

#[test]
#[ignore = "needs git"]
fn a_missing_commit_or_checkout_is_named_with_its_remedy() {
    let folder = shop();
    folder.krm_patch_line("diff origin/main").refusal(&["origin/main names no commit", "fetch"]);
    folder.krm_patch_line("diff HEAD absent").refusal(&["absent is not a folder"]);
    Folder::with(&[("kustomization.yaml", "")]).krm_patch_line("diff HEAD").refusal(&["is in no git checkout"]);

    edit(&folder, "east/scale.yaml", "5", "6");
    folder.commit();
    let shallow = Folder::with(&[]);
    shallow.run("git", &["clone", "-q", "--depth=1", &format!("file://{}", folder.path().display()), "."]).success();
    shallow.krm_patch_line("diff HEAD~1").refusal(&["shallow clone", "fetch-depth: 0"]);
}

#[test]
#[ignore = "needs git"]
fn a_missing_git_or_kustomize_is_named() {
    let folder = shop();
    edit(&folder, "east/scale.yaml", "5", "6");
    let programs = Folder::with(&[]);
    let diff = || Ran::of(folder.command(BINARY, &["diff", "HEAD"]).env("PATH", programs.path()));
    diff().refusal(&["git is not on PATH"]);
    programs.run("sh", &["-c", "ln -s \"$(command -v git)\" git"]).success();
    diff().refusal(&["kustomize is not on PATH"]);
}

#[test]
#[ignore = "needs kustomize and git"]
fn an_object_that_can_no_longer_be_built_has_not_removed_its_resources() {
    let folder = shop();
    let object =
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop}\nspec: {source: {path: west}}\n";
    folder.write("shop.yaml", object);
    folder.commit();
    for (source, status, finding) in [("path: wset", 1, "error not-built"), ("chart: shop", 3, "advice not-judged")] {
        folder.write("shop.yaml", object.replace("path: west", source));
        let ran = folder.krm_patch_line("diff HEAD --exit-code").reports(status, &[finding]);
        assert!(ran.stdout.contains("could not be compared") && !ran.stdout.contains("removed"), "{}", ran.stdout);
    }
}

#[test]
#[ignore = "needs kustomize and git"]
fn a_removed_file_reaches_the_builds_that_read_it() {
    let folder = shop();
    std::fs::remove_file(folder.path().join("east/scale.yaml")).unwrap();
    folder.krm_patch_line("diff HEAD").refusal(&["the build of east fails", "scale.yaml"]);
}
