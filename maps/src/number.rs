//! Numbers as text files write them, and as config takes them.

use serde_json::Value;

/// The longest duration that config takes.
pub const YEAR_SECONDS: f64 = 365.0 * 86_400.0;

/// The longest distance that config takes, and the largest coordinate.
pub const MAX_RANGE: f64 = 500_000.0;

/// Reads a finite number, with a decimal point or a decimal comma.
pub fn decimal(text: &str) -> Option<f64> {
    let value: f64 = text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?;
    value.is_finite().then_some(value)
}

/// The value of `text` if its comma could be parting thousands.
pub fn as_thousands(text: &str) -> Option<f64> {
    let (whole, rest) = text.trim_start_matches('+').split_once(',')?;
    let grouped = (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3;
    format!("{whole}{rest}").parse::<u32>().ok().filter(|_| grouped).map(f64::from)
}

/// `value` as JSON, with no `.0` after a whole number.
pub fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
