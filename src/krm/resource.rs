//! One item of a run. It stays text until something needs its value.

use std::borrow::Cow;

use serde_json::Value;

use super::annotations::SetAside;
use super::{Document, Identity, QuotedPlaceholders, annotations};
use crate::diagnostics::{Finding, PackageFile, ResourceRef, Rule, Severity};
use crate::value::scalar_text;
use crate::yaml;
use crate::yaml::{Dialect, Edit, Packed};

pub(crate) struct Resource {
    document: Document,
    identity: Identity,
    /// Oldest first.
    earlier: Vec<Identity>,
    state: State,
    pub(super) quoted: QuotedPlaceholders,
    /// A config, or a file that a config names as a patch.
    pub(super) is_ours: bool,
}

enum State {
    Untouched,
    /// Untouched, and loaded for an edit that is to come.
    Ready {
        value: Value,
        set_aside: SetAside,
    },
    Opened {
        value: Held,
        set_aside: SetAside,
    },
    Deleted,
}

enum Held {
    Plain(Value),
    Packed(Packed),
}

impl Held {
    fn get(&self) -> Result<Cow<'_, Value>, yaml::Error> {
        match self {
            Self::Plain(value) => Ok(Cow::Borrowed(value)),
            Self::Packed(packed) => packed.unpack().map(Cow::Owned),
        }
    }

    fn unpack(&mut self) -> Result<&mut Value, yaml::Error> {
        match self {
            Self::Plain(value) => Ok(value),
            Self::Packed(packed) => {
                *self = Self::Plain(packed.unpack()?);
                self.unpack()
            }
        }
    }

    fn pack(&mut self) {
        if let Self::Plain(value) = self
            && let Some(packed) = Packed::of(value)
        {
            *self = Self::Packed(packed);
        }
    }
}

impl From<&Resource> for ResourceRef {
    fn from(resource: &Resource) -> Self {
        let index = resource.index_in_file().unwrap_or(0);
        let file = resource.package_path().map(|path| PackageFile { path: path.to_owned(), index });
        let is_secret = resource.identities().any(|identity| identity.kind == "Secret");
        Self { file, is_secret, ..resource.identity().into() }
    }
}

impl Resource {
    pub(super) fn new(document: Document) -> Self {
        let identity = Identity::of_document(&document);
        let earlier = annotations::earlier_identities(&document, &identity);
        let is_ours = identity.api_version.starts_with("krm-patch.dev/");
        Self { document, identity, earlier, state: State::Untouched, quoted: QuotedPlaceholders::default(), is_ours }
    }

