//! Reads any YAML, by granit's events.

pub(super) mod json_stream;
mod line_separators;
pub(super) mod lone_dash;

use std::ops::Range;

use granit_parser::{Event, Options, Parser, ScalarStyle, StructureStyle};

use super::builder::{Builder, Loaded};
use super::error::TOUCHED_SEPARATOR;
use super::text::Text;
use super::tree::{NodeKind, Slot, Tag};
use super::{Error, shortcut};
use crate::diagnostics::Message;

pub(super) type Reader = fn(&str) -> Result<Loaded, Error>;

pub(super) fn load(text: &str) -> Result<Loaded, Error> {
    shortcut::load(text).map_or_else(|| load_by_events(text), Ok)
}

pub(super) fn options() -> Options {
    let mut options = Options::default();
    options.block_scalar_indent_at_least_one = true;
    options.block_scalar_eof_without_line_feed = true;
    options.emit_comments = false;
    options
}

pub(super) fn load_by_events(text: &str) -> Result<Loaded, Error> {
    let whole = [Range { start: 0, end: text.len() }];
    load_parts(text, text, &whole).or_else(|error| {
        if let Some(objects) = json_stream::objects(text) {
            return load_parts(text, text, &objects);
        }
        lone_dash::replaced(text).map_or(Err(error), |readable| load_parts(text, &readable, &whole))
    })
}

/// Reads each of these adjoining parts as a stream of its own. `readable` is what granit is given for `text`.
fn load_parts(text: &str, readable: &str, parts: &[Range<usize>]) -> Result<Loaded, Error> {
    let mut builder = Builder::new(text);
    let mut line = 1;
    for (position, part) in parts.iter().enumerate() {
        let first_line = line;
        for event in Parser::new_from_str_with_options(Text(readable).slice(part.clone()), options()) {
            let (event, span) = event.map_err(|error| Error::of_parser(&error, text, first_line))?;
            let bytes = span.byte_range().unwrap_or_default();
            line = first_line + span.start.line() - 1;
            take(&mut builder, Text(text), event, part.start + bytes.start..part.start + bytes.end, line)?;
        }
        // granit ends a stream on a line of its own.
        if position + 1 < parts.len() {
            line = first_line + Text(text).slice(part.clone()).matches('\n').count();
        }
    }
    Ok(builder.into_loaded(line as u32))
}

fn take(
    builder: &mut Builder<'_>,
    text: Text<'_>,
    event: Event<'_>,
    bytes: Range<usize>,
    line: usize,
) -> Result<(), Error> {
    let slot = |kind, anchor: usize, tag: Option<&granit_parser::Tag>| Slot {
        kind,
        tag: tag.map_or(Tag::None, classify),
        anchored: anchor != 0,
        start: bytes.start as u32,
        end: bytes.end as u32,
        line: line as u32,
        ..Slot::OMITTED
    };
    match event {
        Event::DocumentStart { explicit, .. } => builder.document(explicit.then_some(bytes.clone())),
        Event::Scalar { value, style, anchor_id, tag, .. } => {
            let kind = match style {
                ScalarStyle::Plain { implicit, .. } if implicit || value.is_empty() => NodeKind::Omitted,
                ScalarStyle::Plain { .. } => NodeKind::Plain,
                ScalarStyle::SingleQuoted { .. } => NodeKind::SingleQuoted,
                ScalarStyle::DoubleQuoted { .. } => NodeKind::DoubleQuoted,
                _ => NodeKind::BlockScalar,
            };
            if kind == NodeKind::Omitted && builder.expects_key() {
                return Err(Error::new(line, Message::new("found a value without a key", "put one before the `:`")));
            }
            let written = text.slice(bytes.clone());
            if kind == NodeKind::Plain && written.starts_with(TOUCHED_SEPARATOR) && text.column(bytes.start) == 0 {
                return Err(Error::touched_separator(line));
            }
            let value = if kind == NodeKind::Plain && written == "-" { written.into() } else { value };
            let value = line_separators::unindented(value, kind, || text.from(text.line_start(bytes.start)))
                .map_err(|message| Error::new(line, message))?;
            builder.scalar(slot(kind, anchor_id, tag.as_deref()), value, anchor_id);
        }
        Event::Alias { anchor_id, .. } => builder.alias(slot(NodeKind::Alias, 0, None), anchor_id)?,
        Event::SequenceStart { style, anchor_id, tag, .. } => {
            let kind = if style == StructureStyle::Block { NodeKind::BlockList } else { NodeKind::FlowList };
            builder.begin(slot(kind, anchor_id, tag.as_deref()), anchor_id)?;
        }
        Event::MappingStart { style, anchor_id, tag, .. } => {
            let kind = match style {
                StructureStyle::Block => NodeKind::BlockMap,
                _ if text.slice(bytes.clone()).starts_with('{') => NodeKind::FlowMap,
                _ => NodeKind::Pair,
            };
            builder.begin(slot(kind, anchor_id, tag.as_deref()), anchor_id)?;
        }
        Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.end(),
        _ => {}
    }
    Ok(())
}

fn classify(tag: &granit_parser::Tag) -> Tag {
    match tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref() {
        Some("int" | "float" | "bool" | "null") => Tag::Resolved,
        Some("binary") => Tag::Binary,
        Some("merge") => Tag::Merge,
        Some(_) => Tag::Standard,
        None => Tag::Custom,
    }
}
