//! The flat JSON form of commands, events and config.
