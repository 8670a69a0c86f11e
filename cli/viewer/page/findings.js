// What the user must know about a run: notices across the top, and their details in the sidebar.

import { button, find, make, reconcile, write } from "./dom.js";
import { findingsOf, goToFinding } from "./marks.js";
import { RUN_LETTERS, capital, counted, number } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */
/** @typedef {{tone: string, text: string, tick?: number | null, go?: () => void}} Notice */

/** @param {Store} store @param {Playhead} playhead */
export function mountFindings(store, playhead) {
  const list = find(document, "#findings ol");
  store.watch(["progress", "error"], (state) => {
    reconcile(
      find(document, "#notices"),
      noticesOf(state, playhead),
      ({ text, tick }) => `${text} ${tick}`,
      ({ tone, text, tick, go }) =>
        make("li", tone, make("span", "", text), ...(go ? [button("link", `Go to tick ${tick}`, go)] : [])),
    );
    write(find(document, "#status"), statusOf(state));
  });
  store.watch(["progress"], (state) => {
    const { comparison, summaries } = state.progress;
    const findings = findingsOf(state).map((finding) => ({
      key: finding.key,
      content: JSON.stringify(finding),
      create: () => findingItem(finding, summaries.length > 1, playhead),
    }));
    if (comparison && comparison.tick !== null) {
      findings.unshift({
        key: "parting",
        content: JSON.stringify(comparison),
        create: () => partingItem(comparison, playhead),
      });
    }
    reconcile(
      list,
      findings,
      ({ content }) => content,
      ({ create }) => create(),
      (item, { key }) => (item.dataset.finding = key),
    );
    write(find(document, "#findings-tab .count"), findings.length ? number(findings.length) : "");
    const verdicts = summaries.map((summary, run) =>
      verdictOf(summary, summaries.length > 1 ? `${RUN_LETTERS[run]}: ` : ""),
    );
    write(find(document, "#findings .none"), verdicts.filter(Boolean).join("\n"));
  });
  store.watch(["finding", "tab"], ({ finding }) => {
    for (const item of list.children) {
      const isCurrent = item.getAttribute("data-finding") === finding;
      item.ariaCurrent = isCurrent ? "true" : null;
      if (isCurrent) item.scrollIntoView({ block: "nearest" });
    }
  });
}

/** @param {Summary} summary @param {string} prefix */
function verdictOf({ done, error, divergence, failed, failures, verdict }, prefix) {
  if (failed > failures.length) return `${prefix}${counted(failed - failures.length, "more expectation")} failed.`;
  if (failed || divergence) return "";
  return prefix + (error ? "It could not be played to its end." : done ? verdict : "Nothing so far.");
}

/** @param {ReturnType<typeof findingsOf>[number]} finding @param {boolean} isOfTwo @param {Playhead} playhead */
function findingItem(finding, isOfTwo, playhead) {
  const { tick, run, title, lines } = finding;
  const isShown = tick >= playhead.store.outline.runs[run].first;
  return make(
    "li",
    "bad",
    make("b", "", (isOfTwo ? `${RUN_LETTERS[run]}: ` : "") + capital(title)),
    make("div", "lines", ...lines.map((line) => make("div", "", line))),
    isShown
      ? button("link", `Go to tick ${tick}`, () => goToFinding(playhead, finding))
      : "This is before the ticks that are shown.",
  );
}

/** @param {Playhead} playhead @param {number | null} tick */
const goToParting = (playhead, tick) => playhead.jump(tick ?? 0, { tab: "findings", finding: "parting" });

/** @param {Comparison} comparison @param {Playhead} playhead */
function partingItem({ verdict, tick, tables }, playhead) {
  /** @param {"th" | "td"} tag @param {string[]} cells */
  const row = (tag, cells) => make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
  const parts = tables.map(({ title, rows }) =>
    make(
      "table",
      "",
      make("thead", "", row("th", [title, ...RUN_LETTERS])),
      make("tbody", "", ...rows.map((cells) => row("td", cells))),
    ),
  );
  return make(
    "li",
    "plain",
    make("b", "", verdict),
    " ",
    button("link", `Go to tick ${tick}`, () => goToParting(playhead, tick)),
    ...parts,
  );
}

/** @param {State} state @param {Playhead} playhead @returns {Notice[]} */
function noticesOf(state, playhead) {
  const { outline, summaries, comparison } = state.progress;
  /** @type {Notice[]} */
  const notices = state.error ? [{ tone: "bad", text: state.error }] : [];
  if (state.progress.error) {
    notices.push({
      tone: "bad source",
      text: `${state.progress.error}\nThe page shows the last run that could be played.`,
    });
  }
  outline.runs.forEach(({ name, warnings, first }, run) => {
    const called = outline.runs.length > 1 ? `${name} (${RUN_LETTERS[run]})` : name;
    const { divergence, failed, error } = summaries[run];
    /** @param {boolean} isDivergence */
    const wayTo = (isDivergence) => {
      const found = () =>
        findingsOf(playhead.store.state).find(
          (one) => one.run === run && one.isDivergence === isDivergence && one.tick >= first,
        );
      const go = () => {
        const finding = found();
        if (finding) goToFinding(playhead, finding);
      };
      return found() ? { tick: found()?.tick, go } : {};
    };
    notices.push(...warnings.map((text) => ({ tone: "caution", text })));
    if (error) notices.push({ tone: "bad", text: error });
    if (divergence) {
      const text = `${called} ${divergence.lines[0]}. From there on, this may be what this build plays, and not what happened.`;
      notices.push({ tone: "bad", text, ...wayTo(true) });
    }
    if (failed)
      notices.push({ tone: "bad", text: `${counted(failed, "expectation")} failed in ${called}.`, ...wayTo(false) });
  });
  if (comparison) {
    const { verdict, tick } = comparison;
    notices.push({
      tone: "plain",
      text: verdict,
      ...(tick !== null && { tick, go: () => goToParting(playhead, tick) }),
    });
  }
  return [...notices, ...state.session.omissions.map((text) => ({ tone: "plain", text }))];
}

/** @param {State} state */
function statusOf({ progress: { outline, summaries, comparison }, session }) {
  const reading = summaries.findIndex(({ done }) => !done);
  if (reading >= 0) {
    const { first, last } = outline.runs[reading];
    return `Reading ${Math.floor((100 * (summaries[reading].next - first)) / (last - first + 1))}%`;
  }
  if (summaries.length > 1 && !comparison) return "Comparing…";
  const kinds = summaries.flatMap(({ kinds }) => Object.values(kinds)).filter(({ group }) => group !== "commands");
  const events = kinds.reduce((sum, { count }) => sum + count, 0);
  return `${counted(outline.last - outline.first, "tick")} · ${counted(events, "event")}${session.server ? "" : " · offline copy"}`;
}
