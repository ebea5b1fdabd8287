//! kubectl reads from our output what it gets by making the same edit itself.

mod embedded;

use serde_json::{Deserializer, Value};

use crate::support::{Folder, config, project};

fn kubectl_patch(folder: &Folder, edit: &str) -> Vec<Value> {
    let arguments = ["patch", "--local", "--filename=.", "--type=json", "--patch", edit, "--output=json"];
    let printed = folder.run("kubectl", &arguments).success();
    Deserializer::from_str(&printed).into_iter().map(Result::unwrap).collect()
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_back_each_edit_of_each_tricky_file() {
    let edits = std::fs::read_to_string(project("tests/fixtures/tricky-edits.json")).unwrap();
    let originals = Folder::copy_of("tests/fixtures/tricky");
    for edit in serde_json::from_str::<Vec<Value>>(&edits).unwrap() {
        // The edits are chosen for the text that they touch, and several leave an invalid resource.
        let skip = "skip: [required, missing-image, selector-mismatch, invalid-value, list-replaced, dropped-field]";
        let body = format!("{skip}\npatches:\n- target: {{kind: Deployment}}\n  patch: |\n    {edit}\n");
        let (configs, edited) = (Folder::with(&[("patch.yaml", &config("Patch", &body))]), Folder::with(&[]));
        for (name, text) in originals.files() {
            edited.write(&name, configs.krm_patch_on(&text, &["run", "-c", "patch.yaml"]).success());
        }
        let expected = kubectl_patch(&originals, &edit.to_string());
        assert_eq!(expected.len(), originals.files().len());
        assert_eq!(kubectl_patch(&edited, "[]"), expected, "{edit}");
    }
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_the_same_from_forms_that_only_it_allows() {
    const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n";
    let object = |name: &str| serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {}});
    let mut texts = vec![
        format!("{HEAD}  finalizers: [-, a, -]\ndata: {{b: -}}\n"),
        format!("{:#}\n{:#}\n", object("a"), object("b")),
        format!("{}{}", object("a"), object("b")),
    ];
    for end in ["|+\n    line\n  ", "|+\n    line\n\n    ", "|\n    line\n ", "|+\n  ", ">+\n    line\n      "] {
        texts.push(format!("{HEAD}data:\n  text: {end}"));
    }
    let edit = r#"[{"op": "add", "path": "/data/last", "value": "c"}]"#;
    let patch = config("Patch", &format!("patches:\n- target: {{kind: ConfigMap}}\n  patch: '{edit}'\n"));
    let configs = Folder::with(&[("patch.yaml", &patch)]);
    for text in texts {
        let edited = configs.krm_patch_on(&text, &["run", "-c", "patch.yaml"]).success();
        let [original, edited] = [&text, &edited].map(|text| Folder::with(&[("a.yaml", text)]));
        assert_eq!(kubectl_patch(&edited, "[]"), kubectl_patch(&original, edit), "{text:?}");
    }
}
