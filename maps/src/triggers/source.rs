//! A map's script, ready to run, with what the map's other files tell it.

use std::collections::{BTreeMap, BTreeSet};

use super::effect::{Effect, Part};
use super::jass::{Body, LIBRARY};
use super::lua;
use super::state::MapScript;
use crate::format::{Dialect, file_name};
use crate::notes::Error;

/// A script as it was read. `path` is for errors.
pub struct Text {
    pub path: String,
    pub text: String,
    pub dialect: Dialect,
    pub modules: BTreeMap<String, (String, Vec<u8>)>,
}

impl MapScript {
    /// `library` is the game's common.j and Blizzard.j, as far as they are at hand.
    pub(crate) fn compile(
        script: Text,
        library: &[Option<Text>; 2],
        has_moonstone: bool,
    ) -> Result<Self, Error> {
        let mut program = LIBRARY.clone();
        for file in library.iter().flatten() {
            program.add(&file.text, false).map_err(|fault| fault.error(&file.path))?;
        }
        let file = daystep_replay::text::clip(file_name(&script.path), 100).to_string();
        let name = format!("{file} {}", &blake3::hash(script.text.as_bytes()).to_hex()[..8]);
        for name in ["UnitUseItem", "UnitUseItemPoint", "UnitUseItemTarget"] {
            let function = program.function(name);
            if let (Body::Native(native), false) =
                (&mut program.functions[function as usize].body, has_moonstone)
            {
                native.effect = Effect::Nothing;
            }
        }
        let is_lua = script.dialect == Dialect::Lua;
        if is_lua { lua::check(script.text.as_bytes()) } else { program.add(&script.text, true) }
            .map_err(|fault| fault.error(&script.path))?;
        let effects = match is_lua {
            true => lua::effects(&program, &script.parts()),
            false => program.reach(program.map_start..program.ops.len() as u32).effects,
        };
        let parts = Part::ALL
            .into_iter()
            .filter(|&part| effects.iter().any(|it| it.changes(part)))
            .collect();
        let (lua, has_library) =
            (is_lua.then(|| script.text.into()), library.iter().all(Option::is_some));
        Ok(Self {
            name,
            file,
            program,
            lua,
            modules: script.modules,
            parts,
            has_library,
            ..Self::default()
        })
    }

    /// Whether it could make units, and whether it could do anything to units or sides.
    pub(crate) fn needs(&self) -> (bool, bool) {
        (self.parts.contains(&Part::Creation), self.parts.iter().any(|&it| it > Part::Light))
    }
}

impl Text {
    /// Its text and those of its modules.
    pub fn parts(&self) -> Vec<&[u8]> {
        self.modules.values().map(|it| &it.1[..]).chain([self.text.as_bytes()]).collect()
    }

    /// The paths of the day/night models that it may use. They are looked for before it runs.
    pub fn models(&self) -> BTreeSet<String> {
        let calls = self.text.split("SetDayNightModels").skip(1);
        let given = calls.flat_map(|rest| {
            rest.split([')', '\n']).take(1).flat_map(|it| it.split(['"', '\'']).skip(1).step_by(2))
        });
        let is_stock_like = |it: &&str| {
            it.len() < 256 && it.contains("DNC") && (it.ends_with(".mdl") || it.ends_with(".mdx"))
        };
        let paths = given.chain(self.text.split('"').filter(is_stock_like));
        paths.filter(|it| !it.is_empty()).map(|path| path.replace("\\\\", "\\")).collect()
    }
}
