//! Label selectors, and `selector-mismatch`.

use super::vocabulary::*;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("LabelSelector", &[optional("matchLabels", LABELS)]),
    ("LabelSelectorRequirement", &[
        required("key", LABEL_KEY),
        required("operator", Choice(&["In", "NotIn", "Exists", "DoesNotExist"])),
        required("values", LABEL_VALUE).when(|requirement| requirement.has("operator", &["In", "NotIn"])),
    ]),
    ("DaemonSetSpec DeploymentSpec ReplicaSetSpec StatefulSetSpec", &[
        required("selector", Any),
        inspect("selector", check_not_empty),
        inspect("selector", check_match),
    ]),
    // The server makes up the selector of any other Job.
    ("JobSpec", &[inspect("selector", check_match).when(|job| job["manualSelector"] == true)]),
    ("ReplicationControllerSpec", &[inspect("selector", check_labels_match)]),
];

fn check_not_empty(selector: &Cursor<'_>, violations: &mut Violations<'_>) {
    let is_empty = |part: &Value| !is_set(part) || part.as_object().is_some_and(serde_json::Map::is_empty);
    if selector.value.is_object() && is_empty(&selector["matchLabels"]) && is_empty(&selector["matchExpressions"]) {
        let fault = "the selector is empty, and would select every Pod".to_owned();
        violations.add(Rule::Required, selector, fault, "repeat the template's labels in matchLabels");
    }
}

fn check_match(selector: &Cursor<'_>, violations: &mut Violations<'_>) {
    let expressions = selector.field("matchExpressions");
    let wanted = equalities(&selector["matchLabels"]).chain(expressions.elements().filter_map(Requirement::of));
    report_unmet(selector, wanted, violations);
}

fn check_labels_match(selector: &Cursor<'_>, violations: &mut Violations<'_>) {
    report_unmet(selector, equalities(selector.value), violations);
}

struct Requirement<'a> {
    key: &'a str,
    operator: &'a str,
    values: &'a [Value],
}

fn equalities(labels: &Value) -> impl Iterator<Item = Requirement<'_>> {
    let entries = labels.as_object().into_iter().flatten();
    entries.map(|(key, value)| Requirement { key, operator: "In", values: std::slice::from_ref(value) })
}

impl<'a> Requirement<'a> {
    fn of(expression: Cursor<'a>) -> Option<Self> {
        let values = match &expression.value["values"] {
            Value::Null => &[],
            values => values.as_array()?.as_slice(),
        };
        Some(Self { key: expression.text("key")?, operator: expression.text("operator")?, values })
    }

    /// False where a placeholder, or a fault that has a rule of its own, leaves it open.
    fn is_surely_unmet_by(&self, label: Option<&Value>) -> bool {
        let is_known = |value: &Value| value.is_string() && !is_unresolved(value);
        if self.key.starts_with('$') || is_unresolved_text(self.key) || !self.values.iter().chain(label).all(is_known) {
            return false;
        }
        let is_listed = label.is_some_and(|label| self.values.contains(label));
        match self.operator {
            "In" => !is_listed && !self.values.is_empty(),
            "NotIn" => is_listed,
            "Exists" => label.is_none(),
            "DoesNotExist" => label.is_some(),
            _ => false,
        }
    }

    fn describe(&self) -> String {
        let values: Vec<String> = self.values.iter().filter_map(Value::as_str).map(quoted).collect();
        match (self.operator, values.join(" or ")) {
            ("In", values) => format!("{} to be {values}", self.key),
            ("NotIn", values) => format!("{} not to be {values}", self.key),
            ("Exists", _) => format!("a label {}", self.key),
            _ => format!("no label {}", self.key),
        }
    }
}

fn report_unmet<'a>(
    selector: &Cursor<'_>,
    wanted: impl Iterator<Item = Requirement<'a>>,
    violations: &mut Violations<'_>,
) {
    let Some(spec) = selector.parent().filter(|spec| spec["template"].is_object()) else { return };
    let Some(labels) = spec.value_at("template.metadata.labels") else { return };
    let has_open_key = labels.as_object().is_some_and(|labels| labels.keys().any(|key| is_unresolved_text(key)));
    if has_open_key || !(labels.is_object() || labels.is_null()) {
        return;
    }
    for requirement in wanted.filter(|requirement| requirement.is_surely_unmet_by(labels.get(requirement.key))) {
        let found = labels[requirement.key].as_str().map_or("no such label".to_owned(), quoted);
        let fault = format!("the selector wants {}, but the template has {found}", requirement.describe());
        let advice = "make them agree, and mind that the selector of a workload that exists cannot change";
        spec.visit("template.metadata.labels", &mut |labels| {
            violations.add(Rule::SelectorMismatch, &labels.field(requirement.key), fault.clone(), advice);
        });
    }
}
