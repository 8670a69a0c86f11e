//! The fields in which two states differ.
