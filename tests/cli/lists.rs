//! Lists without a merge key: what is refused, how the loss is named, and that each remedy does what it says.

use serde_json::Value;

use crate::support::{Folder, Ran, config, documents};

/// Patches the `spec` of a custom resource. `settings` stand at the top of the config.
fn run(base: &str, patch: &str, settings: &str) -> Ran {
    run_on("example.com/v1", "Thing", base, patch, settings)
}

fn run_on(api_version: &str, kind: &str, base: &str, patch: &str, settings: &str) -> Ran {
    let resource = format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: web}}\nspec: {base}\n");
    let config = config("Patch", &format!("{settings}\npatches: [{{target: {{name: web}}, path: patch.yaml}}]\n"));
    let patch = format!("spec: {patch}\n");
    let files = [("in.yaml", resource.as_str()), ("config.yaml", &config), ("patch.yaml", &patch)];
    Folder::with(&files).krm_patch_line("run -c config.yaml in.yaml")
}

const MERGE: &str = "options: {lists: merge}";

fn spec_of(ran: Ran) -> Value {
    documents(&ran.success())[0]["spec"].clone()
}

/// The patch gives `expected`, and so does a second run.
#[track_caller]
fn assert_gives(base: &str, patch: &str, settings: &str, expected: &str) {
    let once = spec_of(run(base, patch, settings));
    assert_eq!(once, documents(expected)[0], "{patch}");
    assert_eq!(spec_of(run(&once.to_string(), patch, settings)), once, "a second run of {patch}");
}

#[test]
fn a_loss_is_refused_by_name() {
    for (base, patch, lost) in [
        ("{envFrom: [{secretRef: {name: a}}]}", "{envFrom: [{configMapRef: {name: a}}]}", "1 entry; drops secretRef a"),
        ("{tolerations: [{key: a, effect: E}]}", "{tolerations: [{key: a}]}", "drops a (E)"),
        ("{l: [{name: a, x: {v: 1, w: 1}}]}", "{l: [{name: a, x: {v: 2}}]}", "1 field; drops x.w of a"),
        ("{l: [{name: a, m: [p, q]}]}", "{l: [{name: a, m: [p]}]}", "drops q in m;"),
        ("{l: [{url: a}]}", "{l: [{url: b}]}", "drops {url: a}"),
        ("{l: [{name: a, m: [p]}]}", "{l: [{name: a, m: {p: q}}]}", "drops m of a"),
        (
            "{groups: [{name: g, rules: [{alert: A, expr: a}, {alert: B, labels: {x: z}}]}]}",
            "{groups: [{name: g, rules: [{alert: A}]}]}",
            "1 entry and 1 field; drops B in rules, expr of A;",
        ),
        (
            "{l: [{name: a, m: [{name: p}]}, {name: b}]}",
            "{l: [{name: a, m: [{name: q}]}, {name: b}]}",
            "drops p in m of a;",
        ),
        ("{tolerations: [{operator: Exists}]}", "{tolerations: [{key: a, operator: Exists}]}", "{operator: Exists}"),
        ("{egress: [{}]}", "{egress: [{ports: [53]}]}", "drops {}"),
        ("{groups: [cn=a]}", "{groups: [cn=b]}", "drops cn=a"),
        (
            "{triggers: [{type: kafka, metadata: {topic: a}}]}",
            "{triggers: [{type: kafka, metadata: {topic: b}}]}",
            "drops kafka ({topic: a})",
        ),
        ("{drop: [ALL]}", "{drop: [NET_RAW]}", "drops ALL"),
        ("{l: [a, b, c, d, e, f, g]}", "{l: [z]}", "7 entries; drops a, b, c, d, e and 2 more"),
        ("{args: [serve, --port, '80', --v=1]}", "{args: [--v=2]}", "1 flag and 1 entry; drops serve, --port;"),
        ("{args: [--verbose, serve]}", "{args: [--verbose]}", "drops serve"),
        ("{extraArgs: [--from=a, --from=b]}", "{extraArgs: [--from=b]}", "drops --from=a"),
        ("{extraArgs: [--set, a=1, --set, b=2]}", "{extraArgs: [--set, a=2, --set, c=3]}", "drops --set=b"),
    ] {
        run(base, patch, "").refusal(&["[list-replaced]", lost]);
        assert_gives(base, patch, "options: {lists: replace}", patch);
    }
}

