//! Reads the CEL rules that speak only of `has(self.x)`. Any other rule is not for the merge to act on.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::presence_term::Term;

/// This bounds the depth of a rule, and the time that trying its combinations takes.
const LONGEST_RULE: usize = 8192;
const DEEPEST_RULE: usize = 32;

/// Where one is the start of another, the longer comes first.
const COMPARISONS: [(&str, &[Ordering]); 6] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

pub(super) fn parse(rule: &str) -> Option<Term<'_>> {
    let mut parser = Parser { rest: Some(rule).filter(|rule| rule.len() <= LONGEST_RULE)?, depth: 0 };
    parser.expression().filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

type Reader<'a> = fn(&mut Parser<'a>) -> Option<Term<'a>>;

impl<'a> Parser<'a> {
    fn expression(&mut self) -> Option<Term<'a>> {
        let condition = self.joined("||", Self::conjunction, Term::any)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let then = self.nested(Self::expression)?;
        self.expect(&[":"])?;
        Some(Term::Choice(Box::new([condition, then, self.nested(Self::expression)?])))
    }

    fn conjunction(&mut self) -> Option<Term<'a>> {
        self.joined("&&", Self::comparison, Term::all)
    }

    fn comparison(&mut self) -> Option<Term<'a>> {
        let left = self.joined("+", Self::operand, Term::Sum)?;
        let Some((_, ways)) = COMPARISONS.iter().find(|(operator, _)| self.eat(operator)) else { return Some(left) };
        Some(Term::Compare(Box::new([left, self.joined("+", Self::operand, Term::Sum)?]), ways))
    }

    fn operand(&mut self) -> Option<Term<'a>> {
        if self.eat("!") {
            return self.nested(Self::operand).map(Term::negated);
        }
        if self.eat("(") {
            return self.nested(Self::expression).filter(|_| self.eat(")"));
        }
        if self.rest.trim_start().starts_with('[') {
            return self.list_call();
        }
        match self.word()? {
            "has" => {
                self.expect(&["(", "self", "."])?;
                self.word().filter(|_| self.eat(")")).map(|field| Term::Has(unescaped(field)))
            }
            "size" => {
                self.expect(&["("])?;
                let elements = self.list()?;
                self.expect(&[".", "filter"])?;
                self.tested(elements).filter(|_| self.eat(")")).map(Term::Sum)
            }
            "true" => Some(Term::Number(1)),
            "false" => Some(Term::Number(0)),
            digits => digits.parse().ok().map(Term::Number),
        }
    }

    /// `[...].exists_one(x, x)`, `[...].filter(x, x).size()` and the like.
    fn list_call(&mut self) -> Option<Term<'a>> {
        let elements = self.list()?;
        self.expect(&["."])?;
        let (function, tested) = (self.word()?, self.tested(elements)?);
        match function {
            "exists_one" => Some(Term::exactly(1, tested)),
            "exists" => Some(Term::any(tested)),
            "all" => Some(Term::all(tested)),
            "filter" => self.expect(&[".", "size", "(", ")"]).map(|()| Term::Sum(tested)),
            _ => None,
        }
    }

    fn list(&mut self) -> Option<Vec<Term<'a>>> {
        self.expect(&["["])?;
        self.separated(",", |parser| parser.nested(Self::expression)).filter(|_| self.eat("]"))
    }

    /// Reads `(x, x)` or `(x, x == true)`, which leave each element's truth as it is.
    fn tested(&mut self, elements: Vec<Term<'a>>) -> Option<Vec<Term<'a>>> {
        self.expect(&["("])?;
        let variable = self.word()?;
        self.expect(&[",", variable])?;
        if self.eat("==") {
            self.expect(&["true"])?;
        }
        self.eat(")").then_some(elements)
    }

    fn joined(&mut self, operator: &str, read: Reader<'a>, join: fn(Vec<Term<'a>>) -> Term<'a>) -> Option<Term<'a>> {
        let mut terms = self.separated(operator, read)?;
        if terms.len() == 1 { terms.pop() } else { Some(join(terms)) }
    }

    fn separated(&mut self, separator: &str, read: Reader<'a>) -> Option<Vec<Term<'a>>> {
        let mut terms = vec![read(self)?];
        while self.eat(separator) {
            terms.push(read(self)?);
        }
        Some(terms)
    }

    fn nested(&mut self, read: Reader<'a>) -> Option<Term<'a>> {
        self.depth += 1;
        let term = if self.depth <= DEEPEST_RULE { read(self) } else { None };
        self.depth -= 1;
        term
    }

    fn word(&mut self) -> Option<&'a str> {
        let text = self.rest.trim_start();
        let length = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').unwrap_or(text.len());
        let (word, rest) = text.split_at(length);
        self.rest = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, tokens: &[&str]) -> Option<()> {
        tokens.iter().all(|token| self.eat(token)).then_some(())
    }
}

/// Kubernetes has a field with a reserved name written as `__namespace__`.
fn unescaped(field: &str) -> &str {
    field.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(field)
}

#[cfg(test)]
mod tests {
    use super::super::presence::Presence;
    use super::*;

    fn ruled_out(rule: &str, chosen: &[&'static str], others: &[&'static str]) -> Vec<&'static str> {
        let rule = rule.replace('A', "has(self.a)").replace('B', "has(self.b)").replace('C', "has(self.c)");
        Presence::new(parse(&rule).unwrap()).ruled_out(chosen, others)
    }

    #[test]
    fn each_way_to_write_a_group_is_one() {
        for rule in [
            "A != B",
            "!(A && B)",
            "!A || !B",
            "A ? !B : true",
            "(A && !B) || (!A && B)",
            "(A ? 1 : 0) + (B ? 1 : 0) + (C ? 1 : 0) <= 1",
            "[A, B, C].exists_one(x, x)",
            "[A, B,\n C].filter(set, set == true).size() == 1",
            "size([A, B].filter(x, x)) < 2",
            "(A != B) && C",
        ] {
            assert_eq!(ruled_out(rule, &["a"], &["b"]), ["b"], "{rule}");
        }
    }

    #[test]
    fn other_rules_rule_nothing_out() {
        for rule in ["A || B", "A == B", "!A || C", "!A || (B && C)", "!A && (B || C)", "!B || C", "A && !B"] {
            assert!(ruled_out(rule, &["a"], &["b"]).is_empty(), "{rule}");
        }
        assert!(ruled_out("!(A && B && C)", &["a"], &["b", "c"]).is_empty(), "either could be the one to go");
    }

    #[test]
    fn an_alternative_of_several_fields_goes_as_one() {
        assert_eq!(ruled_out("A != (B && C)", &["a"], &["b", "c"]), ["b", "c"]);
        assert_eq!(ruled_out("A != (B && C)", &["b", "c"], &["a"]), ["a"]);
        assert_eq!(ruled_out("(A && C) != (B && C)", &["a"], &["b", "c"]), ["b"]);
    }

    #[test]
    fn a_rule_that_reads_a_value_is_not_read() {
        let deep = format!("{}has(self.a){}", "(".repeat(100), ")".repeat(100));
        for rule in ["has(self.a.b)", "has(self.a) && self.b == 1", "has(oldSelf.a)", "has(self.a) &&", "", &deep] {
            assert!(parse(rule).is_none(), "{rule}");
        }
    }
}
