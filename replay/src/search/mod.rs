//! Finds the ticks of a run at which something holds or happens.
