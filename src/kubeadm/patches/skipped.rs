//! A file in a patches folder that kubeadm skips: whether it is meant as a patch, and which name would make it one.

use std::path::Path;

use serde_json::Value;

use super::PatchTarget;
use super::file_name::{apparent_type, base_name, type_name};
use crate::diagnostics::{Finding, Help, Message, Rule, Severity};
use crate::flags::Program;
use crate::patch::PatchType;
use crate::value::is_misspelling;

const DATA_ENDINGS: [&str; 3] = [".yaml", ".yml", ".json"];
const BACKUP_ENDINGS: [&str; 4] = [".bak", ".old", ".orig", ".disabled"];
const SEPARATORS: [char; 3] = ['-', '_', '.'];

/// What people call each target, without separators. A longer spelling stands before those that it starts with.
const SPELLINGS: [(&str, PatchTarget); 14] = [
    ("kubeapiserver", PatchTarget::Program(Program::ApiServer)),
    ("apiserver", PatchTarget::Program(Program::ApiServer)),
    ("kubecontrollermanager", PatchTarget::Program(Program::ControllerManager)),
    ("controllermanager", PatchTarget::Program(Program::ControllerManager)),
    ("kubescheduler", PatchTarget::Program(Program::Scheduler)),
    ("scheduler", PatchTarget::Program(Program::Scheduler)),
    ("etcd", PatchTarget::Program(Program::Etcd)),
    ("kubeletconfiguration", PatchTarget::KUBELET),
    ("kubeletconfig", PatchTarget::KUBELET),
    ("kubelet", PatchTarget::KUBELET),
    ("corednsdeployment", PatchTarget::CoreDns),
    ("coredns", PatchTarget::CoreDns),
    ("kubeproxydaemonset", PatchTarget::KubeProxy),
    ("kubeproxy", PatchTarget::KubeProxy),
];

/// A file whose name does not start with a target, or does not end in `.yaml` or `.json`.
pub(crate) struct SkippedFile {
    pub(crate) path: String,
    /// Its first document, or null if it is not YAML.
    pub(crate) content: Value,
}

impl SkippedFile {
    /// Says that kubeadm skips the file, as gravely as it is likely to be a patch. `exists` knows the folder's paths.
    pub(crate) fn finding(&self, exists: impl Fn(&str) -> bool) -> Finding {
        let name = base_name(&self.path);
        let cause = if PatchTarget::all().any(|target| name.starts_with(target.name())) {
            "its name does not end in .yaml or .json"
        } else {
            "its name does not start with a target"
        };
        let help = match self.working_name(exists) {
            Some(working) => format!("to apply it, name it {working}"),
            None => {
                let targets = PatchTarget::all().map(PatchTarget::name).collect::<Vec<_>>().join(", ");
                format!("if it is a patch, name it TARGET{}, where TARGET is one of {targets}", self.ending())
            }
        };
        let severity = self.severity();
        let waiver = Help::skip("if it is not meant to apply", Rule::PatchFileName);
        let message = Message::new(format!("kubeadm skips this file, as {cause}"), help).context(&self.path);
        let message = message.with_helps((severity == Severity::WrongResult).then_some(waiver));
        Finding::new(severity, Rule::PatchFileName, message)
    }

    fn severity(&self) -> Severity {
        let name = base_name(&self.path).to_lowercase();
        let is_data = self.content.is_object() || self.holds_operations();
        let is_of_another_kind = self.content["kind"].as_str().is_some_and(|kind| !PatchTarget::KINDS.contains(&kind));
        if is_of_another_kind || name.ends_with(".md") || !(is_data || has_data_ending(&name)) {
            return Severity::Info;
        }
        let is_patch = self.working_start().is_some() || self.holds_operations() || self.content["spec"].is_object();
        match (is_patch, is_set_aside(&name)) {
            (true, false) => Severity::WrongResult,
            (true, true) => Severity::Warning,
            // A patch of the kubelet's config looks like any other map.
            (false, false) if has_data_ending(&name) => Severity::Warning,
            (false, _) => Severity::Info,
        }
    }

