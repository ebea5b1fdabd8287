//! The binary as users get it: from the crate, or from the repository's last commit.

use std::path::Path;

use assert_cmd::Command;

use crate::support::{Folder, Ran, assert_volume_switched, project};

fn cargo(arguments: &[&str]) {
    // Both installs share one build of the dependencies, apart from the build that is running these tests.
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed");
    Ran::of(Command::new(env!("CARGO")).args(arguments).current_dir(project("")).env("CARGO_TARGET_DIR", target))
        .success();
}

fn install_and_patch(source: &[&str]) {
    let (root, example) = (Folder::with(&[]), Folder::copy_of("examples/volume-kustomize"));
    cargo(&[&["install", "--debug", "--locked", "--root", root.path().to_str().unwrap()], source].concat());
    let binary = root.path().join("bin/krm-patch");
    let run = |program: &str, arguments: &[&str]| example.run(program, arguments).success();

    assert_volume_switched(&run(
        binary.to_str().unwrap(),
        &["run", "-c", "storage/config.yaml", "base/deployment.yaml"],
    ));
    run(binary.to_str().unwrap(), &["install", "kustomize"]);
    assert_volume_switched(&run("kustomize", &["build", "--enable-alpha-plugins"]));
}

#[test]
#[ignore = "needs kustomize, git and two more builds"]
fn the_crate_and_the_repository_both_install() {
    cargo(&["package", "--no-verify", "--allow-dirty", "--locked"]);
    let name = concat!("krm-patch-", env!("CARGO_PKG_VERSION"));
    let archive = format!("{}/installed/package/{name}.crate", env!("CARGO_TARGET_TMPDIR"));
    let unpacked = Folder::with(&[]);
    unpacked.run("tar", &["-xzf", &archive]).success();
    install_and_patch(&["--path", unpacked.path().join(name).to_str().unwrap()]);

    install_and_patch(&["--git", &format!("file://{}", env!("CARGO_MANIFEST_DIR"))]);
}
