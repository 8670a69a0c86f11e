// The page's one state. Parts change it with `set`, and draw themselves when it has changed.

/** The files have been read again, so an answer for the old session will never come. */
export class Outdated extends Error {}

/** The server understood what the user typed no better than this. */
export class Refused extends Error {}

/** @param {unknown} cause */
export const messageOf = (cause) => (cause instanceof Error ? cause.message : String(cause));

export class Store {
  /** @type {Set<{keys: (keyof State)[], draw: (state: State) => void}>} */
  #watchers = new Set();
  /** @type {Set<string>} */
  #changed = new Set();

  /** @param {State} state */
  constructor(state) {
    /** @type {Readonly<State>} */
    this.state = state;
  }

  get outline() {
    return this.state.progress.outline;
  }

  /** @param {Partial<State>} patch */
  set(patch) {
    const wasClean = this.#changed.size === 0;
    for (const [key, value] of Object.entries(patch)) {
      if (this.state[/** @type {keyof State} */ (key)] !== value) this.#changed.add(key);
    }
    this.state = { ...this.state, ...patch };
    if (wasClean && this.#changed.size) queueMicrotask(() => this.#tell());
  }

  /**
   * Calls `draw` now, and after any of `keys` has changed, until `signal` says to stop.
   * @param {(keyof State)[]} keys @param {(state: State) => void} draw @param {AbortSignal} [signal]
   */
  watch(keys, draw, signal) {
    const watcher = { keys, draw };
    this.#watchers.add(watcher);
    signal?.addEventListener("abort", () => this.#watchers.delete(watcher));
    draw(this.state);
  }

  /** Stops playing, and says why. @param {unknown} cause */
  fail(cause) {
    if (!(cause instanceof Outdated)) this.set({ playing: false, error: messageOf(cause) });
  }

  #tell() {
    const changed = this.#changed;
    this.#changed = new Set();
    for (const { keys, draw } of this.#watchers) {
      if (keys.some((key) => changed.has(key))) draw(this.state);
    }
  }
}

/**
 * Makes a job that never overlaps itself: calls during a run become one more run after it.
 * @param {Store} store @param {() => Promise<void>} job
 */
export function oneAtATime(store, job) {
  let [running, again] = [false, false];
  return async () => {
    again = true;
    if (running) return;
    running = true;
    while (again) {
      again = false;
      await job().catch((cause) => store.fail(cause));
    }
    running = false;
  };
}
