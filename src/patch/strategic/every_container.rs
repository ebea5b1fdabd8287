//! `name: "*"`, which makes several elements of one patch apply to one container.

use std::collections::HashMap;

use serde_json::Value;

use super::{Merge, directives};
use crate::diagnostics::Remarks;
use crate::schema::{COMMAND_LINE, Schema};

const EVERY_CONTAINER: &str = "*";

/// The `command` and `args` of a container.
pub(super) type CommandLine = [Option<Value>; 2];

impl Merge {
    /// The containers, by slot, whose command line is just what the patch would build from nothing. That is how a
    /// second run finds them, and merging the parts again one by one could reorder them or be refused.
    pub(super) fn finished_command_lines(
        self,
        base: &[Value],
        patch: &[Value],
        container_schema: Schema<'_>,
    ) -> HashMap<usize, CommandLine> {
        let mut finished = HashMap::new();
        if !elements_overlap(patch, container_schema) {
            return finished;
        }
        let last_of_name: HashMap<&Value, usize> =
            base.iter().enumerate().map(|(slot, it)| (&it["name"], slot)).collect();
        for (slot, container) in base.iter().enumerate() {
            let mut trial = container.clone();
            let (command_line, mut remarks) = (take_command_line(&mut trial), Remarks::default());
            for (_, element) in directives::elements(patch) {
                if is_for_every_container(element) || last_of_name.get(&element["name"]) == Some(&slot) {
                    if directives::deletes_itself(element) {
                        trial = Value::Null;
                    }
                    self.value(&mut trial, element, container_schema, &mut remarks);
                }
            }
            let has_one = command_line.iter().any(Option::is_some);
            if has_one && !remarks.has_errors() && take_command_line(&mut trial) == command_line {
                finished.insert(slot, command_line);
            }
        }
        finished
    }
}

/// Whether a patch's list has `*` beside another element.
pub(super) fn elements_overlap(patch: &[Value], element_schema: Schema<'_>) -> bool {
    patch.len() > 1 && element_schema.is_container() && patch.iter().any(is_for_every_container)
}

pub(super) fn is_for_every_container(element: &Value) -> bool {
    element["name"] == EVERY_CONTAINER
}

pub(super) fn take_command_line(container: &mut Value) -> CommandLine {
    COMMAND_LINE.map(|key| container.as_object_mut()?.shift_remove(key))
}

pub(super) fn put_command_line(container: &mut Value, command_line: CommandLine) {
    for (key, words) in COMMAND_LINE.into_iter().zip(command_line) {
        if let (Some(container), Some(words)) = (container.as_object_mut(), words) {
            container.insert(key.to_owned(), words);
        }
    }
}
