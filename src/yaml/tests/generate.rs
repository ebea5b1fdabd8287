//! Writes YAML in every style that people use, as a series of choices dictates.

use crate::yaml::invariants::Choices;

const SCALARS: &[&str] = &[
    "x",
    "0400",
    "yes",
    "'a b'",
    "\"q\\n\"",
    "--v=1",
    "--w=2",
    "~",
    "é",
    "1.10",
    "!!str 80",
    "[]",
    "{}",
    "\"two\n      lines\"",
];

struct Generator<'c, 'd> {
    choices: &'c mut Choices<'d>,
    out: String,
    /// The finished anchors of this document, and whether each is a map's.
    anchors: Vec<(String, bool)>,
    serial: usize,
}

pub(super) fn stream(choices: &mut Choices<'_>) -> String {
    let mut generator = Generator { choices, out: String::new(), anchors: Vec::new(), serial: 0 };
    generator.push_one_of(&["", "# header\n", "---\n", "\u{feff}", "# header\n\n--- # start\n"]);
    generator.document();
    for _ in 0..generator.choices.below(4).saturating_sub(1) {
        generator.push_one_of(&["---\n", "---\n# only a comment\n---\n", "...\n---\n", "\n--- # start\n"]);
        generator.document();
    }
    match generator.choices.below(6) {
        1 => generator.out.replace('\n', "\r\n"),
        2 => generator.out.trim_end().to_owned(),
        _ => generator.out,
    }
}

impl Generator<'_, '_> {
    fn push_one_of(&mut self, options: &[&str]) {
        self.out += self.choices.pick(options);
    }

    fn unique(&mut self, prefix: &str) -> String {
        self.serial += 1;
        format!("{prefix}{}", self.serial)
    }

    fn comment(&mut self) {
        self.push_one_of(&["", "", "", " # beside", "  "]);
    }

    fn new_line(&mut self, column: usize) {
        let margin = " ".repeat(column);
        let between = ["", "", "", "", "", "\n", "\n_# above", "\n\n_# apart\n", "\n_ # below", "\n# far left"];
        self.out += &format!("{}\n{margin}", self.choices.pick(&between).replace('_', &margin));
    }

    fn document(&mut self) {
        self.anchors.clear();
        match self.choices.below(6) {
            0..=2 => self.block_map(0, 3),
            3 => self.flow(0, 3),
            _ => {
                let column = self.choices.below(2) * 2;
                self.out += "items:";
                self.new_line(column);
                self.block_list(column, 3);
                if self.choices.below(2) == 1 {
                    self.new_line(0);
                    self.push_one_of(&["results:", "functionConfig:"]);
                    self.block_value(0, 0, 2);
                }
            }
        }
        self.new_line(0);
    }

    fn alias(&mut self, wanted: impl Fn(bool) -> bool) -> Option<String> {
        let anchors: Vec<_> = self.anchors.iter().filter(|(_, is_map)| wanted(*is_map)).collect();
        anchors.get(self.choices.below(anchors.len())).map(|(name, _)| format!("*{name}"))
    }

    fn block_map(&mut self, column: usize, depth: usize) {
        let merge_at = self.choices.below(8);
        for (position, key) in ["name", "b", "'c'", "80"].iter().enumerate().take(1 + self.choices.below(4)) {
            if position > 0 {
                self.new_line(column);
            }
            if position == merge_at
                && let Some(alias) = self.alias(|is_map| is_map)
            {
                self.out += &format!("<<: {alias}");
                continue;
            }
            self.out += &match self.choices.below(16) {
                1 => format!("? {key}\n{}:", " ".repeat(column)),
                2 => format!("!!str {key} :"),
                _ => format!("{key}:"),
            };
            self.block_value(column, 0, depth);
        }
    }

    fn block_list(&mut self, column: usize, depth: usize) {
        for position in 0..=self.choices.below(4) {
            if position > 0 {
                self.new_line(column);
            }
            self.out += "-";
            self.block_value(column, 1, depth);
        }
    }

    /// A list that is the value stands at least `least_indent` to the right: 0 under a key, and 1 under a dash.
    fn block_value(&mut self, column: usize, least_indent: usize, depth: usize) {
        let kind = self.choices.below(if depth == 0 { 6 } else { 12 });
        if kind == 1
            && let Some(alias) = self.alias(|_| true)
        {
            self.out += &format!(" {alias}");
            return self.comment();
        }
        let anchor = (self.choices.below(6) == 1).then(|| self.unique("a"));
        self.out.extend(anchor.iter().flat_map(|name| [" &", name]));
        let margin = " ".repeat(column + 3);
        match kind {
            0..=3 => {
                self.push_one_of(&[" ", " ", " ", "  ", &format!(" # before\n{margin}")]);
                self.out += &self.choices.pick(SCALARS).replace('\n', &format!("\n{margin}"));
                self.comment();
            }
            4 => self.comment(),
            5 => {
                self.push_one_of(&[" |", " |-", " |+", " >", " >+", " |1"]);
                self.comment();
                let bodies = ["\n_text", "\n_one\n\n_# two", "\n_text\n", "\n_text\n_  ", "\n\n_text ", "", "\n"];
                self.out += &self.choices.pick(&bodies).replace('_', &margin);
            }
            6 => {
                self.out += " ";
                self.flow(column + 2, depth);
                self.comment();
            }
            _ => {
                let is_compact = least_indent > 0 && anchor.is_none() && self.choices.below(4) != 1;
                let indent =
                    if kind > 8 || least_indent > 0 { 2 + self.choices.below(2) * 2 } else { self.choices.below(3) };
                if is_compact {
                    self.out += &" ".repeat(indent - 1);
                } else {
                    self.comment();
                    self.new_line(column + indent);
                }
                if kind > 8 {
                    self.block_map(column + indent, depth - 1)
                } else {
                    self.block_list(column + indent, depth - 1)
                }
            }
        }
        self.anchors.extend(anchor.map(|name| (name, kind > 8)));
    }

    fn flow(&mut self, column: usize, depth: usize) {
        let is_map = self.choices.below(2) == 1;
        let margin = " ".repeat(column);
        let space = |choices: &mut Choices<'_>| {
            choices.pick(&["", " ", "\n_", " # beside\n_", "\n_# above\n_"]).replace('_', &margin)
        };
        self.out += if is_map { "{" } else { "[" };
        for (position, key) in ["name", "b", "\"c\""].iter().enumerate().take(1 + self.choices.below(3)) {
            self.out += if position > 0 { "," } else { "" };
            self.out += &space(self.choices);
            if is_map || self.choices.below(8) == 1 {
                self.out += &format!("{key}: ");
            }
            match (self.choices.below(6), self.alias(|_| true)) {
                (1, Some(alias)) => self.out += &format!("{alias} "),
                (2, _) if depth > 0 => self.flow(column + 2, depth - 1),
                (3, _) if is_map => {}
                (4, _) => {
                    let name = self.unique("a");
                    self.out += &format!("&{name} x");
                    self.anchors.push((name, false));
                }
                _ => self.out += &self.choices.pick(SCALARS).replace('\n', &format!("\n{margin}")),
            }
        }
        self.push_one_of(&["", ","]);
        self.out += &space(self.choices);
        self.out += if is_map { "}" } else { "]" };
    }
}
