//! Applies edits to a text, leaving every other byte as it is.
//!
//! No text is returned before it has been read back and compared with what was wanted. If a splice fails that check,
//! it is tried again with double quotes in place of `|`, and then the edited node is written afresh.

mod abridged;
mod documents;
mod edits;
mod emit;
mod layout;
mod pairing;
mod plan;
mod quoting;
mod rebuild;
mod replacement;
mod scopes;
mod splice;
mod style;
mod verify;

use std::collections::HashSet;

use serde_json::Value;

use self::abridged::CopiedBlock;
use self::documents::Extent;
pub(crate) use self::edits::Edit;
use self::edits::{Edits, Want};
use self::emit::{After, Fresh, Multiline};
use self::replacement::Replacement;
use self::scopes::Scope;
use self::splice::{Attempt, Nesting, Splicer};
use self::style::Style;
use super::{Dialect, Error, Node, NodeId, Quotes, Source};
use crate::diagnostics::Message;
use crate::parallel;

const SPLICES: [Attempt<'static>; 2] =
    [Attempt { multiline: Multiline::Block, afresh: None }, Attempt { multiline: Multiline::Quoted, afresh: None }];

#[derive(Debug)]
pub(crate) struct Rewritten {
    pub(crate) text: String,
    /// The nodes that lost their comments and layout, because their splice did not read back as wanted.
    pub(crate) emitted_afresh: Vec<NodeId>,
}

/// A new document, in kubectl's style, that has been read back like any rewrite.
pub(crate) fn to_text(value: &Value) -> Result<String, Error> {
    let blank = Source::parse(if value.is_array() { "- ~\n" } else { "blank: ~\n" }.to_owned())?;
    let edits: Vec<_> = blank.documents().map(|root| (root.id(), Edit::Replace(value))).collect();
    Ok(blank.rewrite(&edits, Dialect::Kubectl)?.text)
}

impl Source {
    pub(crate) fn rewrite(&self, edits: &[(NodeId, Edit<'_>)], dialect: Dialect) -> Result<Rewritten, Error> {
        self.rewrite_quoted(edits, dialect, &Quotes::default())
    }

    /// As `rewrite`, giving each string that is written anew the quotes that are noted for it.
    pub(crate) fn rewrite_quoted(
        &self,
        edits: &[(NodeId, Edit<'_>)],
        dialect: Dialect,
        quotes: &Quotes,
    ) -> Result<Rewritten, Error> {
        let edits = edits::admit(self, edits, dialect)?;
        if edits.is_empty() {
            return Ok(Rewritten { text: self.text().to_owned(), emitted_afresh: Vec::new() });
        }
        let (edits, extents, style) = (Edits(&edits), documents::extents(self), Style::of_text(self, quotes));
        let changed: Vec<_> = extents
            .iter()
            .filter_map(|extent| Some((extent, edits.want(extent.root).filter(|want| !matches!(want, Want::Same))?)))
            .collect();
        let written = parallel::map(&changed, |&(extent, want)| {
            DocumentWriter { extent, want, edits, style: style.of_document(extent.root, dialect), dialect }.write()
        });

        let cuts = documents::cuts(&extents, edits);
        let has_cuts = !cuts.is_empty();
        let mut replacements: Vec<_> =
            cuts.into_iter().map(|range| Replacement::new(self.bytes(), range, "")).collect();
        for document in written {
            replacements.extend(document?);
        }
        let rewritten = self.assemble(replacements);
        if has_cuts {
            self.check_documents(&rewritten.text, edits, dialect)?;
        }
        Ok(rewritten)
    }

    fn assemble(&self, mut replacements: Vec<Replacement>) -> Rewritten {
        replacements.sort_by_key(|replacement| replacement.range.start);
        let added: usize = replacements.iter().map(Replacement::growth).sum();
        let mut text = String::with_capacity(self.text().len() + added);
        let (mut emitted_afresh, mut from) = (Vec::new(), 0_usize);
        for replacement in replacements {
            // The text of a rewritten document starts with its `---`, which a cut may have taken.
            let cut = from.saturating_sub(replacement.range.start);
            text.push_str(self.bytes().slice(from..replacement.range.start));
            text.push_str(replacement.text(self.bytes()).get(cut..).unwrap_or_default());
            emitted_afresh.extend(replacement.emitted_afresh);
            from = replacement.range.end;
        }
        text.push_str(self.bytes().from(from));
        Rewritten { text, emitted_afresh }
    }

    /// Taking a document out joins its neighbours, so all are read again.
    fn check_documents(&self, text: &str, edits: Edits<'_>, dialect: Dialect) -> Result<(), Error> {
        let stays =
            |root: &Node<'_>| edits.want(*root).is_some_and(|want| !matches!(want, Want::Value(it) if it.is_null()));
        let kept: Vec<_> = self.documents().filter(stays).collect();
        if verify::are_edited(text, &kept, edits, dialect) {
            return Ok(());
        }
        let line = self.documents().find(|root| !stays(root)).map_or(1, Node::line);
        let message = Message::new("this document cannot be removed without changing the others", "remove it by hand");
        Err(Error::unwritable(line, message))
    }
}

struct DocumentWriter<'a> {
    extent: &'a Extent<'a>,
    want: Want<'a>,
    edits: Edits<'a>,
    style: Style<'a>,
    dialect: Dialect,
}

impl DocumentWriter<'_> {
    fn write(&self) -> Result<Vec<Replacement>, Error> {
        let scopes = scopes::find(self.extent.root, self.edits, self.dialect).unwrap_or_default();
        let spliced =
            parallel::map(&scopes, |scope| SPLICES.iter().find_map(|&attempt| self.write_scope(scope, attempt)));
        let failed: HashSet<_> =
            scopes.iter().zip(&spliced).filter(|(_, it)| it.is_none()).map(|(scope, _)| scope.edited.id()).collect();
        if !scopes.is_empty() && failed.is_empty() {
            return Ok(spliced.into_iter().flatten().collect());
        }

        let replaced = self.edits.within(self.extent.root).0.iter().filter(|(_, edit)| edit.replaces());
        let all: HashSet<_> = replaced.map(|(node, _)| node.id()).collect();
        let suspects = &failed & &all;
        let afresh = |nodes| Attempt { multiline: Multiline::Quoted, afresh: Some(nodes) };
        let mut ladder = SPLICES.into_iter().chain((!suspects.is_empty()).then(|| afresh(&suspects)));
        let written = ladder.find_map(|attempt| self.write_whole(attempt).ok());
        Ok(vec![written.map_or_else(|| self.write_whole(afresh(&all)), Ok)?])
    }

    fn write_scope(&self, scope: &Scope<'_>, attempt: Attempt<'_>) -> Option<Replacement> {
        let Scope { column, key, want, .. } = *scope;
        let value = &*want.value().ok()??;
        let text = scope.edited.source.bytes();
        let style = if key.is_none() { self.style.near(scope.edited) } else { self.style };
        let mut splicer = Splicer::new(text, self.edits, style, self.dialect, attempt);
        if let Want::Packed(packed) = want {
            splicer.emitter.packed_quotes = packed.quotes_in(value);
        }
        if let Some(old) = scope.old {
            let after = if key.is_none() { After::Dash(column) } else { After::Colon(column) };
            let used = splicer.entry(old, Nesting::Block(after), Want::Value(value)).ok()?;
            splicer.copy(used..scope.range.end);
        } else {
            splicer.emitter.new_line(column);
            splicer.emitter.block_entry(Fresh::new(key, value), column);
        }
        let copied = std::mem::take(&mut splicer.copied_blocks);
        let written = splicer.finish(scope.range.end)?;

        let reads_whole = || self.reads_as(scope, &written, &[], value);
        let reads_abridged = !copied.is_empty() && self.reads_as(scope, &written, &copied, value);
        debug_assert!(!reads_abridged || reads_whole(), "a stand-in hid a fault in {written}");
        (reads_abridged || reads_whole()).then(|| Replacement::new(text, scope.range.clone(), &written))
    }

    /// Whether `written`, in the place of `scope`, gives `value`. The `copied` blocks are not read again.
    fn reads_as(&self, scope: &Scope<'_>, written: &str, copied: &[CopiedBlock<'_>], value: &Value) -> bool {
        let source = scope.edited.source.bytes();
        // Under `items`, an element's depth counts from itself.
        let mut text = format!("{}{}", if scope.key.is_none() { "items:\n" } else { "" }, " ".repeat(scope.column));
        let stand_ins = abridged::append(&mut text, written, copied);
        // A block scalar could take in the comments and blank lines below.
        let next_entry = source.skip_back(source.next_token(scope.range.end), |byte| byte == b' ');
        text.push_str(source.slice(scope.range.end..next_entry));

        let Ok(reread) = Source::read_back(text) else { return false };
        let Some((name, found)) = only(reread.documents()).and_then(|root| only(root.pairs())) else { return false };
        let found = match scope.key {
            Some(key) => (name.key_name(self.dialect) == key).then_some(found),
            None => only(found.elements()),
        };
        found.is_some_and(|found| stand_ins.give(found, value, self.dialect))
    }

    fn write_whole(&self, attempt: Attempt<'_>) -> Result<Replacement, Error> {
        let (root, range, lead) = (self.extent.root, self.extent.range.clone(), self.extent.root_lead());
        let mut splicer = Splicer::new(root.source.bytes(), self.edits, self.style, self.dialect, attempt);
        splicer.copy(range.start..lead);
        let used = splicer.node(root, lead, Nesting::Root, self.want)?;
        splicer.copy(used..range.end);

        let differs = || {
            Error::unwritable(
                root.line(),
                Message::new("the changed document does not read back as it should", "simplify its anchors and layout"),
            )
        };
        let reread = Source::read_back(splicer.finish(range.end).ok_or_else(differs)?)
            .map_err(|error| Error { line: root.line(), ..error }.while_writing())?;
        let new = only(reread.tree.documents.iter()).map(|document| reread.node_at(document.root));
        if !new.is_some_and(|new| verify::is_edited(new, root, self.edits, self.dialect)) {
            return Err(differs());
        }
        let edited = self.edits.within(root).0.iter().map(|(node, _)| node.id());
        let emitted_afresh = edited.filter(|id| attempt.afresh.is_some_and(|afresh| afresh.contains(id))).collect();
        Ok(Replacement::new(root.source.bytes(), range, reread.text()).with_afresh(emitted_afresh))
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No JSON is known to need the last attempt, so it is made directly.
    #[test]
    fn json_that_is_emitted_afresh_keeps_its_layout() {
        let value = serde_json::json!({"a": ["on"], "b": {}});
        for (before, after) in [("{\"a\":1}", value.to_string()), ("{\n  \"a\": [1]\n}\n", format!("{value:#}\n"))] {
            let source = Source::parse(before.to_owned()).unwrap();
            let extent = &documents::extents(&source)[0];
            let (edits, quotes) = ([(extent.root, Edit::Replace(&value))], Quotes::default());
            let style = Style::of_text(&source, &quotes).of_document(extent.root, Dialect::Kubectl);
            let writer = DocumentWriter {
                extent,
                want: Want::Value(&value),
                edits: Edits(&edits),
                style,
                dialect: Dialect::Kubectl,
            };
            let afresh = HashSet::from([extent.root.id()]);
            let written = writer.write_whole(Attempt { multiline: Multiline::Quoted, afresh: Some(&afresh) }).unwrap();
            assert_eq!((written.text(source.bytes()), written.emitted_afresh), (after, vec![extent.root.id()]));
        }
    }
}
