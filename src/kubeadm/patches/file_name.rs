//! What kubeadm reads from a file's name: `target[suffix][+type].extension`.

use std::path::Path;

use super::PatchTarget;
use crate::diagnostics::{Message, nearest};
use crate::patch::PatchType;

const TYPES: [(&str, PatchType); 3] =
    [("strategic", PatchType::Strategic), ("merge", PatchType::Merge), ("json", PatchType::Json)];

const EXTENSIONS: [&str; 2] = ["yaml", "json"];

/// What kubeadm takes a file in its patches folder for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileRole {
    Patch(PatchTarget, PatchType),
    Skipped,
    /// kubeadm stops, whichever target it is working on.
    UnknownType,
}

pub(super) fn base_name(path: &str) -> &str {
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
