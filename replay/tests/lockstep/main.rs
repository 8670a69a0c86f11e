//! The lockstep protocol on virtual time, over links that delay, lose and part.
#![cfg(feature = "lockstep")]

mod agreement;
mod mismatch;
mod network;
mod pace;
mod refusal;
#[path = "../toy/mod.rs"]
mod toy;
mod variant;
