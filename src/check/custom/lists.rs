//! Lists that a CRD makes sets, or maps with keys.

use std::collections::HashSet;

use serde_json::Value;

use super::keywords::holds_placeholder;
use super::node::CrdNode;
use crate::check::cursor::Cursor;
use crate::diagnostics::Message;

pub(super) fn for_each_repeat(list: &Cursor<'_>, node: CrdNode<'_>, mut report: impl FnMut(&Cursor<'_>, Message)) {
    let keys: Vec<&str> = node.list("x-kubernetes-list-map-keys").iter().filter_map(Value::as_str).collect();
    let (is_set, what) = match node.text("x-kubernetes-list-type") {
        Some("set") => (true, "value".to_owned()),
        Some("map") if !keys.is_empty() => (false, keys.join(" and ")),
        _ => return,
    };
    let mut seen = HashSet::new();
    for element in list.elements() {
        let identity: Option<Vec<&Value>> =
            if is_set { Some(vec![element.value]) } else { keys.iter().map(|key| element.value.get(key)).collect() };
        let identity = identity.filter(|parts| !parts.iter().copied().any(holds_placeholder));
        if identity.is_some_and(|identity| !seen.insert(identity)) {
            let fault = format!("an earlier element has the same {what}, which the CRD forbids");
            report(&element, Message::new(fault, "remove or change one of them"));
        }
    }
}
