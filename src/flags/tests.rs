use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Map, Value, json};

use super::invariants::{check, check_edit, check_merge, container, list};
use super::*;
use crate::diagnostics::{Remarks, Severity};

/// `command | args`, each split as a shell would.
pub(super) fn line(text: &str) -> Map<String, Value> {
    let (command, args) = text.split_once('|').unwrap();
    container(&shlex::split(command).unwrap(), &shlex::split(args).unwrap())
}

/// `set --a=1 --b; remove --c`
pub(crate) fn edit(text: &str) -> FlagEdit {
    let mut edit = FlagEdit::default();
    for operation in text.split(';') {
        let words = shlex::split(operation).unwrap();
        let list = match words[0].as_str() {
            "before" => {
                edit.before = Some(words[1].clone());
                continue;
            }
            "spelling" => {
                edit.spelling = Some(serde_json::from_value(json!(words[1])).unwrap());
                continue;
            }
            "keyed" => &mut edit.keyed,
            "switches" => &mut edit.switches,
            "remove" => &mut edit.remove,
            "removeItems" => &mut edit.remove_items,
            "set" => &mut edit.set,
            "prepend" => &mut edit.prepend,
            "add" => &mut edit.add,
            "addItems" => &mut edit.add_items,
            other => panic!("no operation {other}"),
        };
        *list = words[1..].iter().map(|word| Flag::parse(word).unwrap()).collect();
    }
    edit
}

/// A change with a `|` is a patch to merge, and any other an edit.
pub(super) fn run(base: &str, change: &str) -> (Map<String, Value>, Remarks) {
    let (mut result, mut remarks) = (line(base), Remarks::default());
    if change.contains('|') {
        let patch = line(change);
        check_merge(&result, &patch);
        merge_into_container(&mut result, list(&patch, "command"), list(&patch, "args"), &mut remarks);
    } else {
        check_edit(&result, &edit(change));
        edit(change).validate(&mut remarks);
        if !remarks.has_errors() {
            edit_container(&mut result, &edit(change), &mut remarks);
        }
    }
    (result, remarks)
}

pub(super) fn assert_results(cases: &[(&str, &str, &str)]) {
    for (base, change, expected) in cases {
        let (result, remarks) = run(base, change);
        assert!(remarks.0.iter().all(|remark| remark.severity == Severity::Info), "{base} + {change}: {remarks:?}");
        assert_eq!(result, line(expected), "{base} + {change}");
    }
}

pub(super) fn assert_remarks(severity: Severity, cases: &[(&str, &str, &str)]) {
    for (base, change, expected) in cases {
        let (_, remarks) = run(base, change);
        let graver: Vec<_> =
            remarks.0.iter().filter(|it| it.severity != Severity::Info || it.severity == severity).collect();
        let [remark] = graver[..] else { panic!("{base} + {change}: {remarks:?}") };
        assert!(
            remark.severity == severity && remark.message.to_string().contains(expected),
            "{base} + {change}: {remark:?}"
        );
    }
}

#[test]
fn operations_keep_place_and_spelling() {
    assert_results(&[
        ("| --a=1 --b --a=2", "set --a=2 --a=3", "| --a=2 --a=3 --b"),
        ("| --a=1 --b --a=2", "set --a=1 --a=2", "| --a=1 --a=2 --b"),
        ("| -a 1 --b", "add --a=2; prepend --a=0", "| -a 0 -a 1 -a 2 --b"),
        ("| --a=x", "prepend --a=1 --a=2", "| --a=1 --a=2 --a=x"),
        ("| --a=1 --a=x", "prepend --a=1 --a=2", "| --a=1 --a=2 --a=x"),
        ("| --a=x --a=1", "prepend --a=1", "| --a=x --a=1"),
        ("| --a=x --a=1", "remove --a=1; prepend --a=1", "| --a=1 --a=x"),
        ("| --a 1 --a 2 --b", "remove --a=1", "| --a 2 --b"),
        ("| --a=0 --b", "remove --a; add --a=1 --c=1", "| --b --a=1 --c=1"),
        ("| --a=1", "set --a=", "| --a="),
        ("app | --a=1", "remove --a", "app |"),
        ("app --a | 1 --b", "set --a=2", "app --a | 2 --b"),
        ("app --a | 1", "prepend --a=0; add --a=2", "app --a 0 --a | 1 --a 2"),
    ]);
}

