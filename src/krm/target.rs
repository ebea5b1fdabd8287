//! Which resources an entry is for, as kustomize's `target` says it.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use super::index::{Field, Lookup};
use super::pattern::Pattern;
use super::selector::Selector;
use super::{Identity, NO_NAMESPACE, Resource, index, pattern};
use crate::diagnostics::{Message, Remarks, Rule};
use crate::value::Segment;

/// Selects resources as in kustomize. Each field that is given must match.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[schemars(rename = "Target")]
pub(crate) struct TargetSpec {
    /// A regular expression for the whole API group. The core group is `^$`.
    pub(crate) group: Option<String>,
    /// A regular expression for the whole API version.
    pub(crate) version: Option<String>,
    /// A regular expression for the whole kind.
    pub(crate) kind: Option<String>,
    /// A regular expression for the whole name, as it first was or as it is now.
    pub(crate) name: Option<String>,
    /// A regular expression for the whole namespace, as it first was or as it is now.
    pub(crate) namespace: Option<String>,
    /// A selector such as `tier in (front,edge),!pinned`.
    pub(crate) label_selector: Option<String>,
    /// A selector, as for labels.
    pub(crate) annotation_selector: Option<String>,
    /// Leaves out what any of these matches.
    pub(crate) exclude: Option<Vec<TargetSpec>>,
}

impl TargetSpec {
    pub(crate) const KEYS: [&str; 7] =
        ["group", "version", "kind", "name", "namespace", "labelSelector", "annotationSelector"];

    fn fields(&self) -> [(&'static str, &str); 7] {
        let Self { group, version, kind, name, namespace, label_selector, annotation_selector, .. } = self;
        let written = [group, version, kind, name, namespace, label_selector, annotation_selector];
        std::array::from_fn(|index| (Self::KEYS[index], written[index].as_deref().unwrap_or_default()))
    }

    /// Makes each text that looks like a shell glob into the pattern for that glob, and returns the first of both.
    fn read_as_globs(&mut self) -> Option<(String, String)> {
        let texts = [&mut self.group, &mut self.version, &mut self.kind, &mut self.name, &mut self.namespace];
        let mut changes = Vec::new();
        for text in texts.into_iter().flatten() {
            if let Some(pattern) = pattern::from_glob(text) {
                changes.push((std::mem::replace(text, pattern.clone()), pattern));
            }
        }
        changes.extend(self.exclude.iter_mut().flatten().filter_map(Self::read_as_globs));
        changes.into_iter().next()
    }
}

/// A target as its author meant it, if they took its texts for shell globs.
pub(crate) struct AsGlob {
    pub(crate) target: Target,
    /// The first such text, and the pattern to write in its place.
    pub(crate) written: String,
    pub(crate) pattern: String,
}

/// A part of a target, or of a patch's identity, that a resource does not match.
pub(crate) struct Mismatch {
    pub(crate) key: &'static str,
    pub(crate) written: String,
    /// What to write to match the resource. A selector has no such text.
    pub(crate) actual: Option<String>,
}

/// What to write as `namespace` to match a resource. A cluster-scoped one is matched by none.
pub(super) fn namespace_of(resource: &Identity) -> &str {
    match resource.effective_namespace() {
        NO_NAMESPACE => "\"\"",
        namespace => namespace,
    }
}

#[derive(Clone, Copy)]
enum TargetPart {
    Kind,
    Name,
    Namespace,
    Group,
    Version,
    Labels,
    Annotations,
    Exclude,
}

impl TargetPart {
    /// The cheapest to test come first.
    const ALL: [Self; 8] = [
        Self::Kind,
        Self::Name,
        Self::Namespace,
        Self::Group,
        Self::Version,
        Self::Labels,
        Self::Annotations,
        Self::Exclude,
    ];
}

#[derive(Clone, Debug)]
pub(crate) struct Target {
    spec: TargetSpec,
    group: Pattern,
    version: Pattern,
    kind: Pattern,
    name: Pattern,
    namespace: Pattern,
    labels: Selector,
    annotations: Selector,
    excluded: Vec<Target>,
}

impl Target {
    /// A remark's path is a key of the target.
    pub(crate) fn parse(spec: TargetSpec, remarks: &mut Remarks) -> Option<Self> {
        fn field<T>(
            (key, written): (&str, &str),
            parse: fn(&str) -> Result<T, Message>,
            remarks: &mut Remarks,
        ) -> Option<T> {
            remarks.within_key(key, |remarks| remarks.ok(Rule::InvalidConfig, parse(written)))
        }
        let excluded = spec.exclude.iter().flatten().enumerate().map(|(index, spec)| {
            let parse = |remarks: &mut Remarks| Self::parse(spec.clone(), remarks);
            remarks.within_key("exclude", |remarks| remarks.within(|| Segment::Index(index), parse))
        });
        let excluded: Vec<Option<Self>> = excluded.collect();
        if spec.fields().iter().all(|(_, written)| written.trim().is_empty()) {
            remarks
                .error(Rule::InvalidConfig, "the target is empty")
                .help("say what it selects, or write `kind: .*` for every resource");
            return None;
        }
        let [patterns @ .., labels, annotations] = spec.fields();
        let [group, version, kind, name, namespace] = patterns.map(|written| field(written, Pattern::parse, remarks));
        let [labels, annotations] = [labels, annotations].map(|written| field(written, Selector::parse, remarks));
        Some(Self {
            group: group?,
            version: version?,
            kind: kind?,
            name: name?,
            namespace: namespace?,
            labels: labels?,
            annotations: annotations?,
            excluded: excluded.into_iter().collect::<Option<_>>()?,
            spec,
        })
    }

