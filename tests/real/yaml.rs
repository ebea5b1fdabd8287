//! kubectl reads from our output what it gets by making the same edit itself.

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
        let body = format!("patches:\n- target: {{kind: Deployment}}\n  patch: |\n    {edit}\n");
        let (configs, edited) = (Folder::with(&[("patch.yaml", &config("Patch", &body))]), Folder::with(&[]));
        for (name, text) in originals.files() {
            edited.write(&name, configs.krm_patch_on(&text, &["run", "-c", "patch.yaml"]).success());
        }
        let expected = kubectl_patch(&originals, &edit.to_string());
        assert_eq!(expected.len(), originals.files().len());
        assert_eq!(kubectl_patch(&edited, "[]"), expected, "{edit}");
    }
}
