//! Prints a verdict on each recording or save that it is given, the same on every target.
//!
//! wasm32 has no files or arguments, so there `run.mjs` does the work of `main`.

use daystep_replay::file::{Error, Kind};
use daystep_replay::recording::{self, Options};
use daystep_replay::{diff, save};
use daystep_sim::World;

/// Smaller recordings are also saved and loaded at every tick, which is slow under emulation.
const PARANOID_BYTES: usize = 1 << 14;

fn main() -> std::io::Result<()> {
    for path in std::env::args().skip(1) {
        println!("{path} {}", verdict(&std::fs::read(&path)?));
    }
    Ok(())
}

fn verdict(file: &[u8]) -> String {
    match check(file) {
        Ok(verdict) => verdict,
        Err(Error::Damaged { .. }) => "is damaged".into(),
        Err(error) => format!("is refused: {error:?}"),
    }
}

fn check(file: &[u8]) -> Result<String, Error> {
    if Kind::of(file) == Some(Kind::Save) {
        return Ok(format!("ok {}", diff::hex(&save::from_reader::<World>(file)?.world.hash())));
    }
    let options = Options::default().paranoid(file.len() < PARANOID_BYTES);
    let report = recording::verify::<World>(file, &options)?;
    Ok(match report.divergence {
        Some(divergence) => format!("diverges at tick {}", divergence.tick),
        None if report.is_cut => "is cut short".into(),
        None => format!("ok {}", diff::hex(&report.last_hash)),
    })
}

/// One buffer carries a file in and its verdict out.
#[cfg(target_family = "wasm")]
mod exports {
    use std::sync::Mutex;

    static BUFFER: Mutex<Vec<u8>> = Mutex::new(Vec::new());

    /// Gives the buffer a length, and says where it is.
    #[unsafe(no_mangle)]
    extern "C" fn buffer(length: usize) -> *mut u8 {
        let mut buffer = BUFFER.lock().unwrap();
        buffer.resize(length, 0);
        buffer.as_mut_ptr()
    }

    /// Replaces the file in the buffer with its verdict, and gives that one's length.
    #[unsafe(no_mangle)]
    extern "C" fn judge() -> usize {
        let mut buffer = BUFFER.lock().unwrap();
        *buffer = super::verdict(&buffer).into_bytes();
        buffer.len()
    }
}
