//! Writes two bad recordings into a folder: `diverged`, whose tick 5 played a command that it does
//! not hold, and `damaged`, which is that one with a bit flipped.

use std::path::PathBuf;

use daystep_replay::recording::Recorder;
use daystep_sim::{Command, Config, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args().nth(1).ok_or("usage: forge FOLDER")?);
    let mut world = World::new(Config::default())?;
    let mut recorder = Recorder::new(Vec::new(), &world)?;
    for tick in 1..=10 {
        let unrecorded = (tick == 5).then_some(Command::SetWeather { weather: 8 });
        let outputs = world.tick(unrecorded.as_slice());
        recorder.record(&world, &[], &outputs.events)?;
    }
    let mut bytes = recorder.finish(&world)?;
    std::fs::write(folder.join("diverged"), &bytes)?;
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    Ok(std::fs::write(folder.join("damaged"), &bytes)?)
}
