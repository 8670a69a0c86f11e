//! Makes config `abilities` of the objects whose base code is one that daystep plays.

use serde_json::{Value, json};

use super::catalog::Catalog;
use super::row::{Cell, Cells, Misfits, Row};
use crate::MAX_NAME_BYTES;
use crate::number::{MAX_RANGE, YEAR_SECONDS, number};

/// The first release named its data columns by number.
const DATA_A: &[&str] = &["DataA1", "Data11"];
const DATA_B: &[&str] = &["DataB1", "Data12"];

/// The research that the towers' detection needs.
const MAGIC_SENTRY: &str = "Rhse";

pub struct Ability<'a> {
    /// The stock ability whose behaviour it has.
    pub code: &'a str,
    cells: Cells<'a>,
    /// The row of `code`, for the cells that it leaves blank.
    stock: Option<&'a Row>,
}

impl<'a> Ability<'a> {
    pub fn of(id: &'a str, abilities: &'a Catalog) -> Self {
        let cells = abilities.cells(id);
        let code = cells.filled("code").map_or(abilities.base(id), |cell| &cell.text);
        Self { code, cells, stock: abilities.rows.get(code) }
    }

    /// Whether it detects, but no file says how far.
    pub fn detects_without_range(&self) -> bool {
        self.detects() && self.cell(&["Rng1"]).is_none() && self.cells.cell("Rng1").is_none()
    }

    /// Whether it is an Ultravision that needs no research.
    pub fn always_sees_at_night(&self) -> bool {
        self.code == "Ault" && self.research("Reuv").is_empty()
    }

    /// What it needs. No table has that, so it is `stock` unless the map has changed it.
    fn research(&self, stock: &'a str) -> Vec<&'a str> {
        let is_unchecked =
            self.cells.cell("checkDep").is_some_and(|it| matches!(&*it.text, "" | "0"));
        let list = self.cells.cell("Requires").map_or(stock, |cell| &cell.text);
        let is_id = |id: &&str| !matches!(*id, "" | "0" | "-" | "_") && id.len() <= MAX_NAME_BYTES;
        list.split(',').map(str::trim).filter(is_id).filter(|_| !is_unchecked).collect()
    }

    pub fn lacks_base(&self) -> bool {
        self.cells.row.is_none() && self.stock.is_none()
    }

    pub fn entry(&self, misfits: &mut Misfits) -> Result<Option<Value>, String> {
        let mut read = |columns, most, is_whole| match self.cell(columns) {
            Some(cell) if is_whole => misfits.whole(cell, 0.0..=most).map(number),
            Some(cell) => misfits.number(cell, 0.0..=most).map(number),
            None => Ok(0.into()),
        };
        Ok(Some(match self.code {
            "AIct" => json!({
                "kind": "false_time",
                "hour": read(DATA_A, 999.0, true)?,
                "minute": read(DATA_B, 59.0, true)?,
                "seconds": read(&["Dur1"], YEAR_SECONDS, false)?,
            }),
            "Ashm" | "Ahid" => json!({
                "kind": "meld",
                "fade": read(DATA_A, YEAR_SECONDS, false)?,
                "passive": self.code == "Ahid",
            }),
            // `Aeth` is called Ghost too, but it only lets others walk through the unit.
            "Agho" | "Apiv" => json!({
                "kind": "invisible",
                // The duration is how long it shows after an attack.
                "while_attacking": self.code == "Apiv" && self.is_zero(&["Dur1"]),
                "passive": self.is_zero(DATA_A),
            }),
            "Ault" => json!({"kind": "ultravision"}),
            _ if self.detects() && !self.detects_without_range() => {
                let mut entry =
                    json!({"kind": "detect", "range": read(&["Rng1"], MAX_RANGE, false)?});
                let research = self.research(if self.code == "Adts" { MAGIC_SENTRY } else { "" });
                if !research.is_empty() {
                    entry["research"] = research.into();
                }
                entry
            }
            _ => return Ok(None),
        }))
    }

    /// The data says what is detected: 0 nothing, 1 the invisible, 2 the burrowed, 3 both.
    fn detects(&self) -> bool {
        matches!(self.code, "Atru" | "Adet" | "Agyv" | "Adts")
            && self.cell(DATA_A).is_none_or(|cell| !matches!(cell.text.as_str(), "0" | "2"))
    }

    fn is_zero(&self, columns: &[&str]) -> bool {
        self.cell(columns).is_some_and(|cell| cell.number() == Ok(0.0))
    }

    fn cell(&self, columns: &[&str]) -> Option<&'a Cell> {
        let own = columns.iter().find_map(|column| self.cells.filled(column));
        own.or_else(|| columns.iter().find_map(|column| self.stock?.filled(column)))
    }
}
