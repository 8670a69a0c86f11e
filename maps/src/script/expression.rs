//! The few expressions whose values start-up needs: numbers, ids, players, and variables that hold
//! them. Anything else is [`Value::Unknown`].

use super::lexer::{Dialect, Kind, Lexer};
use crate::sides::Player;

/// No expression that matters is longer, and calls within calls must not cost their square.
const MAX_TOKENS: usize = 64;

/// A variable. Each `local` is one of its own, since hooks reuse names such as `old`.
pub type Symbol = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Unknown,
    Integer(i32),
    Real(f64),
    Boolean(bool),
    Player(Player),
    /// So many times a unit's hit points.
    Life(f64),
    Function(usize),
    /// A trigger or a timer.
    Handle(usize),
    /// The unit that this one of start-up's calls creates.
    Unit(usize),
}

pub enum Expression {
    Value(Value),
    Variable(Symbol),
    /// A player, by its number.
    Player(Box<Expression>),
    Arithmetic(u8, Box<[Expression; 2]>),
}

pub const UNKNOWN: Expression = Expression::Value(Value::Unknown);

/// What the game's constants stand for. Optimisers write `ConvertAllianceType(5)` instead.
pub const LIFE: i32 = 0;
pub const PASSIVE: i32 = 0;
pub const SHARED_VISION: i32 = 5;
pub const NO_CREEP_SLEEP: i32 = 25;

impl Value {
    pub fn real(self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(value.into()),
            Self::Real(value) => value.is_finite().then_some(value),
            _ => None,
        }
    }
}

impl Expression {
    pub fn value(&self, variable: &dyn Fn(Symbol) -> Value) -> Value {
        match self {
            Self::Value(value) => *value,
            Self::Variable(symbol) => variable(*symbol),
            Self::Player(number) => match number.value(variable) {
                Value::Integer(number) => {
                    Player::numbered(number).map_or(Value::Unknown, Value::Player)
                }
                neutral @ Value::Player(_) => neutral,
                _ => Value::Unknown,
            },
            Self::Arithmetic(operator, operands) => {
                let [left, right] = operands.each_ref().map(|operand| operand.value(variable));
                apply(left, *operator, right).unwrap_or(Value::Unknown)
            }
        }
    }

    pub fn literal(&self) -> Value {
        self.value(&|_| Value::Unknown)
    }
}

fn apply(left: Value, operator: u8, right: Value) -> Option<Value> {
    use Value::{Integer, Life, Real};
    Some(match (left, operator, right) {
        (Integer(a), b'+', Integer(b)) => Integer(a.checked_add(b)?),
        (Integer(a), b'-', Integer(b)) => Integer(a.checked_sub(b)?),
        (Integer(a), b'*', Integer(b)) => Integer(a.checked_mul(b)?),
        (Integer(a), b'/', Integer(b)) => Integer(a.checked_div(b)?),
        (Life(share), b'*', factor) | (factor, b'*', Life(share)) => Life(share * factor.real()?),
        (a, b'+', b) => Real(a.real()? + b.real()?),
        (a, b'-', b) => Real(a.real()? - b.real()?),
        (a, b'*', b) => Real(a.real()? * b.real()?),
        (a, _, b) => Real(a.real()? / b.real()?),
    })
}

