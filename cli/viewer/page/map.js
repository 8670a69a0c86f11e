// One run's map: panning, zooming, selecting and pointing.

import { Card } from "./card.js";
import { find, findAs } from "./dom.js";
import { Painting } from "./paint.js";
import { currentScene, isSame, scenesOf } from "./scene.js";
import { clamp } from "./words.js";

/** @import { Camera, Cameras } from "./camera.js" */
/** @import { Store } from "./store.js" */

/** In pixels: how near counts as on a marker, and how far a press must go to be a drag. */
const REACH = 14;
const DRAG = 4;
const ZOOM_STEP = 1.5;

/** @type {Table<(camera: Camera) => void>} */
const MOVES = {
  "+": (camera) => camera.zoom(ZOOM_STEP),
  "=": (camera) => camera.zoom(ZOOM_STEP),
  "-": (camera) => camera.zoom(1 / ZOOM_STEP),
  w: (camera) => camera.pan(0, 60),
  a: (camera) => camera.pan(60, 0),
  s: (camera) => camera.pan(0, -60),
  d: (camera) => camera.pan(-60, 0),
};

/** Zooms, pans or fits by a key, and says whether it is such a key. @param {Cameras} cameras @param {State} state @param {string} key */
export function moveMap(cameras, state, key) {
  if (key === "f") cameras.reset(currentScene(state));
  else if (Object.hasOwn(MOVES, key)) cameras.move(currentScene(state), MOVES[key]);
  else return false;
  return true;
}

export class WorldMap {
  /** @type {Painting | undefined} */
  #painting;
  /** Where each pointer that is down was last. @type {Map<number, [number, number]>} */
  #presses = new Map();
  #travel = 0;

  /** @param {HTMLElement} root @param {Store} store @param {Source} source @param {Cameras} cameras @param {number} run */
  constructor(root, store, source, cameras, run) {
    this.store = store;
    this.cameras = cameras;
    this.run = run;
    this.canvas = findAs(root, "canvas", HTMLCanvasElement);
    this.card = new Card(find(root, ".pointed"), store, source, run);
    for (const control of root.querySelectorAll("[data-move]")) {
      control.addEventListener("click", () => moveMap(cameras, store.state, control.getAttribute("data-move") ?? ""));
    }
    this.#listen();
    store.watch(["shots", "scene", "side", "selected", "pointed", "run"], () => this.#draw());
    cameras.addEventListener("move", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
  }

  #draw() {
    const {
      canvas,
      store: { state },
    } = this;
    const scene = currentScene(state);
    const camera = this.cameras.of(scene);
    const thingsOf = (/** @type {View} */ view) => scenesOf(view).get(scene)?.things ?? [];
    const spots = state.shots.flatMap(({ view }) =>
      thingsOf(view).map(({ layer, id, x, y }) => ({ x, y, reach: layer === "units" ? view.units[id].sight / 2 : 0 })),
    );
    camera.takeIn(spots, { width: canvas.clientWidth, height: canvas.clientHeight });
    const { view } = state.shots[this.run];
    this.#painting = new Painting(canvas, camera, view, state, thingsOf(view));
    this.#painting.paint(scene);
    this.card.show(this.#painting);
  }

  #listen() {
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      this.#travel = this.#presses.size ? Infinity : 0;
      this.#presses.set(event.pointerId, [event.offsetX, event.offsetY]);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (this.#presses.has(event.pointerId)) this.#drag(event);
      else this.#point(this.#under(event));
    });
    canvas.addEventListener("pointerup", (event) => {
      if (this.#presses.delete(event.pointerId) && this.#travel < DRAG) this.#click(event);
    });
    canvas.addEventListener("pointercancel", (event) => this.#presses.delete(event.pointerId));
    canvas.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && this.#point(null));
    canvas.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const factor = Math.exp(-clamp(event.deltaY * (event.deltaMode ? 30 : 1), -200, 200) / 400);
        this.#zoom(factor, event.offsetX, event.offsetY);
      },
      { passive: false },
    );
  }

  /** One pointer pans, and two pinch. @param {PointerEvent} event */
  #drag({ pointerId, offsetX: left, offsetY: top }) {
    const [wasLeft, wasTop] = this.#presses.get(pointerId) ?? [left, top];
    this.#presses.set(pointerId, [left, top]);
    this.#travel += Math.hypot(left - wasLeft, top - wasTop);
    const other = [...this.#presses].find(([id]) => id !== pointerId)?.[1];
    if (other) {
      const apart = (/** @type {number} */ x, /** @type {number} */ y) =>
        Math.max(Math.hypot(x - other[0], y - other[1]), 1);
      this.#zoom(apart(left, top) / apart(wasLeft, wasTop), ...other);
    } else if (this.#travel >= DRAG) {
      this.cameras.move(currentScene(this.store.state), (camera) => camera.pan(left - wasLeft, top - wasTop));
    }
  }

  /** @param {number} factor @param {number} left @param {number} top */
  #zoom(factor, left, top) {
    const { clientWidth, clientHeight } = this.canvas;
    this.cameras.move(currentScene(this.store.state), (camera) =>
      camera.zoom(factor, left - clientWidth / 2, top - clientHeight / 2),
    );
  }

  /** A finger cannot hover, so beside a selection its first tap points and its second selects. @param {PointerEvent} event */
  #click(event) {
    const { state } = this.store;
    const target = this.#under(event);
    if (event.pointerType === "touch" && target && state.selected && !isSame(target, state.pointed))
      return this.#point(target);
    this.store.set({ selected: target, pointed: null, run: this.run, scene: currentScene(state) });
  }

  /** @param {Target | null} target */
  #point(target) {
    this.canvas.classList.toggle("over", target !== null);
    const pointed = isSame(target, this.store.state.selected) ? null : target;
    if (!isSame(pointed, this.store.state.pointed)) this.store.set({ pointed });
  }

  /** The nearest marker; of several on one spot, the topmost. @param {PointerEvent} event @returns {Target | null} */
  #under({ offsetX, offsetY }) {
    let [nearest, best] = [/** @type {Target | null} */ (null), REACH];
    for (const { layer, id, left, top } of this.#painting?.inSight ?? []) {
      const distance = Math.hypot(left - offsetX, top - offsetY);
      if (distance <= best) [nearest, best] = [{ layer, id }, distance];
    }
    return nearest;
  }
}
