//! Reads kustomize's stderr for why a build failed, and leaves out what may be a Secret's value.

use std::path::PathBuf;

/// kustomize's error on one line. It may quote a transformer's whole config, on lines of its own, before it says why.
fn error_line(stderr: &str) -> Option<String> {
    let line =
        stderr.lines().find(|line| ["Error: ", "error: ", "panic: "].iter().any(|start| line.starts_with(start)))?;
    let line = line.trim_start_matches("Error: ").trim_start_matches("error: ");
    let after_config = stderr.lines().find_map(|line| line.strip_prefix("`: "));
    Some(match line.strip_suffix(" with config: `").zip(after_config) {
        Some((start, reason)) => format!("{start}: {reason}"),
        None => line.to_owned(),
    })
}

/// Why a build failed.
pub(super) fn reason(stderr: &str) -> Option<String> {
    Some(without_quotations(&error_line(stderr)?))
}

/// The folder of the base or Component that failed, and why. kustomize names each layer on its way down to that one.
pub(super) fn lowest_layer(stderr: &str) -> Option<(PathBuf, String)> {
    const WAYS_DOWN: [&str; 2] = ["recursed accumulation of path '", "couldn't make target for path '"];
    let line = error_line(stderr)?;
    let start = WAYS_DOWN.iter().filter_map(|words| Some(line.rfind(words)? + words.len())).max()?;
    let (folder, reason) = line[start..].split_once("': ")?;
    // A Component's error comes in Go's quotes.
    let is_quoted = line[..start].contains("accumulateDirectory: \"");
    let reason = if is_quoted { reason.replace('\\', "").trim_end_matches('"').to_owned() } else { reason.to_owned() };
    Some((folder.into(), without_quotations(&reason)))
}

/// kustomize's error, up to where it starts to quote a patch or a generator's literals, which may be a Secret's.
fn without_quotations(line: &str) -> String {
    /// These errors go on with names alone.
    const HARMLESS: [&str; 8] = [
        "doc is missing path: ",
        "loader.New ",
        "json: unknown field ",
        "fieldPath ",
        "unable to find field ",
        "nothing selected by ",
        "no matches for Id ",
        "no resource matches strategic merge patch ",
    ];
    /// These go on with a value that stands in none of the usual quotes.
    const BEFORE_A_VALUE: [&str; 6] = [
        "unknown anchor ",
        "yaml: anchor ",
        "invalid literal source ",
        "invalid utf8 bytes",
        "out of bounds for value ",
        "is not a string: ",
    ];
    let is_harmless = |start: &str| HARMLESS.iter().any(|words| start.contains(words));
    let quote = line.find(['`', '"', '[', '{']).filter(|quote| !is_harmless(&line[..*quote]));
    let values = BEFORE_A_VALUE.iter().filter_map(|words| Some(line.find(words)? + words.len()));
    values.chain(quote).min().map_or_else(|| line.to_owned(), |end| format!("{}...", &line[..end]))
}