/// Reads ahead of the outline, which goes over the same tokens afterwards.
pub struct Parser<'a, 'b> {
    lexer: Lexer<'a>,
    dialect: Dialect,
    tokens_left: usize,
    /// The number that the outline will give the next function.
    next_function: usize,
    symbol: &'b mut dyn FnMut(&'a str) -> Symbol,
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(
        lexer: Lexer<'a>,
        dialect: Dialect,
        next_function: usize,
        symbol: &'b mut dyn FnMut(&'a str) -> Symbol,
    ) -> Self {
        Self { lexer, dialect, tokens_left: MAX_TOKENS, next_function, symbol }
    }

    /// The arguments in the brackets ahead, as far as they can be told apart.
    pub fn arguments(&mut self) -> Vec<Expression> {
        let mut arguments = Vec::new();
        let mut more = self.lexer.eat("(") && self.lexer.peek() != ")";
        while more {
            arguments.push(self.expression());
            more = self.tokens_left > 0 && self.skip_argument() && self.lexer.eat(",");
        }
        arguments
    }

    pub fn expression(&mut self) -> Expression {
        let sum = self.sum();
        let goes_on = match self.lexer.peek() {
            "and" | "or" | ".." | "==" | "~=" | "!=" | "<" | "<=" | ">" | ">=" => true,
            mark => matches!(mark, "%" | "^" | "&" | "|" | "~" | "[" | "." | ":"),
        };
        match sum {
            function @ Expression::Value(Value::Function(_)) => function,
            _ if goes_on => UNKNOWN,
            sum => sum,
        }
    }

    fn sum(&mut self) -> Expression {
        self.chain(["+", "-"], |parser| parser.chain(["*", "/"], Self::operand))
    }

    fn chain(&mut self, operators: [&str; 2], operand: fn(&mut Self) -> Expression) -> Expression {
        let mut left = operand(self);
        while operators.contains(&self.lexer.peek()) {
            let Some((_, operator)) = self.next() else { return UNKNOWN };
            let mut right = operand(self);
            // Lua's `/` keeps the remainder.
            if (self.dialect, operator) == (Dialect::Lua, "/") {
                right = arithmetic(right, b'*', Value::Real(1.0));
            }
            left = Expression::Arithmetic(operator.as_bytes()[0], Box::new([left, right]));
        }
        left
    }

    fn operand(&mut self) -> Expression {
        if matches!(self.lexer.peek(), "," | ")") {
            return UNKNOWN;
        }
        let Some((kind, text)) = self.next() else { return UNKNOWN };
        Expression::Value(match (kind, text) {
            (Kind::Number, _) => self.number(text).unwrap_or(Value::Unknown),
            (Kind::String, _) if self.dialect == Dialect::Jass && text.starts_with('\'') => {
                id(text)
            }
            (_, "-") => return arithmetic(self.operand(), b'*', Value::Integer(-1)),
            (_, "+") => return self.operand(),
            (_, "(") => {
                let inner = self.expression();
                return if self.close() { inner } else { UNKNOWN };
            }
            (_, "function") if self.lexer.peek() == "(" => {
                self.tokens_left = 0;
                Value::Function(self.next_function)
            }
            (_, "function") => return self.operand(),
            (Kind::Word, _) if self.lexer.eat("(") => return self.call(text),
            (Kind::Word, _) => match constant(text) {
                Some(value) => value,
                None => return Expression::Variable((self.symbol)(text)),
            },
            _ => Value::Unknown,
        })
    }

    /// A call whose opening bracket has been read.
    fn call(&mut self, name: &'a str) -> Expression {
        let value = match name {
            "Player" => Expression::Player(self.expression().into()),
            "ConvertedPlayer" => {
                Expression::Player(arithmetic(self.expression(), b'-', Value::Integer(1)).into())
            }
            "I2R" => arithmetic(self.expression(), b'*', Value::Real(1.0)),
            "Condition"
            | "Filter"
            | "ConvertAllianceType"
            | "ConvertPlayerState"
            | "ConvertUnitState" => self.expression(),
            "FourCC" if self.lexer.peek().starts_with(['"', '\'']) => {
                self.next().map_or(UNKNOWN, |(_, text)| Expression::Value(id(text)))
            }
            "GetTriggeringTrigger" => Expression::Variable((self.symbol)(THIS_TRIGGER)),
            "GetUnitState" if self.skip_argument() && self.lexer.eat(",") => {
                let is_life = self.expression().literal() == Value::Integer(LIFE);
                Expression::Value(if is_life { Value::Life(1.0) } else { Value::Unknown })
            }
            _ => constant(name).map_or(UNKNOWN, Expression::Value),
        };
        let is_function = matches!(value, Expression::Value(Value::Function(_)));
        if is_function || self.close() { value } else { UNKNOWN }
    }

    /// Moves past the bracket that ends this call, and says whether that was next.
    fn close(&mut self) -> bool {
        let is_next = self.lexer.peek() == ")";
        while self.skip_argument() && self.next().is_some_and(|(_, mark)| mark == ",") {}
        is_next
    }

    /// Moves to the comma or bracket that ends an argument, if that is near.
    fn skip_argument(&mut self) -> bool {
        let mut depth = 0_usize;
        while depth > 0 || !matches!(self.lexer.peek(), "," | ")") {
            match self.next() {
                None | Some((_, "function")) => {
                    self.tokens_left = 0;
                    return false;
                }
                Some((_, "(" | "[" | "{")) => depth += 1,
                Some((_, ")" | "]" | "}")) => depth = depth.saturating_sub(1),
                Some(_) => {}
            }
        }
        true
    }

    fn next(&mut self) -> Option<(Kind, &'a str)> {
        self.tokens_left = self.tokens_left.checked_sub(1)?;
        self.lexer.next().map(|token| (token.kind, token.text))
    }

    fn number(&self, digits: &str) -> Option<Value> {
        if let Some(hex) = ["$", "0x", "0X"].iter().find_map(|mark| digits.strip_prefix(mark)) {
            return u32::from_str_radix(hex, 16)
                .ok()
                .map(|bits| Value::Integer(bits.cast_signed()));
        }
        let radix = if self.dialect == Dialect::Jass && digits.starts_with('0') { 8 } else { 10 };
        let whole = i32::from_str_radix(digits, radix).ok().map(Value::Integer);
        whole.or_else(|| digits.parse().ok().map(Value::Real))
    }
}

