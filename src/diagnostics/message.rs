//! The words of a finding.

use std::fmt;

use super::{Help, OptionPlace};

/// What was found, and what to try. Only the label may name what is inside a Secret's value.
///
/// ```text
/// error: env.yaml:10: Deployment/dex: spec.envFrom: CONTEXT: TEXT [rule]
///    |
/// 10 |   envFrom:
///    |   ^^^^^^^ LABEL
///    |
///    = note: NOTE
///    = help: HELP
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Message {
    pub(crate) text: String,
    pub(crate) helps: Vec<Help>,
    /// Boxed, since few messages have any and many functions return one.
    extras: Option<Box<Extras>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Extras {
    /// The outermost comes first.
    contexts: Vec<String>,
    label: Option<String>,
    notes: Vec<String>,
}

impl Message {
    pub(crate) fn new(text: impl Into<String>, help: impl Into<Help>) -> Self {
        Self::from(text.into()).help(help)
    }

    /// Adds a remedy.
    pub(crate) fn help(mut self, help: impl Into<Help>) -> Self {
        self.helps.push(help.into());
        self
    }

    /// Adds several remedies.
    pub(crate) fn with_helps(self, helps: impl IntoIterator<Item = impl Into<Help>>) -> Self {
        helps.into_iter().fold(self, Self::help)
    }

    /// Says what was being done, before the text and any earlier context.
    pub(crate) fn context(mut self, context: impl Into<String>) -> Self {
        self.extras.get_or_insert_default().contexts.insert(0, context.into());
        self
    }

    /// Sets the words beside the marked place in the source line. They are withheld for a Secret's value.
    pub(crate) fn label(mut self, label: impl Into<String>) -> Self {
        self.extras.get_or_insert_default().label = Some(label.into());
        self
    }

    /// Adds a cause or a fact that is no remedy.
    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.extras.get_or_insert_default().notes.push(note.into());
        self
    }

    /// Applies one of the methods above to a message that is held by reference.
    pub(super) fn update(&mut self, change: impl FnOnce(Self) -> Self) {
        *self = change(std::mem::replace(self, String::new().into()));
    }

    pub(crate) fn remove_label(&mut self) {
        if let Some(extras) = &mut self.extras {
            extras.label = None;
        }
    }

    /// The contexts and the text, as a finding's first line has them.
    pub(crate) fn headline(&self) -> String {
        let contexts = self.extras.iter().flat_map(|extras| &extras.contexts);
        contexts.map(|context| format!("{context}: ")).collect::<String>() + &self.text
    }

    pub(crate) fn label_text(&self) -> Option<&str> {
        self.extras.as_ref()?.label.as_deref()
    }

    pub(crate) fn notes(&self) -> &[String] {
        self.extras.as_ref().map_or(&[], |extras| &extras.notes)
    }

    /// All but the remedies, for a format that draws no source line.
    pub(crate) fn statement(&self) -> String {
        let details = self.label_text().into_iter().chain(self.notes().iter().map(String::as_str));
        details.fold(self.headline(), |statement, detail| format!("{statement}; {detail}"))
    }

    /// The whole message as one line.
    pub(super) fn text_for(&self, place: OptionPlace) -> String {
        self.helps.iter().fold(self.statement(), |text, help| format!("{text}; {}", help.text_for(place)))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self { text, helps: Vec::new(), extras: None }
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text_for(OptionPlace::default()))
    }
}

impl std::error::Error for Message {}
