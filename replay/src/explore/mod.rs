//! Plays variants of a run, in search of one that fails.
