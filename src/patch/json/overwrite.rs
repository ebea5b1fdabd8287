//! An `add` at a key that is there. RFC 6902 replaces the value, but its author most often meant to add to it.
//!
//! ```yaml
//! - {op: add, path: /spec/tolerations, value: [{key: spot}]}    # Drops every other toleration.
//! ```

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::diagnostics::{Help, Remark, Remarks, Rule, Severity, counted, listed, type_name};
use crate::patch::strategic::{self, ArgsMode, ListMode, Merge};
use crate::schema::{COMMAND_LINE, Schema, ValueType};
use crate::value::{FieldPath, Replacement, Segment};

type Fields = Map<String, Value>;

const LABEL_MAPS: [&str; 2] = ["labels", "annotations"];

/// The field `key` of a map, about to be overwritten.
pub(super) struct Overwrite<'a> {
    pub(super) parent: &'a Fields,
    pub(super) parent_schema: Schema<'a>,
    pub(super) key: &'a str,
    pub(super) new: &'a Value,
    pub(super) merge: Merge,
}

impl Overwrite<'_> {
    /// Reports what the new value would lose. Under `lists: merge`, returns the value that loses nothing instead.
    /// A remark's path starts at the parent.
    pub(super) fn review(&self, remarks: &mut Remarks) -> Option<Value> {
        let replaces_args = self.merge.args == Some(ArgsMode::Replace) && COMMAND_LINE.contains(&self.key);
        if self.merge.lists == ListMode::Replace || replaces_args {
            return None;
        }
        let old = self.parent.get(self.key)?;
        let merges = self.merge.lists == ListMode::Merge;
        match (old, self.new) {
            (Value::Array(_), Value::Array(_)) if merges => return Some(self.merged_list(remarks)),
            (Value::Array(_), Value::Array(_)) => remarks.within_key(self.key, |it| self.refuse_lost_entries(old, it)),
            (Value::Object(old_fields), Value::Object(new_fields)) => {
                let guarded = guarded_maps(self.key, old_fields, new_fields);
                if merges {
                    return Some(with_keys_kept(&guarded, old, self.new));
                }
                remarks.within_key(self.key, |remarks| {
                    for path in &guarded {
                        remarks.within_path(path, |it| refuse_lost_keys(map_at(path, old), map_at(path, self.new), it));
                    }
                });
            }
            _ => self.refuse_other_type(old, remarks),
        }
        None
    }

    /// The parent takes part, since a command line is a container's `command` and `args` together.
    fn merged_list(&self, remarks: &mut Remarks) -> Value {
        let mut parent = Value::Object(self.parent.clone());
        // A strategic `[]` would empty the list.
        if self.new != &json!([]) {
            let merge = Merge { lists: ListMode::Merge, ..self.merge };
            merge.apply(&mut parent, &json!({self.key: self.new}), self.parent_schema, remarks);
        }
        parent[self.key].take()
    }

    fn refuse_lost_entries(&self, old: &Value, remarks: &mut Remarks) {
        let schema = self.parent_schema.field(self.key);
        let Some(remark) = strategic::refuse_losses(self.key, old, self.new, schema, remarks) else { return };
        let mut trial = Remarks::default();
        self.merged_list(&mut trial);
        if trial.0.iter().any(|it| matches!(it.severity, Severity::Error | Severity::WrongResult)) {
            remark.help("to keep what is there, add each entry by its own operation, at an index or at `/-`");
        } else {
            offer_to_keep(remark);
        }
        offer_to_drop(remark);
    }

    /// Where a schema knows the field's type, Check judges the result.
    fn refuse_other_type(&self, old: &Value, remarks: &mut Remarks) {
        let help = match old {
            _ if self.new.is_null() || self.parent_schema.field(self.key).value_type() != ValueType::Any => return,
            Value::Array(list) if !list.is_empty() => "to add an entry to the list, end the path with `/-`",
            Value::Object(map) if !map.is_empty() && self.new.is_array() => "remove the `- ` before its fields",
            _ => return,
        };
        let (new, old) = (type_name(self.new), type_name(old));
        remarks
            .wrong_result(Rule::WrongType, format!("the patch has {new} where the base has {old}, which it would drop"))
            .help(help)
            .help("if the type is meant to change, write `op: replace`")
            .at(self.key);
    }
}

/// Whether `root` still lacks something that a remark with `replaced` says is dropped, from a list or from a map.
pub(crate) fn is_still_lost(remark: &Remark, root: &Value, schema: Schema<'_>) -> bool {
    let Some(Replacement { old: Value::Object(old), new }) = remark.replaced.as_deref() else {
        return strategic::is_still_lost(remark, root, schema);
    };
    let map = remark.path.find(root).unwrap_or(&Value::Null);
    old.keys().any(|key| new.get(key).is_none() && map.get(key).is_none())
}

/// The paths from the map at `key` to the maps that must keep their keys when `new` takes its place: its labels and
/// annotations, or all of it if `new` is `{}`. Most other maps, such as `resources`, are meant to be added as a whole.
fn guarded_maps(key: &str, old: &Fields, new: &Fields) -> Vec<FieldPath> {
    if new.is_empty() { vec![FieldPath::default()] } else { label_maps(key, old, new) }
}

fn label_maps(key: &str, old: &Fields, new: &Fields) -> Vec<FieldPath> {
    if LABEL_MAPS.contains(&key) {
        return vec![FieldPath::default()];
    }
    let mut found = Vec::new();
    for (name, old) in old {
        let Some(old) = old.as_object().filter(|old| !old.is_empty()) else { continue };
        let is_metadata = key == "metadata" || name == "metadata";
        let below = match new.get(name) {
            Some(Value::Object(new)) => label_maps(name, old, new),
            None if is_metadata => label_maps(name, old, &Fields::new()),
            _ => continue,
        };
        found.extend(below.into_iter().map(|path| FieldPath([vec![Segment::key(name)], path.0].concat())));
    }
    found
}

fn map_at(path: &FieldPath, value: &Value) -> Fields {
    path.find(value).and_then(Value::as_object).cloned().unwrap_or_default()
}

fn with_keys_kept(guarded: &[FieldPath], old: &Value, new: &Value) -> Value {
    let mut kept = new.clone();
    for path in guarded {
        let place =
            path.0.iter().fold(&mut kept, |map, step| if let Segment::Key(key) = step { &mut map[key] } else { map });
        *place = map_at(path, old).into_iter().chain(map_at(path, new)).collect();
    }
    kept
}

fn refuse_lost_keys(old: Fields, new: Fields, remarks: &mut Remarks) {
    let lost: Vec<&String> = old.keys().filter(|key| !new.contains_key(*key)).collect();
    if !lost.is_empty() {
        let message = format!("the patch would drop {}", counted(lost.len(), "key"));
        let remark = remarks.wrong_result(Rule::DroppedField, message).label(format!("drops {}", listed(lost)));
        remark.replaced = Some(Arc::new(Replacement { old: old.into(), new: new.into() }));
        offer_to_keep(remark);
        offer_to_drop(remark);
    }
}

fn offer_to_keep(remark: &mut Remark) {
    remark.help(Help::option("to keep what is there", "lists", "merge"));
}

fn offer_to_drop(remark: &mut Remark) {
    remark.help(Help::option("to drop it", "lists", "replace")).help("or write `op: replace`");
}
