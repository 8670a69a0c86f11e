//! Finds when a value last changed, and the command that caused it.
