//! What `compile` does before it needs kustomize. `tests/real/compile` has the rest.

use crate::support::{BINARY, Folder, Ran, config};

/// Written by the first release that had `compile`. Never change it: later releases must read it.
const STORED: &str = "tests/fixtures/compiled-v1";
const COMPILED: &str = "config.compiled.yaml";

/// Exits with 1, and changes no file.
#[track_caller]
fn refuses(folder: &Folder, arguments: &[&str], words: &[&str]) {
    let before = folder.files();
    Ran::of(folder.command(BINARY, arguments).env("PATH", "")).refusal(words);
    assert_eq!(folder.files(), before);
}

#[test]
fn a_stored_v1_file_leads_back_to_its_source_however_it_was_checked_out() {
    for (start, line_end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let folder = Folder::copy_of(STORED);
        folder.write("renamed.yaml", format!("{start}{}", folder.read(COMPILED).replace('\n', line_end)));
        std::fs::remove_file(folder.path().join(COMPILED)).unwrap();
        let listing = |name: &str| {
            format!("{start}resources: [queue.yaml]\ntransformers:\n  - './{name}'  # why\n").replace('\n', line_end)
        };
        folder.write("kustomization.yaml", listing("renamed.yaml"));

        let said = folder.krm_patch(&["compile", "--undo"]).success();
        assert_eq!(said, "Updated kustomization.yaml\nDeleted renamed.yaml\nThe builds need the plugin again.\n");
        assert_eq!(folder.read("kustomization.yaml"), listing("config.yaml"));
        assert!(folder.krm_patch(&["compile", "--undo"]).success().contains("nothing to undo"));
    }
}

#[test]
fn a_file_that_compile_did_not_leave_so_is_neither_overwritten_nor_deleted() {
    let edits = [
        ("queue-data", "by-hand", "edited by hand"),
        ("Do not edit", "Edit", "edited by hand"),
        ("# krm-patch compiled", "#", "edited by hand"),
        ("compiled v1", "compiled v9", "the format v9"),
        ("source: config.yaml", "source: gone.yaml", "its source gone.yaml is gone"),
    ];
    for (old, new, words) in edits {
        let folder = Folder::copy_of(STORED);
        folder.write(COMPILED, folder.read(COMPILED).replace(old, new));
        for arguments in [&["compile"][..], &["compile", "--undo"]] {
            refuses(&folder, arguments, &[COMPILED, words, "[compiled-file]"]);
        }
    }
}

#[test]
fn without_kustomize_nothing_is_written() {
    refuses(&Folder::copy_of("examples/compile"), &["compile"], &["kustomize is not on PATH", "[not-built]"]);
}

#[test]
fn a_config_that_would_still_need_the_plugin_is_refused() {
    let check = config("Check", "");
    let lists = [
        (format!("transformers: [{check:?}]"), "inline"),
        ("transformers: [configs]".to_owned(), "built by a kustomization"),
        ("validators: [configs/check.yaml]".to_owned(), "in validators"),
        ("kind: Component\ntransformers: [configs/check.yaml]".to_owned(), "uses its Component"),
        ("transformers: [configs/check.yaml, configs/check.json]".to_owned(), "would compile to one file"),
    ];
    for (list, words) in lists {
        let folder = Folder::with(&[
            ("kustomization.yaml", &list),
            ("configs/kustomization.yaml", "resources: [check.yaml]"),
            ("configs/check.yaml", &check),
            ("configs/check.json", &check),
        ]);
        refuses(&folder, &["compile"], &[words, "[not-compilable]"]);
    }
}

#[test]
fn paths_need_kustomizations_but_no_configs() {
    let folder = Folder::with(&[("app/kustomization.yaml", "transformers: [absent.yaml]\n"), ("docs/README", "")]);
    refuses(&folder, &["compile", "docs"], &["no kustomization was found"]);
    refuses(&folder, &["compile", "docs/README"], &["is not a folder"]);
    assert!(folder.krm_patch(&["compile", "--check"]).success().contains("nothing to compile"));
    assert_eq!(folder.krm_patch(&["compile", "--check", "--undo"]).status, Some(2));
}
