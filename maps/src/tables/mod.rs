//! The five SLK tables, known by their columns, and the object editor's changes to them. Cells are
//! kept until every file has been read, so the order in which these come does not matter.

mod abilities;
mod catalog;
mod facts;
mod kinds;
mod row;
pub mod slk;

use std::collections::BTreeSet;
use std::rc::Rc;

use serde_json::{Map, Value};

use self::abilities::Ability;
use self::catalog::Catalog;
pub use self::facts::Facts;
use self::kinds::Kinds;
pub use self::kinds::{MAX_STRENGTH, RANDOM_KIND, is_hero};
use self::row::Misfits;
use crate::MAX_NAME_BYTES;
use crate::names::Names;
use crate::notes::{Error, Message, Notes, Remark, counted, excerpt, listed};
use crate::objects::{Class, Object};

/// Many times what the largest maps have.
const MAX_ROWS: usize = 65_536;

struct Layout {
    name: &'static str,
    class: Class,
    id: &'static str,
    /// No other table of the game has this column. Patches have renamed id columns, and the game
    /// takes the first column whatever its name, so this tells a table whose `id` is missing.
    mark: &'static str,
    /// A table with the id column but none of these is another of the game's many.
    columns: &'static [&'static str],
}

const fn of_units(
    name: &'static str,
    id: &'static str,
    mark: &'static str,
    columns: &'static [&'static str],
) -> Layout {
    Layout { name, class: Class::Units, id, mark, columns }
}

const LAYOUTS: [Layout; 5] = [
    Layout {
        name: "AbilityData",
        class: Class::Abilities,
        id: "alias",
        mark: "HeroDur1",
        columns: &["code", "DataA1", "DataB1", "Data11", "Data12", "Dur1", "Rng1", "checkDep"],
    },
    of_units(
        "UnitBalance",
        "unitBalanceID",
        "regenHP",
        &[
            "realHP",
            "HP",
            "regenHP",
            "regenType",
            "sight",
            "nsight",
            "spd",
            "STR",
            "STRplus",
            "isbldg",
            "comment(s)",
        ],
    ),
    of_units("UnitData", "unitID", "canSleep", &["canSleep"]),
    of_units("UnitWeapons", "unitWeapID", "acquire", &["acquire", "weapsOn"]),
    of_units("UnitAbilities", "unitAbilID", "heroAbilList", &["abilList"]),
];

type Section = Map<String, Value>;

#[derive(Default)]
pub struct Tables {
    /// Those that some table has.
    columns: BTreeSet<&'static str>,
    abilities: Catalog,
    units: Catalog,
}

/// Which table a file is, and where its columns stand.
struct Header {
    layout: &'static Layout,
    id: u32,
    columns: Vec<(&'static str, u32)>,
}

impl Tables {
    /// Lays a table over those before it, and says what it took.
    pub fn add(&mut self, file: &str, text: &str, notes: &mut Notes) -> Result<String, Remark> {
        let cells = slk::cells(text, notes)?;
        let mut rows = cells.chunk_by(|a, b| a.row == b.row);
        // Spreadsheet users put a title above the header.
        let Some(header) = rows.by_ref().take(8).find_map(Header::of) else {
            let names = LAYOUTS.map(|layout| layout.name).join(", ");
            return Ok(format!("nothing, since its columns are not those of {names}"));
        };
        self.columns.extend(header.columns.iter().map(|it| it.0));
        let table = &mut self.catalog(header.layout.class).rows;
        let (file, mut count) = (Rc::from(file), 0);
        for cells in rows {
            let find = |column| cells.iter().rfind(|cell| cell.column == column);
            let Some(id) = find(header.id).filter(|id| !id.text.is_empty()) else { continue };
            count += 1;
            if count > MAX_ROWS {
                return Err(Remark::at(id.line, "the table is over the limit of 65,536 rows"));
            }
            if id.text.len() > MAX_NAME_BYTES {
                let problem =
                    format!("passed over {}: an id is at most 64 bytes", excerpt(id.text));
                notes.passed_over.push(Remark::at(id.line, problem));
                continue;
            }
            let row = table.entry(id.text.into()).or_default();
            for &(name, column) in &header.columns {
                let (text, line) = find(column).map_or(("", id.line), |at| (at.text, at.line));
                row.set(name, text, &file, Some(line));
            }
        }
        Ok(format!("{} of {}", counted(count, "row"), header.layout.name))
    }

    pub fn edit(&mut self, file: &str, class: Class, objects: Vec<Object>) {
        self.catalog(class).edit(file, objects);
    }

    /// Replaces the references in the kinds' names with the strings that they mean now.
    pub fn look_up_names(&mut self, names: &Names) {
        self.units.rewrite_edits("Name", |name| names.plain(name));
    }

    pub fn has_units(&self) -> bool {
        !self.units.is_empty()
    }

    pub fn has_unit(&self, id: &str) -> bool {
        let cells = self.units.cells(id);
        cells.edited.or(cells.row).is_some()
    }

    pub fn has_abilities(&self) -> bool {
        !self.abilities.rows.is_empty()
    }

    pub fn false_times(&self) -> Vec<&str> {
        let ids = self.abilities.ids().into_iter();
        ids.filter(|id| Ability::of(id, &self.abilities).code == "AIct").collect()
    }

    pub fn facts(&self, id: &str) -> Facts {
        Facts::of(self.units.cells(id), &self.columns, self.has_abilities())
    }

