//! The ways to run: streams, files, messages and exit statuses.

mod arguments;
mod audit;
mod blame;
mod check;
mod compile;
mod configs;
mod diff;
mod disk;
mod errors;
mod export;
mod formats;
mod function;
mod git;
mod helm;
mod help;
mod hunks;
mod in_place;
mod install;
mod kpt_package;
mod machine;
mod manifests;
mod margin;
mod merge_base;
mod migrate;
mod patch_flags;
mod progress;
mod real_folders;
mod rule;
mod run;
mod sarif;
mod scratch;
mod temporary;
mod terminal;
mod unified_diff;
mod user_files;
mod variables;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::arguments::{Arguments, Command, LoadRestrictor};
use self::terminal::{Caller, Presentation};
use crate::diagnostics::Report;
use crate::pipeline;

/// How a command ends when it is not refused. clap exits with 2 on wrong usage.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done,
    /// `--exit-code` or `--check` found something to change.
    WouldChange,
}

/// Runs the command that this process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    let plugin_config = legacy_plugin_config();
    let arguments = if plugin_config.is_some() { Arguments::default() } else { parse_arguments() };
    let explains = arguments.explains() || variables::explain() == Some(true);
    let caller = match arguments.command {
        _ if plugin_config.is_some() => Caller::KustomizePluginRunner,
        Some(Command::PostRender { .. }) => Caller::Helm,
        _ => Caller::ShowsStderr,
    };
    let mut presentation =
        Presentation { format: arguments.format(), explains, always_counts: arguments.always_counts(), caller };
    let restrictor = arguments.load_restrictor.unwrap_or_else(variables::load_restrictor);

    let mut report = Report::default();
    if explains {
        report.record_changes();
    }
    let outcome = match plugin_config {
        Some(config) => run::as_legacy_plugin(&config, restrictor, &mut report),
        None if arguments.command.is_none() && !std::io::stdin().is_terminal() => {
            function::run(restrictor, &mut report).map(|caller| {
                presentation.caller = caller;
                Outcome::Done
            })
        }
        None => report.under(&arguments.policy(), |report| dispatch(arguments.command, restrictor, report)),
    };
    let outcome = errors::noted(outcome, &mut report).unwrap_or(Outcome::Done);
    scratch::relay_findings(&report);
    if let Err(error) = terminal::tell(&report, presentation) {
        terminal::tell_late(&errors::finding_of(error));
        return ExitCode::FAILURE;
    }
    ExitCode::from(match outcome {
        _ if report.has_errors() => 1,
        Outcome::WouldChange => 3,
        Outcome::Done => 0,
    })
}

/// Helm hides a plugin's stderr, so wrong usage also goes to the log and to the terminal.
fn parse_arguments() -> Arguments {
    Arguments::try_parse().unwrap_or_else(|error| {
        if error.use_stderr() {
            terminal::log(&error.to_string());
            if std::env::args_os().nth(1).is_some_and(|command| command == "post-render") {
                terminal::print_past_caller(&error.to_string());
            }
        }
        error.exit()
    })
}

/// kustomize runs a link that is named after the kind, with the config's file as the argument. Any further
/// arguments come from the config, which may not loosen what it can read, so they are not looked at.
fn legacy_plugin_config() -> Option<PathBuf> {
    let mut arguments = std::env::args_os();
    let program = arguments.next()?;
    let name = Path::new(&program).file_stem()?;
    let config = arguments.next().filter(|config| !config.as_encoded_bytes().starts_with(b"-"))?;
    pipeline::kind_names().any(|kind| kind == name).then(|| config.into())
}

fn dispatch(command: Option<Command>, load_restrictor: LoadRestrictor, report: &mut Report) -> anyhow::Result<Outcome> {
    match command {
        None => terminal::print(&Arguments::command().render_long_help().to_string())?,
        Some(Command::Run(arguments)) => return run::run(&arguments, load_restrictor, report),
        Some(Command::PostRender { configs, .. }) => {
            return run::run(&arguments::Run::on_stdin(configs), load_restrictor, report);
        }
        Some(Command::Check(arguments)) => check::check(&arguments, report)?,
        Some(Command::Audit(arguments)) => audit::audit(&arguments, load_restrictor, report)?,
        Some(Command::Blame(arguments)) => blame::blame(&arguments, load_restrictor)?,
        Some(Command::Diff(arguments)) => return diff::diff(&arguments, load_restrictor, report),
        Some(Command::Install { tool, dir }) => install::install(tool, dir)?,
        Some(Command::Compile(arguments)) => return compile::compile(&arguments, load_restrictor, report),
        Some(Command::Migrate(arguments)) => migrate::migrate(&arguments, load_restrictor, report)?,
        Some(Command::Kubeadm(arguments::Kubeadm::Export(arguments))) => {
            export::run(&arguments, load_restrictor, report)?
        }
        Some(Command::Rule { name }) => rule::print(name)?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "krm-patch", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))?;
        }
    }
    Ok(Outcome::Done)
}
