//! The KubeadmPatches kind: a patches folder, read and applied by kubeadm's rules.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::args_recipe::FailedAttempt;
use super::folder::{self, PatchFile};
use super::ports::match_ports_by_number;
use super::stock::elements;
use super::{KUBELET_CONFIG_MAP_KEY, PatchTarget, RUNTIME_ENDPOINT, lost_flags, static_pod};
use crate::diagnostics::{Finding, Help, Remark, Remarks, Rule, Severity, listed};
use crate::function::{Function, Kind, Load, Loader, Run, twins_refusal};
use crate::krm::{Identity, ResourceId};
use crate::kubeadm::config::embedded;
use crate::patch::strategic::{ArgsMode, ListMode, Order};
use crate::patch::{Options, PatchDocument, Role, Subject, flag_intent};
use crate::schema::{COMMAND_LINE, KindSchema};
use crate::value::{FieldPath, Segment};

pub(crate) const KIND: Kind = Kind {
    name: "KubeadmPatches",
    load: Load::Function(load),
    #[cfg(test)]
    json_schema: || schemars::schema_for!(KubeadmPatchesConfig),
};

/// Applies a kubeadm patches folder to the static Pods, the KubeletConfiguration, CoreDNS and kube-proxy.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct KubeadmPatchesConfig {
    /// The folder of `target[suffix][+type].yaml` files. Give this or `files`.
    directory: Option<String>,
    /// The text of each file, by its name. Give this or `directory`.
    files: Option<BTreeMap<String, String>>,
    /// As in a Patch, but `order` is `kubectl` unless it is set.
    options: Option<Options>,
}

struct KubeadmPatches {
    directory: Option<String>,
    files: Vec<PatchFile>,
    options: Options,
}

fn load(loader: &mut Loader<'_>) -> Option<Box<dyn Function>> {
    let config: KubeadmPatchesConfig = loader.parse()?;
    let written = loader.document;
    let options = config.options.unwrap_or_default().or(Options { order: Some(Order::Kubectl), ..Options::default() });
    let files = match (&config.directory, config.files) {
        (Some(directory), None) => {
            let named_by = written.get("directory")?;
            loader.under(options.policy(), |loader| folder::in_directory(directory, &named_by, loader))
        }
        (None, Some(files)) => {
            let (names, texts) = (files.into_keys().collect(), written.get("files")?);
            loader.under(options.policy(), |loader| folder::inline(names, &texts, loader))
        }
        (Some(_), Some(_)) => {
            return loader.report.ok(Err(written
                .error(Rule::InvalidConfig, "the config has both directory and files")
                .help("keep one")));
        }
        (None, None) => {
            return loader.report.ok(Err(written
                .error(Rule::InvalidConfig, "the config has neither directory nor files")
                .help("add one")));
        }
    };
    if options.allow_kind_change == Some(true) {
        let error = written
            .get("options")?
            .error(Rule::InvalidConfig, "a kubeadm patch cannot change a kind")
            .help("remove allowKindChange");
        loader.report.add(error);
    }
    Some(Box::new(KubeadmPatches { directory: config.directory, files, options }))
}

impl Function for KubeadmPatches {
    fn apply(&self, run: &mut Run<'_>) {
        run.under(self.options.policy(), |run| self.apply_files(run));
    }
}

impl KubeadmPatches {
    fn apply_files(&self, run: &mut Run<'_>) {
        // The targets are found once, since a patch may change the name and labels that they were found by.
        let targets = find_targets(run);
        self.warn_if_idle(&targets, run);
        let mut copied: HashMap<ResourceId, usize> = HashMap::new();
        for file in self.files.iter().filter(|file| !file.documents.is_empty()) {
            let found = targets.get(&file.target).map_or(&[][..], Vec::as_slice);
            if !self.accepts(found, file, run) {
                continue;
            }
            for &id in found {
                let manifest = run.resources[id].document().input().name().to_owned();
                for patch in &file.documents {
                    let copied = copied.entry(id).or_default();
                    run.log_flag_intent(id, |intent| flag_intent::note_patch(patch, intent));
                    run.edit(id, &patch.written, |resource, _, remarks| {
                        let mut patch = |object: &mut Value, remarks: &mut Remarks| {
                            self.patch_object(object, &manifest, file, patch, copied, remarks)
                        };
                        if resource["kind"] == "ConfigMap" {
                            let place = FieldPath::of_keys(&["data", KUBELET_CONFIG_MAP_KEY]);
                            embedded::edit_only_document(resource, &place, remarks, patch);
                        } else {
                            patch(resource, remarks);
                        }
                    });
                }
            }
        }
    }

