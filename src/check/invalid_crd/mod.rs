//! `invalid-crd`: what the API server refuses in a CustomResourceDefinition itself.

mod structure;

use std::collections::HashSet;

use serde_json::Value;

use super::cursor::Cursor;
use super::forms::names::{is_dns_label, is_subdomain};
use super::violations::Violations;
use crate::diagnostics::Rule;
use crate::schema::SchemaTrust;
use crate::schema::placeholders::{is_unresolved, is_unresolved_text};

/// The rules for one CRD.
struct CrdValidator<'a, 'v>(&'a mut Violations<'v>);

pub(super) fn check(crd: &Cursor<'_>, violations: &mut Violations<'_>) {
    let (mut judge, spec) = (CrdValidator(violations), crd.field("spec"));
    // Before v1 the rules were others, and `unknown-kind` says all that matters.
    if crd.schema.trust() != SchemaTrust::Builtin || !judge.require(crd, "spec") {
        return;
    }
    judge.check_name(crd);
    judge.check_group(crd);
    if judge.require(&spec, "names") {
        judge.check_names(&spec.field("names"));
    }
    if judge.require(&spec, "scope") {
        judge.check_choice(&spec.field("scope"), &["Namespaced", "Cluster"]);
    }
    if judge.require(&spec, "versions") {
        judge.check_versions(&spec.field("versions"));
    }
    if spec["preserveUnknownFields"] == true {
        let advice = "set x-kubernetes-preserve-unknown-fields in the schema instead";
        judge.refuse(&spec.field("preserveUnknownFields"), "a new CRD cannot set this to true", advice);
    }
}

/// The text of a value, unless it is empty or not yet filled in.
fn known_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty() && !is_unresolved_text(text))
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

impl CrdValidator<'_, '_> {
    fn refuse(&mut self, place: &Cursor<'_>, fault: impl Into<String>, advice: &str) {
        self.0.add(Rule::InvalidCrd, place, fault.into(), advice);
    }

    /// Says whether the field is there to be looked at. An owner of the wrong type is reported elsewhere.
    fn require(&mut self, owner: &Cursor<'_>, field: &str) -> bool {
        if owner.value.is_object() && is_empty(&owner[field]) {
            self.refuse(&owner.field(field), "a CRD needs this field", "add it");
        }
        !is_empty(&owner[field])
    }

    fn check_choice(&mut self, place: &Cursor<'_>, choices: &[&str]) {
        if let Some(text) = known_text(place.value).filter(|text| !choices.contains(text)) {
            self.refuse(place, format!("a CRD cannot have {text} here"), &format!("use one of {}", choices.join(", ")));
        }
    }

    fn check_name(&mut self, crd: &Cursor<'_>) {
        let (metadata, spec) = (crd.field("metadata"), &crd["spec"]);
        let parts = (known_text(&metadata["name"]), known_text(&spec["names"]["plural"]), known_text(&spec["group"]));
        if let (Some(name), Some(plural), Some(group)) = parts
            && name != format!("{plural}.{group}")
        {
            let fault = "a CRD's name must be its plural and its group";
            self.refuse(&metadata.field("name"), fault, &format!("write {plural}.{group}"));
        }
    }

    fn check_group(&mut self, crd: &Cursor<'_>) {
        const APPROVAL: &str = "api-approved.kubernetes.io";
        let spec = crd.field("spec");
        self.require(&spec, "group");
        let Some(group) = known_text(&spec["group"]) else { return };
        if !is_subdomain(group) || !group.contains('.') {
            let advice = "write it in lower case and with a dot, as shop.example.com";
            self.refuse(&spec.field("group"), format!("the group {group} is not a domain name"), advice);
        }
        let is_protected = [".k8s.io", ".kubernetes.io"].iter().any(|domain| format!(".{group}").ends_with(domain));
        let annotations = &crd["metadata"]["annotations"];
        if is_protected && is_empty(&annotations[APPROVAL]) && !is_unresolved(annotations) {
            let advice = format!("use a domain of your own, or add the annotation {APPROVAL}");
            self.refuse(&spec.field("group"), format!("the group {group} belongs to Kubernetes"), &advice);
        }
    }

    fn check_names(&mut self, names: &Cursor<'_>) {
        self.require(names, "plural");
        self.require(names, "kind");
        for field in ["plural", "singular"] {
            self.check_word(&names.field(field), str::to_owned);
        }
        for field in ["kind", "listKind"] {
            self.check_word(&names.field(field), str::to_lowercase);
        }
        for field in ["shortNames", "categories"] {
            names.field(field).elements().for_each(|name| self.check_word(&name, str::to_owned));
        }
        if known_text(&names["kind"]).is_some() && names["kind"] == names["listKind"] {
            self.refuse(&names.field("listKind"), "listKind is the same as kind", "leave it out");
        }
    }

    fn check_word(&mut self, place: &Cursor<'_>, as_judged: fn(&str) -> String) {
        let Some(written) = known_text(place.value) else { return };
        let word = as_judged(written);
        if word.len() > 63 || !is_dns_label(&word) || !word.starts_with(char::is_alphabetic) {
            let advice =
                r#"begin with a letter, and use up to 63 letters, digits and "-", in lower case but for a kind"#;
            self.refuse(place, format!("a CRD cannot use {written} as a name"), advice);
        }
    }

    fn check_versions(&mut self, versions: &Cursor<'_>) {
        let mut seen = HashSet::new();
        for version in versions.elements() {
            self.check_version(&version);
            if let Some(name) = known_text(&version["name"]).filter(|name| !seen.insert((*name).to_owned())) {
                self.refuse(&version.field("name"), format!("the version {name} is listed twice"), "remove one");
            }
        }
        let Some(all) = versions.value.as_array() else { return };
        let is_known = |version: &Value| version.is_object() && !version["storage"].is_string();
        if all.iter().all(is_known) && all.iter().filter(|version| version["storage"] == true).count() != 1 {
            let fault = "a CRD must store exactly one of its versions";
            self.refuse(versions, fault, "set `storage: true` on one, and on no other");
        }
    }

    fn check_version(&mut self, version: &Cursor<'_>) {
        self.require(version, "name");
        self.check_word(&version.field("name"), str::to_owned);
        let schema = version.field("schema");
        if self.require(version, "schema") && self.require(&schema, "openAPIV3Schema") {
            self.check_root(&schema.field("openAPIV3Schema"));
        }
        for column in version.field("additionalPrinterColumns").elements() {
            for field in ["name", "type", "jsonPath"] {
                self.require(&column, field);
            }
            self.check_choice(&column.field("type"), &["string", "integer", "number", "boolean", "date"]);
            if known_text(&column["jsonPath"]).is_some_and(|path| !path.starts_with('.')) {
                self.refuse(
                    &column.field("jsonPath"),
                    "a column's path must begin with a dot",
                    "write it as .spec.size",
                );
            }
        }
    }
}
