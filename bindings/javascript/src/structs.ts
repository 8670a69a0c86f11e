// The structs of daystep.h as objects. Each size and offset here is the one that C gives.

import type { Struct } from "./library.js";

/** In the order of their numbers in C. */
export const KINDS = ["player", "vehicle", "pickup"] as const;

/** A kind of thing on the server. */
export type Kind = (typeof KINDS)[number];

/** Three coordinates, or red, green and blue. */
export type Triple = [number, number, number];

/** Where a player or a vehicle is to be, in metres. */
export interface Move {
  id: number;
  x: number;
  y: number;
  z?: number;
}

/** The time, the weather and the hash after the last tick. */
export interface Now {
  tick: number;
  timeMs: number;
  /** The time of day in force, in hours. */
  timeOfDay: number;
  /** The server's clock, in hours. */
  clock: number;
  /** 64 hex digits, the same on every platform and in every language. */
  hash: string;
  /** How long a tick is. */
  frameMs: number;
  weather: number;
  isNight: boolean;
}

/** The light on the terrain or on the units. */
export interface Light {
  color: Triple;
  intensity: number;
  ambientColor: Triple;
  ambientIntensity: number;
  /** The way toward the light. */
  direction: Triple;
  /** The colour that level ground is multiplied by. */
  lit: Triple;
}

/** A connected player. Its position, in metres, is 0 until it has spawned. */
export interface Player extends Required<Move> {
  world: number;
  interior: number;
  vehicle: number | null;
  health: number;
  isSpawned: boolean;
  isDead: boolean;
}

/** A vehicle or a pickup, with its position in metres. */
export interface Thing extends Required<Move> {
  /** How near a player must be to be shown it. */
  radius: number;
  world: number;
  interior: number;
}

/** A unit, with its position in the map's units. */
export interface Unit {
  id: number;
  x: number;
  y: number;
  hp: number;
  maxHp: number;
  /** How far it sees at the time in force. */
  sight: number;
  target: number | null;
  side: number;
  isAsleep: boolean;
  isMelded: boolean;
}

/** A thing that has come into the shown set of the player `viewer`, or left it. */
export interface ShownChange {
  viewer: number;
  subject: number;
  kind: Kind;
  isShown: boolean;
}

/** The ticks that a replay can stand at. */
export interface Span {
  firstTick: number;
  lastTick: number;
  /** Whether the recording was never finished, as after a crash. */
  isCut: boolean;
}

const f64 = (memory: DataView, at: number) => memory.getFloat64(at, true);
const u64 = (memory: DataView, at: number) => Number(memory.getBigUint64(at, true));
const u32 = (memory: DataView, at: number) => memory.getUint32(at, true);
const flag = (memory: DataView, at: number) => memory.getUint8(at) !== 0;
const triple = (memory: DataView, at: number): Triple => [f64(memory, at), f64(memory, at + 8), f64(memory, at + 16)];

export const MOVE_SIZE = 32;

export function writeMove(memory: DataView, at: number, { id, x, y, z = 0 }: Move): void {
  memory.setUint32(at, id, true);
  memory.setFloat64(at + 8, x, true);
  memory.setFloat64(at + 16, y, true);
  memory.setFloat64(at + 24, z, true);
}

export const ID: Struct<number> = { size: 4, read: u32 };

export const NOW: Struct<Now> = {
  size: 72,
  read: (memory, at) => ({
    tick: u64(memory, at),
    timeMs: u64(memory, at + 8),
    timeOfDay: f64(memory, at + 16),
    clock: f64(memory, at + 24),
    hash: [32, 40, 48, 56]
      .map((part) =>
        memory
          .getBigUint64(at + part)
          .toString(16)
          .padStart(16, "0"),
      )
      .join(""),
    frameMs: u32(memory, at + 64),
    weather: memory.getUint8(at + 68),
    isNight: flag(memory, at + 69),
  }),
};

export const LIGHT: Struct<Light> = {
  size: 112,
  read: (memory, at) => ({
    color: triple(memory, at),
    intensity: f64(memory, at + 24),
    ambientColor: triple(memory, at + 32),
    ambientIntensity: f64(memory, at + 56),
    direction: triple(memory, at + 64),
    lit: triple(memory, at + 88),
  }),
};

export const PLAYER: Struct<Player> = {
  size: 48,
  read: (memory, at) => ({
    id: u32(memory, at + 24),
    x: f64(memory, at),
    y: f64(memory, at + 8),
    z: f64(memory, at + 16),
    world: u32(memory, at + 28),
    interior: u32(memory, at + 32),
    vehicle: flag(memory, at + 43) ? u32(memory, at + 36) : null,
    health: memory.getUint8(at + 40),
    isSpawned: flag(memory, at + 41),
    isDead: flag(memory, at + 42),
  }),
};

export const THING: Struct<Thing> = {
  size: 48,
  read: (memory, at) => ({
    id: u32(memory, at + 32),
    x: f64(memory, at),
    y: f64(memory, at + 8),
    z: f64(memory, at + 16),
    radius: f64(memory, at + 24),
    world: u32(memory, at + 36),
    interior: u32(memory, at + 40),
  }),
};

export const UNIT: Struct<Unit> = {
  size: 56,
  read: (memory, at) => ({
    id: u32(memory, at + 40),
    x: f64(memory, at),
    y: f64(memory, at + 8),
    hp: f64(memory, at + 16),
    maxHp: f64(memory, at + 24),
    sight: f64(memory, at + 32),
    target: flag(memory, at + 49) ? u32(memory, at + 44) : null,
    side: memory.getUint8(at + 48),
    isAsleep: flag(memory, at + 50),
    isMelded: flag(memory, at + 51),
  }),
};

export const SHOWN_CHANGE: Struct<ShownChange> = {
  size: 16,
  read: (memory, at) => ({
    viewer: u32(memory, at),
    subject: u32(memory, at + 4),
    kind: KINDS[u32(memory, at + 8)],
    isShown: flag(memory, at + 12),
  }),
};

export const SPAN: Struct<Span> = {
  size: 24,
  read: (memory, at) => ({ firstTick: u64(memory, at), lastTick: u64(memory, at + 8), isCut: flag(memory, at + 16) }),
};
