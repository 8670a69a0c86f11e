//! End-to-end tests of `cli/viewer`.
