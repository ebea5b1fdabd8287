//! Programs whose command line is not the usual `--name=value`. To support another, add a row to `PRESETS`.

use super::flag::{Flag, ValueSyntax};
use super::launcher;
use crate::value::image;

#[derive(Debug)]
pub(super) struct Preset {
    /// The names of its executables, without a trailing version: `python` for `python3.12`.
    executables: &'static [&'static str],
    /// The images whose entrypoint hands `args` to the program.
    images: &'static [&'static str],
    /// Words in `args`, such as `-jar`, that identify the program whatever the image is called.
    marks: &'static [&'static str],
    /// The extensions of the files that the program takes as its first word.
    files: &'static [&'static str],
    /// The variables that hold its options. A `*` at the start stands for any text.
    variables: &'static [&'static str],
    /// The names of the flags that hold one `key=value` each.
    pub(super) keyed: &'static [&'static str],
    pub(super) syntax: FlagSyntax,
    pub(super) interpreter: Option<Interpreter>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum FlagSyntax {
    /// `--name=value` or `--name value`.
    Plain,
    /// Also `-Xmx2g` and `-XX:+Name`.
    Java,
    /// A letter's value is the next word, as getopt would take the `=` of `-c=x` for a part of it.
    Getopt,
    /// `--name value` only. The flags of these names take every word up to the next flag.
    Directives(&'static [&'static str]),
}

/// A program that takes options of its own, then what it runs, and hands the remaining words to that.
#[derive(Debug)]
pub(super) struct Interpreter {
    /// The options that name what it runs, in place of a script or a class.
    main_options: &'static [&'static str],
    /// The options that take the next word.
    with_value: &'static [&'static str],
    /// The options that certainly belong to the interpreter, written with `=`. A `*` at the end stands for any text.
    own: &'static [&'static str],
    /// Whether a new flag that is among `own` goes to the interpreter, though the edit does not say so.
    takes_new_flags: bool,
}

const PLAIN: Preset = Preset {
    executables: &[],
    images: &[],
    marks: &[],
    files: &[],
    variables: &[],
    keyed: &[],
    syntax: FlagSyntax::Plain,
    interpreter: None,
};

/// The real-tool tests start java, node, postgres and redis-server. Python's row is from its `--help`, and Valkey
/// is a fork of Redis.
#[rustfmt::skip]
static PRESETS: [Preset; 5] = [
    Preset {
        executables: &["java"],
        images: &["openjdk", "eclipse-temurin", "amazoncorretto"],
        marks: &["-jar"],
        variables: &["*JAVA_OPTS", "*JAVA_OPTIONS", "JAVA_TOOL_OPTIONS", "*JVM_OPTS", "*_HEAP_OPTS", "CATALINA_OPTS"],
        syntax: FlagSyntax::Java,
        interpreter: Some(Interpreter {
            main_options: &["-jar", "-m", "--module"],
            with_value: &[
                "-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules",
                "--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module", "--source",
                "--enable-native-access",
            ],
            own: &[
                "-X*", "-D*", "-agentlib:*", "-agentpath:*", "-javaagent:*", "-verbose:*", "-ea", "-ea:*", "-da", "-da:*",
                "-enableassertions*", "-disableassertions*", "-server", "-showversion", "-cp=*", "-classpath=*",
                "--class-path=*", "--module-path=*", "--add-modules=*", "--add-exports=*", "--add-opens=*",
                "--add-reads=*", "--patch-module=*", "--enable-preview", "--enable-native-access=*",
            ],
            takes_new_flags: true,
        }),
        ..PLAIN
    },
    Preset {
        executables: &["node", "nodejs"],
        images: &["node"],
        files: &[".js", ".mjs", ".cjs", ".ts"],
        variables: &["NODE_OPTIONS"],
        interpreter: Some(Interpreter {
            main_options: &["-e", "--eval", "-p", "--print", "--run"],
            with_value: &[
                "-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions", "--env-file",
                "--env-file-if-exists", "--icu-data-dir", "--openssl-config", "--redirect-warnings", "--report-dir",
                "--diagnostic-dir", "--inspect-port", "--watch-path",
            ],
            own: &[
                "--max-old-space-size=*", "--max-semi-space-size=*", "--max-http-header-size=*", "--inspect",
                "--inspect=*", "--inspect-brk*", "--enable-source-maps", "--expose-gc", "--use-openssl-ca",
                "--unhandled-rejections=*", "--dns-result-order=*", "--trace-warnings", "--no-warnings",
            ],
            takes_new_flags: false,
        }),
        ..PLAIN
    },
    Preset {
        executables: &["python", "pypy"],
        images: &["python"],
        files: &[".py"],
        interpreter: Some(Interpreter {
            main_options: &["-m", "-c"],
            with_value: &["-W", "-X", "--check-hash-based-pycs"],
            own: &[],
            takes_new_flags: false,
        }),
        ..PLAIN
    },
    Preset {
        executables: &["postgres"],
        images: &["postgres", "postgis", "pgvector", "timescaledb"],
        keyed: &["c"],
        syntax: FlagSyntax::Getopt,
        ..PLAIN
    },
    Preset {
        executables: &["redis-server", "valkey-server", "redis-sentinel", "valkey-sentinel"],
        images: &["redis", "valkey"],
        files: &[".conf"],
        syntax: FlagSyntax::Directives(&[
            "bind", "client-output-buffer-limit", "latency-tracking-info-percentiles", "loadmodule",
            "oom-score-adj-values", "rename-command", "replicaof", "save", "sentinel", "shutdown-on-sigint",
            "shutdown-on-sigterm", "slaveof", "user",
        ]),
        ..PLAIN
    },
];

