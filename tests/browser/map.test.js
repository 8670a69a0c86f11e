// Selecting and pointing. Reasons are checked against `daystep why`, and values against `inspect`.

import assert from "node:assert/strict";
import test from "node:test";
import { MODES, copy, daystep, goTo, inspect, settled, text, view, write } from "./viewer.js";

/** @import { Page } from "playwright-core" */

const STREET = copy("tests/browser/street.day");
const CITY = copy("fixtures/city.day");
copy("fixtures/sunlight.day");

const CAMP = write(
  "camp.day",
  `
config kinds.wolf={hp=100 can_sleep=true sight_day=900 sight_night=500}
config kinds.archer={hp=245 sight_day=1400 sight_night=800 abilities=[Ashm]}
config abilities.Ashm={kind=meld fade=1} day.start=12
create_unit unit=1 kind=wolf side=12 x=0 y=0
create_unit unit=2 kind=archer side=0 x=300 y=0
@1s set_time_of_day hours=23
@4s expect units.1.asleep is true
`,
);

/** @param {Page} page @param {string} within @param {string} file @param {number} tick @param {string[]} questions */
async function agreesWithWhy(page, within, file, tick, questions) {
  await settled(page);
  const rows = await page.locator(`${within} .answers li`).allInnerTexts();
  const answers = questions.map((question) =>
    JSON.parse(daystep(["why", "--json", file, "--at", tick, ...question.split(" ")])),
  );
  assert.deepEqual(
    rows.map((row) => row.toLowerCase()),
    answers.map(({ claim, reason }) => `${claim}\n${reason}`.toLowerCase()),
  );
}

/** The middle of the map, and the pixels to a metre while it fits the street's 1,200. @param {Page} page */
async function street(page) {
  const box = await page.locator(".map canvas").boundingBox();
  assert(box);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2, scale: (box.width - 88) / 1200 };
}

for (const mode of MODES) {
  test(`${mode}: a click selects a player, and pointing at another says why`, async (t) => {
    const page = await view(t, mode, [STREET], { hash: "#tick=50" });
    const { x, y, scale } = await street(page);
    await page.mouse.click(x, y);
    assert.equal(await text(page, "#inspector h2"), "Player 1 Ada");
    for (const [tick, shown] of [
      [50, 1],
      [150, 0],
    ]) {
      await goTo(page, tick);
      assert.equal(inspect(STREET, "players.1.shown", tick).length, shown);
      assert.equal(await text(page, ".legend .shown"), `${shown} shown to 1`);
      await page.mouse.move(x + scale * inspect(STREET, "players.2.x", tick), y);
      await agreesWithWhy(page, ".pointed", STREET, tick, ["shown 1 2"]);
    }
    await page.fill("#pointed", "4");
    await agreesWithWhy(page, ".pointed", STREET, 150, ["shown 1 4"]);
    await page.fill("#selected", "4");
    assert.equal(await page.locator(".scenes :checked").innerText(), "World 0, interior 2");
  });

  test(`${mode}: a unit says why it sleeps, melds and is seen`, async (t) => {
    const page = await view(t, mode, [CAMP], { hash: "#unit=1" });
    await page.fill("#pointed", "2");
    for (const tick of [5, 40]) {
      await goTo(page, tick);
      await agreesWithWhy(page, "#inspector", CAMP, tick, ["asleep 1", "melded 1"]);
      await agreesWithWhy(page, ".pointed", CAMP, tick, tick === 5 ? ["sees 12 2"] : ["sees 12 2", "melded 2"]);
      assert.equal(await text(page, "#inspector [data-key=Sight] dd"), String(inspect(CAMP, "units.1.sight", tick)));
    }
    await page.selectOption(".sides", "0");
    await agreesWithWhy(page, "#inspector", CAMP, 40, ["sees 0 1", "asleep 1", "melded 1"]);
  });
}

test("the map pans and zooms, and fits again", async (t) => {
  const page = await view(t, "served", [STREET]);
  const { x, y, scale } = await street(page);
  /** @param {number} left @param {number} top */
  const under = async (left, top) => (await page.mouse.move(left, top), page.inputValue("#pointed"));
  await page.mouse.move(x, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + 40, y + 160, { steps: 2 });
  await page.mouse.up();
  assert.deepEqual([await under(x, y), await under(x + 40, y + 60)], ["", "1"]);
  await page.keyboard.press("f");
  await page.getByLabel("Zoom out").click();
  assert.equal(await under(x - (600 * scale) / 1.5, y), "3");
});

test("an offline city says who is shown, and the command that tells why", async (t) => {
  const page = await view(t, "offline", [CITY, "--until", "20"], { hash: "#tick=20&player=1" });
  const shown = inspect(CITY, "players.1.shown", 20);
  assert(!shown.includes(200));
  for (const [subject, claim] of [
    [shown[0], "shown to"],
    [200, "hidden from"],
  ]) {
    await page.fill("#pointed", String(subject));
    await settled(page);
    assert.equal(await text(page, ".pointed .answers b"), `${subject} is ${claim} 1`);
    assert.equal(await text(page, ".pointed code"), `daystep why city.day --at 20 shown 1 ${subject}`);
  }
});

test("a narrow page has nothing off to the side", async (t) => {
  const page = await view(t, "served", [STREET, STREET], { hash: "#tick=150&player=1", width: 340, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 340);
});
