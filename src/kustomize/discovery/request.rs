//! What a Flux or Argo CD object asks to have built, and the deployment that comes of it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use regex::{Captures, Regex};
use serde_json::Value;

use super::application_set::applications;
use super::files::ObjectKind;
use super::not_judged::{NotJudged, NotJudgedReason};
use super::origin::{ObjectOrigins, WrittenNode, standing_at};
use super::sources::{Source, SourceMatch};
use crate::diagnostics::{Lines, Location};
use crate::krm::{Document, Identity, Input};
use crate::kustomize::deployment::{Deployer, Tool};
use crate::kustomize::{AddedPatch, Deployment, Disk, holds_kustomization};

/// Settings of earlier versions of Flux's API.
const RETIRED_SETTINGS: [&str; 2] = ["patchesStrategicMerge", "patchesJson6902"];

/// An object as a build gave it or, if no build holds it, as its file has it.
#[derive(Clone)]
pub(super) struct FoundObject {
    pub(super) kind: ObjectKind,
    pub(super) value: Value,
    /// The real path of that build's folder, or of the file.
    pub(super) holder: PathBuf,
    pub(super) origins: Arc<ObjectOrigins>,
}

/// A Flux Kustomization, or one source of an Application.
pub(super) struct BuildRequest<'a> {
    pub(super) object: &'a FoundObject,
    tool: Tool,
    name: String,
    settings: Value,
    pub(super) source: Source,
    /// From the root of the source.
    pub(super) path: String,
}

impl FoundObject {
    /// Fills in the variables that the Flux Kustomization which holds this object states, where they decide what is built.
    pub(super) fn substitute(&mut self, variables: &Value) {
        for pointer in ["/metadata/name", "/spec/path", "/spec/components", "/spec/targetNamespace", "/spec/postBuild"]
        {
            if let Some(value) = self.value.pointer_mut(pointer) {
                substitute(value, variables);
            }
        }
    }

    /// `flux_sources` are all of Flux's sources and ArtifactGenerators. `folders` are the repository's, from its root.
    pub(super) fn requests(&self, flux_sources: &[&Value], folders: &[PathBuf]) -> Vec<BuildRequest<'_>> {
        match self.kind {
            ObjectKind::FluxKustomization => self.flux_request(flux_sources).into_iter().collect(),
            ObjectKind::Application => self.argo_requests(&self.value),
            ObjectKind::ApplicationSet => {
                let generated = applications(&self.value["spec"], folders);
                generated.iter().flat_map(|application| self.argo_requests(application)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn flux_request(&self, flux_sources: &[&Value]) -> Option<BuildRequest<'_>> {
        let (spec, identity) = (&self.value["spec"], Identity::of_value(&self.value));
        // Without either, it is a patch for a Kustomization.
        spec.get("sourceRef").or(spec.get("path"))?;
        let path = spec["path"].as_str().unwrap_or("./");
        let (source, path) = Source::of_reference(&spec["sourceRef"], &identity.namespace, path, flux_sources);
        Some(BuildRequest { object: self, tool: Tool::Flux, name: identity.name, settings: spec.clone(), source, path })
    }

    fn argo_requests(&self, application: &Value) -> Vec<BuildRequest<'_>> {
        let generated_name = application["metadata"]["name"].as_str().filter(|name| !name.contains("{{"));
        let name = generated_name.map_or_else(|| Identity::of_value(&self.value).name, str::to_owned);
        let spec = &application["spec"];
        let several = spec["sources"].as_array().filter(|sources| !sources.is_empty());
        let sources = several.map_or(std::slice::from_ref(&spec["source"]), Vec::as_slice);
        let request = |source: &Value| BuildRequest {
            object: self,
            tool: Tool::Argo,
            name: name.clone(),
            settings: source.clone(),
            source: Source::of_url(&source["repoURL"]),
            path: source["path"].as_str().unwrap_or_default().to_owned(),
        };
        // A source with neither only lends its files to another.
        sources.iter().filter(|source| source["path"].is_string() || source["chart"].is_string()).map(request).collect()
    }
}

/// `${name}` takes its variable's value. Flux's `${name:=default}` may have a value in the cluster, and the default counts.
fn substitute(value: &mut Value, variables: &Value) {
    static VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\$\{(\w+)(?::?[=-]([^}]*))?\}").ok());
    let fill = |found: &Captures<'_>| {
        let default = found.get(2).map(|default| default.as_str());
        variables[&found[1]].as_str().or(default).unwrap_or(&found[0]).to_owned()
    };
    match (value, VARIABLE.as_ref()) {
        (Value::String(text), Some(variable)) => *text = variable.replace_all(text, fill).into_owned(),
        (Value::Array(list), _) => list.iter_mut().for_each(|element| substitute(element, variables)),
        (Value::Object(map), _) => map.values_mut().for_each(|field| substitute(field, variables)),
        _ => {}
    }
}

