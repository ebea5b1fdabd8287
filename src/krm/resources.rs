//! All the items of a run, and the way back from them to text.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::Value;

use super::index::{Field, Index};
use super::{Document, Identity, Input, QuotedPlaceholders, Resource, Target};
use crate::diagnostics::{Finding, Report, Rule, Severity};
use crate::parallel;
use crate::yaml::{Dialect, Edit, NodeId};

/// Once this much text has been edited, only the resource at hand stays a plain value, and the others are packed.
const PLAIN_BYTES: usize = 1 << 20;

/// A resource that has been packed this often is likely to be edited again, so it stays plain.
const PACKINGS: usize = 2;
/// The most text for which that holds.
const REVISITED_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ResourceId(pub(super) usize);

#[derive(Default)]
pub(crate) struct Resources {
    items: Vec<Resource>,
    /// Each input, with the items that it gave.
    inputs: Vec<(Input, Range<usize>)>,
    index: Index,
    /// The resources that `nearest` has looked at so far.
    pub(super) compared: usize,
    /// The size of the text of those that have been edited.
    opened_bytes: usize,
    last_edited: Option<ResourceId>,
    /// How often each resource has been left for another since packing began.
    times_left: HashMap<ResourceId, usize>,
    /// Those that stay plain as edits keep coming back to them, and the size of their text.
    revisited: HashSet<ResourceId>,
    revisited_bytes: usize,
}

impl std::ops::Index<ResourceId> for Resources {
    type Output = Resource;

    fn index(&self, id: ResourceId) -> &Resource {
        &self.items[id.0]
    }
}

impl Resources {
    /// Takes every map among the documents, or in a `List` among them, as a resource. The rest is left as it is.
    pub(crate) fn of_streams(inputs: impl IntoIterator<Item = Input>) -> Self {
        let mut resources = Self::default();
        for input in inputs {
            resources.add(&input, input.documents());
        }
        resources
    }

    pub(super) fn add(&mut self, input: &Input, documents: impl Iterator<Item = Document>) {
        let start = self.items.len();
        let maps = documents.flat_map(Document::flatten).filter(|document| document.node().is_map());
        self.items.extend(maps.map(Resource::new));
        self.inputs.push((input.clone(), start..self.items.len()));
    }

