//! What an edit's author said of each place in a resource.

use serde_json::Value;

use super::guards::join;
use super::intent::{FlagMention, Intent, Reliance, WrittenPatch};
use super::program::KeyPath;
use crate::patch::json::{EVERY_ELEMENT, selector};
use crate::patch::strategic::PATCH_DIRECTIVE;
use crate::schema::{COMMAND_LINE, KeyedBy, ListRule, Schema};
use crate::value::scalar_text;

/// The directives that name a list after a slash. Their results depend on all of that list.
const LIST_DIRECTIVES: [&str; 2] = ["$setElementOrder/", "$deleteFromPrimitiveList/"];

#[derive(Clone, Copy)]
enum Part<'a> {
    /// A part of a strategic or merge patch.
    Merged(&'a Value),
    /// The steps that are left to a place that the edit read.
    Read(&'a [String], Option<&'a [FlagMention]>),
    /// The patch of a container, at each of the two lists into which its flags merge.
    MergedFlags(&'a Value),
}

/// The parts of an intent that speak of one place. It is walked in step with the value.
#[derive(Clone)]
pub(super) struct Stated<'a> {
    pub(super) intent: &'a Intent,
    parts: Vec<Part<'a>>,
}

impl<'a> Stated<'a> {
    pub(super) fn of(intent: &'a Intent, relies_on: &'a [Reliance]) -> Self {
        let mut parts: Vec<_> = relies_on.iter().map(|read| Part::Read(&read.steps, read.flags.as_deref())).collect();
        if let WrittenPatch::Fields(fields) = &intent.patch {
            parts.push(Part::Merged(fields));
        }
        Self { intent, parts }
    }

    /// One part of a strategic or merge patch.
    pub(super) fn merged(intent: &'a Intent, part: &'a Value) -> Self {
        Self { intent, parts: vec![Part::Merged(part)] }
    }

