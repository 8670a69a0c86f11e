export { DaystepError, init, type Status } from "./library.js";
export type { Kind, Light, Move, Now, Player, ShownChange, Span, Thing, Triple, Unit } from "./structs.js";
export { World, type Answer, type Command, type Event, type Json } from "./world.js";
