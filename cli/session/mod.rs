//! Playing in real time: alone, as a host, or as a peer. All three run one loop.

mod address;
mod console;
mod hosting;
mod jobs;
mod joining;
mod link;
mod load;
mod mismatch;
mod options;
mod pace;
mod queue;
mod recording;
mod run;
mod saves;
mod setup;

pub use hosting::{HostOptions, Hosting};
pub use joining::{JoinOptions, Joining};
pub use link::Role;
pub use options::{Options, Start};
pub use setup::Setup;
