//! `blame` for people: rows of YAML, with a file and a line in the margin.

use serde_json::Value;

use crate::blame::{BlamedResource, Field, is_leaf};
use crate::cli::margin::{Row, yaml_text};
use crate::diagnostics::Location;
use crate::krm::secrets::WITHHELD;

const REMOVED: &str = "(removed)";

pub(super) fn resources(summary: String, resources: &[&BlamedResource]) -> Vec<Row> {
    let mut rows = vec![Row::heading(summary), Row::heading("")];
    for (position, resource) in resources.iter().enumerate() {
        if position > 0 {
            rows.push(Row::unmarked("---"));
        }
        add_children(&mut rows, &resource.root(), "", "");
    }
    rows
}

/// Each value that the fields had, oldest first. Of several fields, each gets a heading.
pub(super) fn histories(fields: &[(&BlamedResource, Field<'_>)]) -> Vec<Row> {
    let mut rows = Vec::new();
    for (resource, field) in fields {
        if fields.len() > 1 {
            rows.extend((!rows.is_empty()).then(|| Row::heading("")));
            rows.push(Row::heading(format!("{}: {}", resource.identity, field.path)));
        }
        for assignment in field.history() {
            let text = assignment.value.as_ref().map_or_else(|| REMOVED.to_owned(), |value| spelling(value, field));
            add_value(&mut rows, assignment.location.clone(), "", "", &text);
        }
    }
    rows
}

/// `first` starts the first row, and `indent` each other. They differ by the dashes of the entries that start there.
fn add_children(rows: &mut Vec<Row>, parent: &Field<'_>, first: &str, indent: &str) {
    let is_list = parent.value.is_some_and(Value::is_array);
    for (position, child) in parent.children().iter().enumerate() {
        let start = if position == 0 { first } else { indent };
        let key = yaml_text(&child.path.last_key().into());
        let lead = if is_list { format!("{start}- ") } else { format!("{start}{key}: ") };
        let deeper = format!("{indent}  ");
        match child.value {
            Some(value) if is_leaf(value) => add_value(rows, child.location(), &lead, indent, &spelling(value, child)),
            _ if is_list => add_children(rows, child, &lead, &deeper),
            value => {
                rows.push(Row::at(child.location(), lead));
                let indent = if value.is_some_and(Value::is_array) { indent } else { &deeper };
                add_children(rows, child, indent, indent);
            }
        }
    }
}

fn add_value(rows: &mut Vec<Row>, location: Option<Location>, lead: &str, indent: &str, text: &str) {
    let mut lines = text.lines();
    rows.push(Row::at(location, format!("{lead}{}", lines.next().unwrap_or_default())));
    rows.extend(lines.map(|line| Row::unmarked(format!("{indent}{line}"))));
}

fn spelling(value: &Value, field: &Field<'_>) -> String {
    if field.is_withheld() { WITHHELD.to_owned() } else { yaml_text(value) }
}
