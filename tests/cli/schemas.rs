//! Kinds, releases, CRDs and a cluster's own OpenAPI, in `krm-patch check` and after patching.

use serde_json::{Value, json};

use crate::schema_cases::{Verdict, crd_with, crds, custom_resources, failures, kiln, texts};
use crate::support::{Folder, Ran, config};

fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap()
}

/// Checks a Kiln beside its CRD.
fn check_kiln(schema: &str, spec: &str) -> Ran {
    check_all(&[&crd_with(&yaml(schema)), &kiln("a", &yaml(spec))], &[])
}

fn check_all(resources: &[&Value], flags: &[&str]) -> Ran {
    let stream: Vec<String> = resources.iter().map(|resource| serde_yaml::to_string(resource).unwrap()).collect();
    Folder::with(&[]).krm_patch_on(&stream.join("---\n"), &[&["check"], flags].concat())
}

fn bare(api_version: &str, kind: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}})
}

fn assert_says(ran: &Ran, words: &str) {
    assert!(ran.said().contains(words), "{words:?} is not in: {}", ran.stderr);
}

#[test]
fn custom_resources_get_the_servers_verdicts() {
    let (crd, cases) = custom_resources();
    let found = failures(&cases.iter().map(|(resource, _)| resource).collect::<Vec<_>>(), Some(&crd.to_string()));
    let wrong =
        cases.iter().zip(found).filter(|((_, verdict), rules)| rules.is_empty() == (*verdict == Verdict::Refused));
    let wrong: Vec<String> =
        wrong.map(|((it, verdict), rules)| format!("{verdict:?}: {} {rules:?}", it["spec"])).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    check_all(&[&crd], &["--strict=all"]).reports(0, &[]);
}

#[test]
fn crds_get_the_servers_verdicts() {
    let cases = crds();
    for ((crd, verdict), rules) in
        cases.iter().zip(failures(&cases.iter().map(|(crd, _)| crd).collect::<Vec<_>>(), None))
    {
        assert_eq!(rules.is_empty(), *verdict == Verdict::Accepted, "{crd} {rules:?}");
        assert!(rules.iter().all(|rule| rule == "invalid-crd"), "{crd} {rules:?}");
    }
}

#[test]
fn a_fault_is_told_once_under_its_closest_rule() {
    let schema = "{type: object, properties: {a: {type: string, enum: [x]}, b: {type: string}},
        oneOf: [{required: [a]}, {required: [b]}], x-kubernetes-validations: [{rule: has(self.a) != has(self.b)}]}";
    check_kiln(schema, "{a: x, b: z}").reports(1, &["error one-of"]);
    check_kiln(schema, "{a: 1}").reports(1, &["error wrong-type"]);
    check_kiln(schema, "{a: x, c: z}").reports(0, &["warning unknown-field"]);
    check_kiln(schema, "{a: x, $patch: replace}").reports(0, &["warning leaked-directive"]);
}

#[test]
fn a_placeholder_excuses_only_what_looks_at_it() {
    let schema = "{type: object, properties: {size: {type: integer, maximum: 3}, fuel: {type: string, enum: [gas]},
        inner: {type: object, required: [a], properties: {a: {type: string}}}},
        anyOf: [{properties: {fuel: {pattern: ^g}}}],
        x-kubernetes-validations: [{rule: self.fuel == 'gas'}, {rule: self.size != 2}, {rule: has(self.inner.a)}]}";
    check_kiln(schema, "{size: '${SIZE}', fuel: 'ENC[x]', inner: $(INNER), '${KEY}': a}").reports(0, &[]);
    let ran = check_kiln(schema, "{size: 2, fuel: '${FUEL}', inner: {a: $(A)}}").reports(1, &["error crd-schema"]);
    assert_says(&ran, "self.size != 2");
}

#[test]
fn a_rule_speaks_in_its_own_words_at_its_own_field() {
    let schema = |rule: &str| {
        format!("{{type: object, properties: {{size: {{type: integer}}}}, x-kubernetes-validations: [{rule}]}}")
    };
    let stated = schema("{rule: self.size < 3, message: too large, fieldPath: .size}");
    check_kiln(&stated, "{size: 3}").refusal(&["spec.size: the CRD says: too large"]);
    let computed = schema("{rule: self.size < 3, messageExpression: \"string(self.size) + ' is too large'\"}");
    check_kiln(&computed, "{size: 3}").refusal(&["spec: the CRD says: 3 is too large"]);
}

