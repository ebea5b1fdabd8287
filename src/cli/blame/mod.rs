//! `krm-patch blame`.

mod choice;
mod text;

use std::collections::HashSet;
use std::io;

use anyhow::Result;
use serde_json::{Value, json};

use super::arguments::{self, BlameFormat, LoadRestrictor};
use super::machine::Machine;
use super::{formats, margin, terminal};
use crate::blame::{Blame, BlamedResource, Field};
use crate::diagnostics::{Escaped, Location, counted};
use crate::krm::secrets::WITHHELD;

pub(super) fn blame(arguments: &arguments::Blame, restrictor: LoadRestrictor) -> Result<()> {
    let machine = Machine::new(&arguments.build_flags, restrictor)?;
    let session = machine.session();
    let (deployment, remark) = choice::deployment(&session, &arguments.folder, arguments.deployment.as_deref())?;
    session.progress.show("Tracing the build", 0, 1);
    let blame = Blame::of(&session, &deployment);
    session.progress.clear();
    let blame = blame?;

    let resources = choice::resources(&blame, arguments.resource.as_deref())?;
    let chosen = choice::fields(&resources, arguments.field.as_deref())?;
    let shows_history = arguments.field.is_some() || resources.iter().any(|resource| resource.is_deleted());
    let mut leaves = Vec::new();
    for (resource, field) in chosen {
        let own = if shows_history { field.leaves_ever() } else { field.leaves() };
        leaves.extend(own.into_iter().map(|leaf| (resource, leaf)));
    }
    if let Some(remark) = remark {
        terminal::print_message(&format!("{}\n", Escaped(&remark)));
    }

    if let BlameFormat::Json = arguments.format {
        let is_listed =
            |leaf: &Field<'_>| leaves.len() == 1 || leaf.value.is_none_or(|it| !it.is_object() && !it.is_array());
        let fields = leaves.iter().filter(|(_, leaf)| is_listed(leaf)).map(|(resource, leaf)| to_json(resource, leaf));
        return terminal::print(&formats::printed(&json!({"fields": fields.collect::<Value>()})));
    }
    let rows = if shows_history {
        text::histories(&leaves)
    } else {
        text::resources(summary(&deployment.name, resources.len(), &leaves), &resources)
    };
    terminal::print(&margin::draw(&rows, terminal::is_coloured(&io::stdout())))
}

fn summary(deployment: &str, resources: usize, leaves: &[(&BlamedResource, Field<'_>)]) -> String {
    let lines: Vec<Location> = leaves.iter().filter_map(|(_, leaf)| leaf.location()).collect();
    let files: HashSet<_> = lines.iter().map(|line| &line.file).collect();
    let unknown = match leaves.len() - lines.len() {
        0 => String::new(),
        count => format!(", {count} from no known line"),
    };
    let (fields, files) = (counted(leaves.len(), "field"), counted(files.len(), "file"));
    format!("{deployment}: {fields} in {}, from {files}{unknown}.", counted(resources, "resource"))
}

fn to_json(resource: &BlamedResource, field: &Field<'_>) -> Value {
    let entry = |value: Option<&Value>, location: Option<&Location>| {
        json!({
            "value": value.map(|value| if field.is_withheld() { WITHHELD.into() } else { value.clone() }),
            "file": location.map(|location| &*location.file),
            "line": location.and_then(|location| location.line),
        })
    };
    let mut object = json!({"resource": resource.identity.to_string(), "field": field.path.to_string()});
    for (key, value) in entry(field.value, field.location().as_ref()).as_object().into_iter().flatten() {
        object[key] = value.clone();
    }
    object["history"] = field.history().iter().map(|it| entry(it.value.as_ref(), it.location.as_ref())).collect();
    object
}
