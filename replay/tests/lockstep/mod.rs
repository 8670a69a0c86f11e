//! The lockstep protocol on virtual time, over links that delay, lose and part.
#![cfg(feature = "lockstep")]

mod agreement;
#[cfg(feature = "transport")]
mod internet;
#[cfg(feature = "transport")]
mod manual;
#[cfg(feature = "transport")]
mod members;
mod mismatch;
mod network;
mod pace;
#[cfg(feature = "transport")]
mod prediction;
mod refusal;
#[cfg(feature = "transport")]
mod returns;
#[cfg(feature = "transport")]
mod sessions;
#[cfg(feature = "transport")]
mod transport;
mod variant;
