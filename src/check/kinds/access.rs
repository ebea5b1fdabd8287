//! Roles and their bindings.

use super::vocabulary::*;

const RBAC_GROUP: Form = Choice(&["rbac.authorization.k8s.io"]);

#[rustfmt::skip]
pub(super) const TABLE: Table = &[
    ("PolicyRule", &[
        required("verbs", Any),
        required("apiGroups", Any).when(|rule| !is_set(&rule["nonResourceURLs"])),
        required("resources", Any).when(|rule| !is_set(&rule["nonResourceURLs"])),
        forbidden("nonResourceURLs", "is not for a Role, which is within a namespace", "move the rule to a ClusterRole")
            .when(|rule| rule.resource().is("Role")),
    ]),
    ("AggregationRule", &[required("clusterRoleSelectors", Any)]),
    ("ClusterRoleBinding RoleBinding", &[required("roleRef", Any)]),
    ("RoleRef", &[
        required("kind", Choice(&["Role", "ClusterRole"])).when(|role| role.is_held_by("RoleBinding")),
        required("kind", Choice(&["ClusterRole"])).when(|role| role.is_held_by("ClusterRoleBinding")),
        required("name", PATH_SEGMENT),
        optional("apiGroup", RBAC_GROUP),
    ]),
    ("Subject", &[
        required("kind", Choice(&["ServiceAccount", "User", "Group"])),
        required("name", Any).when(is_of_binding),
        optional("name", DNS_NAME).when(is_account),
        required("namespace", Any).when(|subject| is_account(subject) && subject.resource().is("ClusterRoleBinding")),
        forbidden("apiGroup", "is set, but a ServiceAccount is in the core group", "remove it").when(is_account),
        optional("apiGroup", RBAC_GROUP).when(|subject| is_of_binding(subject) && subject.has("kind", &["User", "Group"])),
    ]),
];

/// A FlowSchema's subjects are of another type of the same name.
fn is_of_binding(subject: &Cursor<'_>) -> bool {
    !subject.resource().is("FlowSchema")
}

fn is_account(subject: &Cursor<'_>) -> bool {
    is_of_binding(subject) && subject["kind"] == "ServiceAccount"
}
