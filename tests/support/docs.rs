//! Runs the `console` blocks of the project's Markdown files, each in a fresh copy of `examples/`.
//!
//! A line that starts with `$ ` is a command, which must succeed. The lines under it are all of its output. A line of
//! `...` stands for any number of lines, and `...` at the end of a line for the rest of it. `UPDATE_SNAPSHOTS=1`
//! rewrites each output that is shown in full.

use std::fs;

use super::{Folder, Ran, files_in, is_updating_snapshots, project};

const CUT: &str = "...";

/// Its blocks run one after another in one empty folder, and each of its YAML blocks is a file.
const TUTORIAL: &str = "docs/tutorial.md";

pub(crate) struct Block {
    pub(crate) file: String,
    language: String,
    pub(crate) text: String,
}

struct Step<'a> {
    command: String,
    output: Vec<&'a str>,
}

fn all_blocks() -> Vec<Block> {
    let mut pages = vec![("README.md".to_owned(), std::fs::read_to_string(project("README.md")).unwrap())];
    for folder in ["docs", "examples", "functions", "tests/rules"] {
        pages.extend(files_in(&project(folder)).into_iter().map(|(name, text)| (format!("{folder}/{name}"), text)));
    }
    let mut blocks = Vec::new();
    for (file, page) in pages.iter().filter(|(name, _)| name.ends_with(".md")) {
        for (language, text) in page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
            blocks.push(Block { file: file.clone(), language: language.to_owned(), text: text.to_owned() });
        }
    }
    blocks
}

/// The fenced blocks of one language.
pub(crate) fn blocks(language: &str) -> Vec<Block> {
    all_blocks().into_iter().filter(|block| block.language == language).collect()
}

impl Block {
    /// The path and the text of the file that a YAML block shows, if its first line names one.
    pub(crate) fn shown_file(&self) -> Option<(&str, &str)> {
        let (path, text) = self.text.strip_prefix("# ")?.split_once('\n')?;
        (path.ends_with(".yaml") && !path.contains(' ')).then_some((path, text))
    }

    fn steps(&self) -> Vec<Step<'_>> {
        if let Some((path, text)) = self.shown_file() {
            let command = format!("mkdir -p $(dirname {path}) && cat > {path} <<'END'\n{text}\nEND");
            return vec![Step { command, output: Vec::new() }];
        }
        let mut steps: Vec<Step<'_>> = Vec::new();
        for line in self.text.lines() {
            match (steps.last_mut(), line.strip_prefix("$ ")) {
                (Some(step), _) if step.command.ends_with(['\\', '|']) => step.command += &format!("\n{line}"),
                (_, Some(command)) => {
                    steps.push(Step { command: command.replace("cargo run -q --", "krm-patch"), output: Vec::new() });
                }
                (last, None) => last.expect("a console block starts with a command").output.push(line),
            }
        }
        steps
    }

    pub(crate) fn needs_real_tools(&self) -> bool {
        const TOOLS: [&str; 7] = ["kustomize", "kubectl", "kubeadm", "kpt", "helm", "helm3", "flux"];
        const BUILDING: [&str; 5] =
            ["krm-patch audit", "krm-patch blame", "krm-patch compile", "krm-patch diff", "krm-patch migrate"];
        self.steps().iter().flat_map(|step| step.command.split(['|', '&', '('])).any(|command| {
            let program = command.split_whitespace().find(|word| !word.contains('=') && *word != "!");
            program.is_some_and(|program| TOOLS.contains(&program)) || BUILDING.iter().any(|it| command.contains(it))
        })
    }
}

fn run(page: &str, steps: &[Step<'_>], folder: &Folder) -> Result<(), String> {
    const NEXT: &str = "--- next command ---\n";
    let script: String =
        steps.iter().map(|step| format!("{{ {}\n}} || exit\necho -n '{NEXT}'\n", step.command)).collect();
    let ran = Ran::of(&mut folder.command("bash", &["-o", "pipefail", "-c", &format!("exec 2>&1\n{script}")]));
    for (index, (step, output)) in steps.iter().zip(ran.stdout.split(NEXT)).enumerate() {
        let has_ended = index < ran.stdout.matches(NEXT).count();
        if !has_ended || !is_shown(&output.lines().collect::<Vec<_>>(), &step.output) {
            if has_ended && is_updating_snapshots() && rewrite(page, step, output) {
                continue;
            }
            let fault = if has_ended { "does not print what the page shows" } else { "failed" };
            return Err(format!("`{}` {fault}:\n{output}", step.command));
        }
    }
    Ok(())
}

/// Whether the page now shows `printed` as the step's output.
fn rewrite(page: &str, step: &Step<'_>, printed: &str) -> bool {
    let (path, last_line) = (project(page), step.command.lines().last().unwrap_or_default());
    let shown: String = step.output.iter().map(|line| format!("{line}\n")).collect();
    let (text, old) = (fs::read_to_string(&path).unwrap(), format!("{last_line}\n{shown}"));
    let can_rewrite = !step.output.iter().any(|line| line.ends_with(CUT)) && text.matches(&old).count() == 1;
    if can_rewrite {
        fs::write(path, text.replace(&old, &format!("{last_line}\n{printed}"))).unwrap();
    }
    can_rewrite
}

fn is_shown(printed: &[&str], shown: &[&str]) -> bool {
    match (shown.split_first(), printed.split_first()) {
        (None, rest) => rest.is_none(),
        (Some((&CUT, shown)), _) => (0..=printed.len()).any(|cut| is_shown(&printed[cut..], shown)),
        (Some(_), None) => false,
        (Some((line, shown)), Some((first, printed))) => {
            let fits =
                line.strip_suffix(CUT).map_or(first.trim_end() == line.trim_end(), |start| first.starts_with(start));
            fits && is_shown(printed, shown)
        }
    }
}

pub(crate) fn run_console_blocks(wanted: impl Fn(&Block) -> bool) {
    let blocks: Vec<Block> = blocks("console").into_iter().filter(|it| it.file != TUTORIAL && wanted(it)).collect();
    assert!(!blocks.is_empty());
    let examples = files_in(&project("examples"));
    let failure = |block: &Block| {
        let folder = Folder::with(&[]);
        examples.iter().for_each(|(path, text)| folder.write(&format!("examples/{path}"), text));
        Some(format!("{}: {}", block.file, run(&block.file, &block.steps(), &folder).err()?))
    };
    let failures: Vec<_> = blocks.iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

pub(crate) fn run_tutorial() {
    let blocks: Vec<Block> = all_blocks().into_iter().filter(|block| block.file == TUTORIAL).collect();
    let steps: Vec<Step<'_>> = blocks.iter().flat_map(Block::steps).collect();
    assert!(!steps.is_empty());
    run(TUTORIAL, &steps, &Folder::with(&[])).unwrap_or_else(|failure| panic!("{failure}"));
}
