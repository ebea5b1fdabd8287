//! What configs say about flags by name, which `kubeadm export` cannot read from their result.

use serde_json::Value;

use super::strategic::DELETE_FROM_LIST;
use super::{PatchDocument, PatchType};
use crate::flags::{Flag, FlagEdit, FlagIntent};
use crate::schema::COMMAND_LINE;

pub(crate) fn note_edit(edit: &FlagEdit, intent: &mut FlagIntent) {
    let names = |flags: &[Flag]| flags.iter().map(|flag| flag.name.replace('_', "-")).collect::<Vec<_>>();
    intent.set.extend(names(&edit.set));
    intent.extended.extend(names(&edit.add_items));
    intent.removed.extend(names(&edit.remove));
    intent.removed.extend(names(&edit.remove_items));
}

pub(crate) fn note_patch(patch: &PatchDocument, intent: &mut FlagIntent) {
    if patch.patch_type() == PatchType::Json {
        intent.removes_by_position |= patch.written.elements().any(|operation| {
            let list = operation.text(&["path"]).and_then(|path| path.rsplit('/').nth(1));
            let takes_a_word = matches!(operation.text(&["op"]), Some("remove" | "replace"));
            takes_a_word && list.is_some_and(|list| COMMAND_LINE.contains(&list))
        });
    }
    let containers = patch.strategic().and_then(|patch| patch["spec"]["containers"].as_array());
    for container in containers.into_iter().flatten() {
        intent.removed.extend(deleted_by_value(container).map(|flag| flag.name));
    }
}

/// The flags that a strategic patch's container deletes word by word.
pub(crate) fn deleted_by_value(container: &Value) -> impl Iterator<Item = Flag> {
    let lists = COMMAND_LINE.map(|list| &container[format!("{DELETE_FROM_LIST}{list}")]);
    lists.into_iter().filter_map(Value::as_array).flatten().filter_map(|word| Flag::parse(word.as_str()?))
}
