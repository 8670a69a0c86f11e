//! A save that has its tick and its config on a line before the state.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{StateError, Tick};

/// Starts a wrapped state. Neither MessagePack nor UTF-8 ever uses this byte.
const WRAPPED: u8 = 0xc1;

#[derive(Serialize, Deserialize)]
struct Head<C> {
    tick: Tick,
    config: C,
}

/// The save of a game whose `state` holds neither its tick nor its config.
///
/// # Panics
///
/// If `config` cannot be written as JSON.
#[doc(hidden)]
pub fn wrap(tick: Tick, config: &impl Serialize, state: &[u8]) -> Vec<u8> {
    let mut save = vec![WRAPPED];
    serde_json::to_writer(&mut save, &Head { tick, config }).expect("a config is JSON");
    save.push(b'\n');
    save.extend_from_slice(state);
    save
}

/// The tick, config and state that [`wrap`] was given.
#[doc(hidden)]
pub fn unwrap<C: DeserializeOwned>(save: &[u8]) -> Result<(Tick, C, &[u8]), StateError> {
    let (head, state) = split(save);
    let line = head.get(1..).ok_or_else(|| StateError::new("it has no tick and no config"))?;
    let Head { tick, config } = serde_json::from_slice(line).map_err(StateError::new)?;
    Ok((tick, config, state))
}

/// What [`wrap`] put before the state, which is empty in any other save, and the state.
pub(crate) fn split(save: &[u8]) -> (&[u8], &[u8]) {
    let end = (save.first() == Some(&WRAPPED)).then(|| save.iter().position(|&it| it == b'\n'));
    save.split_at(end.flatten().map_or(0, |end| end + 1))
}
