//! The boundary between the decimals that people write and the whole units that rules use. It is
//! the only place for a float, and it rounds once, on the digits as written.

use alloc::format;
use core::fmt;

use serde::{Deserialize, Deserializer, Serializer, de};

use crate::Invalid;

/// Quantities saturate at this many units. It is far past every range, and small enough that any
/// quantity survives being printed as a float and read again.
pub(super) const LARGEST: i64 = 100_000_000_000_000;

/// How many whole units make one of a quantity.
#[derive(Clone, Copy)]
pub(crate) struct Scale(pub i64);

/// Only hours have this scale, and only they may be written `HH:MM`.
pub(super) const HOUR: Scale = Scale(3_600_000);

/// Division to the nearest whole, halves away from zero. `divisor` is positive.
pub(crate) fn divide_rounded(dividend: i128, divisor: i128) -> i128 {
    (dividend + dividend.signum() * (divisor / 2)) / divisor
}

#[inline]
pub(super) const fn saturate(units: i128) -> i64 {
    if units.unsigned_abs() > LARGEST as u128 {
        units.signum() as i64 * LARGEST
    } else {
        units as i64
    }
}

impl Scale {
    pub fn read_float(self, number: f64) -> Result<i64, Invalid> {
        self.read_clear_of_a_half(number).map_or_else(|| self.read_digits(number), Ok)
    }

    /// Below 2⁴⁰ units, the product is within 2⁻¹² of what the digits would give. So unless it lies
    /// near a half, it rounds as they do, at a small part of the cost of spelling them.
    #[expect(clippy::float_arithmetic, reason = "its error cannot change the result")]
    fn read_clear_of_a_half(self, number: f64) -> Option<i64> {
        let size = number.abs() * self.0 as f64;
        let whole = size as i64;
        let past_half = size - whole as f64 - 0.5;
        let units = (whole < 1 << 40 && past_half.abs() > 0.001)
            .then(|| whole + i64::from(past_half > 0.0))?;
        Some(if number < 0.0 { -units } else { units })
    }

    fn read_digits(self, number: f64) -> Result<i64, Invalid> {
        // A float's shortest spelling is what was typed: 1.0005 is not 1.000499….
        let written = format!("{number:e}");
        let (mantissa, exponent) =
            written.split_once('e').ok_or(Invalid::value("a number must be finite"))?;
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i32);
        let digits = mantissa
            .bytes()
            .filter(u8::is_ascii_digit)
            .fold(0, |n, d| n * 10 + i128::from(d - b'0'));
        let scaled = digits * i128::from(if mantissa.starts_with('-') { -self.0 } else { self.0 });
        let power = exponent.parse::<i32>().unwrap_or(0) - decimals;
        let factor = 10_i128.pow(power.unsigned_abs().min(30));
        Ok(saturate(if power < 0 {
            divide_rounded(scaled, factor)
        } else {
            scaled.saturating_mul(factor)
        }))
    }

    pub fn read_text(self, text: &str) -> Result<i64, Invalid> {
        match text.split_once(':') {
            Some((hour, rest)) if self.0 == HOUR.0 => read_clock(hour, rest)
                .ok_or(Invalid::value("a time is HH:MM or HH:MM:SS, with 00 to 59 after a colon")),
            _ => self.read_float(text.parse().map_err(|_| Invalid::value("expected a number"))?),
        }
    }

    /// The shortest decimal that reads back as `units`: its digits, and the power of ten under them.
    fn shortest(self, units: i64) -> (i64, i64) {
        let (units, scale) = (i128::from(units), i128::from(self.0));
        let mut power = 1;
        loop {
            let digits = divide_rounded(units * power, scale);
            if divide_rounded(digits * scale, power) == units {
                return (digits as i64, power as i64);
            }
            power *= 10;
        }
    }

    pub fn display(self, units: i64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.to_short_float(units), f)
    }

    /// What [`serialize`](Self::serialize) writes for people.
    pub fn to_short_float(self, units: i64) -> f64 {
        let (digits, power) = self.shortest(units);
        quotient(digits, power)
    }

    pub fn to_float(self, units: i64) -> f64 {
        quotient(units, self.0)
    }

    /// `units` as a JSON number with every digit, where a shorter one would only be near.
    pub fn exact(self, units: i64) -> serde_json::Value {
        if units % self.0 == 0 { (units / self.0).into() } else { self.to_float(units).into() }
    }

    /// Writes a decimal for people, and whole units for machines.
    pub fn serialize<S: Serializer>(self, units: i64, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_i64(units);
        }
        match self.shortest(units) {
            (whole, 1) => serializer.serialize_i64(whole),
            (digits, power) => serializer.serialize_f64(quotient(digits, power)),
        }
    }
}