    /// The resources that a config may act on: not the deleted ones, nor configs and their patch files.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (ResourceId, &Resource)> {
        self.items.iter().enumerate().filter(|(_, item)| item.is_candidate()).map(|(id, item)| (ResourceId(id), item))
    }

    fn keep(&self, candidates: Option<Vec<usize>>, matches: impl Fn(&Resource) -> bool) -> Vec<ResourceId> {
        let candidates = candidates.unwrap_or_else(|| (0..self.items.len()).collect());
        let is_match = |id: &usize| self.items[*id].is_candidate() && matches(&self.items[*id]);
        candidates.into_iter().filter(is_match).map(ResourceId).collect()
    }

    pub(crate) fn select(&self, target: &Target) -> Vec<ResourceId> {
        self.keep(target.candidates(&self.index.over(&self.items)), |resource| target.matches(resource))
    }

    pub(crate) fn of_kind(&self, kind: &str) -> Vec<ResourceId> {
        let candidates = self.index.over(&self.items).with(Field::Kind, &[kind]).to_vec();
        self.keep(Some(candidates), |resource| resource.identity().kind == kind)
    }

    /// The resources that `matches` accepts, among those that once had this name and, if given, this namespace.
    fn named(&self, name: &str, namespace: Option<&str>, matches: impl Fn(&Resource) -> bool) -> Vec<ResourceId> {
        let lookup = self.index.over(&self.items);
        let by_name = lookup.with(Field::Name, &[name]);
        let by_namespace =
            namespace.filter(|_| by_name.len() > 1).map(|namespace| lookup.with(Field::Namespace, &[namespace]));
        let fewest = by_namespace.filter(|ids| ids.len() < by_name.len()).unwrap_or(by_name);
        self.keep(Some(fewest.to_vec()), matches)
    }

    /// The resources that have, or once had, the identity that a patch without a target gives. If it gives no
    /// namespace, those in the default one come before those in any.
    pub(crate) fn identified_by(&self, wanted: &Identity) -> Vec<ResourceId> {
        let found = self.with_identity(wanted);
        if wanted.name.is_empty() {
            // A patch need not repeat a name that is only a stand-in.
            let fits = |has: &Identity| {
                has.has_stand_in_name
                    && (wanted.api_version.is_empty() || has.api_version == wanted.api_version)
                    && (wanted.namespace.is_empty() || has.effective_namespace() == wanted.effective_namespace())
            };
            let stand_ins = || self.of_kind(&wanted.kind).into_iter().filter(|id| fits(self[*id].identity())).collect();
            return if found.is_empty() { stand_ins() } else { found };
        }
        if found.is_empty() && wanted.has_stand_in_name {
            // The patch gives the object its first name.
            return self.with_identity(&Identity { name: String::new(), ..wanted.clone() });
        }
        found
    }

    fn with_identity(&self, wanted: &Identity) -> Vec<ResourceId> {
        let is_exact =
            |had: &Identity| is_named(had, wanted) && had.effective_namespace() == wanted.effective_namespace();
        let exact = self
            .named(&wanted.name, Some(wanted.effective_namespace()), |resource| resource.identities().any(is_exact));
        if exact.is_empty() && wanted.namespace.is_empty() { self.in_any_namespace(wanted) } else { exact }
    }

    /// The resources that have, or once had, this kind and name.
    pub(crate) fn in_any_namespace(&self, wanted: &Identity) -> Vec<ResourceId> {
        self.named(&wanted.name, None, |resource| resource.identities().any(|had| is_named(had, wanted)))
    }

    /// Another resource with the same identity. A Helm hook may share its own.
    pub(crate) fn twin_of(&self, id: ResourceId) -> Option<ResourceId> {
        let identity = self[id].identity();
        let key = identity.key()?;
        self.named(&identity.name, Some(identity.effective_namespace()), |other| other.identity().key() == Some(key))
            .into_iter()
            .find(|other| *other != id && !self[id].is_helm_hook() && !self[*other].is_helm_hook())
    }

    /// The items that kpt read from a file of its package, in their order there.
    pub(crate) fn in_package_file(&self, path: &str) -> Vec<ResourceId> {
        let mut found = self.index.over(&self.items).with(Field::PackagePath, &[path]).to_vec();
        found.retain(|&id| self.items[id].package_path() == Some(path));
        found.sort_by_key(|&id| self.items[id].index_in_file());
        found.into_iter().map(ResourceId).collect()
    }

    pub(crate) fn package_paths(&self) -> impl Iterator<Item = &str> {
        self.items.iter().filter_map(Resource::package_path)
    }

    /// Marks an item as part of the configuration: it is never a target, and passes through unchanged.
    pub(crate) fn set_apart(&mut self, id: ResourceId) {
        self.items[id.0].is_ours = true;
    }

    /// Edits run one after another, so this loads on all cores the first resources that they are likely to open.
    pub(crate) fn load_ahead(&mut self, mut ids: Vec<ResourceId>) {
        let mut bytes = self.opened_bytes;
        ids.sort_unstable();
        ids.dedup();
        ids.retain(|&id| {
            bytes += self[id].document().node().text_len();
            bytes <= PLAIN_BYTES && self[id].is_untouched()
        });
        let loaded = parallel::map(&ids, |&id| self[id].load());
        for (id, loaded) in ids.into_iter().zip(loaded) {
            // The edit will report a failure.
            loaded.into_iter().for_each(|loaded| self.items[id.0].make_ready(loaded));
        }
    }

    pub(crate) fn edit<T>(&mut self, id: ResourceId, change: impl FnOnce(&mut Value) -> T) -> Result<T, Finding> {
        if !self[id].is_opened() {
            self.opened_bytes += self[id].document().node().text_len();
        }
        let previous = self.last_edited.replace(id).filter(|previous| *previous != id);
        if let Some(previous) = previous.filter(|_| self.opened_bytes > PLAIN_BYTES) {
            self.pack_unless_revisited(previous);
        }
        let outcome = self.items[id.0].edit(change)?;
        self.index.update(id.0, &self.items[id.0]);
        Ok(outcome)
    }

    fn pack_unless_revisited(&mut self, id: ResourceId) {
        let bytes = self[id].document().node().text_len();
        let times_left = self.times_left.entry(id).or_default();
        *times_left += 1;
        if *times_left > PACKINGS && self.revisited_bytes + bytes <= REVISITED_BYTES && self.revisited.insert(id) {
            self.revisited_bytes += bytes;
        }
        if !self.revisited.contains(&id) {
            self.items[id.0].pack();
        }
    }

    pub(crate) fn keep_quotes(&mut self, id: ResourceId, quoted: &QuotedPlaceholders) {
        self.items[id.0].quoted.extend(quoted);
    }

    pub(crate) fn delete(&mut self, id: ResourceId) {
        self.items[id.0].delete();
    }

    /// The text of each input after the edits, or nothing where that could not be written.
    pub(crate) fn write(&mut self, report: &mut Report) -> Option<Vec<String>> {
        self.items.iter_mut().for_each(Resource::close);
        let written = self.inputs.iter().map(|(input, items)| rewrite(input, &self.items[items.clone()], None, report));
        let written: Vec<Option<String>> = written.collect();
        written.into_iter().collect()
    }

    /// The text of the one input, with one more edit.
    pub(super) fn write_with(&mut self, edit: Option<(NodeId, Edit<'_>)>, report: &mut Report) -> Option<String> {
        self.items.iter_mut().for_each(Resource::close);
        rewrite(&self.inputs.first()?.0, &self.items, edit, report)
    }
}

fn is_named(had: &Identity, wanted: &Identity) -> bool {
    (&had.kind, &had.name) == (&wanted.kind, &wanted.name)
        && (wanted.api_version.is_empty() || had.api_version == wanted.api_version)
}

fn rewrite(input: &Input, items: &[Resource], more: Option<(NodeId, Edit<'_>)>, report: &mut Report) -> Option<String> {
    let edits = items.iter().filter_map(|item| Some((item.document().node().id(), item.pending_edit()?)));
    let edits: Vec<_> = edits.chain(more).collect();
    let rewritten = match input.source().rewrite(&edits, Dialect::Kubectl) {
        Ok(rewritten) => rewritten,
        Err(error) => {
            let culprit = items.iter().take_while(|item| item.document().node().line() <= error.line).last();
            report.add(match culprit {
                Some(item) => item.as_written().input().blame(error).about(item),
                None => input.blame(error),
            });
            return None;
        }
    };
    for item in items.iter().filter(|item| rewritten.emitted_afresh.contains(&item.document().node().id())) {
        let message =
            "its layout could not be kept, so it was written afresh: the values are right, but comments are lost";
        report.add(
            Finding::new(Severity::Warning, Rule::LayoutLost, message).at(item.as_written().location()).about(item),
        );
    }
    (!report.has_errors()).then_some(rewritten.text)
}
