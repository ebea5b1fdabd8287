//! Finding the ClusterConfiguration, in a file or among the resources.

use serde_json::Value;

use super::ClusterConfig;
use crate::diagnostics::{Finding, Remarks, Rule, Severity};
use crate::function::{Loader, Run};
use crate::krm::{Document, Resource, ResourceId};
use crate::kubeadm::config::documents::{config_map_field, is_cluster_configuration};
use crate::kubeadm::config::{embedded, repeated_key};

const CONFIG_MAP: &str = "kubeadm-config";

pub(super) struct ConfigFile {
    /// The ClusterConfiguration, or the ConfigMap that holds it.
    holder: Value,
    pub(super) config: ClusterConfig,
    /// All the documents of the file.
    pub(super) documents: Vec<Document>,
}

#[derive(Clone, Copy)]
pub(super) enum ConfigAge {
    Current,
    /// What kubeadm ignored in such a config no longer matters.
    Previous,
}

impl ConfigFile {
    /// `named_by` is the place in the config that has the file's path.
    pub(super) fn load(
        read: Result<Vec<Document>, Finding>,
        named_by: &Document,
        age: ConfigAge,
        loader: &mut Loader<'_>,
    ) -> Option<Self> {
        let documents: Vec<_> = loader.report.ok(read)?.into_iter().flat_map(Document::flatten).collect();
        let mut found = Vec::new();
        for document in &documents {
            let value = loader.report.ok(document.value())?;
            if holds_config(&value) {
                found.push((value, document));
            }
        }
        let count = found.len();
        let Ok([(holder, document)]) = <[_; 1]>::try_from(found) else {
            let path = named_by.text(&[]).unwrap_or("the file");
            let message = format!("{path} holds {count} ClusterConfigurations or kubeadm-config ConfigMaps");
            loader.report.add(named_by.error(Rule::InvalidInput, message).help("name a file with exactly one"));
            return None;
        };
        let mut remarks = Remarks::default();
        let config = read_config(&holder, &mut remarks);
        match age {
            ConfigAge::Current => loader.report.extend(refuse_repeated_key(document)),
            ConfigAge::Previous => remarks.0.retain(|remark| remark.severity == Severity::Error),
        }
        loader.accept(document, remarks);
        Some(Self { holder, config: config?, documents })
    }

    /// Whether the resource is this file's config, and an earlier config of the run has edited it.
    fn is_edited_as(&self, resource: &Resource) -> bool {
        resource.is_opened() && resource.original_value().is_ok_and(|old| old == self.holder)
    }
}

fn refuse_repeated_key(document: &Document) -> Option<Finding> {
    let repeat = document.node().refuse_duplicate_keys().err()?;
    let location = document.input().location(repeat.line);
    Some(Finding::new(Severity::WrongResult, Rule::RepeatedKey, repeated_key(repeat)).at(location))
}

fn holds_config(resource: &Value) -> bool {
    is_cluster_configuration(resource)
        || (config_map_field(resource).is_some() && resource["metadata"]["name"] == CONFIG_MAP)
}

fn read_config(holder: &Value, remarks: &mut Remarks) -> Option<ClusterConfig> {
    let Some(path) = config_map_field(holder) else { return ClusterConfig::read(holder.clone(), remarks) };
    let mut config = None;
    embedded::edit_only_document(&mut holder.clone(), &path, remarks, |document, remarks| {
        config = ClusterConfig::read(document.clone(), remarks);
    });
    config
}

/// The config cannot be used, and the report says why.
pub(super) struct Refused;

/// A config among the resources.
pub(super) struct ResourceConfig {
    pub(super) now: ClusterConfig,
    /// The config as it came in, if the run has edited it since.
    pub(super) unedited: Option<ClusterConfig>,
}

/// Finds the config among the resources. If `config` names a file, only a copy of it that the run has edited counts.
pub(super) fn among_resources(file: Option<&ConfigFile>, run: &mut Run<'_>) -> Result<Option<ResourceConfig>, Refused> {
    let mut first: Option<(ResourceId, ClusterConfig)> = None;
    for id in ["ClusterConfiguration", "ConfigMap"].map(|kind| run.resources.of_kind(kind)).concat() {
        let resource = &run.resources[id];
        let is_other_map = resource.identity().kind == "ConfigMap" && resource.identity().name != CONFIG_MAP;
        if is_other_map || file.is_some_and(|file| !file.is_edited_as(resource)) {
            continue;
        }
        let holder = run.report.ok(resource.value()).ok_or(Refused)?;
        if !holds_config(&holder) {
            continue;
        }
        let (written, mut remarks) = (resource.as_written(), Remarks::default());
        let config = read_config(&holder, &mut remarks);
        if let (Some((other, earlier)), Some(config)) = (&first, &config)
            && !config.agrees_with(earlier)
        {
            let other = run.resources[*other].as_written().location();
            let refusal = remarks.error(Rule::InvalidInput, format!("it disagrees with the config at {other}"));
            refusal.help("name the one to follow in `config`");
        }
        let config = config.filter(|_| !remarks.has_errors());
        // An edit has reported a repeated key already.
        let repeat =
            refuse_repeated_key(&written).filter(|_| !resource.is_opened() && !resource.skips(Rule::RepeatedKey));
        run.report.extend(repeat);
        run.tell(id, &written, remarks);
        first.get_or_insert((id, config.ok_or(Refused)?));
    }
    Ok(first.map(|(id, now)| {
        let original = Some(&run.resources[id]).filter(|it| it.is_opened()).and_then(|it| it.original_value().ok());
        ResourceConfig { now, unedited: original.and_then(|holder| read_config(&holder, &mut Remarks::default())) }
    }))
}
