//! Everyday edits of files that each hold a trap.

use std::fs;

use json_patch::Patch;
use serde_json::Value;

use super::{parse, read, root};
use crate::yaml::Dialect::{self, Kubectl, Kustomize};
use crate::yaml::Edit;

/// Each file's name and text.
fn files() -> Vec<(String, String)> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tricky")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect();
    assert_eq!(files.len(), 15);
    files
}

fn edits() -> Vec<Patch> {
    serde_json::from_str(include_str!("../../../tests/fixtures/tricky-edits.json")).unwrap()
}

fn edited(text: &str, edit: &Patch, dialect: Dialect) -> String {
    let (source, mut wanted) = (parse(text), read(text, dialect));
    json_patch::patch(&mut wanted, edit).unwrap();
    let written = source.rewrite(&[(root(&source).id(), Edit::Replace(&wanted))], dialect).unwrap();
    assert_eq!(written.emitted_afresh, [], "{edit} on {text}");
    assert_eq!(read(&written.text, dialect), wanted, "{edit} on {text}");
    written.text
}

#[test]
fn every_edit_is_spliced_in_the_form_of_its_file() {
    let is_json = |text: &str| serde_json::from_str::<Value>(text).is_ok();
    let has_bare_line_feed = |text: &str| text.replace("\r\n", "").contains('\n');
    let form = |text: &str| {
        (text.lines().next().map(str::to_owned), text.ends_with('\n'), has_bare_line_feed(text), is_json(text))
    };
    for (name, text) in files() {
        for edit in edits() {
            for dialect in [Kubectl, Kustomize] {
                assert_eq!(form(&edited(&text, &edit, dialect)), form(&text), "{edit} on {name}");
            }
        }
    }
}

#[test]
fn a_new_image_changes_one_line() {
    for (name, text) in files() {
        let expected = match () {
            () if name.contains("anchors") => text.replace("app:1", "app:2").replace("*image", "app:1"),
            () if name.contains("merge-key") => format!("{text}        image: app:2\n"),
            () => text.replace("app:1.10", "app:2").replace("app:1", "app:2"),
        };
        assert_eq!(edited(&text, &edits()[0], Kubectl), expected);
    }
}
