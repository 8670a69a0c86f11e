// What stands out in a run: its findings, its notes and its events, which the timeline marks.

import { allThings } from "./scene.js";
import { counted } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @typedef {keyof typeof MARK_COLOURS} MarkKind */
/** @typedef {{tick: number, run: number, kind: MarkKind, text: string, also: Partial<State>}} Mark */

/** From the least grave to the gravest. */
export const MARK_COLOURS = {
  event: "#aab6cf",
  note: "#ffd45e",
  rejected: "#ffab4d",
  failed: "#ff6b72",
  diverged: "#ff6b72",
  parted: "#5fd4ff",
};

/** Both runs' findings, each with what to show on going to it. @param {State} state */
export function findingsOf({ progress }) {
  return progress.summaries.flatMap(({ divergence, failures }, run) =>
    [...(divergence ? [divergence] : []), ...failures].map((finding, index) => {
      const key = `${run} ${index} ${finding.title}`;
      return {
        ...finding,
        run,
        key,
        isDivergence: finding === divergence,
        also: { run, tab: "findings", finding: key },
      };
    }),
  );
}

/** Goes to a finding, and selects the thing that its path leads to, as `units.11.hp` does. @param {Playhead} playhead @param {ReturnType<typeof findingsOf>[number]} finding */
export function goToFinding(playhead, { tick, run, path, also }) {
  const [, table, number] = /(\w+)\.(\d+)(?:\.|$)/.exec(path ?? "") ?? [];
  const kind = allThings(playhead.store.state.shots[run].scene).find((thing) => `${thing.kind}s` === table)?.kind;
  playhead.jump(tick, { ...also, ...(kind && { selected: `${kind} ${number}`, follows: true }) });
}

/** The notes in the runs' files, then the user's own. @param {State} state */
export const notesOf = ({ progress, notes }) => [
  ...progress.outline.runs.flatMap((own, run) => own.notes.map((note) => ({ note, run, isOwn: false }))),
  ...notes.map((note) => ({ note, run: 0, isOwn: true })),
];

/** Every mark, with the gravest last. Events that share a stretch of the timeline share a mark. @param {State} state */
export function marksOf(state) {
  const { summaries, comparison } = state.progress;
  /** @type {Mark[]} */
  const marks = [];
  summaries.forEach(({ buckets }, run) => {
    for (const { mark, notable, rejected } of buckets) {
      const more = notable + rejected > 1 ? `, and ${counted(notable + rejected - 1, "more event")}` : "";
      if (mark)
        marks.push({ tick: mark[0], run, kind: rejected ? "rejected" : "event", text: mark[1] + more, also: {} });
    }
  });
  for (const { note, run } of notesOf(state)) {
    marks.push({
      tick: note.tick,
      run,
      kind: "note",
      text: note.text,
      also: note.thing ? { selected: note.thing } : {},
    });
  }
  for (const { tick, run, title, isDivergence, also } of findingsOf(state)) {
    marks.push({ tick, run, kind: isDivergence ? "diverged" : "failed", text: title, also });
  }
  if (comparison && comparison.tick !== null) {
    const also = { tab: "findings", finding: "parting" };
    marks.push({ tick: comparison.tick, run: 0, kind: "parted", text: comparison.verdict, also });
  }
  const [gravity, { first, last }] = [Object.keys(MARK_COLOURS), state.progress.outline];
  return marks
    .filter(({ tick }) => tick >= first && tick <= last)
    .sort((a, b) => gravity.indexOf(a.kind) - gravity.indexOf(b.kind));
}

/** The nearest tick in a direction that has a mark, or any event that is not routine. @param {State} state @param {number} direction */
export async function nextMark(state, direction) {
  const { wanted, session, shots } = state;
  const gapTo = (/** @type {number} */ tick) => (tick - wanted) * direction;
  let gap = marksOf(state).reduce(
    (least, { tick }) => (gapTo(tick) > 0 ? Math.min(least, gapTo(tick)) : least),
    Infinity,
  );
  for (let run = 0; run < shots.length; run++) {
    /** @type {Position | null} */
    let from = [direction > 0 ? wanted + 1 : wanted, 0];
    while (from && gapTo(from[0]) < gap) {
      /** @type {Page} */
      const page = await session.events(run, { kind: "*notable", who: null, text: "", from, backward: direction < 0 });
      const nearest = page.entries.at(direction > 0 ? 0 : -1);
      if (nearest) gap = Math.min(gap, gapTo(nearest.at[0]));
      from = nearest ? null : page.next;
    }
  }
  return gap < Infinity ? wanted + gap * direction : null;
}
