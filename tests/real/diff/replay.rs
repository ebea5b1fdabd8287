//! The changes that `diff` lists, applied to the old build, give the new one.
//!
//! Each round edits random places of a base and its overlay, and commits them for the next.

use regex::Regex;
use serde_json::{Value, json};

use super::json_changes;
use crate::support::{Folder, documents};

const SEEDS: u64 = 3;
const ROUNDS: usize = 8;
const WORDS: [&str; 3] = ["red", "green", "blue"];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        usize::try_from(self.0 >> 33).unwrap() % bound
    }

    fn word(&mut self) -> &'static str {
        WORDS[self.below(WORDS.len())]
    }

    /// Some of the names, at times in another order.
    fn some_of<'a>(&mut self, names: &[&'a str]) -> Vec<&'a str> {
        let mut chosen: Vec<_> = names.iter().copied().filter(|_| self.below(4) > 0).collect();
        if self.below(4) == 0 {
            chosen.reverse();
        }
        chosen
    }

    fn map(&mut self, keys: &[&str]) -> Value {
        self.some_of(keys).into_iter().map(|key| (key, self.word())).collect()
    }

    fn named(&mut self, key: &str) -> Value {
        self.some_of(&["a", "b", "c"]).into_iter().map(|name| json!({key: name, "value": self.word()})).collect()
    }

    fn command_line(&mut self) -> Value {
        let mut words = Vec::new();
        for name in self.some_of(&["serve", "--v", "--mode", "--set", "--set", "-q"]) {
            words.extend(match self.below(3) {
                0 if name.starts_with("--") => vec![name.to_owned(), self.word().to_owned()],
                _ if name.starts_with("--") => vec![format!("{name}={}", self.word())],
                _ => vec![name.to_owned()],
            });
        }
        words.into()
    }

    fn workload(&mut self, name: &str) -> Value {
        let container = |dice: &mut Self, name: &str| {
            let from = json!([{"configMapRef": {"name": "settings"}}]);
            json!({"name": name, "image": "shop:1", "args": dice.command_line(), "env": dice.named("name"), "envFrom": from})
        };
        let containers: Value =
            self.some_of(&["app", "helper"]).into_iter().map(|name| container(self, name)).collect();
        let pod = json!({"containers": containers, "tolerations": self.named("key")});
        let metadata = json!({"name": name, "labels": self.map(&["team", "example.com/tier"])});
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": {"spec": pod}}})
    }

    fn custom_resource(&mut self) -> Value {
        let steps: Value = (0..self.below(5)).map(|_| self.map(&["run", "in", "as"])).collect();
        let shapes = [json!(null), json!({}), json!([]), json!([[1], 2]), json!({"a": {"b": 1}}), json!("one\ntwo\n")];
        let mut spec =
            json!({"steps": steps, "hosts": self.some_of(&WORDS), "shape": shapes[self.below(shapes.len())]});
        spec.as_object_mut().unwrap().retain(|_, _| self.below(6) > 0);
        json!({"apiVersion": "example.com/v1", "kind": "Job", "metadata": {"name": "job"}, "spec": spec})
    }

    /// Writes each file anew, or by chance leaves it.
    fn edit(&mut self, folder: &Folder) {
        let mut resources = vec!["web.yaml"];
        resources.extend(self.some_of(&["worker.yaml", "job.yaml"]));
        let generator = json!([{"name": "settings", "literals": [format!("A={}", self.word())]}]);
        let patch = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
            "spec": {"template": {"spec": {"containers": [{"name": "app", "env": self.named("name")}]}}}});
        let top = json!({"resources": ["../base"], "namePrefix": "p-", "patches": [{"path": "patch.yaml"}],
            "images": [{"name": "shop", "newTag": self.word()}], "commonAnnotations": self.map(&["owner"])});
        let files = [
            ("base/kustomization.yaml", json!({"resources": resources, "configMapGenerator": generator})),
            ("base/web.yaml", self.workload("web")),
            ("base/worker.yaml", self.workload("worker")),
            ("base/job.yaml", self.custom_resource()),
            ("prod/patch.yaml", patch),
            ("prod/kustomization.yaml", top),
        ];
        for (path, value) in files {
            if !folder.path().join(path).exists() || self.below(3) > 0 {
                folder.write(path, serde_yaml::to_string(&value).unwrap());
            }
        }
    }
}

fn without_hashes(text: &str) -> String {
    Regex::new("settings-[a-z0-9]{10}").unwrap().replace_all(text, "settings").into_owned()
}

/// The resources by the names that `diff` gives them.
fn build(folder: &Folder) -> Value {
    let resources = documents(&without_hashes(&folder.run("kustomize", &["build", "prod"]).success()));
    let name = |it: &Value| format!("{}/{}", it["kind"].as_str().unwrap(), it["metadata"]["name"].as_str().unwrap());
    resources.into_iter().map(|resource| (name(&resource), resource)).collect()
}

