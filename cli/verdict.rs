//! Says what came of a run's expectations.

use daystep_replay::script::{Failure, Report, WarningKind};

use crate::invocation::Outcome;
use crate::terminal;
use crate::words::counted;

/// After this many, failures are only counted: the rest tend to follow from the first.
const FAILURES_SHOWN: usize = 20;

/// Prints failed and unchecked expectations on standard error.
pub fn conclude(report: &Report) -> Outcome {
    describe(&report.failures).iter().for_each(terminal::failure);
    if let Some(first) = report.unchecked.first() {
        let count = counted(report.unchecked.len(), "expectation");
        terminal::warn(format_args!("{count} not checked, as the run ended first; see {first}"));
    }
    // Playing a script only to see what happens is a fair use of it.
    let is_told =
        |kind| ![WarningKind::NothingChecked, WarningKind::SkippedCommands].contains(kind);
    report.warnings.iter().filter(|warning| is_told(&warning.kind)).for_each(terminal::warn);
    if report.failures.is_empty() { Outcome::Passed } else { Outcome::Failed }
}

fn describe(failures: &[Failure]) -> Vec<String> {
    let (shown, rest) = failures.split_at(failures.len().min(FAILURES_SHOWN));
    let more = (!rest.is_empty()).then(|| format!("and {} more", rest.len()));
    shown.iter().map(Failure::to_string).chain(more).collect()
}
