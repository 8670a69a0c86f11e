//! Answers "why?" about daystep's own world.
