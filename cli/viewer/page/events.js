// The events around the playhead, filtered. The list holds a page on each side of it, grows when
// asked, and is fetched anew only once the playhead has left it.

import { find, findAs, make, reconcile, setOptions, typedId, write } from "./dom.js";
import { oneAtATime } from "./store.js";
import { number } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */
/** @typedef {"earlier" | "later"} End */

/** While paused, a search goes on by itself until it has found this many on each side. */
const ENOUGH = 20;

/** @type {End[]} */
const ENDS = ["earlier", "later"];

export class EventList {
  /** @type {Entry[]} */
  #entries = [];
  /** Where each end goes on from. @type {Record<End, Position | null>} */
  #next = { earlier: null, later: null };
  /** How many more each end is to find. @type {Record<End, number>} */
  #wanted = { earlier: 0, later: 0 };
  /** The run and the filter that the entries are for, and the tick that they were fetched around. */
  #query = "";
  #anchor = 0;
  #scrolledTo = -1;

  /** @param {Store} store @param {Source} source @param {Playhead} playhead */
  constructor(store, source, playhead) {
    this.store = store;
    this.source = source;
    this.playhead = playhead;
    const root = (this.root = find(document, "#events"));
    this.kind = findAs(root, "select", HTMLSelectElement);
    this.who = findAs(root, "#who", HTMLInputElement);
    this.text = findAs(root, "#text", HTMLInputElement);
    const fetchMore = oneAtATime(store, () => this.#fetch());
    const refresh = () => {
      if (store.state.tab !== "events") return;
      this.#draw();
      fetchMore();
    };
    root.addEventListener("input", refresh);
    for (const end of ENDS) {
      find(root, `.${end}`).addEventListener("click", () => ((this.#wanted[end] = ENOUGH), refresh()));
    }
    store.watch(["progress", "run"], (state) => this.#offerKinds(state.progress?.surveys[state.run]));
    store.watch(["tick", "run", "tab", "playing"], refresh);
  }

  /** @param {Survey | undefined} survey */
  #offerKinds(survey) {
    const kinds = Object.entries(survey?.kinds ?? {});
    /** @type {Map<string, string>} */
    const options = new Map([
      ["notable", "All but streaming"],
      ["all", "All events"],
    ]);
    for (const [name, { count }] of kinds) options.set(name, `${name} (${number(count)})`);
    const chosen = this.kind.value || "notable";
    if (!options.has(chosen)) options.set(chosen, `${chosen} (0)`);
    setOptions(this.kind, [...options], chosen);
  }

  /** @returns {Filter} */
  #filter() {
    return { kind: this.kind.value, who: typedId(this.who), text: this.text.value.trim().toLowerCase() };
  }

  #isStale() {
    const { tick, run } = this.store.state;
    const { earlier, later } = this.#next;
    const hasLeft = tick !== this.#anchor && ((earlier && tick < earlier[0]) || (later && tick >= later[0]));
    return hasLeft || this.#query !== JSON.stringify([run, this.#filter()]);
  }

  #unfinished() {
    return ENDS.filter((end) => this.#wanted[end] > 0 && this.#next[end]);
  }

  async #fetch() {
    const { tick, run } = this.store.state;
    const filter = this.#filter();
    /** @param {End} end @param {Position} from */
    const search = async (end, from) => ({
      end,
      ...(await this.source.events(run, { ...filter, from, backward: end === "earlier" })),
    });
    if (this.#isStale()) {
      const pages = [await search("earlier", [tick + 1, 0]), await search("later", [tick + 1, 0])];
      [this.#query, this.#anchor, this.#scrolledTo] = [JSON.stringify([run, filter]), tick, -1];
      [this.#entries, this.#wanted] = [[], { earlier: ENOUGH, later: ENOUGH }];
      this.#take(pages);
    }
    while (
      this.#unfinished().length &&
      !this.#isStale() &&
      !this.store.state.playing &&
      this.store.state.tab === "events"
    ) {
      this.#take(
        await Promise.all(this.#unfinished().map((end) => search(end, /** @type {Position} */ (this.#next[end])))),
      );
    }
  }

  /** @param {(Page & {end: End})[]} pages */
  #take(pages) {
    for (const { end, entries, next } of pages) {
      this.#entries = end === "earlier" ? [...entries, ...this.#entries] : [...this.#entries, ...entries];
      this.#wanted[end] -= entries.length;
      this.#next[end] = next;
    }
    this.#draw();
  }

  #draw() {
    const {
      root,
      store: {
        state: { tick, playing },
      },
    } = this;
    const list = find(root, "ol");
    const firstAhead = this.#entries.find(({ at }) => at[0] > tick);
    const listed = this.#query.slice(0, 2);
    reconcile(
      list,
      this.#entries,
      ({ at }) => `${listed}:${at}`,
      (entry) => this.#row(entry),
      (row, entry) => {
        const when = entry.at[0] === tick ? "now" : entry.at[0] > tick ? "ahead" : "";
        row.className = entry === firstAhead ? `${when} next` : when;
      },
    );
    const searching = playing ? [] : this.#unfinished();
    for (const end of ENDS) {
      const [more, next] = [find(root, `.${end}`), this.#next[end]];
      more.hidden = !next;
      write(more, searching.includes(end) ? `Searching at tick ${next?.[0]}…` : `Show ${end} events`);
    }
    root.ariaBusy = String(this.#isStale() || searching.length > 0);
    find(root, ".none").hidden = this.#entries.length > 0 || root.ariaBusy === "true";
    write(find(root, ".partial"), this.#omissions());
    if (this.#scrolledTo !== tick) this.#follow(list);
    this.#scrolledTo = tick;
  }

  /** Scrolls the present into sight, unless some of it is. @param {HTMLElement} list */
  #follow(list) {
    const scroller = find(this.root, ".scroller");
    const focused = list.querySelector(".now:focus-within");
    const row = focused ?? list.querySelector(".now, .next") ?? list.lastElementChild;
    if (!(row instanceof HTMLElement)) return;
    const top = row.offsetTop - scroller.scrollTop;
    const isClear = top >= 0 && top <= scroller.clientHeight * (focused ? 1 : 0.7);
    if (!isClear) scroller.scrollTop = row.offsetTop - scroller.clientHeight * 0.4;
  }

  /** What an offline file had no room for, among the kinds that are asked for. */
  #omissions() {
    const { progress, run } = this.store.state;
    const { kind } = this.#filter();
    const kinds = Object.entries((this.source.offline && progress?.surveys[run].kinds) || {});
    const asked = kinds.filter(
      ([name, { streaming }]) => kind === "all" || kind === name || (kind === "notable" && !streaming),
    );
    const cut = asked.flatMap(([name, { full_at }]) => (full_at ? [`${name} only up to tick ${full_at[0]}`] : []));
    return cut.length ? `This file holds ${cut.join(", ")}.` : "";
  }

  /** @param {Entry} entry */
  #row({ at: [tick], kind, text }) {
    const row = make(
      "button",
      "",
      make("span", "at", String(tick)),
      make("b", "kind", kind),
      " ",
      make("span", "fields", text),
    );
    row.dataset.kind = kind;
    row.addEventListener("click", () => this.playhead.go(tick));
    return make("li", "", row);
  }
}
