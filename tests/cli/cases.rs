//! Runs the folders under `tests/cases`. Each has `resources.yaml`, `function.yaml`, and either `expected.yaml` or
//! `error.txt`, whose lines the refusal must contain. The lines of an optional `warning.txt` must be on stderr.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use serde_json::Value;

use crate::support::{BINARY, Ran, documents, project, resource_list};

fn function(case: &Path, stdin: &str) -> Ran {
    Ran::of(Command::new(BINARY).current_dir(case).write_stdin(stdin))
}

/// The items, with Kubernetes objects inside a ConfigMap read as data.
fn comparable(mut items: Vec<Value>) -> Vec<Value> {
    for text in
        items.iter_mut().filter_map(|item| item.get_mut("data")?.as_object_mut()).flat_map(|data| data.values_mut())
    {
        if let Some(embedded) = text.as_str().filter(|text| text.lines().any(|line| line.starts_with("kind: "))) {
            *text = documents(embedded).into();
        }
    }
    items
}

fn items(resource_list: &str) -> Vec<Value> {
    comparable(documents(resource_list)[0]["items"].as_array().unwrap().clone())
}

fn without_results(resource_list: &str) -> &str {
    resource_list.split_once("\nresults:").map_or(resource_list, |(rest, _)| rest).trim_end()
}

fn run_case(case: &Path) -> Result<(), String> {
    let read = |name: &str| fs::read_to_string(case.join(name));
    let input = resource_list(&read("resources.yaml").unwrap(), &read("function.yaml").unwrap());
    let ran = function(case, &input);
    let expect =
        |holds: bool, what: &str| if holds { Ok(()) } else { Err(format!("{what}\n{}{}", ran.stderr, ran.stdout)) };

    for word in [read("error.txt"), read("warning.txt")].iter().flatten().flat_map(|text| text.lines()) {
        expect(ran.stderr.to_lowercase().contains(&word.trim().to_lowercase()), &format!("stderr lacks {word:?}"))?;
    }
    let Ok(expected) = read("expected.yaml") else {
        expect(ran.status == Some(1), "it was not refused")?;
        return expect(without_results(&ran.stdout) == input.trim_end(), "the refusal changed the items");
    };
    expect(ran.status == Some(0), "it was refused")?;
    expect(items(&ran.stdout) == comparable(documents(&expected)), "the result differs from expected.yaml")?;

    // A JSON Patch is literal, so only the other cases promise the same bytes on a second run.
    let texts =
        walkdir::WalkDir::new(case).into_iter().filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    if texts.into_iter().any(|text| text.contains("op: ") || text.contains("\"op\"")) {
        return Ok(());
    }
    let again = function(case, &ran.stdout);
    let is_same = again.status == Some(0) && without_results(&again.stdout) == without_results(&ran.stdout);
    expect(is_same, &format!("a second run gave\n{}{}\nafter", again.stderr, again.stdout))
}

#[test]
fn every_case_gives_its_expected_result() {
    let files = walkdir::WalkDir::new(project("tests/cases")).sort_by_file_name().into_iter().map(Result::unwrap);
    let cases: Vec<_> = files.filter(|file| file.depth() == 3 && file.file_name() == "function.yaml").collect();
    assert!(!cases.is_empty());
    let folders = cases.iter().map(|file| file.path().parent().unwrap());
    let failures: Vec<_> =
        folders.filter_map(|case| Some(format!("{}: {}", case.display(), run_case(case).err()?))).collect();
    assert!(failures.is_empty(), "{} of {} cases failed:\n\n{}", failures.len(), cases.len(), failures.join("\n"));
}