    /// A folder is for a whole node, of which the resources may be any part. So only a folder without any effect warns.
    fn warn_if_idle(&self, targets: &BTreeMap<PatchTarget, Vec<ResourceId>>, run: &mut Run<'_>) {
        let patches: Vec<&PatchFile> = self.files.iter().filter(|file| !file.documents.is_empty()).collect();
        let is_decided = self.options.allow_no_target_match.is_some() || self.options.expect_matches.is_some();
        let is_idle = !is_decided && patches.iter().all(|file| !targets.contains_key(&file.target));
        if let Some(first) = patches.first().filter(|_| is_idle) {
            let wanted: BTreeSet<PatchTarget> = patches.iter().map(|file| file.target).collect();
            let message = format!("nothing is patched, as the resources lack {}", listed(wanted));
            let warning = Finding::new(Severity::Warning, Rule::NoMatch, message).at(first.named_by.location());
            run.report.add(warning.help(Help::option("if that is expected", "allowNoTargetMatch", "true")));
        }
    }

    /// Whether to apply a file to the resources that are its target. Reports why not.
    fn accepts(&self, found: &[ResourceId], file: &PatchFile, run: &mut Run<'_>) -> bool {
        if let Some((first, second)) = found.iter().find_map(|&id| Some((id, run.resources.twin_of(id)?))) {
            run.report.add(twins_refusal(&run.resources[first], &run.resources[second]).at(file.named_by.location()));
            return false;
        }
        let (PatchFile { path, target, .. }, count) = (file, found.len());
        let finding = match self.options.expect_matches {
            Some(expected) if expected != count => Finding::error(
                Rule::MatchCount,
                format!("{path}: {count} resource(s) are its target {target}, but expectMatches is {expected}"),
            )
            .help("correct the one or the other"),
            None if count == 0 && self.options.allow_no_target_match == Some(false) => {
                Finding::error(Rule::NoMatch, format!("{path}: its target {target} is not among the resources"))
                    .help("add it")
                    .help(Help::option("to pass over the file", "allowNoTargetMatch", "true"))
            }
            _ if count == 0 => Finding::new(
                Severity::Info,
                Rule::NoMatch,
                format!("{path}: its target {target} is not among the resources"),
            ),
            _ => return true,
        };
        run.report.add(finding.at(file.named_by.location()));
        false
    }

    fn patch_object(
        &self,
        object: &mut Value,
        manifest: &str,
        file: &PatchFile,
        patch: &PatchDocument,
        copied: &mut usize,
        remarks: &mut Remarks,
    ) {
        let before = object.clone();
        let restated = patch.strategic().cloned().map(|mut fields| {
            match_ports_by_number(&mut fields, object, file.target, remarks);
            patch.restated(fields)
        });
        let role = if self.options.allow_name_change == Some(false) { Role::Resource } else { Role::Data };
        let schema = KindSchema::of(object);
        let subject = Subject { value: object, schema: schema.root(), role, copied };
        // An export gives each list whole, and has proved that this is what its author meant.
        let lists = if file.is_exported { Some(ListMode::Replace) } else { self.options.lists };
        restated.as_ref().unwrap_or(patch).apply(subject, Options { lists, ..self.options }, remarks);
        remarks.0.iter_mut().filter(|remark| remark.rule == Rule::ListReplaced).for_each(offer_no_merge);
        if file.is_exported {
            drop_flags_added_again(object, &before, file.target);
        }

        if !remarks.has_errors() {
            self.check_identity(&Identity::of_value(&before), &Identity::of_value(object), remarks);
            let directory = self.directory.as_deref();
            let attempt = FailedAttempt { file, patch, directory, manifest, before: &before, after: object };
            let is_replacing_meant =
                self.options.args.map_or(lists == Some(ListMode::Replace), |args| args == ArgsMode::Replace);
            lost_flags::refuse_wiping(&attempt, is_replacing_meant, remarks);
            static_pod::refuse_api_objects(&before, object, file.target, remarks);
            if file.target == PatchTarget::KUBELET {
                keep_runtime_endpoint(object, before[RUNTIME_ENDPOINT].clone(), remarks);
            }
        }
    }

