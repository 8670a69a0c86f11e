// The browser's half of tests/bench/viewer.rs, which runs it with a recording and reads its figures.

import test from "node:test";
import { drawn, goTo, view } from "./viewer.js";

const [FROM, TICKS, STEPS_BACK] = [18_000, 200, 100];

/** The least time to the first frame. @param {import("node:test").TestContext} t @param {string[]} args */
async function opening(t, args) {
  let least = Infinity;
  for (let round = 0; round < 3; round++) {
    await t.test("opening", async (t) => {
      const page = await view(t, "served", args);
      least = Math.min(least, await page.evaluate(() => performance.getEntriesByName("first frame")[0].startTime));
    });
  }
  return least;
}

test("opening, playing and stepping back", async (t) => {
  const file = process.argv[2];
  const [oneTick, opened] = [await opening(t, [file, "--until", "1"]), await opening(t, [file])];

  const page = await view(t, "served", [file], { wait: false });
  await page.waitForSelector(".pane[data-tick]");

  await goTo(page, FROM);
  await page.fill("#selected", "1");
  const drawnAt = await page.locator(".pane").evaluateHandle((pane) => {
    /** @type {Map<number, number>} */
    const times = new Map();
    const note = () => times.has(Number(pane.dataset.tick)) || times.set(Number(pane.dataset.tick), performance.now());
    new MutationObserver(note).observe(pane, { attributeFilter: ["data-tick"] });
    return times;
  });
  await page.click("#play");
  await page.waitForFunction(
    ([times, last]) => [...times.keys()].some((tick) => tick >= last),
    /** @type {const} */ ([drawnAt, FROM + TICKS]),
    { polling: 500 },
  );
  const times = await drawnAt.evaluate(
    (times, [from, last]) => [...times].filter(([tick]) => tick > from && tick <= last).map(([, ms]) => ms),
    [FROM, FROM + TICKS],
  );
  const gaps = times.slice(1).map((ms, index) => ms - times[index]);

  await goTo(page, FROM / 2);
  const started = performance.now();
  for (let back = 1; back <= STEPS_BACK; back++) {
    await page.keyboard.press("ArrowLeft");
    await page.waitForFunction((tick) => document.querySelector(`.pane[data-tick="${tick}"]`), FROM / 2 - back);
  }
  const stepBack = (performance.now() - started) / STEPS_BACK;
  await drawn(page, FROM / 2 - STEPS_BACK);
  const tick = gaps.reduce((sum, gap) => sum + gap) / gaps.length;
  console.log(
    JSON.stringify({ opened, oneTick, drawn: times.length, ticks: TICKS, tick, longest: Math.max(...gaps), stepBack }),
  );
});
