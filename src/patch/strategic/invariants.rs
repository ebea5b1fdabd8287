//! What holds for every merge, on bases and patches that are built from any bytes.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{ArgsMode, ListMode, Merge, MissingContainer, Order};
use crate::diagnostics::{Remarks, Rule};
use crate::schema::{KindSchema, ListRule, Matching, Schema, ValueType};
use crate::value::{FieldPath, changes};

/// Few enough names that a base and a patch often meet.
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "spec", "template", "metadata", "labels", "finalizers", "strategy", "type", "rollingUpdate", "containers",
    "initContainers", "volumes", "emptyDir", "secret", "env", "value", "valueFrom", "ports", "protocol", "name",
    "nodePort", "clusterIP", "args", "tolerations", "key", "topologySpreadConstraints", "whenUnsatisfiable",
    "minDomains", "livenessProbe", "exec", "grpc", "volumeClaimTemplates", "image",
];
const TEXTS: &[&str] =
    &["a", "b", "c", "", "UDP", "Recreate", "NodePort", "None", "DoNotSchedule", "--v=1", "--v=2", "--w", "${X}"];
const FLAGS: &[&str] = &["--v=1", "--v=2", "--w=1", "--x"];
const KINDS: [(&str, &str); 4] =
    [("v1", "Pod"), ("v1", "Service"), ("apps/v1", "Deployment"), ("apps/v1", "StatefulSet")];

/// Turns bytes into choices. When they run out, every choice is the first, which ends all recursion.
struct Builder<'a> {
    bytes: std::slice::Iter<'a, u8>,
    /// Whether directives and nulls may appear.
    is_patch: bool,
}

impl Builder<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.bytes.next().map_or(0, |byte| usize::from(*byte) % bound)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn rarely(&mut self) -> bool {
        self.is_patch && self.below(12) == 1
    }

    fn value(&mut self, schema: Schema<'_>) -> Value {
        match schema.value_type() {
            ValueType::Map => Value::Object(self.map(schema)),
            ValueType::List => self.list(schema),
            ValueType::Integer => self.below(3).into(),
            _ => self.pick(TEXTS).into(),
        }
    }

    fn map(&mut self, schema: Schema<'_>) -> Map<String, Value> {
        let names: Vec<&str> =
            schema.field_names().map_or(vec!["a", "b"], |names| names.filter(|name| FIELDS.contains(name)).collect());
        let mut map = Map::new();
        for name in names {
            let leads_on = matches!(name, "spec" | "template" | "containers");
            if self.below(if leads_on { 8 } else { 3 }) >= if leads_on { 1 } else { 2 } {
                let value = if self.rarely() {
                    Value::Null
                } else if name == "args" && self.below(4) > 0 {
                    (0..self.below(4)).map(|_| self.pick(FLAGS)).collect()
                } else {
                    self.value(schema.field(name))
                };
                map.insert(name.to_owned(), value);
            }
        }
        if self.rarely() {
            map.insert("$patch".to_owned(), self.pick(&["replace", "delete", "merge"]).into());
        } else if self.rarely() {
            map.insert("$retainKeys".to_owned(), map.keys().cloned().chain(["name".to_owned()]).collect());
        }
        for name in map.keys().cloned().collect::<Vec<_>>() {
            if map[&name].is_array() && self.rarely() {
                let directive = self.pick(&["$setElementOrder", "$deleteFromPrimitiveList"]);
                map.insert(format!("{directive}/{name}"), self.list(schema.field(&name)));
            }
        }
        map
    }

    fn list(&mut self, schema: Schema<'_>) -> Value {
        let mut list: Vec<Value> = (0..self.below(4)).map(|_| self.value(schema.element())).collect();
        if let ListRule::Keyed(keys) = schema.list_rule() {
            for element in &mut list {
                let key = keys.names[0];
                let holder = if keys.matching == Matching::MetadataName { &mut element["metadata"] } else { element };
                holder[key] = match schema.element().field(key).value_type() {
                    ValueType::Integer => self.below(3).into(),
                    _ if self.is_patch && schema.element().is_container() && self.below(3) == 1 => "*".into(),
                    _ => self.pick(&TEXTS[..3]).into(),
                };
            }
        }
        if self.rarely() {
            list.insert(0, json!({"$patch": self.pick(&["replace", "merge"])}));
        }
        list.into()
    }
}

fn changed_paths(old: &Value, new: &Value) -> HashSet<FieldPath> {
    changes::between(old, new).into_iter().map(|change| change.path).collect()
}

fn has_directive(value: &Value) -> bool {
    match value {
        Value::Object(map) => map.iter().any(|(key, value)| key.starts_with('$') || has_directive(value)),
        Value::Array(list) => list.iter().any(has_directive),
        _ => false,
    }
}

