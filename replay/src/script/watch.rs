//! Holds the conditions of `expect`, `always` and `eventually` lines against the view.

use super::clause::Operator;
use super::condition::{Condition, Evaluation};
use super::expectation::{Check, Timed};
use super::report::{Failure, Mismatch, Report, Warning, WarningKind};
use super::source::{ScriptError, Site, brief};
use super::wildcard::View;
use crate::{PathError, Tick};

/// A line whose first tick has come, and whose verdict is still open.
#[derive(Debug)]
pub struct Watch {
    pub line: Timed,
    /// The clauses whose `*` has had no entry so far, once the condition has been evaluated.
    unmatched: Option<Vec<usize>>,
}

impl Watch {
    pub fn new(line: Timed) -> Self {
        Self { line, unmatched: None }
    }

    /// Looks at the state after tick `now`. Gives whether the verdict is in, and so in `report`.
    pub fn look(
        &mut self,
        now: Tick,
        view: View,
        report: &mut Report,
    ) -> Result<bool, ScriptError> {
        let is_last = self.line.until == Some(now);
        let [condition, when] = [0, 1].map(|at| self.line.check.conditions().nth(at));
        let Some(condition) = condition else { return Ok(true) };
        let evaluate = |condition: &Condition| {
            condition.evaluate(view).map_err(|cause| refusal(&self.line.site, condition, cause))
        };
        if when.map(evaluate).transpose()?.is_none_or(|when| when.is_met()) {
            let found = evaluate(condition)?;
            let (is_decided, holds) = match self.line.check {
                Check::Eventually(_) => (found.is_met() || is_last, found.is_met()),
                _ => (!found.holds, found.holds),
            };
            if is_decided {
                report.judge((!holds).then(|| self.failure(now, condition, found)));
                return Ok(true);
            }
            match &mut self.unmatched {
                Some(unmatched) => unmatched.retain(|clause| found.empty.contains(clause)),
                None => self.unmatched = Some(found.empty),
            }
        }
        if is_last {
            self.pass(report);
        }
        Ok(is_last)
    }

    /// Counts the line as passed, with a warning if it never had anything to compare.
    pub fn pass(&self, report: &mut Report) {
        report.judge(None);
        let conditions = Vec::from_iter(self.line.check.conditions());
        let (kind, clause, message) = match (self.unmatched.as_deref(), &conditions[..]) {
            (None, [_, when]) => {
                let when_text = brief(&when.to_string());
                let message = format!("`{when_text}` was never true, so this line checked nothing");
                (WarningKind::NeverTrue, &when.clauses[0], message)
            }
            (Some(&[index, ..]), [condition, ..]) => {
                let clause = &condition.clauses[index];
                let message =
                    format!("the `*` in `{}` never matched an entry", brief(&clause.path));
                (WarningKind::NeverMatched, clause, message)
            }
            _ => return,
        };
        let place = Some(self.line.site.at(clause.span).place());
        report.warnings.push(Warning { kind, place, message });
    }

    fn failure(&self, now: Tick, condition: &Condition, found: Evaluation) -> Failure {
        let index = if found.holds { found.empty[0] } else { found.clause };
        let (clause, text) = (&condition.clauses[index], condition.to_string());
        let (path, actual) = if found.holds {
            (clause.path.clone(), None)
        } else {
            (found.path, Some(found.actual))
        };
        let mismatch = match (&self.line.check, actual.unwrap_or_default()) {
            (Check::Eventually(_), actual) => {
                Mismatch::Never { condition: text, from: self.line.tick, path, actual }
            }
            (_, actual) if clause.operator == Operator::Is => {
                Mismatch::Value { path, expected: clause.value.to_json(), actual }
            }
            (_, actual) => Mismatch::Condition { condition: text, path, actual },
        };
        let place = self.line.site.at(clause.span).place();
        let line = self.line.check.restate(self.line.tick, Some(now)).expect("it has a condition");
        Failure::new(now, Some(place), mismatch, line)
    }
}

/// Points at the path of `condition` that the view refused.
pub fn refusal(line: &Site, condition: &Condition, cause: PathError) -> ScriptError {
    let clause = condition.clauses.iter().find(|clause| clause.path == cause.path);
    line.at(clause.map_or(line.1, |clause| clause.span)).path_error(cause)
}
