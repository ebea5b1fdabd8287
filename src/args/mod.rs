//! The Args kind: flags edited by name, in containers, in kubeadm's configs, and at any path.

mod config;
mod containers;
mod env_from;
mod flag_entries;
mod kubeadm_config_map;
mod location;
mod path;

use std::collections::HashSet;

use serde_json::{Map, Value};

use self::config::{ArgsConfig, EditSpec};
use self::env_from::EnvSources;
use self::kubeadm_config_map::ConfigMapTarget;
use self::location::FlagLocation;
use crate::diagnostics::{Policy, Remarks, Report, Rule};
use crate::flags::{FlagEdit, Placement, Program, edit_container, edit_variable};
use crate::function::{Expectation, Function, Kind, Load, Loader, NoMatch, Run};
use crate::krm::{Document, ResourceId, Target};
use crate::kubeadm;
use crate::patch::flag_intent;

pub(crate) const KIND: Kind = Kind {
    name: "Args",
    load: Load::Function(load),
    #[cfg(test)]
    json_schema: || schemars::schema_for!(ArgsConfig),
};

struct Args(Vec<TargetedEdit>);

struct TargetedEdit {
    written: Document,
    target: Target,
    config_maps: Option<ConfigMapTarget>,
    expectation: Expectation,
    policy: Policy,
    location: FlagLocation,
    edit: FlagEdit,
}

/// An entry that cannot be loaded is left out, so that the others can still report their own errors.
fn load(loader: &mut Loader<'_>) -> Option<Box<dyn Function>> {
    let config: ArgsConfig = loader.parse()?;
    let mut edits = Vec::new();
    for (spec, written) in loader.with_places("edits", config.edits) {
        let policy = Policy::skipping(spec.options.unwrap_or_default().skip);
        let edit = loader.under(policy, |loader| TargetedEdit::load(spec, written, loader));
        edits.extend(edit);
    }
    Some(Box::new(Args(edits)))
}

impl Function for Args {
    fn apply(&self, run: &mut Run<'_>) {
        for edit in &self.0 {
            run.under(edit.policy, |run| edit.apply(run));
        }
    }
}

impl TargetedEdit {
    fn load(entry: EditSpec, written: Document, loader: &mut Loader<'_>) -> Option<Self> {
        let target = loader.target(&written, entry.target.clone());
        let edit = read_edit(&entry, &written, loader.report)?;

        let mut remarks = Remarks::default();
        edit.validate(&mut remarks);
        if edit.entries().next().is_none() {
            remarks
                .error(Rule::InvalidConfig, "the edit names no flag")
                .help("add set, add, prepend, remove, addItems or removeItems");
        }
        let location = FlagLocation::of(&entry, &mut remarks);
        if !loader.accept(&written, remarks) {
            return None;
        }
        let options = entry.options.unwrap_or_default();
        Some(Self {
            written,
            target: target?,
            config_maps: ConfigMapTarget::of(&entry.target).filter(|_| entry.path.is_none()),
            expectation: Expectation::new(options.allow_no_target_match, options.expect_matches),
            policy: Policy::skipping(options.skip),
            location: location?,
            edit,
        })
    }

    /// Edits each match that has flags. Others, such as a Service of the same name, are an error only if none has any.
    fn apply(&self, run: &mut Run<'_>) {
        run.begin_entry(&self.written);
        let matched = self.select(run);
        let (mut with_flags, mut without): (Vec<_>, Vec<_>) =
            matched.into_iter().partition(|id| self.has_flags(*id, run));
        if let FlagLocation::Path(_) = self.location {
            // Resources of one kind may differ in their paths. One that lacks it is not passed over, but refused by its edit.
            let kind = |id: &ResourceId| &run.resources[*id].identity().kind;
            let kinds: HashSet<_> = with_flags.iter().map(kind).collect();
            with_flags.extend(without.extract_if(.., |id| kinds.is_empty() || kinds.contains(kind(id))));
        }
        let is_refused = with_flags.is_empty() && self.expectation.no_match == NoMatch::Refuse;
        for id in without {
            let mut remarks = Remarks::default();
            if is_refused {
                remarks.error(Rule::NoMatch, self.location.absence());
            } else {
                remarks.info(Rule::NoMatch, format!("{}, so it is left alone", self.location.absence().text));
            }
            run.tell(id, &self.written, remarks);
        }
        for id in with_flags {
            run.log_flag_intent(id, |intent| flag_intent::note_edit(&self.edit, intent));
            self.edit_resource(id, run);
        }
    }

