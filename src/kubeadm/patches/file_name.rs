//! What kubeadm reads from a file's name: `target[suffix][+type].extension`.

use std::path::Path;

use super::PatchTarget;
use crate::diagnostics::{Message, nearest};
use crate::flags::Program;
use crate::patch::PatchType;

const TYPES: [(&str, PatchType); 3] =
    [("strategic", PatchType::Strategic), ("merge", PatchType::Merge), ("json", PatchType::Json)];

const EXTENSIONS: [&str; 2] = ["yaml", "json"];

const SEPARATORS: [char; 3] = ['-', '_', '.'];

/// What people call each target, without separators. A longer spelling stands before those that it contains.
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

/// What kubeadm takes a file in its patches folder for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    Patch(PatchTarget, PatchType),
    Skipped,
    /// kubeadm stops, whichever target it is working on.
    UnknownType,
}

fn base_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

pub(crate) fn role_of(path: &str) -> FileRole {
    let name = base_name(path);
    let target = PatchTarget::all().find(|target| name.starts_with(target.name()));
    let (Some(target), Some(_)) = (target, name.rsplit_once('.').filter(|(_, end)| EXTENSIONS.contains(end))) else {
        return FileRole::Skipped;
    };
    // The suffix ends at the first dot or plus sign, and whatever follows the type is ignored.
    let Some((_, after_plus)) = name.split_once('+').filter(|(start, _)| !start.contains('.')) else {
        return FileRole::Patch(target, PatchType::Strategic);
    };
    type_starting(after_plus).map_or(FileRole::UnknownType, |patch_type| FileRole::Patch(target, patch_type))
}

fn type_starting(text: &str) -> Option<PatchType> {
    TYPES.into_iter().find(|(name, _)| text.starts_with(name)).map(|(_, patch_type)| patch_type)
}

/// The type after the plus sign, even where a dot before it hides it from kubeadm.
pub(super) fn apparent_type(path: &str) -> Option<PatchType> {
    type_starting(base_name(path).split_once('+')?.1)
}

pub(crate) fn type_name(patch_type: PatchType) -> &'static str {
    TYPES.into_iter().find(|(_, known)| *known == patch_type).map_or("", |(name, _)| name)
}

/// The name of a patch file, changed so that kubeadm reads it as this type.
pub(super) fn with_type(path: &str, patch_type: PatchType) -> String {
    let name = base_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, EXTENSIONS[0]));
    let start = stem.split('+').next().unwrap_or(stem).replace('.', "-");
    format!("{start}+{}.{extension}", type_name(patch_type))
}

/// What to say of a file whose role is `UnknownType`.
pub(crate) fn unknown_type(path: &str) -> Message {
    let written = base_name(path).split_once('+').and_then(|(_, rest)| rest.split('.').next()).unwrap_or_default();
    let near = nearest(written, TYPES.map(|(name, _)| name)).and_then(type_starting);
    let example = with_type(path, near.unwrap_or(PatchType::Strategic));
    let help = format!("use +strategic, +merge or +json, as in {example}");
    Message::new(format!("kubeadm stops at the unknown patch type +{written}"), help).context(path)
}

/// What to say of a file whose role is `Skipped`.
pub(super) fn skipped(path: &str) -> Message {
    let name = base_name(path);
    let cause = if PatchTarget::all().any(|target| name.starts_with(target.name())) {
        "its name does not end in .yaml or .json"
    } else {
        "its name does not start with a target"
    };
    let advice = working_name(name).map_or_else(
        || {
            let targets = PatchTarget::all().map(PatchTarget::name).collect::<Vec<_>>().join(", ");
            format!("if it is a patch, name it TARGET[suffix][+type].yaml, where TARGET is one of {targets}")
        },
        |working| format!("to apply it, name it {working}"),
    );
    Message::new(format!("kubeadm skips this file, as {cause}"), advice).context(path)
}

/// The name that the author of a skipped file most likely meant: `etcd10.yaml` for `10-etcd.yml`.
fn working_name(name: &str) -> Option<String> {
    let name = name.trim_start_matches('.').to_lowercase();
    let before = |extension| Some((name.split_once(&format!(".{extension}"))?.0, extension));
    let before_last_dot = name.rsplit_once('.').map_or(name.as_str(), |(stem, _)| stem);
    let (stem, extension) = EXTENSIONS.into_iter().find_map(before).unwrap_or((before_last_dot, EXTENSIONS[0]));
    let working = format!("{}.{extension}", with_target_first(stem.split('+').next()?)?);
    Some(apparent_type(stem).map_or(working.clone(), |patch_type| with_type(&working, patch_type)))
}

/// Finds the target that a text names or nearly names, and puts it before the rest of the text.
fn with_target_first(text: &str) -> Option<String> {
    for (spelling, target) in SPELLINGS {
        if let Some((before, after)) = split_around(text, spelling) {
            return Some(format!("{target}{}{after}", before.trim_matches(SEPARATORS)));
        }
    }
    let near = nearest(&text.replace(SEPARATORS, ""), SPELLINGS.map(|(spelling, _)| spelling))?;
    SPELLINGS.into_iter().find(|(spelling, _)| *spelling == near).map(|(_, target)| target.to_string())
}

/// The text before and after `word`, which may have separators between its letters.
fn split_around<'a>(text: &'a str, word: &str) -> Option<(&'a str, &'a str)> {
    text.char_indices().find_map(|(start, _)| {
        let (before, rest) = text.split_at(start);
        let after =
            word.chars().try_fold(rest, |rest, letter| rest.trim_start_matches(SEPARATORS).strip_prefix(letter))?;
        Some((before, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_skipped_name_has_a_working_one() {
        for (name, working) in [
            ("etcd.yml", "etcd.yaml"),
            ("etcd0+json.yam", "etcd0+json.yaml"),
            ("etcd+merge", "etcd+merge.yaml"),
            ("Etcd.YAML", "etcd.yaml"),
            (".etcd.json", "etcd.json"),
            ("kube-scheduler.yaml.bak", "kube-scheduler.yaml"),
            ("10-kube-scheduler+merge.yaml", "kube-scheduler10+merge.yaml"),
            ("kubelet.yaml", "kubeletconfiguration.yaml"),
            ("KubeletConfiguration.yaml", "kubeletconfiguration.yaml"),
            ("kubelet-configuration+strategic.yaml", "kubeletconfiguration+strategic.yaml"),
            ("kubelet_config.yaml", "kubeletconfiguration.yaml"),
            ("coredns-deployment0.yaml", "corednsdeployment0.yaml"),
            ("kube-proxy-daemonset.yaml", "kubeproxydaemonset.yaml"),
            ("kube-api-server.yaml", "kube-apiserver.yaml"),
            ("controller_manager.yaml", "kube-controller-manager.yaml"),
            ("coredns.yaml", "corednsdeployment.yaml"),
            ("apiserver-audit.yaml", "kube-apiserver-audit.yaml"),
            ("kube_apiserver.yaml", "kube-apiserver.yaml"),
            ("kube-schedular.yaml", "kube-scheduler.yaml"),
        ] {
            assert_eq!(role_of(name), FileRole::Skipped, "{name}");
            assert_eq!(working_name(name).as_deref(), Some(working));
            assert!(matches!(role_of(working), FileRole::Patch(..)), "{working}");
        }
        assert_eq!(working_name("README.md"), None);
    }
}