impl Preset {
    /// The preset of the program that these words start, and the number of words before its first argument.
    pub(super) fn of_words(words: &[&str]) -> Option<(&'static Self, usize)> {
        let position = launcher::program_position(words);
        let name = launcher::base_name(words.get(position)?);
        let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some((PRESETS.iter().find(|preset| preset.executables.contains(&unversioned))?, position + 1))
    }

    /// The program that an image's entrypoint hands these words to, unless the first of them names another.
    pub(super) fn of_entrypoint(image: Option<&str>, words: &[&str]) -> Option<&'static Self> {
        let has_image = |preset: &Self| image.is_some_and(|image| preset.images.contains(&image::name(image)));
        let has_mark = |preset: &Self| preset.marks.iter().any(|mark| words.contains(mark));
        let preset = PRESETS.iter().find(|preset| has_image(preset) || has_mark(preset))?;
        words.first().is_none_or(|word| word.starts_with('-') || preset.is_its_file(word)).then_some(preset)
    }

    pub(super) fn of_variable(name: &str) -> Option<&'static Self> {
        let fits = |pattern: &&str| pattern.strip_prefix('*').map_or(*pattern == name, |end| name.ends_with(end));
        PRESETS.iter().find(|preset| preset.variables.iter().any(fits))
    }

    pub(super) fn is_its_file(&self, word: &str) -> bool {
        self.files.iter().any(|ending| word.ends_with(ending))
    }

    /// Splits a flag into name and value as this program does: for Java, `-Xmx2g` is `Xmx` with the value `2g`.
    pub(super) fn reparse(&self, flag: Flag) -> Flag {
        if self.syntax == FlagSyntax::Java { flag.parsed_by_java() } else { flag }
    }

    /// A new flag in a spelling that this program reads.
    pub(super) fn spell(&self, flag: Flag) -> Flag {
        match self.syntax {
            FlagSyntax::Getopt if flag.name.len() == 1 => flag.with_dashes("-").with_syntax(ValueSyntax::NextWord),
            FlagSyntax::Directives(several) if several.contains(&flag.name.as_str()) => {
                flag.with_dashes("--").with_syntax(ValueSyntax::FollowingWords)
            }
            FlagSyntax::Directives(_) => flag.with_dashes("--").with_syntax(ValueSyntax::AnyNextWord),
            _ => flag,
        }
    }
}

impl Interpreter {
    pub(super) fn names_main(&self, flag: &Flag) -> bool {
        self.main_options.contains(&flag.to_string().as_str())
    }

    pub(super) fn takes_next_word(&self, flag: &Flag) -> bool {
        self.names_main(flag) || self.with_value.contains(&flag.to_string().as_str())
    }

    pub(super) fn owns(&self, flag: &Flag) -> bool {
        let written = flag.words().join("=");
        self.own.iter().any(|own| own.strip_suffix('*').map_or(*own == written, |start| written.starts_with(start)))
    }

    /// Whether the flag goes to the interpreter unless the edit says otherwise.
    pub(super) fn claims(&self, flag: &Flag) -> bool {
        self.takes_new_flags && self.owns(flag)
    }

    /// Whether only the interpreter can be meant. Some applications read `-Dk=v` themselves, but none reads `-Xmx2g`.
    pub(super) fn is_sole_reader_of(&self, flag: &Flag) -> bool {
        self.claims(flag) && flag.name.starts_with('X')
    }
}
