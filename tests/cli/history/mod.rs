//! End-to-end tests of `cli/history`.
