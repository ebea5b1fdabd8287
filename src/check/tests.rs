use serde_json::json;

use super::*;
use crate::diagnostics::Severity;
use crate::schema::{CustomSchema, KindSchema};

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

fn pod(spec: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": yaml(spec)})
}

fn custom(spec: &str) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "spec": yaml(spec)})
}

fn summaries(violations: &[Remark]) -> Vec<String> {
    let summary = |remark: &Remark| format!("{:?} {} {}", remark.severity, remark.rule, remark.path);
    violations.iter().map(summary).collect()
}

fn violations(resource: &Value) -> Vec<Remark> {
    check(resource, KindSchema::of(resource).root())
}

fn found(resource: &Value) -> Vec<String> {
    summaries(&violations(resource))
}

fn newly_found(before: &Value, after: &Value) -> Vec<String> {
    summaries(&new_violations(|| before, after, KindSchema::of(after).root()))
}

const NOTHING: [&str; 0] = [];

#[test]
fn a_message_says_what_is_wrong_and_how_to_mend_it() {
    let resource = pod(
        "{volumes: [{name: cache}], containers: [{name: a, image: i, volumeMounts: [{name: cach, mountPath: /c}]}]}",
    );
    let [remark] = &violations(&resource)[..] else { panic!("one violation") };
    assert_eq!(remark.path.to_string(), "spec.containers[name=a].volumeMounts[mountPath=/c]");
    assert_eq!(
        remark.message.to_string(),
        r#"there is no volume named "cach"; add it to volumes, or did you mean "cache"?"#
    );
}

#[test]
fn a_secrets_values_are_never_quoted() {
    let secret =
        yaml("{apiVersion: v1, kind: Secret, stringData: {a: 271828, b: [s3cret]}, data: s3cret, dat: s3cret}");
    let all = violations(&secret);
    assert_eq!(all.len(), 5);
    assert!(!format!("{all:?}").contains("s3cret") && !format!("{all:?}").contains("271828"));
}

#[test]
fn an_old_violation_is_not_new_when_its_element_moves_or_is_renamed() {
    let before = pod("containers: [{name: a, image: i, args: [1]}]");
    let moved = pod("containers: [{name: b, image: i}, {name: a, image: i, args: [x, 1]}]");
    assert_eq!(newly_found(&before, &moved), NOTHING);
    assert_eq!(newly_found(&before, &pod("containers: [{name: b, image: i, args: [1]}]")), NOTHING);
}

#[test]
fn a_second_violation_of_the_same_kind_is_new() {
    let before = pod("containers: [{name: a, image: i, args: [1]}]");
    let beside = pod("containers: [{name: b, image: i, args: [1]}, {name: a, image: i, args: [1]}]");
    assert_eq!(newly_found(&before, &beside), ["Error wrong-type spec.containers[name=b].args[0]"]);
    let again = pod("containers: [{name: a, image: i, args: [1, 2]}]");
    assert_eq!(newly_found(&before, &again), ["Error wrong-type spec.containers[name=a].args[1]"]);
}

#[test]
fn an_overlay_for_an_operator_may_lack_images_and_volumes() {
    let containers = "containers: [{name: a, volumeMounts: [{name: db, mountPath: /db}]}, {name: b, image: i}]";
    assert_eq!(found(&custom(&format!("{{{containers}, replicas: 2, volumes: {{own: shape}}}}"))), NOTHING);
    assert_eq!(found(&custom(&format!("podTemplate: {{spec: {{{containers}}}}}"))), NOTHING);
    assert_eq!(
        found(&custom(&format!("template: {{spec: {{{containers}}}}}"))),
        [
            "Warning missing-image spec.template.spec.containers[name=a]",
            "Warning dangling-mount spec.template.spec.containers[name=a].volumeMounts[mountPath=/db]"
        ]
    );
}

#[test]
fn what_only_looks_like_a_pod_spec_gets_warnings() {
    let resource = custom("{containers: [{name: a, command: [[x]]}], volumes: [{name: v, emptyDir: {}, secret: {}}]}");
    assert_eq!(
        found(&resource),
        ["Warning wrong-type spec.containers[name=a].command[0]", "Warning one-of spec.volumes[name=v]"]
    );
}

