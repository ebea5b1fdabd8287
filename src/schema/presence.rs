//! A CRD's rule that speaks only of which fields are present, and the fields that it sets against each other.

use serde_json::Value;

use super::custom::OpenApi;
use super::presence_cel;
use super::presence_term::Term;

/// The fields whose every combination is tried. Beyond that, they are tried one at a time.
const COMBINED_FIELDS: usize = 8;

pub(super) struct Presence<'a> {
    term: Term<'a>,
    fields: Vec<&'a str>,
}

impl<'a> Presence<'a> {
    pub(super) fn rules_of(schema: OpenApi<'a>) -> Vec<Self> {
        let keywords = ["oneOf", "anyOf", "allOf", "not"].into_iter();
        let stated = keywords.filter_map(|keyword| Term::of_keyword(keyword, schema.keyword(keyword)?));
        let validations = schema.keyword("x-kubernetes-validations").and_then(Value::as_array).into_iter().flatten();
        let in_cel = validations.filter_map(|validation| presence_cel::parse(validation["rule"].as_str()?));
        stated.chain(in_cel).map(Self::new).collect()
    }

    pub(super) fn new(term: Term<'a>) -> Self {
        let mut fields = Vec::new();
        term.gather_fields(&mut fields);
        Self { term, fields }
    }

    pub(super) fn fields(&self) -> &[&'a str] {
        &self.fields
    }

    pub(super) fn holds(&self, present: &[&str]) -> bool {
        self.term.value(present) != 0
    }

    /// Whether the rule can hold with these fields present, given the right others.
    fn allows(&self, present: &[&str]) -> bool {
        let others: Vec<&str> = self.fields.iter().copied().filter(|field| !present.contains(field)).collect();
        subsets(&others).iter().any(|more| self.holds(&[present, more].concat()))
    }

    /// Whether each may be present, but never both.
    fn are_rivals(&self, one: &str, other: &str) -> bool {
        one != other && !self.allows(&[one, other]) && self.allows(&[one]) && self.allows(&[other])
    }

    pub(super) fn rivals<'m>(&self, present: &[&'m str]) -> Vec<&'m str> {
        if self.holds(present) {
            return Vec::new();
        }
        present.iter().copied().filter(|one| present.iter().any(|other| self.are_rivals(one, other))).collect()
    }

    pub(super) fn ruled_out<'m>(&self, chosen: &[&'m str], others: &[&'m str]) -> Vec<&'m str> {
        let holds_without = |dropped: &[&str]| {
            let kept = others.iter().filter(|other| !dropped.contains(other));
            self.holds(&chosen.iter().chain(kept).copied().collect::<Vec<_>>())
        };
        if holds_without(&[]) {
            return Vec::new();
        }
        let has_rival = |other: &&str| chosen.iter().any(|chosen| self.are_rivals(chosen, other));
        let rivals: Vec<&str> = others.iter().copied().filter(has_rival).collect();
        if holds_without(&rivals) || !self.holds(others) {
            return rivals;
        }
        // An alternative may have several fields, as in `oneOf: [{required: [user, password]}, {required: [token]}]`.
        // Those that it cannot do without go together.
        let is_needed =
            |field: &&str| !self.holds(&others.iter().copied().filter(|it| it != field).collect::<Vec<_>>());
        let in_the_way = |field: &&str| rivals.contains(field) || (is_needed(field) && holds_without(&[field]));
        let alternative: Vec<&str> = others.iter().copied().filter(in_the_way).collect();
        if holds_without(&alternative) {
            return alternative;
        }
        if holds_without(others) && others.iter().all(is_needed) { others.to_vec() } else { rivals }
    }
}

fn subsets<'a>(fields: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut subsets = vec![Vec::new()];
    for &field in fields {
        let extended = if fields.len() <= COMBINED_FIELDS { subsets.len() } else { 1 };
        for index in 0..extended {
            subsets.push([subsets[index].as_slice(), &[field]].concat());
        }
    }
    subsets
}
