//! Lists the calls that were not taken, by line.

use std::collections::{BTreeMap, HashSet};

use super::natives::Native;
use super::outline::{Outline, Site};
use crate::notes::{Notes, Remark, counted, excerpt, line_at, listed};

/// More calls of one function than this, passed over for one reason, share a note.
const MOST_APART: usize = 3;

/// The calls of the clock are what users look for, so more of them stand apart.
const MOST_CLOCK_CALLS_APART: usize = 100;

const MOST_LINES: usize = 20;

#[derive(Clone)]
pub enum Verdict {
    Unreached,
    Taken,
    TakenEarly,
    PassedOver(String),
    /// Not worth a note.
    Routine,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    Early(&'a str),
    LeftOut(&'a str),
    PassedOver(&'a str, &'a str),
}

/// Says how many placed units were left out.
pub fn report(text: &str, outline: &Outline, verdicts: &[Verdict], notes: &mut Notes) -> usize {
    let mut groups = BTreeMap::<Group, Vec<(usize, &Site)>>::new();
    let (mut counted_to, mut line) = (0, 1);
    let sites = || outline.sites.iter().zip(verdicts);
    let taken = sites().filter(|(_, verdict)| matches!(verdict, Verdict::Taken));
    let created: HashSet<_> = taken.filter_map(|(site, _)| placement(site)).collect();
    for (site, verdict) in sites() {
        // An optimiser that copies the editor's functions into `main` may leave them behind.
        if site.is_editors && placement(site).is_some_and(|unit| created.contains(&unit)) {
            continue;
        }
        let Some(group) = group(outline, site, verdict) else { continue };
        line += line_at(&text[counted_to..], site.name.offset - counted_to) - 1;
        counted_to = site.name.offset;
        groups.entry(group).or_default().push((line, site));
    }
    let mut left_out = 0;
    for (group, sites) in groups {
        let most =
            if sites[0].1.native == Native::Line { MOST_CLOCK_CALLS_APART } else { MOST_APART };
        let is_apart = sites.len() <= most && !matches!(group, Group::LeftOut(_));
        for sites in sites.chunks(if is_apart { 1 } else { sites.len() }) {
            let (line, first) = sites[0];
            let lines: Vec<_> = sites.iter().map(|&(line, _)| line).collect();
            let lines = match sites.len() {
                1 => String::new(),
                _ => format!(", on lines {}", listed(&lines, MOST_LINES)),
            };
            let calls = match sites.len() {
                1 => excerpt(&outline.speller.call(first.name.text, first.ahead)).into_owned(),
                count => format!("{count} calls of {}{lines}", first.name.text),
            };
            let (remarks, text) = match group {
                Group::Early(_) => (
                    &mut notes.warnings,
                    format!("took {calls} too early: it follows a wait of unknown length"),
                ),
                Group::LeftOut(why) => {
                    left_out += sites.len();
                    let units = counted(sites.len(), "placed unit");
                    (&mut notes.warnings, format!("left out {units}{lines}: {why}"))
                }
                Group::PassedOver(_, why) => {
                    (&mut notes.passed_over, format!("passed over {calls}: {why}"))
                }
            };
            remarks.push(Remark::at(line, text));
        }
    }
    notes.passed_over.sort_by_key(|remark| remark.line);
    left_out
}

fn group<'a>(outline: &Outline, site: &'a Site, verdict: &'a Verdict) -> Option<Group<'a>> {
    let why = match (verdict, site.native) {
        (Verdict::Taken | Verdict::Routine, _) => return None,
        (Verdict::TakenEarly, _) => return Some(Group::Early(site.name.text)),
        (_, Native::Mentions(words)) => {
            let call = outline.speller.call("", site.ahead);
            words.iter().any(|word| call.contains(word)).then_some(super::natives::NO_RULE)?
        }
        (Verdict::PassedOver(why), _) => why,
        (_, native) if native.is_routine() => return None,
        (_, Native::Listed(why)) => why,
        _ if site.conditional => "it depends on a branch or a loop",
        _ => "start-up is not sure to reach it",
    };
    let is_placed =
        site.is_editors && matches!(site.native, Native::Create | Native::CreateHauntedMine);
    Some(if is_placed { Group::LeftOut(why) } else { Group::PassedOver(site.name.text, why) })
}

/// The kind and place that a call which creates a unit spells out.
fn placement(site: &Site) -> Option<[u64; 3]> {
    let [_, kind, x, y] = site.arguments.each_ref().map(|argument| argument.literal().real());
    (site.native == Native::Create).then_some([kind?, x?, y?].map(f64::to_bits))
}
