//! Reads a question from its words.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use daystep_replay::{script, text};
use daystep_sim::{Command, Name, PlayerId, Question, UnitId};

pub const HELP: &str = "\
Questions:
  night           Is it night?
  trigger NAME    Has this trigger fired?
  shown A B       Is player B shown to player A?
  asleep UNIT     Is this unit asleep?
  melded UNIT     Is this unit melded?
  sees SIDE UNIT  Does this side see this unit?
  rejected [CMD]  Why was the latest rejected command rejected?";

const FORMS: [&str; 7] = [
    "night",
    "trigger NAME",
    "shown A B",
    "asleep UNIT",
    "melded UNIT",
    "sees SIDE UNIT",
    "rejected [CMD]",
];

pub enum Asked {
    State(Question),
    Trigger(Name),
    /// Of commands with this name, or of any.
    Rejected(Option<&'static str>),
}

impl Asked {
    pub fn parse(typed: &str) -> Result<Self> {
        let typed = typed.trim();
        let (word, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        let (word, rest) = (word.to_ascii_lowercase(), rest.trim());
        let player = |id| number(id, "a player's id").map(PlayerId);
        let unit = |id| number(id, "a unit's id").map(UnitId);
        Ok(match (word.as_str(), &Vec::from_iter(rest.split_whitespace())[..]) {
            ("night", []) => Self::State(Question::Night),
            ("trigger", [_, ..]) => Self::Trigger(rest.parse().context("the trigger's name")?),
            ("shown", &[a, b]) => {
                Self::State(Question::Shown { viewer: player(a)?, subject: player(b)? })
            }
            ("asleep", &[id]) => Self::State(Question::Asleep(unit(id)?)),
            ("melded", &[id]) => Self::State(Question::Melded(unit(id)?)),
            ("sees", &[side, id]) => {
                Self::State(Question::Sees { side: number(side, "a side")?, unit: unit(id)? })
            }
            ("rejected", []) => Self::Rejected(None),
            ("rejected", &[name]) => Self::Rejected(Some(command(name)?)),
            _ => bail!("cannot answer `{typed}`; {}", advice(&word)),
        })
    }
}

fn number<T: FromStr>(typed: &str, what: &str) -> Result<T> {
    typed.parse().map_err(|_| anyhow!("`{typed}` is not {what}, which is a whole number such as 1"))
}

fn command(typed: &str) -> Result<&'static str> {
    let names = Vec::from_iter(script::vocabulary::<Command>().into_iter().map(|(name, _)| name));
    names.iter().copied().find(|name| name.eq_ignore_ascii_case(typed)).ok_or_else(|| {
        let advice = text::nearest(typed, names).map(|name| format!("; did you mean `{name}`?"));
        anyhow!("unknown command `{typed}`{}", advice.unwrap_or_default())
    })
}

fn advice(word: &str) -> String {
    let first_word = |form: &'static str| form.split(' ').next().unwrap_or(form);
    let nearest = text::nearest(word, FORMS.map(first_word));
    match FORMS.into_iter().find(|&form| Some(first_word(form)) == nearest) {
        Some(form) => format!("did you mean `{form}`?"),
        None => format!("ask one of: {}", FORMS.join(", ")),
    }
}