#[test]
fn a_rule_that_cannot_be_evaluated_is_only_told() {
    let sum = |terms: usize| format!("{}1 > 0", "1 + ".repeat(terms));
    let doubling = format!("['ab']{}.size() == 0", ".map(a, a + a)".repeat(30));
    let nesting = format!("[1]{}.size() == 0", ".map(a, [a, a])".repeat(30));
    let rules = [
        ("isURL('a')".to_owned(), "we do not have isURL"),
        ("self[0] ==".to_owned(), "we cannot read it"),
        ("self[999] == 1".to_owned(), "it has no result"),
        (sum(60), "we cannot read it"),
        (sum(100_000), "we cannot read it"),
        ("self.all(a, self.all(b, self.all(c, self.all(d, true)))) && false || self[0] == 1".to_owned(), "cost limit"),
        (doubling, "cost limit"),
        (nesting, "cost limit"),
    ];
    let check = |rule: &str| {
        let schema =
            json!({"type": "array", "items": {"type": "integer"}, "x-kubernetes-validations": [{"rule": rule}]});
        check_all(
            &[&crd_with(&schema), &kiln("a", &json!(vec![0; 100])), &kiln("b", &json!(vec![0; 100]))],
            &["--strict=all"],
        )
    };
    for (rule, why) in rules {
        assert_says(&check(&rule).reports(0, &["info crd-schema"]), why);
    }
    check(&sum(40)).reports(0, &[]);
    check("self.all(a, self.all(b, a == b)) && self[0] == 1").reports(1, &["error crd-schema"; 2]);
}

#[test]
fn a_status_that_is_a_subresource_is_not_validated() {
    let mut crd = crd_with(&json!({"type": "object"}));
    let version = &mut crd["spec"]["versions"][0];
    version["schema"]["openAPIV3Schema"]["properties"]["status"] =
        yaml("{type: object, required: [phase], properties: {phase: {type: string}}}");
    let mut resource = kiln("a", &json!({}));
    resource["status"] = json!({});
    check_all(&[&crd, &resource], &[]).reports(1, &["error crd-schema"]);
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    check_all(&[&crd, &resource], &[]).reports(0, &[]);
}

#[test]
fn metadata_is_built_in_and_the_record_of_sops_is_no_field() {
    let (crd, mut resource) = (crd_with(&json!({"type": "object"})), kiln("a", &json!({})));
    resource["metadata"]["labels"] = json!({"a": "b"});
    resource["sops"] = json!({"version": "3.9.0"});
    check_all(&[&crd, &resource], &[]).reports(0, &[]);
    resource["metadata"]["lables"] = json!({});
    check_all(&[&crd, &resource], &["--strict"]).refusal(&["did you mean labels?", "[unknown-field]"]);
}

#[test]
fn crds_of_one_kind_that_differ_judge_nothing() {
    let [small, large] = [3, 9].map(|most| crd_with(&json!({"type": "integer", "maximum": most})));
    let resource = kiln("a", &json!(5));
    check_all(&[&small, &small, &resource], &[]).refusal(&["[crd-schema]"]);
    assert!(!check_all(&[&small, &large, &resource], &[]).stderr.contains("[crd-schema]"));
}

#[test]
fn an_unknown_kind_names_what_was_meant() {
    let cases = [
        ("apps/v1", "Deploymnet", "error", "did you mean Deployment?"),
        ("v1", "Ingres", "error", "did you mean Ingress in networking.k8s.io/v1?"),
        ("extensions/v1beta1", "Ingress", "error", "use networking.k8s.io/v1"),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "error", "use autoscaling/v2"),
        ("rbac.authorization.k8.io/v1", "Role", "error", "use rbac.authorization.k8s.io/v1"),
        ("apps", "Deployment", "error", "use apps/v1"),
        ("policy/v1beta1", "PodSecurityPolicy", "error", "Pod Security admission"),
        ("apps/v2", "ControllerRevision", "warning", "use apps/v1"),
        ("networking.k8s.io/v1", "Tunnel", "warning", "check its spelling"),
        ("pottery.example/v2", "Kiln", "error", "use pottery.example/v1"),
        ("pottery.example/v1", "Kilns", "warning", "did you mean Kiln?"),
    ];
    let crd = crd_with(&json!({"type": "object"}));
    for (api_version, kind, severity, advice) in cases {
        let ran = check_all(&[&crd, &bare(api_version, kind)], &[]);
        let said = ran.said();
        let line = said.lines().find(|line| line.ends_with("[unknown-kind]")).unwrap_or_default();
        assert!(line.starts_with(severity) && line.contains(advice), "{api_version} {kind}: {}", ran.stderr);
    }
}

