// Other games in the viewer: one with no scene, and one that contains a world.

import assert from "node:assert/strict";
import test from "node:test";
import { MODES, answers, copy, daystep, drawn, fact, goTo, openTree, text, view, why, write } from "./viewer.js";

const SOLVE = copy("examples/sokoban/scenarios/solve.day");
const SKIRMISH = copy("examples/rts/scenarios/skirmish.day");

for (const mode of MODES) {
  test(`${mode}: Sokoban has a timeline, events, state and findings, under its own name`, async (t) => {
    const lost = write("lost.day", `include ${SOLVE}\n@6 up\nexpect keeper is [0,0]`);
    const page = await view(t, mode, [lost], { game: "sokoban" });
    assert.equal(await page.title(), "lost.day · sokoban");
    assert.doesNotMatch(await text(page, "body"), /daystep|night|weather|player|unit/i);
    assert.deepEqual(await page.locator("#events .kind").allInnerTexts(), ["pushed", "pushed", "pushed", "solved"]);
    await page.click("[data-kind=solved]");
    await drawn(page, 5);
    assert.equal(await text(page, "#elapsed"), "0:01.250");

    await page.click("#state-tab");
    const crates = (await openTree(page)).find(({ path }) => path === "crates");
    const inspected = daystep(["inspect", "--json", lost, "crates", "--at", 5], 0, "sokoban");
    assert.deepEqual([JSON.parse(crates?.value ?? ""), crates?.changed], [JSON.parse(inspected), true]);
    await page.click("#notices button");
    await drawn(page, 6);
    assert.match(await text(page, "#findings [aria-current]"), /keeper is \[2,2\], not \[0,0\]/);
  });

  test(`${mode}: the strategy game has its world's map, clocks and reasons, and its own gold`, async (t) => {
    const page = await view(t, mode, [SKIRMISH, "--until", "30s"], { game: "rts", hash: "#unit=5003&seen-by=0" });
    assert.equal(await text(page, fact("Gold")), "20 and 60");
    await goTo(page, 250);
    assert.deepEqual([await text(page, ".phase"), await text(page, "#inspector h2")], ["Night", "Unit 5003 footman"]);
    const questions = ["sees 0 5003", "asleep 5003", "melded 5003"];
    assert.deepEqual(
      await answers(page, "#inspector"),
      questions.map((question) => why(SKIRMISH, 250, question, "rts")),
    );
    const kinds = await page.locator("#events .kind").allInnerTexts();
    assert.deepEqual(
      ["trained", "dusk", "rejected"].filter((kind) => !kinds.includes(kind)),
      [],
    );
  });
}
