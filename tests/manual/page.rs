//! The fenced blocks of a Markdown page. In each, a line `…` or `// …` stands for any lines.

use std::path::Path;

use crate::CHECKOUT;

pub struct Page {
    pub name: String,
    pub text: String,
}

pub struct Block<'a> {
    /// The number of the line that opens it.
    pub line: usize,
    /// What follows the opening fence.
    info: &'a str,
    body: Vec<&'a str>,
}

/// A command of a `console` block, and the lines under it.
pub struct Example<'a> {
    pub line: usize,
    pub command: &'a str,
    pub output: Vec<&'a str>,
}

impl Page {
    /// The README and every page under docs/.
    pub fn all() -> Vec<Self> {
        let paths = [Path::new(CHECKOUT).to_owned(), Path::new(CHECKOUT).join("docs")]
            .into_iter()
            .flat_map(|folder| folder.read_dir().unwrap().map(|entry| entry.unwrap().path()))
            .filter(|path| path.extension().is_some_and(|extension| extension == "md"));
        Vec::from_iter(paths.map(|path| Self {
            name: path.strip_prefix(CHECKOUT).unwrap().display().to_string(),
            text: std::fs::read_to_string(path).unwrap(),
        }))
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block<'_>> {
        let mut lines = (1..).zip(self.text.lines().map(str::trim_end));
        std::iter::from_fn(move || {
            let (line, info) =
                lines.find_map(|(at, text)| Some((at, text.strip_prefix("```")?)))?;
            let body = lines.by_ref().map(|(_, text)| text).take_while(|&text| text != "```");
            Some(Block { line, info, body: body.collect() })
        })
    }

    pub fn examples(&self) -> Vec<Example<'_>> {
        let mut examples = Vec::new();
        for block in self.blocks().filter(|block| block.info == "console") {
            let mut line = block.line + 1;
            for lines in block.body.chunk_by(|_, next| !next.starts_with("$ ")) {
                let Some(command) = lines[0].strip_prefix("$ ") else {
                    panic!("{}:{line}: a console block starts with `$ `", self.name)
                };
                examples.push(Example { line, command, output: lines[1..].into() });
                line += lines.len();
            }
        }
        examples
    }
}

impl Block<'_> {
    /// The file that it quotes, from a fence such as `rust from=PATH`.
    pub fn source(&self) -> Option<&str> {
        self.info.split(' ').find_map(|word| word.strip_prefix("from="))
    }

    /// Whether its lines stand in `code`, however deeply indented.
    pub fn is_part_of(&self, code: &str) -> bool {
        let quoted = ["…"].iter().chain(&self.body).chain(&["…"]).map(|line| line.trim());
        fits(&Vec::from_iter(quoted), &Vec::from_iter(code.lines().map(str::trim)))
    }
}

/// Whether `lines` are the ones shown, with any lines in place of each gap.
pub fn fits(shown: &[&str], lines: &[&str]) -> bool {
    let runs = Vec::from_iter(shown.split(|&line| matches!(line.trim(), "…" | "// …")));
    let [first, middle @ .., last] = &runs[..] else { return shown == lines };
    let between = lines.strip_prefix(*first).and_then(|rest| rest.strip_suffix(*last));
    let Some(mut rest) = between else { return false };
    middle.iter().all(|run| {
        let found = (0..=rest.len()).find_map(|at| rest[at..].strip_prefix(*run));
        found.map(|after| rest = after).is_some()
    })
}
