use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use tempfile::TempDir;
use walkdir::WalkDir;

use super::write;
use crate::kustomize::ChangeSet;

const BEFORE: [&str; 2] = ["gone=stale", "kept=old"];

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("kept"), "old").unwrap();
    fs::write(folder.path().join("gone"), "stale").unwrap();
    folder
}

fn one_of_each(top: &Path) -> ChangeSet {
    let mut changes = ChangeSet::default();
    changes.create(&top.join("a/b/made"), "fresh", Some(0o640));
    changes.replace(&top.join("kept"), "old", "new");
    changes.remove(&top.join("gone"), "stale");
    changes
}

/// Each folder by its path, and each file as `path=text`.
fn listing(top: &Path) -> Vec<String> {
    let describe = |path: &Path| {
        let text = fs::read_to_string(path).map(|text| format!("={text}")).unwrap_or_default();
        format!("{}{text}", path.strip_prefix(top).unwrap().display())
    };
    WalkDir::new(top)
        .min_depth(1)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| describe(entry.unwrap().path()))
        .collect()
}

#[test]
fn files_are_created_replaced_and_removed_together() {
    let folder = folder();
    write(&one_of_each(folder.path())).unwrap();
    assert_eq!(listing(folder.path()), ["a", "a/b", "a/b/made=fresh", "kept=new"]);
    assert_eq!(fs::metadata(folder.path().join("a/b/made")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_is_not_as_it_was_read_stops_them_all() {
    for name in ["kept", "gone", "a/b/made"] {
        let folder = folder();
        fs::create_dir_all(folder.path().join("a/b")).unwrap();
        fs::write(folder.path().join(name), "saved meanwhile").unwrap();
        let before = listing(folder.path());
        let refusal = write(&one_of_each(folder.path())).unwrap_err().to_string();
        assert!(refusal.contains(name) && refusal.contains("no file was changed"), "{refusal}");
        assert_eq!(listing(folder.path()), before);
    }
}

#[test]
fn a_step_that_fails_undoes_those_before_it() {
    let folder = folder();
    let mut changes = one_of_each(folder.path());
    changes.create(&folder.path().join("a/b/made/below-a-file"), "", None);
    let refusal = write(&changes).unwrap_err().to_string();
    assert!(refusal.ends_with("below-a-file, so no file was changed"), "{refusal}");
    assert_eq!(listing(folder.path()), BEFORE);
}

#[test]
fn removing_a_link_leaves_what_it_leads_to() {
    let folder = folder();
    let link = folder.path().join("link");
    symlink("kept", &link).unwrap();
    let mut changes = ChangeSet::default();
    changes.remove(&link, "old");
    write(&changes).unwrap();
    assert_eq!(listing(folder.path()), BEFORE);
}

#[test]
fn of_runs_that_read_the_same_text_only_one_replaces_it() {
    for _ in 0..20 {
        let folder = folder();
        fs::create_dir(folder.path().join("below")).unwrap();
        let shared = folder.path().join("below/shared");
        fs::write(&shared, "old").unwrap();
        // One run has a file further up as well, so that the two lock different folders.
        let run = |new: &str, is_wide: bool| {
            let mut changes = ChangeSet::default();
            if is_wide {
                changes.replace(&folder.path().join("kept"), "old", new);
            }
            changes.replace(&shared, "old", new);
            write(&changes).is_ok()
        };
        let passed = std::thread::scope(|scope| {
            [scope.spawn(|| run("wide", true)), scope.spawn(|| run("narrow", false))].map(|run| run.join().unwrap())
        });
        let expected = if fs::read_to_string(&shared).unwrap() == "wide" { [true, false] } else { [false, true] };
        assert_eq!(passed, expected);
    }
}
