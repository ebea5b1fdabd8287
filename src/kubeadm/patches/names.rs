//! What kubeadm reads from a file's name: `target[suffix][+type].extension`.

use std::path::Path;

use serde_json::Value;

use super::PatchTarget;
use super::stock::StockPatch;
use crate::diagnostics::{Message, nearest};
use crate::patch::PatchType;

const TYPES: [(&str, PatchType); 3] =
    [("strategic", PatchType::Strategic), ("merge", PatchType::Merge), ("json", PatchType::Json)];

const EXTENSIONS: [&str; 2] = ["yaml", "json"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    Patch(PatchTarget, PatchType),
    Skipped,
    /// kubeadm stops, whichever target it is working on.
    UnknownType,
}

pub(crate) fn base_name(path: &str) -> &str {
    Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
}

pub(crate) fn read(name: &str) -> Reading {
    let target = PatchTarget::all().find(|target| name.starts_with(target.name()));
    let (Some(target), Some(_)) = (target, name.rsplit_once('.').filter(|(_, end)| EXTENSIONS.contains(end))) else {
        return Reading::Skipped;
    };
    // The suffix ends at the first dot or plus sign, and whatever follows the type is ignored.
    let Some((_, after_plus)) = name.split_once('+').filter(|(start, _)| !start.contains('.')) else {
        return Reading::Patch(target, PatchType::Strategic);
    };
    type_starting(after_plus).map_or(Reading::UnknownType, |patch_type| Reading::Patch(target, patch_type))
}

fn type_starting(text: &str) -> Option<PatchType> {
    TYPES.into_iter().find(|(name, _)| text.starts_with(name)).map(|(_, patch_type)| patch_type)
}

/// The type after the plus sign, even where a dot before it hides it from kubeadm.
pub(super) fn apparent_type(name: &str) -> Option<PatchType> {
    type_starting(name.split_once('+')?.1)
}

pub(crate) fn type_name(patch_type: PatchType) -> &'static str {
    TYPES.into_iter().find(|(_, known)| *known == patch_type).map_or("", |(name, _)| name)
}

/// A document of a file of this type, as stock kubeadm applies it.
pub(crate) fn stock_patch(patch_type: PatchType, document: Value) -> StockPatch {
    match patch_type {
        PatchType::Merge => StockPatch::Merge(document),
        PatchType::Json => StockPatch::Json(document),
        _ => StockPatch::Strategic(document),
    }
}

/// The name of a patch file, changed so that kubeadm reads it as this type.
pub(super) fn with_type(name: &str, patch_type: PatchType) -> String {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, EXTENSIONS[0]));
    let start = stem.split('+').next().unwrap_or(stem).replace('.', "-");
    format!("{start}+{}.{extension}", type_name(patch_type))
}

pub(crate) fn unknown_type(name: &str) -> Message {
    let written = name.split_once('+').and_then(|(_, rest)| rest.split('.').next()).unwrap_or_default();
    let near = nearest(written, TYPES.map(|(name, _)| name)).and_then(type_starting);
    let example = with_type(name, near.unwrap_or(PatchType::Strategic));
    let hint = format!("use +strategic, +merge or +json, as in {example}");
    Message::new(format!("kubeadm stops at the unknown patch type +{written}"), hint)
}

pub(super) fn skipped(name: &str) -> Message {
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
    Message::new(format!("skipped, as by kubeadm: {cause}"), advice)
}

/// The name that the author of a skipped file most likely meant.
fn working_name(name: &str) -> Option<String> {
    let name = name.trim_start_matches('.').to_lowercase();
    let ends =
        EXTENSIONS.into_iter().find_map(|extension| Some((name.split_once(&format!(".{extension}"))?.0, extension)));
    let (stem, extension) = ends.unwrap_or((name.rsplit_once('.').map_or(&name, |(stem, _)| stem), EXTENSIONS[0]));
    let start = stem.split('+').next()?;
    let spellings = PatchTarget::all().flat_map(|target| {
        let program = target.program_name();
        [target.name(), program, program.strip_prefix("kube-").unwrap_or(program)].map(|spelling| (target, spelling))
    });
    let spelled = spellings.clone().find_map(|(target, spelling)| Some((target, start.split_once(spelling)?)));
    let start = match spelled {
        Some((target, (before, after))) => {
            let before = before.trim_end_matches("kube_").trim_end_matches("kube").trim_matches(['-', '_', '.']);
            format!("{target}{before}{after}")
        }
        None => {
            let near = nearest(start, spellings.clone().map(|(_, spelling)| spelling))?;
            spellings.into_iter().find(|(_, spelling)| *spelling == near)?.0.to_string()
        }
    };
    let working = format!("{start}.{extension}");
    Some(apparent_type(stem).map_or(working.clone(), |patch_type| with_type(&working, patch_type)))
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
            ("coredns.yaml", "corednsdeployment.yaml"),
            ("apiserver-audit.yaml", "kube-apiserver-audit.yaml"),
            ("kube_apiserver.yaml", "kube-apiserver.yaml"),
            ("kube-schedular.yaml", "kube-scheduler.yaml"),
        ] {
            assert_eq!(read(name), Reading::Skipped, "{name}");
            assert_eq!(working_name(name).as_deref(), Some(working));
            assert!(matches!(read(working), Reading::Patch(..)), "{working}");
        }
        assert_eq!(working_name("README.md"), None);
    }
}