/// The name of the variable that holds the trigger whose actions are running.
pub const THIS_TRIGGER: &str = "GetTriggeringTrigger()";

fn arithmetic(left: Expression, operator: u8, right: Value) -> Expression {
    Expression::Arithmetic(operator, Box::new([left, Expression::Value(right)]))
}

/// An id in its quotes is a number, whose bytes are its characters.
fn id(quoted: &str) -> Value {
    match *quoted.as_bytes() {
        [_, a, b, c, d, _] => Value::Integer(i32::from_be_bytes([a, b, c, d])),
        [_, character, _] => Value::Integer(character.into()),
        _ => Value::Unknown,
    }
}

fn constant(name: &str) -> Option<Value> {
    Some(match name {
        "true" | "TRUE" => Value::Boolean(true),
        "false" | "FALSE" => Value::Boolean(false),
        "null" | "nil" | "not" => Value::Unknown,
        "PLAYER_NEUTRAL_AGGRESSIVE" | "GetPlayerNeutralAggressive" => {
            Value::Player(Player::HOSTILE)
        }
        "bj_PLAYER_NEUTRAL_VICTIM" | "GetBJPlayerNeutralVictim" => Value::Player(Player::VICTIM),
        "bj_PLAYER_NEUTRAL_EXTRA" | "GetBJPlayerNeutralExtra" => Value::Player(Player::EXTRA),
        "PLAYER_NEUTRAL_PASSIVE" | "GetPlayerNeutralPassive" => Value::Player(Player::PASSIVE),
        "UNIT_STATE_LIFE" => Value::Integer(LIFE),
        "ALLIANCE_PASSIVE" => Value::Integer(PASSIVE),
        "ALLIANCE_SHARED_VISION" => Value::Integer(SHARED_VISION),
        "PLAYER_STATE_NO_CREEP_SLEEP" => Value::Integer(NO_CREEP_SLEEP),
        _ => {
            let state = name.strip_prefix("bj_ALLIANCE_")?;
            Value::Integer(ALLIANCE_STATES.iter().position(|&(known, ..)| known == state)? as i32)
        }
    })
}

/// The states of `SetPlayerAllianceStateBJ` by number, and whether each is at peace and shares sight.
pub const ALLIANCE_STATES: [(&str, bool, bool); 8] = [
    ("UNALLIED", false, false),
    ("UNALLIED_VISION", false, true),
    ("ALLIED", true, false),
    ("ALLIED_VISION", true, true),
    ("ALLIED_UNITS", true, true),
    ("ALLIED_ADVUNITS", true, true),
    ("NEUTRAL", true, false),
    ("NEUTRAL_VISION", true, true),
];
