//! Tells what a file that gets committed may quote from a build: only what its readers can already read in the repository.
//!
//! A build may hold a part of a Secret, text that a plugin decrypted,
//! or text from a file that git ignores. Such text is traced word by word, so that a part of a value is found too.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::plugins::runs_other_plugins;
use super::{Disk, Graph, Kustomization, named_paths};
use crate::diagnostics::Lines;
use crate::function::LoggedEdit;
use crate::krm::{Document, Identity, Input, Resource, Resources, secrets};
use crate::value::{FieldPath, Segment, base64, scalar_text};
use crate::yaml::Node;

/// A shorter word of a Secret, such as a port or `yes`, is found in other texts by chance.
const SHORTEST_TRACED: usize = 4;

const SECRET_GENERATORS: &str = "secretGenerator";

/// What the readers of the repository know of one deployment.
pub(crate) struct PublicText {
    /// The words of its committed files, outside Secrets.
    words: HashSet<String>,
    /// The words of the Secrets in its files.
    secret_words: HashSet<String>,
    /// Whether its resources may hold text from a plugin or an ignored file. Then a word must be known to be public.
    has_private_input: bool,
}

impl PublicText {
    /// `ignored` has those of the [`files_read`] that git ignores.
    pub(crate) fn of(graph: &Graph, ignored: &HashSet<PathBuf>, disk: &dyn Disk) -> Self {
        let (private, files): (Vec<_>, Vec<_>) =
            files_read(graph, disk).into_iter().partition(|it| ignored.contains(it));
        let has_private_input = !private.is_empty() || runs_other_plugins(graph, disk);
        let words = ["true", "false"].map(str::to_owned).into();
        let mut known = Self { words, secret_words: HashSet::new(), has_private_input };
        let secret_files: Vec<PathBuf> = graph.all().flat_map(|layer| secret_files(layer, disk)).collect();
        for path in &files {
            let Ok(file) = disk.read(path) else { continue };
            if secret_files.contains(path) {
                known.secret_words.extend(words_in(&file.text).map(str::to_owned));
            } else {
                known.add_file(file.text);
            }
        }
        known
    }

    fn add_file(&mut self, text: String) {
        let input = Input::parse("", text.clone(), Lines::OWN).ok();
        let mut has_secrets = false;
        for document in input.iter().flat_map(Input::documents).flat_map(Document::flatten) {
            let mut value = document.value().unwrap_or_default();
            let generators = value.as_object_mut().and_then(|fields| fields.shift_remove(SECRET_GENERATORS));
            let literals = generators.iter().filter_map(Value::as_array).flatten().map(|it| &it["literals"]);
            let mut hidden: Vec<_> = literals.flat_map(texts_in).collect();
            if secrets::is_secret(&Identity::of_document(&document)) {
                hidden = with_decoded(hidden_in(&value));
                value = value["metadata"]["name"].take();
            }
            has_secrets |= !hidden.is_empty();
            self.secret_words.extend(hidden.iter().flat_map(|text| words_in(text)).map(str::to_owned));
            self.words.extend(texts_in(&value).iter().flat_map(|text| words_in(text)).map(str::to_owned));
        }
        if !has_secrets {
            self.words.extend(words_in(&text).map(str::to_owned));
        }
    }

    /// Whether a text has a word that is not public. `secret_words` are those of the Secrets in the build.
    pub(crate) fn withholds(&self, text: &str, secret_words: &HashSet<String>) -> bool {
        words_in(text).any(|word| {
            let is_secret =
                word.len() >= SHORTEST_TRACED && (secret_words.contains(word) || self.secret_words.contains(word));
            (is_secret || self.has_private_input) && !self.words.contains(word)
        })
    }