/// A merge that is not refused leaks no directive, and a second one changes nothing unless the patch lists
/// an element twice or unclearly, which only `skip` lets pass. Returns whether it got as far as the second.
pub(crate) fn merge(data: &[u8]) -> bool {
    let mut builder = Builder { bytes: data.iter(), is_patch: false };
    let (api_version, kind) = builder.pick(&KINDS);
    let merge = Merge {
        order: builder.pick(&[Order::Keep, Order::Kustomize, Order::Kubectl]),
        lists: builder.pick(&[ListMode::Refuse, ListMode::Merge, ListMode::Replace]),
        args: builder.pick(&[None, Some(ArgsMode::Replace), Some(ArgsMode::Merge)]),
        missing_container: builder.pick(&[None, Some(MissingContainer::Add), Some(MissingContainer::Skip)]),
    };
    let schema = KindSchema::new(api_version, kind);
    // Half of a Pod's cases are all containers, so that `*` often meets a named one.
    let containers = (kind == "Pod" && builder.below(2) == 1).then(|| schema.root().field("spec").field("containers"));
    let build = |builder: &mut Builder<'_>| match containers {
        Some(containers) => json!({"spec": {"containers": builder.list(containers)}}),
        None => builder.value(schema.root()),
    };
    let base = build(&mut builder);
    builder.is_patch = true;
    let patch = build(&mut builder);

    let apply = |mut value: Value| {
        let mut remarks = Remarks::default();
        merge.apply(&mut value, &patch, schema.root(), &mut remarks);
        if remarks.has_errors() {
            Err(remarks.0)
        } else {
            Ok((value, remarks.0.iter().any(|remark| matches!(remark.rule, Rule::RepeatedElement | Rule::MergeKey))))
        }
    };
    let Ok((once, contradicts_itself)) = apply(base.clone()) else { return false };
    let case = || format!("{merge:?} on a {kind}\nbase  {base}\npatch {patch}\nonce  {once}");
    assert!(!has_directive(&once), "a directive leaked: {}", case());
    let mask = super::field_mask_of(&patch, &base, schema.root());
    let within_mask = changed_paths(&mask.copy_of(&base), &mask.copy_of(&once));
    assert!(within_mask == changed_paths(&base, &once), "a change is out of the patch's mask: {}", case());
    if contradicts_itself {
        return false;
    }
    let twice = apply(once.clone()).map(|(value, _)| value);
    assert!(twice.as_ref() == Ok(&once), "{}\ntwice {:?}", case(), twice.map(|value| value.to_string()));
    true
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed, TestRunner};

    use super::{ArgsMode, KindSchema, Merge, Remarks, json};

    #[test]
    fn merges_are_idempotent_and_leak_no_directive() {
        let config =
            Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let merged = std::cell::Cell::new(0);
        let outcome = TestRunner::new(config).run(&proptest::collection::vec(any::<u8>(), 300), |data| {
            merged.set(merged.get() + usize::from(super::merge(&data)));
            Ok(())
        });
        outcome.unwrap();
        assert!(merged.get() > 500, "only {} patches were accepted", merged.get());
    }

    #[test]
    fn ports_that_only_a_second_run_would_take_for_one_are_refused() {
        let mut value = json!({"spec": {"containers": [{"name": "c"}]}});
        let patch = json!({"spec": {"containers": [
            {"name": "*", "ports": [
                {"name": "a", "containerPort": 2}, {"name": "b", "protocol": "UDP", "containerPort": 1},
            ]},
            {"name": "*", "ports": [{"protocol": "SCTP", "containerPort": 2}, {"name": "d", "containerPort": 1}]},
            {"name": "c", "ports": [{"name": "b", "containerPort": 2}, {"name": "d", "containerPort": 2}]},
        ]}});
        let mut remarks = Remarks::default();
        Merge::default().apply(&mut value, &patch, KindSchema::new("v1", "Pod").root(), &mut remarks);
        assert!(
            remarks.0.iter().any(|remark| remark.message.text.contains("a second run would differ")),
            "{remarks:?}"
        );
    }

    /// Flags alone never contradict each other, so here a refusal is a failure too.
    #[test]
    fn flags_for_every_container_and_for_a_named_one_merge_once_and_for_all() {
        let flags = || proptest::collection::vec(proptest::sample::select(super::FLAGS), 0..4);
        let containers = |names| proptest::sample::subsequence(names, 0..3).prop_shuffle();
        let lists =
            (containers(vec!["a", "b"]), containers(vec!["*", "b", "c"]), proptest::collection::vec(flags(), 4));
        let config =
            Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let outcome = TestRunner::new(config).run(&lists, |(in_base, in_patch, mut flags)| {
            let mut pod = |names: Vec<&str>| {
                let containers: Vec<_> = names.iter().map(|name| json!({"name": name, "args": flags.pop()})).collect();
                json!({"spec": {"containers": containers}})
            };
            let (mut value, patch) = (pod(in_base), pod(in_patch));
            let (schema, mut remarks) = (KindSchema::new("v1", "Pod"), Remarks::default());
            let merge = Merge { args: Some(ArgsMode::Merge), ..Merge::default() };
            merge.apply(&mut value, &patch, schema.root(), &mut remarks);
            let once = value.clone();
            merge.apply(&mut value, &patch, schema.root(), &mut remarks);
            prop_assert!(!remarks.has_errors(), "{remarks:?}");
            prop_assert_eq!(value, once);
            Ok(())
        });
        outcome.unwrap();
    }
}
