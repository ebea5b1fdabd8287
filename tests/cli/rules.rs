//! The rules' pages, and what is made from them.

use std::collections::HashSet;
use std::fs;

use crate::support::{Folder, files_in, is_updating_snapshots, project, rule_of};

/// The end of the comment after which `docs/rules.md` is generated.
const GENERATED_FROM: &str = "-->\n";

/// Each group's heading and the names of its rules, as `krm-patch rule` lists them.
fn groups() -> Vec<(String, Vec<String>)> {
    let list = Folder::with(&[]).krm_patch(&["rule"]).success();
    let group = |(heading, rows): (&str, &str)| {
        let names = rows.lines().filter_map(|row| row.split_whitespace().next());
        (heading.to_owned(), names.map(str::to_owned).collect())
    };
    list.split("\n\n").filter_map(|text| text.split_once(":\n")).map(group).collect()
}

fn names() -> Vec<String> {
    let names: Vec<String> = groups().into_iter().flat_map(|(_, names)| names).collect();
    assert!(names.iter().any(|name| name == "one-of"), "{names:?}");
    names
}

fn page(name: &str) -> String {
    fs::read_to_string(project(&format!("src/diagnostics/rules/{name}.md"))).unwrap()
}

#[test]
fn the_docs_hold_every_page() {
    let path = project("docs/rules.md");
    let stored = fs::read_to_string(&path).unwrap();
    let mut docs = stored.split_inclusive(GENERATED_FROM).next().unwrap().to_owned();
    for (heading, names) in groups() {
        docs += &format!("\n## {heading}\n");
        docs.extend(names.iter().map(|name| format!("\n### {name}\n\n{}", page(name))));
    }
    if is_updating_snapshots() {
        return fs::write(path, docs).unwrap();
    }
    assert!(stored == docs, "docs/rules.md is stale: run `UPDATE_SNAPSHOTS=1 cargo test --test cli rules::`");
}

#[test]
fn every_page_is_of_a_rule_and_says_how_to_mend_and_silence_it() {
    let names = names();
    for (file, text) in files_in(&project("src/diagnostics/rules")) {
        assert!(names.iter().any(|name| format!("{name}.md") == file), "{file} is the page of no rule");
        for part in ["\n- Example: ", "\n- Mend: ", "\n- Can be silenced: "] {
            assert!(text.contains(part), "{file} lacks {part:?}");
        }
    }
}

#[test]
fn every_rule_has_a_snapshot_of_its_output() {
    let cases = files_in(&project("tests/cases")).into_iter().filter(|(name, _)| name.ends_with("snapshot.txt"));
    let snapshots: Vec<_> = cases.chain(files_in(&project("tests/rules"))).collect();
    let first_lines = snapshots.iter().flat_map(|(_, text)| text.lines()).filter(|line| !line.starts_with(['+', '$']));
    let shown: HashSet<&str> = first_lines.filter_map(rule_of).collect();
    let lacking: Vec<String> = names().into_iter().filter(|name| !shown.contains(name.as_str())).collect();
    assert!(lacking.is_empty(), "these need a case, or a file in tests/rules: {lacking:?}");
}

#[test]
fn a_page_is_printed_without_the_addresses_of_its_links() {
    let printed = Folder::with(&[]).krm_patch(&["rule", "limit"]).success();
    assert!(page("limit").contains("[limits](running.md#limits)"));
    assert!(printed.starts_with("# limit\n\nThe input is over one of the limits.\n"), "{printed}");
}

#[test]
fn a_misspelt_rule_is_wrong_usage_and_gets_the_nearest_name() {
    let ran = Folder::with(&[]).krm_patch(&["rule", "one-off"]);
    assert!(ran.status == Some(2) && ran.stderr.contains("did you mean one-of?"), "{ran:?}");
}