/// A field's keys, and what stands in its brackets with those brackets.
fn steps(field: &str) -> Vec<String> {
    let step = Regex::new(r#"\["([^"]*)"\]|(\[[^\]]*\]|[^.\[]+)"#).unwrap();
    step.captures_iter(field).map(|found| found.get(1).or(found.get(2)).unwrap().as_str().to_owned()).collect()
}

fn position(list: &[Value], step: &str) -> usize {
    let inside = step.trim_matches(['[', ']']);
    let is_it = |entry: &Value| match inside.split_once('=') {
        Some((key, value)) => key.split('.').fold(entry, |entry, key| &entry[key]) == value,
        None => entry.as_str().is_some_and(|word| word.split('=').next() == Some(inside)),
    };
    inside.parse().unwrap_or_else(|_| list.iter().position(is_it).unwrap_or_else(|| panic!("no {step} in {list:?}")))
}

/// The elements that a change's value stands for: two for a flag with its value, and else one.
fn elements(list_step: &str, value: &Value) -> Vec<Value> {
    value.as_array().filter(|_| list_step == "args").cloned().unwrap_or_else(|| vec![value.clone()])
}

/// `removed` counts the elements that earlier changes took from the list that this change is in.
fn apply(value: &mut Value, (holder, path): (&str, &[String]), change: &Value, removed: usize) {
    let (step, rest) = path.split_first().unwrap();
    let (kind, is_entry) = (change["change"].as_str().unwrap(), step.starts_with('['));
    if value.is_null() {
        *value = if is_entry { json!([]) } else { json!({}) };
    }
    if !rest.is_empty() {
        let index = value.as_array().map(|list| position(list, step));
        let child = if let Some(index) = index { &mut value[index] } else { &mut value[step] };
        return apply(child, (step, rest), change, removed);
    }
    let Some(list) = value.as_array_mut() else {
        let old = value.as_object_mut().unwrap().remove(step);
        assert_eq!(old.as_ref(), (kind != "added").then_some(&change["old"]), "{change}");
        if kind != "removed" {
            value[step] = change["new"].clone();
        }
        return;
    };
    let [old, new] = ["old", "new"].map(|side| elements(holder, &change[side]));
    if kind == "added" {
        let index = usize::try_from(change["index"].as_u64().unwrap()).unwrap();
        return drop(list.splice(index..index, new));
    }
    let is_by_index = step[1..].starts_with(|digit: char| digit.is_ascii_digit());
    let mut start = position(list, step) - if is_by_index && kind == "removed" { removed } else { 0 };
    // Of a flag with two words, only the value changes.
    start += usize::from(step.starts_with("[-") && !old[0].as_str().unwrap().starts_with('-'));
    let gone: Vec<_> =
        list.splice(start..start + old.len(), if kind == "removed" { Vec::new() } else { new }).collect();
    assert_eq!(gone, old, "{change}");
}

/// A map or a list goes with the last of its parts.
fn remove_if_emptied(value: &mut Value, path: &[String]) {
    let Some((step, rest)) = path.split_first() else { return };
    if let Some(list) = value.as_array_mut() {
        let index = position(list, step);
        return remove_if_emptied(&mut list[index], rest);
    }
    let Some(child) = value.get_mut(step) else { return };
    remove_if_emptied(child, rest);
    if *child == json!({}) || *child == json!([]) {
        value.as_object_mut().unwrap().remove(step);
    }
}

fn replay(mut build: Value, changes: &[Value]) -> Value {
    let path_of = |change: &Value| {
        [vec![change["resource"].as_str().unwrap().to_owned()], steps(change["field"].as_str().unwrap_or_default())]
            .concat()
    };
    // A list in a new order is given whole.
    let reordered: Vec<_> = changes.iter().filter(|change| change["change"] == "reordered").map(path_of).collect();
    let is_given_whole =
        |path: &[String]| reordered.iter().any(|list| path.len() > list.len() && path.starts_with(list));
    let mut holders: Vec<(Vec<String>, usize)> = Vec::new();
    for (change, path) in
        changes.iter().map(|change| (change, path_of(change))).filter(|(_, path)| !is_given_whole(path))
    {
        let holder = &path[..path.len() - 1];
        let removed = holders.iter().filter(|(earlier, _)| earlier == holder).map(|(_, count)| count).sum();
        apply(&mut build, ("", &path), change, removed);
        if change["change"] == "removed" {
            holders.push((holder.to_vec(), elements(holder.last().map_or("", |it| it), &change["old"]).len()));
        }
    }
    holders.iter().for_each(|(holder, _)| remove_if_emptied(&mut build, holder));
    build
}

#[test]
#[ignore = "needs kustomize and git"]
fn the_changes_turn_the_old_build_into_the_new() {
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 1..=SEEDS {
        let (folder, mut dice) = (Folder::with(&[]), Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        dice.edit(&folder);
        let mut old = build(&folder);
        for round in 0..ROUNDS {
            folder.commit();
            dice.edit(&folder);
            let changes = without_hashes(&Value::from(json_changes(&folder, "HEAD")).to_string());
            let (changes, new): (Vec<Value>, _) = (serde_json::from_str(&changes).unwrap(), build(&folder));
            assert_eq!(replay(old, &changes), new, "seed {seed}, round {round}: {}", json!(changes));
            kinds.extend(changes.iter().map(|change| change["change"].to_string()));
            old = new;
        }
    }
    assert_eq!(kinds.len(), 4, "{kinds:?}");
}
