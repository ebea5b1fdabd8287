//! Adds, changes and removes the lines of TOML's tables.

use std::ops::Range;

use serde_json::{Map, Value};
use toml_edit::{ArrayOfTables, Item, Table};

use super::inline;
use super::pairing::pair;
use crate::formats::lines::{LineText, Splice};

type Fields = Map<String, Value>;

/// What turns the text of `root`, whose value is `old`, into that of `wanted`.
pub(super) fn splices(lines: &LineText, root: &Table, old: &Value, wanted: &Fields) -> Vec<Splice> {
    let mut writer =
        Writer { lines, keys: Vec::new(), tables_after: Vec::new(), tables_before: Vec::new(), others: Vec::new() };
    writer.table(root, old, wanted, &TableName::default());
    [writer.keys, writer.tables_after, writer.tables_before, writer.others].into_iter().flatten().collect()
}

/// The splices are kept apart by the order that they must have where several meet at one place.
struct Writer<'a> {
    lines: &'a LineText,
    keys: Vec<Splice>,
    tables_after: Vec<Splice>,
    tables_before: Vec<Splice>,
    others: Vec<Splice>,
}

/// A table's name, as the text has to spell it.
#[derive(Default)]
struct TableName {
    /// The name in a header, such as `a.b`. Empty for the root.
    path: String,
    /// What precedes each key of a table that is made of dotted keys: `a.b.`.
    prefix: String,
}

impl TableName {
    fn path_of(&self, name: &str) -> String {
        if self.path.is_empty() { inline::key(name) } else { format!("{}.{}", self.path, inline::key(name)) }
    }

    fn of_child(&self, name: &str, child: &Table) -> Self {
        let prefix = if child.is_dotted() { format!("{}{}.", self.prefix, inline::key(name)) } else { String::new() };
        Self { path: self.path_of(name), prefix }
    }
}

fn has_header(table: &Table) -> bool {
    !table.is_implicit() && !table.is_dotted()
}

/// The elements of a list that can be written as `[[tables]]`.
fn as_tables(value: &Value) -> Option<&[Value]> {
    value.as_array().map(Vec::as_slice).filter(|list| !list.is_empty() && list.iter().all(Value::is_object))
}

fn is_for_headers(value: &Value) -> bool {
    value.is_object() || as_tables(value).is_some()
}

