//! `view`.

pub use crate::viewer::Args;
