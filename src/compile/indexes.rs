//! Notices that an index in the author's JSON Patch has come to reach another element.
//!
//! A guard stops the build when, say, a sidecar is put first. Compiling again must not then aim the patch at that
//! sidecar. So a compiled file records what each index reached:
//!
//! ```text
//! # index: Deployment/web: /spec/template/spec/containers/0 is app
//! ```

use std::collections::BTreeSet;

use serde_json::Value;

use crate::diagnostics::{Escaped, Finding, Lines, Rule};
use crate::krm::{Document, Input};

const RECORD: &str = "# index: ";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct IndexRecord {
    pub(super) resource: String,
    /// The element's pointer.
    pub(super) path: String,
    pub(super) name: String,
}

impl IndexRecord {
    fn list(&self) -> (&str, &str) {
        (&self.resource, self.path.rsplit_once('/').map_or("", |(list, _)| list))
    }

    fn has_place_of(&self, other: &Self) -> bool {
        (&self.resource, &self.path) == (&other.resource, &other.path)
    }
}

pub(super) fn header_lines(reached: &[(IndexRecord, Document)]) -> String {
    let records: BTreeSet<_> = reached.iter().map(|(record, _)| record).collect();
    let line = |IndexRecord { resource, path, name }: &IndexRecord| {
        format!("{RECORD}{}\n", Escaped(&format!("{resource}: {path} is {name}")))
    };
    records.into_iter().map(line).collect()
}

fn recorded(compiled: &str) -> Vec<IndexRecord> {
    let parse = |line: &str| {
        let (resource, rest) = line.strip_prefix(RECORD)?.split_once(": ")?;
        let (path, name) = rest.split_once(" is ")?;
        Some(IndexRecord { resource: resource.to_owned(), path: path.to_owned(), name: name.to_owned() })
    };
    compiled.lines().filter_map(parse).collect()
}

/// The first format has no records. There, each transformer's comment ends in its resource, and a `test` has the name.
fn tested_in_v1(compiled: &str) -> Vec<IndexRecord> {
    let mut records = Vec::new();
    for text in compiled.replace("\r\n", "\n").split("\n---\n") {
        let Some((_, resource)) = text.lines().next().and_then(|comment| comment.rsplit_once(": ")) else { continue };
        let operations = operations_in(text).unwrap_or_default();
        for test in operations.iter().filter(|operation| operation["op"] == "test") {
            let path = test["path"].as_str().and_then(|path| path.strip_suffix("/name"));
            let record = |(path, name): (&str, &str)| IndexRecord {
                resource: resource.to_owned(),
                path: path.to_owned(),
                name: name.to_owned(),
            };
            records.extend(path.zip(test["value"].as_str()).map(record));
        }
    }
    records
}

fn operations_in(transformer: &str) -> Option<Vec<Value>> {
    let transformer = Input::parse("", transformer.to_owned(), Lines::OWN).ok()?.documents().next()?;
    let patch = transformer.get("patch")?.parse_inline("").ok()?.documents().next()?;
    patch.value().ok()?.as_array().cloned()
}

/// Refuses if an index reaches another element than the `stored` file says. `reached` has each index's patch.
pub(super) fn refuse_turned(
    reached: &[(IndexRecord, Document)],
    stored: &str,
    is_v1: bool,
    compiled_name: &str,
) -> Result<(), Finding> {
    let old = if is_v1 { tested_in_v1(stored) } else { recorded(stored) };
    let new: Vec<_> = reached.iter().map(|(record, _)| record.clone()).collect();
    for (now, patch) in reached.iter().filter(|(now, _)| !old.contains(now)) {
        let Some(then) = old.iter().find(|then| then.has_place_of(now) && !new.contains(then)) else { continue };
        // An author who has corrected the indexes reaches the old elements again, by other numbers.
        let in_list = |records: &[IndexRecord]| -> Vec<IndexRecord> {
            records.iter().filter(|record| record.list() == now.list()).cloned().collect()
        };
        let (old, new) = (in_list(&old), in_list(&new));
        let has_other_indexes = new.iter().any(|now| !old.iter().any(|then| then.has_place_of(now)));
        if has_other_indexes && old.iter().all(|then| new.iter().any(|now| now.name == then.name)) {
            continue;
        }
        let IndexRecord { resource, path, name } = now;
        let message = format!("{resource}: {path} was {} when this was compiled, and is now {name}", then.name);
        return Err(patch
            .error(Rule::NotCompilable, message)
            .help(format!("correct the index, or pick the element by its key, as in `[name={}]`", then.name))
            .help(format!("if {name} is meant, delete {compiled_name} and compile again")));
    }
    Ok(())
}