#[test]
fn the_edit_decides_what_is_a_pair() {
    assert_results(&[
        ("| --a file", "set --a=false", "| --a=false file"),
        ("| --a true", "set --a=false", "| --a false"),
        ("| --a -1 --b -", "set --a=-2 --b=x", "| --a -2 --b x"),
        ("| --a x", "set --a=-y", "| --a=-y"),
        ("| --a file", "switches --a; set --a=x", "| --a=x file"),
        ("| --a file", "add --a", "| --a file"),
        ("| --a x --b", "remove --a; set --a=y", "| --b --a=y"),
    ]);
}

#[test]
fn a_new_flag_finds_its_place_and_list() {
    assert_results(&[
        ("| copy --a=1 from to", "set --n=1 --m=2", "| copy --a=1 --n=1 --m=2 from to"),
        ("| --a=1 --b word", "set --n=1", "| --a=1 --b word --n=1"),
        ("| serve --a", "set -n=1", "| serve --a -n=1"),
        ("app | $(MORE)", "set --n=1", "app | $(MORE) --n=1"),
        ("app --a=1 file | more", "set --n=1", "app --a=1 --n=1 file | more"),
        ("app --a=1 | file", "set --n=1", "app --a=1 --n=1 | file"),
        ("app --a | value", "set --n=1", "app --a | value --n=1"),
        ("app -- | file", "set --n=1", "app --n=1 -- | file"),
        ("app | --a -- --n=0", "set --n=1; before --", "app | --a --n=1 -- --n=0"),
        ("tini -g -- app -- x |", "set --n=1", "tini -g -- app --n=1 -- x |"),
        ("dumb-init --rewrite=15:3 app |", "set --n=1", "dumb-init --rewrite=15:3 app --n=1 |"),
        ("| /sbin/tini-static -v -- app", "set --v=1", "| /sbin/tini-static -v -- app --v=1"),
        ("gosu me tini -- app --n=0 |", "set --n=1", "gosu me tini -- app --n=1 |"),
        ("install tini --n=0 |", "set --n=1", "install tini --n=1 |"),
        ("bash run.sh -c conf |", "set -c=other", "bash run.sh -c other |"),
        ("kubectl exec -- sh -c ls |", "set --v=1; before --", "kubectl exec --v=1 -- sh -c ls |"),
    ]);
}

#[test]
fn items_change_where_they_stand() {
    assert_results(&[
        ("| --g=A=true,B=true --g=C=true", "addItems --g=A=false,D=true", "| --g=A=false,B=true --g=C=true,D=true"),
        ("| --g=A=true --g=B=true,C=true", "removeItems --g=A,B=false,C=true", "| --g=B=true"),
        ("| --g 'A=1, B=1'", "addItems --g=B=2", "| --g 'A=1, B=2'"),
        ("| --g=", "addItems --g=a", "| --g=a"),
        ("| --m=Node,RBAC", "removeItems --m=RBAC; addItems --m=Webhook,RBAC", "| --m=Node,Webhook,RBAC"),
        ("| --g=A=1,Z=1", "removeItems --g=A; addItems --g=A=2,B=2", "| --g=Z=1,A=2,B=2"),
        ("| '--e=memory<1Gi,pid<5%'", "addItems '--e=memory<2Gi'; removeItems --e=pid", "| '--e=memory<2Gi'"),
        (
            "| --register-with-taints=a=1:NoSchedule",
            "addItems --register-with-taints=a=1:NoExecute,a=2:NoSchedule",
            "| --register-with-taints=a=2:NoSchedule,a=1:NoExecute",
        ),
    ]);
}