#[test]
fn a_list_that_loses_nothing_is_taken_as_written() {
    for (base, patch) in [
        ("{l: [{name: a, v: 1}, {name: b}]}", "{l: [{name: b}, {name: c}, {name: a, v: 2}]}"),
        ("{l: [{from: [a]}]}", "{l: [{from: [a, b], to: c}]}"),
        ("{l: [{name: a, wait: 1}]}", "{l: [{name: a, wait: null}]}"),
        ("{l: [{name: a, m: [x]}]}", "{l: [{name: a, m: []}]}"),
        ("{l: [{name: a}]}", "{l: []}"),
        ("{l: [80]}", "{l: ['80']}"),
        ("{syncOptions: [Validate=true]}", "{syncOptions: [Validate=false]}"),
        ("{backendRefs: [{name: a, port: 80}]}", "{backendRefs: [{name: a, port: 81}]}"),
        ("{rules: [{alert: A, expr: a, labels: {x: low}}]}", "{rules: [{alert: A, expr: a, labels: {x: high}}]}"),
        (
            "{triggers: [{type: kafka, metadata: {topic: a, lagThreshold: '5'}}]}",
            "{triggers: [{type: kafka, metadata: {topic: a, lagThreshold: '9'}}]}",
        ),
        ("{solvers: [{http01: {ingress: {class: a}}}]}", "{solvers: [{http01: {ingress: {class: b}}}]}"),
        ("{ingress: [{from: [a], ports: [{port: 80}]}]}", "{ingress: [{from: [a], ports: [{port: 80}, {port: 81}]}]}"),
        ("{command: [app, --a], args: [--b]}", "{command: [app], args: [--a, --b]}"),
        ("{args: [--port, '80', -Xmx1g]}", "{args: [--port=81, -Xmx2g]}"),
        ("{command: [sh, -c, old script]}", "{command: [sh, -c, new script]}"),
        ("{env: [{name: A, value: a}]}", "{env: [{name: A, valueFrom: {fieldRef: {fieldPath: x}}}]}"),
        (
            "{http: [{route: [{destination: {host: a}, weight: 1}]}]}",
            "{http: [{route: [{destination: {host: a}, weight: 2}]}]}",
        ),
    ] {
        assert_gives(base, patch, "strict: all", patch);
    }
}

