//! A game loop that ticks, records and saves. It writes two files into the current folder.

use daystep_replay::{recording::Recorder, save};
use daystep_sim::{Command, Config, Event, Hours, PlayerId, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut config = Config::default();
    config.day.start = Hours::whole(17);
    let mut world = World::new(config)?;
    let mut recorder = Recorder::create("game.dayrec", &world)?;
    recorder.label("build", env!("CARGO_PKG_VERSION"));

    // A real game gathers its input here, and ticks once every `frame_ms`.
    let mut commands = vec![Command::Join { player: PlayerId(1) }];
    for _ in 0..600 {
        let outputs = world.tick(&commands);
        recorder.record(&world, &commands, &outputs.events)?;
        commands.clear();
        for event in &outputs.events {
            println!("tick {}: {}", outputs.tick, event.name());
            if let Event::Dusk { .. } = event {
                commands.push(Command::SetWeather { weather: 8 });
            }
        }
    }
    recorder.finish(&world)?;

    save::write("game.daysave", &world, b"camera=12,40")?;
    let loaded = save::read::<World>("game.daysave")?;
    assert_eq!(loaded.world.hash(), world.hash());
    println!("saved with weather {}", loaded.world.weather());
    Ok(())
}
