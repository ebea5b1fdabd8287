//! The flags of an Args edit, or of a patch whose command line is merged. A flag may reach the resource in another
//! spelling than it was written in.

use serde_json::Value;

use crate::blame::documents::one_or_many;
use crate::blame::trail::Change;
use crate::blame::writes::{Write, Writes, for_each_scalar};
use crate::diagnostics::Location;
use crate::krm::Document;
use crate::value::{FieldPath, Segment, pointer_steps, scalar_text};

/// The keys of an Args edit that hold flags.
const FLAG_LISTS: [&str; 6] = ["set", "add", "prepend", "addItems", "remove", "removeItems"];

const COMMAND_LINES: [&str; 2] = ["args", "command"];

/// `--v=4`, `--v 4`, `{name: v, value: 4}` or `v: 4`.
#[derive(PartialEq, Eq)]
struct NamedValue {
    /// Without its dashes.
    name: String,
    value: Option<String>,
}

impl NamedValue {
    fn new(name: &str, value: Option<&str>) -> Self {
        Self { name: name.trim_start_matches('-').to_owned(), value: value.map(str::to_owned) }
    }

    fn of_word(word: &str) -> Self {
        word.split_once('=').map_or_else(|| Self::new(word, None), |(name, value)| Self::new(name, Some(value)))
    }

    /// The flag that the scalar at `path` is, or is the name or the value of.
    fn at(path: &FieldPath, scalar: &Value, root: &Value) -> Option<Self> {
        let (text, (last, holder)) = (scalar_text(scalar)?, path.0.split_last()?);
        let holder = FieldPath(holder.to_vec()).find(root).unwrap_or(&Value::Null);
        match last {
            Segment::Key(key) if key == "name" => Some(Self::new(&text, None)),
            Segment::Key(key) if key == "value" => Some(Self::new(holder["name"].as_str()?, Some(&text))),
            Segment::Key(key) => Some(Self::new(key, Some(&text))),
            _ if text.starts_with('-') => Some(Self::of_word(&text)),
            Segment::Index(index) => {
                let name = holder[index.checked_sub(1)?].as_str()?;
                (name.starts_with('-') && !name.contains('=')).then(|| Self::new(name, Some(&text)))
            }
            Segment::Element { .. } => None,
        }
    }
}

/// Each flag with the line of its value.
#[derive(Default)]
pub(super) struct WrittenFlags(Vec<(NamedValue, Location)>);

impl WrittenFlags {
    pub(super) fn of_edit(edit: &Document) -> Self {
        Self::of_entries(FLAG_LISTS.iter().flat_map(|list| edit.elements_of(list)))
    }

    fn of_entries(entries: impl IntoIterator<Item = Document>) -> Self {
        let mut flags = Vec::new();
        for entry in entries {
            match (entry.text(&["name"]), entry.get("value")) {
                (Some(name), Some(values)) => {
                    let values = one_or_many(values);
                    flags.extend(values.iter().map(|value| (NamedValue::new(name, value.text(&[])), value.location())));
                }
                (name, _) => {
                    flags.extend(name.or(entry.text(&[])).map(|it| (NamedValue::of_word(it), entry.location())))
                }
            }
        }
        Self(flags)
    }

    pub(super) fn of_patch(patch: &Document) -> Self {
        let (root, mut flags) = (patch.value().unwrap_or_default(), Vec::new());
        for_each_scalar(&root, &mut |path, word| {
            if is_in_command_line(path) {
                flags.extend(NamedValue::at(path, word, &root).map(|flag| (flag, patch.location_of(path))));
            }
        });
        Self(flags)
    }

    /// The only flag that is about a changed word. `after` is the edited resource.
    pub(super) fn line_for(&self, change: &Change<'_>, after: &Value) -> Option<Location> {
        let text = scalar_text(change.new.or(change.old)?)?;
        let only = |fits: &dyn Fn(&NamedValue) -> bool| {
            let mut fitting = self.0.iter().filter(|(flag, _)| fits(flag));
            fitting.next().filter(|_| fitting.next().is_none()).map(|(_, line)| line.clone())
        };
        let changed = match change.new {
            Some(new) => NamedValue::at(change.path, new, after),
            None => text.starts_with('-').then(|| NamedValue::of_word(&text)),
        };
        let has_name = |flag: &NamedValue| changed.as_ref().is_some_and(|changed| changed.name == flag.name);
        // A comma list has gained an item, or a variable or a script has gained a flag.
        let is_new_in_text = |flag: &NamedValue| {
            let was_there = |value: &str| change.old.and_then(Value::as_str).is_some_and(|old| old.contains(value));
            flag.value.as_ref().is_some_and(|value| text.contains(value) && !was_there(value))
        };
        only(&|flag| Some(flag) == changed.as_ref())
            .or_else(|| only(&has_name))
            .or_else(|| only(&|flag| is_new_in_text(flag) && (has_name(flag) || text.contains(&flag.name))))
            .or_else(|| only(&|_| true))
    }
}

/// `set: [--v=1]` takes over a `--v=1` that is there already.
pub(super) fn add_restated(writes: &mut Writes, edit: &Document, after: &Value) {
    let set = WrittenFlags::of_entries(edit.elements_of("set"));
    for_each_scalar(after, &mut |path, word| {
        let Some(flag) = NamedValue::at(path, word, after) else { return };
        let line = set.0.iter().rfind(|(written, _)| *written == flag).filter(|_| is_in_reach(edit, path, after));
        if let Some((_, line)) = line {
            writes.below(path).own = Some(Write::at(line.clone()));
        }
    });
}

fn is_in_command_line(path: &FieldPath) -> bool {
    matches!(&path.0[..], [.., Segment::Key(list), Segment::Index(_)] if COMMAND_LINES.contains(&list.as_str()))
}

/// Whether a scalar is among the flags that an edit is for.
fn is_in_reach(edit: &Document, path: &FieldPath, root: &Value) -> bool {
    let has_key =
        |fits: &dyn Fn(&str) -> bool| path.0.iter().any(|step| matches!(step, Segment::Key(key) if fits(key)));
    if let Some(pointer) = edit.text(&["path"]) {
        let steps = pointer_steps(pointer);
        let named = path.by_identity(root);
        let is_step = |(index, step): (usize, &String)| match (&path.0[index], &named.0[index]) {
            (Segment::Key(key), _) => key == step,
            (_, Segment::Element { key, value }) if *step == format!("[{key}={value}]") => true,
            (entry, _) => step == "*" || step.parse().is_ok_and(|index| *entry == Segment::Index(index)),
        };
        return steps.len() < path.0.len() && steps.iter().enumerate().all(is_step);
    }
    if let Some(component) = edit.text(&["component"]) {
        let component = component.replace('-', "").to_lowercase();
        return has_key(&|key| key.to_lowercase().ends_with("extraargs"))
            && has_key(&|key| {
                component.ends_with(key.to_lowercase().trim_end_matches("extraargs")) && key != "extraArgs"
            });
    }
    let [container @ .., _, _] = &path.0[..] else { return false };
    let is_its_container = match edit.text(&["container"]) {
        None | Some("*") => has_key(&|key| key == "containers"),
        Some(name) => FieldPath(container.to_vec()).find(root).is_some_and(|container| container["name"] == name),
    };
    is_in_command_line(path) && is_its_container && edit.get("env").is_none()
}
