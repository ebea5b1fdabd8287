//! Two versions of a file as a diff may show them: of a Secret, only what is known to be public.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use serde_json::Value;

use super::{has_public_keys, is_public, is_secret};
use crate::diagnostics::{Finding, Lines};
use crate::krm::{Document, Identity, Input};
use crate::value::{FieldPath, Segment};
use crate::yaml::{Node, Redaction, Verdict, WITHHELD, WITHHELD_COMMENT};

/// They differ, so that a diff still shows which keys changed.
const CHANGED_MARKS: [&str; 2] = ["(withheld, old)", "(withheld, new)"];

/// A resource of one version.
struct Item {
    document: Document,
    identity: Identity,
    is_secret: bool,
    /// The place of the same resource in the other version.
    partner: Option<usize>,
}

/// Whether either version may have a Secret. It parses nothing.
pub(crate) fn may_be_among(old: &Input, new: &str) -> bool {
    has_word(new, "Secret") || items_of(old).any(|item| item.is_secret)
}

/// The old and the new text, or nothing if neither has a Secret.
pub(crate) fn masked_texts(old: &Input, new: &str) -> Result<Option<[String; 2]>, Finding> {
    if !may_be_among(old, new) {
        return Ok(None);
    }
    let new = Input::parse(old.name(), new.to_owned(), Lines::OWN)?;
    let [mut old_items, mut new_items] = [old, &new].map(|input| items_of(input).collect::<Vec<_>>());
    pair(&mut old_items, &mut new_items);

    let mut shared = HashSet::new();
    let mut redactions = [old, &new].map(|input| Redaction::of(input.source()));
    let sides = [(&old_items, &new_items), (&new_items, &old_items)];
    for ((redaction, (items, others)), changed_mark) in redactions.iter_mut().zip(sides).zip(CHANGED_MARKS) {
        for (item, partner) in secrets_among(items, others) {
            let value_of = |item: &Item| item.document.value().unwrap_or_default();
            let (own, other) = (value_of(item), partner.map(value_of).unwrap_or_default());
            redaction.veil(item.document.node(), &|path, node| judge(path, node, [&own, &other], changed_mark));
            if item.document.node().may_share_values() {
                collect_secret_scalars(&own, &FieldPath::default(), &mut shared);
            }
        }
    }
    if !shared.is_empty() {
        redactions.iter_mut().for_each(|redaction| redaction.mark_scalars(|value| shared.contains(value)));
    }
    // The comments above a Secret may stay in the file when the Secret goes.
    let is_one_gone = old_items.iter().any(|item| item.is_secret && item.partner.is_none());
    let comments: HashSet<_> = redactions[0].comments().filter(|_| is_one_gone).collect();
    Ok(Some(redactions.map(|redaction| without_comments(redaction.into_text(), &comments))))
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|character: char| !character.is_ascii_alphanumeric()).any(|found| found == word)
}

fn items_of(input: &Input) -> impl Iterator<Item = Item> {
    input.documents().flat_map(|root| {
        // The API server leaves out the kind of a typed list's items.
        let holds_secrets = root.text(&["kind"]) == Some("SecretList");
        root.flatten().into_iter().map(move |document| {
            let identity = Identity::of_document(&document);
            Item { is_secret: holds_secrets || is_secret(&identity), document, identity, partner: None }
        })
    })
}

/// A patch may have changed any part of an identity, so each round asks for less of it.
fn pair(old: &mut [Item], new: &mut [Item]) {
    pair_by(old, new, Identity::clone);
    pair_by(old, new, |identity| (identity.kind.clone(), identity.name.clone()));
    if unpaired(old).count() == unpaired(new).count() {
        pair_by(old, new, |_| ());
    }
}

fn pair_by<K: Eq + Hash>(old: &mut [Item], new: &mut [Item], key: impl Fn(&Identity) -> K) {
    let mut waiting: HashMap<K, Vec<usize>> = HashMap::new();
    for (place, item) in new.iter().enumerate().rev().filter(|(_, item)| item.partner.is_none()) {
        waiting.entry(key(&item.identity)).or_default().push(place);
    }
    for (place, item) in old.iter_mut().enumerate().filter(|(_, item)| item.partner.is_none()) {
        item.partner = waiting.get_mut(&key(&item.identity)).and_then(Vec::pop);
        if let Some(partner) = item.partner {
            new[partner].partner = Some(place);
        }
    }
}

fn unpaired(items: &[Item]) -> impl Iterator<Item = &Item> {
    items.iter().filter(|item| item.partner.is_none())
}

/// Those that are a Secret in either version, or may be, each with its partner.
fn secrets_among<'a>(items: &'a [Item], others: &'a [Item]) -> impl Iterator<Item = (&'a Item, Option<&'a Item>)> {
    let is_one_untraced = unpaired(others).any(|other| other.is_secret);
    let with_partners = items.iter().map(|item| (item, item.partner.map(|place| &others[place])));
    with_partners
        .filter(move |(item, partner)| item.is_secret || partner.map_or(is_one_untraced, |other| other.is_secret))
}

fn judge(path: &FieldPath, node: Node<'_>, [own, other]: [&Value; 2], changed_mark: &'static str) -> Verdict {
    if is_public(path) || node.is_null() {
        Verdict::Show
    } else if node.is_map() && has_public_keys(&path.0) {
        Verdict::Enter
    } else {
        Verdict::Mark(if path.find(own) == path.find(other) { WITHHELD } else { changed_mark })
    }
}

fn collect_secret_scalars(value: &Value, path: &FieldPath, found: &mut HashSet<Value>) {
    match value {
        _ if is_public(path) => {}
        Value::Null => {}
        Value::Object(map) => {
            map.iter().for_each(|(key, child)| collect_secret_scalars(child, &path.join(Segment::key(key)), found));
        }
        Value::Array(elements) => elements.iter().for_each(|element| collect_secret_scalars(element, path, found)),
        scalar => drop(found.insert(scalar.clone())),
    }
}

fn without_comments(text: String, comments: &HashSet<&str>) -> String {
    if comments.is_empty() {
        return text;
    }
    let masked = text.split_inclusive('\n').map(|line| {
        let content = line.trim_start_matches([' ', '\t', '\u{feff}']).trim_end_matches(['\n', '\r']);
        if comments.contains(content) { line.replacen(content, WITHHELD_COMMENT, 1) } else { line.to_owned() }
    });
    masked.collect()
}
