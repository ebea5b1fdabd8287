//! Admission webhooks and policies.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("MutatingWebhookConfiguration ValidatingWebhookConfiguration", &[unique("webhooks", &["name"])]),
    ("MutatingWebhook ValidatingWebhook", &[
        required("name", WEBHOOK_NAME),
        required("clientConfig", Any),
        required("sideEffects", Choice(&["None", "NoneOnDryRun"])),
        required("admissionReviewVersions", DNS_LABEL),
        unique("admissionReviewVersions", &[]),
        inspect("admissionReviewVersions", check_review_versions),
        optional("failurePolicy", Listed).even_if_empty(),
        optional("matchPolicy", Listed).even_if_empty(),
        optional("timeoutSeconds", Range(1, 30)),
        unique("matchConditions", &["name"]),
    ]),
    ("MutatingWebhook", &[optional("reinvocationPolicy", Choice(&["Never", "IfNeeded"])).even_if_empty()]),
    ("WebhookClientConfig", &[any_of(&["service", "url"]), inspect("url", check_url)]),
    ("ServiceReference", &[
        required("name", Any).when(is_of_webhook),
        required("namespace", Any).when(is_of_webhook),
        optional("port", PORT),
        optional("path", WEBHOOK_PATH),
    ]),
    ("MatchCondition", &[required("name", LABEL_KEY), required("expression", Any)]),
    ("NamedRuleWithOperations RuleWithOperations", &[
        required("operations", Listed),
        required("apiGroups", Any),
        required("apiVersions", NOT_EMPTY),
        required("resources", NOT_EMPTY),
        optional("scope", Choice(&["Cluster", "Namespaced", "*"])).even_if_empty(),
        inspect("", check_wildcards),
        // The server looks only at the last entry without a slash.
        forbidden("resources", r#"has "*" before another resource"#, "keep the wildcard alone, or remove it").when(|rule| {
            let mut resources = rule["resources"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let last = resources.rfind(|resource| !resource.contains('/'));
            lists(&rule["resources"], "*") && last.is_some_and(|last| last != "*" && !is_unresolved_text(last))
        }),
    ]),

    ("ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding", &[required("spec", Any)]),
    ("ValidatingAdmissionPolicySpec", &[
        required("matchConstraints.resourceRules", Any),
        any_of(&["validations", "auditAnnotations"]),
        optional("failurePolicy", Listed).even_if_empty(),
        unique("auditAnnotations", &["key"]),
    ]),
    ("MatchResources", &[optional("matchPolicy", Listed).even_if_empty()]),
    ("ParamKind", &[required("apiVersion", Any), required("kind", Any)]),
    ("Validation", &[
        required("expression", Any),
        optional("reason", Choice(&["Unauthorized", "Forbidden", "Invalid", "RequestEntityTooLarge"])).even_if_empty(),
    ]),
    ("Variable", &[required("name", IDENTIFIER), required("expression", Any)]),
    ("AuditAnnotation", &[required("key", LABEL_KEY), required("valueExpression", Any)]),
    ("ValidatingAdmissionPolicyBindingSpec", &[
        required("policyName", DNS_NAME),
        required("validationActions", Listed),
        unique("validationActions", &[]),
        forbidden("validationActions", "has both Deny and Warn", "keep one")
            .when(|binding| ["Deny", "Warn"].iter().all(|action| lists(&binding["validationActions"], action))),
    ]),
    ("ParamRef", &[
        any_of(&["name", "selector"]),
        optional("name", PATH_SEGMENT),
        // The alpha versions fill it in.
        required("parameterNotFoundAction", Choice(&["Allow", "Deny"]))
            .when(|reference| reference.resource().text("apiVersion").is_some_and(|version| !version.contains("alpha"))),
    ]),
];

const WEBHOOK_NAME: Form = Text(&Syntax::new(
    "a DNS name of three parts or more",
    |text| is_subdomain(text) && text.split('.').count() >= 3,
    "write it in lower case as check.example.com",
));
const IDENTIFIER: Form = Text(&Syntax::new(
    "a name in CEL",
    |text| !text.starts_with(char::is_numeric) && text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_'),
    r#"use letters, digits and "_", and no digit first"#,
));
const NOT_EMPTY: Form = Text(&Syntax::new("a name", |text| !text.is_empty(), r#"write "*" for all"#));

/// An APIService's is of another type of the same name.
fn is_of_webhook(service: &Cursor<'_>) -> bool {
    service.is_held_by("WebhookClientConfig")
}

fn lists(list: &Value, word: &str) -> bool {
    list.as_array().is_some_and(|list| list.iter().any(|element| element == word))
}

fn check_review_versions(versions: &Cursor<'_>, violations: &mut Violations<'_>) {
    let is_unknown =
        |version: Cursor<'_>| version.as_known().is_some_and(|version| !matches!(version, "v1" | "v1beta1"));
    if versions.value.is_array() && versions.elements().all(is_unknown) {
        violations.invalid(versions, Message::new("the server speaks none of these versions", "add v1"));
    }
}

/// The messages do not quote the URL, as it may hold a password.
fn check_url(url: &Cursor<'_>, violations: &mut Violations<'_>) {
    let Some(text) = url.as_known() else { return };
    let rest = text.split_once("://").filter(|(scheme, _)| scheme.eq_ignore_ascii_case("https")).map(|(_, rest)| rest);
    let is_plain = rest.is_some_and(|rest| {
        let host = rest.split('/').next().unwrap_or_default();
        !host.is_empty() && !host.contains(['@', ' ']) && !rest.trim_end_matches(['?', '#']).contains(['?', '#'])
    });
    if !is_plain {
        let advice = "write https://host/path, without a user, query or fragment";
        violations.invalid(url, Message::new("the server does not call such a URL", advice));
    }
}

fn check_wildcards(rule: &Cursor<'_>, violations: &mut Violations<'_>) {
    for (field, wildcard) in [("operations", "*"), ("apiGroups", "*"), ("apiVersions", "*"), ("resources", "*/*")] {
        if lists(&rule[field], wildcard) && rule[field].as_array().is_some_and(|list| list.len() > 1) {
            let fault = format!("{field} has {wildcard:?} beside another entry");
            violations.add(Rule::Conflict, &rule.field(field), fault, "keep the wildcard alone, or remove it");
        }
    }
}
