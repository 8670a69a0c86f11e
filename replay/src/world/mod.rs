//! daystep's own world as a [`Simulation`](crate::Simulation).

pub mod jass;
