//! The parsed form of a CRD's rule about which fields are present, from its schema or from CEL.

use serde_json::Value;

/// A rule as arithmetic, in which true is 1 and false is 0.
#[derive(Clone, Debug)]
pub(super) enum Term<'a> {
    Has(&'a str),
    Number(usize),
    Sum(Vec<Self>),
    /// True if the first compares to the second in one of these ways.
    Compare(Box<[Self; 2]>, &'static [std::cmp::Ordering]),
    /// `a ? b : c`
    Choice(Box<[Self; 3]>),
}

impl<'a> Term<'a> {
    /// True if exactly `count` of the terms are.
    pub(super) fn exactly(count: usize, terms: Vec<Self>) -> Self {
        Self::Compare(Box::new([Self::Sum(terms), Self::Number(count)]), &[std::cmp::Ordering::Equal])
    }

    pub(super) fn all(terms: Vec<Self>) -> Self {
        Self::exactly(terms.len(), terms)
    }

    pub(super) fn any(terms: Vec<Self>) -> Self {
        Self::exactly(0, terms).negated()
    }

    pub(super) fn negated(self) -> Self {
        Self::exactly(0, vec![self])
    }

    pub(super) fn value(&self, present: &[&str]) -> usize {
        match self {
            Self::Has(field) => present.contains(field).into(),
            Self::Number(number) => *number,
            Self::Sum(terms) => terms.iter().map(|term| term.value(present)).fold(0, usize::saturating_add),
            Self::Compare(sides, ways) => ways.contains(&sides[0].value(present).cmp(&sides[1].value(present))).into(),
            Self::Choice(parts) => parts[if parts[0].value(present) == 0 { 2 } else { 1 }].value(present),
        }
    }

    pub(super) fn gather_fields(&self, fields: &mut Vec<&'a str>) {
        let parts: &[Self] = match self {
            Self::Has(field) if !fields.contains(field) => return fields.push(field),
            Self::Has(_) | Self::Number(_) => return,
            Self::Sum(terms) => terms,
            Self::Compare(sides, _) => &**sides,
            Self::Choice(parts) => &**parts,
        };
        parts.iter().for_each(|part| part.gather_fields(fields));
    }

    /// Reads a schema that is made of `required`, `not`, `oneOf`, `anyOf` and `allOf`.
    fn of_schema(schema: &'a Value) -> Option<Self> {
        let terms = schema.as_object()?.iter().map(|(keyword, argument)| Self::of_keyword(keyword, argument));
        Some(Self::all(terms.collect::<Option<_>>()?))
    }

    pub(super) fn of_keyword(keyword: &str, argument: &'a Value) -> Option<Self> {
        let each = |read: fn(&'a Value) -> Option<Self>| argument.as_array()?.iter().map(read).collect::<Option<_>>();
        match keyword {
            "required" => each(|field| field.as_str().map(Self::Has)).map(Self::all),
            "oneOf" => each(Self::of_schema).map(|branches| Self::exactly(1, branches)),
            "anyOf" => each(Self::of_schema).map(Self::any),
            "allOf" => each(Self::of_schema).map(Self::all),
            "not" => Self::of_schema(argument).map(Self::negated),
            // Some generators repeat each required field here, and ask nothing of it.
            "properties" => {
                let asks_nothing = |schema: &Value| schema.as_object().is_some_and(|schema| schema.is_empty());
                argument.as_object()?.values().all(asks_nothing).then_some(Self::Number(1))
            }
            _ => None,
        }
    }
}
