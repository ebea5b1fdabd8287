//! A JSON Patch, and the replacements around it by which it reaches elements by key.
//!
//! A JSON Patch knows only indexes. A replacement finds an element by its key, but can only copy. So an element is
//! copied to a scratch field of its resource, edited there, and copied back.

use serde_json::{Value, json};

use super::guards::{REMEDY, add, copy, remove};
use super::patterns::{SCRATCH, SENTINEL, name_pattern};
use super::repeats::MarkPath;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Addressing {
    /// Variables, volumes and flags are found by their names.
    ByKey,
    /// Every element is found by its index, behind a test of its name. That takes no replacement.
    ByIndex,
}

/// One built-in transformer's work on one resource, with a sentence for its reader if it needs one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StockStep {
    Operations(&'static str, Vec<Value>),
    Copies(&'static str, Vec<FieldCopy>),
    Marks(Vec<MarkPath>),
    /// A strategic patch, without the resource's identity.
    Merge(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DerivedPatch {
    pub(crate) steps: Vec<StockStep>,
    /// The values that the steps set or test for.
    pub(crate) quoted: Vec<Value>,
}

impl DerivedPatch {
    pub(crate) fn has_replacements(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, StockStep::Copies(..)))
    }
}

/// A replacement within one resource.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldCopy {
    pub(crate) from: String,
    /// Without a place to go to, it only requires that the field is there.
    pub(crate) to: Option<String>,
    pub(crate) creates: bool,
}

impl FieldCopy {
    fn new(from: String, to: String) -> Self {
        Self { from, to: Some(to), creates: false }
    }

    fn creating(from: String, to: String) -> Self {
        Self { creates: true, ..Self::new(from, to) }
    }

    fn requiring(from: String) -> Self {
        Self { from, to: None, creates: false }
    }
}

/// The way to a place by keys alone, in kustomize's two spellings. Each starts with a dot, unless it is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct KeyPath {
    /// In a source, `[name=app]` is exact.
    source: String,
    /// In a target, it is a regular expression for the value as YAML writes it.
    target: String,
}

impl KeyPath {
    pub(super) fn field(&self, key: &str) -> Option<Self> {
        let is_plain = key.starts_with(char::is_alphabetic) && key.chars().all(|it| it.is_alphanumeric() || it == '-');
        is_plain.then(|| Self { source: format!("{}.{key}", self.source), target: format!("{}.{key}", self.target) })
    }

    pub(super) fn element(&self, key: &str, name: &Value) -> Option<Self> {
        let (pattern, name) = (name_pattern(name)?, name.as_str()?);
        self.field(key)?;
        let source = format!("{}.[{key}={name}]", self.source);
        Some(Self { source, target: format!("{}.[{key}=^{pattern}$]", self.target) })
    }
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Program {
    pub(super) operations: Vec<Value>,
    /// Each element that is taken out, with its field in the scratch map.
    taken: Vec<(KeyPath, String)>,
    made_lists: Vec<FieldCopy>,
    /// What is looked for in copies of lists, before anything is written back.
    required_words: Vec<FieldCopy>,
    searches: Vec<(String, String)>,
    written_words: Vec<FieldCopy>,
    quoted_words: Vec<Value>,
    scratch_fields: usize,
}

impl Program {
    pub(super) fn has_replacements(&self) -> bool {
        self.scratch_fields > 0 || !self.made_lists.is_empty()
    }

    pub(super) fn taken_count(&self) -> usize {
        self.taken.len()
    }

    fn new_field(&mut self, noun: &str) -> String {
        self.scratch_fields += 1;
        format!("{noun}-{}", self.scratch_fields)
    }

    /// Returns the pointer at which the operations find the element.
    pub(super) fn take_out(&mut self, element: &KeyPath) -> String {
        let known = self.taken.iter().find(|(taken, _)| taken == element).map(|(_, field)| field.clone());
        let field = known.unwrap_or_else(|| {
            let field = self.new_field("element");
            self.taken.push((element.clone(), field.clone()));
            field
        });
        format!("/{SCRATCH}/{field}")
    }

    pub(super) fn is_taken_out(pointer: &str) -> bool {
        pointer.split('/').nth(1) == Some(SCRATCH)
    }

    /// Makes the list at `pointer` if the base has none. A replacement appends a placeholder, which is removed again.
    pub(super) fn make_list(&mut self, pointer: &str, key: &str) {
        let list = pointer.trim_start_matches('/').replace('/', ".");
        self.made_lists.push(FieldCopy::creating("kind".to_owned(), format!("{list}.[{key}={REMEDY}].{key}")));
        self.operations.push(remove(&format!("{pointer}/-1")));
    }

    /// Fails the build if one of the patterns matches the YAML text of the list, less its first `skipped` elements.
    /// Returns the field that holds that copy of the list.
    pub(super) fn forbid(&mut self, list: &str, skipped: usize, patterns: &[String]) -> String {
        let field = self.new_field("list");
        let holder = format!("/{SCRATCH}/{field}");
        self.operations.extend([add(&holder, &json!([SENTINEL])), copy(list, &format!("{holder}/0"))]);
        self.operations.extend((0..skipped).map(|_| remove(&format!("{holder}/0/0"))));
        self.searches.push((field.clone(), patterns.join("|")));
        field
    }