    /// The ConfigMaps that hold a ClusterConfiguration are matches too, unless `expectMatches` leaves no room for them.
    fn select(&self, run: &mut Run<'_>) -> Vec<ResourceId> {
        let holders =
            self.config_maps.as_ref().map(|config_maps| config_maps.holders(run.resources)).unwrap_or_default();
        if !holders.is_empty() {
            let all = [run.resources.select(&self.target), holders].concat();
            if self.expectation.exactly.is_none_or(|expected| expected == all.len()) {
                return all;
            }
        }
        run.select(&self.target, self.expectation, &self.written)
    }

    fn has_flags(&self, id: ResourceId, run: &mut Run<'_>) -> bool {
        let schema = run.schema_of(id);
        match run.resources[id].value() {
            Ok(resource) => self.location.is_in(&resource, schema.root()),
            // The edit itself refuses a resource that cannot be read.
            Err(_) => true,
        }
    }

    fn edit_resource(&self, id: ResourceId, run: &mut Run<'_>) {
        match &self.location {
            FlagLocation::Container { name, variable } => {
                let sources = variable.as_ref().map(|_| EnvSources::beside(id, run.resources));
                run.edit(id, &self.written, |resource, schema, remarks| {
                    containers::edit(resource, schema, name.as_deref(), remarks, |container, remarks| {
                        match variable.as_ref().zip(sources.as_ref()) {
                            Some((variable, sources)) => self.edit_env(container, variable, sources, remarks),
                            None => edit_container(container, &self.edit, remarks),
                        }
                    });
                });
            }
            FlagLocation::Component(component) => self.edit_component(id, *component, run),
            FlagLocation::Path(path) => match run.resources[id].value().ok().and_then(|it| path.component_in(&it)) {
                Some(component) => self.edit_component(id, component, run),
                None => run.edit(id, &self.written, |resource, _, remarks| path.edit(resource, &self.edit, remarks)),
            },
        }
    }

    fn edit_env(&self, container: &mut Map<String, Value>, name: &str, sources: &EnvSources, remarks: &mut Remarks) {
        let count = |container: &Map<String, Value>| container.get("env").and_then(Value::as_array).map_or(0, Vec::len);
        let before = count(container);
        edit_variable(container, name, &self.edit, remarks);
        if count(container) > before {
            sources.refuse_hiding(container, name, remarks);
        }
    }

    fn edit_component(&self, id: ResourceId, component: Program, run: &mut Run<'_>) {
        let version = kubeadm::config::version_beside(id, run.resources);
        run.edit(id, &self.written, |resource, _, remarks| {
            kubeadm::config::edit_flags(resource, component, version.as_deref(), &self.edit, remarks);
        });
    }
}

/// Every list is read, so that all entries that are no flags are reported together.
fn read_edit(entry: &EditSpec, written: &Document, report: &mut Report) -> Option<FlagEdit> {
    let mut is_readable = true;
    let mut read = |key, entries: &Option<Vec<_>>| {
        let flags = flag_entries::read_all(entries.as_deref().unwrap_or_default(), written, key, report);
        is_readable &= flags.is_some();
        flags.unwrap_or_default()
    };
    let edit = FlagEdit {
        switches: read("switches", &entry.switches),
        keyed: read("keyed", &entry.keyed),
        remove: read("remove", &entry.remove),
        remove_items: read("removeItems", &entry.remove_items),
        set: read("set", &entry.set),
        prepend: read("prepend", &entry.prepend),
        add: read("add", &entry.add),
        add_items: read("addItems", &entry.add_items),
        placement: Placement::Last,
        before: entry.before.clone(),
        spelling: entry.spelling,
    };
    is_readable.then_some(edit)
}
