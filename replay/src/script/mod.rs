//! Scripts: config, timed commands and expectations, as `.day` lines or JSON Lines.

pub mod spell;
mod when;

pub use when::{When, WhenError};
