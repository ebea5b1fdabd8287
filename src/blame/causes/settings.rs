//! The keys of a kustomization that set fields in many resources: `namespace`, names, labels, `replicas` and `images`.
//! A built-in transformer's config says the same things.

use serde_json::Value;

use super::images;
use crate::blame::writes::{Write, Writes, WrittenValue, for_each_scalar, is_same_scalar};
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
            "images" | "imageTags" => self.images.push(written),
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
            if let Some(write) = self.write_of(&scalar, resource) {
                writes.below(path).own = Some(write);
            }
        });
    }

    /// The settings are asked from the last that kustomize carries out to the first.
    fn write_of(&self, scalar: &Scalar<'_>, resource: &Resource) -> Option<Write> {
        let write = |values: Option<Vec<WrittenValue>>| Write::last_of(values?);
        write(self.images(scalar))
            .or_else(|| write(self.replicas(scalar, resource)))
            .or_else(|| write(self.pairs(scalar)))
            .or_else(|| write(self.affixes(scalar)))
            .or_else(|| write(self.namespaces(scalar)))
    }

    /// This and the following give the values that one kind of setting gave the scalar, if the last is the one that it has.
    fn images(&self, scalar: &Scalar<'_>) -> Option<Vec<WrittenValue>> {
        let is_known = matches!(scalar.keys[..], [.., "containers" | "initContainers", "image"]);
        let (old, new) = scalar.old?.as_str().zip(scalar.new.as_str()).filter(|_| scalar.is_changed || is_known)?;
        images::values(&self.images, old, new)
    }

    fn replicas(&self, scalar: &Scalar<'_>, resource: &Resource) -> Option<Vec<WrittenValue>> {
        let is_known = scalar.keys == ["spec", "replicas"] && SCALED.contains(&scalar.identity.kind.as_str());
        let is_for_it = |entry: &&Document| {
            let name = field(entry, "name");
            resource.identities().any(|identity| name.as_ref().and_then(|it| it.text(&[])) == Some(&identity.name))
        };
        let entries = self.replicas.iter().filter(|_| scalar.new.is_number() && (scalar.is_changed || is_known));
        scalar.ending(entries.filter(is_for_it).filter_map(|entry| field(entry, "count")))
    }

    fn pairs(&self, scalar: &Scalar<'_>) -> Option<Vec<WrittenValue>> {
        let (key, holder) = scalar.keys.split_last()?;
        let values_of = |goes_there: &dyn Fn(&Pairs) -> bool| {
            scalar.ending(self.pairs.iter().filter_map(|pairs| pairs.map.get(key).filter(|_| goes_there(pairs))))
        };
        // The `configurations` of any layer may add places. Of labels, only those that go to selectors go there too.
        let may_go_elsewhere = |pairs: &Pairs| {
            let is_for_annotations = holder.last() == Some(&"annotations");
            let is_alike = pairs.reach == Reach::Listed || is_for_annotations == (pairs.field == "annotations");
            scalar.is_changed
                && is_alike
                && (is_for_annotations || matches!(pairs.reach, Reach::Listed | Reach::Selectors))
        };
        values_of(&|pairs| pairs.go_to(holder, scalar.identity)).or_else(|| values_of(&may_go_elsewhere))
    }

    fn affixes(&self, scalar: &Scalar<'_>) -> Option<Vec<WrittenValue>> {
        let (old, new) = scalar.old?.as_str().zip(scalar.new.as_str()).filter(|_| scalar.is_changed)?;
        new.match_indices(old).find_map(|(start, _)| {
            let (prefixed, suffix) = new.split_at(start + old.len());
            let steps = [(&self.prefixes, &new[..start], prefixed), (&self.suffixes, suffix, new)];
            let value = |(stated, affix, result): (&Vec<Document>, &str, &str)| {
                Some((result.into(), stated.iter().rfind(|it| it.text(&[]) == Some(affix))?.location()))
            };
            steps.into_iter().filter(|(_, affix, _)| !affix.is_empty()).map(value).collect()
        })
    }

    /// Flux's or Argo CD's namespace takes the place of the kustomization's.
    fn namespaces(&self, scalar: &Scalar<'_>) -> Option<Vec<WrittenValue>> {
        let is_known = match scalar.keys[..] {
            ["metadata", "namespace"] => scalar.identity.effective_namespace() != NO_NAMESPACE,
            ["metadata", "name"] => scalar.identity.kind == "Namespace" && scalar.identity.api_version == "v1",
            _ => false,
        };
        scalar.ending(self.namespaces.last().filter(|_| scalar.is_changed || is_known).cloned())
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
    /// These values, if the last is the scalar's.
    fn ending(&self, written: impl IntoIterator<Item = Document>) -> Option<Vec<WrittenValue>> {
        let written: Vec<Document> = written.into_iter().collect();
        let is_last = written.last()?.node().scalar() == Some(&scalar_text(self.new)?);
        is_last.then(|| written.iter().map(|it| (it.value().unwrap_or_default(), it.location())).collect())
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
