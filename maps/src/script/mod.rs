//! Takes what a JASS or Lua map script does as the map starts, and lists the rest.
//!
//! This is no interpreter. It follows plain calls, executed triggers and one-shot timers, and never
//! enters a branch or a loop. So whatever it takes, the game is sure to do.

mod calls;
mod expression;
mod lexer;
mod natives;
mod outline;
mod reader;
mod report;
mod spelling;
mod startup;

use daystep_replay::NameCounts;

use self::calls::{Calls, Refusal};
pub use self::lexer::Dialect;
use self::outline::Outline;
use self::report::Verdict;
use crate::notes::{Notes, Remark, line_at};
use crate::setup::Setup;

/// Many times what the largest maps do.
const MAX_ACTIONS: usize = 1 << 18;

/// Adds to `setup`, and says how many placed units it has warned of leaving out.
pub fn read(
    text: &str,
    dialect: Dialect,
    names: &mut NameCounts,
    setup: &mut Setup,
    notes: &mut Notes,
) -> Result<usize, Remark> {
    let outline = Outline::of(text, dialect)
        .map_err(|(offset, problem)| Remark::at(line_at(text, offset), problem))?;
    let startup = startup::run(&outline, notes);
    if startup.reached.len() > MAX_ACTIONS {
        return Err(Remark::new(
            "start-up is over the limit of 262,144 calls that bear on daystep",
        ));
    }
    let mut in_time: Vec<_> = startup.reached.iter().enumerate().collect();
    in_time.sort_by_key(|(_, call)| call.time);
    let mut calls =
        Calls { outline: &outline, startup: &startup, names, setup, units: Default::default() };
    let mut verdicts = vec![Verdict::Unreached; outline.sites.len()];
    let mut gave_up = startup.gave_up;
    for (index, call) in in_time {
        let verdict = match calls.take(index) {
            Ok(()) if call.time.is_early => Verdict::TakenEarly,
            Ok(()) => Verdict::Taken,
            Err(Refusal::Because(why)) => Verdict::PassedOver(why),
            Err(Refusal::Routine) => Verdict::Routine,
            Err(Refusal::Fatal(fault)) => return Err(fault),
        };
        gave_up |= call.is_last_run && matches!(verdict, Verdict::Taken | Verdict::TakenEarly);
        // A call that runs several times is listed if any of them was not taken as it is.
        if let kept @ (Verdict::Unreached | Verdict::Taken | Verdict::Routine) =
            &mut verdicts[call.site]
        {
            *kept = verdict;
        }
    }
    if gave_up {
        notes.warnings.push(Remark::new(
            "some calls may be missing: a function is followed at most 64 times and 256 calls \
             deep, and start-up for 2,097,152 steps",
        ));
    }
    Ok(report::report(text, &outline, &verdicts, notes))
}
