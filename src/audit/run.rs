//! An audit from start to end.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::draft::Draft;
use super::examination::Examination;
use super::fix::Fixer;
use super::site::Means;
use crate::diagnostics::{Finding, Report, Rule};
use crate::kustomize::{Disk, Flags, Progress, Scratch};

/// One fault can hide another, as when kustomize ignores the element in which a volume's source is switched.
const MOST_PASSES: usize = 5;

pub(crate) struct Audit<'a> {
    pub(crate) paths: &'a [PathBuf],
    pub(crate) flags: &'a Flags,
    pub(crate) disk: &'a dyn Disk,
    pub(crate) scratch: &'a dyn Scratch,
    pub(crate) progress: &'a dyn Progress,
}

/// What `--fix` would write.
#[derive(Default)]
pub(crate) struct Fixed {
    /// At their lines before they were mended.
    pub(crate) findings: Vec<Finding>,
    /// Each file's text as it was read and as it is to be, by its real path.
    pub(crate) texts: BTreeMap<PathBuf, [String; 2]>,
}

impl Audit<'_> {
    pub(crate) fn report(&self, report: &mut Report) -> Result<(), Finding> {
        let (scope, draft) = (self.scope()?, Draft::of(self.disk));
        self.tell(&Examination::of(&draft, self.means(&scope))?, &draft, report)
    }

    /// Reports what would remain.
    pub(crate) fn fix(&self, report: &mut Report) -> Result<Fixed, Finding> {
        let (scope, mut draft, mut fixed) = (self.scope()?, Draft::of(self.disk), Fixed::default());
        let means = self.means(&scope);
        let mut examined = Examination::of(&draft, means)?;
        for _ in 0..MOST_PASSES {
            let (findings, texts) = Fixer { examined: &examined, draft: &draft, means }.fixes(report)?;
            if findings.is_empty() {
                break;
            }
            fixed.findings.extend(findings);
            for (file, [old, new]) in texts {
                draft.texts.insert(file.clone(), new.clone());
                fixed.texts.entry(file).or_insert([old, String::new()])[1] = new;
            }
            examined = Examination::of(&draft, means)?;
        }
        self.tell(&examined, &draft, report)?;
        Ok(fixed)
    }

    fn scope(&self) -> Result<Vec<PathBuf>, Finding> {
        let folders: Result<_, Finding> = self.paths.iter().map(|path| self.disk.real_folder(path)).collect();
        folders.map_err(|error| error.help("name one that holds kustomizations"))
    }

    fn means<'a>(&'a self, scope: &'a [PathBuf]) -> Means<'a> {
        Means { scope, flags: self.flags, scratch: self.scratch, progress: self.progress }
    }

    fn tell(&self, examined: &Examination, draft: &Draft<'_>, report: &mut Report) -> Result<(), Finding> {
        if examined.survey.kustomizations == 0 && examined.outcomes.is_empty() {
            let paths: Vec<_> = self.paths.iter().map(|path| path.to_string_lossy()).collect();
            let error = Finding::error(Rule::Usage, format!("there is no kustomization in {}", paths.join(", ")));
            return Err(error.help("for plain manifests, use krm-patch check"));
        }
        report.note_looked_at("patch", examined.entries());
        report.note_looked_at("kustomization", examined.survey.kustomizations);
        for finding in examined.findings(draft) {
            // As in Check, a verdict may be overruled even if it is an error.
            if !report.skips(finding.rule) {
                report.add(finding);
            }
        }
        Ok(())
    }
}
