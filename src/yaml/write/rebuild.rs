//! Rebuilds a changed collection from its entries' old text, which lets entries come, go and move alike.

use super::emit::After;
use super::layout::{self, BlockEntry, FlowEntry};
use super::plan::Member;
use super::splice::{Nesting, Splicer};
use crate::yaml::text::Text;
use crate::yaml::{Error, Node};

const BREAKS: [char; 2] = ['\n', '\r'];

impl<'a> Splicer<'a> {
    pub(super) fn block_collection(
        &mut self,
        node: Node<'a>,
        lead: usize,
        place: Nesting<'_>,
        members: &[Member<'_>],
    ) -> Result<usize, Error> {
        let (text, start) = (self.text, node.span().start);
        let column = text.column(start);
        let after = if node.is_list() { After::Dash(column) } else { After::Colon(column) };
        // The first entry may share a dash's line. The comments above a document's first entry are its header.
        let starts_in_line = matches!(place, Nesting::Root) || text.indentation(start).is_none();
        let body = if starts_in_line { start } else { text.line_end(text.properties(lead, node.slot()).end) };
        let entries = layout::block_entries(node, body);
        let stays = staying(members, entries.len());
        let gaps_of_removed = |from: usize| -> String {
            let following = entries.get(from..).unwrap_or_default().iter().zip(stays.get(from..).unwrap_or_default());
            following.take_while(|(_, stays)| !**stays).map(|(entry, _)| text.slice(entry.gap.clone())).collect()
        };

        self.copy(lead..body);
        let mut above = gaps_of_removed(0);
        for (position, member) in members.iter().enumerate() {
            let old = member.old(&entries);
            match old.map(|BlockEntry { gap, core, .. }| text.slice(gap.start..core.start)) {
                Some(own) if !own.is_empty() => above.push_str(own),
                _ => {
                    above.extend(std::iter::once(self.emitter.style.line_break).chain(std::iter::repeat_n(" ", column)))
                }
            }
            self.emitter.push(if position == 0 && starts_in_line { above.trim_start() } else { &above });
            above.clear();
            match (*member, old) {
                (Member::Old(index, want), Some(entry)) => {
                    let used = self.entry(entry.core, Nesting::Block(after), want)?;
                    self.copy(used..entry.end);
                    above = gaps_of_removed(index + 1);
                }
                (Member::New(entry), _) => self.emitter.block_entry(entry, column),
                (Member::Old(..), None) => {}
            }
        }
        self.emitter.push(&above);
        Ok(entries.last().map_or(body, |entry| entry.end))
    }

    pub(super) fn flow_collection(
        &mut self,
        node: Node<'a>,
        lead: usize,
        members: &[Member<'_>],
    ) -> Result<usize, Error> {
        let (text, span) = (self.text, node.span());
        let opening_comment = text.comment(span.start + 1).unwrap_or_default();
        let body = span.start + 1 + opening_comment.len();
        let entries = layout::flow_entries(node, body);
        let closing = text.slice(entries.last().map_or(body, |entry| entry.end)..span.end);
        let spacing = Spacing::of(text, &entries, closing, self.emitter.style.flow_space());
        let has_final_comma = entries.last().is_some_and(|entry| entry.comma.is_some());

        self.copy(lead..body);
        let mut comment = opening_comment;
        for (position, member) in members.iter().enumerate() {
            let old = member.old(&entries);
            let before = match old.map(|entry| (entry.lead, text.slice(entry.lead..entry.core.start))) {
                Some((lead, own)) if own.contains('#') || (position > 0 && lead > body) => own,
                _ if position == 0 => spacing.first,
                _ => spacing.later,
            };
            self.push_after_comment(comment, before, spacing.margin);
            let margin = before.rsplit_once(BREAKS).map(|(_, margin)| margin);
            match (*member, old) {
                (Member::Old(_, want), Some(entry)) => {
                    let used = self.entry(entry.core, Nesting::Flow(margin), want)?;
                    self.copy(used..entry.comma.unwrap_or(used));
                    // Kubernetes would read `key:,` as the word `key:`.
                    let gains_comma = entry.comma.is_none() && position + 1 < members.len();
                    self.emitter.push(if gains_comma && self.emitter.out.ends_with(':') { " " } else { "" });
                }
                (Member::New(entry), _) => self.emitter.flow_entry(entry, margin),
                (Member::Old(..), None) => {}
            }
            comment = old.map_or("", |entry| entry.comment);
            self.emitter.out.extend([if position + 1 < members.len() || has_final_comma { "," } else { "" }, comment]);
        }
        self.push_after_comment(comment, closing, spacing.margin);
        Ok(span.end)
    }

    /// Nothing can follow a comment on its line.
    fn push_after_comment(&mut self, comment: &str, next: &str, margin: &str) {
        if comment.is_empty() || next.trim_start_matches([' ', '\t']).starts_with(BREAKS) {
            self.emitter.push(next);
        } else {
            self.emitter.out.extend([self.emitter.style.line_break, margin, next.trim_start()]);
        }
    }
}

impl Member<'_> {
    fn old<'e, E>(&self, entries: &'e [E]) -> Option<&'e E> {
        if let Self::Old(index, _) = self { entries.get(*index) } else { None }
    }
}

/// For each old entry, whether it is among the members.
fn staying(members: &[Member<'_>], count: usize) -> Vec<bool> {
    let mut stays = vec![false; count];
    for member in members {
        if let Member::Old(index, _) = member
            && let Some(stays) = stays.get_mut(*index)
        {
            *stays = true;
        }
    }
    stays
}

/// The white space that a flow collection puts before its entries.
struct Spacing<'a> {
    first: &'a str,
    later: &'a str,
    /// The indentation of a line within it.
    margin: &'a str,
}

impl<'a> Spacing<'a> {
    fn of(text: Text<'a>, entries: &[FlowEntry<'a>], closing: &'a str, space: &'a str) -> Self {
        let before = |entry: &FlowEntry<'_>| last_line(text.slice(entry.lead..entry.core.start));
        let closing = last_line(closing).trim_end_matches([']', '}']);
        let first = entries.first().map_or(closing, before);
        let later = match entries {
            [_, .., last] => before(last),
            _ if first.starts_with(BREAKS) => first,
            _ => space,
        };
        let line = entries.iter().map(before).chain([closing]).find(|space| space.starts_with(BREAKS));
        Self { first, later, margin: line.unwrap_or_default().trim_start_matches(BREAKS) }
    }
}

/// The last line of `text`, with the break before it.
fn last_line(text: &str) -> &str {
    let Some(at) = text.rfind(BREAKS) else { return text };
    let is_crlf = text.get(..=at).is_some_and(|start| start.ends_with("\r\n"));
    text.get(at - usize::from(is_crlf)..).unwrap_or(text)
}
