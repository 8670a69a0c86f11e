//! One simulation inside another.
