//! Makes config `kinds` of the four unit tables. A kind has the fields of the tables that list it.

use serde_json::{Map, Value};

use super::super::{MAX_NAME_BYTES, Message, decimal};
use super::{Cell, Flaw, Row, Rows, abilities};
use crate::words::counted;

const MAX_HP: f64 = 1e9;
const MAX_RANGE: f64 = 500_000.0;

const RANGES: [(&str, &str); 4] =
    [("sight_day", "sight"), ("sight_night", "nsight"), ("acquire", "acquire"), ("speed", "spd")];

const REGEN_TYPES: [&str; 5] = ["none", "always", "day", "night", "blight"];

const TRUE_SIGHT_CODES: [&str; 2] = ["Atru", "Adet"];

pub fn entry(row: &Row, abilities: &Rows) -> Result<Option<Value>, Flaw> {
    let Some(hp) = hit_points(row) else { return Ok(None) };
    let mut kind = Map::new();
    let mut set = |field: &str, value| kind.insert(field.into(), value);
    set("hp", hp.number(0.001..=MAX_HP)?);
    if let Some(cell) = row.cell("regenHP") {
        set("regen", cell.number(-MAX_HP..=MAX_HP)?);
    }
    if let Some(cell) = row.cell("regenType") {
        set("regen_type", regen_type(cell)?.into());
    }
    for (field, column) in RANGES {
        if let Some(cell) = row.cell(column) {
            set(field, cell.number(0.0..=MAX_RANGE)?);
        }
    }
    if let Some(cell) = row.cell("canSleep") {
        set("can_sleep", flag(cell)?.into());
    }
    if let Some(cell) = row.cell("abilList") {
        let ids = ability_ids(cell)?;
        let reveals = |id: &&str| TRUE_SIGHT_CODES.contains(&abilities::code(id, abilities));
        set("true_sight", ids.iter().any(reveals).into());
        set("abilities", ids.into());
    }
    Ok(Some(kind.into()))
}

/// What the kinds lack for want of a table or a column.
pub fn shortfalls(units: &Rows, abilities: &Rows) -> Vec<Message> {
    let count = |test: &dyn Fn(&Row) -> bool| {
        let count = units.values().filter(|row| test(row)).count();
        (count > 0).then(|| counted(count, "unit"))
    };
    let unlisted = count(&|row| hit_points(row).is_none()).map(|units| {
        format!("passed over {units} with no row in UnitBalance, and so no hit points")
    });
    let base_hp =
        count(&|row| hit_points(row).is_some_and(|cell| cell.column == "HP")).map(|units| {
            format!("took HP for {units} with no realHP; it leaves out a hero's strength")
        });
    let uncoded = count(&|row| abilities.is_empty() && row.filled(&["abilList"]).is_some())
        .map(|units| format!("without AbilityData, {units} may lack meld and true sight"));
    [unlisted, base_hp, uncoded].into_iter().flatten().map(Message::Note).collect()
}

/// Optimisers drop `realHP`, which the game works out for itself.
fn hit_points(row: &Row) -> Option<&Cell> {
    row.filled(&["realHP", "HP"]).or(row.cell("realHP")).or(row.cell("HP"))
}

fn regen_type(cell: &Cell) -> Result<&'static str, Flaw> {
    let text = if cell.text.is_empty() { "none" } else { &cell.text };
    let known = REGEN_TYPES.into_iter().find(|known| known.eq_ignore_ascii_case(text));
    known.ok_or_else(|| cell.unreadable(&format!("is not one of {}", REGEN_TYPES.join(", "))))
}

fn flag(cell: &Cell) -> Result<bool, Flaw> {
    match cell.text.to_ascii_lowercase().as_str() {
        "" | "false" => Ok(false),
        "true" => Ok(true),
        text => {
            decimal(text).map(|value| value != 0.0).ok_or_else(|| cell.unreadable("is not 0 or 1"))
        }
    }
}

fn ability_ids(cell: &Cell) -> Result<Vec<&str>, Flaw> {
    let ids = cell.text.split(',').map(str::trim).filter(|id| !matches!(*id, "" | "-" | "_"));
    let ids: Vec<_> = ids.collect();
    if ids.iter().any(|id| id.len() > MAX_NAME_BYTES) {
        return Err(cell.unfit("holds an id of more than 64 bytes"));
    }
    Ok(ids)
}
