// The source that asks the server. It reads ahead of the playhead and keeps recent frames, so that
// playing and stepping either way seldom wait.

import { unfold } from "./clip.js";
import { clamp } from "./words.js";

const MAX_FRAMES = 160;
const READ_AHEAD = 20;

/** @returns {Promise<Source>} */
export async function served() {
  /** @type {Outline} */
  const outline = await get("outline");
  const reels = outline.runs.map((run, index) => new Reel(run, index));
  return {
    outline,
    offline: false,
    stride: 1,
    snap: (tick) => clamp(tick, outline.first, outline.last),
    progress: () => get("progress"),
    frames: (run, ticks) => reels[run].frames(ticks),
    readAhead: (run, tick, step) => reels[run].readAhead(tick, step),
    why: (run, tick, question) => get("why", [run, { tick, question }]),
    events: (run, search) => get("events", [run, search]),
  };
}

/** @param {string} path @param {unknown} [query] */
async function get(path, query) {
  const response = await fetch(query ? `${path}?${encodeURIComponent(JSON.stringify(query))}` : path).catch(() => {
    throw new Error("daystep view is no longer running. Start it again to see more.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** One run's frames, loaded or on their way, with the most recently wanted last. */
class Reel {
  /** @type {Map<number, Promise<Frame>>} */
  #frames = new Map();
  #isReadingAhead = false;

  /** @param {RunOutline} run @param {number} index */
  constructor(run, index) {
    this.run = run;
    this.index = index;
  }

  /** @param {number[]} ticks */
  frames(ticks) {
    const missing = ticks.filter((tick) => !this.#frames.has(tick));
    const clip = missing.length ? get("clip", [this.index, missing]).then(unfold) : Promise.resolve([]);
    clip.catch(() => missing.forEach((tick) => this.#frames.delete(tick)));
    const frames = ticks.map((tick) => {
      const frame = this.#frames.get(tick) ?? clip.then((frames) => frames[missing.indexOf(tick)]);
      this.#frames.delete(tick);
      this.#frames.set(tick, frame);
      return frame;
    });
    for (const oldest of this.#frames.keys()) {
      if (this.#frames.size > MAX_FRAMES) this.#frames.delete(oldest);
    }
    return Promise.all(frames);
  }

  /** @param {number} tick @param {number} step */
  readAhead(tick, step) {
    const ahead = Array.from({ length: 2 * READ_AHEAD }, (_, index) => tick + (index + 1) * step);
    const missing = ahead.filter((tick) => tick >= this.run.first && tick <= this.run.last && !this.#frames.has(tick));
    if (this.#isReadingAhead || !ahead.slice(0, READ_AHEAD).includes(missing[0])) return;
    this.#isReadingAhead = true;
    // A failure here is met again, and reported, if the playhead gets that far.
    const done = () => (this.#isReadingAhead = false);
    this.frames(missing.slice(0, READ_AHEAD).sort((a, b) => a - b)).then(done, done);
  }
}
