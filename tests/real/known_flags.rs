//! The table of known flags against each program's own `--help`.

use std::collections::BTreeMap;

use assert_cmd::Command;
use regex::Regex;

use crate::support::Ran;

pub(crate) const KUBERNETES: [&str; 4] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"];

/// The flags that one of the tables has for a program, with their headings.
pub(crate) fn rows_of(table: &'static str, program: &str) -> BTreeMap<&'static str, &'static str> {
    let (mut rows, mut heading) = (BTreeMap::new(), None);
    for line in table.lines().filter(|line| !line.starts_with('#')) {
        match line.split_once(':') {
            Some((new, programs)) => heading = programs.split_whitespace().any(|p| p == program).then_some(new),
            None => rows.extend(line.split_whitespace().filter_map(|name| Some((name, heading?)))),
        }
    }
    rows
}

/// The flags that the program's help should have.
pub(crate) fn known_flags(program: &str) -> BTreeMap<&'static str, &'static str> {
    rows_of(include_str!("../../src/flags/known.txt"), program)
}

/// Each flag in the help, with the word after it: its type or, for etcd, its default.
fn documented_flags(program: &str) -> BTreeMap<String, String> {
    let Ran { stdout, stderr, .. } = Ran::of(Command::new(program).arg("--help"));
    let line = Regex::new(r"(?m)^ {2,6}(?:-\w, )?--([\w.-]+)(?: (\S+))?(?:  |$)").unwrap();
    let help = stdout + &stderr;
    let flags = line.captures_iter(&help).filter(|flag| !["help", "version"].contains(&&flag[1]));
    flags.map(|flag| (flag[1].to_owned(), flag.get(2).map_or("", |word| word.as_str()).to_owned())).collect()
}

/// The headings that a flag of this type can have. Its type does not say whether a string holds commas or is a path.
fn kinds_of(help_type: &str) -> &'static [&'static str] {
    match help_type {
        // `--seccomp-default` is a switch whose help has that word in backticks, which pflag prints as a type.
        "" | "RuntimeDefault" => &["switch"],
        "strings" | "[]v1.Taint" => &["list"],
        "stringArray" | "namedCertKey" | "reserved-memory" => &["repeatable", "repeatable file"],
        "mapStringString" | "mapStringBool" | "stringToString" | "pattern=N,..." => &["map", "map gates"],
        "colonSeparatedMultimapStringString" => &["map", "map gates", "repeatable"],
        "string" => &["one", "one file", "one-list"],
        "int" | "int32" | "Level" => &["one integer"],
        "float" | "float32" => &["one number"],
        "duration" => &["one duration"],
        "ip" | "quantity" | "portRange" => &["one"],
        _ => &[],
    }
}

#[test]
#[ignore = "needs kube-apiserver, kube-controller-manager, kube-scheduler and kubelet"]
fn the_table_has_each_flag_of_kubernetes_with_its_type() {
    for program in KUBERNETES {
        let (known, documented) = (known_flags(program), documented_flags(program));
        assert_eq!(known.keys().collect::<Vec<_>>(), documented.keys().collect::<Vec<_>>(), "{program}");
        for ((name, kind), help_type) in known.iter().zip(documented.values()) {
            assert!(kinds_of(help_type).contains(kind), "{program} --{name} is {help_type:?}, not {kind}");
        }
    }
}

#[test]
#[ignore = "needs etcd"]
fn the_table_has_each_flag_of_etcd() {
    let (known, documented) = (known_flags("etcd"), documented_flags("etcd"));
    assert_eq!(known.keys().collect::<Vec<_>>(), documented.keys().collect::<Vec<_>>());
    for ((name, kind), default) in known.iter().zip(documented.values()) {
        assert_eq!(*kind == "switch", ["'true'", "'false'"].contains(&default.as_str()), "--{name}");
        assert!(!name.ends_with("-urls") || *kind == "one-list", "--{name}");
    }
}
