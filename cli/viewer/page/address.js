// The page's address holds all that the user has chosen, so a link shows the same, and Back undoes a jump.

import { currentPlane, numberOf } from "./scene.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */

/** Browsers refuse to change the address much more often. */
const EVERY_MS = 350;

/** Any other key is the kind of the selection, as in `unit=11`. */
const KEYS = "tick select run tab map camera seen-by kind who text across marked plot find note what-if at alone".split(
  " ",
);

/** @type {(keyof Choices)[]} */
const HELD = [
  "wanted",
  "run",
  "tab",
  "plane",
  "cameras",
  "side",
  "selected",
  "filter",
  "across",
  "onlyMarked",
  "plots",
  "condition",
  "notes",
  "whatIf",
];

/** @param {string | null} text */
const whole = (text) => (/^\d{1,15}$/.test(text ?? "") ? Number(text) : null);

/** The tick is -1 if the address has none. @param {string} hash @returns {Choices} */
export function readAddress(hash) {
  const fields = new URLSearchParams(hash.slice(1));
  const text = (/** @type {string} */ key) => fields.get(key) ?? "";
  const kind = [...fields].find(([key, value]) => !KEYS.includes(key) && whole(value) !== null);
  const [x, y, scale] = text("camera").split(",").map(Number);
  const notes = fields.getAll("note").flatMap((note) => {
    const parts = /^(\d+),([^,]*),(.+)$/s.exec(note);
    return parts ? [{ tick: Number(parts[1]), thing: parts[2] || null, text: parts[3] }] : [];
  });
  const at = whole(fields.get("at"));
  return {
    wanted: whole(fields.get("tick")) ?? -1,
    run: text("run") === "B" ? 1 : 0,
    tab: text("tab") || "events",
    plane: fields.get("map"),
    cameras: new Map(scale > 0 && Number.isFinite(x + y + scale) ? [[text("map"), { x, y, scale }]] : []),
    side: whole(fields.get("seen-by")),
    selected: kind ? `${kind[0]} ${whole(kind[1])}` : text("select") || null,
    filter: { kind: text("kind") || "*notable", who: text("who"), text: text("text") },
    across: fields.has("across"),
    onlyMarked: fields.has("marked"),
    plots: [...new Set(fields.getAll("plot"))],
    condition: text("find"),
    notes,
    whatIf: fields.has("what-if") && at !== null ? { at, text: text("what-if"), keep: !fields.has("alone") } : null,
  };
}

/** @param {State} state */
function addressOf(state) {
  const { selected, filter, whatIf } = state;
  const kind = selected?.slice(0, selected.lastIndexOf(" ")) ?? "";
  const plane = currentPlane(state);
  const camera = state.cameras.get(plane);
  /** @type {[string, string | number | false | null | undefined][]} */
  const fields = [
    ["tick", state.wanted],
    selected && !KEYS.includes(kind) ? [kind, numberOf(selected)] : ["select", selected],
    ["run", state.run === 1 && "B"],
    ["tab", state.tab !== "events" && state.tab],
    ["map", (camera || state.plane !== null) && plane],
    ["camera", camera && [camera.x, camera.y, camera.scale].map((axis) => Number(axis.toPrecision(7))).join()],
    ["seen-by", state.side],
    ["kind", filter.kind !== "*notable" && filter.kind],
    ["who", filter.who],
    ["text", filter.text],
    ["across", state.across && 1],
    ["marked", state.onlyMarked && 1],
    ["find", state.condition],
    ["what-if", whatIf?.text],
    ["at", whatIf?.at],
    ["alone", whatIf?.keep === false && 1],
  ];
  for (const path of state.plots) fields.push(["plot", path]);
  for (const { tick, thing, text } of state.notes) fields.push(["note", `${tick},${thing ?? ""},${text}`]);
  const given = fields.filter(([, value]) => value || value === 0);
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** @param {Store} store @param {Playhead} playhead */
export function keepAddress(store, playhead) {
  const untouched = addressOf(store.state);
  let timer = 0;
  const update = () => {
    clearTimeout(timer);
    timer = 0;
    const address = addressOf(store.state);
    if (address !== (location.hash || untouched)) history.replaceState("ours", "", address);
  };
  store.watch(HELD, () => (timer ||= window.setTimeout(update, EVERY_MS)));
  playhead.addEventListener("jump", () => {
    history.replaceState("ours", "", addressOf(store.state));
    history.pushState("ours", "", location.href);
    queueMicrotask(update);
  });
  addEventListener("popstate", (event) => {
    const { wanted, run, notes, ...choices } = readAddress(location.hash);
    // Going back undoes a jump, and not the notes that were written after it.
    store.set({ ...choices, ...(event.state !== "ours" && { notes }), follows: null });
    store.set({ run: Math.min(run, store.state.shots.length - 1) });
    if (wanted >= 0) playhead.go(wanted);
  });
}
