//! The keys `keyed`, `before`, `spelling` and `env`, and the programs that have a preset.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use super::invariants::{check_edit, check_merge, container};
use super::tests::{assert_holds, assert_remarks, assert_results, edit, line, run};
use super::*;
use crate::diagnostics::{Remarks, Severity};

#[test]
fn a_keyed_flag_is_edited_key_by_key() {
    assert_results(&[
        ("| -o a=1 --x -o b=2", "keyed -o; set -o=b=3 -o=c=4,5", "| -o a=1 --x -o b=3 -o c=4,5"),
        ("| -o a=1 -o b=2 -o a=3", "keyed -o; addItems -o=a=4", "| -o a=4 -o b=2"),
        ("| -o a=1 -o b=2 -o ro", "keyed -o; removeItems -o=a=1 -o=ro", "| -o b=2"),
        ("| --x -o a=1 -o b=2", "keyed -o; remove -o", "| --x"),
        ("| --x", "keyed -o; addItems -o=a=1,x=1 -o=b=2,x=2", "| --x -o=a=1,x=1 -o=b=2,x=2"),
    ]);
}

#[test]
fn before_and_spelling_shape_a_new_flag() {
    assert_results(&[
        ("app --verbose serve | --a=1", "before serve; set --n=1 --a=2", "app --verbose --n=1 serve | --a=2"),
        ("app | --name serve serve", "before serve; set --name=x --n", "app | --name x --n serve"),
        ("app | --a=1 --b=1", "before --b=1; set --n=1", "app | --a=1 --n=1 --b=1"),
        ("app | --a=1", "spelling pair; set --n=1 --m=-x --s", "app | --a=1 --n 1 --m=-x --s"),
        ("postgres |", "spelling equals; set -p=1", "postgres -p=1 |"),
    ]);
}

#[test]
fn java_gets_its_own_options_before_what_it_runs() {
    assert_results(&[
        ("java -Xss1m -Dk com.Main -Dk=app |", "set -Xss2m -Dk=v", "java -Xss2m -Dk=v com.Main -Dk=app |"),
        ("java -cp a.jar Main --port 1 |", "set -Xmx=1g --port=2 -p=3", "java -cp a.jar -Xmx1g Main --port 2 -p=3 |"),
        ("java -jar -Xmx1g app.jar |", "set -Xmx2g -ea --a=1", "java -ea -jar -Xmx2g app.jar --a=1 |"),
        ("java -jar | app.jar", "set -Xmx2g --a=1", "java -Xmx2g -jar | app.jar --a=1"),
        ("java $(OPTS) -Xmx1g com.Main |", "set -Xmx2g -Dk=v", "java $(OPTS) -Xmx2g -Dk=v com.Main |"),
        ("java @options --port 1 |", "set --port=2 -Xmx1g", "java -Xmx1g @options --port 2 |"),
        ("java -Xlog:gc,heap -m app/Main |", "set -cp=lib", "java -Xlog:gc,heap -cp lib -m app/Main |"),
        ("java -jar a.jar -Xmx1g |", "set -Xmx2g", "java -Xmx2g -jar a.jar -Xmx1g |"),
        ("java -XX:+A -XX:B=1 -Xms1g Main |", "remove -XX:A -Xms; set -XX:B=2", "java -XX:B=2 Main |"),
        ("java -Xmx${HEAP:=1g} Main |", "set -Xmx2g", "java -Xmx2g Main |"),
        ("java -jar a.jar run |", "before run; set -Xmx1g -Dk=v", "java -Xmx1g -jar a.jar -Dk=v run |"),
        ("java -jar a.jar |", "spelling pair; set -Dk=v --a=1", "java -Dk=v -jar a.jar --a 1 |"),
        ("tini -- env A=b /jre/bin/java Main |", "set -Xmx1g", "tini -- env A=b /jre/bin/java -Xmx1g Main |"),
        ("| java -Xmx1g -jar a.jar", "| -Xmx2g -Dk=v --a 1", "| java -Xmx2g -Dk=v -jar a.jar --a 1"),
        ("java | -server Main x", "| -server -Xmx2g Main x", "java | -server -Xmx2g Main x"),
        ("| -Xmx1g -jar a.jar", "set -Xmx2g -Dk=v", "| -Xmx2g -Dk=v -jar a.jar"),
        ("app -Xmx1g |", "set -Xmx2g", "app -Xmx1g -Xmx2g |"),
    ]);
}

