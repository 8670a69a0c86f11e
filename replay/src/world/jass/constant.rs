//! Evaluates a constant JASS expression. As in JASS, dividing two integers drops the remainder.

use super::call::Scanner;
use super::natives::MELEE_START;
use crate::{LineError, text};

const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub enum Constant {
    Integer(i32),
    Real(f64),
    Boolean(bool),
    String(String),
    Comparison(&'static str),
    TimeOfDay,
}

use Constant::{Boolean, Comparison, Integer, Real, TimeOfDay};

/// The comparisons come first, in the order that `ConvertLimitOp` numbers them.
const NAMED: [(&str, Constant); 13] = [
    ("LESS_THAN", Comparison("lt")),
    ("LESS_THAN_OR_EQUAL", Comparison("le")),
    ("EQUAL", Comparison("eq")),
    ("GREATER_THAN_OR_EQUAL", Comparison("ge")),
    ("GREATER_THAN", Comparison("gt")),
    ("NOT_EQUAL", Comparison("ne")),
    ("GAME_STATE_TIME_OF_DAY", TimeOfDay),
    ("bj_TOD_DAWN", Real(6.0)),
    ("bj_TOD_DUSK", Real(18.0)),
    ("bj_MELEE_STARTING_TOD", Real(MELEE_START)),
    ("true", Boolean(true)),
    ("false", Boolean(false)),
    ("null", Constant::String(String::new())),
];

/// Binary operators, from the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["and", "or"], &["+", "-"], &["*", "/"]];

impl Constant {
    pub fn real(&self) -> Option<f64> {
        match *self {
            Integer(value) => Some(value.into()),
            Real(value) => value.is_finite().then_some(value),
            _ => None,
        }
    }

    pub fn whole(&self) -> Option<i64> {
        self.real().filter(|value| value.fract() == 0.0).map(|value| value as i64)
    }
}

/// The value of all that `scanner` has left.
pub fn evaluate(mut scanner: Scanner) -> Result<Constant, LineError> {
    let value = binary(&mut scanner, 0, 0)?;
    if scanner.rest().is_empty() { Ok(value) } else { Err(scanner.fault("expected `,` or `)`")) }
}

fn binary(scanner: &mut Scanner, level: usize, depth: usize) -> Result<Constant, LineError> {
    let Some(operators) = OPERATORS.get(level) else { return operand(scanner, depth) };
    let start = scanner.position();
    let mut left = binary(scanner, level + 1, depth)?;
    let mut last = None;
    while let Some(&operator) = operators.iter().find(|operator| eat_operator(scanner, operator)) {
        let right = binary(scanner, level + 1, depth)?;
        let fault = |problem| LineError::new(start..scanner.position(), problem);
        // JASS and Lua disagree on which of the two binds tighter.
        if level == 0 && last.replace(operator).is_some_and(|last| last != operator) {
            return Err(fault("put brackets where `and` meets `or`".into()));
        }
        left = apply(left, operator, right)
            .ok_or_else(|| fault(format!("`{operator}` gives no value here")))?;
    }
    Ok(left)
}

fn eat_operator(scanner: &mut Scanner, operator: &str) -> bool {
    operator.parse().is_ok_and(|mark| scanner.eat(mark)) || scanner.eat_word(operator)
}

fn apply(left: Constant, operator: &str, right: Constant) -> Option<Constant> {
    Some(match (left, operator, right) {
        (Boolean(a), "and", Boolean(b)) => Boolean(a && b),
        (Boolean(a), "or", Boolean(b)) => Boolean(a || b),
        (Constant::String(a), "+", Constant::String(b)) => Constant::String(a + &b),
        (Integer(a), "+", Integer(b)) => Integer(a.checked_add(b)?),
        (Integer(a), "-", Integer(b)) => Integer(a.checked_sub(b)?),
        (Integer(a), "*", Integer(b)) => Integer(a.checked_mul(b)?),
        (Integer(a), "/", Integer(b)) => Integer(a.checked_div(b)?),
        (a, "+", b) => Real(a.real()? + b.real()?),
        (a, "-", b) => Real(a.real()? - b.real()?),
        (a, "*", b) => Real(a.real()? * b.real()?),
        (a, "/", b) => Real(a.real()? / b.real().filter(|&b| b != 0.0)?),
        _ => return None,
    })
}

fn operand(scanner: &mut Scanner, depth: usize) -> Result<Constant, LineError> {
    if depth > MAX_DEPTH {
        return Err(scanner.fault(format!("an expression nests at most {MAX_DEPTH} levels")));
    }
    let here = *scanner;
    if let Some(sign) = ["-", "+"].into_iter().find(|sign| eat_operator(scanner, sign)) {
        let signed = apply(Integer(0), sign, operand(scanner, depth + 1)?);
        signed.ok_or_else(|| here.fault("expected a number"))
    } else if scanner.eat_word("not") {
        match operand(scanner, depth + 1)? {
            Boolean(value) => Ok(Boolean(!value)),
            _ => Err(here.fault("`not` takes `true` or `false`")),
        }
    } else if scanner.eat('(') {
        let value = binary(scanner, 0, depth + 1)?;
        if scanner.eat(')') { Ok(value) } else { Err(scanner.fault("expected `)`")) }
    } else if let Some(text) = scanner.string()? {
        Ok(Constant::String(text))
    } else if here.rest().starts_with(|c: char| c.is_ascii_digit() || matches!(c, '.' | '$')) {
        let digits = scanner.take_while(|c| c.is_alphanumeric() || matches!(c, '.' | '$'));
        number(digits).ok_or_else(|| here.fault("expected a number, such as 6 or 18.5"))
    } else {
        named(scanner, depth)
    }
}

fn number(digits: &str) -> Option<Constant> {
    if let Some(hex) = ["$", "0x", "0X"].iter().find_map(|mark| digits.strip_prefix(mark)) {
        return u32::from_str_radix(hex, 16).ok().map(|bits| Integer(bits.cast_signed()));
    }
    // A leading zero makes octal, but whoever types `09` for an hour means nine.
    let octal = digits.strip_prefix('0').and_then(|rest| i32::from_str_radix(rest, 8).ok());
    octal.or(digits.parse().ok()).map(Integer).or(digits.parse().ok().map(Real))
}

fn named(scanner: &mut Scanner, depth: usize) -> Result<Constant, LineError> {
    let start = scanner.position();
    let name = scanner.word();
    let known = NAMED.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    let value = match known {
        Some((_, value)) => Some(value),
        None if name.is_empty() => return Err(scanner.fault("expected a value")),
        None if scanner.rest().starts_with('(') => {
            operand(scanner, depth + 1).ok().and_then(|value| convert(name, &value))
        }
        None => None,
    };
    value.ok_or_else(|| {
        let meant = text::nearest(name, NAMED.map(|(known, _)| known));
        let hint = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        LineError::new(start..start + name.len(), format!("`{name}` is not a constant{hint}"))
    })
}

/// The conversions that the editor and optimisers leave around constants.
fn convert(function: &str, value: &Constant) -> Option<Constant> {
    match (function.to_ascii_lowercase().as_str(), value.whole()) {
        ("i2r", Some(_)) => value.real().map(Real),
        ("r2i", _) => value.real().map(|real| Integer(real as i32)),
        ("convertfgamestate", Some(2)) => Some(TimeOfDay),
        ("convertlimitop", Some(op @ 0..6)) => Some(NAMED[op as usize].1.clone()),
        _ => None,
    }
}
