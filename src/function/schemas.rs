//! The schema of each kind that a run meets, put together when it is first needed.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;

use crate::diagnostics::Finding;
use crate::krm::{Document, Identity, Resources};
use crate::schema::{CustomSchema, Defined, KindSchema, Releases, is_builtin, kinds_in_group};
use crate::yaml::Dialect;

const CRD: &str = "CustomResourceDefinition";

/// What a config adds to the built-in schemas and the CRDs among the items.
#[derive(Clone, Default)]
pub(crate) struct Declarations {
    crds: Vec<Document>,
    openapi: Vec<OpenApiFile>,
    pub(crate) releases: Releases,
    pub(crate) merge_keys: Vec<DeclaredFields>,
    pub(crate) one_of: Vec<DeclaredFields>,
}

#[derive(Clone)]
struct OpenApiFile {
    definitions: Arc<Value>,
    /// Such a one lists every field. One that was written for kustomize has only those that it needs to merge.
    is_a_clusters: bool,
}

/// Some fields at one place in a kind.
#[derive(Clone)]
pub(crate) struct DeclaredFields {
    pub(crate) kind: String,
    pub(crate) path: Vec<String>,
    pub(crate) fields: Vec<String>,
}

impl Declarations {
    /// A config's schemas serve later configs, but its `mergeKeys` and `oneOf` are its own.
    pub(crate) fn for_later_configs(&self) -> Self {
        Self { merge_keys: Vec::new(), one_of: Vec::new(), ..self.clone() }
    }

    /// Puts the schemas of `newer` first, where they win.
    pub(crate) fn prefer(&mut self, newer: Self) {
        self.crds.splice(0..0, newer.crds);
        self.openapi.splice(0..0, newer.openapi);
    }

    /// Gives a schema the merge keys and groups that are declared for `kind` below `prefix`.
    pub(crate) fn with_merge_keys(&self, mut schema: KindSchema, kind: &str, prefix: &[String]) -> KindSchema {
        schema.set_config_address(kind, prefix);
        for list in self.merge_keys.iter().filter(|list| list.kind == kind) {
            if let Some(path) = list.path.strip_prefix(prefix) {
                schema.declared.declare_keys(path, &list.fields);
            }
        }
        for group in self.one_of.iter().filter(|group| group.kind == kind) {
            if let Some(path) = group.path.strip_prefix(prefix) {
                schema.declared.declare_one_of(path, &group.fields);
            }
        }
        schema
    }

    /// Takes the CRDs and OpenAPI documents of a file, and says whether it has any.
    pub(crate) fn add_file(&mut self, documents: Vec<Document>) -> Result<bool, Finding> {
        let known = self.crds.len() + self.openapi.len();
        for document in documents.into_iter().flat_map(Document::flatten) {
            if document.text(&["kind"]) == Some(CRD) {
                self.crds.push(document);
            } else if let Some(definitions) = document.get("definitions") {
                let definitions = Arc::new(definitions.unambiguous_value(Dialect::Kustomize)?);
                let is_a_clusters = document.text(&["info", "title"]) == Some("Kubernetes");
                self.openapi.push(OpenApiFile { definitions, is_a_clusters });
            }
        }
        Ok(self.crds.len() + self.openapi.len() > known)
    }
}

pub(crate) struct Schemas {
    declarations: Arc<Declarations>,
    by_kind: HashMap<(String, String), Arc<KindSchema>>,
}

impl Schemas {
    pub(crate) fn new(declarations: Arc<Declarations>) -> Self {
        Self { declarations, by_kind: HashMap::new() }
    }

    pub(crate) fn of(&mut self, identity: &Identity, resources: &Resources) -> Arc<KindSchema> {
        let declarations = &self.declarations;
        let schema = self.by_kind.entry((identity.api_version.clone(), identity.kind.clone())).or_insert_with(|| {
            let schema = declarations.schema_of(identity, resources);
            Arc::new(declarations.with_merge_keys(schema, &identity.kind, &[]))
        });
        Arc::clone(schema)
    }

    pub(crate) fn declarations(&self) -> &Arc<Declarations> {
        &self.declarations
    }
}

/// The CRDs of one kind. Only they are turned into values: a bundle of CRDs runs to megabytes.
struct Crds {
    named: Vec<Value>,
    among_items: Vec<Value>,
    /// The kinds of its group's other CRDs.
    siblings: Vec<String>,
}

impl Crds {
    fn of(identity: &Identity, declarations: &Declarations, resources: &Resources) -> Self {
        let mut siblings = Vec::new();
        let mut defines_it = |crd: &Document| {
            let is_in_group = crd.text(&["spec", "group"]) == Some(identity.group());
            let kind = crd.text(&["spec", "names", "kind"]).filter(|_| is_in_group);
            siblings.extend(kind.filter(|kind| *kind != identity.kind).map(str::to_owned));
            kind == Some(&identity.kind)
        };
        let named = declarations.crds.iter().filter(|crd| defines_it(crd)).filter_map(|crd| crd.value().ok()).collect();
        let items =
            resources.of_kind(CRD).into_iter().map(|id| &resources[id]).filter(|crd| defines_it(crd.document()));
        let among_items = items.filter_map(|crd| Some(crd.value().ok()?.into_owned())).collect();
        Self { named, among_items, siblings }
    }
}

impl Declarations {
    fn schema_of(&self, identity: &Identity, resources: &Resources) -> KindSchema {
        let (group, version, kind) = (identity.group(), identity.version(), identity.kind.as_str());
        let mut schema = KindSchema::in_releases(&identity.api_version, kind, self.releases);
        let by_cluster = || self.clusters().find_map(|cluster| Defined::by_cluster(cluster, group, version, kind));
        if is_builtin(group, kind) {
            schema.defined = by_cluster().unwrap_or_default();
            schema.custom = schema.defined.definition().map(|definition| definition.schema.clone());
            return schema;
        }

        let Crds { named, among_items, mut siblings } = Crds::of(identity, self, resources);
        let in_crds = |crds: &[Value]| crds.iter().find_map(|crd| CustomSchema::from_crd(crd, version));
        let in_openapi =
            || self.openapi.iter().find_map(|it| CustomSchema::from_definitions(&it.definitions, group, version, kind));
        schema.custom = in_crds(&named).or_else(in_openapi).or_else(|| in_crds(&among_items));

        // A CRD among the items is about to replace the one that the cluster has.
        let crds = named.get(..1).unwrap_or(&among_items);
        schema.defined = Defined::by_crds(crds, version).or_else(by_cluster).unwrap_or_else(|| {
            siblings.extend(self.clusters().flat_map(|cluster| kinds_in_group(cluster, group)).map(str::to_owned));
            Defined::Beside(siblings)
        });
        schema
    }

    fn clusters(&self) -> impl Iterator<Item = &Arc<Value>> {
        self.openapi.iter().filter(|file| file.is_a_clusters).map(|file| &file.definitions)
    }
}
