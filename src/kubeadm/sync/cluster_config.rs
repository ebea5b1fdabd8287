//! What a ClusterConfiguration says about the static Pods, read as kubeadm reads it.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::diagnostics::{Message, Remarks, Rule, Severity, type_name};
use crate::flags::{Flag, Program};
use crate::kubeadm::config::documents::shape_of;
use crate::kubeadm::config::extra_args::ArgsShape;
use crate::kubeadm::config::{extra_args, given, lookup};
use crate::value::{FieldPath, Segment, is_misspelling};

pub(super) struct ClusterConfig {
    pub(super) document: Value,
    sections: [(Program, ComponentSettings); 4],
}

/// One component's `extraArgs`, `extraEnvs` and `extraVolumes`. Of several variables or volumes of one name, the last counts.
#[derive(PartialEq)]
pub(super) struct ComponentSettings {
    pub(super) flags: Vec<Flag>,
    pub(super) env: BTreeMap<String, Value>,
    pub(super) volumes: BTreeMap<String, HostMount>,
}

pub(super) static NO_SETTINGS: ComponentSettings =
    ComponentSettings { flags: Vec::new(), env: BTreeMap::new(), volumes: BTreeMap::new() };

/// An entry of `extraVolumes`.
#[derive(Clone, PartialEq)]
pub(super) struct HostMount {
    pub(super) host_path: String,
    pub(super) mount_path: String,
    pub(super) path_type: String,
    pub(super) read_only: bool,
}

impl ClusterConfig {
    /// Refuses what kubeadm would refuse or ignore.
    pub(super) fn read(document: Value, remarks: &mut Remarks) -> Option<Self> {
        let shape = shape_of(&document, remarks)?;
        if !document["etcd"]["local"].is_null() && !document["etcd"]["external"].is_null() {
            remarks
                .error(Rule::KubeadmConfig, "kubeadm refuses `local` beside `external`")
                .help("keep one of them")
                .at("etcd");
        }
        refuse_stray_keys(&document, remarks);
        let sections = Program::STATIC_PODS.map(|component| {
            let section = lookup(&document, component.section());
            let path = FieldPath::of_keys(component.section());
            (
                component,
                remarks.within_path(&path, |remarks| ComponentSettings::read(section, component, shape, remarks)),
            )
        });
        (!remarks.has_errors()).then_some(Self { document, sections })
    }

    /// Whether it has any flag, variable or volume for the component.
    pub(super) fn customises(&self, component: Program) -> bool {
        let ComponentSettings { flags, env, volumes } = self.section(component);
        !(flags.is_empty() && env.is_empty() && volumes.is_empty())
    }

    /// Whether both give the Pods the same flags, variables and volumes.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        self.sections == other.sections
    }

    pub(super) fn section(&self, component: Program) -> &ComponentSettings {
        self.sections.iter().find(|(owner, _)| *owner == component).map_or(&NO_SETTINGS, |(_, section)| section)
    }
}

impl ComponentSettings {
    pub(super) fn has_flag(&self, name: &str) -> bool {
        self.last_value(name).is_some()
    }

    pub(super) fn last_value(&self, name: &str) -> Option<&str> {
        self.flags.iter().rfind(|flag| flag.name == name)?.value.as_deref()
    }

    fn read(section: &Value, component: Program, shape: ArgsShape, remarks: &mut Remarks) -> Self {
        if !(section.is_object() || section.is_null()) {
            remarks.error(Rule::KubeadmConfig, format!("found {} where a map belongs", type_name(section)));
        }
        let flags = remarks.within_key("extraArgs", |remarks| read_flags(&section["extraArgs"], shape, remarks));
        let mut env = by_name(section, "extraEnvs", read_variable, remarks);
        if shape == ArgsShape::KubeadmMap && !std::mem::take(&mut env).is_empty() {
            remarks
                .wrong_result(Rule::KubeadmConfig, "kubeadm ignores extraEnvs before v1beta4")
                .help("take them out, run `kubeadm config migrate`, and put them back")
                .at("extraEnvs");
        }
        let mut volumes = by_name(section, "extraVolumes", read_volume, remarks);
        if component == Program::Etcd && !std::mem::take(&mut volumes).is_empty() {
            remarks
                .wrong_result(Rule::KubeadmConfig, "kubeadm ignores extraVolumes for etcd")
                .help("add the volume with a patch")
                .at("extraVolumes");
        }
        Self { flags, env, volumes }
    }
}

