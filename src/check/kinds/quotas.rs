//! Resource quotas and limit ranges.

use super::resources::{CONTAINER_RESOURCE, check_whole, is_extended, is_standard};
use super::vocabulary::*;
use crate::check::quantity;

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("ResourceQuotaSpec", &[
        optional("hard", Map(&QUOTA_RESOURCE, &Amount)),
        inspect("hard", check_counts),
        inspect("hard", check_scopes_apply),
        optional("scopes", Listed),
        inspect("scopes", check_opposite_scopes),
    ]),
    ("ScopedResourceSelectorRequirement", &[
        required("scopeName", Listed),
        required("operator", Listed),
        optional("operator", Choice(&["Exists"])).when(|requirement| requirement.has("scopeName", &YES_OR_NO_SCOPES)),
        required("values", Any).when(|requirement| requirement.has("operator", &["In", "NotIn"])),
    ]),

    ("LimitRangeSpec", &[unique("limits", &["type"])]),
    ("LimitRangeItem", &[
        required("type", LIMIT_TYPE),
        optional("max", LIMIT_NAMES).when(is_for_compute),
        optional("min", LIMIT_NAMES).when(is_for_compute),
        optional("default", LIMIT_NAMES).when(is_for_compute),
        optional("defaultRequest", LIMIT_NAMES).when(is_for_compute),
        optional("maxLimitRequestRatio", LIMIT_NAMES).when(is_for_compute),
        forbidden("default", "is for containers, not for a Pod", "move it to type: Container")
            .when(|item| item["type"] == "Pod" && item.field("default").keys().next().is_some()),
        forbidden("defaultRequest", "is for containers, not for a Pod", "move it to type: Container")
            .when(|item| item["type"] == "Pod" && item.field("defaultRequest").keys().next().is_some()),
        required("max.storage", Any)
            .when(|item| item["type"] == "PersistentVolumeClaim" && item.value_at("min.storage").is_some_and(Value::is_null)),
        inspect("", check_order),
        inspect("maxLimitRequestRatio", check_ratios),
    ]),
];

#[rustfmt::skip]
const COUNTED: [&str; 9] = [
    "pods", "services", "services.nodeports", "services.loadbalancers", "replicationcontrollers", "resourcequotas",
    "secrets", "configmaps", "persistentvolumeclaims",
];
const YES_OR_NO_SCOPES: [&str; 5] =
    ["BestEffort", "NotBestEffort", "Terminating", "NotTerminating", "CrossNamespacePodAffinity"];

const QUOTA_RESOURCE: Form = Text(&Syntax::new(
    "a resource that a quota limits",
    |name| is_qualified(name) && (name.contains('/') || is_standard_in_quota(name)),
    "write a name such as requests.cpu, limits.memory, pods or count/deployments.apps",
));
const LIMIT_TYPE: Form = Text(&Syntax::new(
    "a type of limit",
    |text| matches!(text, "Pod" | "Container" | "PersistentVolumeClaim") || (text.contains('/') && is_qualified(text)),
    "write Container, Pod or PersistentVolumeClaim",
));
/// The server lets an amount here be negative.
const LIMIT_NAMES: Form = Map(&CONTAINER_RESOURCE, &Any);

fn is_standard_in_quota(name: &str) -> bool {
    let is_limited = |name: &str| is_standard(name) && !is_huge_pages(name);
    COUNTED.contains(&name)
        || name == "requests.storage"
        || is_standard(name.strip_prefix("requests.").unwrap_or(name))
        || name.strip_prefix("limits.").is_some_and(is_limited)
}

fn is_for_compute(item: &Cursor<'_>) -> bool {
    item.has("type", &["Pod", "Container"])
}

fn check_counts(hard: &Cursor<'_>, violations: &mut Violations<'_>) {
    for name in hard.keys().filter(|name| COUNTED.contains(name) || is_extended(name)) {
        check_whole(&hard.field(name), violations);
    }
}

fn check_scopes_apply(hard: &Cursor<'_>, violations: &mut Violations<'_>) {
    let quota = hard.enclosing("ResourceQuotaSpec");
    let listed = quota["scopes"].as_array().into_iter().flatten();
    let selected = quota["scopeSelector"]["matchExpressions"].as_array().into_iter().flatten();
    for scope in listed.chain(selected.map(|it| &it["scopeName"])).filter_map(Value::as_str) {
        let is_compute = |name: &str| matches!(name.rsplit('.').next(), Some("cpu" | "memory"));
        let applies = |name: &str| match scope {
            "BestEffort" => name == "pods",
            _ if scope == "PriorityClass" || YES_OR_NO_SCOPES.contains(&scope) => name == "pods" || is_compute(name),
            _ => true,
        };
        for name in hard.keys().filter(|name| is_standard_in_quota(name) && !applies(name)) {
            let fault = format!("{name} cannot be limited within the scope {scope}");
            violations.add(Rule::Conflict, &hard.field(name), fault, "move it to a quota without that scope");
        }
    }
}

fn check_opposite_scopes(scopes: &Cursor<'_>, violations: &mut Violations<'_>) {
    let has = |wanted: &str| scopes.elements().any(|scope| scope.value == wanted);
    for scope in ["BestEffort", "Terminating"].into_iter().filter(|scope| has(scope) && has(&format!("Not{scope}"))) {
        violations.add(Rule::Conflict, scopes, format!("no Pod is both {scope} and Not{scope}"), "keep one");
    }
}

fn check_order(item: &Cursor<'_>, violations: &mut Violations<'_>) {
    let maps = ["min", "defaultRequest", "default", "max"].map(|map| item.field(map));
    for (position, lower) in maps.iter().enumerate() {
        for name in lower.keys() {
            let amount = lower.field(name);
            if let Some(higher) = maps[position + 1..].iter().find(|higher| amount.exceeds(&higher.field(name))) {
                let [lower, higher] = [lower, higher].map(|map| map.key().unwrap_or_default());
                let advice = "keep min, defaultRequest, default and max in this order";
                violations.add(Rule::Conflict, &amount, format!("{lower} is above {higher} for {name}"), advice);
            }
        }
    }
}

fn check_ratios(ratios: &Cursor<'_>, violations: &mut Violations<'_>) {
    for ratio in ratios.keys().map(|name| ratios.field(name)) {
        if let Some(amount) = ratio.amount().filter(|amount| quantity::exceeds("1", amount)) {
            violations
                .invalid(&ratio, Message::new(format!("the ratio {} is below 1", quoted(&amount)), "write 1 or more"));
        }
    }
}
