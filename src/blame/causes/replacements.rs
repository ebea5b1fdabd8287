//! The entries of `replacements`, which copy a field of one resource into others.

use serde_json::Value;

use crate::blame::writes::{Effect, Write, Writes};
use crate::diagnostics::{Location, Remarks};
use crate::krm::{Document, ResourceId, Resources, Target, TargetSpec, secrets};
use crate::kustomize::field;
use crate::value::{FieldPath, Segment, scalar_text};

const DEFAULT_FIELD_PATH: &str = "metadata.name";

/// One target of one replacement.
pub(in crate::blame) struct Replacement {
    /// Sorted.
    resources: Vec<ResourceId>,
    field_paths: Vec<String>,
    /// The resources that the value may be taken from.
    sources: Vec<ResourceId>,
    /// The line that says which value is copied.
    line: Location,
    pub(in crate::blame) is_secret: bool,
}

impl Replacement {
    /// `resources` are those before the step. `holds_secret` tells whether a field of one holds a copy of a Secret's value.
    pub(in crate::blame) fn all_in(
        entry: &Document,
        resources: &Resources,
        holds_secret: &dyn Fn(ResourceId, &FieldPath) -> bool,
    ) -> Vec<Self> {
        let source = field(entry, "source");
        let source_path = source.as_ref().and_then(|source| field(source, "fieldPath"));
        let line = field(entry, "sourceValue").or(source_path.clone()).or(source.clone()).unwrap_or(entry.clone());
        let source_path = source_path.as_ref().and_then(|path| path.text(&[])).unwrap_or(DEFAULT_FIELD_PATH);
        let sources: Vec<_> = source.iter().flat_map(|source| selected(source, resources)).collect();
        let is_secret = sources.iter().any(|&id| {
            let is_hidden = |path: &FieldPath| secrets::was_ever_secret(&resources[id]) && !secrets::is_public(path);
            let paths = resolve(source_path, &resources[id].value().unwrap_or_default());
            paths.iter().any(|path| is_hidden(path) || holds_secret(id, path))
        });

        let list =
            |map: &Document, key| field(map, key).map(|list| list.elements().collect::<Vec<_>>()).unwrap_or_default();
        let of_target = |target: &Document| {
            let rejected: Vec<_> = list(target, "reject").iter().flat_map(|it| selected(it, resources)).collect();
            let mut chosen = selected(&field(target, "select")?, resources);
            chosen.retain(|id| !rejected.contains(id));
            chosen.sort();
            let mut field_paths: Vec<String> =
                list(target, "fieldPaths").iter().filter_map(|path| Some(path.text(&[])?.to_owned())).collect();
            if field_paths.is_empty() {
                field_paths.push(DEFAULT_FIELD_PATH.to_owned());
            }
            Some(Self { resources: chosen, field_paths, sources: sources.clone(), line: line.location(), is_secret })
        };
        list(entry, "targets").iter().filter_map(of_target).collect()
    }

    /// A replacement may read what an earlier one of the same stage has copied from a Secret.
    pub(in crate::blame) fn spread_secrecy(replacements: &mut [Self]) {
        let mut reached = Vec::new();
        for replacement in replacements {
            replacement.is_secret |= replacement.sources.iter().any(|source| reached.contains(source));
            if replacement.is_secret {
                reached.extend(&replacement.resources);
            }
        }
    }

    pub(in crate::blame) fn add_writes(&self, writes: &mut Writes, id: ResourceId, before: &Value, after: &Value) {
        if self.resources.binary_search(&id).is_err() {
            return;
        }
        for field_path in &self.field_paths {
            // The field by which the path picks an entry may itself be what is replaced.
            for path in resolve(field_path, after).into_iter().chain(resolve(field_path, before)) {
                let target = writes.below(&path);
                // With a delimiter, several replacements each fill in a part of one value.
                let is_secret = self.is_secret || target.own.as_ref().is_some_and(|earlier| earlier.is_secret);
                *target = Writes::default();
                target.own = Some(Write { effect: Effect::SetsAll, is_secret, ..Write::at(self.line.clone()) });
            }
        }
    }
}

fn selected(selector: &Document, resources: &Resources) -> Vec<ResourceId> {
    let part = |key: &'static str| Some((key.to_owned(), Value::from(field(selector, key)?.text(&[])?)));
    let mut spec: Value = TargetSpec::KEYS.into_iter().filter_map(part).collect::<serde_json::Map<_, _>>().into();
    if spec.get("kind").is_none() {
        spec["kind"] = ".*".into();
    }
    let target = serde_json::from_value(spec).ok().and_then(|spec| Target::parse(spec, &mut Remarks::default()));
    target.map(|target| resources.select(&target)).unwrap_or_default()
}

/// The places of a path such as `spec.containers.[name=app].env.*.value`. One that leads into a text ends at the text.
fn resolve(field_path: &str, root: &Value) -> Vec<FieldPath> {
    let mut places = vec![(FieldPath::default(), root)];
    for step in steps(field_path) {
        let mut next = Vec::new();
        for (path, value) in places {
            match value {
                Value::Object(map) => {
                    let key = step.strip_prefix('[').and_then(|key| key.strip_suffix(']')).unwrap_or(&step);
                    next.extend(map.get(key).map(|child| (path.join(Segment::key(key)), child)));
                }
                Value::Array(list) => {
                    let picked = list.iter().enumerate().filter(|(index, entry)| picks(&step, *index, entry));
                    next.extend(picked.map(|(index, entry)| (path.join(Segment::Index(index)), entry)));
                }
                _ => next.push((path, value)),
            }
        }
        places = next;
    }
    places.into_iter().map(|(path, _)| path).collect()
}

/// A dot inside brackets, or after a backslash, is part of its step.
fn steps(field_path: &str) -> Vec<String> {
    let mut steps: Vec<String> = Vec::new();
    for piece in field_path.trim_start_matches('.').split('.') {
        match steps.last_mut() {
            Some(last) if last.ends_with('\\') => *last = format!("{}.{piece}", last.trim_end_matches('\\')),
            Some(last) if last.starts_with('[') && !last.ends_with(']') => *last += &format!(".{piece}"),
            _ => steps.push(piece.to_owned()),
        }
    }
    steps
}

/// kustomize takes the value in `[name=app]` for a regular expression that may match any part of the entry's.
fn picks(step: &str, index: usize, entry: &Value) -> bool {
    let condition = step.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')?.split_once('='));
    let Some((key, wanted)) = condition else { return step == "*" || step.parse() == Ok(index) };
    let actual = scalar_text(if key.is_empty() { entry } else { &entry[key] });
    actual.is_some_and(|actual| actual == wanted || regex::Regex::new(wanted).is_ok_and(|it| it.is_match(&actual)))
}
