//! The last line of an exported patch file, by which we know a file for our own.
//!
//! This is a stored format. The line is `PREFIX` and the CRC-32 of the file's name and of the lines above. So a file
//! that someone has changed, or copied to another name, is theirs.

use crate::value::checksum;

const PREFIX: &str = "# krm-patch export v1 ";

/// Appends the seal to a text that ends with a line break.
pub(crate) fn sealed(name: &str, text: &str) -> String {
    format!("{text}{}\n", seal(name, text.lines()))
}

/// Whether an export wrote this file, and nobody has changed or renamed it since.
pub(crate) fn is_intact(name: &str, text: &str) -> bool {
    let mut lines = checksum::lines(text);
    lines.next_back().is_some_and(|last| last == seal(name, lines))
}

/// Whether an export wrote this file once, even if it has been changed since.
pub(crate) fn is_present(text: &str) -> bool {
    text.contains(PREFIX)
}

fn seal<'a>(name: &'a str, lines: impl Iterator<Item = &'a str>) -> String {
    format!("{PREFIX}{}", checksum::of([name].into_iter().chain(lines)))
}
