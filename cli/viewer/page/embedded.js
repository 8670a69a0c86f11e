// The source that reads the data inside an offline file, unpacking each part when it is wanted.

import { unfold } from "./clip.js";
import { clamp } from "./words.js";

const MAX_CLIPS = 6;
const PAGE = 40;

/**
 * @param {{index: string, logs: string[], clips: [number, string][][]}} data
 * @returns {Promise<Source>}
 */
export async function embedded(data) {
  /** @type {{outline: Outline, progress: Progress, stride: number, ticks: number[]}} */
  const { outline, progress, stride, ticks } = await unpack(data.index);
  /** @type {Map<unknown, Promise<Frame[]>>} */
  const unpacked = new Map();
  /** @type {Promise<Entry[]>[]} */
  const logs = [];

  /** @param {number} tick */
  const indexOf = (tick) => partition(ticks, (kept) => kept < tick);

  /** @param {number} run @param {number} tick */
  async function frame(run, tick) {
    const clips = data.clips[run];
    const clip = clips[Math.max(partition(clips, ([first]) => first <= tick) - 1, 0)];
    const frames = unpacked.get(clip) ?? unpack(clip[1]).then(unfold);
    unpacked.delete(clip);
    unpacked.set(clip, frames);
    if (unpacked.size > MAX_CLIPS) unpacked.delete(unpacked.keys().next().value);
    return (await frames)[indexOf(tick) - indexOf(clip[0])];
  }

  return {
    outline,
    offline: true,
    stride,
    snap(tick, direction) {
      const index = direction < 0 ? indexOf(tick + 1) - 1 : indexOf(tick);
      return ticks[clamp(index, 0, ticks.length - 1)];
    },
    progress: async () => progress,
    frames: (run, ticks) => Promise.all(ticks.map((tick) => frame(run, tick))),
    readAhead: (run, tick, step) => void frame(run, tick + 10 * step),
    why: async () => undefined,
    events: async (run, search) => page(await (logs[run] ??= unpack(data.logs[run])), progress.surveys[run], search),
  };
}

/** @param {string} base64 */
function unpack(base64) {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** How many items at the start are `before`. @template T @param {T[]} items @param {(item: T) => boolean} before */
function partition(items, before) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (before(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The twin of search.rs. @param {Entry[]} log @param {Survey} survey @param {Search} search @returns {Page} */
function page(log, survey, { kind, who, text, from, backward }) {
  /** @param {Entry} entry */
  const matches = (entry) =>
    (kind === "all" || (kind === "notable" ? !survey.kinds[entry.kind].streaming : kind === entry.kind)) &&
    (who === null || entry.who.includes(who)) &&
    (!text || `${entry.kind} ${entry.text}`.toLowerCase().includes(text));
  const start = partition(log, ({ at }) => (at[0] - from[0] || at[1] - from[1]) < 0);
  const found = [];
  for (let index = backward ? start - 1 : start; log[index] && found.length <= PAGE; index += backward ? -1 : 1) {
    if (matches(log[index])) found.push(log[index]);
  }
  const entries = found.slice(0, PAGE);
  const next = found.length > PAGE ? found[backward ? PAGE - 1 : PAGE].at : null;
  return { entries: backward ? entries.reverse() : entries, next };
}
