//! Withholds what a finding would tell of a Secret in places that are public elsewhere.
//!
//! A Secret's own values are never quoted. But `replacements` can copy one into any field, and kustomize reads the
//! later lines of a value in an env file as keys.

use std::collections::HashSet;

use serde_json::Value;

use super::values::{at, keys};
use crate::diagnostics::{Finding, Message};
use crate::krm::{Document, Resource, Resources, secrets};
use crate::kustomize::capture::{CapturedLayer, Recording, TraceId};
use crate::kustomize::field;
use crate::value::{FieldPath, Segment, base64, scalar_text};

/// A text that shares this many bytes in a row with a Secret's value is taken to come from it.
const SHARED_RUN: usize = 6;

/// A shorter text is found in any message by chance.
const SHORTEST_SOUGHT: usize = 3;

/// The keys of a kustomization through which a value can get from one resource into another.
const COPYING_KEYS: [&str; 3] = ["replacements", "vars", "transformers"];

const MAY_BE_A_LINE: &str = "kustomize reads each line of an env file as KEY=VALUE, so a key may be a line of a value";
const MAY_BE_A_COPY: &str = "the build may have copied it from a Secret";

/// The values of one build's Secrets, if the build can copy them.
pub(super) struct Secrecy<'a> {
    layers: &'a [CapturedLayer],
    recording: Option<&'a Recording<'a>>,
    /// Each value, and each of its parts between delimiters, since a replacement can take just one.
    parts: HashSet<String>,
    /// Each stretch of `SHARED_RUN` bytes in a value, and each shorter value.
    runs: HashSet<Vec<u8>>,
}

impl<'a> Secrecy<'a> {
    pub(super) fn new(layers: &'a [CapturedLayer], recording: Option<&'a Recording<'a>>, built: &Resources) -> Self {
        let mut secrecy = Self { layers, recording, parts: HashSet::new(), runs: HashSet::new() };
        let can_copy =
            layers.iter().any(|layer| COPYING_KEYS.iter().any(|key| field(&layer.built.root, key).is_some()));
        if !can_copy && !has_remote_base(layers) {
            return secrecy;
        }
        // A Secret that only feeds a replacement is often not in the finished build.
        let snapshots = recording.into_iter().flat_map(|recording| &recording.snapshots);
        let resources = snapshots.map(|snapshot| &snapshot.resources).chain([built]).flat_map(Resources::iter);
        let mut stored = HashSet::new();
        for (_, secret) in resources.filter(|(_, resource)| secrets::was_ever_secret(resource)) {
            let value = secret.value().unwrap_or_default();
            ["data", "stringData"].iter().for_each(|key| collect_scalars(&value[key], &mut stored));
        }

        let decoded: Vec<_> = stored.iter().filter_map(|text| String::from_utf8(base64::decode(text)?).ok()).collect();
        for text in stored.into_iter().chain(decoded) {
            let length = text.len().clamp(SHORTEST_SOUGHT, SHARED_RUN);
            secrecy.runs.extend(text.as_bytes().windows(length).map(<[u8]>::to_vec));
            secrecy.parts.extend(text.split(|character: char| !character.is_alphanumeric()).map(str::to_owned));
            secrecy.parts.insert(text);
        }
        secrecy.parts.remove("");
        secrecy
    }

