//! `unknown-flag`.

use super::{Fault, Invocation, is_open};
use crate::diagnostics::Rule;
use crate::flags::{Flag, Program, Release, loosely};

/// Where nothing tells the release, it is taken to be no older than this.
const OLDEST_IN_USE: Release = Release(1, 29);

const OF_EVERY_PROGRAM: [&str; 3] = ["h", "help", "version"];

pub(super) fn check(invocation: &Invocation, flag: &Flag) -> Option<Fault> {
    let program = invocation.program;
    if is_open(&flag.name) || OF_EVERY_PROGRAM.contains(&flag.name.as_str()) || is_verbosity(program, flag) {
        return None;
    }
    if let Some(gone) = program.release_without(&flag.name) {
        return removed(invocation, flag, gone);
    }
    let name = program.name();
    if program.flag_kind(&flag.name).is_some() {
        // Kubernetes' programs read `-profiling` as the letters p, r, o and so on.
        let is_misread = program != Program::Etcd && flag.has_one_dash() && flag.name.len() > 1;
        let text = format!("{name} does not read {flag} with one dash");
        return is_misread.then(|| Fault::error(Rule::UnknownFlag, text, format!("write -{flag}")));
    }
    Some(match near_miss(program, &flag.name) {
        Some(near) => {
            Fault::error(Rule::UnknownFlag, format!("{name} has no flag {flag}"), format!("did you mean --{near}?"))
        }
        None => Fault::warning(
            Rule::UnknownFlag,
            format!("{flag} is not among the known flags of {name}"),
            format!("see that `{name} --help` of your release lists it"),
        ),
    })
}

/// `profiling=false` and `"--profiling false"` are no flags, and no known program takes another kind of word.
pub(super) fn check_words(program: Program, words: &[&str]) -> Vec<Fault> {
    let takes_next = |word: &str| Flag::parse(word).is_some_and(|flag| flag.value.is_none());
    let strays = words.array_windows().filter(|[previous, word]| !takes_next(previous) && Flag::parse(word).is_none());
    let names = strays.filter_map(|[_, word]| Some(word.trim_start_matches('-').split_once(['=', ' '])?.0));
    let fault = |name| {
        let text = format!("{} does not read the word with {name} as a flag", program.name());
        Fault::error(Rule::UnknownFlag, text, format!("write --{name}=VALUE"))
    };
    names.filter(|name| program.flag_kind(name).is_some()).map(fault).collect()
}

/// `-v2` is `-v=2`.
fn is_verbosity(program: Program, flag: &Flag) -> bool {
    let has_level = flag.name.strip_prefix('v').is_some_and(|level| level.parse::<u32>().is_ok());
    program != Program::Etcd && flag.has_one_dash() && has_level
}

fn removed(invocation: &Invocation, flag: &Flag, gone: Release) -> Option<Fault> {
    let text = format!("{flag} was removed from {}, and {gone} and later exit at it", invocation.program.name());
    if invocation.release.unwrap_or(OLDEST_IN_USE) >= gone {
        return Some(Fault::error(Rule::UnknownFlag, text, "remove the flag"));
    }
    let may_be_gone = invocation.release.is_none() && invocation.program.flag_kind(&flag.name).is_none();
    may_be_gone.then(|| Fault::warning(Rule::UnknownFlag, text, "remove the flag, unless your release is older"))
}

/// The known flag that is one slip of the hand away, or two in a long name.
fn near_miss(program: Program, name: &str) -> Option<&'static str> {
    let name = loosely(name);
    let most_slips = match name.len() {
        0..4 => 0,
        4..8 => 1,
        _ => 2,
    };
    let of_like_length = program.flag_names().filter(|known| known.len().abs_diff(name.len()) <= most_slips);
    let (slips, nearest) = of_like_length.map(|known| (strsim::damerau_levenshtein(&name, known), known)).min()?;
    (slips <= most_slips).then_some(nearest)
}
