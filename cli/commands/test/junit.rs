//! The JUnit report: one test case for each file.

use std::io::Write;

use anyhow::Result;
use daystep_replay::file::Output;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::case::Case;
use crate::invocation::Outcome;
use crate::terminal;

pub fn write(mut output: Output, cases: &[Case]) -> Result<()> {
    let mut suite = TestSuite::new("daystep");
    suite.add_test_cases(cases.iter().map(test_case));
    let mut report = Report::new("daystep");
    report.add_test_suite(suite);
    output.write_all(report.to_string()?.as_bytes())?;
    Ok(output.commit()?)
}

fn test_case(case: &Case) -> TestCase {
    let mut status = match case.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Outcome::BadInput => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let lines: Vec<_> =
        case.problems.iter().flat_map(|problem| problem.lines()).map(legal).collect();
    if let Some(first) = lines.first() {
        status.set_message(first).set_description(lines.join("\n"));
    }
    let mut test_case = TestCase::new(legal(&case.name), status);
    test_case.set_classname("daystep").set_time(case.duration);
    if !case.warnings.is_empty() {
        let lines = case.warnings.iter().map(|warning| format!("warning: {warning}\n"));
        let text: String = lines.collect();
        test_case.set_system_err(Vec::from_iter(text.lines().map(legal)).join("\n"));
    }
    test_case
}

/// The writer escapes markup, but these characters are not allowed in XML in any form.
fn legal(text: &str) -> String {
    terminal::safe(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
