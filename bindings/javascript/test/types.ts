// Checks the types as a user's compiler finds them in the installed package.

import { type Player, World } from "daystep";

const world = World.create({ day: { start: 17 } });
world.command({ cmd: "start_timer", name: "rain", seconds: 5, then: [{ cmd: "set_weather", weather: 8 }] });
export const players: Player[] = world.players();
export const file = new Blob([world.save()]);

// @ts-expect-error: a move needs its y.
world.move([{ id: 1, x: 0 }]);
// @ts-expect-error: a command needs its name.
world.command({ player: 1 });
