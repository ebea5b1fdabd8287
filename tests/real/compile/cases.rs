//! Every case of `tests/cases` that succeeds, compiled and then built by stock kustomize.

use serde_json::Value;

use super::{on_all_cores, sorted};
use crate::support::{Folder, documents, project};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Compiled,
    /// An edit inside a Secret's value, or one of kubeadm's kinds.
    Refused,
    /// Not even the plugin gives the expected resources under kustomize, which refuses nameless objects, for one.
    BeyondKustomize,
    Wrong(String),
}

#[test]
#[ignore = "needs kustomize"]
fn each_case_that_kustomize_can_hold_gives_its_resources_with_no_plugin() {
    let files = walkdir::WalkDir::new(project("tests/cases")).sort_by_file_name().into_iter().map(Result::unwrap);
    let cases = files.filter(|file| file.depth() == 3 && file.file_name() == "expected.yaml");
    let cases: Vec<_> = cases.map(|file| file.path().parent().unwrap().display().to_string()).collect();
    let mut verdicts = on_all_cores(&cases, |case| (judge(case), case.clone()));
    verdicts.sort();

    let compiled = verdicts.iter().filter(|(verdict, _)| *verdict == Verdict::Compiled).count();
    let others: Vec<_> = verdicts[compiled..].iter().map(|(verdict, case)| format!("{case}: {verdict:?}")).collect();
    let summary = format!("{compiled} of {} compiled\n{}", cases.len(), others.join("\n"));
    let is_any_wrong = verdicts.iter().any(|(verdict, _)| matches!(verdict, Verdict::Wrong(_)));
    // The share keeps a fault of this test from passing for a limit of kustomize.
    assert!(!is_any_wrong && compiled * 10 >= cases.len() * 7, "{summary}");
    std::io::Write::write_all(&mut std::io::stdout(), format!("{}\n", summary.lines().next().unwrap()).as_bytes())
        .unwrap();
}

fn judge(case: &str) -> Verdict {
    let folder = Folder::copy_of(case);
    let resources = documents(&folder.read("resources.yaml"));
    if resources.iter().any(|resource| resource["metadata"]["name"].is_null() && resource["items"].is_null()) {
        return Verdict::BeyondKustomize;
    }
    folder.write("kustomization.yaml", "resources: [resources.yaml]\ntransformers: [function.yaml]\n");
    folder.write("expected/expected.yaml", folder.read("expected.yaml"));
    folder.write("expected/kustomization.yaml", "resources: [expected.yaml]\n");
    let build = |arguments: &[&str]| {
        let ran = folder.run("kustomize", &[&["build"], arguments].concat());
        (ran.status == Some(0)).then(|| comparable(&ran.stdout))
    };
    // kustomize spells some values its own way, such as dates, and leaves out local configs.
    let is_expected = |built: Option<Vec<Value>>| {
        built.is_some_and(|built| {
            built == comparable(&folder.read("expected.yaml")) || Some(built) == build(&["expected"])
        })
    };

    let compiled = folder.krm_patch(&["compile"]);
    if compiled.status == Some(0) && is_expected(build(&["."])) {
        return Verdict::Compiled;
    }
    let keeps_a_secret = compiled.stderr.contains("not public") && resources.iter().any(|it| it["kind"] == "Secret");
    if keeps_a_secret || compiled.stderr.contains("no guard could keep it right") {
        return Verdict::Refused;
    }
    folder.krm_patch(&["compile", "--undo"]);
    folder.krm_patch(&["install", "kustomize"]).success();
    if is_expected(build(&["--enable-alpha-plugins", "."])) {
        Verdict::Wrong(compiled.stderr)
    } else {
        Verdict::BeyondKustomize
    }
}

fn comparable(text: &str) -> Vec<Value> {
    sorted(crate::support::with_embedded_objects(documents(text)))
}
