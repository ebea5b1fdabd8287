//! What holds for any input, for the property tests and the fuzzer to check.

use std::ops::Range;

use serde_json::{Value, json};

use super::load::{json_stream, load_by_events};
use super::pieces::load_in_pieces;
use super::write::Rewritten;
use super::{Dialect, Edit, Node, NodeId, Source, shortcut};

/// Strings that a careless writer would turn into something else.
pub(crate) const AWKWARD_STRINGS: &[&str] = include!("../../tests/fixtures/awkward-strings.rs");

/// Spans nest, values are consistent, and neither the shortcut nor parsing in pieces changes anything.
pub(crate) fn load(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    shortcut_agrees(&text);
    let whole = Source::parse(text.to_string());
    if let Some(joined) = load_in_pieces(&text, 1, super::load::load) {
        assert_eq!(Some(&joined), whole.as_ref().ok().map(|source| &source.tree), "{text:?}");
    }
    for root in whole.iter().flat_map(Source::documents) {
        check_spans(root, 0..text.len());
        for dialect in [Dialect::Kubectl, Dialect::Kustomize] {
            assert!(root.to_value(dialect).ok().is_none_or(|value| root.equals(&value, dialect)), "{text:?}");
        }
    }
}

/// Returns whether the shortcut took the text.
pub(super) fn shortcut_agrees(text: &str) -> bool {
    let Some(short) = shortcut::load(text) else { return false };
    assert_eq!(Ok((short.tree, short.lines)), load_by_events(text).map(|full| (full.tree, full.lines)), "{text:?}");
    true
}

fn check_spans(node: Node<'_>, within: Range<usize>) {
    let (text, span) = (node.source.text(), node.span());
    assert!(
        within.start <= span.start && span.end <= within.end && text.get(span.clone()).is_some(),
        "{node:?} in {text:?}"
    );
    let mut from = span.start;
    for child in node.children().filter(|child| !child.id().is_behind_alias()) {
        check_spans(child, from..span.end);
        from = child.span().end;
    }
}

/// An edited text reads back as wanted. The first bytes choose the edits, and the rest is the text.
pub(crate) fn write(data: &[u8]) {
    let (choices, text) = data.split_at(data.len().min(24));
    if let Ok(source) = Source::parse(String::from_utf8_lossy(text).into_owned()) {
        edit_at_random(&source, &mut Choices(choices));
    }
}

/// Decisions drawn from bytes. Once these run out, it is always the first option.
pub(crate) struct Choices<'a>(pub(crate) &'a [u8]);

impl Choices<'_> {
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.split_off_first().map_or(0, |&byte| usize::from(byte) % bound.max(1))
    }

    pub(crate) fn pick<'s>(&mut self, options: &[&'s str]) -> &'s str {
        options.get(self.below(options.len())).copied().unwrap_or_default()
    }

    fn value(&mut self) -> Value {
        match self.below(10) {
            0 => json!("new"),
            1 => [json!(null), json!(true), json!(-7), json!(1.5e-9), json!([]), json!({})][self.below(6)].clone(),
            2 => (0..=self.below(3)).map(|_| self.value()).collect(),
            3 => (0..=self.below(3)).map(|_| (self.pick(AWKWARD_STRINGS), self.value())).collect(),
            _ => json!(self.pick(AWKWARD_STRINGS)),
        }
    }

    /// Adds, removes, moves or replaces something at some depth.
    pub(super) fn change(&mut self, value: &mut Value) {
        match (self.below(12), value) {
            (0, Value::Array(list)) => list.insert(self.below(list.len() + 1), self.value()),
            (0, Value::Object(map)) => _ = map.insert(self.pick(AWKWARD_STRINGS).to_owned(), self.value()),
            (action @ (1 | 2), Value::Array(list)) if !list.is_empty() => {
                let element = list.remove(self.below(list.len()));
                if action == 2 {
                    list.insert(self.below(list.len() + 1), element);
                }
            }
            (1, Value::Object(map)) => {
                let key = map.keys().nth(self.below(map.len())).cloned();
                map.shift_remove(&key.unwrap_or_default());
            }
            (4.., Value::Array(list)) if !list.is_empty() => {
                let place = self.below(list.len());
                list.get_mut(place).into_iter().for_each(|element| self.change(element));
            }
            (2 | 4.., Value::Object(map)) if !map.is_empty() => {
                // Late keys, such as `spec`, tend to hold the most.
                let place = self.below(map.len()).max(self.below(map.len()));
                map.values_mut().nth(place).into_iter().for_each(|value| self.change(value));
            }
            (_, value) => *value = self.value(),
        }
    }

    /// What becomes of a resource: `None` if it goes.
    fn fate(&mut self, mut value: Value) -> Option<Value> {
        let changes = [1, 1, 2, 3, 5, 0, 0].get(self.below(8))?;
        (0..*changes).for_each(|_| self.change(&mut value));
        Some(if value.is_null() { json!({}) } else { value })
    }
}

