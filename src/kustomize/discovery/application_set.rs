//! The Applications that an ApplicationSet generates, as far as the repository decides them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use globset::GlobBuilder;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::value::scalar_text;

/// The values of a template's parameters, by names such as `path.basename`.
type Parameters = BTreeMap<String, String>;

/// `spec` is the ApplicationSet's, and `folders` are the repository's, from its root. A parameter that only the cluster
/// knows stays in the Application as `{{name}}`.
pub(super) fn applications(spec: &Value, folders: &[PathBuf]) -> Vec<Value> {
    let mut applications = Vec::new();
    for generator in spec["generators"].as_array().into_iter().flatten() {
        let mut template = spec["template"].clone();
        for (_, own) in generator.as_object().into_iter().flatten().filter(|(_, own)| own["template"].is_object()) {
            json_patch::merge(&mut template, &without_blanks(&own["template"]));
        }
        applications.extend(parameters(generator, folders).iter().map(|parameters| rendered(&template, parameters)));
    }
    if applications.is_empty() {
        applications.push(spec["template"].clone());
    }
    applications
}

/// A generator's template has to state some fields. Argo CD takes those that it leaves empty from the set's template.
fn without_blanks(template: &Value) -> Value {
    let Value::Object(fields) = template else { return template.clone() };
    let filled = fields.iter().filter(|(_, value)| !value.is_null() && *value != "");
    filled.map(|(key, value)| (key.clone(), without_blanks(value))).collect()
}

/// One set for each Application.
fn parameters(generator: &Value, folders: &[PathBuf]) -> Vec<Parameters> {
    let mut sets = generated(generator, folders);
    sets.retain(|parameters| may_select(&generator["selector"], parameters));
    sets
}

/// A parameter that is not known here rules nothing out, as the cluster may have it.
fn may_select(selector: &Value, parameters: &Parameters) -> bool {
    let mut labels = selector["matchLabels"].as_object().into_iter().flatten();
    let may_hold = |expression: &Value| {
        let Some(value) = expression["key"].as_str().and_then(|key| parameters.get(key)) else { return true };
        let is_listed = expression["values"].as_array().into_iter().flatten().any(|listed| listed == value);
        match expression["operator"].as_str() {
            Some("In") => is_listed,
            Some("NotIn") => !is_listed,
            operator => operator != Some("DoesNotExist"),
        }
    };
    labels.all(|(key, wanted)| parameters.get(key).is_none_or(|value| wanted == value))
        && selector["matchExpressions"].as_array().into_iter().flatten().all(may_hold)
}

/// Any other generator gives one empty set, and so does a list's `elementsYaml`.
fn generated(generator: &Value, folders: &[PathBuf]) -> Vec<Parameters> {
    if let Some(elements) = generator["list"]["elements"].as_array() {
        let unknown = generator["list"]["elementsYaml"].as_str().filter(|it| !it.is_empty()).map(|_| Parameters::new());
        return elements.iter().map(|element| flattened("", element)).chain(unknown).collect();
    }
    if let Some(directories) = generator["git"]["directories"].as_array() {
        let selected = selected_folders(directories, folders);
        return selected.into_iter().map(|folder| of_folder(folder, &generator["git"])).collect();
    }
    let Some([first, second]) = generator["matrix"]["generators"].as_array().map(Vec::as_slice) else {
        return vec![Parameters::new()];
    };
    let mut product = Vec::new();
    for outer in parameters(first, folders) {
        let inner = parameters(&rendered(second, &outer), folders);
        product.extend(inner.into_iter().map(|inner| inner.into_iter().chain(outer.clone()).collect()));
    }
    product
}

fn flattened(prefix: &str, value: &Value) -> Parameters {
    let Value::Object(fields) = value else {
        return scalar_text(value).map(|text| (prefix.to_owned(), text)).into_iter().collect();
    };
    let name = |key: &str| if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") };
    fields.iter().flat_map(|(key, value)| flattened(&name(key), value)).collect()
}

/// An exclusion wins, wherever it stands. Hidden folders are never selected.
fn selected_folders<'a>(directories: &[Value], folders: &'a [PathBuf]) -> Vec<&'a Path> {
    let globs = |are_exclusions: bool| -> Vec<_> {
        let rules = directories.iter().filter(|rule| (rule["exclude"] == true) == are_exclusions);
        let globs =
            rules.filter_map(|rule| GlobBuilder::new(rule["path"].as_str()?).literal_separator(true).build().ok());
        globs.map(|glob| glob.compile_matcher()).collect()
    };
    let (included, excluded) = (globs(false), globs(true));
    let is_hidden = |folder: &Path| folder.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_selected = |folder: &&Path| {
        let matches = |globs: &[globset::GlobMatcher]| globs.iter().any(|glob| glob.is_match(folder));
        matches(&included) && !matches(&excluded) && !is_hidden(folder) && !folder.as_os_str().is_empty()
    };
    folders.iter().map(PathBuf::as_path).filter(is_selected).collect()
}

fn of_folder(folder: &Path, git: &Value) -> Parameters {
    let prefix =
        git["pathParamPrefix"].as_str().filter(|it| !it.is_empty()).map(|it| format!("{it}.")).unwrap_or_default();
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let normalized = name.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "-");
    let whole = folder.to_string_lossy().into_owned();
    let named =
        [("", whole.clone()), (".path", whole), (".basename", name.into_owned()), (".basenameNormalized", normalized)];

    let mut parameters: Parameters =
        named.into_iter().map(|(key, value)| (format!("{prefix}path{key}"), value)).collect();
    for (index, segment) in folder.iter().enumerate() {
        parameters.insert(format!("{prefix}path[{index}]"), segment.to_string_lossy().into_owned());
    }
    parameters.extend(flattened("values", &rendered(&git["values"], &parameters)));
    parameters
}

/// Fills in `{{name}}`, and Go's `{{ .name }}` and `{{ index .path.segments 0 }}`.
fn rendered(template: &Value, parameters: &Parameters) -> Value {
    static PLACEHOLDER: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"\{\{\s*(?:index\s+\.(\S+)\.segments\s+(\d+)|\.?([^\s{}]+))\s*\}\}").ok());
    let fill = |found: &Captures<'_>| {
        let name =
            found.get(3).map_or_else(|| format!("{}[{}]", &found[1], &found[2]), |name| name.as_str().to_owned());
        parameters.get(&name).map_or_else(|| found[0].to_owned(), Clone::clone)
    };
    match (template, PLACEHOLDER.as_ref()) {
        (Value::String(text), Some(placeholder)) => placeholder.replace_all(text, fill).into_owned().into(),
        (Value::Array(list), _) => list.iter().map(|element| rendered(element, parameters)).collect(),
        (Value::Object(map), _) => map.iter().map(|(key, value)| (key.clone(), rendered(value, parameters))).collect(),
        _ => template.clone(),
    }
}
