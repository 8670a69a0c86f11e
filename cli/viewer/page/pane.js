// One run's pane: its clocks over its map or, with nothing to map, over its triggers and timers.

import { clocks, dial } from "./clocks.js";
import { find, findAs, make, reconcile, setOptions, stamp, write } from "./dom.js";
import { palette, sideColour, sideName } from "./light.js";
import { WorldMap } from "./map.js";
import { UNITS, allScenes, census, currentScene, scenesOf } from "./scene.js";
import { RUN_LETTERS, capital, clockFace, elapsed, number } from "./words.js";

/** @import { Cameras } from "./camera.js" */
/** @import { Store } from "./store.js" */

const MAX_AGENDA_ROWS = 6;
const MAX_LEGEND_SIDES = 6;

/** @type {Table<string>} */
const SIGNS = { lt: "<", le: "≤", eq: "=", ge: "≥", gt: ">", ne: "≠" };

/** @param {Store} store @param {Source} source @param {Cameras} cameras @param {number} run */
export function mountPane(store, source, cameras, run) {
  const root = stamp("pane");
  const { name, first, last } = source.outline.runs[run];
  root.ariaLabel = name;
  find(document, "#stage").append(root);
  find(root, ".caption").hidden = source.outline.runs.length === 1;
  write(find(root, ".caption .letter"), RUN_LETTERS[run]);
  write(find(root, ".caption .name"), name);

  const [setClocks, setBigDial] = [clocks(find(root, ".clocks")), dial(find(root, ".sky"))];
  const map = find(root, ".map");
  store.watch(["shots", "scene", "selected", "side", "run"], (state) => {
    const shot = state.shots[run];
    const inks = palette(shot.view);
    for (const ink of /** @type {const} */ (["ground", "ink", "player", "shown", "vehicle", "pickup"])) {
      map.style.setProperty(`--${ink}`, inks[ink]);
    }
    root.dataset.tick = String(shot.view.tick);
    write(
      find(root, ".ended"),
      state.tick > last ? `Ended at tick ${last}` : state.tick < first ? `Starts at tick ${first}` : "",
    );
    setClocks(shot);
    const isEmpty = scenesOf(shot.view).size === 0;
    map.classList.toggle("empty", isEmpty);
    if (isEmpty) (setBigDial(shot.view), drawAgenda(find(root, ".sky"), shot));
    else drawLegend(find(root, ".legend"), state, shot.view);
  });
  mountChoosers(root, store);
  new WorldMap(map, store, source, cameras, run);
}

/** @param {HTMLElement} root @param {Store} store */
function mountChoosers(root, store) {
  const [scenes, sides] = [".scenes", ".sides"].map((name) => findAs(root, name, HTMLSelectElement));
  scenes.addEventListener("change", () => store.set({ scene: scenes.value, selected: null, pointed: null }));
  sides.addEventListener("change", () => store.set({ side: sides.value ? Number(sides.value) : null }));
  store.watch(["shots", "scene", "selected", "side", "run"], (state) => {
    const scene = currentScene(state);
    setOptions(
      scenes,
      allScenes(state).map(({ key, name }) => [key, name]),
      scene,
    );
    sides.hidden = scene !== UNITS;
    const present = state.shots.flatMap(({ view }) => sidesOf(view));
    const options = [...new Set(state.side === null ? present : [...present, state.side])].sort((a, b) => a - b);
    /** @type {[string, string][]} */
    const labelled = options.map((side) => [String(side), `Seen by ${sideName(side).replace("Side", "side")}`]);
    setOptions(sides, [["", "All sides"], ...labelled], String(state.side ?? ""));
  });
}

/** @param {View} view */
const sidesOf = (view) => [...new Set(Object.values(view.units).map(({ side }) => side))].sort((a, b) => a - b);

/** @param {HTMLElement} legend @param {State} state @param {View} view */
function drawLegend(legend, state, view) {
  const scene = currentScene(state);
  /** @type {{shape: string, text: string, colour?: string}[]} */
  const keys =
    scene === UNITS
      ? sidesOf(view)
          .slice(0, MAX_LEGEND_SIDES)
          .map((side) => ({ shape: "players", text: sideName(side), colour: sideColour(side) }))
      : census(scenesOf(view).get(scene)?.things ?? []).map(({ layer, text }) => ({ shape: layer, text }));
  if (scene === UNITS) keys.push({ shape: "melded", text: "Melded" });
  const viewer = state.selected?.layer === "players" && view.players[state.selected.id];
  if (viewer)
    keys.splice(1, 0, { shape: "shown", text: `${number(viewer.shown.length)} shown to ${state.selected?.id}` });
  reconcile(
    legend,
    keys,
    ({ shape, colour }) => shape + colour,
    ({ shape }) => make("li", shape),
    (key, { text, colour }) => {
      write(key, text);
      if (colour) key.style.setProperty("--player", colour);
    },
  );
}

/** @param {HTMLElement} sky @param {Shot} shot */
function drawAgenda(sky, { view, why }) {
  write(find(sky, "h2"), capital(why.night.claim));
  write(find(sky, "p"), `${capital(why.night.reason)}.`);
  const triggers = Object.entries(view.triggers)
    .filter(([name]) => why[`trigger ${name}`])
    .map(([name, { op, ms }]) => ({
      kind: "Trigger",
      name,
      detail: `${SIGNS[op]} ${clockFace(ms)}`,
      answer: why[`trigger ${name}`],
    }));
  const timers = Object.entries(view.timers)
    .sort(([, a], [, b]) => a.deadline_ms - b.deadline_ms)
    .map(([name, timer]) => ({
      kind: "Timer",
      name,
      detail: `at ${elapsed(timer.deadline_ms, 1)}`,
      answer: undefined,
    }));
  const rows = [...triggers.slice(0, MAX_AGENDA_ROWS), ...timers.slice(0, MAX_AGENDA_ROWS)];
  const create = () => make("li", "", make("span"), make("b"), make("span"));
  reconcile(
    find(sky, "ul"),
    rows,
    ({ kind, name }) => kind + name,
    create,
    (row, { kind, name, detail, answer }) => {
      [kind, name, detail].forEach((text, index) => write(row.children[index], text));
      row.classList.toggle("holds", answer?.holds ?? false);
      row.title = answer ? `${answer.claim}: ${answer.reason}` : "";
    },
  );
}
