//! Gathers files into one config and one list of commands. A later file overrides an earlier one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use daystep_replay::text;
use daystep_sim::{Command, Hours};
use serde_json::{Map, Value};

use crate::archive::{Archive, Files};
use crate::format::{Dialect, Format, file_name};
use crate::imported::Imported;
use crate::info::{self, Info};
use crate::names::Names;
use crate::notes::{Error, Message, Notes, Remark, counted, excerpt};
use crate::objects::Class;
use crate::placed::{self, Record};
use crate::rehearsal::START_TICKS;
use crate::tables::{RANDOM_KIND, Tables};
use crate::triggers::{MapScript, Text, required};
use crate::{
    MAX_FILE_BYTES, MAX_NAME_BYTES, campaign, layout, misc, model, moonstone, objects, sides,
    terrain, tooltips,
};

/// All that is read of one map. A small archive can hold the same 64 MiB under every name.
const MAX_MAP_BYTES: usize = 256 << 20;

/// Scripts name two, or a few more to switch between.
const MAX_MODELS: usize = 64;

/// The hour at which a melee game starts.
const MELEE_START: Hours = Hours::whole(8);

const REPLAY: &str = "it is a Warcraft III replay or saved game, which cannot be played here. A \
    replay holds only the players' orders, and it takes the whole game to work out what came of \
    them. Open the map (.w3x or .w3m) that it was played on instead";

type Section = Map<String, Value>;

/// The files added so far. Each overrides those before it.
#[derive(Default)]
pub struct Import {
    day: Section,
    units: Section,
    hud: Section,
    models: BTreeMap<String, Value>,
    tables: Tables,
    names: Names,
    info: Option<Info>,
    /// The name of the list of placed units, and its records.
    placed: Option<(String, Vec<Record>)>,
    script: Option<Text>,
    /// The game's common.j and Blizzard.j.
    library: [Option<Text>; 2],
    /// The paths of the models that the script names.
    models_named: BTreeSet<String>,
    bounds: Option<[f32; 4]>,
    item_files: Vec<Vec<u8>>,
    game: Option<(String, Box<dyn Files>)>,
    /// The map to take from a campaign.
    chosen_map: Option<String>,
    any_known: bool,
    any_map: bool,
    messages: Vec<Message>,
}

/// What config must have for a map's units.
struct Plan {
    has_sides: bool,
    /// It counts only without a `war3map.w3i`.
    has_24_players: bool,
    kinds: BTreeSet<String>,
    messages: Vec<Message>,
}

impl Plan {
    fn take_in(&mut self, commands: &[Command]) {
        for command in commands {
            if let Command::CreateUnit { kind, side, .. } = command {
                (self.has_sides, self.has_24_players) = (true, self.has_24_players || *side > 15);
                self.kinds.insert(kind.to_string());
            }
        }
    }
}

impl Import {
    /// Adds the game's own data, which every map builds on, so call this first. `files` is kept
    /// until [`finish`](Self::finish), to look for the models that a script names.
    pub fn add_game(&mut self, name: &str, mut files: Box<dyn Files>) -> Result<(), Error> {
        self.add_members(name, &mut *files, layout::game(), &mut 0)?;
        if !self.tables.has_units() && self.library.iter().all(Option::is_none) {
            return Err(Error(format!(
                "{name}: it holds none of the game's unit tables, such as Units/UnitBalance.slk. \
                 Since patch 1.30 the game keeps them in CASC storage, from which they must be \
                 extracted first"
            )));
        }
        self.any_known = false;
        self.game = Some((name.into(), files));
        Ok(())
    }

    /// Adds a file of any kind, a packed map included. `name` is for messages, names a model, and
    /// tells apart the files whose content does not say what they are.
    pub fn add(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        match Format::of(name, bytes) {
            Format::Archive => self.add_map(name, &mut Archive::from_bytes(name, bytes)?),
            format => self.add_as(format, name, bytes),
        }
    }

    /// Names the map to take from a campaign that has several, by its file name.
    pub fn choose_map(&mut self, name: &str) {
        self.chosen_map = Some(name.into());
    }

