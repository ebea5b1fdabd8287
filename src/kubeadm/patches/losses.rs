//! What a patch wipes out by replacing a list that it may have meant to add to.

use std::collections::HashSet;

use serde_json::Value;

use super::{PatchTarget, names};
use crate::diagnostics::{Remarks, Rule};
use crate::flags::Flag;
use crate::patch::flag_intent::deleted_by_value;
use crate::patch::{PatchDocument, PatchType};

/// What the container that kubeadm generates cannot do without.
pub(super) struct Essentials {
    target: PatchTarget,
    flags: Vec<Flag>,
    has_image: bool,
}

impl Essentials {
    pub(super) fn of(object: &Value, target: PatchTarget) -> Self {
        Self { target, flags: target.flags(object), has_image: target.container(object)["image"].is_string() }
    }

    /// Warns of what `patched` no longer has, unless the patch singled it out for removal.
    pub(super) fn warn_of_loss(&self, patched: &Value, patch: &PatchDocument, path: &str, remarks: &mut Remarks) {
        const SHOWN: usize = 3;
        if patch.patch_type() == PatchType::Json && !replaces_a_list(patch) {
            return;
        }
        let now = Self::of(patched, self.target);
        let container = patch.strategic().map(|patch| self.target.container(patch));
        let singled_out: Vec<Flag> = container.into_iter().flat_map(deleted_by_value).collect();
        let mut seen: HashSet<&str> = now.flags.iter().chain(&singled_out).map(|flag| flag.name.as_str()).collect();
        let lost: Vec<String> = self.flags.iter().filter(|flag| seen.insert(&flag.name)).map(Flag::to_string).collect();

        let mut losses = Vec::new();
        if !lost.is_empty() {
            let shown = lost.iter().take(SHOWN).map(String::as_str).chain((lost.len() > SHOWN).then_some("..."));
            losses.push(format!("{} generated flag(s) ({})", lost.len(), shown.collect::<Vec<_>>().join(", ")));
        }
        losses.extend((self.has_image && !now.has_image).then(|| "the image".to_owned()));
        if losses.is_empty() {
            return;
        }
        let strategic = names::with_type(names::base_name(path), PatchType::Strategic);
        let first_step = match patch.patch_type() {
            PatchType::Strategic => String::new(),
            PatchType::Merge => format!("rename the file to {strategic} and "),
            PatchType::Json => format!("append at command/-, or write a strategic patch, {strategic}, and "),
        };
        let message = format!("the patch wipes out {}, as it does in kubeadm", losses.join(" and "));
        let hint = format!("to keep what it does not name, {first_step}set `args: merge` in options");
        remarks.warn(Rule::LostFlags, message).help(hint).path = self.target.container_path();
    }
}

/// Whether a JSON Patch works on a whole command line, the image, or something that holds them.
fn replaces_a_list(patch: &PatchDocument) -> bool {
    patch.written.elements().any(|operation| {
        let path = operation.text(&["path"]).unwrap_or_default();
        let depth_in_containers = path.split_once("/containers").map(|(_, rest)| rest.matches('/').count());
        let reaches_flags = depth_in_containers.map_or(path.ends_with("spec"), |depth| depth <= 1)
            || ["/command", "/args", "/image"].iter().any(|end| path.ends_with(end));
        reaches_flags && operation.text(&["op"]) != Some("test")
    })
}