#[test]
fn a_patch_merges_by_flag() {
    assert_results(&[
        ("etcd --a=1 --b=1 |", "/bin/etcd | --n=1 --a=2", "/bin/etcd --a=2 --b=1 | --n=1"),
        ("app --a=1 | --b=1", "app --n 1 | --b 2", "app --a=1 --n 1 | --b=2"),
        ("| serve --c conf --a=1", "| serve --a=2", "| serve --c conf --a=2"),
        ("| --a=1 file", "| --verbose", "| --a=1 --verbose file"),
        ("| --a=1", "app |", "app | --a=1"),
        ("app --c | conf", "app --n=1 |", "app --c | conf --n=1"),
        ("app -- x |", "| --n=1", "app --n=1 -- x |"),
        ("tini -- | app --a=1", "tini -- | app --a=2", "tini -- | app --a=2"),
        ("tini -- | app --a=1", "| app --a=2", "tini -- | app --a=2"),
        ("tini -- | app --a=1", "/bin/app --n=1 |", "tini -- | /bin/app --a=1 --n=1"),
        ("sh -c | 'app --a'", "| 'app --a'", "sh -c | 'app --a'"),
        ("|", "app | serve", "app | serve"),
        ("| -listen :80 /data", "| -n=1 /data", "| -listen :80 -n=1 /data"),
        ("| -listen :80 /data", "| /data -n=1", "| -listen :80 /data -n=1"),
        ("| --a=1 serve", "| --g=1 serve --n=1", "| --a=1 --g=1 serve --n=1"),
        ("| -o a=1 -o b=2", "| -o a=3 -o b=4", "| -o a=3 -o b=4"),
    ]);
}

#[test]
fn what_cannot_be_edited_safely_is_refused() {
    assert_remarks(
        Severity::Error,
        &[
            ("| --a word", "remove --a", "`switches"),
            ("app --a | -1", "set --a", "--a=VALUE"),
            ("/bin/bash -ec | app", "set --a=1", "shell script"),
            ("bash -euo pipefail -c app |", "set --a=1", "shell script"),
            ("tini -- env X=1 sh -c app |", "set --a=1", "shell script"),
            ("| busybox sh -c app", "set --a=1", "shell script"),
            ("| -c 'app --a=0'", "set --a=1", "shell script"),
            ("cmd.exe /S /C app |", "set --a=1", "shell script"),
            ("tini -- |", "set --a=1", "no program"),
            ("| '--a 1'", "set --a=2", "one word"),
            ("| --b", "add --a=x; addItems --a=y", "undo each other"),
            ("| --b", "addItems --a", "names no item"),
            ("| --b", "addItems --a=k=1,k=2", "two values for one key"),
            ("| --b", "| --controllers=a -ttl", "an item of --controllers"),
            ("| serve --a=1", "| migrate --a=1", "positional words differ"),
            ("| --a=1", "| --a=b c", "commas"),
            ("| --a=1 -- x", "| -- y", "positional words differ"),
            ("| --a=1 file", "| --verbose file", "also a positional word"),
            ("app |", "sh -c | app", "shell script"),
            ("app |", "--a=1 |", "begins with a flag"),
            ("app |", "tini -- app |", "init wrapper"),
            ("tini -- app |", "other |", "init wrapper"),
            ("| etcd --a=1", "/bin/etcd |", "leave `command` out"),
        ],
    );
}

#[test]
fn doubtful_edits_warn() {
    assert_remarks(
        Severity::Warning,
        &[
            ("|", "set --a=1", "image's CMD"),
            ("|", "| --a=1", "image's CMD"),
            ("| --a=1", "remove --a", "image's CMD"),
            ("| --a=1 file", "set --verbose", "`switches"),
            ("| --a=1 --verbose file", "set --verbose", "`switches"),
            ("| --port=80", "set -Xmx1g", "JAVA_TOOL_OPTIONS"),
        ],
    );
}

#[test]
fn a_result_that_is_known_to_be_wrong_is_refused() {
    assert_remarks(
        Severity::WrongResult,
        &[
            ("kube-apiserver |", "addItems --service-account-issuer=x", "use `add`"),
            ("kube-controller-manager |", "add --controllers=ttl", "`addItems`"),
            ("| --verbose=1 file", "set --verbose", "`switches"),
            ("| -listen :80 /data more", "set -n=1", "`before: \"/data\"`"),
            ("| -listen :80 /data $(MORE)", "set -n=1", "`before: \"/data\"`"),
            ("app | --a file", "switches --a; set --n=1", "`before: \"file\"`"),
            ("| -listen :80 /data", "| -n=1", "restate the positional words"),
            ("nsenter -m -- app |", "set --n=1", "before `--`"),
            ("node s.js |", "set --max-old-space-size=1", "`before: \"s.js\"`"),
            ("| --s=a --s=b", "| --s=c", "--s 2 times"),
            ("| --s=a --s=b", "| --s=a", "--s 2 times"),
            ("| --s=a --s=b --s=c", "| --s=a --s=d", "--s 3 times"),
            ("| -o a=1 -o b=2", "| -o b=3", "keyed: [-o]"),
            ("| -o a=1 -o b=2", "| -o b=3 -o c=4", "keyed: [-o]"),
        ],
    );
}

