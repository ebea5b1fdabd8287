//! The lines of an input as findings show them, and which of them may be a Secret's.

use std::ops::Range;
use std::sync::OnceLock;

use crate::diagnostics::{Location, SourceLine, SourceText};
use crate::yaml::{Node, Source};

const SECRET_KINDS: [&str; 4] = ["Secret", "SecretList", "SecretGenerator", "SopsSecret"];

pub(super) struct ShownText {
    pub(super) source: Source,
    host: OnceLock<Host>,
    secret_parts: OnceLock<SecretParts>,
}

/// The place in another text that holds this one as a string, or names its file.
struct Host {
    location: Location,
    /// The spaces that each line has there and lacks here.
    lost_indent: usize,
}

/// Both lists are sorted, and have no overlaps.
#[derive(Default)]
struct SecretParts {
    /// Secrets, and patches that say they are for one.
    certain: Vec<Range<usize>>,
    /// What only its use can tell, such as a patch that has `data` and no kind.
    possible: Vec<Range<usize>>,
}

impl ShownText {
    pub(super) fn new(source: Source) -> Self {
        Self { source, host: OnceLock::new(), secret_parts: OnceLock::new() }
    }

    pub(super) fn set_host(&self, location: Location, lost_indent: usize) {
        self.host.get_or_init(|| Host { location, lost_indent });
    }

    pub(super) fn host(&self) -> Option<&Location> {
        self.host.get().map(|host| &host.location)
    }
}

impl SourceText for ShownText {
    fn line_at(&self, span: Range<usize>) -> SourceLine<'_> {
        let line = self.source.line_around(span.start);
        let marked = span.start.saturating_sub(line.start)..span.end.min(line.end).saturating_sub(line.start);
        let text = self.source.text().get(line).unwrap_or_default();
        SourceLine { indent: self.host.get().map_or(0, |host| host.lost_indent), text, marked }
    }

    fn is_public(&self, span: Range<usize>, reaches_public_resource: bool) -> bool {
        let parts = self.secret_parts.get_or_init(|| SecretParts::of(&self.source, self.host().is_some()));
        let line = self.source.line_around(span.start);
        // In flow style the line may also hold other patches than the one whose use is known.
        let is_cleared = |part: &Range<usize>| reaches_public_resource && part.contains(&span.start);
        overlapping(&parts.certain, &line).next().is_none()
            && overlapping(&parts.possible, &line).all(is_cleared)
            && self.host().is_none_or(|host| host.is_public(reaches_public_resource))
    }
}

impl SecretParts {
    fn of(source: &Source, has_host: bool) -> Self {
        let mut parts = Self::default();
        for root in source.documents() {
            let is_known = has_host || says_what_it_is(root);
            parts.possible.extend((!is_known).then(|| root.extent()));
            root.written_nodes().for_each(|node| parts.judge(node, root));
        }
        Self { certain: merged(parts.certain), possible: merged(parts.possible) }
    }

    fn judge(&mut self, node: Node<'_>, root: Node<'_>) {
        if let Some(text) = node.scalar().filter(|text| text.contains(':')) {
            // The string may be an inline patch, or a manifest.
            let words = || text.split(|character: char| !character.is_ascii_alphanumeric());
            if words().any(|word| word == "Secret" || word.eq_ignore_ascii_case("stringData")) {
                self.certain.push(node.extent());
            } else if words().any(|word| word == "data") {
                self.possible.push(node.extent());
            }
        }
        if !node.is_map() {
            return;
        }
        let holder = if is_for_secret(node) { Some(node) } else { node.get("secretGenerator") };
        if let Some(holder) = holder {
            // An alias may bring a value from anywhere in the document, or take one there.
            self.certain.push(if holder.may_share_values() { root.extent() } else { holder.extent() });
        } else if may_be_for_secret(node) {
            self.possible.push(node.extent());
        }
    }
}

fn text_at<'a>(node: Node<'a>, key: &str) -> Option<&'a str> {
    node.get(key)?.scalar()
}

/// Whether a document is a resource, a kustomization, or a patch for a field that no Secret has.
fn says_what_it_is(root: Node<'_>) -> bool {
    let has = |key| root.get(key).is_some();
    let is_operation = |element| text_at(element, "op").is_some();
    (has("apiVersion") && has("kind"))
        || ["spec", "resources", "patches"].into_iter().any(has)
        || root.elements().next().is_some_and(is_operation)
}

fn is_for_secret(map: Node<'_>) -> bool {
    let is_secret_kind = |kind: &str| SECRET_KINDS.iter().any(|secret| secret.eq_ignore_ascii_case(kind));
    let target_kind = map.get("target").and_then(|target| text_at(target, "kind"));
    text_at(map, "kind").is_some_and(is_secret_kind)
        || target_kind.is_some_and(is_secret_kind)
        || map.entries().any(|(key, _)| key.eq_ignore_ascii_case("stringData"))
        || text_at(map, "path").is_some_and(|pointer| pointer.starts_with("/stringData"))
}

fn may_be_for_secret(map: Node<'_>) -> bool {
    let is_secret_field = |pointer: &str| pointer.starts_with("/data") || pointer.starts_with("/stringData");
    let target_kind = map.get("target").and_then(|target| text_at(target, "kind"));
    match target_kind {
        // Anything but a plain name is a pattern.
        Some(kind) => kind.is_empty() || !kind.chars().all(|letter| letter.is_ascii_alphanumeric()),
        None => {
            (map.get("data").is_some() && text_at(map, "kind") != Some("ConfigMap"))
                || map.get("embedded").is_some()
                || text_at(map, "path").is_some_and(is_secret_field)
        }
    }
}

fn merged(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    ranges
}

fn overlapping<'a>(sorted: &'a [Range<usize>], line: &'a Range<usize>) -> impl Iterator<Item = &'a Range<usize>> {
    let first = sorted.partition_point(|part| part.end <= line.start);
    sorted[first..].iter().take_while(|part| part.start <= line.end)
}
