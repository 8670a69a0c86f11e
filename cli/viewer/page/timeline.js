// The timeline: a band of light for each run, with marks above it, and a playhead to drag.

import { roundStep } from "./camera.js";
import { FONT, find, findAs, make, prepare } from "./dom.js";
import { FALSE_TIME, lightOf, ownColour } from "./light.js";
import { RUN_LETTERS, clamp, counted, elapsed, elapsedAt, timeAt } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */
/** @typedef {{tick: number, run: number, kind: keyof typeof COLOURS, text: string}} Mark */

const COLOURS = { event: "#aab6cf", rejected: "#ffab4d", failed: "#ff6b72", diverged: "#ff6b72", parted: "#5fd4ff" };

/** In pixels. */
const MARKS_HEIGHT = 15;
const AXIS_HEIGHT = 18;
const SNAP = 5;

const AXIS_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];

/** Every mark, with the gravest last. @param {Progress | null} progress @returns {Mark[]} */
export function marksOf(progress) {
  /** @type {Mark[]} */
  const marks = [];
  progress?.surveys.forEach(({ buckets, failures, divergence }, run) => {
    for (const { mark, notable, rejected } of buckets) {
      const more = notable + rejected > 1 ? `, and ${counted(notable + rejected - 1, "more event")}` : "";
      if (mark) marks.push({ tick: mark[0], run, kind: rejected ? "rejected" : "event", text: mark[1] + more });
    }
    for (const { tick, title } of failures) marks.push({ tick, run, kind: "failed", text: title });
    if (divergence) marks.push({ tick: divergence.tick, run, kind: "diverged", text: "The recording diverges" });
  });
  if (progress?.parting)
    marks.push({ tick: progress.parting.tick, run: 0, kind: "parted", text: progress.parting.title });
  const gravity = Object.keys(COLOURS);
  return marks.sort((a, b) => gravity.indexOf(a.kind) - gravity.indexOf(b.kind));
}

export class Timeline {
  /** @type {Mark[]} */
  #marks = [];

  /** @param {Store} store @param {Outline} outline @param {Playhead} playhead */
  constructor(store, outline, playhead) {
    this.store = store;
    this.outline = outline;
    const root = (this.root = find(document, "#timeline"));
    this.canvas = findAs(root, "canvas", HTMLCanvasElement);
    root.classList.toggle("pair", outline.runs.length > 1);
    Object.assign(root, { ariaValueMin: String(outline.first), ariaValueMax: String(outline.last) });
    store.watch(["progress"], ({ progress }) => {
      this.#marks = marksOf(progress);
      root.ariaBusy = String(!progress?.surveys.every(({ done }) => done));
      this.#draw();
    });
    store.watch(["wanted"], ({ wanted }) => {
      find(root, ".playhead").style.left = `${100 * this.#share(wanted)}%`;
      Object.assign(root, {
        ariaValueNow: String(wanted),
        ariaValueText: `Tick ${wanted}, ${elapsedAt(outline, wanted)}`,
      });
    });
    new ResizeObserver(() => this.#draw()).observe(this.canvas);
    root.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      root.setPointerCapture(event.pointerId);
      playhead.go(this.#under(event).tick);
    });
    root.addEventListener("pointermove", (event) => {
      if (root.hasPointerCapture(event.pointerId)) playhead.go(this.#under(event).tick);
      this.#preview(event);
    });
  }

  /** @param {number} tick */
  #share(tick) {
    const { first, last } = this.outline;
    return clamp((tick - first) / Math.max(last - first, 1), 0, 1);
  }

  /** The tick under a pointer. Over the marks, it is drawn to the gravest that is near. @param {PointerEvent} event */
  #under({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const { first, last, runs } = this.outline;
    const lane = (height - AXIS_HEIGHT) / runs.length;
    const run = clamp(Math.floor((clientY - top) / lane), 0, runs.length - 1);
    const gap = (/** @type {Mark} */ mark) => Math.abs(this.#share(mark.tick) * width - (clientX - left));
    const isOverMarks = clientY - top - run * lane < MARKS_HEIGHT;
    const near = this.#marks.filter((mark) => isOverMarks && mark.run === run && gap(mark) <= SNAP);
    const mark = near
      .filter(({ kind }) => kind === near.at(-1)?.kind)
      .sort((a, b) => gap(a) - gap(b))
      .at(0);
    return {
      run,
      mark,
      tick: mark?.tick ?? Math.round(first + clamp((clientX - left) / width, 0, 1) * (last - first)),
    };
  }

