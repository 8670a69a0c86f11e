//! Carries a session in encrypted UDP datagrams, across loss, silence and changes of address.
//!
//! [`Listener`] and [`Caller`] are the two ends on real sockets. Their own threads keep the
//! connections alive, so a game that is busy for a while loses none. [`Server`] and [`Client`] are
//! the same two ends with no socket and no clock, for virtual time or another kind of datagram.
//!
//! ```
//! use std::{thread, time::Duration};
//!
//! use daystep_replay::Simulation;
//! use daystep_replay::lockstep::transport::{self, Caller, Listener};
//! use daystep_replay::lockstep::{Host, Peer, RETURN_MS};
//!
//! /// Hosts `world` on loopback, joins it, and gives the copy that arrives.
//! fn join_own_session<S: Simulation>(world: &S) -> std::io::Result<S> {
//!     let key = transport::new_key()?;
//!     let mut listener = Listener::bind(([127, 0, 0, 1], 0).into(), &key)?;
//!     let mut host = Host::new(world, 1);
//!     host.wait_for_return(RETURN_MS);
//!
//!     let mut caller = Caller::connect(listener.address(), &key)?;
//!     let mut peer = Peer::<S>::named("ann");
//!     loop {
//!         listener.exchange(&mut host, world);
//!         caller.exchange(&mut peer);
//!         if let Some(copy) = peer.take_world() {
//!             return Ok(copy);
//!         } else if let Some(failure) = caller.failure() {
//!             return Err(std::io::Error::other(failure));
//!         }
//!         thread::park_timeout(Duration::from_millis(10));
//!     }
//! }
//! # #[cfg(feature = "sim")]
//! # {
//! let world = daystep_sim::World::new(Default::default())?;
//! assert_eq!(join_own_session(&world)?.hash(), world.hash());
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caller;
mod cipher;
mod client;
mod connection;
mod listener;
mod server;
mod stream;
mod worker;

pub use caller::Caller;
pub use cipher::new_key;
pub use client::{Client, Failure};
pub use listener::Listener;
pub use server::{Route, Server};

/// The longest datagram. Any path that carries IPv6 carries this in one piece.
pub const DATAGRAM_BYTES: usize = 1200;
