//! Says what came of a run's expectations.

use daystep_replay::script::{Failure, Report, WarningKind};

use crate::invocation::Outcome;
use crate::terminal;
use crate::words::counted;

/// Prints failed and unchecked expectations on standard error.
pub fn conclude(report: &Report) -> Outcome {
    Failure::describe_all(&report.failures).iter().for_each(terminal::failure);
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