/// What `edit_at_random` wrote, and the documents that it stands for.
#[cfg_attr(not(test), expect(dead_code, reason = "only the property tests look further"))]
pub(super) struct RandomEdit {
    pub(super) written: Rewritten,
    pub(super) wanted: Vec<Value>,
}

/// Edits each document, or the `items` of those that have some, and checks the result. `None` if a key is repeated or
/// a node has no value.
pub(super) fn edit_at_random(source: &Source, choices: &mut Choices<'_>) -> Option<RandomEdit> {
    let dialect = if choices.below(2) == 0 { Dialect::Kubectl } else { Dialect::Kustomize };
    let results = choices.value();
    let mut fates: Vec<(NodeId, Option<Value>)> = Vec::new();
    let (mut edits, mut wanted, mut untouched) = (Vec::new(), Vec::new(), Vec::new());
    for root in source.documents() {
        root.refuse_duplicate_names(dialect).ok()?;
        let mut value = root.to_value(dialect).ok()?;
        let mut decide = |node: Node<'_>, choices: &mut Choices<'_>| {
            let old = node.to_value(dialect).ok()?;
            let fate = choices.fate(old.clone());
            if fate.as_ref() == Some(&old) && node.aliases().next().is_none() && !node.lacks_final_break() {
                untouched.push(source.bytes().slice(node.span()));
            }
            fates.push((node.id(), fate.clone()));
            fate
        };
        let is_own_list = |items: &Node<'_>| items.kind().is_list() && !root.merges();
        let Some(items) = root.get("items").filter(is_own_list) else {
            wanted.extend(decide(root, choices));
            continue;
        };
        value["items"] = items.elements().filter_map(|item| decide(item, choices)).collect();
        if choices.below(2) == 1 {
            value["results"] = results.clone();
            edits.push((root.id(), Edit::SetEntry { key: "results", value: &results }));
        }
        wanted.push(value);
    }
    edits.extend(fates.iter().map(|(id, fate)| (*id, fate.as_ref().map_or(Edit::Remove, Edit::Replace))));

    let before = source.text();
    // A resource stays a map, and only objects can follow each other without `---`.
    if json_stream::objects(before).is_some() && !wanted.iter().all(Value::is_object) {
        return None;
    }
    let outcome = source.rewrite(&edits, dialect);
    let is_too_deep = outcome.as_ref().is_err_and(|error| error.message.to_string().contains("nesting limit"));
    assert!(outcome.is_ok() || is_too_deep, "{outcome:?} from {before:?} to {}", json!(wanted));
    let written = outcome.ok()?;
    let after = &written.text;
    let reread =
        Source::parse(after.clone()).and_then(|new| new.documents().map(|root| root.to_value(dialect)).collect());
    assert_eq!(reread.as_ref(), Ok(&wanted), "{before:?} became {after:?}");
    // A block scalar at the very end of a text may need quotes once something follows it.
    let may_be_requoted = source.documents().last().is_some_and(|root| root.last_leaf().lacks_final_break());
    assert!(may_be_requoted || untouched.iter().all(|text| after.contains(text)), "{before:?} became {after:?}");
    Some(RandomEdit { written, wanted })
}
