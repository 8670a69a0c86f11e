//! Scripts and flat JSON. `shapes` and `times` need no game; the rest play daystep's own.

#[cfg(feature = "sim")]
mod config;
#[cfg(feature = "sim")]
mod console;
#[cfg(feature = "sim")]
mod errors;
#[cfg(feature = "sim")]
mod expectations;
mod shapes;
#[cfg(feature = "sim")]
mod stage;
#[cfg(feature = "sim")]
mod syntax;
mod times;
