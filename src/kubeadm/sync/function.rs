//! The KubeadmSync kind: the static Pods follow a ClusterConfiguration.

use schemars::JsonSchema;
use serde::Deserialize;

use super::config_file::{self, ConfigAge, ConfigFile};
use super::patch_files::StockPatches;
use super::{SyncSources, other_settings};
use crate::diagnostics::{Remarks, Rule};
use crate::flags::Program;
use crate::function::{Function, Kind, LastLine, Load, Loader, Run};
use crate::krm::{Document, ResourceId};
use crate::kubeadm::patches::PatchTarget;

pub(crate) const KIND: Kind = Kind {
    name: "KubeadmSync",
    load: Load::Function(load),
    #[cfg(test)]
    json_schema: || schemars::schema_for!(KubeadmSyncConfig),
};

/// Makes kubeadm's static Pods reflect the extraArgs, extraEnvs and extraVolumes of a ClusterConfiguration.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct KubeadmSyncConfig {
    /// A file with the ClusterConfiguration or the kubeadm-config ConfigMap. Without one, it is among the resources.
    config: Option<String>,
    /// A file with the config as it was. What it had and `config` lacks goes away, or back to kubeadm's default.
    previous: Option<String>,
    /// The folder of patches that kubeadm is given. Without it, the `patches.directory` in the `config` file counts.
    patches: Option<String>,
}

struct KubeadmSync {
    written: Document,
    config: Option<ConfigFile>,
    previous: Option<ConfigFile>,
    patches: Option<StockPatches>,
}

fn load(loader: &mut Loader<'_>) -> Option<Box<dyn Function>> {
    let paths: KubeadmSyncConfig = loader.parse()?;
    let (written, files) = (loader.document.clone(), loader.files);
    let place = |key| written.get(key).unwrap_or_else(|| written.clone());
    let config = paths.config.map(|path| {
        let named_by = place("config");
        ConfigFile::load(files.read(&path, &named_by, LastLine::End), &named_by, ConfigAge::Current, loader)
    });
    // The previous config may lie among the resources, where it must not be taken for the current one.
    let previous = paths.previous.map(|path| {
        let named_by = place("previous");
        ConfigFile::load(files.read_part(&path, &named_by, LastLine::End), &named_by, ConfigAge::Previous, loader)
    });
    if matches!(config, Some(None)) || matches!(previous, Some(None)) {
        return None;
    }
    let (config, previous) = (config.flatten(), previous.flatten());
    let patches = match paths.patches {
        Some(directory) => Some(StockPatches::load(&directory, &place("patches"), loader)),
        None => config.as_ref().and_then(|file| StockPatches::named_in(&file.documents, loader)),
    };
    Some(Box::new(KubeadmSync { written, config, previous, patches }))
}

impl Function for KubeadmSync {
    fn apply(&self, run: &mut Run<'_>) {
        let Ok(among_resources) = config_file::among_resources(self.config.as_ref(), run) else { return };
        let Some(config) =
            among_resources.as_ref().map(|found| &found.now).or(self.config.as_ref().map(|file| &file.config))
        else {
            let message = "no ClusterConfiguration and no kubeadm-config ConfigMap is among the resources";
            let refusal = self.written.error(Rule::InvalidInput, message);
            return run.report.add(refusal.help("add one").help("or name its file in `config`"));
        };
        let unedited = among_resources.as_ref().and_then(|found| found.unedited.as_ref());
        let previous = self.previous.as_ref().map(|file| &file.config).or(unedited);
        let pods = static_pods(run);
        let mut remarks = Remarks::default();
        if pods.is_empty() {
            remarks
                .error(Rule::InvalidInput, "none of kubeadm's static Pods is among the resources")
                .help("add the manifests of kube-apiserver, kube-controller-manager, kube-scheduler or etcd");
        }
        if let Some(previous) = previous {
            let programs: Vec<Program> = pods.iter().map(|(_, program)| *program).collect();
            other_settings::check_changes(config, previous, &programs, &mut remarks);
        }
        for component in Program::STATIC_PODS.into_iter().filter(|component| config.customises(*component)) {
            if pods.iter().all(|(_, other)| *other != component) {
                remarks.info(Rule::NoMatch, format!("the Pod {} is not among the resources", component.name()));
            }
        }
        run.report.extend(remarks.0.into_iter().map(|remark| self.written.locate(remark)));
        for (id, component) in pods {
            let patches = self.patches.as_ref().map(|patches| patches.of(PatchTarget::Program(component)));
            let sources = SyncSources { config, previous, is_previous_complete: self.previous.is_some(), patches };
            run.edit(id, &self.written, |pod, _, remarks| super::sync(pod, component, sources, remarks));
        }
    }
}

fn static_pods(run: &mut Run<'_>) -> Vec<(ResourceId, Program)> {
    let pods = run.resources.of_kind("Pod").into_iter();
    pods.filter_map(|id| Some((id, Program::of_pod(&*run.report.ok(run.resources[id].value())?)?))).collect()
}
