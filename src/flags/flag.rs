//! One flag, and how it is spelled.

use std::collections::HashSet;
use std::fmt;

use crate::schema::placeholders::has_placeholder;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Flag {
    /// Without dashes, so that `-a` matches `--a`.
    pub(crate) name: String,
    pub(crate) value: Option<String>,
    dashes: &'static str,
    syntax: ValueSyntax,
}

/// How a flag's value is attached to its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueSyntax {
    /// `--a=b`, or no value.
    Equals,
    /// `--a b`
    NextWord,
    /// `--a -b`, for a program in which only two dashes begin a flag.
    AnyNextWord,
    /// `--a b c`. In the value, spaces part the words, and `""` is an empty one.
    FollowingWords,
    /// `-Xmx2g`
    Attached,
    /// `-XX:+Name`, whose value is true or false.
    Sign,
}

const EMPTY_WORD: &str = "\"\"";

/// Java's options that have a size attached.
const JAVA_SIZES: [&str; 4] = ["Xmx", "Xms", "Xmn", "Xss"];
const JAVA_TUNING: &str = "XX:";

/// An occurrence of a flag, and the index of the original flag in whose place it stands.
#[derive(Clone, Debug)]
pub(super) struct Occurrence {
    pub(super) flag: Flag,
    pub(super) slot: Option<usize>,
}

impl Occurrence {
    /// A new occurrence with the value of `flag`, and the place and spelling of `neighbour` if there is one.
    pub(super) fn beside(neighbour: Option<&Self>, flag: &Flag) -> Self {
        match neighbour {
            Some(neighbour) => Self { flag: neighbour.flag.with_value(flag.value.as_deref()), slot: neighbour.slot },
            None => Self { flag: flag.clone(), slot: None },
        }
    }
}

/// The word after which nothing is a flag.
pub(super) const TERMINATOR: &str = "--";

impl Flag {
    /// `--name=value`
    pub(crate) fn new(name: &str, value: &str) -> Self {
        Self { name: name.to_owned(), value: Some(value.to_owned()), dashes: "--", syntax: ValueSyntax::Equals }
    }

    /// `--name`
    pub(crate) fn bare(name: &str) -> Self {
        Self { value: None, ..Self::new(name, "") }
    }

    /// Reads `--a`, `--a=b`, `-a` or `-a=b`. `-`, `--`, `-1` and `--a b` are no flags.
    pub(crate) fn parse(word: &str) -> Option<Self> {
        let (dashes, rest) = ["--", "-"].into_iter().find_map(|dashes| Some((dashes, word.strip_prefix(dashes)?)))?;
        let (name, value) = rest.split_once('=').map_or((rest, None), |(name, value)| (name, Some(value)));
        let first = name.chars().next()?;
        let is_number = dashes == "-" && (first.is_ascii_digit() || first == '.');
        if is_number || first == '-' || name.contains(|c: char| c.is_whitespace() || c == ',') {
            return None;
        }
        Some(Self { name: name.to_owned(), value: value.map(str::to_owned), dashes, syntax: ValueSyntax::Equals })
    }

    /// This flag with the next word as its value.
    pub(super) fn paired_with(self, word: &str) -> Self {
        Self { value: Some(word.to_owned()), syntax: ValueSyntax::NextWord, ..self }
    }

    pub(super) fn followed_by(self, words: &[&str]) -> Self {
        let words: Vec<&str> = words.iter().map(|word| if word.is_empty() { EMPTY_WORD } else { word }).collect();
        Self { value: Some(words.join(" ")), syntax: ValueSyntax::FollowingWords, ..self }
    }

    /// Another value in this flag's spelling.
    pub(super) fn with_value(&self, value: Option<&str>) -> Self {
        Self { value: value.map(str::to_owned), ..self.clone() }.with_syntax(self.syntax)
    }

    /// This flag in another spelling, unless that would not be read back as the same value.
    pub(super) fn with_syntax(self, syntax: ValueSyntax) -> Self {
        let fits = self.value.as_deref().is_some_and(|value| match syntax {
            ValueSyntax::NextWord => may_be_value(value),
            ValueSyntax::Sign => is_boolean(value),
            ValueSyntax::Equals | ValueSyntax::AnyNextWord | ValueSyntax::FollowingWords | ValueSyntax::Attached => {
                true
            }
        });
        Self { syntax: if fits { syntax } else { ValueSyntax::Equals }, ..self }
    }

    pub(super) fn with_dashes(self, dashes: &'static str) -> Self {
        Self { dashes, ..self }
    }