#[test]
fn another_version_of_a_kind_gets_warnings_and_may_have_other_fields() {
    let resource = yaml(
        "{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, spec: {minAvailable: 1, maxUnavailable: 1, old: 1}}",
    );
    assert_eq!(found(&resource), ["Warning one-of spec", "Error unknown-kind apiVersion"]);
}

#[test]
fn a_type_that_a_crd_states_is_binding() {
    let crd =
        yaml("spec: {validation: {openAPIV3Schema: {properties: {spec: {properties: {size: {type: integer}}}}}}}");
    let resource = custom("{size: big, other: big}");
    let mut schema = KindSchema::of(&resource);
    schema.custom = CustomSchema::from_crd(&crd, "v1");
    assert_eq!(summaries(&check(&resource, schema.root())), ["Error wrong-type spec.size"]);
}

#[test]
fn a_custom_resource_may_hold_patches() {
    assert_eq!(found(&custom("patches: [{spec: {containers: [{name: a, $patch: delete}]}}]")), NOTHING);
    assert_eq!(found(&custom("{$patch: {type: string}, $ref: a}")), NOTHING);
    assert_eq!(found(&custom("rules: [{$patch: replace}]")), ["Warning leaked-directive spec.rules[0].$patch"]);
    assert_eq!(
        found(&custom("template: {spec: {containers: [{name: a, image: i, $patch: replace}]}}")),
        ["Error leaked-directive spec.template.spec.containers[name=a].$patch"]
    );
}

#[test]
fn a_variable_that_a_later_step_fills_in_has_no_type_yet() {
    assert_eq!(found(&pod("containers: [{name: a, image: i}]\npriority: ${PRIORITY}")), NOTHING);
    assert_eq!(
        found(&pod("containers: [{name: a, image: i}]\npriority: PRIORITY")),
        ["Error wrong-type spec.priority"]
    );
}

#[test]
fn only_a_reference_to_a_later_variable_is_out_of_order() {
    let with_value = |value: &str| {
        let env = json!([{"name": "EARLY"}, {"name": "OWN", "value": value}, {"name": "LATE"}, {"name": "E"}]);
        found(&pod(&format!("containers: [{{name: a, image: i, env: {env}}}]"))).len()
    };
    for value in ["$(EARLY)", "$(OWN)", "$(ELSEWHERE)", "$$(LATE)", "$(LATE", "${LATE}", "é$"] {
        assert_eq!(with_value(value), 0, "{value}");
    }
    for value in ["$(LATE)", "$$$(LATE)", "$a$(EARLY)$(LATE)$(LATE)"] {
        assert_eq!(with_value(value), 1, "{value}");
    }
}

#[test]
fn long_lists_of_faults_are_reported_in_full() {
    let many = |element: fn(usize) -> Value| (0..10_000).map(element).collect::<Value>();
    let mut resource = pod("containers: [{name: a, image: i}]");
    resource["spec"]["volumes"] = many(|n| json!({"name": format!("v{n}")}));
    resource["spec"]["containers"][0]["volumeMounts"] =
        many(|n| json!({"name": format!("w{n}"), "mountPath": n.to_string()}));
    let all = violations(&resource);
    assert_eq!(all.iter().filter(|violation| violation.severity == Severity::Error).count(), 10_000);
}

#[test]
fn a_variable_that_is_defined_as_itself_is_left_to_kustomize() {
    let with = |value: &str| {
        let env = json!([{"name": "A", "value": "$(B)"}, {"name": "B", "value": value}]);
        found(&pod(&format!("containers: [{{name: a, image: i, env: {env}}}]")))
    };
    assert_eq!(with("$(B)"), NOTHING);
    assert_eq!(with("$(B)-2"), ["Warning env-order spec.containers[name=a].env[name=A]"]);
}

#[test]
fn a_secrets_data_is_judged_without_being_quoted() {
    let secret = yaml(
        "{apiVersion: v1, kind: Secret, metadata: {name: a}, type: kubernetes.io/dockerconfigjson, \
         data: {a: s3cret!}, stringData: {.dockerconfigjson: s3cret, b/c: s3cret}}",
    );
    let all = violations(&secret);
    assert_eq!(all.iter().filter(|found| found.rule.name() == "invalid-value").count(), 3);
    assert!(!format!("{all:?}").contains("s3cret"));
}

