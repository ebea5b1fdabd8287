//! `migrate` where it runs no kustomize: on Components, and on what it refuses beforehand.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::support::{BINARY, Folder, Ran, documents};

const PATCH: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {hostname: web}\n";
const CONFIG: &str = "krm-patch/config.yaml";

fn component(body: &str) -> Folder {
    Folder::with(&[("kustomization.yaml", &format!("kind: Component\n{body}")), ("a.yaml", PATCH)])
}

fn migrate(folder: &Folder) -> String {
    folder.krm_patch(&["migrate", "."]).success()
}

#[test]
fn entries_move_in_the_order_in_which_they_ran_with_their_comments() {
    let folder = component(
        "\
# Before the list.
patches: # On the key.
  # Above an entry.
  - Path: ./a.yaml # After an entry.
    patch: ''
    Target: &on {Kind: Pod, name: 'on', namespace: ''}
    options: {AllowNameChange: yes}
  - patch: |
      # In a patch.
      - {op: add, path: /a, value: 'b # c'}
    # Inside an entry.
    target: {}
namePrefix: x- # Elsewhere.
patchesStrategicMerge:
  - 'kind: Pod'
",
    );
    let said = migrate(&folder);
    assert!(said.starts_with("Nothing was compared") && said.ends_with("     ./a.yaml\n"), "{said}");
    assert_eq!(
        folder.read("kustomization.yaml"),
        "kind: Component\nnamePrefix: x- # Elsewhere.\n# Before the list.\n# On the key.\ncomponents:\n  - krm-patch\n"
    );
    let config = folder.read(CONFIG);
    assert_eq!(
        config.split_once("options:\n  order: kustomize\npatches:\n").unwrap().1,
        r#"- patch: "kind: Pod"
# Above an entry.
# After an entry.
- path: a.yaml
  target:
    kind: Pod
    name: "on"
  options:
    allowNameChange: true
    allowNoTargetMatch: true
# Inside an entry.
- patch: |
    # In a patch.
    - {op: add, path: /a, value: 'b # c'}
  target:
    kind: .*
  options:
    allowNoTargetMatch: true
"#
    );
}

#[test]
fn the_kustomization_keeps_its_name_and_its_style() {
    let cases = [
        (
            "kustomization.yml",
            "\u{feff}# Licence.\r\npatches:\r\n- path: a.yaml\r\nkind: Component\r\ncomponents:\r\n- b # B.\r\n",
            "\u{feff}# Licence.\r\nkind: Component\r\ncomponents:\r\n- b # B.\r\n- krm-patch\r\n",
        ),
        (
            "Kustomization",
            "kind: Component\nComponents: [b]\nPatches: [{path: a.yaml}]\n",
            "kind: Component\nComponents: [b, krm-patch]\n",
        ),
        (
            "kustomization.yaml",
            r#"{"kind": "Component", "patchesStrategicMerge": ["a.yaml"]}"#,
            r#"{"kind": "Component", "components": ["krm-patch"]}"#,
        ),
    ];
    for (name, before, after) in cases {
        let folder = Folder::with(&[(name, before), ("a.yaml", PATCH)]);
        migrate(&folder);
        assert_eq!(folder.read(name), after);
    }
}

