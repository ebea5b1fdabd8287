//! The flags inside the value of an environment variable, such as `JAVA_OPTS`.

use serde_json::{Map, Value, json};

use super::argv::WordSource;
use super::container::edit_words;
use super::edit::FlagEdit;
use super::word::{Word, WordList};
use crate::diagnostics::{Remarks, Rule, type_name};
use crate::value::{Segment, scalar_text};

/// Variables that the program splits itself, respecting quotes. A start script splits any other, often at every space.
const READ_WITH_QUOTES: [&str; 4] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "NODE_OPTIONS"];

pub(crate) fn edit_variable(container: &mut Map<String, Value>, name: &str, edit: &FlagEdit, remarks: &mut Remarks) {
    let variables = match container.get("env") {
        None | Some(Value::Null) => &Vec::new(),
        Some(Value::Array(variables)) => variables,
        Some(other) => {
            remarks.error(Rule::WrongType, format!("found {} where a list belongs", type_name(other))).at("env");
            return;
        }
    };
    // If a variable is defined twice, the container sees the last definition.
    if let Some(index) = variables.iter().rposition(|variable| variable["name"] == name) {
        let variable = &mut container["env"][index];
        let step = Segment::element(variable, &["name"], index);
        return remarks.within_key("env", |remarks| {
            remarks.within(|| step, |remarks| edit_definition(variable, name, edit, remarks));
        });
    }
    let mut variable = json!({"name": name});
    edit_definition(&mut variable, name, edit, remarks);
    if variable["value"].is_null() {
        return;
    }
    match container.entry("env").or_insert(Value::Null) {
        Value::Array(variables) => variables.push(variable),
        absent => *absent = json!([variable]),
    }
}

/// Edits one entry of `env`. It stays even if no flag is left, since removing it would bring back the image's value.
fn edit_definition(variable: &mut Value, name: &str, edit: &FlagEdit, remarks: &mut Remarks) {
    if !variable["valueFrom"].is_null() {
        remarks
            .error(Rule::CommandLine, format!("{name} takes its value from valueFrom, so its flags are not here"))
            .help("edit the ConfigMap or Secret that holds it")
            .help("or give the variable a `value` with a Patch first");
        return;
    }
    let value = &variable["value"];
    let Some(text) = (if value.is_null() { Some(String::new()) } else { scalar_text(value) }) else {
        remarks.error(Rule::WrongType, format!("found {} where a string belongs", type_name(value))).at("value");
        return;
    };
    let tokens = split(&text);
    let word =
        |(index, token): (usize, &Token)| Word { text: token.text.clone(), value: index.into(), list: WordList::Args };
    let before: Vec<Word> = tokens.iter().enumerate().map(word).collect();
    let mut own = Remarks::default();
    let after = edit_words(&before, WordSource::Variable { name }, None, edit, &mut own);
    if !own.has_errors() && after != before {
        let ending = text.strip_prefix(text.trim_end()).unwrap_or_default();
        variable["value"] = (join(&after, &tokens, name, &mut own) + ending).into();
    }
    remarks.0.append(&mut own.0);
}

/// One word of a variable's value. While the word is unchanged, its `Word::value` is the index of this token.
#[derive(Default)]
struct Token {
    /// The white space before the word.
    gap: String,
    written: String,
    /// The word without its quotes.
    text: String,
}

fn split(value: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut token = Token::default();
    let mut open_quote = None;
    for (offset, character) in value.char_indices() {
        if character.is_whitespace() && open_quote.is_none() {
            if !token.written.is_empty() {
                tokens.push(std::mem::take(&mut token));
            }
            token.gap.push(character);
            continue;
        }
        token.written.push(character);
        // A quote that is never closed is an apostrophe.
        let is_closed = || value.get(offset + 1..).is_some_and(|rest| rest.contains(character));
        match open_quote {
            Some(quote) if quote == character => open_quote = None,
            None if matches!(character, '"' | '\'') && is_closed() => open_quote = Some(character),
            _ => token.text.push(character),
        }
    }
    tokens.extend(Some(token).filter(|last| !last.written.is_empty()));
    tokens
}

/// Joins the words. A new one takes the white space of the token that it replaces, so one flag per line stays that way.
fn join(words: &[Word], tokens: &[Token], name: &str, remarks: &mut Remarks) -> String {
    let mut value = String::new();
    let mut place = 0;
    for word in words {
        let index = word.value.as_u64().and_then(|index| usize::try_from(index).ok());
        place = index.unwrap_or(place);
        let gap = tokens.get(place).or(tokens.last()).map_or("", |token| &token.gap);
        value += match (value.is_empty(), tokens.first()) {
            (true, first) => first.map_or("", |token| &token.gap),
            (false, _) if gap.is_empty() => " ",
            (false, _) => gap,
        };
        value += &match index.and_then(|index| tokens.get(index)) {
            Some(unchanged) => unchanged.written.clone(),
            None => quoted(&word.text, name, remarks),
        };
        place += 1;
    }
    value
}

fn quoted(word: &str, name: &str, remarks: &mut Remarks) -> String {
    if !word.is_empty() && !word.contains(|c: char| c.is_whitespace() || c == '"' || c == '\'') {
        return word.to_owned();
    }
    if word.contains('"') && word.contains('\'') {
        remarks
            .error(Rule::InvalidFlag, format!("a value with both kinds of quote cannot be written into {name}"))
            .help("give the flag in `args`, where it is a word of its own");
    } else if !READ_WITH_QUOTES.contains(&name) {
        remarks
            .warn(Rule::AmbiguousFlag, format!("a value needs quotes in {name}, which a start script may not heed"))
            .help("give the flag in `args`")
            .help(format!("or give it in one of {}", READ_WITH_QUOTES.join(", ")));
    }
    let quote = if word.contains('"') { '\'' } else { '"' };
    let (flag, value) = word.split_at(word.find('=').filter(|_| word.starts_with('-')).map_or(0, |equals| equals + 1));
    if flag.contains(['"', '\'']) { format!("{quote}{word}{quote}") } else { format!("{flag}{quote}{value}{quote}") }
}
