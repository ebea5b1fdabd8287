//! kubeadm's patches: what they apply to, how stock kubeadm applies them, and how to write some that it can.

mod cautions;
mod command_line;
pub(crate) mod folder;
pub(crate) mod function;
mod intent;
mod losses;
mod meaning;
mod merge_rules;
pub(crate) mod names;
mod plan;
mod ports;
pub(crate) mod stock;
mod target;
#[cfg(test)]
mod tests;

pub(crate) use self::cautions::NodeMarks;
pub(crate) use self::meaning::Meaning;
pub(crate) use self::plan::{Plan, check_edit};
pub(crate) use self::ports::match_ports_by_number;
pub(crate) use self::target::{KUBELET_CONFIG_MAP_KEY, PatchTarget, RUNTIME_ENDPOINT};