    /// Config `abilities` and `kinds`. Each of `placed` is sure to be among the kinds.
    pub fn finish(
        &self,
        placed: &BTreeSet<&str>,
        names: &Names,
        hp_per_strength: f64,
        messages: &mut Vec<Message>,
    ) -> Result<(Section, Section), Error> {
        let (mut abilities, mut guessed_abilities) = (Section::new(), Vec::new());
        for id in self.abilities.ids() {
            let ability = Ability::of(id, &self.abilities);
            let is_needed = self.abilities.cells(id).edited.is_some();
            if let Some(entry) = fit(id, is_needed, messages, |misfits| ability.entry(misfits))? {
                abilities.insert(id.into(), entry);
                guessed_abilities.extend(ability.lacks_base().then_some(id));
            }
        }
        let reader =
            Kinds { units: &self.units, abilities: &self.abilities, names, hp_per_strength };
        let (mut kinds, mut stand_ins, mut unlisted) = (Section::new(), Vec::new(), 0);
        for &id in self.units.ids().union(placed) {
            let cells = self.units.cells(id);
            let is_needed = cells.edited.is_some() || placed.contains(id);
            if kinds::lacks_base(cells) && !is_needed {
                unlisted += 1;
                continue;
            }
            let is_guessed = kinds::lacks_base(cells) && id != RANDOM_KIND;
            stand_ins.extend(is_guessed.then_some(id));
            let entry =
                fit(id, is_needed, messages, |misfits| reader.entry(id, misfits).map(Some))?;
            kinds.extend(entry.map(|entry| (id.into(), entry)));
        }
        if !abilities.is_empty() || !kinds.is_empty() {
            let (abilities, kinds) = (abilities.len(), kinds.len());
            let (abilities, kinds) = (counted(abilities, "ability"), counted(kinds, "kind"));
            messages.push(Message::Note(format!("in all, there are {abilities} and {kinds}")));
        }
        messages.extend(self.shortfalls(unlisted).map(Message::Note));
        messages.extend(self.missing_bases(&stand_ins, &guessed_abilities).map(Message::Warning));
        Ok((abilities, kinds))
    }

    fn catalog(&mut self, class: Class) -> &mut Catalog {
        match class {
            Class::Units => &mut self.units,
            Class::Abilities => &mut self.abilities,
        }
    }

    /// What the kinds lack for want of a table.
    fn shortfalls(&self, unlisted: usize) -> impl Iterator<Item = String> {
        let units = |count| (count > 0).then(|| counted(count, "unit"));
        let unlisted = units(unlisted).map(|units| {
            format!("passed over {units} with no row in UnitBalance, and so no hit points")
        });
        let able = self.units.rows.values().filter(|row| row.filled("abilList").is_some());
        let uncoded = units(if self.abilities.rows.is_empty() { able.count() } else { 0 })
            .map(|units| format!("without AbilityData, {units} may lack meld and detection"));
        unlisted.into_iter().chain(uncoded)
    }

    /// The one warning for all that has no base in the tables.
    fn missing_bases(&self, kinds: &[&str], abilities: &[&str]) -> Option<String> {
        let lists = [(kinds, "kind"), (abilities, "ability")].into_iter();
        let lists = lists.filter(|(ids, _)| !ids.is_empty());
        let lists =
            lists.map(|(ids, noun)| format!("{} ({})", counted(ids.len(), noun), listed(ids, 4)));
        let lacking = lists.reduce(|kinds, abilities| format!("{kinds} and {abilities}"))?;
        let cause = match self.units.rows.is_empty() {
            true => "the game's own tables are not at hand. Extract",
            false => {
                "the tables have no row to start from. From the map's version of the game, extract"
            }
        };
        Some(format!(
            "guessed the values of {lacking}, since {cause} UnitBalance.slk, UnitData.slk, \
             UnitWeapons.slk, UnitAbilities.slk and AbilityData.slk into a folder, and name that \
             with --data or DAYSTEP_DATA"
        ))
    }
}

impl Header {
    fn of(row: &[slk::Cell]) -> Option<Self> {
        let find = |name| {
            row.iter().find(|cell| cell.text.eq_ignore_ascii_case(name)).map(|cell| cell.column)
        };
        let header = |layout: &'static Layout, id| {
            let columns = layout.columns.iter().filter_map(|&name| Some((name, find(name)?)));
            let columns: Vec<_> = columns.collect();
            // AbilityBuffData has `alias` and `code` too.
            let is_buffs = find("isEffect").is_some() && matches!(columns[..], [("code", _)]);
            (!columns.is_empty() && !is_buffs).then_some(Self { layout, id, columns })
        };
        let first = row.iter().map(|cell| cell.column).min()?;
        let mut marked = LAYOUTS.iter().filter(|at| find(at.mark).is_some_and(|at| at != first));
        (LAYOUTS.iter().find_map(|layout| header(layout, find(layout.id)?)))
            .or_else(|| marked.find_map(|layout| header(layout, first)))
    }
}

/// Reads one entry. With values that config cannot hold it is passed over, unless the map needs it.
fn fit(
    id: &str,
    is_needed: bool,
    messages: &mut Vec<Message>,
    read: impl FnOnce(&mut Misfits) -> Result<Option<Value>, String>,
) -> Result<Option<Value>, Error> {
    let mut misfits = Misfits::default();
    let entry = read(&mut misfits).map_err(|why| Error(format!("{why}, in row {id}")))?;
    let Some(why) = misfits.0.first() else { return Ok(entry) };
    let outcome = if is_needed { "took the nearest values that fit for" } else { "passed over" };
    messages.push(Message::Note(format!("{why}; {outcome} {id}")));
    Ok(entry.filter(|_| is_needed))
}
