//! The helps that lead from a patch which wipes out a command line to what its author wanted: an Args edit that changes
//! only the patch's flags, and the export that makes that edit last.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::folder::PatchFile;
use super::stock::elements;
use super::{PatchTarget, file_name, skipped};
use crate::flags::{Flag, FlagKind};
use crate::krm::API_VERSION;
use crate::patch::{PatchDocument, PatchType};
use crate::schema::COMMAND_LINE;

const MANIFESTS_ON_A_NODE: &str = "/etc/kubernetes/manifests";

/// A patch, and what it did to the object.
pub(super) struct FailedAttempt<'a> {
    pub(super) file: &'a PatchFile,
    pub(super) patch: &'a PatchDocument,
    /// The `directory` of the config, unless the patch is inline.
    pub(super) directory: Option<&'a str>,
    /// The name of the input that the object came from.
    pub(super) manifest: &'a str,
    pub(super) before: &'a Value,
    pub(super) after: &'a Value,
}

impl FailedAttempt<'_> {
    pub(super) fn helps(&self) -> Vec<String> {
        let Some(edit) = self.edit() else { return vec![format!("to keep them, {}", self.cleanup())] };
        let config = format!("{}-flags.yaml", self.file.target.program_name());
        let manifest = if skipped::has_data_ending(self.manifest) { self.manifest } else { MANIFESTS_ON_A_NODE };
        let (manifest, folder) = (quoted(manifest), quoted(&self.folder()));
        let text = format!("{{apiVersion: {API_VERSION}, kind: Args, edits: [{edit}]}}");
        let export = format!("krm-patch kubeadm export {manifest} -c {config} -o {folder} --keep");
        vec![
            format!("to change single flags, save this as {config}: `{text}`"),
            format!("then {}, and run `{export}`", self.cleanup()),
            format!(
                "each `kubeadm upgrade --patches` with that folder then makes the change; to make it now too, run \
                 `krm-patch run -c {config} --in-place {manifest}`"
            ),
        ]
    }

    /// The entry of `edits` that makes the patch's changes to flags, in flow style.
    fn edit(&self) -> Option<String> {
        let operations = self.operations().into_iter().map(|(name, words)| format!(", {name}: [{}]", words.join(", ")));
        let operations = Some(operations.collect::<String>()).filter(|text| !text.is_empty())?;
        let (kind, name) = (self.before["kind"].as_str()?, self.before["metadata"]["name"].as_str()?);
        let container = match self.file.target.containers(self.before) {
            [_] => String::new(),
            _ => format!(", container: {}", self.file.target.program_name()),
        };
        Some(format!("{{target: {{kind: {kind}, name: {name}}}{container}{operations}}}"))
    }

    /// The flags that the patch leaves. A `command` of nothing but flags has one in the executable's place.
    fn flags_meant(&self) -> Vec<Flag> {
        let mut after = self.after.clone();
        if let Some(container) = self.file.target.container_path().find_mut(&mut after)
            && let Some(Value::Array(command)) = container.get_mut("command")
            && command.first().and_then(Value::as_str).and_then(Flag::parse).is_some()
        {
            command.insert(0, json!(self.file.target.program_name()));
        }
        self.file.target.flags(&after)
    }

    /// The quoted words of each of Args' operations.
    fn operations(&self) -> BTreeMap<&'static str, Vec<String>> {
        let target = self.file.target;
        let (old, new) = (target.flags(self.before), self.flags_meant());
        let dropped: Vec<&Flag> = old.iter().filter(|flag| new.iter().all(|it| it.name != flag.name)).collect();
        // A patch that restates most of the command line gives each value whole.
        let restates = dropped.len() * 2 < old.len();
        let is_new = |flag: &Flag| !old.iter().any(|it| (&it.name, &it.value) == (&flag.name, &flag.value));

        let mut operations: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for flag in new.iter().filter(|flag| new.iter().any(|it| it.name == flag.name && is_new(it))) {
            let generated = old.iter().find(|it| it.name == flag.name).filter(|_| !restates);
            let operation = generated.map_or("set", |generated| operation_for(flag, generated, target));
            let word = flag.value.as_ref().map_or_else(|| flag.to_string(), |value| format!("{flag}={value}"));
            operations.entry(operation).or_default().push(json!(word).to_string());
        }
        // Beside another change, a missing flag is as likely to be one that the patch's author never saw.
        if restates && operations.is_empty() && !dropped.is_empty() {
            operations.insert("remove", dropped.iter().map(|flag| json!(flag.to_string()).to_string()).collect());
        }
        operations
    }

    /// What to do with the patch, so that it leaves the command line alone.
    fn cleanup(&self) -> String {
        let name = if self.directory.is_some() { self.patch.written.input().name() } else { &self.file.path };
        let without_flags = format!("take {}'s `command` and `args` out of {name}", self.file.target.program_name());
        match self.patch.patch_type() {
            _ if self.file.documents.len() == 1 && self.changes_only_flags() => format!("delete {name}"),
            PatchType::Strategic => without_flags,
            PatchType::Merge => {
                let strategic = file_name::with_type(name, PatchType::Strategic);
                format!("rename {name} to {strategic} with no `command` or `args` in it")
            }
            PatchType::Json => format!("take the operation that replaces the command line out of {name}"),
        }
    }

    fn changes_only_flags(&self) -> bool {
        let Ok(mut patch) = self.patch.written.value() else { return false };
        if patch.is_array() {
            let is_on_flags = |path: &str| path.split('/').any(|step| COMMAND_LINE.contains(&step));
            return elements(&patch).iter().all(|operation| operation["path"].as_str().is_some_and(is_on_flags));
        }
        if let Some(Value::Object(container)) = self.file.target.container_path().find_mut(&mut patch) {
            container.retain(|key, _| !COMMAND_LINE.contains(&key.as_str()));
        }
        is_part_of(&patch, self.before)
    }

    /// The patches folder, as a path from the working directory.
    fn folder(&self) -> String {
        let Some(directory) = self.directory else { return "patches".to_owned() };
        let depth = Path::new(&self.file.path).strip_prefix(directory).map_or(1, |rest| rest.components().count());
        let folder = Path::new(self.patch.written.input().name()).ancestors().nth(depth);
        folder.and_then(Path::to_str).filter(|folder| !folder.is_empty()).unwrap_or(directory).to_owned()
    }
}

