//! The lockstep protocol.
