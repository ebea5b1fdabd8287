//! A Patch config: its entries, loaded and applied in order.

use super::config::{MergeKeys, PatchConfig};
use super::embedded::{self, EmbeddedEntry};
use super::entry::{self, PatchEntry};
use crate::diagnostics::{Finding, Rule};
use crate::function::{DeclaredFields, Function, Kind, Load, Loader, Run, parse_pointer};
use crate::krm::Document;

pub(crate) const KIND: Kind = Kind {
    name: "Patch",
    load: Load::Function(load),
    #[cfg(test)]
    json_schema: || schemars::schema_for!(PatchConfig),
};

struct Patch {
    entries: Vec<Entry>,
}

enum Entry {
    Resources(PatchEntry),
    Embedded(EmbeddedEntry),
}

fn load(loader: &mut Loader<'_>) -> Option<Box<dyn Function>> {
    let config: PatchConfig = loader.parse()?;
    loader.read_schemas(config.schemas);
    loader.read_one_of(config.one_of);
    for (keys, written) in loader.with_places("mergeKeys", config.merge_keys.unwrap_or_default()) {
        let list = loader.report.ok(declared_list(keys, &written))?;
        loader.declarations.merge_keys.push(list);
    }

    let defaults = config.options.unwrap_or_default();
    let entries: Vec<_> = loader.with_places("patches", config.patches).into_iter().enumerate().collect();
    let entries = loader.each(&entries, |(index, (entry, written)), loader| {
        let options = entry.options.unwrap_or_default().or(defaults);
        loader.under(options.policy(), |loader| {
            if embedded::is_meant(entry) {
                EmbeddedEntry::load(entry, written, *index, options, loader).map(Entry::Embedded)
            } else {
                PatchEntry::load(entry, written, *index, options, loader).map(Entry::Resources)
            }
        })
    });
    Some(Box::new(Patch { entries }))
}

fn declared_list(MergeKeys { kind, path, keys }: MergeKeys, written: &Document) -> Result<DeclaredFields, Finding> {
    if keys.is_empty() {
        return Err(written
            .error(Rule::InvalidConfig, "keys is empty")
            .help("list the fields that identify an element"));
    }
    let path = parse_pointer(&path).map_err(|message| written.error(Rule::InvalidConfig, message))?;
    Ok(DeclaredFields { kind, path, fields: keys })
}

impl Patch {
    fn resource_entries(&self) -> impl Iterator<Item = &PatchEntry> {
        self.entries.iter().filter_map(|entry| if let Entry::Resources(entry) = entry { Some(entry) } else { None })
    }
}

impl Function for Patch {
    fn apply(&self, run: &mut Run<'_>) {
        let named = self.resource_entries().flat_map(|entry| entry.named_resources(run.resources)).collect();
        run.resources.load_ahead(named);
        let mut copied = entry::Copied::new();
        let mut texts = embedded::OpenTexts::default();
        for entry in &self.entries {
            match entry {
                Entry::Embedded(entry) => entry.apply(run, &mut texts, &mut copied),
                Entry::Resources(entry) => {
                    texts.close(run);
                    run.under(entry.options.policy(), |run| entry.apply(run, &mut copied));
                }
            }
        }
        texts.close(run);
    }
}
