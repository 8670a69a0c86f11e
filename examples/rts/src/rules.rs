//! One tick: the game's commands, the world's tick, and what follows from that.

use daystep::replay::Simulation;
use daystep::replay::nest::Parts;
use daystep::sim::{self, UnitId};

use crate::{Command, Event, Reason, Rts};

/// Trained units are numbered from here, clear of those that a script or a map places.
const FIRST_UNIT: u32 = 5001;

pub fn play(game: &mut Parts<Rts>, commands: &[Command]) -> Vec<Event> {
    let (mut orders, mut events, mut recruits) = (Vec::new(), Vec::new(), Vec::new());
    for command in commands {
        match *command {
            Command::World(ref order) => orders.push(order.clone()),
            Command::Claim { side, ref name } => {
                events.extend(claim(game, side, name).err().map(|why| rejected("claim", why)));
            }
            Command::Train { side, ref kind, x, y } => match buy(game, side) {
                Ok(unit) => {
                    recruits.push((side, unit));
                    let (kind, side) = (kind.clone(), side.into());
                    orders.push(sim::Command::CreateUnit { unit, kind, side, x, y, hp: None });
                }
                Err(why) => events.push(rejected("train", why)),
            },
        }
    }

    let was_night = game.inner.is_night();
    events.extend(Simulation::tick(&mut game.inner, &orders).into_iter().map(Event::World));

    for (side, unit) in recruits {
        events.push(if game.inner.unit(unit).is_some() {
            Event::Trained { side, unit }
        } else {
            earn(game, side, game.settings().price);
            rejected("train", Reason::NotPlaced)
        });
    }
    if was_night && !game.inner.is_night() {
        for side in [0, 1] {
            let units = game.inner.units().filter(|unit| unit.side == side).count() as u32;
            let gold = units.saturating_mul(game.settings().income);
            earn(game, side, gold);
            events.push(Event::Payday { side, gold });
        }
    }
    events
}

fn claim(game: &mut Parts<Rts>, side: u8, name: &sim::Name) -> Result<(), Reason> {
    let side = game.state.sides.get_mut(usize::from(side)).ok_or(Reason::NoSuchSide)?;
    if side.commander.is_some() {
        return Err(Reason::Taken);
    }
    side.commander = Some(name.clone());
    Ok(())
}

/// Takes the price of a unit, and gives a free id for it.
fn buy(game: &mut Parts<Rts>, side: u8) -> Result<UnitId, Reason> {
    let price = game.settings().price;
    let side = game.state.sides.get_mut(usize::from(side)).ok_or(Reason::NoSuchSide)?;
    if game.inner.is_night() {
        return Err(Reason::Night);
    }
    side.gold = side.gold.checked_sub(price).ok_or(Reason::TooPoor)?;
    loop {
        let unit = UnitId(FIRST_UNIT.wrapping_add(game.state.trained));
        game.state.trained = game.state.trained.wrapping_add(1);
        if game.inner.unit(unit).is_none() {
            return Ok(unit);
        }
    }
}

fn earn(game: &mut Parts<Rts>, side: u8, gold: u32) {
    let purse = &mut game.state.sides[usize::from(side)].gold;
    *purse = purse.saturating_add(gold);
}

fn rejected(cmd: &str, reason: Reason) -> Event {
    Event::Rejected { cmd: cmd.into(), reason }
}
