//! Compares a stock build of the compiled files with the build that ran the configs.

use crate::diagnostics::{Finding, Rule};
use crate::kustomize::{Build, Comparison, Deployment, Difference, resources_in};
use crate::value::{FieldPath, changes};

/// Returns why the stock build does not give the `meant` resources, if it does not.
pub(super) fn mismatch(deployment: &Deployment, meant: &str, stock: &Build) -> Result<Option<Finding>, Finding> {
    let name = &deployment.name;
    let output = match &stock.output {
        Ok(output) => output,
        Err(failure) => {
            let message = format!("the build of {name} fails with the compiled files: {failure}");
            let help = "if it runs other plugins, add `-- --enable-alpha-plugins`";
            return Ok(Some(Finding::error(Rule::NotCompilable, message).help(help)));
        }
    };
    let Comparison::Different(differences) = Comparison::between(meant, output)? else { return Ok(None) };
    for difference in differences {
        let Some(path) = first_field(&difference)? else { continue };
        let message = format!("in the build of {name}, the compiled files give another {}", difference.name);
        let refusal = Finding::error(Rule::NotCompilable, message).field(path);
        return Ok(Some(refusal.help("change the entry, as kustomize's own patches cannot give its result")));
    }
    Ok(None)
}

/// Values are compared without kustomize's own annotations, since `buildMetadata` may list each transformer there.
fn first_field(Difference { before, after, .. }: &Difference) -> Result<Option<FieldPath>, Finding> {
    let value = |text: &String| {
        let resources = resources_in(text)?;
        resources.iter().next().map(|(_, resource)| resource.original_value()).transpose()
    };
    Ok(match (value(before)?, value(after)?) {
        (Some(before), Some(after)) => changes::between(&before, &after).into_iter().next().map(|change| change.path),
        _ => Some(FieldPath::default()),
    })
}
