//! The fewest commands that still fail.
