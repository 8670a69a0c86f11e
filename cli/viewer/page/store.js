// The page's one state. Parts change it with `set`, and draw themselves when it has changed.

export class Store {
  /** @type {{keys: (keyof State)[], draw: (state: State) => void}[]} */
  #watchers = [];
  /** @type {Set<string>} */
  #changed = new Set();

  /** @param {State} state */
  constructor(state) {
    /** @type {Readonly<State>} */
    this.state = state;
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

  /** Calls `draw` now, and after any of `keys` has changed. @param {(keyof State)[]} keys @param {(state: State) => void} draw */
  watch(keys, draw) {
    this.#watchers.push({ keys, draw });
    draw(this.state);
  }

  /** Stops playing, and says why. @param {unknown} cause */
  fail(cause) {
    this.set({ playing: false, error: cause instanceof Error ? cause.message : String(cause) });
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
