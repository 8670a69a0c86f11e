// The selection's card, and the fields that select and point without a mouse.

import { find, findAs, make, reconcile, typedId, write } from "./dom.js";
import { sideName } from "./light.js";
import { UNITS, currentScene, lookUp, scenesOf, tagOf, titleOf } from "./scene.js";
import { Answers, questionsOn } from "./why.js";
import { capital, counted, number, scopeName } from "./words.js";

/** @import { Store } from "./store.js" */

/** @param {Store} store @param {Source} source */
export function mountInspector(store, source) {
  const root = find(document, "#inspector");
  const answers = new Answers(find(root, ".answers"), store, source);
  mountField(store, "selected");
  mountField(store, "pointed");
  store.watch(["shots", "selected", "side", "run"], (state) => {
    const { selected, run } = state;
    const { view } = state.shots[run];
    root.hidden = !selected && scenesOf(view).size === 0;
    write(
      find(root, ".hint"),
      currentScene(state) === UNITS
        ? "Point at a unit to learn why it sleeps, melds or is seen."
        : "Select a player to see who is shown to it, then point at another to learn why.",
    );
    root.classList.toggle("chosen", selected !== null);
    if (!selected) return;
    write(find(root, "h2 strong"), titleOf(selected));
    write(find(root, "h2 .tag"), tagOf(view, selected));
    const create = (/** @type {string[]} */ [name]) =>
      make("div", name === "Shown to it" ? "wide" : "", make("dt", "", name), make("dd"));
    reconcile(
      find(root, "dl"),
      factsOf(view, selected),
      ([name]) => name,
      create,
      (row, [, value]) => write(row.children[1], value),
    );
    answers.show(run, questionsOn(state, view, selected));
  });
}

/** @param {Store} store @param {"selected" | "pointed"} role */
function mountField(store, role) {
  const field = findAs(document, `#${role}`, HTMLInputElement);
  field.addEventListener("input", () => {
    const id = typedId(field);
    store.set({
      [role]: id === null ? null : { layer: currentScene(store.state) === UNITS ? "units" : "players", id },
    });
  });
  store.watch([role], (state) => {
    const id = state[role]?.id ?? null;
    if (id !== typedId(field)) field.value = String(id ?? "");
  });
}

/** @param {View} view @param {Target} target @returns {string[][]} */
function factsOf(view, target) {
  const thing = lookUp(view, target);
  if (!thing) return [["State", "Not here at this tick"]];
  if ("sight" in thing) {
    return [
      ["Position", `${number(thing.x)}, ${number(thing.y)}`],
      ["Side", sideName(thing.side)],
      ["Hit points", `${number(thing.hp)} of ${number(thing.max_hp)}`],
      ["Sight", number(thing.sight)],
      ["Order", capital(thing.order)],
      ["Target", thing.target === null ? "None" : `Unit ${thing.target}`],
    ];
  }
  const position =
    thing.x === null ? "Not spawned" : [thing.x, thing.y, thing.z].map((axis) => Number(axis).toFixed(1)).join(", ");
  const placed = [
    ["Position", position],
    ["Scope", scopeName(thing)],
  ];
  return target.layer === "players" ? [...placed, ...playerFacts(view.players[target.id])] : placed;
}

/** @param {Player} player */
function playerFacts({ health, dead, vehicle, spectating, shown, shown_vehicles, shown_pickups }) {
  const doing = [
    dead && "dead",
    vehicle !== null && `in vehicle ${vehicle}`,
    spectating !== null && `spectating ${spectating}`,
  ];
  const counts = [
    counted(shown.length, "player"),
    counted(shown_vehicles.length, "vehicle"),
    counted(shown_pickups.length, "pickup"),
  ];
  return [
    ["Health", String(health)],
    ["State", capital(doing.filter(Boolean).join(", ") || "on foot")],
    ["Shown to it", counts.join(" · ")],
  ];
}
