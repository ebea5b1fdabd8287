//! kubeadm finds a container's port by its number alone, which matters where CoreDNS has 53 twice.

use std::collections::HashMap;

use serde_json::Value;

use super::PatchTarget;
use crate::diagnostics::{Remarks, Rule};

/// Gives each port of a strategic patch that has no protocol those of the ports that kubeadm would apply it to:
/// the first of that number, or all of them for a delete.
pub(super) fn match_ports_by_number(patch: &mut Value, base: &Value, target: PatchTarget, remarks: &mut Remarks) {
    let containers: HashMap<&Value, &Value> = target.containers(base).iter().map(|it| (&it["name"], it)).collect();
    for container in target.containers_mut(patch) {
        let mut protocols: HashMap<&Value, Vec<&str>> = HashMap::new();
        for port in containers.get(&container["name"]).and_then(|it| it["ports"].as_array()).into_iter().flatten() {
            protocols.entry(&port["containerPort"]).or_default().push(port["protocol"].as_str().unwrap_or("TCP"));
        }
        let Some(Value::Array(ports)) = container.get_mut("ports") else { continue };
        let mut further_deletes = Vec::new();
        for port in ports.iter_mut().filter(|port| port.is_object()) {
            let number = port["containerPort"].clone();
            let Some([first, others @ ..]) = protocols.get(&number).map(Vec::as_slice) else { continue };
            let deletes = port["$patch"] == "delete";
            match port["protocol"].as_str() {
                Some(protocol) if protocol != *first || (deletes && !others.is_empty()) => {
                    let message = format!(
                        "this patches port {number}/{protocol}, but kubeadm goes by the number alone and would not \
                         tell it from another protocol's"
                    );
                    remarks
                        .wrong_result(Rule::KubeadmPatch, message)
                        .help("use a JSON Patch, which finds the port by its position");
                }
                None if !others.is_empty() => {
                    for protocol in others.iter().filter(|_| deletes) {
                        port["protocol"] = Value::from(*protocol);
                        further_deletes.push(port.clone());
                    }
                    port["protocol"] = Value::from(*first);
                }
                _ => {}
            }
        }
        ports.extend(further_deletes);
    }
}
