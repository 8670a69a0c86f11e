//! The colour of the light. It is sampled from the map's day/night models at the HUD's phase, in
//! fixed point, so it is the same everywhere and stands still with the clock.

mod rotation;
mod track;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use rotation::{Number, Rotation};
use track::Moment;

use crate::config::{Light, Model};
use crate::hash::{Fields, Hashed};
use crate::invariant::Invalid;
use crate::quantity::MILLIONTH;
use crate::system::System;
use crate::view::Field::{Leaf, Millionths, Tree};
use crate::view::{Path, Read};
use crate::{Command, Config, Real, Text};

/// The paths that the map's script gave. No table gives a tileset's models: only the script does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lighting {
    terrain: Text,
    unit: Text,
}

/// A light at the time of day in force. A colour is `[r, g, b]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LightView {
    /// Whether a model with a light is named. If not, white light from straight above stands in.
    pub valid: bool,
    /// The direct light's colour.
    pub color: [Real; 3],
    /// The direct light's strength.
    pub intensity: Real,
    /// The ambient light's colour.
    pub ambient_color: [Real; 3],
    /// The ambient light's strength.
    pub ambient_intensity: Real,
    /// The distances at which the light starts to fall off, and ends.
    pub attenuation: [Real; 2],
    /// The way toward the light, as `[x, y, z]`.
    pub direction: [Real; 3],
    /// The colour that level ground is multiplied by, each part from 0 to 1.
    pub lit: [Real; 3],
}

struct Sample {
    valid: bool,
    color: [Number; 3],
    intensity: Number,
    ambient_color: [Number; 3],
    ambient_intensity: Number,
    attenuation: [Number; 2],
    direction: [Number; 3],
}

/// White, from straight above.
const STAND_IN: Sample = Sample {
    valid: false,
    color: [Number::ONE; 3],
    intensity: Number::ONE,
    ambient_color: [Number::ONE; 3],
    ambient_intensity: Number::ZERO,
    attenuation: [Number::ZERO; 2],
    direction: [Number::ZERO, Number::ZERO, Number::ONE],
};

impl Lighting {
    /// Gives whether the command was its own.
    pub fn apply(&mut self, command: &Command) -> bool {
        let Command::SetDayNightModels { terrain, unit } = command else { return false };
        *self = Self { terrain: terrain.clone(), unit: unit.clone() };
        true
    }

    pub fn on_terrain(&self, phase: u16, config: &Config) -> LightView {
        sample(&self.terrain, phase, config).read()
    }

    pub fn on_units(&self, phase: u16, config: &Config) -> LightView {
        sample(&self.unit, phase, config).read()
    }

    pub fn view(&self, phase: u16, config: &Config, path: Path<'_>) -> Read {
        path.record::<(&Self, u16, &Config)>(
            Some((self, phase, config)),
            &[
                (
                    "terrain",
                    Tree(|(it, phase, config), path| sample(&it.terrain, phase, config).view(path)),
                ),
                (
                    "unit",
                    Tree(|(it, phase, config), path| sample(&it.unit, phase, config).view(path)),
                ),
            ],
        )
    }
}

/// Scripts say `Environment\DNC\…\X.mdl` for the file `x.mdx`.
fn find_model<'a>(path: &str, config: &'a Config) -> Option<&'a Model> {
    let file = path.rsplit(['\\', '/']).next()?.to_lowercase();
    let find = |wanted: &str| config.models.iter().find(|(name, _)| name.to_lowercase() == wanted);
    file.rsplit_once('.')
        .and_then(|(stem, _)| find(stem))
        .or_else(|| find(&file))
        .map(|(_, model)| model)
}

fn sample(path: &str, phase: u16, config: &Config) -> Sample {
    let lit = find_model(path, config)
        .and_then(|model| Some((model.light.as_ref()?, Moment::new(model, phase))));
    lit.map_or(STAND_IN, |(light, moment)| Sample::of(light, moment))
}

impl Sample {
    fn of(light: &Light, moment: Moment) -> Self {
        let single = |track| moment.numbers::<1>(track)[0];
        let rotation = light
            .rotations
            .iter()
            .fold(Rotation::NONE, |outer, track| outer.after(moment.rotation(track)));
        Self {
            valid: true,
            color: moment.numbers(&light.color),
            intensity: single(&light.intensity),
            ambient_color: moment.numbers(&light.ambient_color),
            ambient_intensity: single(&light.ambient_intensity),
            attenuation: [&light.attenuation_start, &light.attenuation_end].map(single),
            direction: rotation.of_up(),
        }
    }

    /// The factor for level ground.
    fn lit(&self) -> [Number; 3] {
        let direct = self.intensity * self.direction[2].max(Number::ZERO);
        let total = |channel: usize| {
            self.color[channel] * direct + self.ambient_color[channel] * self.ambient_intensity
        };
        [0, 1, 2].map(|channel| total(channel).clamp(Number::ZERO, Number::ONE))
    }

    fn read(&self) -> LightView {
        let real = |number: Number| {
            Real::from_bits((number * Real::whole(1).bits() as i128).round().to_num())
        };
        LightView {
            valid: self.valid,
            color: self.color.map(real),
            intensity: real(self.intensity),
            ambient_color: self.ambient_color.map(real),
            ambient_intensity: real(self.ambient_intensity),
            attenuation: self.attenuation.map(real),
            direction: self.direction.map(real),
            lit: self.lit().map(real),
        }
    }

    pub fn view(&self, path: Path<'_>) -> Read {
        path.record::<&Self>(
            Some(self),
            &[
                ("valid", Leaf(|sample| sample.valid.into())),
                ("color", Millionths(|sample| sample.color.map(six_decimals).into())),
                ("intensity", Millionths(|sample| six_decimals(sample.intensity))),
                (
                    "ambient_color",
                    Millionths(|sample| sample.ambient_color.map(six_decimals).into()),
                ),
                ("ambient_intensity", Millionths(|sample| six_decimals(sample.ambient_intensity))),
                ("attenuation", Millionths(|sample| sample.attenuation.map(six_decimals).into())),
                ("direction", Millionths(|sample| sample.direction.map(six_decimals).into())),
                ("lit", Millionths(|sample| sample.lit().map(six_decimals).into())),
            ],
        )
    }
}

/// To six decimals, which is all that a model's own numbers have.
fn six_decimals(number: Number) -> Value {
    MILLIONTH.exact((number * 1_000_000).round().to_num())
}

impl System for Lighting {
    type Stored = Self;

    fn new(_: &Config) -> Self {
        Self::default()
    }

    fn store(&self) -> Self {
        self.clone()
    }

    fn restore(stored: Self, _: &Config, _: u64) -> Result<Self, Invalid> {
        Ok(stored)
    }

    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed> {
        [self as _]
    }
}

impl Hashed for Lighting {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.text(1, &self.terrain);
        fields.text(2, &self.unit);
    }
}
