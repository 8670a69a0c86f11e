//! The library's tests, as one program, so that each game's code is built once.

mod blame;
mod explore;
mod lockstep;
mod recording;
mod rules;
mod script;
mod shrink;
mod toy;

/// How much a long test does: all of it only when DAYSTEP_LONG is set, as in .ci/jobs/long.
fn length(short: u64, full: u64) -> u64 {
    if std::env::var_os("DAYSTEP_LONG").is_some() { full } else { short }
}
