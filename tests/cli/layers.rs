//! Imports go down the layers of docs/architecture.md, and never in a circle.

mod imports;

use std::collections::{BTreeMap, BTreeSet};

use imports::{Crate, Import};

/// From the top. Modules that share a layer do not import each other.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["audit", "compile", "diff", "migrate"],
    &["blame"],
    &["kustomize"],
    &["pipeline"],
    &["args"],
    &["kubeadm"],
    &["patch"],
    &["check"],
    &["function"],
    &["flags", "krm", "formats"],
    &["yaml", "schema"],
    &["diagnostics"],
    &["value"],
];

/// These serve every layer, and import none.
const SHARED: [&str; 2] = ["limits", "parallel"];

fn depth(module: &str) -> Option<usize> {
    let shared = SHARED.contains(&module).then_some(LAYERS.len());
    LAYERS.iter().position(|layer| layer.contains(&module)).or(shared)
}

fn layer_faults(code: &Crate) -> BTreeSet<String> {
    let modules = code.files.keys().filter_map(|module| module.get(1));
    let mut faults: BTreeSet<String> =
        modules.filter(|module| depth(module).is_none()).map(|module| format!("{module} is in no layer")).collect();
    for import in &code.imports {
        let (Some(importer), Some(root)) = (import.from.get(1), import.to.first()) else { continue };
        let imported = import.to.get(1).map_or("*", String::as_str);
        let is_allowed = match (root.as_str(), imported) {
            ("crate", _) => {
                let are_both_shared = SHARED.contains(&imported) && SHARED.contains(&importer.as_str());
                imported == importer || are_both_shared || depth(imported) > depth(importer)
            }
            ("std", "fs" | "process") => importer == "cli" || import.is_for_tests,
            _ => true,
        };
        if !is_allowed {
            faults.insert(format!("{} imports {root}::{imported}", code.files[&import.from]));
        }
    }
    faults
}

/// The file or folder in `folder` that a path leads into, be it through a name that `mod.rs` passes on.
fn member_reached<'a>(code: &'a Crate, folder: &[String], path: &'a [String]) -> Option<&'a [String]> {
    let member_in = |path: &'a [String]| {
        path.get(..=folder.len()).filter(|member| member.starts_with(folder) && code.files.contains_key(*member))
    };
    member_in(path).or_else(|| {
        let name = path.strip_prefix(folder)?.first();
        let passed_on = code.imports.iter().filter(|import| import.from == folder && import.to.last() == name);
        passed_on.map(|import| import.to.as_slice()).find_map(member_in)
    })
}

/// The files and folders that their own imports lead back to, by way of their siblings.
fn members_of_circles(code: &Crate) -> Vec<&str> {
    let mut siblings_used: BTreeMap<&[String], BTreeSet<&[String]>> = BTreeMap::new();
    for Import { from, to, .. } in code.imports.iter().filter(|import| !import.is_for_tests) {
        for length in 2..from.len() {
            let (folder, member) = (&from[..length], &from[..=length]);
            let sibling = member_reached(code, folder, to).filter(|sibling| *sibling != member);
            siblings_used.entry(member).or_default().extend(sibling);
        }
    }
    let leads_back = |start: &[String]| {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![start]);
        while let Some(member) = waiting.pop() {
            waiting.extend(siblings_used.get(member).into_iter().flatten().filter(|next| reached.insert(**next)));
        }
        reached.contains(start)
    };
    siblings_used.keys().filter(|member| leads_back(member)).map(|member| code.files[*member].as_str()).collect()
}

#[test]
fn imports_go_down_the_layers() {
    let code = Crate::read();
    assert!(code.imports.iter().any(|import| import.to == ["crate", "diagnostics", "Rule"]), "no imports were found");
    assert_eq!(layer_faults(&code), BTreeSet::new());
}

#[test]
fn no_files_of_a_folder_import_each_other() {
    assert_eq!(members_of_circles(&Crate::read()), [""; 0]);
}

#[test]
fn an_import_against_the_layers_is_found_however_it_is_written() {
    for (file, text, fault) in [
        ("krm/a.rs", "use crate::function::Run;", "krm/a.rs imports crate::function"),
        ("krm/a.rs", "use crate::{yaml::{self, Node}, flags};", "krm/a.rs imports crate::flags"),
        ("yaml/a.rs", "fn f() { g(Vec::<crate::schema::Schema>::new()) }", "yaml/a.rs imports crate::schema"),
        ("audit/mod.rs", "use super::cli;", "audit/mod.rs imports crate::cli"),
        ("audit/a.rs", "use crate::*;", "audit/a.rs imports crate::*"),
        ("limits.rs", "use crate::diagnostics::Rule;", "limits.rs imports crate::diagnostics"),
        ("extras/mod.rs", "", "extras is in no layer"),
        ("audit/a.rs", "use std::{fmt, fs};", "audit/a.rs imports std::fs"),
        ("krm/a.rs", "#[cfg(test)] mod tests {} fn f() { std::process::exit(1) }", "krm/a.rs imports std::process"),
        ("krm/a.rs", "#[cfg(test)] use std::{fmt, io}; use std::fs;", "krm/a.rs imports std::fs"),
    ] {
        assert_eq!(layer_faults(&Crate::of(&[(file, text)])), BTreeSet::from([fault.to_owned()]), "{text}");
    }
}

#[test]
fn text_and_tests_are_not_taken_for_faults() {
    let code = Crate::of(&[
        ("cli/a.rs", "use std::fs; use crate::{krm, limits};"),
        ("krm/mod.rs", "#[cfg(test)] mod tests; pub(crate) const A: &str = \"crate::cli\"; // crate::cli"),
        ("krm/tests.rs", "use std::fs;"),
        ("yaml/mod.rs", "#[cfg(test)] mod tests { use super::*; use std::process; }"),
    ]);
    assert_eq!(layer_faults(&code), BTreeSet::new());
}

#[test]
fn a_circle_is_found_through_a_third_file_and_a_reexport() {
    let code = Crate::of(&[
        ("patch/x/mod.rs", "pub(crate) use a::A;"),
        ("patch/x/a.rs", "use super::{b, d};"),
        ("patch/x/b.rs", "fn f() { crate::patch::x::c::f() }"),
        ("patch/x/c.rs", "use super::A;"),
        ("patch/x/d.rs", ""),
    ]);
    assert_eq!(members_of_circles(&code), ["patch/x/a.rs", "patch/x/b.rs", "patch/x/c.rs"]);
}
