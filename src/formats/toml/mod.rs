//! TOML. toml_edit finds each value's place, and the changes are spliced in there, as its own printer would regroup
//! dotted keys and drop carriage returns.

mod inline;
mod pairing;
mod tables;

use serde_json::Value;
use toml_edit::{Document, Item, Table};

use super::lines::LineText;
use super::scalars::Scalar;
use super::{Error, scalars};
use crate::diagnostics::Message;
use crate::value::spelled;

const NAME: &str = "TOML";

pub(super) fn read(text: &str) -> Result<Value, Error> {
    let lines = LineText::new(text);
    Ok(table_value(parse(&lines)?.as_table(), &lines))
}

fn parse(lines: &LineText) -> Result<Document<&str>, Error> {
    Document::parse(lines.text.as_str()).map_err(|error| {
        Error::unreadable(lines.number(error.span().map_or(0, |span| span.start)), NAME, error.message())
    })
}

fn table_value(table: &Table, lines: &LineText) -> Value {
    let item_value = |item: &Item| match item {
        Item::None => Value::Null,
        Item::Value(value) => inline_value(value, lines),
        Item::Table(table) => table_value(table, lines),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| table_value(table, lines)).collect(),
    };
    table.iter().map(|(key, item)| (key, item_value(item))).collect()
}

fn inline_value(value: &toml_edit::Value, lines: &LineText) -> Value {
    use toml_edit::Value::*;
    match value {
        String(text) => text.value().as_str().into(),
        Boolean(truth) => (*truth.value()).into(),
        Integer(_) | Float(_) | Datetime(_) => spelled::number(lines.slice(value.span().unwrap_or_default())),
        Array(list) => list.iter().map(|element| inline_value(element, lines)).collect(),
        InlineTable(table) => table.iter().map(|(key, field)| (key, inline_value(field, lines))).collect(),
    }
}

pub(super) fn write(text: &str, wanted: &Value) -> Result<String, Error> {
    let lines = LineText::new(text);
    let document = parse(&lines)?;
    let old = table_value(document.as_table(), &lines);
    let wanted = scalars::convert_changed(&old, wanted, NAME, scalar)?;
    let written = lines.spliced(tables::splices(&lines, document.as_table(), &old, scalars::root(&wanted, NAME)?));
    if read(&written) == Ok(wanted) { Ok(written) } else { Err(Error::reads_back_otherwise()) }
}

fn scalar(Scalar { value, old, is_known }: Scalar<'_>) -> Result<Value, Message> {
    let too_large =
        || Message::new("TOML cannot hold an integer of more than 64 bits", "put it in quotes to make it a string");
    let text = match (value, spelled::bare_text(value)) {
        (Value::Null, _) => return Err(Message::new("TOML cannot hold null", "remove the key or element instead")),
        (Value::Number(number), _) if number.is_u64() && !number.is_i64() => return Err(too_large()),
        (_, Some(text)) => text,
        (_, None) => return Ok(value.clone()),
    };
    let was_string = old.is_string() && spelled::bare_text(old).is_none();
    match text.parse::<toml_edit::Value>() {
        // A plain date can be either, so it takes the type that the key has. `12:30` is no time before TOML 1.1.
        Ok(toml_edit::Value::Datetime(_)) if was_string || (text.len() == "12:30".len() && !is_known) => {
            Ok(text.into())
        }
        Ok(_) => Ok(value.clone()),
        Err(_) => match text.to_ascii_lowercase().as_str() {
            special @ (".inf" | "+.inf" | "-.inf" | ".nan") => Ok(spelled::bare(&special.replace('.', ""))),
            _ => scalars::respell(text, NAME),
        },
    }
}
