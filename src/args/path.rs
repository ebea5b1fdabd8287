//! The flags that an edit's `path` leads to.

use serde_json::{Map, Value, json};

use crate::diagnostics::{Help, Message, Remark, Remarks, Rule};
use crate::flags::{FlagEdit, Program, edit_container, edit_field};
use crate::kubeadm::config::holds_flags;
use crate::patch::json::Pointer;
use crate::value::{FieldPath, Segment, is_misspelling};

/// `/spec/values/extraArgs`. Only the last step may be absent.
pub(super) struct FlagPath {
    whole: Pointer,
    parent: Pointer,
    key: String,
}

impl FlagPath {
    pub(super) fn parse(written: &str) -> Result<Self, Message> {
        let whole = Pointer::parse(written)?;
        let mut parent = whole.clone();
        let key = parent.steps.pop().filter(|key| !key.is_empty());
        let key =
            key.ok_or_else(|| Message::new("path names no field", "end it with a key, as in /spec/values/extraArgs"))?;
        Ok(Self { whole, parent, key })
    }

    pub(super) fn is_in(&self, resource: &Value) -> bool {
        self.places(resource).is_ok()
    }

    /// The component whose `extraArgs` this is. An entry there erases kubeadm's default, which its edit allows for.
    pub(super) fn component_in(&self, resource: &Value) -> Option<Program> {
        let is_its_section = |component: &Program| {
            let section: Vec<String> = component.section().iter().map(ToString::to_string).collect();
            self.key == "extraArgs" && self.parent.steps.ends_with(&section) && holds_flags(resource, *component)
        };
        Program::ALL.into_iter().find(is_its_section)
    }

    fn places(&self, resource: &Value) -> Result<Vec<FieldPath>, Box<Remark>> {
        let parents = self.parent.existing(resource)?;
        let places = if parents.iter().all(|parent| parent.find(resource).is_some_and(Value::is_object)) {
            parents.iter().map(|parent| parent.join(Segment::key(&self.key))).collect()
        } else {
            self.whole.existing(resource)?
        };
        Ok(places)
    }

    pub(super) fn edit(&self, resource: &mut Value, edit: &FlagEdit, remarks: &mut Remarks) {
        let places = match self.places(resource) {
            Ok(places) => places,
            Err(mut miss) => {
                miss.help("correct `path` or the target").help("or add the missing parents with a Patch first");
                return remarks.0.push(*miss);
            }
        };
        if places.is_empty() {
            remarks
                .error(Rule::MissingPath, "`*` in the path meets an empty list")
                .help("correct `path` or the target");
        }
        for mut place in places {
            let Some(last) = place.0.pop() else { continue };
            remarks.within_path(&place, |remarks| match (place.find_mut(resource), &last) {
                (Some(Value::Object(holder)), Segment::Key(key)) => edit_key(holder, key, edit, remarks),
                (Some(Value::Array(list)), Segment::Index(index)) => {
                    remarks.within(|| last.clone(), |remarks| edit_field(&mut list[*index], edit, remarks));
                }
                _ => {}
            });
        }
    }
}

fn edit_key(holder: &mut Map<String, Value>, key: &str, edit: &FlagEdit, remarks: &mut Remarks) {
    if key == "args" && continues_command(holder) {
        let had_args = holder.contains_key(key);
        holder.entry(key).or_insert(json!([]));
        edit_container(holder, edit, remarks);
        // An emptied list stays, as at any other path.
        if holder.entry(key).or_insert(json!([])) == &json!([]) && !had_args {
            holder.shift_remove(key);
        }
    } else if let Some(field) = holder.get_mut(key) {
        remarks.within_key(key, |remarks| edit_field(field, edit, remarks));
    } else {
        let mut field = Value::Null;
        remarks.within_key(key, |remarks| edit_field(&mut field, edit, remarks));
        if let Some(near) = holder.keys().find(|present| is_misspelling(key, present)) {
            remarks
                .wrong_result(Rule::NearMiss, format!("there is no field {key:?}, but one very like it"))
                .label(format!("did you mean {near}?"))
                .help("correct `path`")
                .help(Help::skip("if it is another field", Rule::NearMiss))
                .at(key);
        }
        holder.extend((!field.is_null()).then(|| (key.to_owned(), field)));
    }
}

/// Whether `args` is the rest of a command line, whose program and script `command` or `image` shows.
fn continues_command(holder: &Map<String, Value>) -> bool {
    let is_words = |value: &Value| value.as_array().is_some_and(|words| !words.iter().any(Value::is_object));
    let shows_program = match holder.get("command") {
        Some(command) => is_words(command),
        None => holder.get("image").is_some_and(Value::is_string),
    };
    shows_program && holder.get("args").is_none_or(is_words)
}
