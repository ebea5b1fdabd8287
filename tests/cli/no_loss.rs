//! The promise of the default settings, on generated bases and patches: the run fails, or all that the patch does not
//! name is still there and a second run changes nothing.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};

use crate::support::{Folder, config};

/// Lists with the field that identifies an entry. An empty one means that nothing does.
const LISTS: [(&str, &str); 8] = [
    ("tolerations", "key"),
    ("env", "name"),
    ("volumeMounts", "mountPath"),
    ("endpoints", "port"),
    ("rules", "alert"),
    ("queues", "name"),
    ("peers", ""),
    ("routes", "matchers"),
];

/// Builds a base and a patch for it side by side. Each scalar is a token that occurs nowhere else, so it can be looked
/// for in the result without any knowledge of how lists merge.
struct Generator<'a> {
    bytes: std::slice::Iter<'a, u8>,
    tokens: usize,
    /// The tokens of the base that the patch does not overwrite or remove, and those that the patch brings.
    expected: Vec<String>,
    /// One in so many of the base's parts is left out of the patch.
    omits: u8,
}

impl Generator<'_> {
    fn one_in(&mut self, count: u8) -> bool {
        self.bytes.next().is_some_and(|byte| byte % count == 0)
    }

    fn token(&mut self) -> String {
        self.tokens += 1;
        format!("t{}x", self.tokens)
    }

    fn expected_token(&mut self) -> String {
        let token = self.token();
        self.expected.push(token.clone());
        token
    }

    fn map(&mut self, depth: usize) -> [Map<String, Value>; 2] {
        let [mut base, mut patch] = [Map::new(), Map::new()];
        let mut fields = vec![("note", self.scalar())];
        if self.one_in(3) {
            fields.push(("hosts", self.words("")));
        }
        if self.one_in(4) {
            fields.push(("args", self.words("--")));
        }
        for (list, key) in LISTS {
            if depth > 0 && self.one_in(5) {
                fields.push((list, self.entries(key, depth - 1)));
            }
        }
        for (name, [old, new]) in fields {
            base.insert(name.to_owned(), old);
            patch.insert(name.to_owned(), new);
        }
        [base, patch]
    }

    fn scalar(&mut self) -> [Value; 2] {
        let new = self.expected_token();
        let old = if self.one_in(4) { self.token() } else { new.clone() };
        [old.into(), new.into()]
    }

    fn words(&mut self, dashes: &str) -> [Value; 2] {
        let base: Vec<String> = (0..2).map(|_| format!("{dashes}{}", self.expected_token())).collect();
        let mut patch: Vec<String> = base.iter().filter(|_| !self.one_in(self.omits)).cloned().collect();
        patch.push(format!("{dashes}{}", self.expected_token()));
        [base.into(), patch.into()]
    }

    fn entries(&mut self, key: &str, depth: usize) -> [Value; 2] {
        let (mut base, mut patch) = (Vec::new(), Vec::new());
        for _ in 0..2 {
            let earlier = self.expected.len();
            let [mut old, mut new] = self.map(depth);
            if self.one_in(self.omits) {
                // The patch says nothing of this entry, or only names it.
                self.expected.truncate(earlier);
                self.expected.extend(tokens_in(&Value::from(old.clone()).to_string()));
                new.clear();
            }
            if !key.is_empty() {
                let name = Value::from(self.expected_token());
                old.insert(key.to_owned(), name.clone());
                if !new.is_empty() || self.one_in(2) {
                    new.insert(key.to_owned(), name);
                }
            }
            base.push(old);
            patch.extend(Some(new).filter(|new| !new.is_empty()));
        }
        let added =
            Map::from_iter([(if key.is_empty() { "id" } else { key }.to_owned(), self.expected_token().into())]);
        patch.insert(0, added);
        [base.into(), patch.into()]
    }
}

fn tokens_in(json: &str) -> Vec<String> {
    let words = json.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| word.starts_with('t') && word.ends_with('x')).map(str::to_owned).collect()
}

/// Returns how many of the generated patches were accepted, and how many refused.
fn check_generated(options: &str) -> (usize, usize) {
    let (accepted, refused) = (Cell::new(0), Cell::new(0));
    let settings = Config { cases: 80, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let outcome = TestRunner::new(settings).run(&proptest::collection::vec(any::<u8>(), 400), |bytes| {
        let omits = [3, 10, 40][usize::from(bytes[0] % 3)];
        let mut generator = Generator { bytes: bytes[1..].iter(), tokens: 0, expected: Vec::new(), omits };
        let [base, patch] = generator.map(2);
        let base = json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": base});
        let entry = format!("patches: [{{target: {{name: a}}, path: patch.json, options: {{{options}}}}}]\n");
        let patch = json!({"spec": patch}).to_string();
        let folder = Folder::with(&[("config.yaml", &config("Patch", &entry)), ("patch.json", &patch)]);
        let run = |input: &str| folder.krm_patch_on(input, &["run", "-c", "config.yaml"]);

        let first = run(&base.to_string());
        if first.status == Some(1) {
            prop_assert!(["[list-replaced]", "[merge-key]"].iter().any(|rule| first.stderr.contains(rule)));
            refused.set(refused.get() + 1);
            return Ok(());
        }
        let result = first.success();
        for token in &generator.expected {
            prop_assert!(result.contains(token), "{token} is lost\nbase {base}\npatch {patch}\nresult {result}");
        }
        prop_assert_eq!(&run(&result).success(), &result, "a second run of {}", patch);
        accepted.set(accepted.get() + 1);
        Ok(())
    });
    outcome.unwrap();
    (accepted.get(), refused.get())
}

#[test]
fn by_default_a_run_fails_or_keeps_all_that_the_patch_does_not_name() {
    let (accepted, refused) = check_generated("");
    assert!(accepted >= 15 && refused >= 15, "{accepted} were accepted, and {refused} refused");
}

#[test]
fn merging_keeps_all_that_the_patch_does_not_name() {
    let (accepted, _) = check_generated("lists: merge");
    assert!(accepted >= 50, "only {accepted} were accepted");
}
