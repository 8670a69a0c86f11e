//! The models that light the world.

use serde::{Deserialize, Serialize};

use crate::Text;
use crate::hash::{Fields, Hashed};
use crate::rejection::Applied;

/// The paths that the map's script gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lighting {
    terrain: Text,
    unit: Text,
}

impl Lighting {
    pub fn set_models(&mut self, terrain: &Text, unit: &Text) -> Applied {
        *self = Self { terrain: terrain.clone(), unit: unit.clone() };
        Ok(())
    }
}

impl Hashed for Lighting {
    fn list(&self, fields: &mut Fields<'_>) {
        fields.text(1, &self.terrain);
        fields.text(2, &self.unit);
    }
}
