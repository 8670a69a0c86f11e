//! Who takes part in a session. A peer's name is the author of its commands, so no two that are
//! there at once have the same.

use serde::{Deserialize, Serialize};

use super::{PeerId, Refusal};

/// The author of the host's own commands.
pub const HOST_NAME: &str = "host";

const NAME_CHARS: usize = 32;

/// A peer, as the host and the other peers know it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// Its number.
    pub id: PeerId,
    /// The name that it chose, or else its number, as in `peer 3`.
    pub name: String,
    /// Whether it only watches, and can send no commands.
    pub watches: bool,
    /// Whether the host hears from it.
    pub presence: Presence,
}

/// Whether a host hears from a peer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Presence {
    /// It does.
    Here,
    /// The peer has fallen silent, and the host keeps its place.
    Away,
    /// The peer has left or was dropped.
    Gone,
}

impl Member {
    /// Finds whether a peer may ask for `name`: 1 to 32 printable characters, with no space at
    /// either end, that cannot be taken for the host or for a peer's number.
    pub fn check_name(name: &str) -> Result<(), Refusal> {
        let lower = name.to_lowercase();
        let number = lower.strip_prefix("peer").unwrap_or(&lower).trim_start();
        // Rust's own table of what prints leaves out invisible and direction-changing characters.
        let is_hidden = name.escape_debug().to_string().contains("\\u{");
        let problem = if !(1..=NAME_CHARS).contains(&name.chars().count()) {
            "a name has 1 to 32 characters"
        } else if is_hidden || name.contains(char::is_control) || name.trim() != name {
            "a name has only printable characters, and no space at either end"
        } else if lower == HOST_NAME || number.parse::<u64>().is_ok() {
            "a name cannot be `host` or a peer's number"
        } else {
            return Ok(());
        };
        Err(Refusal::Name(problem.into()))
    }

    /// Whether `name` is its name, in any case, or its number.
    pub fn answers_to(&self, name: &str) -> bool {
        let lower = name.to_lowercase();
        let number = lower.strip_prefix("peer").unwrap_or(&lower).trim_start();
        lower == self.name.to_lowercase() || number.parse() == Ok(self.id.0)
    }
}