    /// Reports a changed kind or name. The file's name picks the object, so a differing one is most often left from a copy.
    fn check_identity(&self, old: &Identity, new: &Identity, remarks: &mut Remarks) {
        let Identity { api_version, kind, .. } = old;
        if (api_version, kind) != (&new.api_version, &new.kind) {
            remarks
                .error(
                    Rule::Identity,
                    format!(
                        "the patch changes the apiVersion or kind of a {api_version} {kind}, which kubeadm cannot use"
                    ),
                )
                .help("leave them out")
                .help("if the patch is for another target, name the file after that");
        }
        if !old.name.is_empty() && old.name != new.name && self.options.allow_name_change != Some(true) {
            remarks
                .wrong_result(Rule::Identity, format!("the patch renames {old}, and kubeadm would no longer find it"))
                .help("leave the name out")
                .help(Help::option("to rename it", "allowNameChange", "true"))
                .at("metadata")
                .at("name");
        }
    }
}

/// An exported patch appends its flags, which a Pod on the node may have already from kubeadm or an earlier run.
fn drop_flags_added_again(object: &mut Value, before: &Value, target: PatchTarget) {
    for list in COMMAND_LINE {
        let old = elements(&target.container(before)[list]);
        let Some(Value::Array(words)) = target.container_path().join(Segment::key(list)).find_mut(object) else {
            continue;
        };
        let mut kept = Vec::new();
        for word in std::mem::take(words) {
            let count_in = |all: &[Value]| all.iter().filter(|other| **other == word).count();
            // A word without `=` may be one half of a flag.
            let is_whole_flag = word.as_str().is_some_and(|word| word.starts_with('-') && word.contains('='));
            if !(is_whole_flag && (1..=count_in(&kept)).contains(&count_in(old))) {
                kept.push(word);
            }
        }
        *words = kept;
    }
}

/// Gives a `list-replaced` the remedies that work in kubeadm too, where no list without a key merges.
fn offer_no_merge(remark: &mut Remark) {
    if remark.severity == Severity::WrongResult {
        remark.message.helps = vec![
            "to keep what is there, list it in the patch too, since kubeadm replaces this list".into(),
            Help::option("to drop it", "lists", "replace"),
        ];
    }
}

/// Undoes a patch to the runtime endpoint, as kubeadm does. The copy in the ConfigMap has no endpoint to restore.
fn keep_runtime_endpoint(configuration: &mut Value, endpoint: Value, remarks: &mut Remarks) {
    let Some(fields) = configuration.as_object_mut() else { return };
    if fields.get(RUNTIME_ENDPOINT).unwrap_or(&Value::Null) == &endpoint {
        return;
    }
    let message = "kubeadm overrides a patch to this field with the node's own";
    remarks
        .wrong_result(Rule::KubeadmPatch, message)
        .help("set nodeRegistration.criSocket instead")
        .at(RUNTIME_ENDPOINT);
    if endpoint.as_str().is_some_and(|endpoint| !endpoint.is_empty()) {
        fields.insert(RUNTIME_ENDPOINT.to_owned(), endpoint);
    }
}

/// The resources that are, or hold, each target.
fn find_targets(run: &mut Run<'_>) -> BTreeMap<PatchTarget, Vec<ResourceId>> {
    let mut targets: BTreeMap<PatchTarget, Vec<ResourceId>> = BTreeMap::new();
    for id in PatchTarget::KINDS.into_iter().flat_map(|kind| run.resources.of_kind(kind)) {
        let target = run.report.ok(run.resources[id].value()).and_then(|value| PatchTarget::of(&value));
        target.into_iter().for_each(|target| targets.entry(target).or_default().push(id));
    }
    targets
}
