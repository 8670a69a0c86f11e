//! Takes the clock calls that a JASS or Lua map script makes at start-up, and lists the rest.
//!
//! This is no interpreter: it follows plain calls and executed triggers, and knows no variable's
//! value. What a native means is the script reader's business.

mod lexer;
mod outline;
mod spelling;
mod startup;

use daystep_replay::{Expansion, NameCounts, Simulation};
use daystep_sim::{Command, World};

pub use self::lexer::Dialect;
use self::outline::{Outline, Site};
use super::notes::line_at;
use super::{Notes, Remark};
use crate::words::excerpt;

/// A byte offset, and what is wrong there.
type Fault = (usize, &'static str);

pub fn read(
    text: &str,
    dialect: Dialect,
    names: &mut NameCounts,
    notes: &mut Notes,
) -> Result<Vec<Command>, Remark> {
    let outline = Outline::of(text, dialect)
        .map_err(|(offset, problem)| Remark::at(line_at(text, offset), problem))?;
    let mut commands = Vec::new();
    let mut verdicts: Vec<_> = outline.sites.iter().map(Verdict::unreached).collect();
    for reached in startup::run(&outline, notes) {
        verdicts[reached.site] = match World::expand_line(&outline.sites[reached.site].call, names)
        {
            Some(Ok(Expansion::Commands(expanded))) => {
                commands.extend(expanded);
                if reached.after_wait { Verdict::TakenEarly } else { Verdict::Taken }
            }
            Some(Err(fault)) => Verdict::PassedOver(excerpt(&fault.problem).into()),
            _ => Verdict::PassedOver("it only reads the clock".into()),
        };
    }
    report(text, &outline.sites, verdicts, notes);
    Ok(commands)
}

enum Verdict {
    Taken,
    TakenEarly,
    PassedOver(String),
}

impl Verdict {
    fn unreached(site: &Site) -> Self {
        Self::PassedOver(match site.conditional {
            true => "it depends on a branch or a loop".into(),
            false => "start-up is not sure to reach it".into(),
        })
    }
}

fn report(text: &str, sites: &[Site], verdicts: Vec<Verdict>, notes: &mut Notes) {
    let (mut counted_to, mut line) = (0, 1);
    for (site, verdict) in sites.iter().zip(verdicts) {
        line += line_at(&text[counted_to..], site.offset - counted_to) - 1;
        counted_to = site.offset;
        let call = || excerpt(&site.call);
        match verdict {
            Verdict::Taken => {}
            Verdict::TakenEarly => {
                let text = format!("{} comes after a wait, but is taken as of the start", call());
                notes.warnings.push(Remark::at(line, text));
            }
            Verdict::PassedOver(why) => {
                notes.passed_over.push(Remark::at(line, format!("passed over {}: {why}", call())));
            }
        }
    }
}
