//! The entries of `images`.

use crate::blame::writes::WrittenValue;
use crate::diagnostics::Location;
use crate::krm::Document;
use crate::kustomize::field;

/// The image after each entry that has a say in it, if the entries turn `old` into `new`.
pub(super) fn values(entries: &[Document], old: &str, new: &str) -> Option<Vec<WrittenValue>> {
    let mut image = Image::parse(old);
    let after = |entry| apply(entry, &mut image).map(|line| (image.text().into(), line));
    let values = entries.iter().filter_map(after).collect();
    (image == Image::parse(new)).then_some(values)
}

/// The image that an entry is for.
pub(in crate::blame) fn name_of(entry: &Document) -> Option<String> {
    match entry.text(&[]) {
        Some(text) => Some(text.split_once('=').map_or_else(|| Image::parse(text).name, |(name, _)| name.to_owned())),
        None => Some(field(entry, "name")?.text(&[])?.to_owned()),
    }
}

/// `registry:5000/name:tag@digest`. A part that it lacks is empty.
#[derive(Clone, PartialEq, Eq)]
struct Image {
    name: String,
    tag: String,
    digest: String,
}

impl Image {
    fn parse(text: &str) -> Self {
        let (rest, digest) = text.split_once('@').unwrap_or((text, ""));
        let (name, tag) = rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
        Self { name: name.to_owned(), tag: tag.to_owned(), digest: digest.to_owned() }
    }

    fn text(&self) -> String {
        let part = |mark: char, part: &str| if part.is_empty() { String::new() } else { format!("{mark}{part}") };
        format!("{}{}{}", self.name, part(':', &self.tag), part('@', &self.digest))
    }
}

/// Gives the line of the entry's part that changed the image or, if none did, that restated it.
fn apply(entry: &Document, image: &mut Image) -> Option<Location> {
    if !matches(&name_of(entry)?, &image.name) {
        return None;
    }
    if let Some(text) = entry.text(&[]) {
        apply_short_form(text, image);
        return Some(entry.location());
    }
    let part =
        |key| field(entry, key).and_then(|it| Some((it.text(&[]).filter(|text| !text.is_empty())?.to_owned(), it)));
    let (old, [name, tag, digest, suffix]) = (image.clone(), ["newName", "newTag", "digest", "tagSuffix"].map(part));
    let text = |part: &Option<(String, Document)>| part.as_ref().map(|(text, _)| text.clone());
    image.name = text(&name).unwrap_or(old.name.clone());
    if tag.is_some() || digest.is_some() {
        (image.tag, image.digest) = (text(&tag).unwrap_or_default(), text(&digest).unwrap_or_default());
    } else if let Some(suffix) = text(&suffix) {
        (image.tag, image.digest) = (old.tag.clone() + &suffix, String::new());
    }
    let parts =
        [(digest, image.digest != old.digest), (tag.or(suffix), image.tag != old.tag), (name, image.name != old.name)];
    let given = || parts.iter().filter_map(|(part, is_changed)| Some((&part.as_ref()?.1, *is_changed)));
    given().find(|(_, is_changed)| *is_changed).or_else(|| given().next()).map(|(written, _)| written.location())
}

/// Argo CD writes an entry as `name=newName:tag`, or as `name:tag`.
fn apply_short_form(text: &str, image: &mut Image) {
    let new = Image::parse(text.split_once('=').map_or(text, |(_, new)| new));
    if new.tag.is_empty() && new.digest.is_empty() {
        image.name = new.name;
    } else {
        *image = new;
    }
}

/// kustomize takes the entry's name for a regular expression.
fn matches(pattern: &str, name: &str) -> bool {
    let is_pattern = pattern.contains(['*', '+', '?', '(', '[', '|', '\\']);
    pattern == name || (is_pattern && regex::Regex::new(&format!("^(?:{pattern})$")).is_ok_and(|it| it.is_match(name)))
}
