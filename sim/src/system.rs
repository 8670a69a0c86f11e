//! What a part of the world provides, so that it is saved, checked and hashed.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::hash::Hashed;
use crate::invariant::Invalid;
use crate::{Config, ConfigError};

/// A system owns its state, and reads another's only through a narrow query.
pub(crate) trait System: Sized {
    /// All that the next tick needs of it, and no cache.
    type Stored: Serialize + DeserializeOwned;

    /// Its part of state 0.
    fn new(config: &Config) -> Self;

    fn store(&self) -> Self::Stored;

    /// Checks every invariant, so that no tick can panic on what was loaded, and rebuilds the caches.
    fn restore(stored: Self::Stored, config: &Config, time_ms: u64) -> Result<Self, Invalid>;

    /// Refuses a config that it could not carry on under. No system has changed yet.
    fn accept(&self, _new: &Config) -> Result<(), ConfigError> {
        Ok(())
    }

    /// Carries on under a config that every system has accepted.
    fn reconfigure(&mut self, _old: &Config, _new: &Config, _time_ms: u64) {}

    /// One part for each digest that the list of systems gives it, in that order.
    fn hashed(&self) -> impl IntoIterator<Item = &dyn Hashed>;
}