#[test]
fn copies_take_no_name_that_is_in_use_and_stay_as_private_as_they_were() {
    let folder = component("patchesStrategicMerge: [config.yaml, a.yaml, sub/a.yaml, sub/../a.yaml]\n");
    let others = [("config.yaml", "kind: Job\r\n"), ("sub/a.yaml", "kind: Service\n"), ("krm-patch/mine", "mine")];
    others.iter().for_each(|(path, text)| folder.write(path, text));
    fs::set_permissions(folder.path().join("a.yaml"), PermissionsExt::from_mode(0o600)).unwrap();
    migrate(&folder);

    let config = &documents(&folder.read("krm-patch-2/config.yaml"))[0];
    let paths = config["patches"].as_array().unwrap().iter().map(|entry| entry["path"].as_str().unwrap());
    let texts: Vec<_> = paths.map(|path| folder.read(&format!("krm-patch-2/{path}"))).collect();
    assert_eq!(texts, [others[0].1, PATCH, others[1].1, PATCH]);
    assert_eq!(folder.read("krm-patch/mine"), "mine");
    assert_eq!(folder.path().join("krm-patch-2/a.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_file_that_is_still_named_is_not_called_unused() {
    let folder = component(
        "patchesStrategicMerge: [a.yaml, sub/b.yaml, c.yaml]\ntransformers: [builtin.yaml]\n\
         configMapGenerator: [{files: [key=a.yaml]}]\n",
    );
    folder.write("sub/b.yaml", PATCH);
    folder.write("c.yaml", PATCH);
    folder.write("builtin.yaml", "kind: PatchTransformer\npath: c.yaml\n");
    folder.write("sub/Kustomization", "patches: [{path: b.yaml}]\n");
    assert!(!migrate(&folder).contains("unused"));
}

#[test]
fn nothing_is_written_on_a_dry_run_or_without_patches() {
    let cases = [
        ("patches: [{path: a.yaml}]\n", "--dry-run", "Would move 1 patch"),
        ("patches: []\npatchesJson6902: [{path: a.yaml}]\n", "--", "patchesJson6902 stays"),
    ];
    for (body, flag, words) in cases {
        let folder = component(body);
        let before = folder.files();
        assert!(folder.krm_patch(&["migrate", ".", flag]).success().contains(words));
        assert_eq!(folder.files(), before);
    }
}

#[test]
fn without_kustomize_nothing_changes() {
    let folder = Folder::copy_of("examples/migrate");
    let before = folder.files();
    let mut command = folder.command(BINARY, &["migrate", "prod"]);
    Ran::of(command.env("PATH", folder.path())).refusal(&["kustomize is not on PATH"]);
    assert_eq!(folder.files(), before);
}

#[test]
fn a_faulty_kustomization_is_refused_and_left_alone() {
    let cases = [
        ("patches: [{path: gone.yaml}]", "kustomization.yaml:2: cannot read gone.yaml"),
        ("patches: [{path: ../a.yaml}]", "--load-restrictor none"),
        ("patches: [{path: 'https://example.com/a.yaml'}]", "download"),
        ("patches: [a.yaml]", "put `path: ` before it"),
        ("patches: [{}]", "neither path nor patch"),
        ("patches: [{path: a.yaml, target: {apiVersion: v1}}]", "unknown key apiVersion"),
        ("patches: [{path: a.yaml, target: {name: '*'}}]", "not a regular expression"),
        ("patches: [{patch: '- {op: remove, path: /a}'}]", "give the entry a target"),
        ("patches: {path: a.yaml}", "patches is no list"),
        ("patches: [{path: a.yaml}]\nPatches: []", "patches twice"),
        ("patches: [{path: a.yaml}]\ncomponents: b", "components is no list"),
        ("patchesStrategicMerge: [{path: a.yaml}]", "no string"),
        ("patches: [", "invalid YAML"),
    ];
    for (body, words) in cases {
        let folder = component(body);
        let before = folder.files();
        folder.krm_patch(&["migrate", "."]).refusal(&[words]);
        assert_eq!(folder.files(), before);
    }
}

#[test]
fn the_folder_must_have_one_kustomization_of_its_own() {
    let folder = component("patches: [{path: a.yaml}]\n");
    folder.krm_patch(&["migrate", "kustomization.yaml"]).refusal(&["not a folder"]);
    folder.krm_patch(&["migrate", ".", "--", "-o", "out"]).refusal(&["with -o"]);
    folder.write("sub/a.yaml", PATCH);
    folder.krm_patch(&["migrate", "sub"]).refusal(&["sub has none of"]);
    symlink("../kustomization.yaml", folder.path().join("sub/kustomization.yaml")).unwrap();
    folder.krm_patch(&["migrate", "sub"]).refusal(&["is a link"]);
    folder.write("Kustomization", "");
    folder.krm_patch(&["migrate", "."]).refusal(&["takes only one"]);
}
