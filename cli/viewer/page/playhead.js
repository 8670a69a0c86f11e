// Moves through the run. Playing waits for a frame that is late, and never passes over it.

import { oneAtATime } from "./store.js";
import { clamp } from "./words.js";

/** @import { Store } from "./store.js" */

/** Past this many frames a second, play leaves ticks out. Normal speed may go up to a screen's rate. */
const MAX_RATE = { normal: 60, fast: 20 };

/** Play that has fallen further behind than this does not hurry to catch up. */
const MAX_LAG_MS = 250;

/** @param {Source} source @param {number} tick @param {boolean} withBefore @returns {Promise<Shot[]>} */
export function shoot(source, tick, withBefore = true) {
  return Promise.all(
    source.outline.runs.map(async ({ first, last }, run) => {
      const own = clamp(tick, first, last);
      const previous = withBefore ? Math.max(source.snap(own - 1, -1), first) : own;
      const frames = await source.frames(run, previous < own ? [previous, own] : [own]);
      return { ...frames[frames.length - 1], before: frames[0].view };
    }),
  );
}

export class Playhead {
  /** The distance of the last step, if the last move was one. */
  #heading = 0;
  #dueMs = 0;
  #animation = 0;
  hasMoved = false;

  /** @param {Store} store @param {Source} source */
  constructor(store, source) {
    this.store = store;
    this.source = source;
    store.watch(
      ["wanted", "playing"],
      oneAtATime(store, () => this.#load()),
    );
  }

  /** Pauses at a tick. @param {number} tick @param {number} direction */
  go(tick, direction = 1) {
    this.#heading = 0;
    this.hasMoved = true;
    this.store.set({ wanted: this.source.snap(Math.round(tick), direction), playing: false });
  }

  /** @param {number} ticks */
  step(ticks) {
    this.go(this.store.state.wanted + ticks, ticks);
    this.#heading = ticks;
  }

  toggle() {
    const { playing, wanted } = this.store.state;
    const { first, last } = this.source.outline;
    this.hasMoved = true;
    this.store.set({ playing: !playing, wanted: !playing && wanted === last ? first : wanted });
    this.#dueMs = performance.now();
    cancelAnimationFrame(this.#animation);
    this.#animate();
  }

  #animate() {
    const { playing, wanted, tick, speed } = this.store.state;
    const { last, frame_ms } = this.source.outline;
    if (!playing || (tick === last && wanted === last)) return this.store.set({ playing: false });
    const now = performance.now();
    if (wanted === tick && now >= this.#dueMs) {
      this.#heading = this.#stride();
      const next = this.source.snap(tick + this.#heading, 1);
      this.#dueMs = Math.max(this.#dueMs, now - MAX_LAG_MS) + ((next - tick) * frame_ms) / speed;
      this.store.set({ wanted: next });
    }
    this.#animation = requestAnimationFrame(() => this.#animate());
  }

  #stride() {
    const { speed } = this.store.state;
    const rate = (1000 * speed) / this.source.outline.frame_ms;
    return Math.max(Math.round(rate / (speed > 1 ? MAX_RATE.fast : MAX_RATE.normal)), 1);
  }

  async #load() {
    const { wanted, playing, shots: earlier } = this.store.state;
    const isSkipping = playing && this.#stride() > 1;
    const shots = await shoot(this.source, wanted, !isSkipping);
    if (isSkipping) shots.forEach((shot, run) => (shot.before = earlier[run].view));
    this.store.set({ tick: wanted, shots, error: null });
    if (this.#heading) shots.forEach((_, run) => this.source.readAhead(run, wanted, this.#heading));
  }
}
