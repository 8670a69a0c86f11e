//! The time of day, and the models that light it.

use daystep_sim::{Command, Op, Text};

use super::row::*;

const TIME_OF_DAY: i32 = 2;
/// As many as a world holds.
const MAX_TIMES: usize = 10_000;

natives! { name;
    "SetFloatGameState" => Changes(Part::Clock), |e, a| if a[0].int() == TIME_OF_DAY {
        let hours = a[1].decimal().clamp(-1e6, 1e6);
        e.hours_set = Some((hours.rem_euclid(e.config.day.hours.into()) as f32, e.now_us));
        e.give(Command::SetTimeOfDay { hours: hours.try_into().unwrap_or_default() });
    };
    "GetFloatGameState" => Nothing, |e, _| {
        e.consult(&[Part::Clock]);
        e.hours_set.filter(|&(_, at_us)| at_us < e.now_us).map_or(e.hours, |(hours, _)| hours)
    };
    "SuspendTimeOfDay" => Changes(Part::Clock), |e, a| e.give(Command::SuspendTimeOfDay { on: a[0].is_true() });
    "SetTimeOfDayScale" => Changes(Part::Clock), |e, a| {
        let scale = a[0].decimal();
        if !(0.0..=1000.0).contains(&scale) {
            e.lacks_rule(a.name(), Part::Clock);
        }
        e.scale = a[0].real();
        e.give(Command::SetTimeScale { scale: scale.clamp(0.0, 1000.0).try_into().unwrap_or_default() });
    };
    "GetTimeOfDayScale" => Nothing, |e, _| {
        e.consult(&[Part::Clock]);
        e.scale
    };
    "SetFalseTimeOfDay" => Changes(Part::Clock), |e, a| {
        let seconds = a[2].decimal().try_into().unwrap_or_default();
        e.give(Command::SetFalseTime { hour: a[0].int().into(), minute: a[1].int().into(), seconds });
    };
    "SetDayNightModels" => Changes(Part::Light), |e, a| {
        let [terrain, unit] = [0, 1].map(|at| a[at].text().parse::<Text>().unwrap_or_default());
        let lacks = |path: &&Text| !path.is_empty() && !e.config.models.contains_key(&*crate::model::name(path));
        e.lacking_model = [&terrain, &unit].into_iter().find(lacks).map(ToString::to_string);
        e.give(Command::SetDayNightModels { terrain, unit });
    };
    "TriggerRegisterGameStateEvent" => Edits(TRIGGER), |e, a| {
        register(e, a);
        e.new_handle()
    };
    // Blizzard.j would add six triggers to the world, only to play sounds. And no game here is won.
    "InitDNCSounds" | "MeleeInitVictoryDefeat" => Nothing, |_, _| ();
}

fn register(engine: &mut Engine, a: &Arguments) -> Option<()> {
    let op = *[Op::Lt, Op::Le, Op::Eq, Op::Ge, Op::Gt, Op::Ne].get(a[2].handle() as usize)?;
    let (trigger, hours) = (a[0].handle(), a[3].decimal().try_into().ok()?);
    let is_disabled = engine.trigger(trigger).filter(|_| a[1].int() == TIME_OF_DAY)?.is_disabled;
    if engine.agenda.times.len() == MAX_TIMES {
        engine.stop("the script is over the limit of 10,000 triggers on the time of day");
        return None;
    }
    let variable = engine.trigger_name(trigger);
    let name = trigger_name(&variable, &mut engine.agenda.time_names);
    engine.consult(&[Part::Clock]);
    engine.agenda.times.insert(name.clone(), trigger);
    engine.trigger(trigger)?.times.push((name.clone(), op, hours));
    (!is_disabled)
        .then(|| engine.give(Command::AddTrigger { name, op, hours, then: Default::default() }))
}

/// The editor makes a variable of a trigger's whole title, which may be longer than a name.
fn trigger_name(variable: &str, names: &mut daystep_replay::NameCounts) -> daystep_sim::Name {
    const ROOM: usize = daystep_sim::Name::LONGEST - "#4294967295".len();
    let whole = names.unique(variable).parse();
    whole
        .or_else(|_| names.unique(&variable[..variable.floor_char_boundary(ROOM)]).parse())
        .unwrap_or_default()
}
