//! The keys of a kustomization that set fields in many resources: `namespace`, names, labels, `replicas` and `images`.
//! A built-in transformer's config says the same things.

use serde_json::Value;

use super::images;
use crate::blame::writes::{Write, Writes, for_each_scalar, is_same_scalar};
use crate::diagnostics::Location;
use crate::krm::{Document, Identity, NO_NAMESPACE, Resource};
use crate::kustomize::field;
use crate::value::{Segment, scalar_text};

const WORKLOADS: [&str; 7] =
    ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob", "ReplicationController"];
const SCALED: [&str; 4] = ["Deployment", "ReplicaSet", "StatefulSet", "ReplicationController"];

#[derive(Default)]
pub(in crate::blame) struct Settings {
    namespaces: Vec<Document>,
    prefixes: Vec<Document>,
    suffixes: Vec<Document>,
    pairs: Vec<Pairs>,
    replicas: Vec<Document>,
    images: Vec<Document>,
}

/// A map of labels or of annotations.
struct Pairs {
    map: Document,
    /// `labels` or `annotations`.
    field: &'static str,
    reach: Reach,
    /// Further places, each as `{path: spec/template/metadata/labels, kind: Rollout}`.
    field_specs: Vec<Document>,
}

/// Where pairs are sure to be written. They are also known by the changes that they make.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    /// Only where its `field_specs` say.
    Listed,
    Metadata,
    Templates,
    Selectors,
}

impl Settings {
    /// `written` is the key's value or, for a list, one of its entries.
    pub(in crate::blame) fn add_key(&mut self, key: &str, written: Document) {
        let is_on = |option| field(&written, option).is_some_and(|it| it.text(&[]) == Some("true"));
        match key {
            "namespace" => self.namespaces.push(written),
            "namePrefix" => self.prefixes.push(written),
            "nameSuffix" => self.suffixes.push(written),
            "commonLabels" => self.pairs.push(Pairs::new("labels", written, Reach::Selectors)),
            "commonAnnotations" => self.pairs.push(Pairs::new("annotations", written, Reach::Templates)),
            "labels" => {
                let reach = match (is_on("includeSelectors"), is_on("includeTemplates")) {
                    (true, _) => Reach::Selectors,
                    (_, true) => Reach::Templates,
                    _ => Reach::Metadata,
                };
                let (map, field_specs) = (field(&written, "pairs"), written.elements_of("fields"));
                self.pairs.extend(map.map(|map| Pairs { field_specs, ..Pairs::new("labels", map, reach) }));
            }
            "replicas" => self.replicas.push(written),
            "images" => self.images.push(written),
            _ => {}
        }
    }

    /// Adds labels or annotations that go to the places of `field_specs`. `field` says which of the two they are.
    pub(in crate::blame) fn add_pairs(&mut self, field: &'static str, map: Document, field_specs: &[Document]) {
        self.pairs.push(Pairs { map, field, reach: Reach::Listed, field_specs: field_specs.to_vec() });
    }

    /// Adds what the config of a built-in transformer sets.
    pub(in crate::blame) fn add_transformer(&mut self, config: &Document) {
        if config.text(&["kind"]) == Some("NamespaceTransformer") && config.text(&["unsetOnly"]) != Some("true") {
            self.namespaces.extend(config.get("metadata").and_then(|metadata| metadata.get("namespace")));
        }
        self.prefixes.extend(config.get("prefix"));
        self.suffixes.extend(config.get("suffix"));
        for field in ["labels", "annotations"] {
            config.get(field).into_iter().for_each(|map| self.add_pairs(field, map, &config.elements_of("fieldSpecs")));
        }
        self.replicas.extend(config.get("replica"));
        self.images.extend(config.get("imageTag"));
    }

    /// `resource` is the resource after the step, and has the value `after`.
    pub(in crate::blame) fn add_writes(&self, writes: &mut Writes, before: &Value, after: &Value, resource: &Resource) {
        let lists = [&self.namespaces, &self.prefixes, &self.suffixes, &self.replicas, &self.images];
        if self.pairs.is_empty() && lists.iter().all(|list| list.is_empty()) {
            return;
        }
        for_each_scalar(after, &mut |path, new| {
            let old = path.find(before);
            let is_changed = old.is_none_or(|old| !is_same_scalar(old, new));
            let keys = path.0.iter().filter_map(|step| if let Segment::Key(key) = step { Some(&**key) } else { None });
            let scalar = Scalar { keys: keys.collect(), old, new, is_changed, identity: resource.identity() };
            if let Some(line) = self.line_for(&scalar, resource) {
                writes.below(path).own = Some(Write::at(line));
            }
        });
    }

    /// The settings are asked from the last that kustomize carries out to the first.
    fn line_for(&self, scalar: &Scalar<'_>, resource: &Resource) -> Option<Location> {
        let image = || {
            let is_known = matches!(scalar.keys[..], [.., "containers" | "initContainers", "image"]);
            let texts = scalar.old?.as_str().zip(scalar.new.as_str()).filter(|_| scalar.is_changed || is_known)?;
            images::line_for(&self.images, texts.0, texts.1)
        };
        image()
            .or_else(|| self.replica_line(scalar, resource))
            .or_else(|| self.pair_line(scalar))
            .or_else(|| self.affix_line(scalar))
            .or_else(|| self.namespace_line(scalar))
    }