    /// Adds what a map or a folder of tables holds, and the models that its script names. Of a
    /// campaign, it adds what all its maps share, and then one map.
    pub fn add_map(&mut self, name: &str, files: &mut dyn Files) -> Result<(), Error> {
        let Some(map) = campaign::open(name, files, self.chosen_map.as_deref())? else {
            return self.add_one_map(name, files);
        };
        self.add_items(name, files, &mut 0);
        self.add_members(name, files, [layout::game(), layout::campaign()].concat(), &mut 0)?;
        // The map numbers its own strings afresh.
        self.tables.look_up_names(&self.names);
        self.add_one_map(&map.name, &mut Archive::from_bytes(&map.name, &map.bytes)?)?;
        self.add_models(name, files, self.models_missing(), &mut 0)
    }

    fn add_one_map(&mut self, name: &str, files: &mut dyn Files) -> Result<(), Error> {
        let mut bytes = 0;
        let of_game = self.add_members(name, files, layout::game(), &mut bytes)?;
        let places = layout::map(files);
        let of_map = self.add_members(name, files, places, &mut bytes)?;
        if !of_game && !of_map {
            return Err(Error(format!("{name}: it holds no map script, Misc file or table")));
        }
        self.any_map |= of_map;
        self.add_models(name, files, self.models_named.clone(), &mut bytes)?;
        self.add_modules(name, files, &mut bytes)?;
        self.add_items(name, files, &mut bytes);
        for path in layout::TEXT_OBJECTS.iter().filter(|path| files.has(path)) {
            let advice = "w3x2lni's text form of object data is not read; pack the map first";
            self.warn(format!("{name}/{path}: passed over, since {advice}"));
        }
        Ok(())
    }

    /// What was taken and passed over since this was last called. Call it after an error too.
    pub fn take_messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    /// Works out what all the files come to. Only the messages are left afterwards.
    pub fn finish(&mut self) -> Result<Imported, Error> {
        let imported = self.conclude();
        *self = Self { messages: self.take_messages(), ..Self::default() };
        imported
    }

    fn conclude(&mut self) -> Result<Imported, Error> {
        if !self.any_known {
            let kinds = "maps and the files in them, SLK tables, GlobalStrings.fdf and models";
            return Err(Error(format!("no file holds map data: `import` reads {kinds}")));
        }
        self.find_missing_models()?;
        let (has_script, text) = (self.script.is_some(), self.script.take());
        let is_recent = text
            .as_ref()
            .is_some_and(|it| it.dialect == Dialect::Lua || it.text.contains("BlzCreateUnit"));
        let compile = |text: Text| {
            let has_moonstone =
                moonstone::may_exist(&text.parts(), &self.item_files, &self.tables.false_times());
            MapScript::compile(text, &self.library, has_moonstone)
        };
        let script = text.map(compile).transpose()?.unwrap_or_default();
        let (makes_units, has_sides) = script.needs();
        let (commands, listed) = self.place_units(has_script)?;
        let mut plan = Plan {
            has_sides,
            has_24_players: is_recent,
            kinds: BTreeSet::new(),
            messages: Vec::new(),
        };
        plan.kinds.extend(makes_units.then(|| RANDOM_KIND.to_owned()));
        plan.take_in(&commands);

        let (script, is_map) = (Arc::new(script), self.any_map);
        let mut imported = Imported {
            config: Section::new(),
            names: Vec::new(),
            commands,
            is_map,
            listed,
            unit_count: 0,
            script,
        };
        self.configure(&mut imported, &mut plan)?;
        let mut started = imported.commands.clone();
        if has_script {
            // Only running the script shows which kinds and sides it needs.
            let (mut rehearsal, had_24_players) = (imported.rehearse(1)?, plan.has_24_players);
            started =
                rehearsal.by_ref().take(START_TICKS).flat_map(|it| it.0).map(|it| it.0).collect();
            let (names, (made, lacking)) =
                (rehearsal.triggers.unit_names(), rehearsal.triggers.made());
            drop(rehearsal);
            plan.take_in(&started);
            imported.names = names;
            if !lacking.is_empty() || had_24_players != plan.has_24_players && self.info.is_none() {
                plan.kinds.extend(lacking);
                self.configure(&mut imported, &mut plan)?;
                started = imported
                    .rehearse(1)?
                    .take(START_TICKS)
                    .flat_map(|it| it.0)
                    .map(|it| it.0)
                    .collect();
            }
            if let Some(listed) = listed.filter(|&listed| listed > made) {
                let listed = counted(listed, "unit");
                self.warn(format!("the editor lists {listed}, but the script, which is what the game runs, makes {made} as it starts"));
            }
        }
        self.messages.append(&mut plan.messages);
        let kinds = started.iter().filter_map(|it| {
            if let Command::CreateUnit { kind, .. } = it { Some(&**kind) } else { None }
        });
        imported.unit_count = kinds.clone().count();
        if let random @ 1.. = kinds.filter(|&kind| kind == RANDOM_KIND).count() {
            self.warn(format!(
                "the game draws the kind of {} at random, so a guess stands in",
                counted(random, "placed unit")
            ));
        }
        Ok(imported)
    }

