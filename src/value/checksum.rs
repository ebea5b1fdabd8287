//! Tells a file that a command wrote from one that was edited since. Users keep these files, so the sum must never change.

use std::str::Lines;

pub(crate) fn of<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let text = lines.collect::<Vec<_>>().join("\n");
    format!("{:08x}", crc32fast::hash(text.as_bytes()))
}

/// Line ends, a byte order mark and blank lines at the end do not count, as a checkout may change them.
pub(crate) fn lines(text: &str) -> Lines<'_> {
    text.trim_start_matches('\u{feff}').trim_end().lines()
}
