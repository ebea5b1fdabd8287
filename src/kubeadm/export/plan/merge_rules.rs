//! Stock kubeadm's merge, as `strategic_diff` must know it.

use serde_json::Value;

use crate::diagnostics::{Remarks, Rule};
use crate::kubeadm::patches::stock::{self, SET_ELEMENT_ORDER};
use crate::patch::strategic_diff::{Fields, MergeRules};
use crate::schema::Schema;

pub(super) struct StockKubeadm;

impl MergeRules for StockKubeadm {
    fn merge_key<'a>(&self, list: Schema<'a>) -> Option<&'a str> {
        stock::merge_key(list)
    }

    /// Anything but a container is stated whole, so that it is valid on a node where kubeadm does not generate it.
    fn restates(&self, element: Schema<'_>) -> bool {
        element.type_name() != Some("Container")
    }

    fn arrange(&self, existing: usize, listed: &[usize], count: usize) -> Vec<usize> {
        stock::arrange(existing, listed, count)
    }

    fn reorder(&self, name: &str, keys: Vec<Value>, _: &mut Remarks) -> Fields {
        Fields::from_iter([(format!("{SET_ELEMENT_ORDER}{name}"), keys.into())])
    }

    fn refuse_list(&self, key: &str, remarks: &mut Remarks) {
        let message = format!("kubeadm tells these elements apart by {key} alone, and they do not all have their own");
        remarks
            .error(Rule::NotExportable, message)
            .help(format!("give each its own {key}"))
            .help("or write this patch by hand");
    }
}