    /// Works out config, and what the script must know of its kinds.
    fn configure(&self, imported: &mut Imported, plan: &mut Plan) -> Result<(), Error> {
        let has_24_players =
            self.info.as_ref().map_or(plan.has_24_players, |info| info.has_24_players);
        let hostile =
            (self.info.is_some() || plan.has_sides).then_some(if has_24_players { 24 } else { 12 });
        let units = self.unit_rules(hostile);
        let per_strength = units.get("hp_per_strength").and_then(Value::as_f64).unwrap_or_default();
        let needed = plan.kinds.iter().map(String::as_str).collect();
        plan.messages.clear();
        let (abilities, kinds) =
            self.tables.finish(&needed, &self.names, per_strength, &mut plan.messages)?;
        let script = Arc::get_mut(&mut imported.script).expect("no rehearsal is under way");
        script.kinds = kinds.keys().map(|id| (id.clone(), self.tables.facts(id))).collect();
        (script.has_abilities, script.bounds) = (self.tables.has_abilities(), self.bounds);
        let sections = [
            ("day", self.day.clone()),
            ("hud", self.hud.clone()),
            ("units", units),
            (
                "sides",
                hostile
                    .map(|it| sides::config(it, self.info.as_ref(), &self.names))
                    .unwrap_or_default(),
            ),
            ("abilities", abilities),
            ("kinds", kinds),
            ("models", self.models.clone().into_iter().collect()),
        ];
        let sections = sections.into_iter().filter(|(_, section)| !section.is_empty());
        imported.config = sections.map(|(name, section)| (name.into(), section.into())).collect();
        Ok(())
    }

    /// Config `units`: the game's own constants, under those of the Misc files.
    fn unit_rules(&self, neutral_hostile: Option<u8>) -> Section {
        let mut rules = Section::new();
        let mut set = |key: &str, value: Value| drop(rules.insert(key.into(), value));
        if let Some(side) = neutral_hostile {
            set("neutral_hostile", side.into());
            set("neutral_passive", (side + 3).into());
        }
        if neutral_hostile.is_some() || self.tables.has_units() {
            set("hp_per_strength", 25.into());
            set("regen_per_strength", 0.05.into());
            set("camp_radius", 600.into());
            // No file of the game has this one.
            set("camp_awake", 5.into());
        }
        rules.extend(self.units.clone());
        rules
    }

    /// The game runs the script, so the editor's own list gives commands only where there is none.
    /// Also says how many units that list has.
    fn place_units(&mut self, has_script: bool) -> Result<(Vec<Command>, Option<usize>), Error> {
        let mut commands = Vec::new();
        if !has_script && self.info.as_ref().is_some_and(|info| info.is_melee) {
            commands.push(Command::SetTimeOfDay { hours: MELEE_START });
            self.note("there is no script, so the map starts at 08:00, as melee maps do".into());
        }
        let Some((name, records)) = self.placed.take() else { return Ok((commands, None)) };
        let is_unit =
            |record: &&Record| record.acquire != Some(0.0) || self.tables.has_unit(&record.kind);
        let (units, mut notes) = (Vec::from_iter(records.iter().filter(is_unit)), Notes::default());
        if !has_script {
            commands.extend(
                placed::place(&units, &self.tables, &mut notes)
                    .map_err(|fault| fault.error(&name))?,
            );
            let taken =
                commands.iter().filter(|it| matches!(it, Command::CreateUnit { .. })).count();
            let items = counted(records.len() - units.len(), "item");
            self.note(format!("{name}: took {}, and passed over {items}", counted(taken, "unit")));
        }
        self.messages.extend(notes.in_file(&name));
        Ok((commands, Some(units.len())))
    }