    pub(crate) fn as_glob(&self) -> Option<AsGlob> {
        let mut spec = self.spec.clone();
        let (written, pattern) = spec.read_as_globs()?;
        Some(AsGlob { target: Self::parse(spec, &mut Remarks::default())?, written, pattern })
    }

    pub(crate) fn excludes(&self, resource: &Resource) -> bool {
        self.excluded.iter().any(|excluded| excluded.fits(resource))
    }

    /// The kind and name as written, for finding what the author may have meant.
    pub(crate) fn as_identity(&self) -> Identity {
        let text = |written: &Option<String>| written.clone().unwrap_or_default();
        Identity { kind: text(&self.spec.kind), name: text(&self.spec.name), ..Identity::default() }
    }

    pub(super) fn matches(&self, resource: &Resource) -> bool {
        let current = resource.identity();
        // kpt passes these files as items too. A target that names no kind is not about them.
        let describes_package = matches!(current.kind.as_str(), "" | "Kptfile")
            || current.api_version.starts_with("kustomize.config.k8s.io/");
        !(describes_package && matches!(self.kind, Pattern::Any)) && self.fits(resource)
    }

    fn fits(&self, resource: &Resource) -> bool {
        TargetPart::ALL.into_iter().all(|part| self.fits_in(part, resource))
    }

    fn fits_in(&self, part: TargetPart, resource: &Resource) -> bool {
        let (current, identities) = (resource.identity(), resource.first_and_current());
        match part {
            TargetPart::Kind => self.kind.matches(&current.kind),
            TargetPart::Name => identities.iter().any(|had| self.name.matches(&had.name)),
            TargetPart::Namespace => identities.iter().any(|had| self.namespace.matches(had.effective_namespace())),
            TargetPart::Group => self.group.matches(current.group()),
            TargetPart::Version => self.version.matches(current.version()),
            TargetPart::Labels => self.labels.is_empty() || self.labels.matches(&resource.metadata_map("labels")),
            TargetPart::Annotations => {
                self.annotations.is_empty() || self.annotations.matches(&resource.metadata_map("annotations"))
            }
            TargetPart::Exclude => !self.excludes(resource),
        }
    }

    /// The parts of the target that the resource does not match.
    pub(super) fn mismatches(&self, resource: &Resource) -> Vec<Mismatch> {
        let (spec, has) = (&self.spec, resource.identity());
        let mismatch = |part| {
            let (key, written, actual) = match part {
                TargetPart::Kind => ("kind", &spec.kind, Some(has.kind.as_str())),
                TargetPart::Name => ("name", &spec.name, Some(has.name.as_str())),
                TargetPart::Namespace => ("namespace", &spec.namespace, Some(namespace_of(has))),
                TargetPart::Group if has.group().is_empty() => ("group", &spec.group, Some("^$")),
                TargetPart::Group => ("group", &spec.group, Some(has.group())),
                TargetPart::Version => ("version", &spec.version, Some(has.version())),
                TargetPart::Labels => ("labelSelector", &spec.label_selector, None),
                TargetPart::Annotations => ("annotationSelector", &spec.annotation_selector, None),
                TargetPart::Exclude => ("exclude", &None, None),
            };
            Mismatch { key, written: written.clone().unwrap_or_default(), actual: actual.map(str::to_owned) }
        };
        TargetPart::ALL.into_iter().filter(|part| !self.fits_in(*part, resource)).map(mismatch).collect()
    }

    pub(super) fn candidates(&self, lookup: &Lookup<'_>) -> Option<Vec<usize>> {
        let fewest = index::fewest([
            self.name.candidates(lookup, Field::Name, Field::NamePiece),
            self.kind.candidates(lookup, Field::Kind, Field::KindPiece),
            self.namespace.candidates(lookup, Field::Namespace, Field::NamespacePiece),
            self.labels.candidates(lookup, Field::Label),
            self.annotations.candidates(lookup, Field::Annotation),
        ]);
        fewest.map(|ids| ids.into_owned())
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let given = self.spec.fields().into_iter().filter(|(_, written)| !written.is_empty());
        let mut parts: Vec<String> = given.map(|(key, written)| format!("{key}: {written}")).collect();
        if !self.excluded.is_empty() {
            let excluded: Vec<String> = self.excluded.iter().map(Self::to_string).collect();
            parts.push(format!("exclude: [{}]", excluded.join(", ")));
        }
        write!(f, "{{{}}}", parts.join(", "))
    }
}