    pub(crate) fn document(&self) -> &Document {
        &self.document
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    /// Every identity that the resource has had, oldest first and the current one last.
    pub(crate) fn identities(&self) -> impl Iterator<Item = &Identity> {
        self.earlier.iter().chain([&self.identity])
    }

    /// The two identities that a target's name and namespace may match.
    pub(crate) fn first_and_current(&self) -> [&Identity; 2] {
        [self.earlier.first().unwrap_or(&self.identity), &self.identity]
    }

    pub(super) fn is_candidate(&self) -> bool {
        !self.is_ours && !self.is_deleted()
    }

    pub(crate) fn is_opened(&self) -> bool {
        matches!(self.state, State::Opened { .. })
    }

    pub(crate) fn is_deleted(&self) -> bool {
        matches!(self.state, State::Deleted)
    }

    pub(crate) fn is_from_kustomize(&self) -> bool {
        annotations::is_from_kustomize(&self.document)
    }

    /// kustomize and kpt keep local config, such as a patch file in a package, out of the cluster.
    pub(crate) fn is_local_config(&self) -> bool {
        !matches!(annotations::read(&self.document, &[annotations::LOCAL_CONFIG]), None | Some("false"))
    }

    /// Helm makes and deletes a hook apart from the release, so a resource may have its name.
    pub(crate) fn is_helm_hook(&self) -> bool {
        annotations::read(&self.document, &["helm.sh/hook"]).is_some()
    }

    /// Whether the resource's own annotation turns a rule off for it.
    pub(crate) fn skips(&self, rule: Rule) -> bool {
        let annotations = self.metadata_map("annotations");
        let listed = annotations.iter().filter(|(key, _)| *key == annotations::SKIP);
        listed.flat_map(|(_, rules)| rules.split(',')).any(|name| name.trim() == rule.name())
    }

    /// Whether it is one of kubeadm's configs, or a resource of Cluster API that holds one.
    pub(crate) fn is_for_kubeadm(&self) -> bool {
        ["kubeadm.k8s.io", "bootstrap.cluster.x-k8s.io", "controlplane.cluster.x-k8s.io"]
            .contains(&self.identity().group())
    }

    /// The first key that the resource's text has twice in one map. In a config for kubeadm, that is most often a
    /// flag which loses one of its values.
    pub(crate) fn repeated_key(&self) -> Option<Finding> {
        let repeat = self.document.node().refuse_duplicate_keys().err().filter(|_| !self.skips(Rule::RepeatedKey))?;
        let severity = if self.is_for_kubeadm() { Severity::WrongResult } else { Severity::Advice };
        let finding = Finding::new(severity, Rule::RepeatedKey, repeat.message.text);
        let location = self.as_written().input().location(repeat.line);
        Some(finding.help("the last one counts, so remove the earlier").at(location).about(self))
    }

    /// The file that kpt read the resource from.
    pub(crate) fn package_path(&self) -> Option<&str> {
        annotations::read(&self.document, &annotations::PATH)
    }

    pub(super) fn index_in_file(&self) -> Option<usize> {
        annotations::read(&self.document, &annotations::INDEX)?.parse().ok()
    }

    /// The resource's text under the name by which its author knows it.
    pub(crate) fn as_written(&self) -> Document {
        match (self.package_path(), self.index_in_file()) {
            (None, _) => self.document.clone(),
            (Some(path), None | Some(0)) => self.document.relayed_as(path),
            (Some(path), Some(index)) => {
                self.document.relayed_as(&format!("{path}, document {}", index.saturating_add(1)))
            }
        }
    }

    /// The current labels or annotations, the orchestrators' own included.
    pub(super) fn metadata_map(&self, name: &str) -> Vec<(Cow<'_, str>, Cow<'_, str>)> {
        let written = self.document.node().get("metadata").and_then(|metadata| metadata.get(name));
        let written = written.into_iter().flat_map(|map| map.entries());
        let written = written.map(|(key, value)| {
            let text = value.scalar().filter(|_| !value.is_null()).unwrap_or_default();
            (Cow::from(key), Cow::from(text))
        });
        let State::Opened { value, set_aside } = &self.state else { return written.collect() };

        let value = value.get().unwrap_or_default();
        let current = value["metadata"][name].as_object().into_iter().flatten();
        let current = current.map(|(key, value)| (key.clone().into(), scalar_text(value).unwrap_or_default().into()));
        current.chain(written.filter(|(key, _)| name == "annotations" && set_aside.holds(key))).collect()
    }

    fn blame(&self, error: yaml::Error) -> Finding {
        self.as_written().input().blame(error).about(self)
    }

    pub(super) fn load(&self) -> Result<(Value, SetAside), Finding> {
        let loaded = self.document.node().to_value(Dialect::Kubectl);
        let mut value = loaded.map_err(|error| self.blame(error))?;
        let set_aside = SetAside::take_from(&mut value);
        Ok((value, set_aside))
    }

    pub(super) fn is_untouched(&self) -> bool {
        matches!(self.state, State::Untouched)
    }

    /// Keeps what `load` gave for the first edit.
    pub(super) fn make_ready(&mut self, (value, set_aside): (Value, SetAside)) {
        self.state = State::Ready { value, set_aside };
    }

    /// The value as it came in, without the orchestrators' annotations.
    pub(crate) fn original_value(&self) -> Result<Value, Finding> {
        Ok(self.load()?.0)
    }

    /// The value as it is now, without the orchestrators' annotations.
    pub(crate) fn value(&self) -> Result<Cow<'_, Value>, Finding> {
        match &self.state {
            State::Opened { value, .. } => value.get().map_err(|error| self.blame(error)),
            State::Ready { value, .. } => Ok(Cow::Borrowed(value)),
            State::Untouched | State::Deleted => self.original_value().map(Cow::Owned),
        }
    }

    pub(super) fn edit<T>(&mut self, change: impl FnOnce(&mut Value) -> T) -> Result<T, Finding> {
        let (mut value, mut set_aside) = match std::mem::replace(&mut self.state, State::Untouched) {
            State::Ready { value, set_aside } | State::Opened { value: Held::Plain(value), set_aside } => {
                (value, set_aside)
            }
            State::Opened { value: Held::Packed(packed), set_aside } => {
                (packed.unpack().map_err(|error| self.blame(error))?, set_aside)
            }
            State::Untouched | State::Deleted => self.load()?,
        };
        // Compared as values, since a name such as `no` or `010` does not read back as it is spelled.
        let before = Identity::of_value(&value);
        let outcome = change(&mut value);
        let after = Identity::of_value(&value);
        if after != before {
            if annotations::is_from_kustomize(&self.document) {
                set_aside.record_rename(&self.identity);
            }
            self.earlier.push(std::mem::replace(&mut self.identity, after));
        }
        self.state = State::Opened { value: Held::Plain(value), set_aside };
        Ok(outcome)
    }

    pub(super) fn delete(&mut self) {
        self.state = State::Deleted;
    }

    /// Makes an edited value take less memory, and longer to read.
    pub(super) fn pack(&mut self) {
        if let State::Opened { value, .. } = &mut self.state {
            value.pack();
        }
    }

    /// Ends the editing: the orchestrators' annotations go back, and placeholders get their quotes.
    pub(super) fn close(&mut self) {
        let State::Opened { value: held, set_aside } = &mut self.state else { return };
        if set_aside.is_empty() && self.quoted.is_empty() {
            return;
        }
        let was_packed = matches!(held, Held::Packed(_));
        // A value that cannot be unpacked is refused by the writer.
        let Ok(value) = held.unpack() else { return };
        set_aside.put_back(value);
        let quotes = self.quoted.found_in(value);
        if (was_packed || !quotes.is_empty())
            && let Some(packed) = Packed::of(value)
        {
            *held = Held::Packed(packed.with_quotes(quotes));
        }
    }

    pub(super) fn pending_edit(&self) -> Option<Edit<'_>> {
        match &self.state {
            State::Untouched | State::Ready { .. } => None,
            State::Opened { value: Held::Plain(value), .. } => Some(Edit::Replace(value)),
            State::Opened { value: Held::Packed(packed), .. } => Some(Edit::ReplacePacked(packed)),
            State::Deleted => Some(Edit::Remove),
        }
    }
}