#[test]
fn a_slip_of_the_hand_is_refused() {
    assert_remarks(
        Severity::WrongResult,
        &[
            ("| --log_Level=1", "set --log-level=2", "--log_Level is"),
            ("| --log.level=1", "| --logLevel=2", "--log.level is"),
            ("| --log-level=1", "set --log-levl=2", "--log-level is"),
            ("| --insecure=true", "remove --insecur", "--insecure is"),
            ("kube-scheduler --profiling=true |", "remove --profilng", "--profiling is"),
            ("| --gates=A=true", "removeItems --gate=A", "--gates is"),
            ("| --source=ingress", "remove --source=ingres", "very like it"),
            ("| --gates=Sidecars=true", "removeItems --gates=Sidecar", "did you mean Sidecars?"),
            ("postgres -c work_mem=1 |", "removeItems -c=workmem", "did you mean work_mem?"),
            ("postgres -c work_mem=1 |", "remove -c=work_mem", "only an item or a key"),
            ("| --gates=A=true,B=true", "remove --gates=A=true", "only an item or a key"),
            ("memcached -m64 |", "remove -m", "a number attached"),
            ("| -Xmx1g --a=1", "remove -Xmx", "a number attached"),
        ],
    );
    assert_results(&[
        ("| -p=1 -vv", "set -P=2 -vvv", "| -p=1 -vv -P=2 -vvv"),
        ("| --config=a", "set --confirm", "| --config=a --confirm"),
        ("| -Xmx1g", "set -Xms1g", "| -Xmx1g -Xms1g"),
        ("| -m64 -s3.url=a", "remove -m64 -s", "| -s3.url=a"),
        ("| --s=a,b", "remove --s=a; add --s=a,b", "| --s=a,b"),
        ("| --min-size=1", "set --max-size=2", "| --min-size=1 --max-size=2"),
        ("| --label=a", "set --label=a --labels=b", "| --label=a --labels=b"),
        ("| --s=ingres", "remove --s=ingres; add --s=ingress", "| --s=ingress"),
        ("| --c=-ttl", "removeItems --c=ttl", "| --c=-ttl"),
    ]);
}

#[test]
fn a_removal_that_finds_nothing_is_noted() {
    assert_remarks(
        Severity::Info,
        &[
            ("|", "remove --a", "--a is not there"),
            ("| --a=1", "remove --a=2", "not with that value"),
            ("| --a=1", "removeItems --a=2", "no item 2"),
        ],
    );
}

#[test]
fn words_keep_their_type_and_lists_must_hold_words() {
    let mut remarks = Remarks::default();
    let mut numbers = json!({"args": ["--port", 80, "--n", 1, true]});
    edit_container(numbers.as_object_mut().unwrap(), &edit("add --port=81; set --n=2"), &mut remarks);
    assert_eq!(numbers, json!({"args": ["--port", 80, "--port", "81", "--n", "2", true]}));
    for mut broken in [json!({"args": "--a"}), json!({"command": ["app", ["--a"]]})] {
        let mut remarks = Remarks::default();
        edit_container(broken.as_object_mut().unwrap(), &edit("set --a=1"), &mut remarks);
        assert!(remarks.has_errors(), "{broken}");
    }
}

#[test]
fn repeats_are_found_only_for_a_known_program() {
    let args = json!(["--v=1", "-v", "2", "--v=3", "--feature-gates=A=true", "--feature-gates=B=true", "--x", "--x"]);
    let repeats = |container: Value| repeated_single_value_flags(container.as_object().unwrap());
    assert_eq!(repeats(json!({"command": ["/bin/kube-scheduler"], "args": args})), ["--v"]);
    assert_eq!(repeats(json!({"image": "example.com:5000/kube-scheduler-amd64:v1", "args": args})), ["--v"]);
    assert!(repeats(json!({"image": "kube-scheduler", "command": ["other"], "args": args})).is_empty());
}

