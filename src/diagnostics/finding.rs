//! One thing that a run has to say, with all that is known of where it applies.

use std::fmt::{self, Write};
use std::ops::Deref;

use serde::Serialize;

use super::{Help, Location, Message, OptionPlace, Remark, Rule, Severity, SourceLine};
use crate::value::FieldPath;

/// Boxed, since it is the error of most functions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Finding(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Details {
    pub(crate) rule: Rule,
    pub(crate) severity: Severity,
    pub(crate) message: Message,
    /// The place in a config or a patch that is at fault or, failing that, in the resource.
    pub(crate) location: Option<Location>,
    pub(crate) resource: Option<ResourceRef>,
    pub(crate) path: FieldPath,
    /// Whether it is an error only because the run is strict.
    pub(crate) is_by_strictness: bool,
    /// Whether it is an error about the result, which `skip` would have waived.
    pub(crate) is_waivable: bool,
    /// Where its reader writes options. The report fills it in, if nothing else has.
    option_place: Option<OptionPlace>,
}

/// A part that the resource lacks is empty.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ResourceRef {
    pub(crate) api_version: String,
    pub(crate) kind: String,
    pub(crate) name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) namespace: String,
    #[serde(skip)]
    pub(crate) file: Option<PackageFile>,
    /// Whether it is a Secret, or was one before its kind was changed.
    #[serde(skip)]
    pub(crate) is_secret: bool,
}

/// Where kpt read a resource from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct PackageFile {
    pub(crate) path: String,
    pub(crate) index: usize,
}

impl Deref for Finding {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl Finding {
    pub(crate) fn new(severity: Severity, rule: Rule, message: impl Into<Message>) -> Self {
        let (message, path) = (message.into(), FieldPath::default());
        Self(Box::new(Details {
            rule,
            severity,
            message,
            location: None,
            resource: None,
            path,
            is_by_strictness: false,
            is_waivable: false,
            option_place: None,
        }))
    }

    pub(crate) fn error(rule: Rule, message: impl Into<Message>) -> Self {
        Self::new(Severity::Error, rule, message)
    }

    /// Adds a remedy.
    pub(crate) fn help(mut self, help: impl Into<Help>) -> Self {
        self.0.message.helps.push(help.into());
        self
    }

    /// Drops the remedies, for a reader who cannot use them.
    pub(crate) fn without_helps(mut self) -> Self {
        self.0.message.helps.clear();
        self
    }

    /// See [`Message::context`].
    pub(crate) fn context(mut self, context: impl Into<String>) -> Self {
        self.0.message.update(|message| message.context(context));
        self
    }

    /// See [`Message::note`].
    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.message.update(|message| message.note(note));
        self
    }

    /// Says where the reader writes options, unless that is known already.
    pub(crate) fn with_options_in(mut self, place: OptionPlace) -> Self {
        self.0.option_place.get_or_insert(place);
        self
    }

    pub(crate) fn at(mut self, location: Location) -> Self {
        self.0.location = Some(location);
        self
    }

    /// Keeps any location that it has. An error about a file as a whole has none, and is the fault of the line that names it.
    pub(crate) fn or_at(self, location: Location) -> Self {
        if self.location.is_some() { self } else { self.at(location) }
    }

    pub(crate) fn field(mut self, path: FieldPath) -> Self {
        self.0.path = path;
        self
    }

    pub(crate) fn about(mut self, resource: impl Into<ResourceRef>) -> Self {
        self.0.resource = Some(resource.into());
        self
    }

    /// For an error that stops only a part of a command's work.
    pub(crate) fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    /// A wrong result that nobody has skipped is an error like any other.
    pub(super) fn unwaived(mut self) -> Self {
        if self.severity == Severity::WrongResult {
            self.0.severity = Severity::Error;
            self.0.is_waivable = true;
        }
        self
    }

    pub(super) fn failed_by_strictness(mut self) -> Self {
        self.0.severity = Severity::Error;
        self.0.is_by_strictness = true;
        self
    }

    /// Each remedy, in the form that works where the reader is.
    pub(crate) fn helps(&self) -> impl Iterator<Item = String> {
        self.message.helps.iter().map(|help| help.text_for(self.option_place.unwrap_or_default()))
    }

    /// The line that the location points to, unless it may hold something of a Secret.
    pub(crate) fn source_line(&self) -> Option<SourceLine<'_>> {
        let location = self.location.as_ref()?;
        let reaches_public_resource = match &self.resource {
            Some(resource) if resource.is_secret => return None,
            // What lacks these may be any file, such as one that a secretGenerator reads.
            Some(resource) => !resource.kind.is_empty() && !resource.api_version.is_empty(),
            None => false,
        };
        location.source_line().filter(|_| location.is_public(reaches_public_resource))
    }

    /// The first line of the drawn form, after its severity. It has no remedies.
    pub(crate) fn headline(&self) -> String {
        self.location_prefix() + &self.with_subject(&self.with_rule(&self.message.headline()))
    }

    /// The whole message and the rule, for a format that has the location, the resource and the field apart.
    pub(crate) fn verdict(&self) -> String {
        self.with_rule(&self.message.text_for(self.option_place.unwrap_or_default()))
    }

    /// The one-line form without its location, for a format that has that apart.
    pub(crate) fn sentence(&self) -> String {
        self.with_subject(&self.verdict())
    }

    fn with_rule(&self, text: &str) -> String {
        let cause = if self.is_by_strictness { " (an error, as the run is strict)" } else { "" };
        format!("{text}{cause} [{}]", self.rule)
    }

    fn with_subject(&self, text: &str) -> String {
        let resource = self.resource.iter().map(ResourceRef::to_string);
        let field = (!self.path.is_empty()).then(|| self.path.to_string());
        let parts: Vec<String> = resource.chain(field).chain([text.to_owned()]).collect();
        Escaped(&parts.join(": ")).to_string()
    }

    fn location_prefix(&self) -> String {
        self.location.iter().map(|location| format!("{}: ", Escaped(&location.to_string()))).collect()
    }
}

impl From<Remark> for Finding {
    fn from(Remark { rule, severity, path, mut message, quote, .. }: Remark) -> Self {
        message.text.extend(quote.map(|quote| format!(" ({quote})")));
        Self::new(severity, rule, message).field(path)
    }
}

/// One line, whatever users' names hold.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.location_prefix(), self.sentence())
    }
}

impl std::error::Error for Finding {}

impl fmt::Display for ResourceRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.kind.is_empty() { "an object without a kind" } else { &self.kind })?;
        if !self.name.is_empty() {
            write!(f, "{}{}", if self.kind.is_empty() { ", named " } else { "/" }, self.name)?;
        }
        if !self.namespace.is_empty() {
            write!(f, " in {}", self.namespace)?;
        }
        Ok(())
    }
}

/// Text that can neither start a new line nor steer a terminal.
pub(crate) struct Escaped<'a>(pub(crate) &'a str);

impl Escaped<'_> {
    /// Control characters, Unicode's own line breaks, and the marks that turn the direction of text.
    pub(crate) fn covers(character: char) -> bool {
        character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    }
}

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match Self::covers(character) {
            true => write!(f, "{}", character.escape_default()),
            false => f.write_char(character),
        })
    }
}