impl BuildRequest<'_> {
    pub(super) fn is_for_root(&self) -> bool {
        self.path.trim_matches(['.', '/']).is_empty()
    }

    /// The real path of the folder, if the source's root is at `root`.
    pub(super) fn folder_from(&self, root: &Path, disk: &dyn Disk) -> Option<PathBuf> {
        let real = disk.real_path(&root.join(self.path.trim_start_matches('/')))?;
        (real.starts_with(root) && disk.is_folder(&real)).then_some(real)
    }

    /// `root` is the folder from which the path leads somewhere, if there is one.
    pub(super) fn deployment(
        &self,
        root: Option<&Path>,
        source_match: SourceMatch,
        disk: &dyn Disk,
    ) -> Result<Deployment, Box<NotJudged>> {
        let identity = Identity::of_value(&self.object.value);
        let mut trace = SettingTrace::new(self, &identity);
        let not_judged = |reason, folder: Option<PathBuf>| {
            let subject = format!("{}/{}", identity.kind, identity.name);
            let inputs = folder.into_iter().chain([trace.file.clone()]).collect();
            Box::new(NotJudged { location: trace.location.clone(), subject, reason, inputs })
        };
        let (root, folder) = self.folder_here(root, source_match, disk).map_err(|reason| not_judged(reason, None))?;
        let (settings, overrides) =
            self.with_overrides(&folder, disk).map_err(|reason| not_judged(reason, Some(folder.clone())))?;
        if let Some(reason) = self.obstacle(&settings, &folder, disk) {
            return Err(not_judged(reason, Some(folder)));
        }
        trace.overrides = overrides;
        let options = self.tool.options(&settings);
        let has_options = self.tool == Tool::Flux || holds_kustomization(&folder, disk);
        let deployer = Deployer {
            tool: self.tool,
            name: self.name.clone(),
            namespace: identity.namespace.clone(),
            root,
            override_files: trace.overrides.iter().map(|node| node.file.clone()).collect(),
            source_ignore: self.source.ignore.clone(),
            patches: if has_options { trace.patches(options) } else { Vec::new() },
            written_settings: trace.settings(self.tool, options),
            settings,
        };
        Ok(Deployment {
            name: self.name.clone(),
            folder,
            location: trace.location,
            deployer: Some(Arc::new(deployer)),
            holders: vec![self.object.holder.clone()],
            is_under_flux: self.tool == Tool::Flux,
        })
    }

    /// The settings with the overrides that Argo CD reads from the folder, and that its image updater writes. Also those
    /// overrides, of which the last wins.
    fn with_overrides(&self, folder: &Path, disk: &dyn Disk) -> Result<(Value, Vec<WrittenNode>), NotJudgedReason> {
        let (mut settings, mut overrides) = (self.settings.clone(), Vec::new());
        if self.tool == Tool::Flux {
            return Ok((settings, overrides));
        }
        for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", self.name)] {
            let Some(file) = disk.real_path(&folder.join(&name)) else { continue };
            let unreadable = || NotJudgedReason::UnreadableOverrides(name.clone());
            let parsed = disk
                .read(&file)
                .and_then(|read| Input::parse(&disk.shown(&file).to_string_lossy(), read.text, Lines::OWN));
            let input = parsed.map_err(|_| unreadable())?;
            let Some(document) = input.documents().next() else { continue };
            json_patch::merge(&mut settings, &document.value().ok().filter(Value::is_object).ok_or_else(unreadable)?);
            overrides.push(WrittenNode::in_file(&document, &file));
        }
        Ok((settings, overrides))
    }

    /// The real paths of the source's root and of the folder.
    fn folder_here(
        &self,
        root: Option<&Path>,
        source_match: SourceMatch,
        disk: &dyn Disk,
    ) -> Result<(PathBuf, PathBuf), NotJudgedReason> {
        if self.settings["chart"].is_string() {
            return Err(NotJudgedReason::HelmChart);
        }
        if source_match == SourceMatch::Other {
            return Err(NotJudgedReason::OtherSource(self.source.shown()));
        }
        if self.path.contains("{{") || self.path.contains("${") {
            return Err(NotJudgedReason::Template);
        }
        let found = root.and_then(|root| Some((root.to_owned(), self.folder_from(root, disk)?)));
        let (root, folder) = found.ok_or_else(|| NotJudgedReason::MissingPath(self.path.clone()))?;
        // Every repository has a root, so that path alone does not show that this one is meant.
        if self.is_for_root() && source_match != SourceMatch::Certain && !holds_kustomization(&folder, disk) {
            return Err(NotJudgedReason::OtherSource(self.source.shown()));
        }
        Ok((root, folder))
    }

    /// Why we cannot build the folder as the tool does.
    fn obstacle(&self, settings: &Value, folder: &Path, disk: &dyn Disk) -> Option<NotJudgedReason> {
        let has = |key: &&str| settings[key].as_array().is_some_and(|list| !list.is_empty());
        if self.tool == Tool::Flux {
            let has_variable = settings["components"].to_string().contains("${");
            let retired = RETIRED_SETTINGS.into_iter().find(has).map(NotJudgedReason::Setting);
            return retired.or(has_variable.then_some(NotJudgedReason::Template));
        }
        let is_generated = self.object.kind == ObjectKind::ApplicationSet;
        let is_chart = settings["kustomize"].is_null() && disk.is_file(&folder.join("Chart.yaml"));
        if settings["plugin"].is_object() {
            Some(NotJudgedReason::ArgoPlugin)
        } else if settings["helm"].is_object() || is_chart {
            Some(NotJudgedReason::HelmChart)
        } else if is_generated && !self.object.value["spec"]["templatePatch"].is_null() {
            Some(NotJudgedReason::Setting("templatePatch"))
        } else {
            (is_generated && has_placeholder(&settings["kustomize"])).then_some(NotJudgedReason::Template)
        }
    }
}

