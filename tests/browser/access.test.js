// The page for everyone: axe's checks of accessibility, and phones.

import assert from "node:assert/strict";
import test from "node:test";
import axe from "axe-core";
import { copy, settled, view } from "./viewer.js";

/** @import { Page } from "playwright-core" */

const STREET = copy("tests/browser/street.day");
const TRAFFIC = copy("tests/browser/traffic.day");
const TABS = ["events", "state", "findings", "search", "notes", "what-if"];

/** @param {Page} page @param {string} within */
async function violations(page, within) {
  await settled(page);
  /** @type {axe.AxeResults} */
  const results = await page.evaluate(
    `axe.run(${JSON.stringify(within)}, { resultTypes: ["violations"], preload: false })`,
  );
  assert(results.passes.length > 3);
  return results.violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
  );
}

test("axe finds nothing wrong with any tab, by day or at night", async (t) => {
  const hash = "#tick=20&player=1&plot=weather&find=day.night+is+true&note=5,,Look";
  const page = await view(t, "served", [STREET, TRAFFIC], { hash });
  await page.evaluate(axe.source);
  await page.fill("#pointed", "2");
  assert.deepEqual(await violations(page, "html"), []);
  for (const tab of TABS.slice(1)) {
    await page.click(`#${tab}-tab`);
    if (tab === "state") await page.click("[title=weather]");
    assert.deepEqual(await violations(page, "aside"), [], tab);
  }
  await page.keyboard.press("Home");
  assert.deepEqual(await violations(page, "main"), []);
  await page.keyboard.press("?");
  assert.deepEqual(await violations(page, "dialog"), []);
});

for (const [posture, width, height] of /** @type {const} */ ([
  ["on its side", 740, 340],
  ["upright", 360, 700],
])) {
  test(`a phone ${posture} has a usable map, and controls that a finger can hit`, async (t) => {
    const page = await view(t, "served", [STREET], { hash: "#tick=150&player=1", width, height, touch: true });
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    const [map, timeline] = await Promise.all(
      [".map canvas", "#timeline"].map((part) => page.locator(part).boundingBox()),
    );
    assert(map && timeline && map.width >= width && map.height >= 270, JSON.stringify(map));
    assert(map.y + map.height <= timeline.y && timeline.y + timeline.height <= height, JSON.stringify(timeline));
    for (const tab of TABS) {
      await page.tap(`#${tab}-tab`);
      await settled(page);
      const small = await page.$$eval("button, select, input:not([type=checkbox]), [role=treeitem]", (controls) =>
        controls
          .filter((control) => control.checkVisibility({ visibilityProperty: true }))
          .filter(
            (control) => Math.min(control.getBoundingClientRect().width, control.getBoundingClientRect().height) < 44,
          )
          .map((control) => control.outerHTML),
      );
      assert.deepEqual(small, [], tab);
    }
  });
}
