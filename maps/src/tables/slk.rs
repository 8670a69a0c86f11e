//! Reads the cells of a SYLK spreadsheet. The bounds that a file states are never used.

use crate::notes::{Notes, Remark, excerpt};

pub struct Cell<'a> {
    pub row: u32,
    pub column: u32,
    pub line: usize,
    /// Without quotes or padding, and empty for a blank.
    pub text: &'a str,
}

/// Every cell that has a value, row by row. Of a cell written twice, the later comes last.
pub fn cells<'a>(text: &'a str, notes: &mut Notes) -> Result<Vec<Cell<'a>>, Remark> {
    if !text.trim_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("ID;")) {
        return Err(Remark::at(1, "this is not an SLK table, which starts with `ID;`"));
    }
    let mut cells = Vec::new();
    let (mut row, mut column, mut ended) = (1, 1, false);
    for (line, record) in (1..).zip(text.lines()) {
        let (kind, mut fields) = next_field(record.trim());
        ended |= matches!(kind, "E" | "e");
        // A format record moves the position, as a cell record does.
        if !matches!(kind, "C" | "c" | "F" | "f") {
            continue;
        }
        let mut value = None;
        while !fields.is_empty() {
            let field;
            (field, fields) = next_field(fields);
            match field.as_bytes().first().map(u8::to_ascii_uppercase) {
                Some(b'X') => column = position(field, line)?,
                Some(b'Y') => row = position(field, line)?,
                Some(b'K') if matches!(kind, "C" | "c") => value = Some(plain(&field[1..])),
                _ => {}
            }
        }
        cells.extend(value.map(|text| Cell { row, column, line, text }));
    }
    if !ended {
        notes
            .warnings
            .push(Remark::new("the table has no closing `E` line, so it may be cut short"));
    }
    cells.sort_by_key(|cell| cell.row);
    Ok(cells)
}

/// Splits at the first `;`. One in a quoted value is text, whether or not it is doubled.
fn next_field(fields: &str) -> (&str, &str) {
    let bytes = fields.as_bytes();
    let end = match bytes {
        [b'K' | b'k', b'"', ..] => {
            let closes = |&at: &usize| bytes[at - 1] == b'"' && bytes.get(at + 1) != Some(&b';');
            (3..bytes.len()).filter(|&at| bytes[at] == b';').find(closes)
        }
        _ => bytes.iter().position(|&byte| byte == b';'),
    };
    end.map_or((fields, ""), |end| (&fields[..end], fields[end + 1..].trim_ascii_start()))
}

fn position(field: &str, line: usize) -> Result<u32, Remark> {
    let fault = |_| Remark::at(line, format!("`{}` is not a row or a column", excerpt(field)));
    field[1..].trim_ascii().parse().map_err(fault)
}

pub fn plain(value: &str) -> &str {
    match value.trim().trim_matches('"').trim() {
        "-" | "_" => "",
        text => text,
    }
}
