//! The examples in the docs.

use std::path::Path;

use crate::support::docs::{blocks, run_console_blocks};
use crate::support::{Folder, project};

#[test]
fn the_commands_print_what_the_docs_say() {
    run_console_blocks(|block| !block.needs_real_tools());
}

/// The docs' configs name files and resources that are not there, so only their form can be held to account.
#[test]
fn the_configs_are_well_formed() {
    let configs: Vec<_> =
        blocks("yaml").into_iter().filter(|block| block.text.contains("apiVersion: krm-patch.dev/")).collect();
    assert!(!configs.is_empty());
    for config in configs {
        let ran = Folder::with(&[("config.yaml", &config.text)]).krm_patch(&["run", "-c", "config.yaml"]);
        let is_about_input =
            |line: &str| ["matches no resource", "cannot read", "among the"].iter().any(|words| line.contains(words));
        assert!(ran.said().lines().all(is_about_input), "{}: {}", config.file, ran.stderr);
    }
}

#[test]
fn the_links_lead_somewhere() {
    // The rules' pages link from docs/rules.md, which is made of them.
    let is_read_in_place = |path: &Path| !path.ends_with("target") && !path.ends_with("src/diagnostics/rules");
    let pages = walkdir::WalkDir::new(project("")).into_iter().filter_entry(|entry| is_read_in_place(entry.path()));
    for page in
        pages.map(|entry| entry.unwrap().into_path()).filter(|path| path.extension().is_some_and(|ext| ext == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        for link in text
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .filter(|link| !link.contains("://"))
        {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let linked = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            assert!(linked.exists(), "{}: {link}", page.display());
            let is_heading = |line: &str| {
                let words = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#') && words.replace(|c: char| !c.is_alphanumeric() && c != '-', "") == anchor
            };
            assert!(
                anchor.is_empty() || std::fs::read_to_string(linked).unwrap().lines().any(is_heading),
                "{}: {link}",
                page.display()
            );
        }
    }
}

#[test]
fn a_file_that_the_readme_shows_is_the_example_s() {
    let blocks: Vec<_> = blocks("yaml").into_iter().filter(|block| block.file == "README.md").collect();
    let shown: Vec<_> = blocks.iter().filter_map(|block| block.shown_file()).collect();
    assert!(!shown.is_empty());
    for (path, text) in shown {
        assert_eq!(std::fs::read_to_string(project(path)).unwrap().trim_end(), text, "{path}");
    }
}

#[test]
fn every_example_has_a_readme() {
    for example in std::fs::read_dir(project("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        assert!(example.join("README.md").is_file(), "{}", example.display());
    }
}
