//! Explains a state by its past: since when it has been so, and which command led to it. It knows
//! no rule of any game. What a command did is found by playing the run again without it.
//!
//! ```
//! use daystep_replay::blame::{self, Past};
//! use daystep_replay::{Simulation, playback::Playback};
//!
//! fn why_is_the_purse_empty<S: Simulation>(run: &mut Playback<S>) -> Result<(), blame::Error> {
//!     let (end, timeline) = (run.last_tick(), run.world().timeline());
//!     let answer = blame::path(&mut Past::new(run), end, "gold")?;
//!     println!("{}", answer.text(timeline));
//!     Ok(())
//! }
//! ```

mod answer;
pub(crate) mod cause;
mod error;
pub(crate) mod past;
pub(crate) mod question;
pub(crate) mod rejection;

pub(crate) use answer::Tense;
pub use answer::{Answer, Explanation, Fact, PlayedCommand, Rejection};
pub use error::Error;
pub use past::Past;
pub use question::{Questions, answer, path};
