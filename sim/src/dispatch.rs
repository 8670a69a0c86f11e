//! Hands each command to the system that owns it.

use crate::day::Calendar;
use crate::rejection::Applied;
use crate::server::Clock;
use crate::world::{Step, Systems};
use crate::{Command, Event};

impl Systems {
    pub fn apply_all(&mut self, commands: &[Command], step: &mut Step<'_>) {
        for command in commands {
            if let Err(reason) = self.apply(command, step) {
                step.events.push(Event::rejected(command, reason));
            }
        }
    }

    fn apply(&mut self, command: &Command, step: &mut Step<'_>) -> Applied {
        use Command as C;
        let Self { day, triggers, timers, then: queue, light, clock, server } = self;
        let config = step.config;
        match *command {
            C::SetTimeOfDay { hours } => day.set(hours, config),
            C::SuspendTimeOfDay { on } => day.suspend(on),
            C::SetTimeScale { scale } => day.set_scale(scale),
            C::SetFalseTime { hour, minute, seconds } => day
                .falsify(hour, minute, seconds, config)
                .map(|change| triggers.fire(change, queue, step)),
            C::UseItem { ref ability } => {
                day.use_item(ability, config).map(|change| triggers.fire(change, queue, step))
            }
            C::SetCheats { on } => day.set_cheats(on),
            C::Day {} => day.cheat_to(Calendar::of(config).midday_ms()),
            C::Night {} => day.cheat_to(Calendar::of(config).midnight_ms()),
            C::AddTrigger { ref name, op, hours, ref then } => triggers.add(name, op, hours, then),
            C::RemoveTrigger { ref name } => triggers.remove(name),
            C::StartTimer { ref name, seconds, repeat, ref then } => {
                timers.start(name, seconds, repeat, then, step)
            }
            C::CancelTimer { ref name } => timers.cancel(name),
            C::SetDayNightModels { ref terrain, ref unit } => light.set_models(terrain, unit),

            C::FreezeClock { hour, minute } => clock.freeze(hour, minute, step),
            C::RunClock { minute_ms, hour, minute } => clock.run(minute_ms, hour, minute, step),
            C::RealtimeClock { utc_offset_min, unix_ms } => {
                clock.follow_wall_clock(utc_offset_min, unix_ms, step)
            }
            C::WallClock { unix_ms } => clock.correct(unix_ms, step),
            C::SetWeather { weather } => clock.set_weather(weather, step),
            C::SetPlayerTime { player, hour, minute } => {
                Clock::override_time(server.address(player)?, hour, minute, step)
            }
            C::SetPlayerWeather { player, weather } => {
                Clock::override_weather(server.address(player)?, weather, step)
            }

            C::Join { player } => server.join(player, clock, step),
            C::Leave { player } => server.leave(player, step),
        }
    }
}
