//! `krm-patch rule`: the list of rules, or the page of one.

use anyhow::Result;

use super::terminal;
use crate::diagnostics::Rule;

pub(super) fn print(rule: Option<Rule>) -> Result<()> {
    terminal::print(&rule.map_or_else(list, |rule| format!("# {rule}\n\n{}", rule.page_without_links())))
}

fn list() -> String {
    let rules: Vec<Rule> = Rule::all().collect();
    let width = rules.iter().map(|rule| rule.name().len()).max().unwrap_or_default();
    let mut text = String::new();
    for group in rules.chunk_by(|a, b| a.group() == b.group()) {
        text += &format!("{}:\n", group[0].group());
        text.extend(group.iter().map(|rule| format!("  {:width$}  {}\n", rule.name(), rule.summary())));
        text.push('\n');
    }
    text + "`krm-patch rule NAME` gives an example of one, and says how to mend or silence it.\n"
}
