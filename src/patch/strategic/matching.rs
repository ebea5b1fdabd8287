//! Which of a keyed list's elements a patch's element means.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::directives;
use super::directives::deletes_itself;
use crate::schema::{ListKeys, Matching, Schema};
use crate::value::{Segment, nested_field, scalar_text};

/// The values of an element's keys as text, so that `80` finds `"80"` where no schema settles the type.
type KeyTexts = Vec<Option<String>>;

/// Finds the slots of the base's elements by their merge keys.
pub(super) struct Matcher<'a> {
    keys: &'a ListKeys<'a>,
    element_schema: Schema<'a>,
    slots: HashMap<KeyTexts, Vec<usize>>,
    /// The slots by their first key, and ports by name, for the elements that match in part.
    by_first_key: HashMap<String, Vec<usize>>,
    by_port_name: HashMap<String, Vec<usize>>,
    /// The protocol of each of the base's named ports.
    protocols: HashMap<String, Option<String>>,
    /// The slots that some element of the patch matches in full, or has taken. No other may match them in part.
    claimed: HashSet<usize>,
    /// The first keys that several elements of the patch have, which therefore single out no element.
    shared_first_keys: HashSet<String>,
    /// Whether having no key is one more identity, as for the one container of a Knative Service.
    allows_nameless: bool,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(base: &[Value], patch: &[Value], keys: &'a ListKeys<'a>, element_schema: Schema<'a>) -> Self {
        let mut matcher = Self {
            keys,
            element_schema,
            slots: HashMap::with_capacity(base.len()),
            by_first_key: HashMap::new(),
            by_port_name: HashMap::new(),
            protocols: HashMap::new(),
            claimed: HashSet::new(),
            shared_first_keys: HashSet::new(),
            allows_nameless: keys.may_lack_name && (base.is_empty() || base.iter().any(is_nameless)),
        };
        let matches_in_part = keys.matching.matches_in_part();
        for (slot, element) in base.iter().enumerate() {
            let identity = matcher.identity(element);
            if let (true, Some(Some(first))) = (matches_in_part, identity.first()) {
                matcher.by_first_key.entry(first.clone()).or_default().push(slot);
            }
            if let Some(name) = matcher.port_name(element) {
                matcher.by_port_name.entry(name.to_owned()).or_default().push(slot);
                matcher.protocols.insert(name.to_owned(), identity.last().cloned().flatten());
            }
            matcher.slots.entry(identity).or_default().push(slot);
        }
        if matches_in_part || keys.matching == Matching::StatedKeys {
            let full = directives::elements(patch).flat_map(|(_, element)| matcher.in_full(element));
            matcher.claimed = full.collect();
        }
        if matches_in_part {
            let identities: HashSet<KeyTexts> =
                directives::elements(patch).map(|(_, element)| matcher.meant_identity(element)).collect();
            let mut seen = HashSet::new();
            let first_keys = identities.into_iter().filter_map(|identity| identity.into_iter().next()?);
            matcher.shared_first_keys = first_keys.filter(|key| !seen.insert(key.clone())).collect();
        }
        matcher
    }

    fn identity(&self, element: &Value) -> KeyTexts {
        let holder = self.keys.matching.key_holder(element);
        let key_text = |name: &&str| {
            let written = nested_field(holder, name).filter(|value| !value.is_null());
            match written.or_else(|| self.element_schema.field(name).default_value()) {
                None if self.keys.matching == Matching::Port && *name == "protocol" => Some("TCP".to_owned()),
                None => self.allows_nameless.then(String::new),
                Some(value) => scalar_text(value).or_else(|| {
                    let mut sorted = value.clone();
                    sorted.sort_all_objects();
                    Some(sorted.to_string())
                }),
            }
        };
        self.keys.names.iter().map(key_text).collect()
    }

    /// The identity that a patch's element is after. A port that has a name and no protocol means the protocol of
    /// the base's port of that name, so that patching `dns-udp` never changes `dns-tcp`.
    fn meant_identity(&self, element: &Value) -> KeyTexts {
        let mut identity = self.identity(element);
        let is_unique = |name: &&str| self.by_port_name.get(*name).is_some_and(|slots| slots.len() == 1);
        let named = self.port_name(element).filter(is_unique).and_then(|name| self.protocols.get(name));
        if let ([_, protocol], Some(named)) = (identity.as_mut_slice(), named)
            && !self.has_second_key(element)
            && !deletes_itself(element)
        {
            protocol.clone_from(named);
        }
        identity
    }

    pub(super) fn first_key(&self, element: &Value) -> Option<String> {
        let considered = if self.keys.matching == Matching::StatedKeys { self.keys.names.len() } else { 1 };
        self.identity(element).into_iter().take(considered).flatten().next()
    }

    pub(super) fn has_second_key(&self, element: &Value) -> bool {
        self.keys.names.get(1).is_some_and(|key| !element[key].is_null())
    }

    fn port_name<'v>(&self, element: &'v Value) -> Option<&'v str> {
        element["name"].as_str().filter(|name| self.keys.matching == Matching::Port && !name.is_empty())
    }

    fn has_required_keys(&self, identity: &[Option<String>]) -> bool {
        match self.keys.matching {
            Matching::AllKeys => identity.iter().all(Option::is_some),
            Matching::StatedKeys => identity.iter().any(Option::is_some),
            _ => identity.first().is_some_and(Option::is_some),
        }
    }

    /// The key that a patch's element must have, and lacks.
    pub(super) fn missing_key(&self, element: &Value) -> Option<String> {
        let identity = self.identity(element);
        if self.has_required_keys(&identity) {
            return None;
        }
        let absent = self.absent_keys(&identity);
        Some(match self.keys.matching {
            Matching::StatedKeys => absent.join(" or "),
            Matching::MetadataName => "metadata.name".to_owned(),
            _ => (*absent.first()?).to_owned(),
        })
    }

    fn absent_keys(&self, identity: &[Option<String>]) -> Vec<&str> {
        self.keys.names.iter().zip(identity).filter(|(_, text)| text.is_none()).map(|(name, _)| *name).collect()
    }

    /// Whether a delete says which element it means, though it lacks the key.
    pub(super) fn deletes_by_name(&self, element: &Value) -> bool {
        deletes_itself(element) && self.port_name(element).is_some()
    }

    pub(super) fn segment(&self, element: &Value, index: usize) -> Segment {
        let keys = if self.keys.matching == Matching::MetadataName { &["metadata.name"] } else { &self.keys.names[..] };
        Segment::element(element, keys, index)
    }

    /// The slots whose keys equal the element's, deleted ones too. There are several where the base repeats a key.
    fn in_full(&self, element: &Value) -> Vec<usize> {
        let identity = self.meant_identity(element);
        self.slots.get(&identity).filter(|_| self.has_required_keys(&identity)).cloned().unwrap_or_default()
    }

    /// The slots that an element of `$setElementOrder` means. kubectl writes only the first key there.
    pub(super) fn named_in_order(&self, element: &Value) -> Vec<usize> {
        match self.by_first_key.get(&self.first_key(element).unwrap_or_default()) {
            Some(slots) if !self.has_second_key(element) => slots.clone(),
            _ => self.in_full(element),
        }
    }

    pub(super) fn find(&mut self, element: &Value) -> Vec<usize> {
        let full = self.in_full(element);
        if !full.is_empty() {
            return full;
        }
        let partial = self.in_part(element);
        if let Some(slot) = partial {
            self.register(self.meant_identity(element), slot);
        }
        partial.into_iter().collect()
    }

    fn in_part(&self, element: &Value) -> Option<usize> {
        let the_only = |slots: Option<&Vec<usize>>| match slots.map(Vec::as_slice) {
            Some(&[slot]) if !self.claimed.contains(&slot) => Some(slot),
            _ => None,
        };
        let first_key = self.first_key(element);
        let by_first_key = || {
            the_only(self.by_first_key.get(first_key.as_ref().filter(|key| !self.shared_first_keys.contains(*key))?))
        };
        let by_name = || the_only(self.by_port_name.get(self.port_name(element)?));
        let has_second_key = self.has_second_key(element);

        // A delete that fell back on another element would take a second one on the second run.
        match (self.keys.matching, deletes_itself(element)) {
            (Matching::Port, true) => by_name().filter(|_| first_key.is_none()),
            (Matching::Port, false) => by_first_key().filter(|_| !has_second_key).or_else(by_name),
            (Matching::SpreadConstraint, true) if has_second_key => None,
            (Matching::SpreadConstraint, _) => by_first_key(),
            (Matching::StatedKeys, _) => the_only(Some(&self.with_stated_keys(element))),
            (Matching::AllKeys | Matching::MetadataName, _) => None,
        }
    }

    /// The slots that agree with the element in the keys that it has, and have more. No other element means them.
    fn with_stated_keys(&self, element: &Value) -> Vec<usize> {
        let stated = self.identity(element);
        if stated.iter().all(Option::is_some) || !self.has_required_keys(&stated) {
            return Vec::new();
        }
        let agrees = |other: &KeyTexts| stated.iter().zip(other).all(|(own, other)| own.is_none() || own == other);
        let slots = self.slots.iter().filter(|(other, _)| agrees(other)).flat_map(|(_, slots)| slots);
        slots.copied().filter(|slot| !self.claimed.contains(slot)).collect()
    }

    /// The keys that the element lacks, if without them it could mean several of the base's.
    pub(super) fn keys_to_single_out(&self, element: &Value) -> Option<String> {
        let is_ambiguous = match self.keys.matching {
            Matching::SpreadConstraint if !self.has_second_key(element) => {
                self.first_key(element).is_some_and(|first| {
                    self.shared_first_keys.contains(&first)
                        || self.by_first_key.get(&first).is_some_and(|it| it.len() > 1)
                })
            }
            // A delete that took the exact match would take another on the second run.
            Matching::StatedKeys => match (self.in_full(element).is_empty(), deletes_itself(element)) {
                (true, _) => self.with_stated_keys(element).len() > 1,
                (false, deletes) => deletes && !self.with_stated_keys(element).is_empty(),
            },
            _ => false,
        };
        is_ambiguous.then(|| self.absent_keys(&self.identity(element)).join(" or "))
    }

    /// Lets later elements of the patch with the same keys find this slot.
    pub(super) fn add(&mut self, element: &Value, slot: usize) {
        self.register(self.identity(element), slot);
    }

    fn register(&mut self, identity: KeyTexts, slot: usize) {
        self.claimed.insert(slot);
        if !self.has_required_keys(&identity) {
            return;
        }
        let first_key = identity.first().cloned().flatten();
        self.slots.entry(identity).or_default().push(slot);
        if let Some(first_key) = first_key.filter(|_| self.keys.matching.matches_in_part()) {
            let same_first_key = self.by_first_key.entry(first_key).or_default();
            if !same_first_key.contains(&slot) {
                same_first_key.push(slot);
            }
        }
    }
}

pub(super) fn is_nameless(element: &Value) -> bool {
    element.is_object() && element["name"].is_null()
}