    fn patches(&self) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(|part| if let Part::Merged(patch) = part { Some(*patch) } else { None })
    }

    pub(super) fn field(&self, key: &str) -> Self {
        let mut field = self.step(|map| map.get(key).into_iter().collect(), |step| step == key);
        for patch in self.patches() {
            if LIST_DIRECTIVES.iter().any(|directive| patch.get(format!("{directive}{key}")).is_some()) {
                field.parts.push(Part::Read(&[], None));
            }
            if COMMAND_LINE.contains(&key) && self.merges_flags(patch) {
                field.parts.push(Part::MergedFlags(patch));
            }
        }
        field
    }

    pub(super) fn merges_flags(&self, container: &Value) -> bool {
        COMMAND_LINE.iter().any(|name| Stated::merged(self.intent, &container[name]).merges_entries(name))
    }

    /// Whether a patch merges into this list, which is called `name` and has no merge key.
    pub(super) fn merges_entries(&self, name: &str) -> bool {
        self.patches().filter_map(Value::as_array).any(|entries| {
            let has_directive = entries.iter().any(|entry| is_bare_directive(entry, "merge"));
            has_directive || self.intent.merges_list(name) && !self.intent.replaces_list(name)
        })
    }

    /// `key` is the field that tells this list's elements apart.
    pub(super) fn element(&self, index: usize, length: usize, element: &Value, key: &str) -> Self {
        let is_meant = |listed: &&Value| {
            listed["name"] == EVERY_ELEMENT || scalar_text(&listed[key]) == scalar_text(&element[key])
        };
        let selects = |step: &str| {
            selector(step).is_some_and(|(key, value)| scalar_text(&element[key]).is_some_and(|text| text == value))
        };
        let is_index = |step: &str| step == index.to_string() || step == format!("-{}", length - index);
        self.step(
            |list| list.as_array().into_iter().flatten().filter(is_meant).collect(),
            |step| step == EVERY_ELEMENT || is_index(step) || selects(step),
        )
    }

    fn step(&self, children: impl Fn(&'a Value) -> Vec<&'a Value>, leads_here: impl Fn(&str) -> bool) -> Self {
        let mut parts = Vec::new();
        for part in &self.parts {
            match *part {
                Part::Merged(value) => parts.extend(children(value).into_iter().map(Part::Merged)),
                Part::Read([step, rest @ ..], flags) if leads_here(step) => parts.push(Part::Read(rest, flags)),
                Part::Read(..) | Part::MergedFlags(_) => {}
            }
        }
        Self { intent: self.intent, parts }
    }

    pub(super) fn is_silent(&self) -> bool {
        self.parts.is_empty()
    }

    /// Whether the field called `name` gets `new` whatever the base has there.
    pub(super) fn sets(&self, name: &str, new: &Value, schema: Schema<'_>) -> bool {
        self.patches().any(|written| match written {
            // After a delete, what is there was added again.
            Value::Object(fields) => fields.get(PATCH_DIRECTIVE).is_some_and(|directive| directive != "merge"),
            Value::Array(elements) => {
                let is_replaced = match schema.list_rule() {
                    _ if self.intent.has_option("type", "merge") => true,
                    ListRule::Atomic => elements.is_empty() || self.intent.replaces_list(name),
                    ListRule::Keyed(keys) => elements.is_empty() && keys.keyed_by != KeyedBy::Kubernetes,
                    ListRule::Set => false,
                };
                elements.iter().any(|it| is_bare_directive(it, "replace"))
                    || (written == new && is_replaced && !self.is_read())
            }
            // In a string field, `1.10` and `yes` have become strings with those spellings.
            Value::Number(_) | Value::Bool(_) => scalar_text(new).is_some(),
            _ => scalar_text(written).is_some_and(|text| Some(text) == scalar_text(new)),
        })
    }

    pub(super) fn removes(&self) -> bool {
        self.patches().any(|written| written.is_null() || written[PATCH_DIRECTIVE] == "delete")
    }

    /// The keys of a map that the edit names.
    pub(super) fn keys(&self) -> Vec<&'a str> {
        let mut keys = Vec::new();
        for part in &self.parts {
            match *part {
                Part::Merged(patch @ Value::Object(fields)) => {
                    let list_of = |key: &'a str| LIST_DIRECTIVES.iter().find_map(|it| key.strip_prefix(it));
                    keys.extend(fields.keys().map(|key| list_of(key).unwrap_or(key)));
                    keys.extend(COMMAND_LINE.iter().filter(|_| self.merges_flags(patch)));
                }
                Part::Read([key, ..], _) => keys.push(key),
                _ => {}
            }
        }
        keys.retain(|key| !key.starts_with('$'));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The names of the elements that a patch lists.
    pub(super) fn listed(&self, key: &str) -> Vec<&'a Value> {
        let elements = self.patches().filter_map(Value::as_array).flatten();
        elements.filter_map(|element| element.get(key)).filter(|name| *name != EVERY_ELEMENT).collect()
    }

    /// Whether the edit finds elements of this list by anything but their `key`, so that every element matters.
    pub(super) fn depends_on_every_element(&self, key: &str) -> bool {
        self.parts.iter().any(|part| match *part {
            Part::Merged(list) => list.as_array().into_iter().flatten().any(|it| it["name"] == EVERY_ELEMENT),
            Part::Read([step, ..], _) => selector(step).is_none_or(|(own_key, _)| own_key != key),
            _ => false,
        })
    }

    pub(super) fn retains_keys(&self) -> bool {
        self.patches().any(|patch| patch.get("$retainKeys").is_some())
    }

    /// Whether the result depends on the old value of this very place.
    pub(super) fn is_read(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Read([], _) | Part::MergedFlags(_)))
    }

    /// The flags that matter in this command line, if its other flags do not.
    pub(super) fn flags(&self) -> Option<Vec<FlagMention>> {
        let mut mentions = Vec::new();
        for part in &self.parts {
            match *part {
                Part::Read(_, flags) => mentions.extend_from_slice(flags?),
                Part::MergedFlags(container) => {
                    let words = COMMAND_LINE.iter().filter_map(|name| container[name].as_array()).flatten();
                    for word in words.filter(|word| !word.is_object()) {
                        mentions.push(FlagMention { word: word.as_str()?.to_owned(), is_set: true });
                    }
                }
                Part::Merged(_) => {}
            }
        }
        (!mentions.is_empty()).then_some(mentions)
    }
}

/// Whether an element is just `$patch: WORD`, and so speaks for its list.
fn is_bare_directive(element: &Value, word: &str) -> bool {
    element[PATCH_DIRECTIVE] == word && element.as_object().is_some_and(|fields| fields.len() == 1)
}

/// A place in a resource, with all that is known of it.
#[derive(Clone)]
pub(super) struct PatchPlace<'a> {
    /// The JSON Pointer by which the operations reach it.
    pub(super) path: String,
    /// The name of its field. It is empty for an element.
    pub(super) name: String,
    /// `None` if replacements cannot or may not reach it.
    pub(super) key_path: Option<KeyPath>,
    pub(super) stated: Stated<'a>,
    pub(super) schema: Schema<'a>,
}

impl PatchPlace<'_> {
    pub(super) fn field(&self, key: &str) -> Self {
        Self {
            path: join(&self.path, key),
            name: key.to_owned(),
            key_path: self.key_path.as_ref().and_then(|path| path.field(key)),
            stated: self.stated.field(key),
            schema: self.schema.field(key),
        }
    }

    pub(super) fn is_set_to(&self, new: &Value) -> bool {
        self.stated.sets(&self.name, new, self.schema)
    }
}
