//! The image, built by podman from the real Dockerfile and run by kustomize and kpt.
//!
//! A folder stands in for the stage `build`, so that no base image is pulled. The same script fills it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use assert_cmd::Command;

use crate::support::{Folder, Ran, assert_volume_switched, config, documents, project};

const IMAGE: &str = "localhost/krm-patch:dev";
/// What the image may hold beside the binary.
const MOST_OTHER_BYTES: u64 = 1_500_000;

/// The default limits are more than a sandbox may grant.
const CONTAINERS_CONF: &str =
    "[containers]\ndefault_ulimits = [\"nofile=1024:1024\", \"nproc=1024:1024\"]\n[engine]\nruntime = \"runc\"\n";

/// kustomize knows only `docker run`.
const DOCKER: &str = "#!/bin/sh\nshift\nexec podman run --pull=never \"$@\"\n";

/// Builds the image on first use. The folder holds podman's settings and a `docker` that is podman.
static SETUP: LazyLock<PathBuf> = LazyLock::new(|| {
    let setup = Path::new(env!("CARGO_TARGET_TMPDIR")).join("image");
    let stage = setup.join("stage");
    let mut build = Command::new(project("tools/build-static"));
    // These tests are of the static link and the image, and optimising would take most of their time.
    build.envs([("CARGO_PROFILE_RELEASE_LTO", "off"), ("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")]);
    build.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16");
    Ran::of(build.arg(stage.join("out")).env("CARGO_TARGET_DIR", setup.join("target"))).success();
    fs::write(setup.join("containers.conf"), CONTAINERS_CONF).unwrap();
    fs::write(setup.join("docker"), DOCKER).unwrap();
    fs::set_permissions(setup.join("docker"), fs::Permissions::from_mode(0o755)).unwrap();

    let mut podman = Command::new("podman");
    podman.env("CONTAINERS_CONF", setup.join("containers.conf")).args(["build", "--pull=never", "--tag", IMAGE]);
    Ran::of(podman.arg(format!("--build-context=build={}", stage.display())).arg(project(""))).success();
    setup
});

fn run(folder: &Folder, program: &str, arguments: &[&str]) -> Ran {
    // A mounted folder is read as nobody.
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder.path());
    command.env("PATH", format!("{}:{}", SETUP.display(), std::env::var("PATH").unwrap()));
    Ran::of(
        command
            .env("CONTAINERS_CONF", SETUP.join("containers.conf"))
            .envs([("KPT_FN_RUNTIME", "podman"), ("KRM_FN_RUNTIME", "podman")]),
    )
}

fn inline(patch: &str) -> String {
    format!("patches:\n- patch: {}\n", serde_json::Value::from(patch))
}

#[test]
#[ignore = "needs podman"]
fn the_image_is_small_labelled_and_not_root() {
    let image = &documents(&run(&Folder::with(&[]), "podman", &["image", "inspect", IMAGE]).success())[0][0];
    let binary_bytes = fs::metadata(SETUP.join("stage/out/krm-patch")).unwrap().len();
    assert!(image["Size"].as_u64().unwrap() <= binary_bytes + MOST_OTHER_BYTES, "{}", image["Size"]);
    assert_eq!(image["Config"]["User"], "65534:65534");
    assert_eq!(image["Config"]["WorkingDir"], "/fn");
    assert_eq!(image["Labels"]["org.opencontainers.image.licenses"], "Apache-2.0");
}

#[test]
#[ignore = "needs podman"]
fn the_image_has_the_licences_of_what_is_linked() {
    let folder = Folder::with(&[]);
    let container = run(&folder, "podman", &["create", "--pull=never", IMAGE]).success();
    let copied = run(&folder, "podman", &["cp", &format!("{}:/licenses", container.trim()), "."]);
    run(&folder, "podman", &["rm", container.trim()]).success();
    copied.success();
    // Further copies of a text are links, and a broken one fails here.
    let entries = walkdir::WalkDir::new(folder.path()).follow_links(true).into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file());
    let names: Vec<_> =
        files.map(|file| file.path().strip_prefix(folder.path()).unwrap().display().to_string()).collect();
    for part in ["krm-patch/", "rust/", "glibc/", "granit-parser-", "libmimalloc-sys-", "serde_json-"] {
        assert!(names.iter().any(|name| name.starts_with(&format!("licenses/{part}"))), "{part}: {names:?}");
    }
}

#[test]
#[ignore = "needs podman and kustomize"]
fn kustomize_runs_it_with_inline_and_mounted_patches() {
    let folder = Folder::copy_of("examples/volume-kustomize");
    folder.write("storage/patches/volume.yaml", folder.read("storage/patch.yaml"));
    let mounted = (
        ", mounts: [{type: bind, src: patches, dst: /fn/patches}]",
        "patches:\n- path: patches/volume.yaml\n".to_owned(),
    );
    for (mounts, patches) in [("", inline(&folder.read("storage/patch.yaml"))), mounted] {
        let function =
            format!("  annotations:\n    config.kubernetes.io/function: 'container: {{image: \"{IMAGE}\"{mounts}}}'\n");
        folder.write("storage/config.yaml", config("Patch", &(function + &patches)));
        assert_volume_switched(&run(&folder, "kustomize", &["build", "--enable-alpha-plugins"]).success());
    }
}

#[test]
#[ignore = "needs podman and kpt"]
fn kpt_runs_it_with_inline_mounted_and_packaged_patches() {
    let example = Folder::copy_of("examples/volume-kpt");
    let patch = Folder::copy_of("examples/volume-kustomize").read("storage/patch.yaml");
    let ways: [(String, &[&str]); 3] = [
        (inline(&patch), &[]),
        ("patches:\n- path: patches/volume.yaml\n".to_owned(), &["--mount", "type=bind,src=./patches,dst=/fn/patches"]),
        ("patches:\n- path: patch.yaml\n".to_owned(), &[]),
    ];
    for (patches, mount) in ways {
        let folder = Folder::with(&[("patches/volume.yaml", &patch), ("config.yaml", &config("Patch", &patches))]);
        folder.write("package/deployment.yaml", example.read("deployment.yaml"));
        if patches.contains("path: patch.yaml") {
            folder.write("package/patch.yaml", &patch);
        }
        let eval =
            ["fn", "eval", "package", "--image", IMAGE, "--image-pull-policy", "never", "--fn-config", "config.yaml"];
        run(&folder, "kpt", &[&eval, mount].concat()).success();
        assert_volume_switched(&folder.read("package/deployment.yaml"));
    }
}

#[test]
#[ignore = "needs podman and kpt"]
fn kpt_fn_doc_shows_the_help() {
    let help = run(&Folder::with(&[]), "kpt", &["fn", "doc", "--image", IMAGE]).success();
    assert!(help.contains("krm-patch.dev/v1") && help.contains("kpt fn eval"), "{help}");
}