impl Writer<'_> {
    fn table(&mut self, table: &Table, old: &Value, wanted: &Fields, place: &TableName) {
        let mut added = Vec::new();
        for (name, value) in wanted {
            if !table.get(name).is_some_and(|item| self.change(item, &old[name], value, name, place)) {
                table.get(name).into_iter().for_each(|item| self.remove(item));
                added.push((name, value));
            }
        }
        table.iter().filter(|(name, _)| !wanted.contains_key(*name)).for_each(|(_, item)| self.remove(item));

        let (tables, keys): (Vec<_>, Vec<_>) =
            added.into_iter().partition(|(_, value)| is_for_headers(value) && !table.is_dotted());
        if !keys.is_empty() {
            self.add_keys(table, &keys, place);
        }
        if !tables.is_empty() {
            let end = if place.path.is_empty() { self.lines.text.len() } else { self.extent(table).end };
            let text = tables.into_iter().map(|(name, value)| self.fresh_tables(&place.path_of(name), value)).collect();
            self.tables_after.push(Splice::insert(end, text));
        }
    }

    /// Returns whether the item can take the value in its present form.
    fn change(&mut self, item: &Item, old: &Value, wanted: &Value, name: &str, place: &TableName) -> bool {
        match (item, wanted, as_tables(wanted)) {
            _ if old == wanted => {}
            (Item::Value(node), ..) => {
                let text = inline::changed(self.lines, node, old, wanted);
                self.others.push(Splice { range: node.span().unwrap_or_default(), text });
            }
            // A table without a header is there only through what it holds.
            (Item::Table(table), Value::Object(fields), _) if has_header(table) || !fields.is_empty() => {
                self.table(table, old, fields, &place.of_child(name, table));
            }
            (Item::ArrayOfTables(tables), _, Some(wanted)) => {
                self.array(tables, old, wanted, &TableName { path: place.path_of(name), prefix: String::new() });
            }
            _ => return false,
        }
        true
    }

    fn array(&mut self, tables: &ArrayOfTables, old: &Value, wanted: &[Value], place: &TableName) {
        let partners = pair(old.as_array().map_or(&[], Vec::as_slice), wanted);
        let (mut waiting, mut stays) = (String::new(), vec![false; tables.len()]);
        for (value, partner) in wanted.iter().zip(partners) {
            let Some(fields) = value.as_object() else { continue };
            let Some((index, table)) = partner.and_then(|index| Some((index, tables.get(index)?))) else {
                waiting.push_str(&self.fresh_table(&format!("[[{}]]", place.path), &place.path, fields));
                continue;
            };
            stays[index] = true;
            if !waiting.is_empty() {
                self.insert_above(table, &std::mem::take(&mut waiting));
            }
            self.table(table, &old[index], fields, place);
        }
        tables.iter().zip(stays).filter(|(_, stays)| !stays).for_each(|(table, _)| self.remove_table(table));
        if let Some(last) = tables.iter().last().filter(|_| !waiting.is_empty()) {
            self.tables_after.push(Splice::insert(self.extent(last).end, waiting));
        }
    }

    fn add_keys(&mut self, table: &Table, keys: &[(&String, &Value)], place: &TableName) {
        let last = last_key(table);
        let margin = last.as_ref().map_or("", |last| self.lines.indentation(last.start));
        let lines: String =
            keys.iter().map(|(name, value)| self.key_line(&[margin, &place.prefix].concat(), name, value)).collect();
        let line_break = self.lines.line_break;
        match last.or_else(|| table.span().filter(|_| has_header(table) && !place.path.is_empty())) {
            Some(last) => self.keys.push(Splice::insert(self.lines.next_line(last.end), lines)),
            None if table.is_empty() => self.keys.push(Splice::insert(self.lines.text.len(), lines)),
            None if place.path.is_empty() => self.keys.push(Splice::insert(self.top_of(table), lines + line_break)),
            None => self.insert_above(table, &format!("{line_break}[{}]{line_break}{lines}", place.path)),
        }
    }

    /// Puts tables, which start with a blank line, above this one and its comment.
    fn insert_above(&mut self, table: &Table, tables: &str) {
        let text = [tables.trim_start(), self.lines.line_break].concat();
        // The header of an outer table may come to the same place, and is found later.
        self.tables_before.insert(0, Splice::insert(self.top_of(table), text));
    }

    fn top_of(&self, table: &Table) -> usize {
        let ends_a_string = |line: &str| line.contains("'''") || line.contains("\"\"\"");
        self.lines.above(self.extent(table).start, |line| line.starts_with('#') && !ends_a_string(line))
    }

    fn key_line(&self, lead: &str, name: &str, value: &Value) -> String {
        format!("{lead}{} = {}{}", inline::key(name), inline::fresh(value), self.lines.line_break)
    }

    /// A map as a table, or a list of maps as an array of tables.
    fn fresh_tables(&self, path: &str, value: &Value) -> String {
        match value {
            Value::Object(fields) if !fields.is_empty() && fields.values().all(is_for_headers) => {
                self.fresh_children(path, fields)
            }
            Value::Object(fields) => self.fresh_table(&format!("[{path}]"), path, fields),
            _ => {
                let elements = value.as_array().into_iter().flatten().filter_map(Value::as_object);
                elements.map(|fields| self.fresh_table(&format!("[[{path}]]"), path, fields)).collect()
            }
        }
    }

    fn fresh_table(&self, header: &str, path: &str, fields: &Fields) -> String {
        let keys = fields.iter().filter(|(_, value)| !is_for_headers(value));
        let keys: String = keys.map(|(name, value)| self.key_line("", name, value)).collect();
        [self.lines.line_break, header, self.lines.line_break, &keys, &self.fresh_children(path, fields)].concat()
    }

    fn fresh_children(&self, path: &str, fields: &Fields) -> String {
        let children = fields.iter().filter(|(_, value)| is_for_headers(value));
        children.map(|(name, value)| self.fresh_tables(&format!("{path}.{}", inline::key(name)), value)).collect()
    }

    fn remove(&mut self, item: &Item) {
        match item {
            Item::Value(node) => self.others.push(Splice::remove(self.whole_lines(node.span().unwrap_or_default()))),
            _ => tables_in(item).for_each(|table| self.remove_table(table)),
        }
    }

    /// The comments among a table's keys go with it, and so do the blank lines above it.
    fn remove_table(&mut self, table: &Table) {
        if let Some(header) = table.span().filter(|_| has_header(table)) {
            let lines = self.whole_lines(header.start..last_key(table).map_or(header.end, |last| last.end));
            self.others.push(Splice::remove(self.lines.above(lines.start, str::is_empty)..lines.end));
        }
        table.iter().for_each(|(_, item)| self.remove(item));
    }

    fn whole_lines(&self, span: Range<usize>) -> Range<usize> {
        self.lines.line_start(span.start)..self.lines.next_line(span.end)
    }

    /// From the first line of the table or of one within it, to the last.
    fn extent(&self, table: &Table) -> Range<usize> {
        let header = table.span().filter(|span| has_header(table) && !span.is_empty());
        let own = table
            .iter()
            .filter_map(|(_, item)| item.as_value()?.span())
            .chain(header)
            .map(|span| self.whole_lines(span));
        let within = table.iter().flat_map(|(_, item)| tables_in(item)).map(|child| self.extent(child));
        own.chain(within).reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)).unwrap_or_default()
    }
}

fn tables_in(item: &Item) -> impl Iterator<Item = &Table> {
    item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flat_map(ArrayOfTables::iter))
}

/// The place of the last value that stands under the table's own header, those of dotted keys included.
fn last_key(table: &Table) -> Option<Range<usize>> {
    let spans = table.iter().filter_map(|(_, item)| match item {
        Item::Value(node) => node.span(),
        Item::Table(child) if child.is_dotted() => last_key(child),
        _ => None,
    });
    spans.max_by_key(|span| span.end)
}
