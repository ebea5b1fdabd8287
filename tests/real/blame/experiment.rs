//! Changes the value on each line that `blame` names, and sees that every field of that line changes in the build.
//! `BLAME_SEEDS=FROM..TO` tries other repositories, and `--nocapture` shows the figures.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use super::fields;
use super::repository::{RandomRepository, TOP};
use crate::support::{Folder, documents};

const SEEDS: Range<u64> = 0..8;

/// To change one of these makes another kind of resource, which no build takes.
const UNJUDGED_FIELDS: [&str; 2] = ["/apiVersion", "/kind"];

/// A change of these keys decides what matches what, so each needs a build of its own.
const NAMING_KEYS: [&str; 3] = ["name:", "key:", "fieldPath:"];

/// Of the lines that need a build of their own, a repository has one in this many judged.
const SAMPLE: usize = 4;

/// A line that `blame` names.
struct NamedLine {
    file: String,
    number: usize,
    /// The digits that the experiment adds to its value.
    mark: String,
    /// The pointers to its fields in the build.
    fields: Vec<String>,
}

fn build(folder: &Folder) -> Option<Value> {
    let ran = folder.run("kustomize", &["build", "--enable-alpha-plugins", TOP]);
    (ran.status == Some(0)).then(|| documents(&ran.stdout).into())
}

fn build_with_marks(folder: &Folder, lines: &[&NamedLine]) -> Option<Value> {
    let originals = folder.files();
    for NamedLine { file, number, mark, .. } in lines {
        let change = |(index, text): (usize, &str)| {
            let (value, quote) = text.strip_suffix('\'').map_or((text, ""), |value| (value, "'"));
            let mark = if text.contains("fieldPath:") { "x" } else { mark };
            if index + 1 == *number { format!("{value}{mark}{quote}\n") } else { format!("{text}\n") }
        };
        folder.write(file, folder.read(file).lines().enumerate().map(change).collect::<String>());
    }
    let built = build(folder);
    originals.iter().for_each(|(path, text)| folder.write(path, text));
    built
}

/// The pointer to each scalar, in the order in which `blame` lists them.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let step = |key: &str| format!("{at}/{}", key.replace('/', "~1"));
    match value {
        Value::Object(map) => map.iter().flat_map(|(key, child)| pointers(child, &step(key))).collect(),
        Value::Array(list) => {
            list.iter().enumerate().flat_map(|(index, it)| pointers(it, &step(&index.to_string()))).collect()
        }
        _ => vec![at.to_owned()],
    }
}

fn named_lines(folder: &Folder, built: &Value, story: &str) -> Vec<NamedLine> {
    let (blamed, pointers) = (fields(folder, &[TOP]), pointers(built, ""));
    assert_eq!(blamed.len(), pointers.len(), "{story}");
    let mut by_line: BTreeMap<(String, usize), Vec<String>> = BTreeMap::new();
    for (field, pointer) in blamed.iter().zip(pointers) {
        assert_eq!(built.pointer(&pointer), Some(&field["value"]), "{field} in {story}");
        let place = field["file"].as_str().zip(field["line"].as_u64());
        let (file, line) = place.unwrap_or_else(|| panic!("no line for {field} in {story}"));
        if !UNJUDGED_FIELDS.iter().any(|name| pointer.ends_with(name)) {
            by_line.entry((file.to_owned(), usize::try_from(line).unwrap())).or_default().push(pointer);
        }
    }
    let named = by_line.into_iter().enumerate();
    named
        .map(|(index, ((file, number), fields))| NamedLine { file, number, mark: format!("7{index:03}"), fields })
        .collect()
}

/// Gives how many fields were judged, or nothing if a random patch does not apply.
fn judge(seed: u64) -> Option<usize> {
    let folder = Folder::with(&[]);
    let files = RandomRepository::of_seed(seed).files;
    files.iter().for_each(|(path, text)| folder.write(path, text));
    folder.krm_patch(&["install", "kustomize"]).success();
    let built = build(&folder)?;
    let story = files.iter().fold(format!("seed {seed}:\n"), |story, (path, text)| format!("{story}# {path}\n{text}"));

    let lines = named_lines(&folder, &built, &story);
    let (names, values): (Vec<_>, Vec<_>) = lines.iter().partition(|line| {
        let text = folder.read(&line.file).lines().nth(line.number - 1).unwrap().to_owned();
        NAMING_KEYS.iter().any(|key| text.contains(key)) || (text.contains("- --") && !text.contains('='))
    });

    // Each value gets a mark of its own, so one build shows which line each field follows.
    let marked = build_with_marks(&folder, &values).unwrap_or_else(|| panic!("marks break {story}"));
    let mut judged = 0;
    for NamedLine { file, number, mark, fields } in &values {
        for pointer in fields {
            let value = marked.pointer(pointer).unwrap_or(&Value::Null).to_string();
            assert!(value.contains(mark), "{pointer} does not follow {file}:{number} in {story}");
        }
        judged += fields.len();
    }
    for line in names.into_iter().skip(usize::try_from(seed).unwrap() % SAMPLE).step_by(SAMPLE) {
        let Some(rebuilt) = build_with_marks(&folder, &[line]) else { continue };
        for pointer in &line.fields {
            // A patch that names the entry by its old name brings that back, beside the changed one.
            let list = pointer.rsplitn(3, '/').last().and_then(|list| rebuilt.pointer(list)).filter(|it| it.is_array());
            let has_moved = list.is_some_and(|list| list.to_string().contains(&line.mark));
            let is_changed = has_moved || rebuilt.pointer(pointer) != built.pointer(pointer);
            assert!(is_changed, "{pointer} does not follow {}:{} in {story}", line.file, line.number);
        }
        judged += line.fields.len();
    }
    Some(judged)
}

#[test]
#[ignore = "needs kustomize"]
fn a_change_of_the_named_line_changes_the_field() {
    let chosen = std::env::var("BLAME_SEEDS").ok();
    let chosen = chosen.as_deref().and_then(|range| range.split_once(".."));
    let seeds = chosen.map_or(SEEDS, |(from, to)| from.parse().unwrap()..to.parse().unwrap());
    let counts: Vec<usize> = seeds.clone().filter_map(judge).collect();
    eprintln!("{} repositories, {} fields judged", counts.len(), counts.iter().sum::<usize>());
    assert!(
        counts.len() * 2 >= seeds.count() && counts.iter().all(|count| *count > 40),
        "too little was judged: {counts:?}"
    );
}
