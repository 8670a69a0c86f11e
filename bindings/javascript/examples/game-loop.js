// A game loop that ticks, records and saves. It writes two files into the current folder.

import { writeFileSync } from "node:fs";
import { init, World } from "daystep";

await init();
const world = World.create({ day: { start: 17 } });
world.record();

// A real game gathers its input here, and ticks once every `frame_ms`.
world.command({ cmd: "join", player: 1 });
for (let tick = 1; tick <= 600; tick++) {
  world.tick();
  for (const event of world.events()) {
    console.log(JSON.stringify(event));
    if (event.event === "dusk") world.command({ cmd: "set_weather", weather: 8 });
  }
}
const recording = world.finishRecording();
writeFileSync("game.dayrec", recording);
writeFileSync("game.daysave", world.save());

// Go back to a tick of the recording, and ask about it.
const replay = World.replay(recording);
replay.seek(300);
console.log(`the weather at tick 300 was ${replay.now().weather}`);
