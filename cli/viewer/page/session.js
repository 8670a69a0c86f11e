// Keeps the page on the newest reading of its files. A new session replaces the old one all at once,
// with its first frames in hand, so nothing on the page is ever from two of them.

import { shoot } from "./playhead.js";
import { served } from "./served.js";
import { Outdated, Refused, messageOf } from "./store.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */

const POLL_MS = 300;

/**
 * The part of the state that comes from a session.
 * @param {Session} session @param {Choices & {pointed: Id | null}} choices
 */
export async function enter(session, choices) {
  const progress = await session.progress();
  const { outline } = progress;
  // A fresh world is empty until its first tick.
  const tick = session.snap(choices.wanted < 0 ? Math.max(outline.first, 1) : choices.wanted, 1);
  const shots = await shoot(session, outline, { ...choices, wanted: tick });
  return { session, progress, shots, tick, wanted: tick, run: Math.min(choices.run, shots.length - 1), error: null };
}

/** Opens a session on the server. A what-if that is refused is left out, with the reason. @param {WhatIf | null} whatIf */
export async function connect(whatIf) {
  try {
    return { session: await served(whatIf), whatIfError: null };
  } catch (cause) {
    if (!(cause instanceof Refused) || !whatIf) throw cause;
    return { session: await served(null), whatIfError: cause.message };
  }
}

/** @param {Store} store @param {Playhead} playhead */
export async function keepCurrent(store, playhead) {
  let opened = JSON.stringify(store.state.whatIf);
  let wake = () => {};
  store.watch(["whatIf"], () => {
    // One that was refused is tried again, even if it is the same.
    if (store.state.whatIf && !store.state.session.whatIf && !store.state.whatIfError) opened = "";
    wake();
  });

  async function reopen() {
    const { whatIf } = store.state;
    const { session, whatIfError } = await connect(whatIf);
    const entered = await enter(session, store.state);
    opened = JSON.stringify(whatIf);
    const wanted = session.snap(store.state.wanted, 1);
    store.set({ ...entered, wanted, whatIfError, finding: null });
  }

  async function poll() {
    const [progress, { last }] = [await store.state.session.progress(), store.outline];
    const { wanted, playing } = store.state;
    store.set({ progress });
    // At the end of a recording that is being written, the playhead keeps up with it.
    if (progress.outline.last > last && (wanted === last || !playhead.hasMoved) && !playing) {
      store.set({ wanted: progress.outline.last });
    }
    const parting = progress.comparison?.tick ?? null;
    if (parting !== null && !playhead.hasMoved) {
      playhead.go(parting);
      store.set({ tab: "findings" });
    }
  }

  if (!store.state.session.server) return poll();
  for (let hasFailed = false; ;) {
    try {
      if (opened !== JSON.stringify(store.state.whatIf)) await reopen();
      await poll();
      if (hasFailed) store.set({ error: null });
      hasFailed = false;
    } catch (cause) {
      hasFailed = !(cause instanceof Outdated);
      if (hasFailed) store.set({ error: messageOf(cause), playing: false });
      else if (opened) {
        opened = "";
        continue;
      }
    }
    await new Promise((resume) => setTimeout((wake = () => resume(0)), POLL_MS));
  }
}
