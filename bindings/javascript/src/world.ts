// A world, with one method for each function of daystep.h that needs no file.

import { DaystepError, library } from "./library.js";
import type { Kind, Light, Move, Now, Player, ShownChange, Span, Thing, Unit } from "./structs.js";
import { ID, KINDS, LIGHT, MOVE_SIZE, NOW, PLAYER, SHOWN_CHANGE, SPAN, THING, UNIT, writeMove } from "./structs.js";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A command of docs/reference.md, such as `{ cmd: "join", player: 1 }`. */
export interface Command {
  cmd: string;
  [field: string]: Json | Command[] | undefined;
}

/** An event of docs/reference.md. */
export interface Event {
  tick: number;
  event: string;
  [field: string]: Json;
}

/** What is so, and why. A replay adds the other fields of `daystep why --json`, such as `since` and `cause`. */
export interface Answer {
  holds: boolean;
  claim: string;
  reason: string;
  [field: string]: Json;
}

const unfreed = new FinalizationRegistry<number>((pointer) => library().release("daystep_world_free", pointer));

/** A live world plays the commands that you give it, and a replay plays a recording. */
export class World {
  #pointer: number;

  private constructor(pointer: number) {
    this.#pointer = pointer;
    unfreed.register(this, pointer, this);
  }

  /** A live world at tick 0. `setup` is a config, or the text of a script with config and commands. */
  static create(setup: string | { [key: string]: Json } = ""): World {
    const script = typeof setup === "string" ? setup : json({ config: setup });
    return new World(library().pointer("daystep_world_new", script));
  }

  /** A live world from the bytes of a save. */
  static load(save: Uint8Array | ArrayBuffer): World {
    return new World(library().pointer("daystep_load", bytes(save)));
  }

  /** A replay at the first tick of a recording. */
  static replay(recording: Uint8Array | ArrayBuffer): World {
    return new World(library().pointer("daystep_replay", bytes(recording)));
  }

