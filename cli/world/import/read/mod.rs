//! The readers of map files. Each is a pure function from bytes to data and [`Notes`], and none
//! reaches past this folder and `words`, so that a fuzzer can include both and call [`Import::add`].

mod archive;
mod format;
mod gather;
mod map;
pub mod misc;
mod model;
mod notes;
mod script;
mod strings;
mod tables;

use serde_json::Value;

pub use self::gather::{Import, Imported};
pub use self::map::MapFiles;
pub use self::notes::{Message, Notes, Remark};

/// The largest file that is read, apart from an archive.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// The longest id or name that config takes.
const MAX_NAME_BYTES: usize = 64;

/// The longest duration that config takes.
const YEAR_SECONDS: f64 = 365.0 * 86_400.0;

/// Reads a finite number, with a decimal point or a decimal comma.
fn decimal(text: &str) -> Option<f64> {
    let value: f64 = text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?;
    value.is_finite().then_some(value)
}

/// The value of `text` if its comma could be parting thousands.
fn as_thousands(text: &str) -> Option<f64> {
    let (whole, rest) = text.trim_start_matches('+').split_once(',')?;
    let grouped = (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3;
    format!("{whole}{rest}").parse::<u32>().ok().filter(|_| grouped).map(f64::from)
}

/// `value` as JSON, with no `.0` after a whole number.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