#[test]
fn merging_changes_an_entry_by_its_identity_and_keeps_the_others() {
    for (base, patch, expected) in [
        ("{drop: [A, B]}", "{drop: [C, A]}", "{drop: [C, A, B]}"),
        ("{l: [a]}", "{l: []}", "{l: []}"),
        ("{l: [a, b]}", "{l: [b, c, a]}", "{l: [b, c, a]}"),
        ("{l: [a, b]}", "{l: [{$patch: merge}, b, a]}", "{l: [a, b]}"),
        ("{syncOptions: [A=true, B=true]}", "{syncOptions: [A=false]}", "{syncOptions: [A=false, B=true]}"),
        ("{command: [sh, -c, old script]}", "{command: [sh, -c, new script]}", "{command: [sh, -c, new script]}"),
        ("{l: [{to: [a]}, {to: [z]}]}", "{l: [{to: [a, b]}]}", "{l: [{to: [a, b]}, {to: [z]}]}"),
        ("{l: [{to: [a, b]}, {to: [a]}]}", "{l: [{to: [a, b]}]}", "{l: [{to: [a, b]}]}"),
        (
            "{l: [{type: ip, value: a}]}",
            "{l: [{type: ip, value: b}]}",
            "{l: [{type: ip, value: a}, {type: ip, value: b}]}",
        ),
        ("{l: [{url: a, v: 1}]}", "{l: [{url: a, v: 1}, {url: a, v: 2}]}", "{l: [{url: a, v: 1}, {url: a, v: 2}]}"),
        (
            "{triggers: [{type: cpu, metadata: {value: '6'}}, {type: kafka, metadata: {topic: a}}]}",
            "{triggers: [{type: cpu, metadata: {value: '8'}}]}",
            "{triggers: [{type: cpu, metadata: {value: '8'}}, {type: kafka, metadata: {topic: a}}]}",
        ),
        (
            "{solvers: [{http01: {ingress: {}}}]}",
            "{solvers: [{dns01: {route53: {}}}]}",
            "{solvers: [{http01: {ingress: {}}}, {dns01: {route53: {}}}]}",
        ),
        ("{initContainers: [{name: a}]}", "{initContainers: [{name: b}]}", "{initContainers: [{name: a}, {name: b}]}"),
        ("{}", "{l: [a, a]}", "{l: [a, a]}"),
        ("{l: [{from: a}]}", "{l: [{from: b}]}", "{l: [{from: a}, {from: b}]}"),
        ("{l: [{name: a, v: 1}, {name: b}]}", "{l: [{name: a, $patch: delete}]}", "{l: [{name: b}]}"),
        ("{l: [{id: a, v: 1}, {id: b}]}", "{l: [{id: a, $patch: delete}]}", "{l: [{id: b}]}"),
        ("{tolerations: [{key: a, effect: E}]}", "{tolerations: [{key: a, $patch: delete}]}", "{tolerations: []}"),
        ("{l: [{name: a, v: 1}]}", "{l: [{name: a, w: 1, $patch: replace}]}", "{l: [{name: a, w: 1}]}"),
        ("{l: [{name: a, m: [x]}]}", "{l: [{name: a, m: [{$patch: replace}, z]}]}", "{l: [{name: a, m: [z]}]}"),
        ("{extraArgs: [--a=1, --b]}", "{extraArgs: [--a=2]}", "{extraArgs: [--a=2, --b]}"),
        (
            "{volumes: [{name: a, emptyDir: {}}, {name: b, emptyDir: {}}]}",
            "{volumes: [{name: a, secret: {secretName: s}}]}",
            "{volumes: [{name: a, secret: {secretName: s}}, {name: b, emptyDir: {}}]}",
        ),
        (
            "{rules: [{resources: [pods], verbs: [get]}]}",
            "{rules: [{resources: [pods], verbs: [list]}, {resources: [jobs], verbs: [get]}]}",
            "{rules: [{resources: [pods], verbs: [get, list]}, {resources: [jobs], verbs: [get]}]}",
        ),
        (
            "{endpoints: [{port: web, scheme: http}]}",
            "{endpoints: [{port: web, interval: 5s}, {port: web, path: /more}]}",
            "{endpoints: [{port: web, scheme: http, interval: 5s}, {port: web, path: /more}]}",
        ),
        (
            "{parentRefs: [{name: edge, namespace: a}]}",
            "{parentRefs: [{name: edge, namespace: b}]}",
            "{parentRefs: [{name: edge, namespace: a}, {name: edge, namespace: b}]}",
        ),
        (
            "{http: [{name: api, route: []}, {name: rest, route: []}]}",
            "{http: [{name: new, route: []}, {name: rest}]}",
            "{http: [{name: api, route: []}, {name: new, route: []}, {name: rest, route: []}]}",
        ),
    ] {
        assert_gives(base, patch, MERGE, expected);
    }
}

#[test]
fn merging_refuses_what_it_cannot_place() {
    let routes = "{http: [{name: api, route: []}, {name: rest, route: []}]}";
    for (base, patch, words) in [
        (routes, "{http: [{name: new, route: []}]}", ["[merge-key]", "new is new"]),
        (routes, "{http: [{name: api}, {name: new, route: []}]}", ["[merge-key]", "no place"]),
        (routes, "{http: [{name: rest}, {name: api}]}", ["[list-order]", "another order"]),
        (
            "{endpoints: [{port: a, path: /x}, {port: a, path: /z}]}",
            "{endpoints: [{port: a, v: 1}]}",
            ["[merge-key]", "path"],
        ),
        ("{l: [{id: a, v: 1}, {id: a, v: 2}]}", "{l: [{id: a, $patch: delete}]}", ["[merge-key]", "several"]),
        ("{l: [{name: server, v: 1}]}", "{l: [{name: sever, v: 2}]}", ["[near-miss]", "did you mean server?"]),
        ("{command: [cat, /a]}", "{command: [ls]}", ["[command-line]", "args: replace"]),
        (
            "{initContainers: [{name: a}, {name: b}]}",
            "{initContainers: [{name: b}, {name: a}]}",
            ["[list-order]", "move"],
        ),
        ("{ingress: [{service: none}]}", "{ingress: [{hostname: a, service: b}]}", ["[merge-key]", "no place"]),
    ] {
        run(base, patch, MERGE).refusal(&words);
    }
}