    /// As `withholds`, for the values of a patch that makes an edit of `resource`.
    pub(crate) fn would_leak(
        &self,
        values: &[Value],
        edit: &LoggedEdit,
        resource: &Resource,
        secret_words: &HashSet<String>,
    ) -> bool {
        let mut texts = values.iter().flat_map(texts_in);
        if !secrets::was_ever_secret(resource) {
            return texts.any(|text| self.withholds(&text, secret_words));
        }
        // The author of a patch for a Secret has committed its values.
        let mut written = texts_in(&edit.by.value().unwrap_or_default());
        spellings_in(edit.by.node(), &mut written);
        let own: Vec<_> = [edit.before()].into_iter().chain(edit.after()).flat_map(hidden_in).collect();
        texts.any(|text| !written.contains(&text) && (own.contains(&text) || self.withholds(&text, secret_words)))
    }
}

/// The real paths of the files that a build may read.
pub(crate) fn files_read(graph: &Graph, disk: &dyn Disk) -> BTreeSet<PathBuf> {
    let named = |layer: &Kustomization| {
        let paths = named_paths(layer, graph, disk).into_iter().map(|path| layer.folder.join(path));
        paths.chain([layer.absolute_file()]).collect::<Vec<_>>()
    };
    graph.all().flat_map(named).filter(|path| disk.is_file(path)).filter_map(|path| disk.real_path(&path)).collect()
}

/// The real paths of the files that a layer's Secrets are generated from.
fn secret_files(layer: &Kustomization, disk: &dyn Disk) -> Vec<PathBuf> {
    let generators = layer.list(SECRET_GENERATORS).unwrap_or_default();
    let texts = generators.iter().flat_map(|generator| texts_in(&generator.value().unwrap_or_default()));
    let real = |text: String| disk.real_path(&layer.folder.join(Path::new(text.rsplit('=').next()?)));
    texts.filter_map(real).collect()
}

/// The words of all the Secrets' values, as they are stored and decoded.
pub(crate) fn secret_words_among(resources: &Resources) -> HashSet<String> {
    let all = resources.iter().filter(|(_, resource)| secrets::was_ever_secret(resource));
    let values = all.flat_map(|(_, secret)| hidden_in(&secret.value().unwrap_or_default())).collect();
    with_decoded(values).iter().flat_map(|value| words_in(value)).map(str::to_owned).collect()
}

fn with_decoded(mut values: Vec<String>) -> Vec<String> {
    let decode = |value: &String| String::from_utf8(base64::decode(value)?).ok();
    values.extend(values.iter().filter_map(decode).collect::<Vec<_>>());
    values
}

fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn hidden_in(secret: &Value) -> Vec<String> {
    let mut hidden = Vec::new();
    let mut places = vec![(FieldPath::default(), secret)];
    while let Some((path, value)) = places.pop() {
        match value {
            _ if secrets::is_public(&path) => {}
            Value::Object(fields) => places.extend(fields.iter().map(|(key, it)| (path.join(Segment::key(key)), it))),
            _ => hidden.extend(texts_in(value)),
        }
    }
    hidden
}

fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) => fields.values().flat_map(texts_in).collect(),
        Value::Array(elements) => elements.iter().flat_map(texts_in).collect(),
        _ => scalar_text(value).into_iter().collect(),
    }
}

/// In a string field, a plain `0123` stays as it is spelled.
fn spellings_in(node: Node<'_>, spellings: &mut Vec<String>) {
    spellings.extend(node.scalar().map(str::to_owned));
    for child in node.elements().chain(node.entries().map(|(_, value)| value)) {
        spellings_in(child, spellings);
    }
}

#[cfg(test)]
mod tests {
    use crate::diagnostics::Lines;
    use crate::krm::{Input, Resources};

    #[test]
    fn a_value_is_traced_through_base64_that_is_wrapped() {
        let secret =
            "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata:\n  key: |\n    d2FscnVzLXVt\n    YnJlbGxh\n";
        let resources = Resources::of_streams([Input::parse("", secret.to_owned(), Lines::OWN).unwrap()]);
        assert!(super::secret_words_among(&resources).contains("umbrella"));
    }
}