#[test]
fn only_the_top_of_a_resource_may_have_the_field_of_sops() {
    let mut resource = pod("{containers: [{name: a, image: i}], sops: {}}");
    resource["sops"] = json!({"version": 3});
    assert_eq!(found(&resource), ["Warning unknown-field spec.sops"]);
}

#[test]
fn a_pod_spec_in_a_custom_resource_lacks_nothing_and_its_values_are_no_errors() {
    let containers =
        "containers: [{name: a, image: i, imagePullPolicy: always, ports: [{name: '{{port}}'}], livenessProbe: {}}]";
    assert_eq!(
        found(&custom(&format!("template: {{spec: {{{containers}}}}}"))),
        ["Warning invalid-value spec.template.spec.containers[name=a].imagePullPolicy"]
    );
    assert_eq!(found(&custom(containers)), ["Advice invalid-value spec.containers[name=a].imagePullPolicy"]);
}

#[test]
fn a_custom_resources_metadata_is_binding_once_its_crd_is_known() {
    let resource = yaml("{apiVersion: example.com/v1, kind: Widget, metadata: {name: My Widget, labels: {a: b/c}}}");
    assert_eq!(found(&resource), ["Warning invalid-value metadata.labels.a"]);
    let mut schema = KindSchema::of(&resource);
    schema.custom = CustomSchema::from_crd(&yaml("spec: {validation: {openAPIV3Schema: {type: object}}}"), "v1");
    assert_eq!(
        summaries(&check(&resource, schema.root())),
        ["Error invalid-value metadata.name", "Error invalid-value metadata.labels.a"]
    );
}

#[test]
fn only_what_has_a_name_needs_a_type() {
    assert_eq!(found(&yaml("metadata: {name: a}")), ["Error required apiVersion", "Error required kind"]);
    for other in ["replicas: 1", "{apiVersion: v2, name: chart}", "{kind: Kustomization, metadata: {name: a}}"] {
        assert_eq!(found(&yaml(other)), NOTHING, "{other}");
    }
}

#[test]
fn what_a_later_release_accepts_depends_on_the_chosen_one() {
    let service = yaml("{apiVersion: v1, kind: Service, metadata: {name: 3scale}, spec: {clusterIP: None}}");
    let in_release = |release: &str| {
        summaries(&check(&service, KindSchema::in_releases("v1", "Service", release.parse().unwrap()).root()))
    };
    assert_eq!(found(&service), ["Advice invalid-value metadata.name"]);
    assert_eq!(in_release("1.35"), ["Warning invalid-value metadata.name"]);
    assert_eq!(in_release("1.36"), NOTHING);
}

#[test]
fn an_unknown_field_is_an_error_if_it_is_misspelt_or_on_the_wrong_level() {
    let deployment = |spec: &str, container: &str| {
        yaml(&format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: a}}, spec: {{{spec}, selector: {{matchLabels: {{a: b}}}}, \
             template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: a, image: i, {container}}}]}}}}}}}}"
        ))
    };
    let (plain_spec, plain_container) = ("replicas: 1", "tty: true");
    for (spec, container, severity, help) in [
        ("replica: 1", plain_container, Severity::Error, "did you mean replicas?"),
        ("nodeSelector: {}", plain_container, Severity::Error, "move it under template.spec"),
        ("annotations: {}", plain_container, Severity::Error, "move it under template.metadata"),
        (plain_spec, "securityContext: {runAsNonroot: true}", Severity::Error, "did you mean runAsNonRoot?"),
        (plain_spec, "runAsUser: 1", Severity::Error, "move it under securityContext"),
        (plain_spec, "volumes: []", Severity::Error, "move it out of containers"),
        (plain_spec, "resources: {env: []}", Severity::Error, "move it out of resources"),
        (plain_spec, "volumes: 3", Severity::Warning, "did you mean volumeMounts?"),
        (plain_spec, "checkpoint: Never", Severity::Warning, "check its spelling and indentation"),
        (plain_spec, "imagepullpolicy: Always", Severity::Error, "did you mean imagePullPolicy?"),
        ("maxReadySeconds: 1", plain_container, Severity::Warning, "did you mean minReadySeconds?"),
    ] {
        let [remark] = &violations(&deployment(spec, container))[..] else { panic!("{spec} {container}") };
        assert_eq!((remark.severity, &remark.message.helps[..]), (severity, &[help.into()][..]), "{spec} {container}");
    }
}