#[test]
fn other_groups_and_other_tools_files_are_left_alone() {
    let kinds = [
        ("serving.knative.dev/v1", "Service"),
        ("scheduling.x-k8s.io/v1alpha1", "PodGroup"),
        ("autoscaling.k8s.io/v1", "VerticalPodAutoscaler"),
        ("audit.k8s.io/v1", "Policy"),
        ("skaffold/v4", "Config"),
        ("v1", "Config"),
        ("builtin", "PatchTransformer"),
        ("${GROUP}/v1", "Deployment"),
    ];
    for (api_version, kind) in kinds {
        check_all(&[&bare(api_version, kind)], &["--strict"]).reports(0, &[]);
    }
}

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers: [{name: a, image: a}]\n";

#[test]
fn a_release_has_its_own_fields_and_kinds() {
    let folder = Folder::with(&[("pod.yaml", &format!("{POD}  schedulingGroup: {{podGroupName: a}}\n"))]);
    folder.krm_patch_line("check pod.yaml").reports(0, &[]);
    folder.krm_patch_line("check --kubernetes-version v1.36.2-eks-1 pod.yaml").reports(0, &[]);
    let ran = folder.krm_patch_line("check --strict --kubernetes-version 1.35 pod.yaml");
    ran.refusal(&["in Kubernetes 1.35 ", "it came with Kubernetes 1.36", "[unknown-field]"]);
    for beyond in ["1.33", "1.37", "2.35"] {
        assert_eq!(folder.krm_patch(&["check", "--kubernetes-version", beyond, "pod.yaml"]).status, Some(2));
    }

    let request = bare("certificates.k8s.io/v1alpha1", "PodCertificateRequest");
    assert!(!check_all(&[&request], &[]).stderr.contains("[unknown-kind]"));
    check_all(&[&request], &["--kubernetes-version=1.35"])
        .refusal(&["removed in Kubernetes 1.35, so use certificates.k8s.io/v1beta1 [unknown-kind]"]);
}

#[test]
fn a_config_names_its_release_with_or_without_quotes() {
    let run = |version: &str| {
        let check = config("Check", &format!("kubernetesVersion: {version}\n"));
        let pod = format!("{POD}  workloadRef: {{name: a, podGroup: a}}\n");
        Folder::with(&[("check.yaml", &check)]).krm_patch_on(&pod, &["run", "-c", "check.yaml"])
    };
    run("1.35").reports(0, &[]);
    run("'1.36'").reports(0, &["warning unknown-field"]);
    run("1.40").refusal(&["check.yaml:5", "Kubernetes 1.40", "[invalid-config]"]);
}

#[test]
fn schemas_are_named_as_files_or_folders_and_are_no_input() {
    let crd = crd_with(&yaml("{type: integer, maximum: 3}")).to_string();
    let folder = Folder::with(&[
        ("crds/kiln.json", &crd),
        ("crds/pod.yaml", POD),
        ("kiln.json", &kiln("a", &json!(4)).to_string()),
    ]);
    folder.krm_patch_line("check kiln.json").reports(0, &[]);
    folder.krm_patch_line("check --schemas crds kiln.json").reports(1, &["error crd-schema"]);
    folder.krm_patch_line("check --schemas crds/kiln.json").refusal(&["the input has no resource"]);
    folder.krm_patch_line("check --schemas crds/pod.yaml kiln.json").refusal(&["crds/pod.yaml has no Custom"]);
    folder.krm_patch_line("check --schemas absent.yaml kiln.json").refusal(&["absent.yaml"]);
}

fn openapi(title: &str) -> String {
    let pod = yaml(
        "x-kubernetes-group-version-kind: [{group: '', version: v1, kind: Pod}]
properties:
  spec:
    properties:
      keepDays: {type: integer}
      containers: {type: array, x-kubernetes-list-type: atomic}",
    );
    json!({"info": {"title": title}, "definitions": {"Pod": pod}}).to_string()
}

