//! A place in a file, as its author would look for it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// What a line number in a text means to its author.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lines {
    /// The text is the file, or stands in it after this many lines.
    After(usize),
    /// The text is quoted on this line of the file.
    On(usize),
    /// An orchestrator rewrote the text on its way to us, and the document starts on line `first`. It added
    /// `added` lines of annotations from line `added_at`, and may have dropped comments and blank lines.
    Relayed { first: usize, added_at: usize, added: usize },
    /// We made the text from a command's flags, so it has no lines that anyone would know.
    Unwritten,
}

impl Lines {
    pub(crate) const OWN: Self = Self::After(0);
}

/// The text that a location points into. It is asked only when a finding is printed.
pub(crate) trait SourceText: Send + Sync {
    /// The line on which `span` starts.
    fn line_at(&self, span: Range<usize>) -> SourceLine<'_>;

    /// Whether the lines of `span` are sure to hold nothing of a Secret. `reaches_public_resource` says that what
    /// stands there is known to be, or to be applied to, a resource of another kind.
    fn is_public(&self, span: Range<usize>, reaches_public_resource: bool) -> bool;
}

/// One line of a text, with a part of it marked.
pub(crate) struct SourceLine<'a> {
    /// The spaces that the file has before `text`, which an inline patch has lost.
    pub(crate) indent: usize,
    pub(crate) text: &'a str,
    /// In bytes of `text`.
    pub(crate) marked: Range<usize>,
}

#[derive(Clone)]
pub(crate) struct Location {
    /// The path from the working directory, or the name of a stream.
    pub(crate) file: Arc<str>,
    /// Counted from 1.
    pub(crate) line: Option<usize>,
    is_exact: bool,
    source: Option<(Arc<dyn SourceText>, Range<usize>)>,
}

impl Location {
    /// The place of a text's own line `line`.
    pub(crate) fn new(file: Arc<str>, lines: Lines, line: usize) -> Self {
        let (line, is_exact) = match lines {
            Lines::After(earlier) => (earlier + line, true),
            Lines::On(line) => (line, true),
            Lines::Unwritten => return Self::of_file(&file),
            Lines::Relayed { first, added_at, added } => {
                let skipped = added.min(line.saturating_sub(added_at));
                (line.saturating_sub(first + skipped) + 1, false)
            }
        };
        Self { file, line: Some(line), is_exact, source: None }
    }

    pub(crate) fn of_file(file: &str) -> Self {
        Self { file: file.into(), line: None, is_exact: true, source: None }
    }

    pub(crate) fn of_path(path: &Path) -> Self {
        Self::of_file(&path.to_string_lossy())
    }

    /// Adds the bytes that the location stands for, so that its line can be shown.
    pub(crate) fn marking(self, text: Arc<dyn SourceText>, span: Range<usize>) -> Self {
        Self { source: Some((text, span)), ..self }
    }

    /// Counted from 1, in characters. A text that an orchestrator rewrote has none that its author would find.
    pub(crate) fn column(&self) -> Option<usize> {
        let SourceLine { indent, text, marked } = self.source_line().filter(|_| self.is_exact)?;
        Some(indent + text.get(..marked.start)?.chars().count() + 1)
    }

    /// See [`SourceText::is_public`].
    pub(crate) fn is_public(&self, reaches_public_resource: bool) -> bool {
        self.source.as_ref().is_some_and(|(text, span)| text.is_public(span.clone(), reaches_public_resource))
    }

    pub(super) fn source_line(&self) -> Option<SourceLine<'_>> {
        self.source.as_ref().filter(|_| self.line.is_some()).map(|(text, span)| text.line_at(span.clone()))
    }

    /// Locations are compared by what they print, so that a file which is read twice gives a finding once.
    fn printed_parts(&self) -> (&str, Option<usize>, bool) {
        (&self.file, self.line, self.is_exact)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        self.printed_parts() == other.printed_parts()
    }
}

impl Eq for Location {}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.printed_parts().hash(state);
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, is_exact, .. } = self;
        match line {
            None => f.write_str(file),
            Some(line) if *is_exact => write!(f, "{file}:{line}"),
            Some(line) => write!(f, "{file} (about line {line})"),
        }
    }
}

/// Shows no source text, which may be a Secret's.
impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
