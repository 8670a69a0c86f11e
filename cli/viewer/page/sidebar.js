// The sidebar's tabs, and with two runs, which of them it is about.

import { button, find } from "./dom.js";
import { RUN_LETTERS } from "./words.js";

/** @import { Store } from "./store.js" */

const TABS = ["events", "state", "findings", "search", "notes", "what-if"];

/** @param {Store} store */
export function mountSidebar(store) {
  const tabs = TABS.map((name) => find(document, `#${name}-tab`));
  tabs.forEach((tab, index) => {
    tab.addEventListener("click", () => store.set({ tab: TABS[index] }));
    tab.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: TABS.length - 1, ArrowRight: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const next = tabs[(index + step) % TABS.length];
      next.focus();
      next.click();
    });
  });
  store.watch(["tab"], (state) => {
    if (!TABS.includes(state.tab)) return store.set({ tab: TABS[0] });
    TABS.forEach((name, index) => {
      Object.assign(tabs[index], { ariaSelected: String(name === state.tab), tabIndex: name === state.tab ? 0 : -1 });
      find(document, `#${name}`).hidden = name !== state.tab;
    });
  });

  const group = find(document, "#runs");
  const choices = RUN_LETTERS.map((letter, run) => button("", letter, () => store.set({ run })));
  group.append(...choices);
  store.watch(["run", "session"], (state) => {
    const { runs } = store.outline;
    group.hidden = runs.length === 1;
    runs.forEach(({ name }, run) =>
      Object.assign(choices[run], { title: name, ariaPressed: String(run === state.run) }),
    );
  });
}