  /** A live world in this one's state, to play on from a tick of a replay. */
  copy(): World {
    return new World(library().pointer("daystep_world_copy", this.#handle));
  }

  /** Gives its memory back now, rather than when the garbage collector gets to it. */
  free(): void {
    unfreed.unregister(this);
    library().release("daystep_world_free", this.#pointer);
    this.#pointer = 0;
  }

  /** Adds a command to the next tick, as an object or as a line of a script. */
  command(command: Command | string): void {
    library().call("daystep_command", this.#handle, typeof command === "string" ? command : json(command));
  }

  /** Adds many moves to the next tick, far more quickly than `command` would. */
  move(moves: readonly Move[], kind: "player" | "vehicle" = "player"): void {
    const count = whole(moves.length);
    library().callWithArray("daystep_move", [this.#handle, KINDS.indexOf(kind)], count, MOVE_SIZE, (memory, at) => {
      for (let index = 0; index < count; index++) {
        whole(moves[index].id);
        writeMove(memory, at + index * MOVE_SIZE, moves[index]);
      }
    });
  }

  /** Plays the commands that were added, or the next tick of a recording. */
  tick(): void {
    library().call("daystep_tick", this.#handle);
  }

  /** The last tick's events. With `withShownChanges: false`, those that `shownChanges` reports are left out. */
  events({ withShownChanges = true }: { withShownChanges?: boolean } = {}): Event[] {
    const lines = library()
      .text("daystep_events", this.#handle, withShownChanges ? 1 : 0)
      .split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** What came into the players' shown sets in the last tick, and what left them. */
  shownChanges(): ShownChange[] {
    return library().array(SHOWN_CHANGE, "daystep_shown_changes", this.#handle);
  }

  /** The time, the weather and the hash. */
  now(): Now {
    return library().struct(NOW, "daystep_now", this.#handle);
  }

  terrainLight(): Light {
    return library().struct(LIGHT, "daystep_light", this.#handle, 0);
  }

  unitLight(): Light {
    return library().struct(LIGHT, "daystep_light", this.#handle, 1);
  }

  players(): Player[] {
    return library().array(PLAYER, "daystep_players", this.#handle);
  }

  vehicles(): Thing[] {
    return library().array(THING, "daystep_vehicles", this.#handle);
  }

  pickups(): Thing[] {
    return library().array(THING, "daystep_pickups", this.#handle);
  }

  units(): Unit[] {
    return library().array(UNIT, "daystep_units", this.#handle);
  }

  /** The ids of the things of one kind that are shown to a player. */
  shown(viewer: number, kind: Kind = "player"): number[] {
    return library().array(ID, "daystep_shown", this.#handle, KINDS.indexOf(kind), whole(viewer));
  }

  /** The ids of the enemy units that a side sees. */
  seen(side: number): number[] {
    return library().array(ID, "daystep_seen", this.#handle, whole(side));
  }

  /** The value at a view path, such as `players.3.nametag`. With no path, all of it. */
  view(path = ""): Json {
    return JSON.parse(library().text("daystep_view", this.#handle, String(path)));
  }

  /** Answers a question of `daystep why`, such as `shown 1 2`. */
  why(question: string): Answer {
    return JSON.parse(library().text("daystep_why", this.#handle, String(question)));
  }

  /** The bytes of a save, which keeps any bytes of your own beside the state. */
  save(attachment: Uint8Array | ArrayBuffer = new Uint8Array()): Uint8Array<ArrayBuffer> {
    return library().bytes("daystep_save", this.#handle, bytes(attachment));
  }

  /** Your own bytes, from the save that this world was loaded from. */
  attachment(): Uint8Array<ArrayBuffer> {
    return library().bytes("daystep_attachment", this.#handle);
  }

  /** Records every tick from here on. */
  record(): void {
    library().call("daystep_record", this.#handle, 0);
  }

  /** Keeps a remark in the recording, at the last tick. */
  note(text: string): void {
    library().call("daystep_note", this.#handle, String(text));
  }

  /** The bytes of the recording that have not been given before. Joined in order, they hold every tick so far. */
  flushRecording(): Uint8Array<ArrayBuffer> {
    return library().bytes("daystep_flush_recording", this.#handle);
  }

  /** As `flushRecording`, and ends the recording. */
  finishRecording(): Uint8Array<ArrayBuffer> {
    return library().bytes("daystep_finish_recording", this.#handle);
  }

  /** The ticks that a replay can stand at. */
  span(): Span {
    return library().struct(SPAN, "daystep_span", this.#handle);
  }

  /** Takes a replay forward or back to the state after `tick`. */
  seek(tick: number): void {
    library().call("daystep_seek", this.#handle, BigInt(whole(tick, Number.MAX_SAFE_INTEGER)));
  }

  /** Plays all of a replay's recording again, and throws unless every tick agrees. */
  verify(): void {
    library().call("daystep_verify", this.#handle);
  }

  get #handle(): number {
    if (!this.#pointer) throw new DaystepError("null", "this world has been freed");
    return this.#pointer;
  }
}

/** WebAssembly would turn any other number into some whole one without a word. */
function whole(number: number, most = 0xffff_ffff): number {
  if (Number.isInteger(number) && number >= 0 && number <= most) return number;
  throw new DaystepError("invalid", `expected a whole number from 0 to ${most}, not ${number}`);
}

function bytes(given: Uint8Array | ArrayBuffer): Uint8Array {
  if (ArrayBuffer.isView(given)) return new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  if (given instanceof ArrayBuffer) return new Uint8Array(given);
  throw new DaystepError("invalid", "expected bytes, as a Uint8Array or an ArrayBuffer");
}

/** JSON would write NaN as `null`, which means that a field is left out. */
function json(value: object): string {
  return JSON.stringify(value ?? null, (key, field) => {
    if (typeof field !== "number" || Number.isFinite(field)) return field;
    throw new DaystepError("invalid", `\`${key}\` is not finite`);
  });
}
