//! What a compiled file does once the base has a second element of one name, or a rival of a field that is set.

use super::guards::{edit, fails_with_the_remedy, with_patch_file};
use super::{compile_alike, deployment, stock};
use crate::support::documents;

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_variable_that_the_base_comes_to_repeat_fails_the_build_and_compile_then_derives_the_patch() {
    let with = |env: &str| {
        let other = "{name: other, image: b, env: [{name: A, value: own}]}";
        let app = format!("{{name: app, image: a, livenessProbe: {{tcpSocket: {{port: 1}}}}, env: [{env}]}}");
        deployment("web", &format!("{{containers: [{app}, {other}]}}"))
    };
    let set = "env: [{name: A, value: new}, {name: N, value: added}]";
    let entries = [
        ("", format!("{{name: app, {set}}}")),
        ("target: {kind: Deployment},", format!("{{name: app, {set}}}")),
        // A switch of its probe makes this one a restated patch.
        ("", format!("{{name: app, {set}, livenessProbe: {{httpGet: {{port: 1}}}}}}")),
    ];
    for (target, container) in entries {
        let patch = deployment("web", &format!("{{containers: [{container}]}}"));
        let folder = with_patch_file(&format!("{target} options: {{order: kustomize}}"), &patch);
        folder.write("base.yaml", with("{name: A, value: old}"));
        compile_alike(&folder, &["."]);
        assert_eq!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"), !container.contains("Probe"));

        folder.write("base.yaml", with("{name: AA}, {name: A, value: old}, {name: N}, {name: Z}"));
        assert!(stock(&folder, ".").contains("value: new"));
        for repeated in [
            "{name: A, value: old}, {name: N}, {name: N}",
            r#"{name: A, value: "two\n\nparagraphs\n"}, {name: B}, {value: old, name: A}"#,
        ] {
            folder.write("base.yaml", with(repeated));
            fails_with_the_remedy(&folder);
        }
        folder.krm_patch(&["compile"]).success();
        assert!(stock(&folder, ".").contains("value: new"));
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn resources_share_a_mark_and_each_keeps_its_own() {
    let workloads = |repeating: Option<usize>, value: &str| {
        let workload = |number: usize| {
            let variable = format!("{{name: V{number}, value: {value}}}");
            let own = vec![variable; if repeating == Some(number) { 2 } else { 1 }].join(", ");
            let env = format!("[{{name: SHARED, value: {value}}}, {own}]");
            deployment(&format!("web-{number}"), &format!("{{containers: [{{name: app, image: a, env: {env}}}]}}"))
        };
        (0..3).map(workload).collect::<Vec<_>>().join("\n---\n")
    };
    let folder = with_patch_file("options: {order: kustomize}", &workloads(None, "new"));
    folder.write("base.yaml", workloads(None, "old"));
    compile_alike(&folder, &["."]);
    let compiled = folder.read("config.compiled.yaml");
    assert_eq!(["ValueAddTransformer", "SHARED", "V2"].map(|word| compiled.matches(word).count()), [1, 1, 1]);

    for repeating in 0..3 {
        folder.write("base.yaml", workloads(Some(repeating), "old"));
        fails_with_the_remedy(&folder);
    }
}

/// A Deployment whose one container has these variables.
fn with_variables(variables: &str) -> String {
    deployment("web", &format!("{{containers: [{{name: app, image: a, env: [{variables}]}}]}}"))
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_mark_finds_or_makes_a_variable_of_any_name_in_every_kustomize() {
    let names = ["a.b/c", "123", "yes", "null", "a:b", "a b", "${NAME}", "[x]"];
    let all = |value: &str| names.map(|name| format!("{{name: '{name}', value: {value}}}")).join(", ");
    let folder = with_patch_file("options: {order: kustomize}", &with_variables(&all("new")));
    folder.write("base.yaml", with_variables(&all("old")));
    compile_alike(&folder, &["."]);
    assert!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"));
    let meant = documents(&stock(&folder, "."));

    for base in [with_variables(&all("old")), deployment("web", "{containers: [{name: app, image: a}]}")] {
        folder.write("base.yaml", base);
        assert_eq!(documents(&stock(&folder, ".")), meant);
        for program in ["kubectl", "kubectl-1.25"] {
            assert_eq!(documents(&folder.run(program, &["kustomize", "."]).success()), meant, "{program}");
        }
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn an_edit_of_the_patch_takes_effect_or_fails_and_never_leaves_what_a_mark_made() {
    let [a, b, c] = ["A", "B", "C"].map(|name| format!("{{name: {name}, value: new}}"));
    let folder = with_patch_file("options: {order: kustomize}", &with_variables(&format!("{a}, {b}")));
    folder.write("base.yaml", deployment("web", "{containers: [{name: app, image: a}]}"));
    compile_alike(&folder, &["."]);

    for variables in [format!("{a}, {{name: B, value: edited}}"), format!("{b}, {a}"), format!("{a}, {b}, {c}")] {
        folder.write("p.yaml", with_variables(&variables));
        assert_eq!(documents(&stock(&folder, ".")), documents(&with_variables(&variables)));
    }
    for variables in [&a, &b, "", &format!("{a}, {c}"), &format!("{c}, {a}, {b}")] {
        folder.write("p.yaml", with_variables(variables));
        fails_with_the_remedy(&folder);
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_patch_that_comes_to_take_a_marked_resource_out_of_its_target_fails_the_build() {
    let labelled =
        |text: String, tier: &str| text.replace("name: web", &format!("name: web, labels: {{tier: {tier}}}"));
    let patch = with_variables("{name: A, value: new}");
    let entry = "target: {kind: Deployment, labelSelector: tier=front}, options: {order: kustomize}";
    let folder = with_patch_file(entry, &patch);
    folder.write("base.yaml", labelled(with_variables("{name: A, value: old}"), "front"));
    compile_alike(&folder, &["."]);
    assert!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"));
    folder.write("p.yaml", labelled(patch, "back"));
    fails_with_the_remedy(&folder);
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_host_alias_that_the_base_comes_to_repeat_fails_the_build() {
    let alias = |name: &str| format!("{{ip: 10.0.0.1, hostnames: [{name}]}}");
    let patch = deployment("web", &format!("{{hostAliases: [{}]}}", alias("new")));
    let folder = with_patch_file("options: {lists: replace}", &patch);
    folder.write(
        "base.yaml",
        deployment("web", &format!("{{containers: [{{name: a, image: a}}], hostAliases: [{}]}}", alias("old"))),
    );
    compile_alike(&folder, &["."]);
    assert!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"));
    edit(&folder, "base.yaml", &alias("old"), &[alias("old"), alias("more")].join(", "));
    fails_with_the_remedy(&folder);
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_derived_patch_fails_the_build_once_the_base_repeats_the_name_that_it_looks_for() {
    // No replacement can look for the second name.
    for name in ["A", "a:b"] {
        let variable = format!("{{name: '{name}', value: old}}");
        let removal = format!("- {{op: remove, path: '/spec/template/spec/containers/0/env/[name={name}]'}}");
        for patch in [removal, with_variables(&variable.replace("old", "new"))] {
            let folder = with_patch_file("target: {kind: Deployment}", &patch);
            folder.write("base.yaml", with_variables(&format!("{variable}, {{name: B}}")));
            compile_alike(&folder, &["."]);
            for env in [format!("{variable}, {variable}, {{name: B}}"), format!("{variable}, {{name: B}}, {variable}")]
            {
                folder.write("base.yaml", with_variables(&env));
                fails_with_the_remedy(&folder);
            }
        }
    }
}

#[test]
#[ignore = "needs kustomize"]
fn check_reports_a_repeat_that_the_patch_does_not_name_and_compile_then_keeps_both() {
    let repeats = [
        "env: [{name: A, value: first}, {name: A, value: last}]",
        "ports: [{name: first, containerPort: 53, protocol: UDP}, {name: last, containerPort: 53}]",
    ];
    for repeat in repeats {
        let folder = with_patch_file("", &deployment("web", "{containers: [{name: app, image: next}]}"));
        folder.krm_patch(&["compile"]).success();
        edit(&folder, "base.yaml", "image: a", &format!("image: a, {repeat}"));
        assert_eq!(folder.krm_patch(&["compile", "--check"]).status, Some(3));
        folder.krm_patch(&["compile"]).success();
        let built = stock(&folder, ".");
        assert!(["first", "last", "image: next"].iter().all(|text| built.contains(text)), "{built}");
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_json_patch_fails_the_build_once_the_base_has_a_rival_of_the_field_that_it_sets() {
    let pod = "{containers: [{name: app, image: a, env: [{name: A, value: old}]}]}";
    let set = |element: &str| {
        format!("- {{op: replace, path: '/spec/template/spec/containers/0/env/{element}/value', value: new}}\n")
    };
    let insert = "- {op: add, path: /spec/template/spec/containers/0/env/0, value: {name: B, value: b}}\n";
    for (patch, is_as_written) in [(set("0"), true), (set("[name=A]"), false), (set("0") + insert, false)] {
        let folder = with_patch_file("target: {kind: Deployment}", &patch);
        folder.write("base.yaml", deployment("web", pod));
        compile_alike(&folder, &["."]);
        assert_eq!(folder.read("config.compiled.yaml").contains("\npath: p.yaml"), is_as_written);
        edit(&folder, "base.yaml", "value: old", "value: older");
        assert!(stock(&folder, ".").contains("value: new"));
        edit(&folder, "base.yaml", "value: older", "valueFrom: {fieldRef: {fieldPath: metadata.name}}");
        fails_with_the_remedy(&folder);
    }
}

#[test]
#[ignore = "needs kustomize and kubectl"]
fn a_json_patch_fails_the_build_once_the_base_has_a_field_that_its_type_rules_out() {
    let folder =
        with_patch_file("target: {kind: Deployment}", "- {op: replace, path: /spec/strategy/type, value: Recreate}");
    edit(&folder, "base.yaml", "template:", "strategy: {type: RollingUpdate}, template:");
    compile_alike(&folder, &["."]);
    edit(&folder, "base.yaml", "type: RollingUpdate", "type: RollingUpdate, rollingUpdate: {maxSurge: 1}");
    fails_with_the_remedy(&folder);
}