    fn holds_operations(&self) -> bool {
        self.content[0]["op"].is_string()
    }

    /// The name that its author most likely meant, and that no other file has: `etcd10.yaml` for `10-etcd.yml`.
    fn working_name(&self, exists: impl Fn(&str) -> bool) -> Option<String> {
        let (start, ending) = (self.working_start()?, self.ending());
        let is_free = |name: &String| !exists(&Path::new(&self.path).with_file_name(name).to_string_lossy());
        let numbered = (2..).map(|number| format!("{start}-{number}{ending}"));
        [format!("{start}{ending}")].into_iter().chain(numbered).find(is_free)
    }

    /// The target that the name or else the content points to, and after it the rest of the name as its suffix.
    fn working_start(&self) -> Option<String> {
        let name = base_name(&self.path).trim_start_matches('.').to_lowercase();
        let before_ending = DATA_ENDINGS.iter().find_map(|ending| name.split_once(ending)).or(name.rsplit_once('.'));
        let stem = before_ending.map_or(name.as_str(), |(stem, _)| stem).split('+').next()?;
        let start = with_target_first(stem).or_else(|| Some(format!("{}-{stem}", self.target_of_content()?)))?;
        // A dot would hide the type from kubeadm.
        Some(start.replace('.', "-"))
    }

    fn target_of_content(&self) -> Option<PatchTarget> {
        let content = &self.content;
        PatchTarget::all().find(|target| match *target {
            PatchTarget::KUBELET => content["kind"] == "KubeletConfiguration",
            _ => content["metadata"]["name"] == target.program_name() || target.container(content).is_object(),
        })
    }

    /// The type that fits the content, and the extension.
    fn ending(&self) -> String {
        let name = base_name(&self.path).to_lowercase();
        let patch_type = match apparent_type(&name) {
            _ if self.holds_operations() => Some(PatchType::Json),
            Some(PatchType::Json) if self.content.is_object() => None,
            written => written,
        };
        let extension = if name.contains(".json") { "json" } else { "yaml" };
        format!("{}.{extension}", patch_type.map_or(String::new(), |it| format!("+{}", type_name(it))))
    }
}