#[test]
fn a_script_gets_the_new_flags_and_its_interpreter_keeps_its_own() {
    assert_results(&[
        ("python3.12 -u app.py |", "set -u=admin", "python3.12 -u app.py -u=admin |"),
        ("python -m app -m slow |", "set -m=fast", "python -m app -m fast |"),
        ("python -m app |", "before -m; set -X=dev -u", "python -X dev -u -m app |"),
        ("python -u -X dev app.py |", "remove -u -X", "python app.py |"),
        ("node --title=a s.js --title=b |", "set --title=c", "node --title=a s.js --title=c |"),
        ("node --title a -r dotenv s.js |", "set --title=b --n=1", "node --title b -r dotenv s.js --n=1 |"),
        ("node --a index |", "switches --a; remove --a", "node index |"),
        ("node --a=1 | s.js", "set --n=1", "node --a=1 | s.js --n=1"),
        ("node | s.js --a=1", "| --inspect s.js --b 2", "node | --inspect s.js --a=1 --b 2"),
        ("node | --a=1 s.js", "node | -v 2", "node | --a=1 s.js -v 2"),
    ]);
}

#[test]
fn postgres_and_redis_get_the_spelling_that_they_read() {
    assert_results(&[
        ("gosu postgres postgres |", "set --c=a=1 -p=5 --bb=2", "gosu postgres postgres -c a=1 -p 5 --bb=2 |"),
        ("| postgres -c a=1 -c b=2", "| -c b=3", "| postgres -c a=1 -c b=3"),
        ("redis-server --save 900 1 --port 1 |", "set '--save=60 5'", "redis-server --save 60 5 --port 1 |"),
        ("redis-server --save 900 1 |", "set --save=", "redis-server --save '' |"),
        ("redis-server --bind a -::1 --port 1 |", "remove --bind", "redis-server --port 1 |"),
        ("redis-server --port 1 $(MORE) |", "set --port=2", "redis-server --port 2 $(MORE) |"),
        ("valkey-server a.conf |", "set '--requirepass=-a b'", "valkey-server a.conf --requirepass '-a b' |"),
        ("redis-server |", r#"add '--rename-command=KEYS ""'"#, "redis-server --rename-command KEYS '' |"),
        ("| redis-server --port 1", "| --maxmemory=1gb", "| redis-server --port 1 --maxmemory 1gb"),
    ]);
}

#[test]
fn an_image_tells_the_program_unless_a_word_names_another() {
    let edited = |image: &str, words: &str| {
        let mut container = line(words);
        container.insert("image".to_owned(), json!(image));
        edit_container(&mut container, &edit("set -c=a=1"), &mut Remarks::default());
        container.shift_remove("image");
        container
    };
    assert_eq!(edited("postgres:18", "docker-entrypoint.sh | -F"), line("docker-entrypoint.sh | -F -c a=1"));
    assert_eq!(edited("postgres:18", "| psql -w"), line("| psql -w -c=a=1"));
    assert_eq!(edited("postgres:18", "psql | -w"), line("psql | -w -c=a=1"));
    assert_eq!(edited("postgres-exporter", "| -w"), line("| -w -c=a=1"));
}

#[test]
fn the_words_that_a_script_hands_on_are_edited() {
    assert_results(&[
        (r#"sh -ec 'cd /; app "$@"' sh --a=1 |"#, "set --n=1", r#"sh -ec 'cd /; app "$@"' sh --a=1 --n=1 |"#),
        (r#"sh -c 'exec "$@"' -- | java Main"#, "set -Xmx1g", r#"sh -c 'exec "$@"' -- | java -Xmx1g Main"#),
        (r#"sh -c '"$0" "$@"' postgres |"#, "set -c=a=1", r#"sh -c '"$0" "$@"' postgres -c a=1 |"#),
        (r#"sh -c 'app "$@"' -- | --a=1"#, "| --a=2", r#"sh -c 'app "$@"' -- | --a=2"#),
        ("nsenter --target=1 -- sh -c ls |", "set --target=2", "nsenter --target=2 -- sh -c ls |"),
    ]);
}

#[test]
fn an_edit_that_would_not_reach_its_program_is_refused() {
    assert_remarks(
        Severity::Error,
        &[
            (r#"sh -c 'app "$@"' | --a=1"#, "set --a=2", "shell script"),
            (r#"sh -c 'shift; app "$@"' -- | --a=1"#, "set --a=2", "shell script"),
            (r#"sh -c 'echo "$@"; app' -- | --a=1"#, "set --a=2", "shell script"),
            (r#"sh -c 'app --a=0 "$@"' -- | --b"#, "remove --a", "inside the shell script"),
            (r#"sh -c 'java -jar a.jar "$@"' -- | --b"#, "set -Xmx1g", "inside the shell script"),
            ("node --a index |", "remove --a", "`switches"),
            ("nsenter -m -- app --a=1 |", "set --a=2", "after the launcher's `--`"),
            ("chroot /host -- sh -c app |", "set --a=1", "shell script"),
            ("wait-for db -- sh -c 'app --a=0' |", "set --a=1", "shell script"),
            ("app | --a=1 -- serve", "before serve; set --a=2", "no word \"serve\""),
            ("| --b", "keyed -o; addItems -o=a=1 -o=a=2", "two values for one key"),
            ("| --b", "addItems --a=ttl,-ttl", "two values for one key"),
        ],
    );
}

#[test]
fn a_doubtful_place_is_advice() {
    assert_remarks(
        Severity::Advice,
        &[
            ("app | serve", "set --n=1", "follows a positional word"),
            ("java -jar a.jar -Dk=1 |", "set -Dk=2", "stands after a.jar"),
        ],
    );
    assert_eq!(run("app | serve", "set --n=1").0, line("app | serve --n=1"));
}

#[test]
fn a_removal_tells_of_the_namesake_that_it_leaves_after_the_terminator() {
    for (base, change, expected) in [
        ("nsenter --a=1 -- app --a=1 |", "remove --a=1", "nsenter -- app --a=1 |"),
        ("sudo -v -- | app -v", "remove -v", "sudo -- | app -v"),
        ("nsenter --a=x -- app --a=y |", "removeItems --a=x", "nsenter -- app --a=y |"),
        ("app --a=1 -- sh -c 'tool --a=1' |", "remove --a=1", "app -- sh -c 'tool --a=1' |"),
    ] {
        assert_remarks(Severity::WrongResult, &[(base, change, "stay after it")]);
        assert_eq!(run(base, change).0, line(expected));
        assert!(run(expected, change).1.has_errors(), "{expected} + {change}");
        let placed = format!("before --; {change}");
        assert_results(&[(base, &placed, expected), (expected, &placed, expected)]);
    }
    assert_results(&[("app --a=1 -- --a=1 |", "remove --a", "app -- --a=1 |")]);
}

#[test]
fn a_word_that_stands_for_a_boolean_is_the_old_value() {
    assert_results(&[
        ("| --a No --b 1 --c $(C)", "set --a=true --b=false --c=true", "| --a true --b false --c true"),
        ("| --a $(DIR)/file --b 2", "set --a=true --b=true", "| --a=true $(DIR)/file --b=true 2"),
    ]);
}

#[test]
fn items_start_from_what_the_program_assumes() {
    assert_results(&[
        ("kube-controller-manager |", "addItems --controllers=-ttl", "kube-controller-manager --controllers=*,-ttl |"),
        (
            "| --controllers=*,tokencleaner",
            "addItems --controllers=-token-cleaner-controller",
            "| --controllers=*,-token-cleaner-controller",
        ),
        (
            "kube-apiserver --service-account-issuer=a |",
            "add --service-account-issuer=b; addItems --api-audiences=c",
            "kube-apiserver --service-account-issuer=a --service-account-issuer=b --api-audiences=a,b,c |",
        ),
        ("kube-apiserver |", "addItems --api-audiences=c", "kube-apiserver --api-audiences=c |"),
        ("app |", "addItems --controllers=ttl", "app --controllers=ttl |"),
    ]);
}

#[test]
fn a_flag_that_the_edit_deletes_is_not_warned_of() {
    assert_results(&[
        ("| --log_level=1 --b", "remove --log_level; set --log-level=2", "| --b --log-level=2"),
        ("| --b --log-level=2", "remove --log_level; set --log-level=2", "| --b --log-level=2"),
        ("kube-scheduler --v=1 |", "remove --v; add --v=2", "kube-scheduler --v=2 |"),
        ("kube-scheduler --Profiling=false |", "remove --Profiling", "kube-scheduler |"),
        ("kube-scheduler |", "remove --Profiling", "kube-scheduler |"),
    ]);
}

#[test]
fn a_merge_leaves_each_right_value_in_its_place() {
    assert_results(&[
        ("| --i=a --x=b --i=c", "| --i=a --x=b --i=d", "| --i=a --x=b --i=d"),
        ("| --i=a --x=b --i=c", "| --i=a --i=n --i=c", "| --i=a --i=n --x=b --i=c"),
        ("| --i=a --x=b --i=c", "| --i=c --i=a", "| --x=b --i=c --i=a"),
    ]);
}

/// The container's `env` after the edit, and the severities of what was said but for infos.
fn with_variable(name: &str, mut container: Value, change: &str) -> (Value, Vec<Severity>) {
    let mut remarks = Remarks::default();
    edit_variable(container.as_object_mut().unwrap(), name, &edit(change), &mut remarks);
    let mut again = container.clone();
    edit_variable(again.as_object_mut().unwrap(), name, &edit(change), &mut Remarks::default());
    assert_eq!(again, container);
    let severities = remarks.0.iter().map(|remark| remark.severity).filter(|severity| *severity != Severity::Info);
    (container["env"].take(), severities.collect())
}

#[test]
fn a_variable_keeps_the_quotes_and_spacing_of_its_other_words() {
    for (name, value, change, expected) in [
        ("JAVA_OPTS", "-Da='x y'  -Xmx1g $(MORE)", "set -Xmx2g -Db=1", "-Da='x y'  -Xmx2g $(MORE) -Db=1"),
        ("ES_JAVA_OPTS", "-Xms1g\n-Xmx1g\n", "remove -Xms; set -Xmx2g -Da=1", "-Xmx2g\n-Da=1\n"),
        ("JAVA_TOOL_OPTIONS", "-Da=it's", "set '-Db=x y'", "-Da=it's -Db=\"x y\""),
        ("JDK_JAVA_OPTIONS", "--add-opens a/b=c", "add --add-opens=d/e=f", "--add-opens a/b=c --add-opens d/e=f"),
        ("NODE_OPTIONS", "--title x", "set --title=y -r=z", "--title y -r z"),
        ("EXTRA", "sh -c --a 1", "set --a=2", "sh -c --a 2"),
        ("EXTRA", "--a=1", "remove --a", ""),
    ] {
        let env = |value| json!([{"name": name, "value": "hidden"}, {"name": name, "value": value}]);
        assert_eq!(with_variable(name, json!({"env": env(value)}), change), (env(expected), vec![]), "{value}");
    }
}

#[test]
fn a_variable_is_created_only_to_hold_a_flag() {
    assert_eq!(with_variable("A", json!({}), "remove --a"), (Value::Null, vec![]));
    let created = |value| json!([{"name": "A", "value": value}]);
    assert_eq!(with_variable("A", json!({}), "set '--a=x y'"), (created("--a=\"x y\""), vec![Severity::Warning]));
    assert_eq!(with_variable("A", json!({"env": "x"}), "set --a"), (json!("x"), vec![Severity::Error]));
}

#[test]
fn the_invariants_hold_for_each_preset() {
    let starts: Vec<&[&str]> =
        vec![&["java"], &["node"], &["python"], &["postgres"], &["redis-server"], &["sh", "-c", "java \"$@\"", "--"]];
    let words = vec!["-jar", "-m", "-c", "-u", "-Dk=1", "--a", "--a=1", "--save", "a.js", "k=1", "1", "$(X)", "--"];
    let flags = vec!["-Dk=2", "-Dk", "-u=x", "-u", "-c=k=2", "-c=j=1", "--a=2", "--a=true", "--b", "--save=1"];
    let line = (select(starts), prop::collection::vec(select(words.clone()), 0..6), 0..7usize);
    let operations = prop::array::uniform3(subsequence(flags, 0..3));
    let patch = prop::collection::vec(select(words), 0..3);
    assert_holds((line, operations, patch), |((start, rest, split), operations, patch)| {
        let (command, args) = rest.split_at(split.min(rest.len()));
        let base = container(&[start, command].concat(), args);
        check_merge(&base, &container(&[""; 0], &patch));
        let [remove, set, add] = operations.map(|words| words.into_iter().filter_map(Flag::parse).collect());
        check_edit(&base, &FlagEdit { remove, set, add, ..FlagEdit::default() })
    });
}
