// The controls under the map, the keyboard, and the address, which holds the tick and the selection.

import { find, findAs, write } from "./dom.js";
import { moveMap } from "./map.js";
import { isSame } from "./scene.js";
import { marksOf } from "./timeline.js";
import { NOUNS, clamp, elapsedAt } from "./words.js";

/** @import { Cameras } from "./camera.js" */
/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */

/** Browsers refuse to change the address much more often. */
const ADDRESS_EVERY_MS = 350;

/** @param {Store} store @param {Outline} outline @param {Playhead} playhead @param {Cameras} cameras */
export function mountTransport(store, outline, playhead, cameras) {
  const speed = findAs(document, "#speed", HTMLSelectElement);
  const field = findAs(document, "#tick", HTMLInputElement);
  const leap = Math.max(Math.round((outline.last - outline.first) / 20), 1);

  /** @param {number} direction */
  function toMark(direction) {
    const gaps = marksOf(store.state.progress).map(({ tick }) => (tick - store.state.wanted) * direction);
    const gap = Math.min(...gaps.filter((gap) => gap > 0));
    if (gap < Infinity) playhead.go(store.state.wanted + gap * direction, direction);
  }

  /** @param {number} change */
  function changeSpeed(change) {
    speed.selectedIndex = clamp(speed.selectedIndex + change, 0, speed.length - 1);
    store.set({ speed: Number(speed.value) });
  }

  /** By key. A button names the key that it stands for. @type {Table<(size: number) => void>} */
  const actions = {
    " ": () => playhead.toggle(),
    ArrowLeft: (size) => playhead.step(-size),
    ArrowRight: (size) => playhead.step(size),
    PageDown: () => playhead.go(store.state.wanted + leap),
    PageUp: () => playhead.go(store.state.wanted - leap, -1),
    Home: () => playhead.go(outline.first),
    End: () => playhead.go(outline.last),
    "[": () => toMark(-1),
    "]": () => toMark(1),
    "<": () => changeSpeed(-1),
    ">": () => changeSpeed(1),
    Escape: () => store.set({ selected: null, pointed: null }),
    "?": () => findAs(document, "#help", HTMLDialogElement).showModal(),
  };
  for (const control of document.querySelectorAll("[data-does]")) {
    control.addEventListener("click", () => actions[control.getAttribute("data-does") ?? ""](1));
  }
  document.addEventListener("keydown", (event) => {
    if (belongsToControl(event)) return;
    if (Object.hasOwn(actions, event.key)) actions[event.key](event.shiftKey ? 10 : 1);
    else if (!moveMap(cameras, store.state, event.key)) return;
    event.preventDefault();
  });
  speed.addEventListener("change", () => changeSpeed(0));
  field.addEventListener("focus", () => store.set({ playing: false }));
  field.addEventListener("change", () => {
    if (/^\s*\d+\s*$/.test(field.value)) playhead.go(Number(field.value));
    field.value = String(store.state.wanted);
  });

  field.style.width = `${String(outline.last).length + 2.5}ch`;
  write(find(document, "#last"), `of ${outline.last}`);
  write(find(document, "#duration"), `/ ${elapsedAt(outline, outline.last)}`);
  store.watch(["wanted", "playing"], ({ wanted, playing }) => {
    field.value = String(wanted);
    write(find(document, "#elapsed"), elapsedAt(outline, wanted));
    Object.assign(find(document, "#play"), { ariaLabel: playing ? "Pause" : "Play" }).classList.toggle(
      "playing",
      playing,
    );
  });
  store.watch(["wanted", "tick"], ({ wanted, tick }) => (find(document, "#stage").ariaBusy = String(wanted !== tick)));
  keepAddress(store, playhead);
}

/** @param {KeyboardEvent} event */
function belongsToControl({ target, key, ctrlKey, metaKey, altKey, defaultPrevented }) {
  // On many keyboards a bracket is typed with AltGr or Option.
  if (defaultPrevented || metaKey || (ctrlKey && !altKey) || (altKey && !"[]".includes(key))) return true;
  return (
    target instanceof Element &&
    target.closest(key === " " ? "input, select, dialog, button" : "input, select, dialog") !== null
  );
}

/** @param {{hash: string}} address @returns {{tick: number | null, selected: Target | null}} */
export function readAddress({ hash }) {
  const fields = new URLSearchParams(hash.slice(1));
  const read = (/** @type {string} */ name) => (/^\d+$/.test(fields.get(name) ?? "") ? Number(fields.get(name)) : null);
  const layer = /** @type {Layer[]} */ (Object.keys(NOUNS)).find((layer) => read(NOUNS[layer]) !== null);
  return { tick: read("tick"), selected: layer ? { layer, id: Number(read(NOUNS[layer])) } : null };
}

/** @param {Store} store @param {Playhead} playhead */
function keepAddress(store, playhead) {
  let timer = 0;
  store.watch(["wanted", "selected"], () => {
    timer ||= window.setTimeout(() => {
      const { wanted, selected } = store.state;
      timer = 0;
      if (!playhead.hasMoved && !selected && !location.hash) return;
      history.replaceState(null, "", `#tick=${wanted}${selected ? `&${NOUNS[selected.layer]}=${selected.id}` : ""}`);
    }, ADDRESS_EVERY_MS);
  });
  addEventListener("hashchange", ({ newURL }) => {
    const { tick, selected } = readAddress(new URL(newURL));
    if (tick !== null) playhead.go(tick);
    if (!isSame(selected, store.state.selected)) store.set({ selected });
  });
}
