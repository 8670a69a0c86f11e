//! The readers of map files. Each is a pure function from bytes to data and [`Notes`], and none
//! reaches outside this folder, so that a fuzzer can include it whole.

pub mod misc;
mod notes;

pub use notes::{Notes, Remark};

use serde_json::Value;

/// Reads a finite number, with a decimal point or a decimal comma.
fn decimal(text: &str) -> Option<f64> {
    let value: f64 = text.parse().or_else(|_| text.replacen(',', ".", 1).parse()).ok()?;
    value.is_finite().then_some(value)
}

/// `value` as JSON, with no `.0` after a whole number.
fn number(value: f64) -> Value {
    let whole = value as i64;
    if whole as f64 == value { whole.into() } else { value.into() }
}
