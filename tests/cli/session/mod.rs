//! End-to-end tests of `cli/session`.
