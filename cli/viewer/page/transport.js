// The controls under the map, and the keyboard.

import { complain, find, findAs, write } from "./dom.js";
import { nextMark } from "./marks.js";
import { Refused } from "./store.js";
import { clamp, elapsedAt, typedTick } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */

/** @param {Store} store @param {Playhead} playhead @param {(key: string) => boolean} moveMap */
export function mountTransport(store, playhead, moveMap) {
  const speed = findAs(document, "#speed", HTMLSelectElement);
  const leap = () => Math.max(Math.round((store.outline.last - store.outline.first) / 20), 1);

  // Each press waits for the one before, since it starts from where that one leads.
  let [marking, pending] = [Promise.resolve(), 0];
  /** @param {number} direction */
  function toMark(direction) {
    const busy = (/** @type {number} */ more) => (find(document, "footer").ariaBusy = String((pending += more) > 0));
    busy(1);
    marking = marking
      .then(() => nextMark(store.state, direction))
      .then((tick) => void (tick !== null && playhead.jump(tick, {}, direction)))
      .catch((cause) => store.fail(cause))
      .finally(() => busy(-1));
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
    PageDown: () => playhead.step(leap()),
    PageUp: () => playhead.step(-leap()),
    Home: () => playhead.jump(store.outline.first),
    End: () => playhead.jump(store.outline.last),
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
  listenToKeys(({ key, shiftKey }) => {
    if (!Object.hasOwn(actions, key)) return moveMap(key.toLowerCase());
    actions[key](shiftKey ? 10 : 1);
    return true;
  });
  speed.addEventListener("change", () => changeSpeed(0));
  mountTickField(store, playhead);

  store.watch(["wanted", "playing", "progress", "run"], ({ wanted, playing, run }) => {
    const { last, runs } = store.outline;
    write(find(document, "#elapsed"), elapsedAt(runs[run], wanted));
    write(find(document, "#duration"), `/ ${elapsedAt(runs[run], last)}`);
    write(find(document, "#last"), `of ${last}`);
    const play = find(document, "#play");
    play.ariaLabel = playing ? "Pause" : "Play";
    play.classList.toggle("playing", playing);
  });
  store.watch(["loading"], ({ loading }) => (find(document, "#stage").ariaBusy = String(loading)));
}

/** @param {Store} store @param {Playhead} playhead */
function mountTickField(store, playhead) {
  const field = findAs(document, "#tick", HTMLInputElement);

  /** @param {string} text */
  async function tickOf(text) {
    const { session, run } = store.state;
    const { first, last, runs } = store.outline;
    const tick = typedTick(runs[run], text) ?? (await session.server?.moment(run, text));
    if (tick === undefined) throw new Refused("Type a tick or a time, such as 900, 90s or 2:30");
    if (tick < first || tick > last) throw new Refused(`That is tick ${tick}, and only ${first} to ${last} are shown`);
    return tick;
  }

  field.addEventListener("focus", () => (store.set({ playing: false }), field.select()));
  field.addEventListener("change", async () => {
    try {
      const tick = await tickOf(field.value.trim());
      playhead.jump(tick);
      // The playback keys work at once.
      if (document.activeElement === field) find(document, "#timeline").focus();
      show(store.state);
    } catch (cause) {
      if (cause instanceof Refused) complain(field, cause.message);
      else store.fail(cause);
    }
  });
  /** @param {State} state */
  function show({ wanted }) {
    if (document.activeElement === field) return;
    field.value = String(wanted);
    field.style.width = `${Math.max(String(store.outline.last).length, 5) + 2.5}ch`;
    complain(field, "");
  }
  store.watch(["wanted"], show);
}

/**
 * A control that was reached with Tab keeps its own keys. One that was only clicked does not.
 * @param {(event: KeyboardEvent) => boolean} act says whether it took the key
 */
function listenToKeys(act) {
  let wasClicked = false;
  addEventListener("pointerdown", () => (wasClicked = true), { capture: true });
  /** @param {KeyboardEvent} event */
  function press(event) {
    const { target, key, ctrlKey, metaKey, altKey } = event;
    if (key === "Tab") wasClicked = false;
    // On many keyboards a bracket is typed with AltGr or Option.
    if (event.defaultPrevented || metaKey || (ctrlKey && !altKey) || (altKey && !"[]".includes(key))) return;
    const within = (/** @type {string} */ selector) => target instanceof Element && target.closest(selector) !== null;
    if (within("input:not([type=checkbox]), textarea, dialog")) return;
    if (!wasClicked && within(key === " " ? "select, input, button" : "select")) return;
    if (!act(event)) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("keydown", (event) => wasClicked && press(event), { capture: true });
  addEventListener("keydown", (event) => wasClicked || press(event));
  // Firefox presses a button when Space comes up, whatever became of its going down.
  addEventListener("keyup", (event) => wasClicked && event.key === " " && event.preventDefault());
}
