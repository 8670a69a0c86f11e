// The tests that run both in Node and in a browser. Each gets the scene after 30 ticks, and the input files.

import { World } from "daystep";

const sorted = (_, value) =>
  value?.constructor === Object
    ? Object.fromEntries(
        Object.keys(value)
          .toSorted()
          .map((key) => [key, value[key]]),
      )
    : value;

function same(actual, expected) {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value, sorted));
  if (got !== wanted) throw new Error(`expected ${wanted}, but got ${got}`);
}

function fails(call, status, words) {
  try {
    call();
  } catch (error) {
    return same(
      [error.name, error.status, error.message.includes(words) ? words : error.message],
      ["DaystepError", status, words],
    );
  }
  throw new Error(`${call} did not fail`);
}

export function scene(script) {
  const world = World.create(script);
  while (world.now().tick < 30) world.tick();
  return world;
}

export const cases = {
  "reads give the scene"(world) {
    const hash = world.view("hash");
    same(world.now(), {
      tick: 30,
      timeMs: 3000,
      timeOfDay: 22,
      clock: 9.5,
      hash,
      frameMs: 100,
      weather: 5,
      isNight: true,
    });
    const { color, intensity, ambient_color, ambient_intensity, direction } = world.view("light.terrain");
    const lit = [0.4375, 0.2109375, 0.1328125];
    same(world.terrainLight(), {
      color,
      intensity,
      ambientColor: ambient_color,
      ambientIntensity: ambient_intensity,
      direction,
      lit,
    });
    same(world.unitLight().color, [1, 1, 1]);

    const [scope, players, units] = [{ world: 7, interior: 8 }, world.players(), world.units()];
    same(players[0], {
      id: 1,
      x: 1.5,
      y: -2.25,
      z: 3,
      ...scope,
      vehicle: null,
      health: 85,
      isSpawned: true,
      isDead: false,
    });
    same([players.length, players[1].vehicle, players[2].isSpawned, players[3].isDead], [4, 21, false, true]);
    same(world.vehicles()[0], { id: 21, x: 10, y: 20, z: 30, radius: 200, ...scope });
    same(world.vehicles()[1].id, 22);
    same(world.pickups(), [{ id: 31, x: -4, y: -5, z: -6, radius: 100, ...scope }]);
    const awake = { isAsleep: false, isMelded: false };
    same(units[0], { id: 11, x: 100.5, y: -50, hp: 300, maxHp: 420, sight: 700, target: 12, side: 1, ...awake });
    same([units.length, units[2].target, units[2].isMelded, units[3].isAsleep], [4, null, true, true]);

    same([world.shown(1), world.shown(1, "vehicle"), world.shown(1, "pickup"), world.shown(9)], [[2], [21], [31], []]);
    same(world.seen(1), [12]);
    same(
      world.shownChanges(),
      [1, 2].map((viewer) => ({ viewer, subject: 31, kind: "pickup", isShown: true })),
    );
    same(world.events()[1], { tick: 30, event: "pickup_stream_in", to: [2], lane: "reliable", subject: 31 });
    same(world.events({ withShownChanges: false }), []);
    same(world.view().players[1].nametag, "Zoë 🌙");
    same(world.why("shown 1 2").holds, true);
  },

  "an array of moves is the same as their commands"(world) {
    const twin = world.copy();
    world.move([{ id: 1, x: 0.1, y: 900 }]);
    world.move(
      [
        { id: 22, x: 0, y: 0 },
        { id: 21, x: 5, y: 6, z: 7.0005 },
      ],
      "vehicle",
    );
    world.move([]);
    fails(
      () =>
        world.move([
          { id: 1, x: 1, y: 1 },
          { id: 1, x: 1 },
        ]),
      "invalid",
      "moves[1] is not finite",
    );
    twin.command({ cmd: "move", player: 1, x: 0.1, y: 900 });
    twin.command("move_vehicle vehicle=21 x=5 y=6 z=7.0005");
    world.tick();
    twin.tick();
    same(world.now().hash, twin.now().hash);
  },

  "reads stay right while the memory grows"(world) {
    const attachment = new Uint8Array(8 << 20).fill(7);
    const loaded = World.load(world.save(attachment).buffer);
    same([loaded.now(), loaded.players()], [world.now(), world.players()]);
    same([loaded.attachment().length, loaded.attachment().at(-1)], [attachment.length, 7]);
  },

  "a recording seeks, explains and plays on"(world) {
    world.record();
    world.command({ cmd: "set_time_of_day", hours: 12 });
    world.tick();
    world.note("noon");
    const first = world.flushRecording();
    world.tick();
    same(World.replay(first).span(), { firstTick: 30, lastTick: 31, isCut: true });

    const replay = World.replay(Uint8Array.from([...first, ...world.finishRecording()]));
    replay.verify();
    replay.seek(32);
    same([replay.now(), replay.why("night").since], [world.now(), 31]);
    fails(() => replay.tick(), "invalid", "it ends at tick 32");
    fails(() => replay.command("day"), "unsuited", "make a copy");
    replay.seek(31);
    const copy = replay.copy();
    copy.tick();
    same(copy.now(), world.now());
  },

  "the command line's recording gives the same hash"(world, { recorded, diverged }) {
    const replay = World.replay(recorded);
    replay.verify();
    replay.seek(30);
    same(replay.now().hash, world.now().hash);
    fails(() => World.replay(diverged).verify(), "diverged", "tick");
  },

  "misuse throws, and the module goes on"(world) {
    const deep = Array.from({ length: 500 }).reduce(
      (then) => ({ cmd: "start_timer", name: "a", seconds: 1, then: [then] }),
      { cmd: "day" },
    );
    fails(() => World.create({ day: { strat: 17 } }), "invalid", "start");
    fails(() => World.load(world.save().subarray(0, 99)), "file", "cut short");
    fails(() => World.load("game.daysave"), "invalid", "expected bytes");
    fails(() => world.command({ cmd: "jion" }), "invalid", "join");
    fails(() => world.command(deep), "invalid", "limit");
    fails(() => world.command({ cmd: "set_scope", player: 1, world: NaN }), "invalid", "`world` is not finite");
    fails(() => world.command("day\0 and more"), "invalid", "zero character");
    fails(() => world.move([{ id: 1.5, x: 0, y: 0 }]), "invalid", "not 1.5");
    fails(() => world.shown(-1), "invalid", "not -1");
    fails(() => world.shown(1, "unit"), "invalid", "only a player");
    fails(() => world.seek(1), "unsuited", "only a replay");
    world.tick();
    world.free();
    world.free();
    fails(() => world.tick(), "null", "has been freed");
  },
};
