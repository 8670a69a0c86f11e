// Which part of a scene the map shows. North is up. Until the user moves it, it takes in everything
// that the scene has held, so it does not shake as things wander.

import { clamp } from "./words.js";

/** @typedef {{width: number, height: number}} Size */

const PADDING = 44;
const MIN_SPAN = 60;

export class Camera {
  x = 0;
  y = 0;
  /** Pixels to a metre, or to a unit of the units' plane. */
  scale = 1;
  #isAutomatic = true;
  #bounds = [Infinity, Infinity, -Infinity, -Infinity];

  /** @param {{x: number, y: number, reach: number}[]} spots @param {Size} size */
  takeIn(spots, { width, height }) {
    if (!this.#isAutomatic || !spots.length) return;
    let [left, bottom, right, top] = this.#bounds;
    for (const { x, y, reach } of spots) {
      [left, right] = [Math.min(left, x - reach), Math.max(right, x + reach)];
      [bottom, top] = [Math.min(bottom, y - reach), Math.max(top, y + reach)];
    }
    this.#bounds = [left, bottom, right, top];
    [this.x, this.y] = [(left + right) / 2, (bottom + top) / 2];
    const fit = (/** @type {number} */ pixels, /** @type {number} */ span) =>
      Math.max(pixels - 2 * PADDING, PADDING) / Math.max(span, MIN_SPAN);
    this.scale = Math.min(fit(width, right - left), fit(height, top - bottom));
  }

  /** @param {{x: number, y: number}} spot @param {Size} size @returns {[number, number]} */
  project({ x, y }, { width, height }) {
    return [width / 2 + (x - this.x) * this.scale, height / 2 - (y - this.y) * this.scale];
  }

  /** Drags the scene by some pixels. @param {number} right @param {number} down */
  pan(right, down) {
    this.#isAutomatic = false;
    this.x -= right / this.scale;
    this.y += down / this.scale;
  }

  /** Zooms about a point, given in pixels from the middle. @param {number} factor */
  zoom(factor, right = 0, down = 0) {
    this.pan(-right, -down);
    this.scale = clamp(this.scale * factor, 1e-4, 200);
    this.pan(right, down);
  }
}

/** The cameras of all scenes. Two runs share them, and so move together. */
export class Cameras extends EventTarget {
  /** @type {Map<string, Camera>} */
  #byScene = new Map();

  /** @param {string} scene */
  of(scene) {
    const camera = this.#byScene.get(scene) ?? new Camera();
    this.#byScene.set(scene, camera);
    return camera;
  }

  /** @param {string} scene @param {(camera: Camera) => void} move */
  move(scene, move) {
    move(this.of(scene));
    this.dispatchEvent(new Event("move"));
  }

  /** @param {string} scene */
  reset(scene) {
    this.move(scene, () => this.#byScene.delete(scene));
  }
}

/** The first of 1, 2, 5, 10, 20… times a power of ten that is at least `least`. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}
