//! Where a map, packed or not, keeps the files that daystep reads.

use super::format::file_name;
use super::{Import, model};

/// A map's files, by paths with `/` between folders, in any letter case.
pub trait MapFiles {
    fn get(&mut self, path: &str) -> Result<Option<Vec<u8>>, String>;

    fn has(&mut self, path: &str) -> bool;
}

/// In the order in which the game lets them override one another. Of each row, the first that the
/// map has is read. `table/` and `map/` are the layout that w3x2lni unpacks to.
const FILES: &[&[&str]] = &[
    &["Units/MiscData.txt", "MiscData.txt"],
    &["Units/MiscGame.txt", "MiscGame.txt"],
    &["war3mapMisc.txt", "table/misc.ini"],
    &["Units/AbilityData.slk", "AbilityData.slk"],
    &["Units/UnitBalance.slk", "UnitBalance.slk"],
    &["Units/UnitData.slk", "UnitData.slk"],
    &["Units/UnitWeapons.slk", "UnitWeapons.slk"],
    &["Units/UnitAbilities.slk", "UnitAbilities.slk"],
    &["UI/FrameDef/GlobalStrings.fdf", "GlobalStrings.fdf"],
    &[
        "war3map.lua",
        "war3map.j",
        "Scripts/war3map.lua",
        "Scripts/war3map.j",
        "map/war3map.lua",
        "map/war3map.j",
    ],
];

const OBJECT_DATA: [&str; 4] =
    ["war3map.w3u", "war3map.w3a", "table/unit.ini", "table/ability.ini"];

impl Import {
    /// Adds what a map holds, and the models that its script names.
    pub fn add_map(&mut self, name: &str, files: &mut dyn MapFiles) -> Result<(), String> {
        let earlier_commands = self.commands.len();
        let mut found = false;
        for paths in FILES {
            let present: Vec<_> = paths.iter().filter(|path| files.has(path)).collect();
            let Some((path, others)) = present.split_first() else { continue };
            found |= self.add_member(name, files, path)?;
            for other in others {
                self.warn(format!("{name}/{other}: passed over in favour of {path}"));
            }
        }
        if !found {
            return Err(format!("{name}: it holds no map script, Misc file or table"));
        }
        for path in self.models_named(earlier_commands) {
            let stem = model::without_extension(&path).replace('\\', "/");
            let places = [&stem, &format!("resource/{stem}"), file_name(&stem)]
                .map(|stem| [format!("{stem}.mdx"), format!("{stem}.mdl")]);
            if let Some(path) = places.as_flattened().iter().find(|path| files.has(path)) {
                self.add_member(name, files, path)?;
            }
        }
        for path in OBJECT_DATA.iter().filter(|path| files.has(path)) {
            self.note(format!("{name}/{path}: passed over, since object editor data is not read"));
        }
        Ok(())
    }

    fn add_member(
        &mut self,
        map: &str,
        files: &mut dyn MapFiles,
        path: &str,
    ) -> Result<bool, String> {
        let name = format!("{map}/{path}");
        match files.get(path).map_err(|problem| format!("{name}: {problem}"))? {
            Some(bytes) => self.add_plain(&name, &bytes).map(|()| true),
            None => Ok(false),
        }
    }
}