/// Reads a quantity as a newtype, whose name tells the view's check of paths which quantity it is.
pub(super) struct Named(pub Scale);

impl<'de> de::Visitor<'de> for Named {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        de::Visitor::expecting(&self.0, f)
    }

    #[inline]
    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<i64, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(self.0)
        } else {
            i64::deserialize(deserializer).map(|units| saturate(units.into()))
        }
    }

    // Some formats, such as serde's own for plain values, pass over a newtype.
    fn visit_i64<E: de::Error>(self, whole: i64) -> Result<i64, E> {
        self.0.visit_i64(whole)
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<i64, E> {
        self.0.visit_u64(whole)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<i64, E> {
        self.0.visit_f64(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<i64, E> {
        self.0.visit_str(text)
    }
}

#[expect(clippy::float_arithmetic, reason = "for printing only")]
fn quotient(dividend: i64, divisor: i64) -> f64 {
    dividend as f64 / divisor as f64
}

fn read_clock(hour: &str, rest: &str) -> Option<i64> {
    let (minute, second) = rest.split_once(':').unwrap_or((rest, "00"));
    let sixtieth =
        |part: &str| part.parse::<u8>().ok().filter(|&n| n < 60 && part.len() == 2).map(i128::from);
    let minutes = i128::from(hour.parse::<u32>().ok()?) * 60 + sixtieth(minute)?;
    Some(saturate((minutes * 60 + sixtieth(second)?) * 1000))
}

impl de::Visitor<'_> for Scale {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.0 == HOUR.0 { "hours, such as 18.5 or 18:30" } else { "a number" })
    }

    fn visit_i64<E>(self, whole: i64) -> Result<i64, E> {
        Ok(saturate(i128::from(whole) * i128::from(self.0)))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<i64, E> {
        Ok(saturate(i128::from(whole) * i128::from(self.0)))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<i64, E> {
        self.read_float(number).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<i64, E> {
        self.read_text(text).map_err(E::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_is_rounded_once_on_its_digits() {
        let read = |text| Scale(1000).read_text(text).unwrap();
        assert_eq!(
            ["1.0005", "-1.0005", "0.0004", "1e-300", "0.1"].map(read),
            [1001, -1001, 0, 0, 100]
        );
        assert_eq!(["1e300", "-1e300"].map(read), [LARGEST, -LARGEST]);
        assert!(["nan", "inf", "1:30", ""].iter().all(|text| Scale(1000).read_text(text).is_err()));
    }

    #[test]
    fn the_quick_way_rounds_as_the_digits_do() {
        let mut quick = 0;
        for scale in [Scale(1000), Scale(1024), Scale(1 << 24), HOUR] {
            for whole in [0, 1, 12_345, -7, (1 << 40) - 1, 1 << 40, -(1 << 46)] {
                for part in 0..2000 {
                    let number = quotient(whole * 2000 + part, scale.0 * 2000);
                    assert_eq!(scale.read_float(number), scale.read_digits(number), "{number}");
                    quick += u32::from(scale.read_clear_of_a_half(number).is_some());
                }
            }
        }
        assert!(quick > 30_000, "{quick}");
    }

    #[test]
    fn hours_may_be_written_as_a_clock() {
        assert_eq!(HOUR.read_text("18:30"), HOUR.read_text("18.5"));
        assert_eq!(HOUR.read_text("0:00:01"), Ok(1000));
        assert!(["1:60", "1:5", "-1:30", "1:30:"].iter().all(|text| HOUR.read_text(text).is_err()));
    }

    #[test]
    fn what_is_printed_reads_back_the_same() {
        for scale in [Scale(1000), Scale(1024), Scale(1 << 24), HOUR] {
            for units in (-1100..1100).chain(LARGEST - 1100..=LARGEST) {
                let (digits, power) = scale.shortest(units);
                assert_eq!(scale.read_float(quotient(digits, power)), Ok(units));
            }
        }
    }
}
