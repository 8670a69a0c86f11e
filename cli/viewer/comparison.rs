//! Where two runs part, as a sentence and tables. It speaks only of the ticks that were compared.

use anyhow::Result;
use daystep_replay::Tick;
use daystep_replay::diff::{self, FirstDifference};
use daystep_replay::script::format;
use serde::Serialize;
use serde_json::Value;

use super::run::Run;
use super::sync::catching;
use crate::game::Game;

/// A table has this many rows at most, and then one that counts the rest.
const MAX_ROWS: usize = 2000;

#[derive(Serialize)]
pub struct Comparison {
    verdict: String,
    pub tick: Option<Tick>,
    tables: Vec<Table>,
}

#[derive(Serialize)]
struct Table {
    title: String,
    /// A name, and what each run has.
    rows: Vec<[String; 3]>,
}

pub fn compare<G: Game>(a: &Run<G>, b: &Run<G>, progress: &dyn Fn()) -> Comparison {
    let (first, last) = (a.first.max(b.first), a.last().min(b.last()));
    let said = |verdict| Comparison { verdict, tick: None, tables: Vec::new() };
    if first > last {
        return said("The runs have no tick in common among those shown.".into());
    }
    let find = || -> Result<_> {
        let runs = [&mut a.playback()?, &mut b.playback()?];
        Ok(diff::first_difference(runs, first..=last, progress)?)
    };
    let has_earlier = a.whole.start().max(b.whole.start()) < &first;
    let has_later = a.whole.end().min(b.whole.end()) > &last;
    match catching(find) {
        Err(error) => said(format!("The runs could not be compared to their end: {error:#}.")),
        Ok(None) if has_earlier || has_later || a.has_holes() || b.has_holes() => said(format!(
            "The runs are the same in the ticks shown, {first} to {last}. The others were not compared."
        )),
        Ok(None) => said("The runs agree at every tick that both have.".into()),
        Ok(Some(difference)) => {
            let tick = difference.tick;
            let verdict = match tick == first && has_earlier {
                true => format!("The runs already differ at tick {tick}, the first that is shown."),
                false => format!("The runs part at tick {tick}."),
            };
            Comparison { verdict, tick: Some(tick), tables: tables(&difference) }
        }
    }
}

fn tables(difference: &FirstDifference) -> Vec<Table> {
    let fields = match &difference.fields {
        Some(fields) => Table {
            title: format!("Fields at tick {}", fields.tick),
            rows: (fields.changes.iter())
                .map(|it| [it.path.clone(), format::value(&it.old), format::value(&it.new)])
                .collect(),
        },
        None => {
            let why = "unknown, since this build does not play the recording as it was";
            Table { title: "Fields".into(), rows: vec![[why.into(), "?".into(), "?".into()]] }
        }
    };
    let differs = |name: &String| [name.clone(), "differs".into(), "differs".into()];
    let systems =
        Table { title: "Systems".into(), rows: difference.systems.iter().map(differs).collect() };
    let mut tables = vec![
        fields,
        one_sided("Commands", &difference.commands),
        one_sided("Events", &difference.events),
        systems,
    ];
    tables.retain(|table| !table.rows.is_empty());
    for Table { rows, .. } in tables.iter_mut().filter(|table| table.rows.len() > MAX_ROWS) {
        let rest = rows.split_off(MAX_ROWS).len();
        rows.push([format!("and {rest} more"), String::new(), String::new()]);
    }
    tables
}

/// The flat commands or events that only one run has.
fn one_sided(title: &str, sides: &[Vec<Value>; 2]) -> Table {
    let rows = sides.iter().enumerate().flat_map(|(run, items)| {
        items.iter().map(move |item| {
            let line = format::event(item);
            let (name, fields) = line.split_once(' ').unwrap_or((&line, "yes"));
            let mut row = [name.into(), "—".into(), "—".into()];
            row[1 + run] = fields.into();
            row
        })
    });
    Table { title: title.into(), rows: rows.collect() }
}