    /// `patches` are those that the resource got. What they or its own file spell out is public.
    pub(super) fn hidden_in<'p>(
        &self,
        resource: &Resource,
        trace: Option<&TraceId>,
        patches: impl IntoIterator<Item = &'p Document>,
    ) -> HiddenTexts {
        let traced = self.recording.zip(trace);
        let origins = traced.into_iter().flat_map(|(all, trace)| [all.origin(trace), all.last_regeneration(trace)]);
        let origins: Vec<&Document> = origins.flatten().collect();
        let value = resource.value().unwrap_or_default().into_owned();
        if secrets::was_ever_secret(resource) && !self.has_only_written_keys(&origins) {
            let texts: HashSet<_> = keys(&value["data"]).map(str::to_owned).collect();
            return HiddenTexts {
                telltales: texts.iter().map(|key| start_of(key)).collect(),
                texts,
                resource: value,
                reason: MAY_BE_A_LINE,
            };
        }

        // Check itself withholds the values in a Secret.
        let mut texts = HashSet::new();
        if !self.parts.is_empty() && !secrets::was_ever_secret(resource) {
            collect_scalars(&value, &mut texts);
            let history = traced.into_iter().flat_map(|(recording, trace)| recording.history(trace));
            history.for_each(|(_, earlier)| collect_scalars(&earlier.value().unwrap_or_default(), &mut texts));
            texts.retain(|text| self.may_have_given(text));
        }
        if !texts.is_empty() {
            let mut written = HashSet::new();
            let mut note = |document: &Document| collect_scalars(&document.value().unwrap_or_default(), &mut written);
            patches.into_iter().for_each(&mut note);
            origins.into_iter().for_each(&mut note);
            texts.retain(|text| !written.contains(text));
        }
        let runs = texts.iter().flat_map(|text| self.runs_in(text)).map(<[u8]>::to_vec);
        let telltales = runs.chain(texts.iter().map(|text| start_of(text))).collect();
        HiddenTexts { texts, telltales, resource: value, reason: MAY_BE_A_COPY }
    }

    /// Whether we know where a Secret comes from, and no env file can have given it a key.
    fn has_only_written_keys(&self, origins: &[&Document]) -> bool {
        let reads_env_file = |generator: &Document| ["envs", "env"].iter().any(|key| field(generator, key).is_some());
        let mut generators =
            self.layers.iter().flat_map(|layer| layer.built.list("secretGenerator").unwrap_or_default());
        let is_one_file = matches!(origins, [only] if only.get("kind").is_some());
        is_one_file || !origins.is_empty() && !generators.any(|generator| reads_env_file(&generator))
    }

    fn may_have_given(&self, text: &str) -> bool {
        self.parts.contains(text) || self.runs_in(text).next().is_some()
    }

    fn runs_in<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t [u8]> {
        stretches(text).filter(|run| self.runs.contains(*run))
    }
}

/// We cannot see whether a remote base has `replacements`.
fn has_remote_base(layers: &[CapturedLayer]) -> bool {
    let lists = layers.iter().flat_map(|layer| ["resources", "bases", "components"].map(|key| layer.built.list(key)));
    lists.flatten().flatten().any(|entry| entry.text(&[]).is_some_and(|path| path.contains([':', '?'])))
}

/// The texts in one resource that no finding may show.
pub(super) struct HiddenTexts {
    texts: HashSet<String>,
    /// What gives one away in a message, which may quote only a part of it.
    telltales: HashSet<Vec<u8>>,
    resource: Value,
    reason: &'static str,
}

impl HiddenTexts {
    /// The finding as it is, or else only its rule and its place.
    pub(super) fn withhold_from(&self, finding: Finding) -> Finding {
        let is_hidden_step = |step: &Segment| match step {
            Segment::Key(text) | Segment::Element { value: text, .. } => self.texts.contains(text),
            Segment::Index(_) => false,
        };
        let public_path = FieldPath(finding.path.0.iter().take_while(|step| !is_hidden_step(step)).cloned().collect());
        let words = finding.message.to_string();
        let would_show = public_path != finding.path
            || scalar_text(at(&self.resource, &finding.path)).is_some_and(|value| self.texts.contains(&value))
            || stretches(&words).any(|run| self.telltales.contains(run));
        if !would_show {
            return finding;
        }
        let message = Message::from("something here breaks this rule, and is not shown")
            .note(self.reason)
            .help(format!("for the rule, run `krm-patch rule {}`", finding.rule));
        let bare = Finding::new(finding.severity, finding.rule, message).field(public_path);
        let located = finding.location.iter().cloned().fold(bare, Finding::at);
        finding.resource.iter().cloned().fold(located, Finding::about)
    }

    /// A value with a mark in place of each hidden text.
    pub(super) fn masked(&self, value: &Value) -> Value {
        match value {
            _ if self.texts.is_empty() => value.clone(),
            Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), self.masked(field))).collect(),
            Value::Array(elements) => elements.iter().map(|element| self.masked(element)).collect(),
            scalar if scalar_text(scalar).is_some_and(|text| self.texts.contains(&text)) => secrets::WITHHELD.into(),
            scalar => scalar.clone(),
        }
    }
}

fn stretches(text: &str) -> impl Iterator<Item = &[u8]> {
    (SHORTEST_SOUGHT..=SHARED_RUN).flat_map(|length| text.as_bytes().windows(length))
}

fn start_of(text: &str) -> Vec<u8> {
    text.bytes().take(SHARED_RUN).collect()
}

fn collect_scalars(value: &Value, texts: &mut HashSet<String>) {
    match value {
        Value::Object(fields) => fields.values().for_each(|field| collect_scalars(field, texts)),
        Value::Array(elements) => elements.iter().for_each(|element| collect_scalars(element, texts)),
        scalar => texts.extend(scalar_text(scalar)),
    }
}
