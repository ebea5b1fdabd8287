//! The deployment, the resources and the field that the arguments of `blame` name.

use std::path::Path;

use crate::blame::{Blame, BlamedResource, Field};
use crate::diagnostics::{Finding, Rule, listed};
use crate::kustomize::{Deployment, Session};
use crate::value::Segment;

/// The folder as it is deployed, with a remark if several deployments have it and so none is taken.
pub(super) fn deployment(
    session: &Session<'_>,
    folder: &Path,
    name: Option<&str>,
) -> Result<(Deployment, Option<String>), Finding> {
    let found = session.deployments_of(folder)?;
    let mut candidates = found.deployed;
    let (all, count) = (listed(candidates.iter().map(|deployment| &deployment.name)), candidates.len());

    if let Some(name) = name {
        let is_exact = candidates.iter().any(|deployment| deployment.name == name);
        candidates.retain(|it| it.name == name || (!is_exact && it.object_name() == Some(name)));
        if candidates.len() != 1 {
            let how_many = if candidates.is_empty() { "no" } else { "more than one" };
            let error =
                Finding::error(Rule::Usage, format!("{} has {how_many} deployment named {name}", folder.display()));
            return Err(error.help(if count == 0 {
                "leave out --deployment".to_owned()
            } else {
                format!("name one of: {all}")
            }));
        }
    }
    if candidates.len() == 1 {
        return Ok((candidates.remove(0), None));
    }
    let remark = format!("It is built plainly, as {count} deployments have it. --deployment picks one of: {all}");
    match found.plain {
        Ok(plain) => Ok((plain, (count > 1).then_some(remark))),
        Err(error) if count > 1 => Err(error.without_helps().help(format!("pass --deployment with one of: {all}"))),
        Err(error) => Err(error),
    }
}

/// `name` is `KIND/NAME`, and may go on with ` in NAMESPACE` as in a finding. It also finds a resource that was deleted.
pub(super) fn resources<'a>(blame: &'a Blame, name: Option<&str>) -> Result<Vec<&'a BlamedResource>, Finding> {
    let (deleted, built): (Vec<_>, Vec<_>) = blame.resources.iter().partition(|resource| resource.is_deleted());
    let Some(name) = name else { return Ok(built) };
    let short_name = |resource: &BlamedResource| format!("{}/{}", resource.identity.kind, resource.identity.name);
    let is_named = |resource: &&BlamedResource| {
        short_name(resource).eq_ignore_ascii_case(name) || resource.identity.to_string().eq_ignore_ascii_case(name)
    };
    let named = [&built, &deleted].map(|among| among.iter().copied().filter(is_named).collect::<Vec<_>>());
    named.into_iter().find(|found| !found.is_empty()).ok_or_else(|| {
        let error = Finding::error(Rule::NoMatch, format!("the build has no {name}"));
        with_nearest(error, name, built.iter().map(|resource| short_name(resource)).collect())
    })
}

/// The field in each of the resources that has or had it. Without a name, each whole resource.
pub(super) fn fields<'a>(
    resources: &[&'a BlamedResource],
    name: Option<&str>,
) -> Result<Vec<(&'a BlamedResource, Field<'a>)>, Finding> {
    let (mut found, mut first_miss) = (Vec::new(), None);
    for &resource in resources {
        match resource.field_named(name.unwrap_or_default()) {
            Ok(field) => found.push((resource, field)),
            Err((holder, rest)) => first_miss = first_miss.or(Some((resource, holder, rest))),
        }
    }
    let Some((resource, holder, rest)) = first_miss.filter(|_| found.is_empty()) else { return Ok(found) };
    let children = holder.children().into_iter().chain(holder.lost_children());
    let names = children.map(|child| child.path.to_string()).collect();
    let step = rest.trim_start_matches('.').split('.').next().unwrap_or_default();
    let wanted = if step.starts_with('[') {
        format!("{}{step}", holder.path)
    } else {
        holder.path.join(Segment::key(step)).to_string()
    };
    let error = Finding::error(Rule::MissingPath, format!("it never had {}", name.unwrap_or_default()));
    Err(with_nearest(error.about(&resource.identity), &wanted, names))
}

fn with_nearest(error: Finding, wanted: &str, mut names: Vec<String>) -> Finding {
    const MOST_NAMES: usize = 3;
    let wanted = wanted.to_lowercase();
    // A name often differs by a prefix, a suffix or a hash, which is many letters.
    let name = wanted.rsplit('/').next().unwrap_or_default();
    names.sort_by_cached_key(|it| (!it.contains(name), strsim::damerau_levenshtein(&wanted, &it.to_lowercase())));
    names.dedup();
    names.truncate(MOST_NAMES);
    if names.is_empty() { error } else { error.help(format!("the nearest: {}", names.join(", "))) }
}