    /// Reads each file from the first of its places that `files` has, and says if there was any.
    fn add_members(
        &mut self,
        name: &str,
        files: &mut dyn Files,
        places: Vec<Vec<String>>,
        total_bytes: &mut usize,
    ) -> Result<bool, Error> {
        let mut found = false;
        for paths in places {
            let present: Vec<_> = paths.iter().filter(|path| files.has(path)).collect();
            let Some((path, others)) = present.split_first() else { continue };
            found = true;
            match self.add_member(name, files, path, total_bytes) {
                Err(Error(why)) if self.does_without(path) => {
                    self.warn(format!("{why}; passed over"))
                }
                added => added?,
            }
            for other in others {
                self.warn(format!("{name}/{other}: passed over in favour of {path}"));
            }
        }
        Ok(found)
    }

    /// Whether a map plays the same without this file. Protectors damage what only the editor reads.
    fn does_without(&self, path: &str) -> bool {
        path.ends_with(layout::TERRAIN) || path.ends_with(layout::PLACED) && self.script.is_some()
    }

    fn add_member(
        &mut self,
        map: &str,
        files: &mut dyn Files,
        path: &str,
        total_bytes: &mut usize,
    ) -> Result<(), Error> {
        let (name, bytes) = (format!("{map}/{path}"), Self::member(map, files, path, total_bytes)?);
        self.add_as(Format::of(&name, &bytes), &name, &bytes)
    }

    fn member(
        map: &str,
        files: &mut dyn Files,
        path: &str,
        total_bytes: &mut usize,
    ) -> Result<Vec<u8>, Error> {
        let name = format!("{map}/{path}");
        let bytes = files.get(path).map_err(|problem| Error(format!("{name}: {problem}")))?;
        let bytes = bytes.unwrap_or_default();
        *total_bytes += bytes.len();
        if *total_bytes > MAX_MAP_BYTES {
            return Err(Error(format!(
                "{map}: the files read from it are over the limit of 256 MiB"
            )));
        }
        Ok(bytes)
    }

    /// One that cannot be read may hold anything.
    fn add_items(&mut self, map: &str, files: &mut dyn Files, total_bytes: &mut usize) {
        let read = |path| Self::member(map, files, path, total_bytes).unwrap_or(b"AIct".into());
        self.item_files.extend(moonstone::ITEM_FILES.map(read));
    }

    /// Takes the files that a Lua script asks for with `require`, and those that they ask for.
    fn add_modules(
        &mut self,
        map: &str,
        files: &mut dyn Files,
        total_bytes: &mut usize,
    ) -> Result<(), Error> {
        let Some(script) = self.script.as_mut().filter(|it| it.dialect == Dialect::Lua) else {
            return Ok(());
        };
        let mut wanted = required(script.text.as_bytes());
        while let Some(module) = wanted.pop() {
            let path = format!("{}.lua", module.replace('.', "/"));
            if !script.modules.contains_key(&module) && files.has(&path) {
                let text =
                    text::decode(&Self::member(map, files, &path, total_bytes)?).into_bytes();
                wanted.extend(required(&text));
                script.modules.insert(module, (path, text));
            }
        }
        Ok(())
    }

