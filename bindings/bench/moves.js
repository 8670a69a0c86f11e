// The benchmark's ticks from JavaScript. main.rs says what it reads and prints.

import { readFileSync } from "node:fs";
import { init, World } from "daystep";

const [PLAYERS, TICKS, PLAYS] = [1000, 600, 3];

await init();
const positions = new Float64Array(Uint8Array.from(readFileSync("positions")).buffer);

for (let play = 0; play < PLAYS; play++) {
  const world = World.create(readFileSync("opening.day", "utf8"));
  const times = [];
  let changed = 0;
  world.tick();
  for (let tick = 0; tick < TICKS; tick++) {
    const moves = Array.from({ length: PLAYERS }, (_, id) => {
      const at = 3 * (tick * PLAYERS + id);
      return { id, x: positions[at], y: positions[at + 1], z: positions[at + 2] };
    });
    const started = process.hrtime.bigint();
    world.move(moves);
    world.tick();
    const changes = world.shownChanges();
    const events = world.events({ withShownChanges: false });
    changed += changes.length + events.length;
    times.push(process.hrtime.bigint() - started);
  }
  console.log(`${times.join(" ")} = ${changed} ${world.now().hash}`);
  world.free();
}
