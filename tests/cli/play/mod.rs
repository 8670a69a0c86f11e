//! End-to-end tests of `cli/play`.