    fn add_as(&mut self, format: Format, name: &str, bytes: &[u8]) -> Result<(), Error> {
        if bytes.len() > MAX_FILE_BYTES && !matches!(format, Format::Replay) {
            let problem = format!("is over the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(Error(format!("{name}: it is no archive, and {problem}")));
        }
        if matches!(format, Format::Archive | Format::Unknown) {
            self.warn(format!("{name}: passed over, since it is not map data"));
            return Ok(());
        }
        let mut notes = Notes::default();
        let taken =
            self.read(format, name, bytes, &mut notes).map_err(|fault| fault.error(name))?;
        self.any_known = true;
        self.messages.extend(taken.map(|taken| Message::Note(format!("{name}: took {taken}"))));
        self.messages.extend(notes.in_file(name));
        Ok(())
    }

    /// Says what it took, if that is known yet.
    fn read(
        &mut self,
        format: Format,
        name: &str,
        bytes: &[u8],
        notes: &mut Notes,
    ) -> Result<Option<String>, Remark> {
        Ok(Some(match format {
            Format::Misc(text) => {
                let [day, units] = misc::read(&text, [misc::DAY, misc::UNITS], notes)?;
                keys_taken([set(&mut self.day, "day", day), set(&mut self.units, "units", units)])
            }
            Format::Tooltips(text) => {
                keys_taken([set(&mut self.hud, "hud", tooltips::read(&text, notes)?)])
            }
            Format::Table(text) => self.tables.add(name, &text, notes)?,
            Format::Objects(class) => {
                let objects = objects::read(bytes, class)?;
                let noun = if class == Class::Units { "kind" } else { "ability" };
                let taken = format!("the changes to {}", counted(objects.len(), noun));
                self.tables.edit(name, class, objects);
                taken
            }
            // The game reads these as UTF-8, and the editor cuts long ones inside a character.
            Format::TriggerStrings => {
                counted(self.names.add_strings(&String::from_utf8_lossy(bytes)), "string")
            }
            Format::UnitNames => counted(self.names.add_kinds(&text::decode(bytes)), "name"),
            Format::Info => {
                let Info { players, forces, .. } = self.info.insert(info::read(bytes)?);
                format!(
                    "{} in {}",
                    counted(players.len(), "player"),
                    counted(forces.len(), "force")
                )
            }
            Format::Terrain => {
                let terrain = terrain::read(bytes)?;
                let ([x, y], reach) = (terrain.origin, |points: usize| 128.0 * (points - 1) as f32);
                self.bounds = Some([x, y, x + reach(terrain.columns), y + reach(terrain.rows)]);
                format!("{} by {} points of terrain, for the viewer", terrain.columns, terrain.rows)
            }
            Format::Placed => {
                self.placed = Some((name.into(), placed::read(bytes)?));
                return Ok(None);
            }
            Format::Mdx => self.add_model(name, model::mdx::read(bytes)?.entry(notes)?)?,
            Format::Mdl(text) => self.add_model(name, model::mdl::read(&text)?.entry(notes)?)?,
            Format::Script(text, dialect) => {
                self.add_script(Text { path: name.into(), text, dialect, modules: BTreeMap::new() })
            }
            Format::Replay => return Err(Remark::new(REPLAY)),
            Format::Archive | Format::Unknown => return Ok(None),
        }))
    }

    fn add_script(&mut self, script: Text) -> String {
        let lines = counted(script.text.lines().count(), "line");
        match layout::LIBRARY.iter().position(|it| it.eq_ignore_ascii_case(file_name(&script.path)))
        {
            Some(at) => self.library[at] = Some(script),
            None => {
                self.models_named = script.models();
                if let Some(earlier) = self.script.replace(script) {
                    self.warn(format!("{}: passed over in favour of a later script", earlier.path));
                }
            }
        }
        lines
    }

    fn add_model(&mut self, path: &str, entry: Value) -> Result<String, Remark> {
        let name = model::name(path);
        if name.is_empty() || name == "-" || name.len() > MAX_NAME_BYTES {
            return Err(Remark::new("a model is named after its file, in 1 to 64 bytes"));
        }
        let taken = format!("models.{name}");
        self.models.insert(name, entry);
        Ok(taken)
    }

    fn add_models(
        &mut self,
        name: &str,
        files: &mut dyn Files,
        paths: BTreeSet<String>,
        total_bytes: &mut usize,
    ) -> Result<(), Error> {
        for path in paths.iter().take(MAX_MODELS) {
            if let Some(path) = layout::find_model(files, path) {
                self.add_member(name, files, &path, total_bytes)?;
            }
        }
        Ok(())
    }

    /// Looks in the game's data for the models that no other file holds.
    fn find_missing_models(&mut self) -> Result<(), Error> {
        if let Some((name, mut files)) = self.game.take() {
            self.add_models(&name, &mut *files, self.models_missing(), &mut 0)?;
        }
        for path in self.models_missing() {
            let path = excerpt(&path);
            self.note(format!("no file holds the model {path}, so a fixed light stands in"));
        }
        Ok(())
    }

    fn models_missing(&self) -> BTreeSet<String> {
        let mut paths = self.models_named.clone();
        paths.retain(|path| !self.models.contains_key(&model::name(path)));
        paths
    }

    fn note(&mut self, text: String) {
        self.messages.push(Message::Note(text));
    }

    fn warn(&mut self, text: String) {
        self.messages.push(Message::Warning(text));
    }
}

/// Lays `keys` over `section`, and gives their paths.
fn set(section: &mut Section, name: &str, keys: Section) -> Vec<String> {
    let paths = keys.keys().map(|key| format!("{name}.{key}")).collect();
    section.extend(keys);
    paths
}

fn keys_taken<const N: usize>(paths: [Vec<String>; N]) -> String {
    match paths.concat() {
        paths if paths.is_empty() => "nothing, since it sets no key that daystep has".into(),
        paths => paths.join(", "),
    }
}