    /// Takes the value out of the name of `-Xmx2g` and `-XX:+Name`.
    pub(crate) fn parsed_by_java(self) -> Self {
        let java =
            |name: String, value: Option<String>, syntax| Self { name, value, dashes: "-", syntax }.with_syntax(syntax);
        if let Some(option) = self.name.strip_prefix(JAVA_TUNING) {
            return match (option.split_at_checked(1), &self.value) {
                (Some((sign @ ("+" | "-"), name)), None) => {
                    java(format!("{JAVA_TUNING}{name}"), Some((sign == "+").to_string()), ValueSyntax::Sign)
                }
                _ => java(self.name, self.value, ValueSyntax::Sign),
            };
        }
        let is_size = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || c == '$');
        match self.name.split_at_checked(3).filter(|(name, _)| JAVA_SIZES.contains(name)) {
            Some((name, "")) => java(name.to_owned(), self.value, ValueSyntax::Attached),
            Some((name, size)) if is_size(size) => {
                // The `=` of `-Xmx${HEAP:=1g}` is a part of the size.
                let size = [Some(size), self.value.as_deref()].into_iter().flatten().collect::<Vec<_>>().join("=");
                java(name.to_owned(), Some(size), ValueSyntax::Attached)
            }
            _ => self,
        }
    }

    /// Whether it is like `-Xmx2g` or `-XX:+Name`.
    pub(super) fn tunes_java(&self) -> bool {
        self.has_one_dash() && JAVA_SIZES.iter().chain([&JAVA_TUNING]).any(|start| self.name.starts_with(start))
    }

    pub(super) fn has_same_words_as(&self, other: &Self) -> bool {
        self.name == other.name && self.words() == other.words()
    }

    /// Whether `--` and the name read back as a flag of that name.
    pub(crate) fn has_plain_name(&self) -> bool {
        Self::parse(&format!("--{}", self.name)) == Some(Self::bare(&self.name))
    }

    /// Whether this is the `-ttl` of `[--controllers=*,-ttl]`, which YAML splits into two entries at the comma.
    pub(super) fn is_tail_of(&self, previous: &Self) -> bool {
        previous.name == "controllers" && previous.value.is_some() && self.dashes == "-" && self.value.is_none()
    }

    pub(crate) fn has_one_dash(&self) -> bool {
        self.dashes == "-"
    }

    pub(crate) fn has_equals(&self) -> bool {
        self.value.is_some() && self.syntax == ValueSyntax::Equals
    }

    /// The words that spell it.
    pub(crate) fn words(&self) -> Vec<String> {
        match (&self.value, self.syntax) {
            (None, _) => vec![self.to_string()],
            (Some(value), ValueSyntax::Equals) => vec![format!("{self}={value}")],
            (Some(value), ValueSyntax::FollowingWords) if !value.trim().is_empty() => {
                let words = value.split_whitespace().map(|word| if word == EMPTY_WORD { "" } else { word });
                [self.to_string()].into_iter().chain(words.map(str::to_owned)).collect()
            }
            (Some(value), ValueSyntax::NextWord | ValueSyntax::AnyNextWord | ValueSyntax::FollowingWords) => {
                vec![self.to_string(), value.clone()]
            }
            (Some(value), ValueSyntax::Attached) => vec![format!("{self}{value}")],
            (Some(value), ValueSyntax::Sign) => {
                let sign = if value.eq_ignore_ascii_case("true") { '+' } else { '-' };
                vec![self.to_string().replacen(JAVA_TUNING, &format!("{JAVA_TUNING}{sign}"), 1)]
            }
        }
    }
}

/// Prints the dashes and the name. A value may be a password, so messages leave it out.
impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.dashes, self.name)
    }
}

pub(super) fn may_be_value(word: &str) -> bool {
    word != TERMINATOR && Flag::parse(word).is_none()
}

pub(super) fn is_boolean(word: &str) -> bool {
    word.eq_ignore_ascii_case("true") || word.eq_ignore_ascii_case("false")
}

/// Whether a word after a flag that is set to true or false is its old value.
pub(super) fn stands_for_boolean(word: &str) -> bool {
    let is_synonym = ["on", "off", "yes", "no", "0", "1"].iter().any(|synonym| word.eq_ignore_ascii_case(synonym));
    is_boolean(word) || is_synonym || is_placeholder(word)
}

/// `$(NAME)` or `${NAME}` and nothing else.
pub(super) fn is_placeholder(word: &str) -> bool {
    word.starts_with('$') && word.find([')', '}']) == Some(word.len() - 1) && has_placeholder(word)
}

/// Normalises a name for comparison: lower case, no leading dashes, and `-` for `_`.
pub(crate) fn loosely(name: &str) -> String {
    name.trim_start_matches('-').to_lowercase().replace('_', "-")
}

pub(super) fn names<'a>(flags: impl IntoIterator<Item = &'a Flag>) -> HashSet<&'a str> {
    flags.into_iter().map(|flag| flag.name.as_str()).collect()
}
