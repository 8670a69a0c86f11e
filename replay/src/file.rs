//! Output files that are never left half written.