    /// Fails the build unless the copy that `forbid` made has this word.
    pub(super) fn require_word(&mut self, copy: &str, word: &str) {
        self.required_words.push(FieldCopy::requiring(format!("{SCRATCH}.{copy}.0.[={word}]")));
        self.quoted_words.push(word.into());
    }

    /// Writes `word` over the element of the list that `pattern` matches.
    pub(super) fn write_word(&mut self, list: &KeyPath, pattern: &str, word: &str) {
        let field = self.new_field("word");
        self.operations.push(add(&format!("/{SCRATCH}/{field}"), &word.into()));
        let target = format!("{}.[={pattern}|{REMEDY}]", &list.target[1..]);
        self.written_words.push(FieldCopy::new(format!("{SCRATCH}.{field}"), target));
        // kustomize 4 is silent if a target matches nothing.
        self.written_words.push(FieldCopy::requiring(format!("{}.[={word}]", &list.source[1..])));
    }

    pub(super) fn finish(self) -> DerivedPatch {
        let mut quoted = quoted_by(&self.operations);
        quoted.extend(self.quoted_words.iter().cloned());
        let scratch = format!("/{SCRATCH}");
        let (opening, closing) = (self.opening(), self.closing());
        let mut operations = self.operations;
        if self.scratch_fields > 0 && self.taken.is_empty() {
            operations.insert(0, add(&scratch, &json!({})));
        }
        // A copy that a pattern matched has become a word, to which nothing can be added.
        let is_unmatched = |(field, _): &(String, String)| add(&format!("{scratch}/{field}/0/-"), &SENTINEL.into());
        let mut verdicts: Vec<_> = self.searches.iter().map(is_unmatched).collect();
        verdicts.extend((self.scratch_fields > 0).then(|| remove(&scratch)));

        let closes = if self.searches.is_empty() { WRITES_BACK } else { SEARCHES_AND_WRITES_BACK };
        let judges = if self.searches.is_empty() { "Drops the scratch field." } else { JUDGES_SEARCHES };
        let mut steps = vec![
            StockStep::Copies("Finds the elements that change by their keys.", opening),
            StockStep::Operations("", operations),
            StockStep::Copies(closes, closing),
            StockStep::Operations(judges, verdicts),
        ];
        steps.retain(|step| !step.is_empty());
        DerivedPatch { steps, quoted }
    }

    /// The elements are taken from a copy of the resource, so that the error for a missing one has the remedy in its path.
    fn opening(&self) -> Vec<FieldCopy> {
        let whole = (!self.taken.is_empty()).then(|| FieldCopy::creating(".".to_owned(), format!("{SCRATCH}.base")));
        let take = |(element, field): &(KeyPath, String)| {
            FieldCopy::creating(format!("{SCRATCH}.base{}", element.source), format!("{SCRATCH}.{field}"))
        };
        whole.into_iter().chain(self.taken.iter().map(take)).chain(self.made_lists.iter().cloned()).collect()
    }

    fn closing(&self) -> Vec<FieldCopy> {
        let search = |(field, pattern): &(String, String)| {
            let copy = format!("{SCRATCH}.{field}");
            FieldCopy::new(format!("{copy}.1"), format!("{copy}.[=(?m){pattern}|^{SENTINEL}$]"))
        };
        let put_back = |(element, field): &(KeyPath, String)| {
            FieldCopy::new(format!("{SCRATCH}.{field}"), element.target[1..].to_owned())
        };
        let mut copies = self.required_words.clone();
        copies.extend(self.searches.iter().map(search));
        copies.extend(self.taken.iter().map(put_back));
        copies.extend(self.written_words.iter().cloned());
        copies
    }
}

const WRITES_BACK: &str = "Writes the changes back by key.";
const SEARCHES_AND_WRITES_BACK: &str =
    "Searches the base's lists for what would change the result, and writes back by key.";
const JUDGES_SEARCHES: &str =
    "Guard: the base has not gained or repeated a name that the entry edits, or a word that is no flag.";

impl StockStep {
    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Operations(_, operations) => operations.is_empty(),
            Self::Copies(_, copies) => copies.is_empty(),
            Self::Marks(marks) => marks.is_empty(),
            Self::Merge(fields) => fields.as_object().is_some_and(serde_json::Map::is_empty),
        }
    }
}

/// The values that the operations set or test for, but for the names of elements, which are as public as a resource's.
pub(crate) fn quoted_by(operations: &[Value]) -> Vec<Value> {
    let names_an_element = |operation: &Value| {
        let element = operation["path"].as_str().and_then(|path| path.strip_suffix("/name")?.rsplit_once('/'));
        operation["op"] == "test" && element.is_some_and(|(_, index)| index.parse::<isize>().is_ok())
    };
    let values = operations.iter().filter(|it| !names_an_element(it)).filter_map(|it| it.get("value"));
    values.filter(|value| **value != SENTINEL && **value != json!([SENTINEL])).cloned().collect()
}
