//! Reads a question from its words.

use std::str::FromStr;

use daystep_sim::{PlayerId, Question, UnitId};

use crate::blame::question::refusal;
use crate::blame::{Error, Questions};

/// The world's own questions: each form, and what it asks.
pub const QUESTIONS: Questions = &[
    ("night", "Is it night?"),
    ("trigger NAME", "Has this trigger fired?"),
    ("shown A B", "Is player B shown to player A?"),
    ("asleep UNIT", "Is this unit asleep?"),
    ("melded UNIT", "Is this unit melded?"),
    ("sees SIDE UNIT", "Does this side see this unit?"),
];

pub fn parse(typed: &str) -> Result<Question, Error> {
    let typed = typed.trim();
    let lower = typed.to_ascii_lowercase();
    let player = |id| number(id, "a player's id").map(PlayerId);
    let unit = |id| number(id, "a unit's id").map(UnitId);
    Ok(match Vec::from_iter(lower.split_whitespace())[..] {
        ["night"] => Question::Night,
        [word @ "trigger", _, ..] => Question::Trigger(
            (typed[word.len()..].trim().parse())
                .map_err(|cause| Error::question(format_args!("the trigger's name: {cause}")))?,
        ),
        ["shown", a, b] => Question::Shown { viewer: player(a)?, subject: player(b)? },
        ["asleep", id] => Question::Asleep(unit(id)?),
        ["melded", id] => Question::Melded(unit(id)?),
        ["sees", side, id] => Question::Sees { side: number(side, "a side")?, unit: unit(id)? },
        _ => return Err(refusal(typed, QUESTIONS, &[])),
    })
}

fn number<T: FromStr>(typed: &str, what: &str) -> Result<T, Error> {
    typed.parse().map_err(|_| {
        Error::question(format_args!("`{typed}` is not {what}, which is a whole number such as 1"))
    })
}
