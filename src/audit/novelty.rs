//! Tells which findings a change brought, and which were there before it, wherever their lines have moved.

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostics::{Finding, Rule, Severity};
use crate::kustomize::Disk;
use crate::value::{FieldPath, Segment};

/// What an old finding and its later self must share, besides their rule, field and text.
#[derive(Clone, Copy)]
enum Likeness {
    Everything,
    /// The finding's line was edited.
    FileAndResource,
    /// The resource was renamed.
    FileAndLine,
    /// The patch was moved to another file, or its file was renamed.
    ResourceAndLine,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Fingerprint {
    rule: Rule,
    severity: Severity,
    path: FieldPath,
    text: String,
    file: Option<Arc<str>>,
    resource: Option<(String, String)>,
    /// The text of the finding's line, without its indentation.
    line: Option<String>,
}

impl Fingerprint {
    fn of(finding: &Finding, disk: &dyn Disk) -> Self {
        let without_index =
            |step: &Segment| if let Segment::Index(_) = step { Segment::Index(0) } else { step.clone() };
        let line = finding.location.as_ref().and_then(|location| {
            let text = disk.read(std::path::Path::new(&*location.file)).ok()?.text;
            Some(text.lines().nth(location.line?.checked_sub(1)?)?.trim().to_owned())
        });
        // A failed build's text names whichever deployment met the failure first.
        let has_own_text = finding.rule != Rule::NotBuilt;
        Self {
            rule: finding.rule,
            severity: finding.severity,
            path: FieldPath(finding.path.0.iter().map(without_index).collect()),
            text: if has_own_text { finding.message.headline() } else { String::new() },
            file: finding.location.as_ref().map(|location| location.file.clone()),
            resource: finding.resource.as_ref().map(|resource| (resource.kind.clone(), resource.name.clone())),
            line,
        }
    }

    fn reduced_to(&self, likeness: Likeness) -> Self {
        let same = self.clone();
        match likeness {
            Likeness::Everything => same,
            // All entries without effect have one text, so only their lines tell them apart.
            Likeness::FileAndResource if self.rule == Rule::NoEffect => same,
            Likeness::FileAndResource => Self { line: None, ..same },
            Likeness::FileAndLine => Self { resource: None, ..same },
            Likeness::ResourceAndLine if self.rule == Rule::NotBuilt => same,
            Likeness::ResourceAndLine => Self { file: None, ..same },
        }
    }
}

/// The findings of `later` that `earlier` does not have. An old finding accounts for one at most, so a copy is new.
pub(super) fn new_findings(
    earlier: &[Finding],
    earlier_disk: &dyn Disk,
    later: &[Finding],
    later_disk: &dyn Disk,
) -> Vec<Finding> {
    let mut old: Vec<_> = earlier.iter().map(|finding| Fingerprint::of(finding, earlier_disk)).collect();
    let mut new: Vec<_> = later.iter().map(|finding| (finding, Fingerprint::of(finding, later_disk))).collect();
    for likeness in [Likeness::Everything, Likeness::FileAndResource, Likeness::FileAndLine, Likeness::ResourceAndLine]
    {
        let mut unclaimed: HashMap<Fingerprint, Vec<Fingerprint>> = HashMap::new();
        for fingerprint in old {
            unclaimed.entry(fingerprint.reduced_to(likeness)).or_default().push(fingerprint);
        }
        new.retain(|(_, fingerprint)| {
            unclaimed.get_mut(&fingerprint.reduced_to(likeness)).and_then(Vec::pop).is_none()
        });
        old = unclaimed.into_values().flatten().collect();
    }
    new.into_iter().map(|(finding, _)| finding.clone()).collect()
}