#[test]
fn a_known_switch_takes_no_word() {
    let flags = flags_of(&["kube-apiserver", "--profiling", "word", "--v", "2", "--", "--a"]);
    assert_eq!(flags.iter().map(Flag::words).collect::<Vec<_>>(), [vec!["--profiling"], vec!["--v", "2"]]);
}

const NAMES: [&str; 5] = ["--a", "-a", "--b", "--c", "--d"];
const VALUES: [&str; 10] = ["x", "y", "x,y", "k=1", "k=2,x", "true", "false", "-1", "-z", ""];

fn flag_word() -> impl Strategy<Value = String> {
    (select(&NAMES[..]), prop::option::weighted(0.7, select(&VALUES[..])))
        .prop_map(|(name, value)| value.map_or(name.to_owned(), |value| format!("{name}={value}")))
}

fn any_line(most_words: usize) -> impl Strategy<Value = Map<String, Value>> {
    let word =
        prop_oneof![12 => flag_word(), 5 => select(&VALUES[..]).prop_map(String::from), 1 => Just("--".to_owned())];
    let start = select(vec![vec![], vec!["app"], vec!["app"], vec!["tini", "--", "app"]]);
    (start, prop::collection::vec(word, 0..=most_words), 0..=most_words).prop_map(|(start, rest, split)| {
        let words: Vec<String> = start.iter().map(ToString::to_string).chain(rest).collect();
        let (command, args) = words.split_at(if start.is_empty() { 0 } else { (split + 1).min(words.len()) });
        container(command, args)
    })
}

fn any_edit() -> impl Strategy<Value = FlagEdit> {
    let flags = prop::collection::vec(flag_word().prop_map(|word| Flag::parse(&word).unwrap()), 1..3);
    let sometimes = prop::option::weighted(0.35, flags).prop_map(Option::unwrap_or_default);
    prop::array::uniform7(sometimes).prop_map(|[switches, remove, remove_items, set, prepend, add, add_items]| {
        let switches = switches.iter().map(|flag: &Flag| flag.with_value(None)).collect();
        FlagEdit { switches, remove, remove_items, set, prepend, add, add_items, ..FlagEdit::default() }
    })
}

/// A property that holds only because everything is refused proves nothing, so the accepted cases are counted.
pub(super) fn assert_holds<S: Strategy>(strategy: S, accepts: impl Fn(S::Value) -> bool) {
    const CASES: u32 = 2000;
    let config = Config { cases: CASES, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let accepted = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&strategy, |case| {
        accepted.set(accepted.get() + u32::from(accepts(case)));
        Ok(())
    });
    outcome.unwrap();
    assert!(accepted.get() > CASES / 3, "only {} cases were accepted", accepted.get());
}

#[test]
fn any_edit_is_idempotent_and_keeps_the_other_words_in_order_and_together() {
    assert_holds((any_line(8), any_edit()), |(base, edit)| check_edit(&base, &edit));
}

#[test]
fn any_merge_is_idempotent_and_keeps_the_other_words_in_order_and_together() {
    assert_holds((any_line(8), any_line(3)), |(base, patch)| check_merge(&base, &patch));
}

#[test]
fn the_invariants_hold_among_wrappers_shells_and_odd_words() {
    const WORDS: [&str; 22] = [
        "tini",
        "/b/tini",
        "sh",
        "env",
        "app",
        "/b/app",
        "--",
        "-",
        "-c",
        "-c=x",
        "-e",
        "-e=1",
        "--a",
        "--a=",
        "--a=,",
        "--a= x",
        "--a=true",
        "--a=k=1, y",
        "--a x",
        "x y",
        "true",
        "",
    ];
    // The first four lists are command lines, and are fuller than the edit's.
    let line = (prop_oneof![0..4u8, 0..11u8], select(&WORDS[..]));
    assert_holds(prop::collection::vec(line, 0..12), |lines| {
        let text: String = lines.iter().map(|(list, word)| format!("{}{word}\n", char::from(b'B' + list))).collect();
        check(text.as_bytes());
        true
    });
}