fn read_flags(extra_args: &Value, shape: ArgsShape, remarks: &mut Remarks) -> Vec<Flag> {
    for name in extra_args::not_strings(extra_args) {
        remarks
            .error(Rule::KubeadmConfig, format!("the value of {name} is no string, which kubeadm refuses"))
            .help("put it in quotes");
    }
    let flags = extra_args::read(extra_args, shape, remarks).unwrap_or_default();
    for flag in flags.iter().filter(|flag| !flag.has_plain_name()) {
        remarks
            .error(Rule::KubeadmConfig, format!("kubeadm would write the name as {:?}", flag.to_string()))
            .help("give it without dashes or a value");
    }
    flags
}

/// Refuses a key that was meant to reach the Pods, and that kubeadm ignores as it is misspelt or misplaced.
fn refuse_stray_keys(document: &Value, remarks: &mut Remarks) {
    const SECTIONS: [&str; 5] = ["apiServer", "controllerManager", "scheduler", "etcd", "networking"];
    const LISTS: [&str; 3] = ["extraArgs", "extraEnvs", "extraVolumes"];
    let sections = Program::STATIC_PODS.map(|component| (component.section(), &LISTS[..]));
    let outer: [(&[&str], &[&str]); 2] = [(&[], &SECTIONS), (&["etcd"], &["local"])];
    for (keys, known) in outer.into_iter().chain(sections) {
        let present = lookup(document, keys).as_object().into_iter().flat_map(|map| map.keys());
        for key in present.filter(|key| !known.contains(&key.as_str())) {
            let help = match known.iter().find(|name| is_misspelling(key, name)) {
                Some(name) => format!("did you mean {name}?"),
                None if !LISTS.contains(&key.as_str()) => continue,
                None if keys.is_empty() => {
                    "put it under apiServer, controllerManager, scheduler or etcd.local".to_owned()
                }
                None => "put it under etcd.local".to_owned(),
            };
            let refusal = remarks.wrong_result(Rule::KubeadmConfig, "kubeadm has no such field, and ignores it");
            refusal.help(help).path = FieldPath::of_keys(keys).join(Segment::key(key));
        }
    }
}

/// Reads a list whose entries kubeadm tells apart by name.
fn by_name<T: PartialEq>(
    section: &Value,
    key: &str,
    read: fn(&Value) -> Result<T, Message>,
    remarks: &mut Remarks,
) -> BTreeMap<String, T> {
    let mut found = BTreeMap::new();
    if !(section[key].is_array() || section[key].is_null()) {
        remarks.error(Rule::KubeadmConfig, format!("found {} where a list belongs", type_name(&section[key]))).at(key);
    }
    for (index, entry) in section[key].as_array().into_iter().flatten().enumerate() {
        let name = given(&entry["name"]).ok_or_else(|| Message::from("it needs a name"));
        match name.and_then(|name| Ok((name, read(entry)?))) {
            Ok((name, value)) => {
                if found.get(name).is_some_and(|earlier| *earlier != value) {
                    // As in Check, a variable that is given twice may be an override that is meant.
                    let severity = if key == "extraEnvs" { Severity::Warning } else { Severity::WrongResult };
                    let message = format!("kubeadm keeps only the last entry named {name}");
                    remarks.add(severity, Rule::KubeadmConfig, message).help("remove or rename the other").at(key);
                }
                found.insert(name.to_owned(), value);
            }
            Err(problem) => {
                let element = Segment::element(entry, &["name"], index);
                remarks.error(Rule::KubeadmConfig, problem).at(key).path.0.push(element);
            }
        }
    }
    found
}

fn read_variable(entry: &Value) -> Result<Value, Message> {
    let is_text = entry["value"].is_string() || entry["value"].is_null();
    is_text
        .then(|| entry.clone())
        .ok_or_else(|| Message::new("its value is no string, which kubeadm refuses", "put it in quotes"))
}

fn read_volume(entry: &Value) -> Result<HostMount, Message> {
    let text = |key| given(&entry[key]).map(str::to_owned);
    Ok(HostMount {
        host_path: text("hostPath").ok_or("it needs a hostPath, which is a path here and not a map")?,
        mount_path: text("mountPath").ok_or("it needs a mountPath")?,
        path_type: text("pathType").unwrap_or_default(),
        read_only: match &entry["readOnly"] {
            Value::Null => false,
            value => value.as_bool().ok_or("its readOnly must be true or false")?,
        },
    })
}