#[test]
fn merging_refuses_to_add_what_was_meant_as_a_change() {
    for (base, patch, words) in [
        ("{l: [{url: a, v: 1}]}", "{l: [{url: a, v: 2}]}", "path: /spec/l, keys: [url]"),
        ("{l: [{queue: a, v: 1}]}", "{l: [{queue: a, v: 2}]}", "the same queue"),
        ("{l: [{v: 1, topicName: a}]}", "{l: [{v: 2, topicName: a}]}", "the same topicName"),
        ("{l: [{to: {a: b}}]}", "{l: [{to: {a: b, c: d}}]}", "the base has {to: {a: b}}"),
        ("{l: [{w: 1}, {p: 1}, {w: 5}]}", "{l: [{w: 2}, {p: 1}, {w: 5}]}", "the base has {w: 1}"),
        ("{l: [{name: a, v: 1}]}", "{l: [{v: 2}]}", "has no name"),
        ("{endpoints: [{port: web}]}", "{endpoints: [{interval: 5s}]}", "has no port"),
        ("{rules: [{alert: Slow, expr: a}]}", "{rules: [{alert: Down, for: 1m}]}", "has no expr"),
        ("{route: [{destination: {host: a}}]}", "{route: [{destination: {host: b}}]}", "has no weight"),
    ] {
        run(base, patch, MERGE).refusal(&["[merge-key]", words]);
        let skipped = spec_of(run(base, patch, "options: {lists: merge, skip: [merge-key]}"));
        let length = |spec: &Value| spec.as_object().unwrap().values().next().unwrap().as_array().unwrap().len();
        assert_eq!(length(&skipped), length(&documents(base)[0]) + 1, "{patch}");
        assert!(!run(base, patch, "").said().contains("lists: merge"), "{patch}");
    }
}

#[test]
fn a_well_known_custom_resource_switches_between_its_fields() {
    for (api_version, kind, base, patch) in [
        ("argoproj.io/v1alpha1", "Application", "{destination: {server: a}}", "{destination: {name: b}}"),
        ("networking.istio.io/v1", "VirtualService", "{http: [{route: [a]}]}", "{http: [{redirect: {uri: /b}}]}"),
        (
            "networking.istio.io/v1",
            "DestinationRule",
            "{trafficPolicy: {loadBalancer: {simple: RANDOM}}}",
            "{trafficPolicy: {loadBalancer: {consistentHash: {useSourceIp: true}}}}",
        ),
        (
            "cert-manager.io/v1",
            "Issuer",
            "{acme: {solvers: [{dns01: {route53: {region: a}}}]}}",
            "{acme: {solvers: [{dns01: {cloudflare: {email: b}}}]}}",
        ),
        (
            "bootstrap.cluster.x-k8s.io/v1beta2",
            "KubeadmConfig",
            "{files: [{path: /a, content: b}]}",
            "{files: [{path: /a, contentFrom: {secret: {name: c}}}]}",
        ),
    ] {
        for settings in ["", MERGE] {
            assert_eq!(spec_of(run_on(api_version, kind, base, patch, settings)), documents(patch)[0], "{kind}");
        }
    }
}

#[test]
fn merging_is_offered_only_where_it_would_work() {
    let offers = |base, patch| run(base, patch, "").refusal(&["lists: replace"]).contains("lists: merge");
    assert!(offers("{args: [serve, --a]}", "{args: [--b]}"));
    assert!(!offers("{args: [serve, --a]}", "{args: [migrate]}"));
    assert!(!offers("{http: [{name: a, route: []}]}", "{http: [{name: b, route: []}]}"));
}

