//! What `export` and `shrink` share.

pub mod transcript;
