//! Cuts a failing run down to the few commands that matter. Commands are only ever dropped: those
//! that stay keep their ticks and their order.
//!
//! [`script`] does all of it for a failing script. [`minimize`] takes any test of failure:
//!
//! ```
//! use std::convert::Infallible;
//! use daystep_replay::{Schedule, shrink};
//!
//! let schedule: Schedule<u64> = (1..=1000).map(|tick| (tick, tick * 10)).collect();
//! let has = |run: &Schedule<u64>, command| run.iter().any(|(_, &own)| own == command);
//! let shrunk = shrink::minimize(&schedule, |run| Ok::<_, Infallible>(has(run, 70) && has(run, 9000)))?;
//! assert_eq!(Vec::from_iter(shrunk.schedule.iter()), [(7, &70), (900, &9000)]);
//! # Ok::<(), Infallible>(())
//! ```

mod config;
mod contrast;
mod error;
pub(crate) mod fault;
mod finding;
mod reduce;
pub(crate) mod start;
mod trials;

pub use config::trim_config;
pub use error::Error;
pub use fault::{Fault, Hooks};
pub use finding::{Finding, script, up_to};
pub use trials::{Shrunk, Verdict, isolate, minimize, minimize_until};