/// Whether the name ends as those of YAML and JSON files do, whether or not kubeadm takes that ending.
pub(super) fn has_data_ending(name: &str) -> bool {
    DATA_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Whether a file is hidden, or has the name of a backup or a template: `etcd.yaml.bak`.
fn is_set_aside(name: &str) -> bool {
    let after_ending = DATA_ENDINGS.iter().find_map(|ending| Some(name.split_once(ending)?.1));
    name.starts_with(['.', '#'])
        || after_ending.is_some_and(|rest| !(rest.is_empty() || rest == ".txt" || DATA_ENDINGS.contains(&rest)))
        || BACKUP_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Finds the first target that a text names or nearly names, and puts it before the rest of the text.
fn with_target_first(text: &str) -> Option<String> {
    for (start, _) in text.char_indices().filter(|(_, letter)| !SEPARATORS.contains(letter)) {
        let (before, rest) = text.split_at(start);
        if let Some((target, after)) = SPELLINGS.iter().find_map(|(word, it)| Some((it, after_word(rest, word)?))) {
            return Some(format!("{target}{}{after}", before.trim_matches(SEPARATORS)));
        }
    }
    let letters = text.replace(|it: char| !it.is_alphabetic(), "");
    SPELLINGS.into_iter().find(|(spelling, _)| is_misspelling(&letters, spelling)).map(|(_, target)| target.to_string())
}

/// What follows `word` at the start of the text, where it may have separators between its letters.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    word.chars().try_fold(text, |rest, letter| rest.trim_start_matches(SEPARATORS).strip_prefix(letter))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kubeadm::patches::file_name::{FileRole, role_of};

    const FIELDS: &str = "spec: {priority: 1}";
    const OPERATIONS: &str = "[{op: remove, path: /spec/priority}]";

    fn file(path: &str, text: &str) -> SkippedFile {
        assert_eq!(role_of(path), FileRole::Skipped, "{path}");
        SkippedFile { path: path.to_owned(), content: serde_yaml::from_str(text).unwrap() }
    }

    #[test]
    fn a_skipped_patch_has_a_working_name() {
        for (name, text, working) in [
            ("etcd.yml", FIELDS, "etcd.yaml"),
            ("etcd0+json.yam", OPERATIONS, "etcd0+json.yaml"),
            ("etcd+merge", FIELDS, "etcd+merge.yaml"),
            ("Etcd.YAML", FIELDS, "etcd.yaml"),
            (".etcd.json", FIELDS, "etcd.json"),
            ("kube-scheduler.yaml.bak", FIELDS, "kube-scheduler.yaml"),
            ("10-kube-scheduler+merge.yaml", FIELDS, "kube-scheduler10+merge.yaml"),
            ("kubelet.yaml", "maxPods: 1", "kubeletconfiguration.yaml"),
            ("KubeletConfiguration.yaml", "maxPods: 1", "kubeletconfiguration.yaml"),
            ("kubelet-configuration+strategic.yaml", "maxPods: 1", "kubeletconfiguration+strategic.yaml"),
            ("kubelet_config.yaml", "maxPods: 1", "kubeletconfiguration.yaml"),
            ("coredns-deployment0.yaml", FIELDS, "corednsdeployment0.yaml"),
            ("kube-proxy-daemonset.yaml", FIELDS, "kubeproxydaemonset.yaml"),
            ("kube-api-server.yaml", FIELDS, "kube-apiserver.yaml"),
            ("controller_manager.yaml", FIELDS, "kube-controller-manager.yaml"),
            ("apiserver-audit.yaml", FIELDS, "kube-apiserver-audit.yaml"),
            ("kube-schedular.yaml", FIELDS, "kube-scheduler.yaml"),
            ("etcd-for-apiserver.yml", FIELDS, "etcd-for-apiserver.yaml"),
            ("10-etcd.v2.json", OPERATIONS, "etcd10-v2+json.json"),
            ("10-etcd+json.yaml", FIELDS, "etcd10.yaml"),
            ("10-etcd+smp.yaml", FIELDS, "etcd10.yaml"),
            ("limits.yaml", "spec: {containers: [{name: etcd}]}", "etcd-limits.yaml"),
            ("node.yaml", "kind: KubeletConfiguration", "kubeletconfiguration-node.yaml"),
        ] {
            assert_eq!(file(name, text).working_name(|_| false).as_deref(), Some(working));
            assert!(matches!(role_of(working), FileRole::Patch(..)), "{working}");
        }
    }

    #[test]
    fn a_working_name_is_not_another_files() {
        let exists = |path: &str| ["patches/etcd.yaml", "patches/etcd-2.yaml"].contains(&path);
        assert_eq!(file("patches/etcd.yml", FIELDS).working_name(exists).as_deref(), Some("etcd-3.yaml"));
    }

    #[test]
    fn only_what_is_meant_as_a_patch_is_refused() {
        let refused = ["10-etcd.yaml", "etcd.yml", "etcd+merge.yam", "etcd+merge", "etcd.yaml.txt", "patch.yaml"];
        let set_aside = ["etcd.yaml.bak", "etcd.yaml~", ".etcd.yaml", "etcd.yaml.j2", "etcd.old"];
        let others = [
            ("flags.yaml", OPERATIONS, Severity::WrongResult),
            ("values.yaml", "maxPods: 1", Severity::Warning),
            ("apiserver-audit.yaml", "kind: Policy", Severity::Info),
            ("etcd.md", "Note: see the wiki", Severity::Info),
            ("etcd-notes.txt", "see the wiki", Severity::Info),
            (".gitkeep", "null", Severity::Info),
        ];
        let cases = refused.map(|name| (name, FIELDS, Severity::WrongResult)).into_iter();
        for (name, text, severity) in cases.chain(set_aside.map(|it| (it, FIELDS, Severity::Warning))).chain(others) {
            assert_eq!(file(name, text).severity(), severity, "{name}");
        }
    }
}