  /** @param {PointerEvent} event */
  #preview(event) {
    const { run, mark, tick } = this.#under(event);
    const survey = this.store.state.progress?.surveys[run];
    const bucket = survey?.buckets[Math.floor((tick - survey.first) / survey.bucket_ticks)];
    const day = bucket ? ` · about ${bucket.time}${bucket.false_time ? ", false time" : ""}` : "";
    const tip = find(this.root, ".tip");
    tip.replaceChildren(
      make("b", "", `Tick ${tick}`),
      ` · ${elapsedAt(this.outline, tick)}${day}`,
      make("div", "", mark?.text ?? ""),
    );
    const room = this.root.clientWidth;
    tip.style.left = `${clamp(this.#share(tick) * room - tip.offsetWidth / 2, 0, room - tip.offsetWidth)}px`;
  }

  #draw() {
    const { pen, width, height } = prepare(this.canvas);
    const { runs } = this.outline;
    const lane = (height - AXIS_HEIGHT) / runs.length;
    pen.font = `11px ${FONT}`;
    runs.forEach((_, run) => {
      const [top, depth] = [run * lane + MARKS_HEIGHT, lane - MARKS_HEIGHT];
      pen.save();
      pen.beginPath();
      pen.roundRect(0, top, width, depth, 5);
      pen.clip();
      pen.fillStyle = "#1c2333";
      pen.fillRect(0, top, width, depth);
      const survey = this.store.state.progress?.surveys[run];
      if (survey) this.#band(pen, survey, width, top, depth);
      if (runs.length > 1) {
        pen.fillStyle = "#0d111bcc";
        pen.fillRect(0, top, 18, depth);
        pen.fillStyle = "#e8ecf5";
        pen.fillText(RUN_LETTERS[run], 5.5, top + depth / 2 + 4);
      }
      pen.restore();
    });
    for (const mark of this.#marks) {
      drawMark(
        pen,
        mark,
        clamp(this.#share(mark.tick) * width, 1, width - 1),
        mark.run * lane,
        mark.kind === "parted" ? lane * runs.length : lane,
      );
    }
    this.#axis(pen, width, height);
  }

  /** @param {CanvasRenderingContext2D} pen @param {Survey} survey @param {number} width @param {number} top @param {number} depth */
  #band(pen, { buckets, first, next, bucket_ticks }, width, top, depth) {
    const isWhole = next > this.outline.last;
    const edge = (/** @type {number} */ index) => {
      const share = index === buckets.length && isWhole ? 1 : this.#share(Math.min(first + index * bucket_ticks, next));
      return Math.round(share * width * devicePixelRatio) / devicePixelRatio;
    };
    const usual =
      buckets.map(({ streaming }) => streaming).sort((a, b) => a - b)[Math.floor(buckets.length * 0.95)] || 1;
    buckets.forEach(({ lit, night, false_time, streaming }, index) => {
      const [left, across] = [edge(index), edge(index + 1) - edge(index)];
      pen.fillStyle = ownColour(lightOf(lit, night));
      pen.fillRect(left, top, across, depth);
      pen.fillStyle = "#0d111b30";
      pen.fillRect(left, top + depth, across, -Math.min(streaming / usual, 2) * depth * 0.3);
      pen.fillStyle = FALSE_TIME;
      if (false_time) pen.fillRect(left, top, Math.max(across, 1), 4);
    });
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} width @param {number} height */
  #axis(pen, width, height) {
    const [start, end] = [timeAt(this.outline, this.outline.first), timeAt(this.outline, this.outline.last)];
    if (end === start || width === 0) return;
    const least = ((end - start) / width) * 84;
    const step =
      AXIS_SECONDS.map((seconds) => seconds * 1000).find((ms) => ms >= least) ??
      3_600_000 * roundStep(least / 3_600_000);
    pen.fillStyle = "#8f9bb5";
    for (let ms = Math.ceil(start / step) * step; ms <= end; ms += step) {
      const left = Math.min(Math.round(((ms - start) / (end - start)) * width), width - 1);
      const label = elapsed(ms, step < 1000 ? 1 : 0);
      pen.fillRect(left, height - AXIS_HEIGHT + 1, 1, 3);
      const across = pen.measureText(label).width;
      pen.fillText(label, clamp(left - across / 2, 0, width - across), height - 2);
    }
  }
}

/** Each kind has a shape of its own, and not only a colour. @param {CanvasRenderingContext2D} pen @param {Mark} mark @param {number} left @param {number} top @param {number} reach */
function drawMark(pen, { kind }, left, top, reach) {
  const flag = [
    [-1, 1],
    [9, 5],
    [1, 9],
    [1, reach],
    [-1, reach],
  ];
  const outline = {
    event: [
      [-0.75, 6],
      [0.75, 6],
      [0.75, 12],
      [-0.75, 12],
    ],
    rejected: [
      [0, 3],
      [5, 12],
      [-5, 12],
    ],
    failed: [
      [0, 1],
      [6, 7],
      [0, 13],
      [-6, 7],
    ],
    diverged: flag,
    parted: flag,
  }[kind];
  pen.beginPath();
  for (const [x, y] of outline) pen.lineTo(left + x, top + y);
  pen.fillStyle = COLOURS[kind];
  pen.fill();
}
