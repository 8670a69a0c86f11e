// What the user must know about a run: notices across the top, and their details in the sidebar.

import { button, find, make, reconcile, write } from "./dom.js";
import { RUN_LETTERS, counted, number } from "./words.js";

/** @import { Playhead } from "./playhead.js" */
/** @import { Store } from "./store.js" */
/** @typedef {{tone: "bad" | "caution" | "plain", text: string, tick?: number}} Notice */

/** @param {Store} store @param {Source} source @param {Playhead} playhead */
export function mountFindings(store, source, playhead) {
  const goTo = (/** @type {number} */ tick) => button("link", `Go to tick ${tick}`, () => playhead.go(tick));
  store.watch(["progress", "error"], (state) => {
    reconcile(
      find(document, "#notices"),
      noticesOf(state, source),
      ({ text }) => text,
      ({ tone, text, tick }) => make("li", tone, make("span", "", text), ...(tick === undefined ? [] : [goTo(tick)])),
    );
    write(find(document, "#status"), statusOf(state, source));
  });
  store.watch(["progress", "run"], ({ progress, run }) => {
    const survey = progress?.surveys[run];
    const all = [progress?.parting, survey?.divergence, ...(survey?.failures ?? [])].filter((finding) => !!finding);
    const findings = all.map((finding, index) => ({
      ...finding,
      key: `${index} ${run} ${finding.title}`,
      isParting: finding === progress?.parting,
    }));
    reconcile(
      find(document, "#findings ol"),
      findings,
      ({ key }) => key,
      ({ tick, title, lines, isParting }) =>
        make(
          "li",
          isParting ? "plain" : "bad",
          make("b", "", title),
          make("div", "lines", ...lines.map((line) => make("div", "", line))),
          goTo(tick),
        ),
    );
    write(find(document, "#findings-tab .count"), findings.length ? number(findings.length) : "");
    write(
      find(document, "#findings .none"),
      findings.length ? "" : survey?.done ? "No expectation fails and nothing diverges." : "Nothing so far.",
    );
  });
}

/** @param {State} state @param {Source} source */
function noticesOf({ progress, error }, { outline: { runs }, stride }) {
  /** @type {Notice[]} */
  const notices = error ? [{ tone: "bad", text: error }] : [];
  runs.forEach(({ name, cut }, run) => {
    const called = runs.length > 1 ? `${name} (${RUN_LETTERS[run]})` : name;
    const { divergence, failed, failures, error } = progress?.surveys[run] ?? {};
    if (cut !== null) notices.push({ tone: "caution", text: `${called} is cut short; it is whole up to tick ${cut}.` });
    if (error) notices.push({ tone: "bad", text: error });
    if (divergence) {
      const text = `${called} ${divergence.lines[0]}. From there on, this may be what this build plays, and not what happened.`;
      notices.push({ tone: "bad", text, tick: divergence.tick });
    }
    if (failed)
      notices.push({
        tone: "bad",
        text: `${counted(failed, "expectation")} failed in ${called}.`,
        tick: failures?.[0].tick,
      });
  });
  if (runs.length > 1 && progress?.compared) {
    const { parting } = progress;
    notices.push({
      tone: "plain",
      text: parting ? `${parting.title} at tick ${parting.tick}.` : "The runs agree at every tick that both have.",
      tick: parting?.tick,
    });
  }
  if (stride > 1) {
    notices.push({
      tone: "plain",
      text: `Thinned to one tick in ${number(stride)}, and marked ticks. A shorter span, with --from and --until, keeps more.`,
    });
  }
  return notices;
}

/** @param {State} state @param {Source} source */
function statusOf({ progress }, { outline, offline }) {
  const reading = progress?.surveys.findIndex(({ done }) => !done) ?? -1;
  if (progress && reading >= 0) {
    const { first, last } = outline.runs[reading];
    return `Reading ${Math.floor((100 * (progress.surveys[reading].next - first)) / (last - first + 1))}%`;
  }
  if (!progress?.compared) return progress ? "Comparing…" : "";
  const events = progress.surveys
    .flatMap(({ kinds }) => Object.values(kinds))
    .reduce((sum, { count }) => sum + count, 0);
  return `${counted(outline.last - outline.first, "tick")} · ${counted(events, "event")}${offline ? " · offline copy" : ""}`;
}
