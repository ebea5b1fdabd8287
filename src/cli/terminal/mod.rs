//! Standard output, standard error and the log.

mod drawing;
mod secret_files;

use std::fs::OpenOptions;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use super::arguments::Format;
use super::{formats, sarif, variables};
use crate::diagnostics::{Finding, Report, Rule, Severity};
use crate::kustomize::CAPTURE_VARIABLE;

static FILES_CHANGED: AtomicBool = AtomicBool::new(false);

/// From now on, output that cannot be written does not fail the run, since a failure would say that no file changed.
pub(super) fn note_files_changed() {
    FILES_CHANGED.store(true, Ordering::Relaxed);
}

/// A reader that has gone, as `head` does, has had all that it wanted.
pub(super) fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        Err(error) if FILES_CHANGED.load(Ordering::Relaxed) => {
            let message = format!("the files were changed, but standard output cannot be written: {error}");
            warn(Finding::new(Severity::Warning, Rule::FileAccess, message));
            Ok(())
        }
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// There is nowhere left to report a failure to write to stderr.
pub(super) fn print_message(text: &str) {
    drop(io::stderr().write_all(text.as_bytes()));
}

/// Whether to write colours to a stream.
pub(super) fn is_coloured(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && variables::path(variables::NO_COLOUR).is_none()
}

/// Writes to the controlling terminal, if there is one and stderr does not lead there already.
pub(super) fn print_past_caller(text: &str) {
    // In a build of our own, the command that started it reports the findings.
    if !io::stderr().is_terminal() && variables::path(CAPTURE_VARIABLE).is_none() {
        drop(OpenOptions::new().write(true).open("/dev/tty").and_then(|mut tty| tty.write_all(text.as_bytes())));
    }
}

/// Who runs us, as far as that decides where a finding is seen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Caller {
    #[default]
    ShowsStderr,
    /// It prints the results, so a finding on stderr would be seen twice.
    Kpt,
    /// It shows stderr only if the run fails.
    KustomizePluginRunner,
    /// Helm 4 never shows stderr.
    Helm,
}

/// How a command's report is shown.
#[derive(Clone, Copy, Default)]
pub(super) struct Presentation {
    pub(super) format: Format,
    /// Whether to list each change, and the `info` findings.
    pub(super) explains: bool,
    /// Whether text ends with a count even if nobody is watching.
    pub(super) always_counts: bool,
    pub(super) caller: Caller,
}

/// Prints the findings, and logs every one.
pub(super) fn tell(report: &Report, presentation: Presentation) -> Result<()> {
    let Presentation { format, explains, always_counts, caller } = presentation;
    let changes = report.changes().iter().filter(|_| explains);
    let changes: String = changes.map(|change| format!("{change}\n")).collect();
    log(&(changes.clone() + &formats::lines(report)));
    match format {
        Format::Json => print(&formats::json(report)),
        Format::Sarif => print(&sarif::of(report)),
        Format::Github => print(&formats::github(report)),
        Format::Text if caller == Caller::Kpt => Ok(()),
        Format::Text => {
            if caller == Caller::Helm || (caller == Caller::KustomizePluginRunner && !report.has_errors()) {
                let is_coloured = variables::path(variables::NO_COLOUR).is_none();
                print_past_caller(&drawing::of_findings(formats::graver_than(report, Severity::Warning), is_coloured));
            }
            let least = if explains { Severity::Info } else { Severity::Advice };
            print_message(
                &(changes + &drawing::of_findings(formats::graver_than(report, least), is_coloured(&io::stderr()))),
            );
            if (always_counts || io::stderr().is_terminal()) && !report.looked_at().is_empty() {
                print_message(&formats::count(report));
            }
            Ok(())
        }
    }
}

/// Prints a finding that came too late for the report.
pub(super) fn tell_late(finding: &Finding) {
    print_message(&drawing::of_findings([finding], is_coloured(&io::stderr())));
}

/// Prints and logs a warning on how files are written, which no `strict` may turn into a refusal once they are.
pub(super) fn warn(finding: Finding) {
    log(&formats::line(&finding));
    tell_late(&finding);
}

pub(super) fn log(text: &str) {
    let Some(log) = variables::path(variables::LOG) else { return };
    let file = OpenOptions::new().create(true).append(true).open(&log);
    if let Err(error) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
        let message = format!("cannot append to {} ({}): {error}", log.display(), variables::LOG);
        tell_late(&Finding::new(Severity::Warning, Rule::FileAccess, message));
    }
}
