//! `--keep` and `--replace`.

/// What an export does with the files of earlier exports in its folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ExportMode {
    /// It replaces them, and is refused unless it repeats all their edits. This is the default.
    Restate,
    /// They stay, and the new files are applied after them.
    Keep,
    /// It replaces them, whatever is lost.
    Replace,
}
