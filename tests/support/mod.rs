//! What the cases, the tests of the command and the real-tool tests share.
#![allow(dead_code, reason = "each test program uses only part of it")]

pub(crate) mod docs;
mod reader;
pub(crate) mod web;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::LazyLock;

use assert_cmd::Command;
pub(crate) use reader::documents;
use regex::Regex;
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_krm-patch");

/// A path in the repository.
pub(crate) fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Whether the tests are to store what they see, and not to compare with it.
pub(crate) fn is_updating_snapshots() -> bool {
    std::env::var_os("UPDATE_SNAPSHOTS").is_some_and(|value| value == "1")
}

/// A scratch folder in which commands run.
pub(crate) struct Folder {
    root: TempDir,
    /// So that a command that looks at the folder's neighbours meets no other test's files.
    _parent: TempDir,
    /// So that no test reads or writes the user's plugins.
    home: TempDir,
}

impl Folder {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let parent = TempDir::new().unwrap();
        let folder = Self { root: TempDir::new_in(&parent).unwrap(), _parent: parent, home: TempDir::new().unwrap() };
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    /// A copy of one of the repository's folders.
    pub(crate) fn copy_of(source: &str) -> Self {
        let folder = Self::with(&[]);
        files_in(&project(source)).iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    pub(crate) fn path(&self) -> &Path {
        self.root.path()
    }

    pub(crate) fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path().join(path)).unwrap()
    }

    /// Every file with its text, to show that nothing changed.
    pub(crate) fn files(&self) -> Vec<(String, String)> {
        files_in(self.path())
    }

    /// Commits all its files, to a new git repository if it is none yet.
    pub(crate) fn commit(&self) {
        let commit = "git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m test";
        self.run("sh", &["-c", &format!("git init -q && git add --all && {commit}")]).success();
    }

    /// A program run in this folder, with our binary first on its PATH.
    pub(crate) fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let ours = Path::new(BINARY).parent().unwrap().to_owned();
        let path = std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&inherited))).unwrap();
        let mut command = isolated(program);
        command.args(arguments).current_dir(self.path()).env("PATH", path).env("HOME", self.home.path());
        command
    }

    pub(crate) fn run(&self, program: &str, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(program, arguments))
    }

    pub(crate) fn krm_patch(&self, arguments: &[&str]) -> Ran {
        self.krm_patch_on("", arguments)
    }

    /// For arguments without spaces in them.
    pub(crate) fn krm_patch_line(&self, arguments: &str) -> Ran {
        self.krm_patch(&arguments.split(' ').collect::<Vec<_>>())
    }

    pub(crate) fn krm_patch_on(&self, stdin: &str, arguments: &[&str]) -> Ran {
        Ran::of(self.command(BINARY, arguments).write_stdin(stdin))
    }
}

/// A program that none of the developer's own settings reach.
pub(crate) fn isolated(program: &str) -> Command {
    let ours = ["KRM_PATCH_LOG", "KRM_PATCH_EXPLAIN", "KRM_PATCH_LOAD_RESTRICTOR"];
    let plugin_homes = ["KUSTOMIZE_PLUGIN_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "HELM_PLUGINS", "HELM_DATA_HOME"];
    let mut command = Command::new(program);
    for variable in ours.into_iter().chain(plugin_homes) {
        command.env_remove(variable);
    }
    command
}

pub(crate) fn files_in(root: &Path) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| {
        let name = entry.path().strip_prefix(root).unwrap().display().to_string();
        (name, String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned())
    });
    files.collect()
}

/// A command that has ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Ran {
    /// A program that is missing fails the test.
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: status.code(), stdout, stderr }
    }

    /// stderr without source lines, and with each finding on one line: `error: PLACE: TEXT; LABEL; NOTE; HELP [RULE]`.
    /// A test that something is never shown reads `stderr` itself.
    pub(crate) fn said(&self) -> String {
        one_line_each(&self.stderr)
    }

    /// Asserts the exit status, and each finding by its severity and rule, as in `warning one-of`.
    #[track_caller]
    pub(crate) fn reports(self, status: i32, findings: &[&str]) -> Self {
        let brief = |line: &str| Some(format!("{} {}", line.split_once(':')?.0, rule_of(line)?));
        let found: Vec<_> = self.said().lines().map(|line| brief(line).unwrap_or_else(|| line.into())).collect();
        assert_eq!(found, findings, "{}", self.stderr);
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self
    }

    /// The stdout of a run that must have succeeded.
    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The stderr of a run that must have exited with 1 and said each of `words`.
    #[track_caller]
    pub(crate) fn refusal(self, words: &[&str]) -> String {
        assert_eq!(self.status, Some(1), "{}{}", self.stdout, self.stderr);
        for word in words {
            assert!(self.said().contains(word), "{word:?} is not in: {}", self.stderr);
        }
        self.stderr
    }
}

/// See [`Ran::said`].
pub(crate) fn one_line_each(stderr: &str) -> String {
    static DRAWN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?: +\| +\^+ (.*)| += (?:help|note): (.*)|[ \d]+\|.*|)$").unwrap());
    let mut lines: Vec<String> = Vec::new();
    for line in stderr.lines() {
        let Some((drawn, first_line)) = DRAWN.captures(line).zip(lines.last_mut()) else {
            lines.push(line.to_owned());
            continue;
        };
        if let Some((words, rule_start)) = drawn.get(1).or(drawn.get(2)).zip(first_line.rfind(" [")) {
            first_line.insert_str(rule_start, &format!("; {}", words.as_str()));
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The name in brackets that ends a message.
pub(crate) fn rule_of(line: &str) -> Option<&str> {
    Some(line.strip_suffix(']')?.rsplit_once(" [")?.1)
}

/// Wraps by indenting, so that comments and spellings reach the function as they are.
pub(crate) fn resource_list(resources: &str, config: &str) -> String {
    let indent = |text: &str| {
        text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") }).collect::<String>()
    };
    let items =
        resources.split("\n---\n").map(|document| document.trim_start_matches("---\n").trim_start_matches('\n'));
    let items: String = items
        .filter(|document| !documents(document).is_empty())
        .map(|item| format!("-{}", &indent(item)[1..]))
        .collect();
    let items = if items.is_empty() { " []\n".to_owned() } else { format!("\n{items}") };
    format!("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:{items}functionConfig:\n{}", indent(config))
}

/// A config of this kind with this body.
pub(crate) fn config(kind: &str, body: &str) -> String {
    format!("apiVersion: krm-patch.dev/v1\nkind: {kind}\nmetadata:\n  name: test\n{body}")
}

/// Panics unless the Deployment among `resources` has the volume that the volume examples switch to, and only that.
#[track_caller]
pub(crate) fn assert_volume_switched(resources: &str) {
    let deployment = documents(resources).into_iter().find(|resource| resource["kind"] == "Deployment");
    let claim = serde_json::json!([{"name": "data", "persistentVolumeClaim": {"claimName": "queue-data"}}]);
    assert_eq!(deployment.expect(resources)["spec"]["template"]["spec"]["volumes"], claim, "{resources}");
}

/// The items, with Kubernetes objects inside a ConfigMap read as data.
pub(crate) fn with_embedded_objects(mut items: Vec<serde_json::Value>) -> Vec<serde_json::Value> {
    let maps = items.iter_mut().filter_map(|item| item.get_mut("data")?.as_object_mut());
    for text in maps.flat_map(|data| data.values_mut()) {
        if let Some(embedded) = text.as_str().filter(|text| text.lines().any(|line| line.starts_with("kind: "))) {
            *text = documents(embedded).into();
        }
    }
    items
}