/// Whether a patch only repeats what the object has.
fn is_part_of(patch: &Value, object: &Value) -> bool {
    match patch {
        Value::Object(fields) => fields.iter().all(|(key, field)| is_part_of(field, &object[key])),
        Value::Array(list) => list.iter().all(|part| elements(object).iter().any(|whole| is_part_of(part, whole))),
        scalar => scalar == object,
    }
}

/// How Args should give a new value to a generated flag. A further key, gate or plugin must not take the place of
/// kubeadm's, nor a further address that of the one which the probes and the API server use.
fn operation_for(flag: &Flag, generated: &Flag, target: PatchTarget) -> &'static str {
    let takes_over_port = || {
        let port = generated.value.as_deref().and_then(|urls| urls.rsplit(':').next()).unwrap_or_default();
        let urls = flag.value.as_deref().unwrap_or_default();
        ["0.0.0.0", "[::]"].iter().any(|everywhere| urls.contains(&format!("//{everywhere}:{port}")))
    };
    let only_turns_off = || flag.value.iter().flat_map(|list| list.split(',')).all(|it| it.starts_with(['-', '*']));
    match (flag.name.as_str(), target.program().and_then(|program| program.flag_kind(&flag.name))) {
        (_, Some(FlagKind::Repeatable)) => "add",
        ("enable-admission-plugins" | "feature-gates", _) | (_, Some(FlagKind::Map)) => "addItems",
        ("listen-metrics-urls" | "listen-client-urls", _) if !takes_over_port() => "addItems",
        ("controllers", _) if only_turns_off() => "addItems",
        _ => "set",
    }
}

/// A path as one word of a shell.
fn quoted(path: &str) -> String {
    shlex::try_quote(path).map_or_else(|_| path.to_owned(), Into::into)
}
