// The sidebar's tabs, and with two runs, which of them it is about.

import { button, find } from "./dom.js";
import { RUN_LETTERS } from "./words.js";

/** @import { Store } from "./store.js" */

const TABS = ["events", "state", "findings"];

/** @param {Store} store @param {Outline} outline */
export function mountSidebar(store, { runs }) {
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
    TABS.forEach((name, index) => {
      Object.assign(tabs[index], { ariaSelected: String(name === state.tab), tabIndex: name === state.tab ? 0 : -1 });
      find(document, `#${name}`).hidden = name !== state.tab;
    });
  });

  if (runs.length === 1) return;
  const choices = runs.map(({ name }, run) =>
    Object.assign(
      button("", RUN_LETTERS[run], () => store.set({ run })),
      { title: name },
    ),
  );
  find(document, "#runs").append(...choices);
  store.watch(["run"], (state) => choices.forEach((choice, run) => (choice.ariaPressed = String(run === state.run))));
}