fn has_placeholder(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains("{{"),
        Value::Array(list) => list.iter().any(has_placeholder),
        Value::Object(map) => map.values().any(has_placeholder),
        _ => false,
    }
}

/// Finds where the settings of one request are written.
struct SettingTrace<'a> {
    origins: &'a ObjectOrigins,
    object: Option<&'a WrittenNode>,
    /// Argo CD's `.argocd-source` files, of which the last wins.
    overrides: Vec<WrittenNode>,
    /// The line of the `path`, else of the object.
    location: Location,
    /// The real path of that line's file.
    file: PathBuf,
}

impl<'a> SettingTrace<'a> {
    fn new(request: &'a BuildRequest<'_>, identity: &Identity) -> Self {
        let origins = &*request.object.origins;
        let object = origins.object(identity, &request.object.value["spec"]);
        let path = origins.find(object, "path", &request.settings["path"]);
        let place = path.as_ref().or(object).map(|node| (node.document.location(), node.file.clone()));
        let (location, file) = place.unwrap_or_else(|| origins.fallback.clone());
        Self { origins, object, overrides: Vec::new(), location, file }
    }

    fn find(&self, key: &str, value: &Value) -> Option<WrittenNode> {
        self.origins.find(self.overrides.iter().rev().chain(self.object), key, value)
    }

    fn patches(&self, options: &Value) -> Vec<AddedPatch> {
        let patch = |entry: &Value| match self.find("patches", entry) {
            Some(node) => Some(AddedPatch { written: node.document, file: node.file, is_editable: !node.is_inline }),
            None => {
                let written = standing_at(entry, &self.location)?;
                Some(AddedPatch { written, file: self.file.clone(), is_editable: false })
            }
        };
        options["patches"].as_array().into_iter().flatten().filter_map(patch).collect()
    }

    fn settings(&self, tool: Tool, options: &Value) -> Vec<(&'static str, Document)> {
        let mut written = Vec::new();
        for (goes_to, key) in tool.settings() {
            let values = options[key].as_array().map_or(std::slice::from_ref(&options[key]), Vec::as_slice);
            let found = values.iter().filter(|it| !it.is_null()).filter_map(|it| self.find(key, it));
            written.extend(found.map(|node| (*goes_to, node.document)));
        }
        written
    }
}
