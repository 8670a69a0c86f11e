// A scene is what one map shows: the things of one scope, or the units, who have a plane of their own.

import { NOUNS, capital, counted, scopeName } from "./words.js";

/** @typedef {Target & {x: number, y: number}} Thing */
/** @typedef {{key: string, name: string, things: Thing[]}} Scene */

export const UNITS = "units";

/** In the order in which they are drawn. @type {Layer[]} */
const LAYERS = ["pickups", "vehicles", "players", "units"];

/** @type {WeakMap<View, Map<string, Scene>>} */
const known = new WeakMap();

/** @param {Placed | Unit} thing */
const keyOf = (thing) => ("world" in thing ? `${thing.world}/${thing.interior}` : UNITS);

/** Every scene that has something in it. @param {View} view */
export function scenesOf(view) {
  let scenes = known.get(view);
  if (scenes) return scenes;
  known.set(view, (scenes = new Map()));
  for (const layer of LAYERS) {
    for (const [id, thing] of Object.entries(view[layer])) {
      if (thing.x === null || thing.y === null) continue;
      const key = keyOf(thing);
      if (!scenes.has(key)) scenes.set(key, { key, name: "world" in thing ? scopeName(thing) : "Units", things: [] });
      scenes.get(key)?.things.push({ layer, id: Number(id), x: thing.x, y: thing.y });
    }
  }
  return scenes;
}

/** The scenes of all runs, in a steady order. @param {State} state */
export function allScenes({ shots }) {
  const scenes = new Map(shots.toReversed().flatMap(({ view }) => [...scenesOf(view)]));
  return [...scenes.values()].sort((a, b) => a.key.localeCompare(b.key, "en", { numeric: true }));
}

/** The selection's scene, else the chosen one, else the first. @param {State} state */
export function currentScene(state) {
  const scenes = allScenes(state);
  const selected = state.selected && lookUp(state.shots[state.run].view, state.selected);
  const keys = [selected && keyOf(selected), state.scene];
  return keys.find((key) => scenes.some((scene) => scene.key === key)) ?? scenes[0]?.key ?? "";
}

/** @param {View} view @param {Target} target @returns {Placed | Unit | undefined} */
export const lookUp = (view, { layer, id }) => view[layer][id];

/** @param {Target | null | undefined} a @param {Target | null | undefined} b */
export const isSame = (a, b) => a?.layer === b?.layer && a?.id === b?.id;

/** The ids in a layer that a player is shown. @param {Player} player @param {Layer} layer @returns {number[]} */
export const shownTo = (player, layer) =>
  ({ players: player.shown, vehicles: player.shown_vehicles, pickups: player.shown_pickups, units: [] })[layer];

/** A player's nametag or a unit's kind. @param {View} view @param {Target} target */
export function tagOf(view, { layer, id }) {
  return (layer === "players" ? view.players[id]?.nametag : layer === "units" ? view.units[id]?.kind : "") ?? "";
}

/** @param {Target} target */
export const titleOf = ({ layer, id }) => `${capital(NOUNS[layer])} ${id}`;

/** @param {Thing[]} things */
export function census(things) {
  const counts = LAYERS.toReversed().map((layer) => ({
    layer,
    count: things.filter((thing) => thing.layer === layer).length,
  }));
  return counts.filter(({ count }) => count).map(({ layer, count }) => ({ layer, text: counted(count, NOUNS[layer]) }));
}
