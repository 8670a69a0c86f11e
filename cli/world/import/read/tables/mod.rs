//! The five SLK tables, known by their columns. Their cells are kept until every file has been
//! read, so the order in which the tables come does not matter.

mod abilities;
mod kinds;
mod slk;

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use serde_json::{Map, Value};

use super::{MAX_NAME_BYTES, Message, Notes, Remark, as_thousands, decimal, number};
use crate::words::{counted, excerpt};

struct Layout {
    name: &'static str,
    id: &'static str,
    /// A table with the id column but none of these is another of the game's many.
    columns: &'static [&'static str],
}

const ABILITY_DATA: Layout = Layout {
    name: "AbilityData",
    id: "alias",
    columns: &["code", "DataA1", "DataB1", "Data11", "Data12", "Dur1"],
};

const LAYOUTS: [Layout; 5] = [
    ABILITY_DATA,
    Layout {
        name: "UnitBalance",
        id: "unitBalanceID",
        columns: &["realHP", "HP", "regenHP", "regenType", "sight", "nsight", "spd"],
    },
    Layout { name: "UnitData", id: "unitID", columns: &["canSleep"] },
    Layout { name: "UnitWeapons", id: "unitWeapID", columns: &["acquire"] },
    Layout { name: "UnitAbilities", id: "unitAbilID", columns: &["abilList"] },
];

type Section = Map<String, Value>;
type Rows = BTreeMap<String, Row>;

#[derive(Default)]
pub struct Tables {
    abilities: Rows,
    units: Rows,
}

/// A cell for each column of the files that have this row, even if they leave it blank.
#[derive(Default)]
struct Row(Vec<Cell>);

struct Cell {
    column: &'static str,
    text: String,
    file: Rc<str>,
    line: usize,
}

/// Why a row gives no entry.
enum Flaw {
    /// A cell cannot be read, which stops the import.
    Unreadable(String),
    /// The row is sound, but config has no room for its values.
    Unfit(String),
}

impl Tables {
    /// Lays a table over those before it, and says what it took.
    pub fn add(&mut self, file: &str, text: &str, notes: &mut Notes) -> Result<String, Remark> {
        let cells = slk::cells(text, notes)?;
        let mut rows = cells.chunk_by(|a, b| a.row == b.row);
        // Spreadsheet users put a title above the header.
        let Some((layout, header)) = rows.by_ref().take(8).find_map(recognise) else {
            let names = LAYOUTS.map(|layout| layout.name).join(", ");
            return Ok(format!("nothing, since its columns are not those of {names}"));
        };
        let table =
            if layout.id == ABILITY_DATA.id { &mut self.abilities } else { &mut self.units };
        let (file, mut count) = (Rc::from(file), 0);
        for cells in rows {
            let find = |name| {
                let column = *header.get(name)?;
                cells.iter().rfind(|cell| cell.column == column)
            };
            let Some(id) = find(layout.id).filter(|id| !id.text.is_empty()) else { continue };
            if id.text.len() > MAX_NAME_BYTES {
                let problem =
                    format!("passed over {}: an id is at most 64 bytes", excerpt(id.text));
                notes.passed_over.push(Remark::at(id.line, problem));
                continue;
            }
            let row = table.entry(id.text.into()).or_default();
            for &column in layout.columns.iter().filter(|&column| header.contains_key(column)) {
                let (text, line) =
                    find(column).map_or(("", id.line), |cell| (cell.text, cell.line));
                row.0.retain(|cell| cell.column != column);
                row.0.push(Cell { column, text: text.into(), file: Rc::clone(&file), line });
            }
            count += 1;
        }
        Ok(format!("{} of {}", counted(count, "row"), layout.name))
    }

    /// Config `abilities` and `kinds`.
    pub fn finish(&self, messages: &mut Vec<Message>) -> Result<(Section, Section), String> {
        let abilities = entries(&self.abilities, messages, |id, row| {
            abilities::entry(id, row, &self.abilities)
        })?;
        let kinds = entries(&self.units, messages, |_, row| kinds::entry(row, &self.abilities))?;
        if !self.abilities.is_empty() || !self.units.is_empty() {
            let (abilities, kinds) =
                (counted(abilities.len(), "ability"), counted(kinds.len(), "kind"));
            messages.push(Message::Note(format!("the tables give {abilities} and {kinds}")));
        }
        messages.extend(kinds::shortfalls(&self.units, &self.abilities));
        Ok((abilities, kinds))
    }
}

/// The table that has `header` for its first row, and where its columns stand.
fn recognise(header: &[slk::Cell]) -> Option<(&'static Layout, HashMap<&'static str, u32>)> {
    let find = |name: &'static str| {
        header.iter().find(|cell| cell.text.eq_ignore_ascii_case(name)).map(|at| (name, at.column))
    };
    LAYOUTS.iter().find_map(|layout| {
        let id = find(layout.id)?;
        let columns: HashMap<_, _> =
            layout.columns.iter().copied().filter_map(find).chain([id]).collect();
        // AbilityBuffData has `alias` and `code` too.
        let telling = columns.keys().any(|&column| column != layout.id && column != "code");
        (telling || (columns.len() > 1 && find("isEffect").is_none())).then_some((layout, columns))
    })
}

fn entries(
    rows: &Rows,
    messages: &mut Vec<Message>,
    entry: impl Fn(&str, &Row) -> Result<Option<Value>, Flaw>,
) -> Result<Section, String> {
    let mut section = Map::new();
    for (id, row) in rows {
        match entry(id, row) {
            Ok(entry) => section.extend(entry.map(|entry| (id.clone(), entry))),
            Err(Flaw::Unreadable(why)) => return Err(format!("{why}, in row {id}")),
            Err(Flaw::Unfit(why)) => {
                messages.push(Message::Note(format!("{why}; passed over {id}")))
            }
        }
    }
    Ok(section)
}

impl Row {
    fn cell(&self, column: &str) -> Option<&Cell> {
        self.0.iter().find(|cell| cell.column == column)
    }

    /// The first of `columns` that is not blank.
    fn filled(&self, columns: &[&str]) -> Option<&Cell> {
        columns.iter().find_map(|column| self.cell(column).filter(|cell| !cell.text.is_empty()))
    }
}

impl Cell {
    /// A blank is 0.
    fn number(&self, range: RangeInclusive<f64>) -> Result<Value, Flaw> {
        let value = if self.text.is_empty() { Some(0.0) } else { decimal(&self.text) };
        let value = value.ok_or_else(|| self.unreadable("is not a number"))?;
        if let Some(thousands) = as_thousands(&self.text) {
            return Err(self.unreadable(&format!("is ambiguous: write {thousands} or {value}")));
        }
        if !range.contains(&value) {
            return Err(self.unfit(&format!("is not from {} to {}", range.start(), range.end())));
        }
        Ok(number(value))
    }

    fn unreadable(&self, problem: &str) -> Flaw {
        Flaw::Unreadable(self.blame(problem))
    }

    fn unfit(&self, problem: &str) -> Flaw {
        Flaw::Unfit(self.blame(problem))
    }

    fn blame(&self, problem: &str) -> String {
        let text = if self.text.is_empty() {
            "blank".into()
        } else {
            format!("`{}`", excerpt(&self.text))
        };
        Remark::at(self.line, format!("{} is {text}, which {problem}", self.column))
            .in_file(&self.file)
    }
}
