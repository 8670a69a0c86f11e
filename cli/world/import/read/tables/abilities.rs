//! Makes config `abilities` of the rows whose base code is one that daystep plays.

use serde_json::{Value, json};

use super::super::YEAR_SECONDS;
use super::{Flaw, Row, Rows};

/// The first release named its data columns by number.
const DATA_A: &[&str] = &["DataA1", "Data11"];
const DATA_B: &[&str] = &["DataB1", "Data12"];

/// The stock ability whose behaviour `id` has.
pub fn code<'a>(id: &'a str, abilities: &'a Rows) -> &'a str {
    abilities.get(id).and_then(|row| row.filled(&["code"])).map_or(id, |cell| &cell.text)
}

pub fn entry(id: &str, row: &Row, abilities: &Rows) -> Result<Option<Value>, Flaw> {
    let code = code(id, abilities);
    let cell = |columns| row.filled(columns).or_else(|| abilities.get(code)?.filled(columns));
    let up_to = |most, columns| cell(columns).map_or(Ok(0.into()), |cell| cell.number(0.0..=most));
    let whole = |most, columns| match (up_to(most, columns)?, cell(columns)) {
        (value, Some(cell)) if !value.is_i64() => Err(cell.unfit("is not a whole number")),
        (value, _) => Ok(value),
    };
    Ok(match code {
        "AIct" => Some(json!({
            "kind": "false_time",
            "hour": whole(999.0, DATA_A)?,
            "minute": whole(59.0, DATA_B)?,
            "seconds": up_to(YEAR_SECONDS, &["Dur1"])?,
        })),
        "Ashm" | "Ahid" => Some(json!({
            "kind": "meld",
            "fade": up_to(YEAR_SECONDS, DATA_A)?,
            "passive": code == "Ahid",
        })),
        _ => None,
    })
}