#[test]
fn a_directive_sets_the_mode_of_one_list() {
    let base = "{a: [{name: p, v: 1, m: [x]}], b: [x]}";
    let patch = "{a: [{$patch: merge}, {name: p, v: 2}], b: [{$patch: replace}, z]}";
    for settings in ["", MERGE, "options: {lists: replace}"] {
        assert_gives(base, patch, settings, "{a: [{name: p, v: 2, m: [x]}], b: [z]}");
    }
    run(base, "{a: [{$patch: merge}, {name: p, m: [z]}]}", "").refusal(&["spec.a[name=p].m", "drops x"]);
}

#[test]
fn the_args_option_decides_for_command_lines_and_lists_for_the_rest() {
    let pod = |args: &str, rest: &str| format!("{{containers: [{{name: c, image: i, args: {args}}}], l: {rest}}}");
    let (base, patch) = (pod("[--a]", "[a]"), pod("[--b]", "[b]"));
    assert_gives(&base, &patch, "options: {lists: merge, args: replace}", &pod("[--b]", "[a, b]"));
    assert_gives(&base, &patch, "options: {lists: replace, args: merge}", &pod("[--a, --b]", "[b]"));
    assert_gives(
        "{command: [cat, /a]}",
        "{command: [ls]}",
        "options: {lists: merge, args: replace}",
        "{command: [ls]}",
    );
}

#[test]
fn merge_keys_may_be_nested_and_an_entry_needs_only_one() {
    let keys = |keys: &str| format!("mergeKeys: [{{kind: Thing, path: /spec/l, keys: [{keys}]}}]");
    let base = "{l: [{a: x, v: 1}, {b: {id: x}, v: 1}]}";
    let expected = "{l: [{a: x, v: 1}, {b: {id: x}, v: 2}, {b: {id: z}}]}";
    assert_gives(base, "{l: [{b: {id: x}, v: 2}, {b: {id: z}}]}", &keys("a, b.id"), expected);
    assert_gives("{l: [{a: x, b: p}]}", "{l: [{a: x, v: 1}]}", &keys("a, b"), "{l: [{a: x, b: p, v: 1}]}");

    let twins = "{l: [{a: x, b: p}, {a: x, b: q}]}";
    run(twins, "{l: [{a: x, v: 1}]}", &keys("a, b")).refusal(&["[merge-key]", "add its b"]);
    run(twins, "{l: [{a: x, v: 1}]}", &keys("a")).refusal(&["[merge-key]", "fits 2 elements"]);
    run(twins, "{l: [{v: 1}]}", &keys("a, b")).refusal(&["[merge-key]", "has no a or b"]);
}

#[test]
fn a_volume_switches_in_a_list_with_a_declared_key() {
    let patch = "{volumes: [{name: a, secret: {secretName: s}}]}";
    let keys = "mergeKeys: [{kind: Thing, path: /spec/volumes, keys: [name]}]";
    assert_gives("{volumes: [{name: a, emptyDir: {}}]}", patch, keys, patch);
}

#[test]
fn the_merge_keys_in_a_help_reach_into_embedded_text() {
    let resource =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a.yaml: 'l: [{id: a, b: 1}, {id: c}]'}}";
    let run = |settings: &str| {
        let entry = "patches: [{target: {name: a}, embedded: /data/a.yaml, patch: 'l: [{id: a, b: 2}]'}]";
        let folder = Folder::with(&[("config.yaml", &config("Patch", &format!("{settings}\n{entry}\n")))]);
        folder.krm_patch_on(resource, &["run", "-c", "config.yaml"])
    };
    let said = run("").said();
    let merge_keys = said.split('`').nth(1).unwrap();
    assert_eq!(merge_keys, "mergeKeys: [{kind: ConfigMap, path: /data/a.yaml/l, keys: [id]}]");
    assert!(run(merge_keys).reports(0, &[]).stdout.contains("l: [{id: a, b: 2}, {id: c}]"));
}
