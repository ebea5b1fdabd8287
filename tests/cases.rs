//! Runs each folder under `tests/cases` as a test of its own. CONTRIBUTING.md says what goes in one.
#![cfg(test)]

#[path = "support/pasted_helps.rs"]
mod pasted_helps;
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use regex::Regex;
use similar::TextDiff;
use support::{BINARY, Ran, documents, files_in, isolated, project, resource_list, rule_of, with_embedded_objects};

const SNAPSHOT: &str = "snapshot.txt";
const UPDATE_VARIABLE: &str = "UPDATE_SNAPSHOTS";

fn main() -> ExitCode {
    let root = project("tests/cases");
    let folders = walkdir::WalkDir::new(&root).min_depth(2).max_depth(2).sort_by_file_name();
    let mut trials = Vec::new();
    for folder in folders.into_iter().map(|entry| entry.unwrap().into_path()).filter(|path| path.is_dir()) {
        let name = folder.strip_prefix(&root).unwrap().display().to_string();
        trials.push(Trial::test(name, move || Ok(Case { folder }.run()?)));
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

struct Case {
    folder: PathBuf,
}

impl Case {
    /// The snapshot comes last, so that a wrong result is never stored.
    fn run(&self) -> Result<(), String> {
        let input = resource_list(&self.read("resources.yaml")?, &self.read("function.yaml")?);
        let ran = self.call(&input);
        let verdict = match (self.read("expected.yaml"), self.read("error.txt")) {
            (Ok(expected), Err(_)) => check_result(&ran, &expected).and_then(|()| self.check_second_run(&ran)),
            (Err(_), Ok(words)) => check_refusal(&ran, &input, &words),
            (Ok(waived), Ok(words)) => {
                check_refusal(&ran, &input, &words).and_then(|()| self.check_waived(&ran, &waived))
            }
            (Err(_), Err(_)) => return Err("a case needs expected.yaml or error.txt".into()),
        };
        verdict.map_err(|fault| format!("{fault}\n{}{}", ran.stderr, ran.stdout))?;
        check_rules(&ran.said())?;
        self.check_helps(&ran)?;
        self.check_snapshot(&snapshot(&input, &ran))
    }

    fn read(&self, name: &str) -> Result<String, String> {
        fs::read_to_string(self.folder.join(name)).map_err(|error| format!("cannot read {name}: {error}"))
    }

    fn call(&self, stdin: &str) -> Ran {
        Ran::of(isolated(BINARY).current_dir(&self.folder).write_stdin(stdin))
    }

    /// A JSON Patch is literal, so only the other cases promise the same bytes on a second run.
    fn check_second_run(&self, first: &Ran) -> Result<(), String> {
        if has_json_patch(&self.folder) {
            return Ok(());
        }
        let again = self.call(&first.stdout);
        let is_same = again.status == Some(0) && without_results(&again.stdout) == without_results(&first.stdout);
        ensure(is_same, format!("a second run gave\n{}{}\nafter", again.stderr, again.stdout))
    }

    /// Skipping the rules of a refusal must give the result that was refused, and so must `lists: replace`.
    fn check_waived(&self, refused: &Ran, expected: &str) -> Result<(), String> {
        let said = refused.said();
        let rules: Vec<&str> = said.lines().filter_map(rule_of).collect();
        let config = self.read("function.yaml")?;
        let mut waiving = vec![format!("{config}skip: [{}]\n", rules.join(", "))];
        let mut replacing = documents(&config).remove(0);
        if replacing["kind"] == "Patch" && rules.contains(&"list-replaced") {
            replacing["options"]["lists"] = "replace".into();
            replacing["skip"] = rules.into_iter().filter(|rule| *rule != "list-replaced").collect();
            waiving.push(serde_yaml::to_string(&replacing).unwrap());
        }
        for config in waiving {
            let ran = self.call(&resource_list(&self.read("resources.yaml")?, &config));
            check_result(&ran, expected)
                .map_err(|fault| format!("{fault} with\n{config}{}{}", ran.stderr, ran.stdout))?;
        }
        Ok(())
    }

    fn check_helps(&self, ran: &Ran) -> Result<(), String> {
        let resources = self.read("resources.yaml")?;
        pasted_helps::check(&self.read("function.yaml")?, ran, |config| self.call(&resource_list(&resources, config)))
    }

    fn check_snapshot(&self, actual: &str) -> Result<(), String> {
        ensure(!actual.contains(env!("CARGO_MANIFEST_DIR")), format!("the output names this checkout:\n{actual}"))?;
        if support::is_updating_snapshots() {
            return fs::write(self.folder.join(SNAPSHOT), actual).map_err(|error| error.to_string());
        }
        let advice = format!("if this is right, run again with {UPDATE_VARIABLE}=1");
        let stored = self.read(SNAPSHOT).map_err(|fault| format!("{fault}; {advice}:\n{actual}"))?;
        ensure(stored == actual, format!("the run differs from {SNAPSHOT}; {advice}:\n{}", diff(&stored, actual)))
    }
}

fn check_result(ran: &Ran, expected: &str) -> Result<(), String> {
    ensure(ran.status == Some(0), "it was refused")?;
    let items = documents(&ran.stdout)[0]["items"].as_array().unwrap().clone();
    ensure(
        with_embedded_objects(items) == with_embedded_objects(documents(expected)),
        "the result differs from expected.yaml",
    )
}

fn check_refusal(ran: &Ran, input: &str, words: &str) -> Result<(), String> {
    ensure(ran.status == Some(1), "it was not refused")?;
    for word in words.lines().map(str::trim) {
        ensure(ran.said().to_lowercase().contains(&word.to_lowercase()), format!("stderr lacks {word:?}"))?;
    }
    ensure(without_results(&ran.stdout) == input.trim_end(), "the refusal changed the items")
}

fn check_rules(stderr: &str) -> Result<(), String> {
    for line in stderr.lines() {
        ensure(rule_of(line).is_some(), format!("this does not end with a rule: {line}"))?;
    }
    Ok(())
}

fn ensure(holds: bool, fault: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// With the input, a diff fixes every byte of the output, and it shows a reader what the run did.
fn snapshot(input: &str, ran: &Ran) -> String {
    format!("=== stderr\n{}=== stdout, as a diff from stdin\n{}", ran.stderr, diff(input, &ran.stdout))
}

fn diff(old: &str, new: &str) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(1).to_string()
}

fn has_json_patch(folder: &Path) -> bool {
    let operation = Regex::new(r#"\bop"?:"#).unwrap();
    files_in(folder).iter().any(|(name, text)| name != SNAPSHOT && operation.is_match(text))
}

fn without_results(resource_list: &str) -> &str {
    resource_list.split_once("\nresults:").map_or(resource_list, |(rest, _)| rest).trim_end()
}
