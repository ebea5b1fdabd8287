//! Comments that silence a finding on their own line or on the next.
//!
//! ```yaml
//! # krm-patch: skip no-match,no-effect (the chart adds it later)
//! - path: optional.yaml
//! ```

use std::collections::HashMap;
use std::path::Path;

use crate::diagnostics::{Finding, Location};
use crate::kustomize::Disk;

const PREFIX: &str = "krm-patch: skip ";

/// Files are read as plain lines, since to a YAML parser a comment in an inline patch is part of a string.
pub(super) struct SkipComments<'a> {
    disk: &'a dyn Disk,
    lines_by_file: HashMap<String, Vec<String>>,
}

impl<'a> SkipComments<'a> {
    pub(super) fn new(disk: &'a dyn Disk) -> Self {
        Self { disk, lines_by_file: HashMap::new() }
    }

    pub(super) fn silences(&mut self, finding: &Finding) -> bool {
        let Some(Location { file, line: Some(number), .. }) = &finding.location else { return false };
        let lines = self.lines_by_file.entry(file.to_string()).or_insert_with(|| {
            let text = self.disk.read(Path::new(&**file)).map(|file| file.text).unwrap_or_default();
            text.lines().map(str::to_owned).collect()
        });
        let mut own_and_above = lines.iter().take(*number).skip(number.saturating_sub(2));
        own_and_above.any(|line| rules_skipped_by(line).any(|name| name == finding.rule.name()))
    }
}

/// Any words after a rule's name are the author's reason.
fn rules_skipped_by(line: &str) -> impl Iterator<Item = &str> {
    let listed = line.split('#').skip(1).find_map(|comment| comment.trim_start().strip_prefix(PREFIX));
    listed.unwrap_or_default().split(',').filter_map(|part| part.split_whitespace().next())
}