    fn pair_line(&self, scalar: &Scalar<'_>) -> Option<Location> {
        let (key, holder) = scalar.keys.split_last()?;
        let stating = || {
            let with_value = self.pairs.iter().rev().filter_map(|pairs| Some((pairs, pairs.map.get(key)?)));
            with_value.filter(|(_, value)| scalar.is_in(value))
        };
        // The `configurations` of any layer may add places. Only pairs that go to selectors go there too.
        let may_go_elsewhere = |pairs: &Pairs| {
            let goes_anywhere = pairs.field == "annotations" || matches!(pairs.reach, Reach::Listed | Reach::Selectors);
            scalar.is_changed && goes_anywhere
        };
        let sure = stating().find(|(pairs, _)| pairs.go_to(holder, scalar.identity));
        sure.or_else(|| stating().find(|(pairs, _)| may_go_elsewhere(pairs))).map(|(_, value)| value.location())
    }

    fn replica_line(&self, scalar: &Scalar<'_>, resource: &Resource) -> Option<Location> {
        let is_known = scalar.keys == ["spec", "replicas"] && SCALED.contains(&scalar.identity.kind.as_str());
        let is_for_it = |entry: &&Document| {
            let name = field(entry, "name");
            resource.identities().any(|identity| name.as_ref().and_then(|it| it.text(&[])) == Some(&identity.name))
        };
        let entry = self.replicas.iter().filter(|_| scalar.is_changed || is_known).rfind(is_for_it)?;
        field(entry, "count").filter(|count| scalar.new.is_number() && scalar.is_in(count)).map(|it| it.location())
    }

    fn affix_line(&self, scalar: &Scalar<'_>) -> Option<Location> {
        let (old, new) = scalar.old?.as_str().zip(scalar.new.as_str()).filter(|_| scalar.is_changed)?;
        let stated = |affixes: &'_ [Document], text: &str| {
            affixes.iter().rfind(|affix| !text.is_empty() && affix.text(&[]) == Some(text)).map(Document::location)
        };
        new.match_indices(old).find_map(|(start, _)| {
            let (prefix, suffix) = (&new[..start], &new[start + old.len()..]);
            let (prefix_line, suffix_line) = (stated(&self.prefixes, prefix), stated(&self.suffixes, suffix));
            let is_explained =
                (prefix.is_empty() || prefix_line.is_some()) && (suffix.is_empty() || suffix_line.is_some());
            prefix_line.or(suffix_line).filter(|_| is_explained)
        })
    }

    fn namespace_line(&self, scalar: &Scalar<'_>) -> Option<Location> {
        let is_known = match scalar.keys[..] {
            ["metadata", "namespace"] => scalar.identity.effective_namespace() != NO_NAMESPACE,
            ["metadata", "name"] => scalar.identity.kind == "Namespace" && scalar.identity.api_version == "v1",
            _ => false,
        };
        let namespace = self.namespaces.last().filter(|_| scalar.is_changed || is_known)?;
        scalar.is_in(namespace).then(|| namespace.location())
    }
}

/// One scalar of a resource after the step.
struct Scalar<'a> {
    /// Its path, without the indexes.
    keys: Vec<&'a str>,
    old: Option<&'a Value>,
    new: &'a Value,
    is_changed: bool,
    identity: &'a Identity,
}

impl Scalar<'_> {
    fn is_in(&self, written: &Document) -> bool {
        scalar_text(self.new).is_some_and(|text| written.node().scalar() == Some(&text))
    }
}

impl Pairs {
    fn new(field: &'static str, map: Document, reach: Reach) -> Self {
        Self { map, field, reach, field_specs: Vec::new() }
    }

    /// Whether they are sure to be written into the map at `holder`.
    fn go_to(&self, holder: &[&str], identity: &Identity) -> bool {
        let names_it = |spec: &Document| {
            let parts =
                [("kind", identity.kind.as_str()), ("group", identity.group()), ("version", identity.version())];
            let steps = spec.text(&["path"]).unwrap_or_default().trim_start_matches('/').split('/');
            parts.iter().all(|(key, part)| spec.text(&[key]).is_none_or(|wanted| wanted.is_empty() || wanted == *part))
                && steps.map(|step| step.trim_end_matches("[]")).eq(holder.iter().copied())
        };
        self.reach_needed(holder, identity).is_some_and(|needed| needed <= self.reach)
            || self.field_specs.iter().any(names_it)
    }

    /// The reach with which kustomize writes pairs into the map at `holder`, if that is a place which it knows.
    fn reach_needed(&self, holder: &[&str], identity: &Identity) -> Option<Reach> {
        let kind = identity.kind.as_str();
        let is_built_in = !identity.group().contains('.') || identity.group().ends_with(".k8s.io");
        let has_pods = is_built_in && WORKLOADS.contains(&kind);
        match holder {
            ["metadata", field] if *field == self.field => Some(Reach::Metadata),
            [.., "template" | "jobTemplate", "metadata", field] if has_pods && *field == self.field => {
                Some(Reach::Templates)
            }
            _ if self.field != "labels" || !is_built_in => None,
            ["spec", "volumeClaimTemplates", "metadata", "labels"] if has_pods => Some(Reach::Templates),
            ["spec", "selector"] if matches!(kind, "Service" | "ReplicationController") => Some(Reach::Selectors),
            [.., "selector", "matchLabels"] if has_pods || kind == "PodDisruptionBudget" => Some(Reach::Selectors),
            [.., "labelSelector", "matchLabels"] if matches!(kind, "Deployment" | "StatefulSet") => {
                Some(Reach::Selectors)
            }
            [.., "podSelector", "matchLabels"] if kind == "NetworkPolicy" => Some(Reach::Selectors),
            _ => None,
        }
    }
}
