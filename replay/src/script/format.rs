//! Writes commands, config and values as `.day` text that reads back the same.

pub use crate::flat::day::{command, config, event, value};
pub(super) use crate::flat::day::{key, path};
