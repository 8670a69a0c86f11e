//! Reads Warcraft III maps and tables as config and commands for `daystep_sim::World`: bytes in,
//! data and notes out. Nothing here opens a file.
//!
//! ```
//! use daystep_maps::Import;
//!
//! let mut import = Import::default();
//! import.add("war3mapMisc.txt", b"[Misc]\nDayLength=300\n")?;
//! import.add("war3map.lua", b"function main() SetTimeOfDay(17.5) end")?;
//! let script = import.finish()?.script()?;
//! assert_eq!(script, "config day.length=300\nset_time_of_day hours=17.5\n");
//! for message in import.take_messages() {
//!     eprintln!("{message:?}");
//! }
//! # Ok::<(), daystep_maps::Error>(())
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | read a packed map, or any one file | [`Import::add`] |
//! | read one map of a campaign | [`Import::choose_map`], then the same |
//! | read an unpacked map | [`Import::add_map`], with your own [`Files`] |
//! | give the game's own tables, which a map builds on | [`Import::add_game`], perhaps with an [`Archive`] |
//! | run a map's script beside a world | [`Imported::setup`] and [`Triggers`] |
//! | see what a map does when it is left alone | [`Imported::rehearse`] |
//! | draw a map | [`read_terrain`] and [`side_color`] |

mod archive;
mod binary;
mod campaign;
mod format;
mod import;
mod imported;
mod info;
mod layout;
mod misc;
mod model;
mod moonstone;
mod names;
mod notes;
mod number;
mod objects;
mod placed;
mod rehearsal;
mod sides;
mod tables;
mod terrain;
mod tooltips;
mod triggers;

pub use self::archive::{Archive, Files};
pub use self::format::FileKind;
pub use self::import::Import;
pub use self::imported::Imported;
pub use self::layout::is_map;
pub use self::misc::read_day;
pub use self::notes::{Error, Message};
pub use self::rehearsal::Rehearsal;
pub use self::sides::side_color;
pub use self::terrain::{Ground, Point, Terrain, read_terrain};
pub use self::triggers::{MapScript, Triggers, line_natives, read_line};

/// The largest file that is read, apart from an archive.
pub const MAX_FILE_BYTES: usize = 64 << 20;

/// The largest archive that is read into memory: a map, or a campaign.
pub const MAX_ARCHIVE_BYTES: usize = 1 << 30;

/// The longest id or name that config takes.
const MAX_NAME_BYTES: usize = 64;
