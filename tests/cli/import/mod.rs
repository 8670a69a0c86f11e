//! End-to-end tests of `cli/import`.