#[test]
fn a_clusters_own_document_wins_over_the_table() {
    let check = |title: &str, field: &str| {
        let folder = Folder::with(&[("openapi.json", &openapi(title))]);
        folder.krm_patch_on(&format!("{POD}  {field}\n"), &["check", "--schemas", "openapi.json"])
    };
    check("Kubernetes", "keepDays: 3").reports(0, &[]);
    check("Kubernetes", "keepDays: long").reports(1, &["error wrong-type"]);
    check("Kubernetes", "hostPID: true").reports(0, &["warning unknown-field"]);
    // A document for kustomize's `openapi:` lists only the fields that it needs.
    check("Merge keys", "hostPID: true").reports(0, &[]);
}

fn patch(extra: &str, target: &str, patch: &str) -> String {
    config("Patch", &format!("strict: true\n{extra}patches:\n- target: {{kind: {target}}}\n  patch: |\n    {patch}\n"))
}

#[test]
fn a_clusters_document_does_not_change_how_built_in_lists_merge() {
    let config = patch("schemas: [openapi.json]\n", "Pod", "spec: {containers: [{name: b, image: b}]}");
    let folder = Folder::with(&[("openapi.json", &openapi("Kubernetes")), ("patch.yaml", &config)]);
    let patched = yaml(&folder.krm_patch_on(POD, &["run", "-c", "patch.yaml"]).success());
    assert_eq!(patched["spec"]["containers"].as_array().unwrap().len(), 2);
}

#[test]
fn what_a_patch_breaks_in_a_custom_resource_is_an_error_at_the_patch() {
    let crd = crd_with(&yaml("{type: object, properties: {size: {type: integer, maximum: 3}}}")).to_string();
    let config = patch("schemas: [crd.json]\n", "Kiln", "spec: {size: 4, szie: 1}");
    let folder = Folder::with(&[("crd.json", &crd), ("patch.yaml", &config)]);
    let resource = kiln("a", &json!({"size": 1, "wrong before": 1})).to_string();
    let ran = folder.krm_patch_on(&resource, &["run", "-c", "patch.yaml", "--skip", "near-miss"]);
    assert_says(&ran.reports(1, &["error unknown-field", "error crd-schema"]), "patch.yaml:10");
}

#[test]
fn text_that_kubectl_cannot_read_is_a_warning() {
    let folder = Folder::with(&[]);
    for (text, is_portable) in texts() {
        let ran = folder.krm_patch_on(&text, &["check"]);
        assert!(ran.status == Some(0) && ran.stderr.contains("[unportable-yaml]") != is_portable, "{text:?} {ran:?}");
    }
    let second = format!("\t\n{POD}---\n{POD}  hostname: \"a\"\n\n\t\n").replacen("name: a", "name: b", 1);
    let ran = folder.krm_patch_on(&second, &["check"]).reports(0, &["warning unportable-yaml"; 2]);
    assert!(ran.stderr.contains("stdin:1:") && ran.stderr.contains("stdin:15:"), "{}", ran.stderr);
    let json = "\t{\"apiVersion\": \"a.example\\/v1\",\n\t\"kind\": \"A\", \"metadata\": {\"name\": \"a\"}}";
    folder.krm_patch_on(json, &["check"]).reports(0, &[]);
}

#[test]
fn input_without_a_resource_fails_unless_that_is_allowed() {
    let folder = Folder::with(&[("comments.yaml", "# none\n"), ("notes/README.md", ""), ("pod.yaml", POD)]);
    for input in ["-", "comments.yaml", "notes"] {
        folder.krm_patch(&["check", input]).reports(1, &["error invalid-input"]);
        folder.krm_patch(&["check", "--allow-empty", input]).reports(0, &[]);
    }
    folder.krm_patch(&["check", "."]).reports(0, &[]);
}

#[test]
fn an_unreadable_file_hides_no_fault_of_the_others() {
    let folder = Folder::with(&[("a.yaml", "a: ["), ("b.yaml", &format!("{POD}  hostPID: 1\n"))]);
    let ran = folder.krm_patch(&["check", "absent.yaml", "."]);
    ran.reports(1, &["error file-access", "error invalid-yaml", "error wrong-type"]);
}

#[test]
fn a_kustomization_is_left_to_audit() {
    let folder = Folder::with(&[("kustomization.yaml", "resources: [pod.yaml]\n"), ("pod.yaml", POD)]);
    assert_says(&folder.krm_patch_line("check --strict .").reports(0, &["advice invalid-input"]), "krm-patch audit");
    folder.krm_patch_line("check pod.yaml").reports(0, &[]);
}
