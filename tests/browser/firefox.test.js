// The page in Firefox, driven over WebDriver.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on } from "node:events";
import { createInterface } from "node:readline";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { copy, inspect, serve, why } from "./viewer.js";

/** @import { TestContext } from "node:test" */

const STREET = copy("tests/browser/street.day");
const PATIENCE_MS = 120_000;

/** Starts Firefox for as long as the test, and gives the function that commands it. @param {TestContext} t */
async function firefox(t) {
  const driver = spawn(process.env.GECKODRIVER ?? "geckodriver", ["--port=0", "--websocket-port=0"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  let base = "";
  /** @param {string} path @param {unknown} body */
  async function command(path, body, method = "POST") {
    const response = await fetch(base + path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: body ? JSON.stringify(body) : null,
    });
    const { value } = await response.json();
    assert(response.ok, JSON.stringify(value));
    return value;
  }
  t.after(() => command("", null, "DELETE").finally(() => driver.kill()));
  for await (const [line] of on(createInterface(driver.stdout), "line")) {
    const address = /Listening on (\S+)/.exec(line)?.[1];
    if (!address) continue;
    base = `http://${address}/session`;
    break;
  }
  const options = { args: ["-headless", "-width=1280", "-height=900"] };
  const { sessionId } = await command("", { capabilities: { alwaysMatch: { "moz:firefoxOptions": options } } });
  base += `/${sessionId}`;
  return command;
}

test("Firefox opens a run, scrubs it and selects a player", async (t) => {
  const [command, { url }] = [await firefox(t), await serve(t, [STREET])];
  /** Waits until an element matches, and gives its text and its box. @param {string} selector */
  async function find(selector) {
    const script = `const found = document.querySelector(arguments[0]);
      return found && !document.querySelector("#stage[aria-busy=true]") && [found.innerText, found.getBoundingClientRect().toJSON()];`;
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(50)) {
      /** @type {[string, DOMRect] | null} */
      const found = await command("/execute/sync", { script, args: [selector] });
      if (found) return { text: found[0].trim(), box: found[1] };
    }
    assert.fail(`the page has no ${selector}`);
  }
  /** @param {...object} actions */
  const mouse = (...actions) => command("/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
  const to = (/** @type {number} */ x, /** @type {number} */ y) => ({
    type: "pointerMove",
    x: Math.round(x),
    y: Math.round(y),
  });
  const [down, up] = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));

  await command("/url", { url });
  await find(".pane[data-tick='1']");
  const { box: timeline } = await find("#timeline");
  await mouse(to(timeline.x + 5, timeline.y + 30), down, to(timeline.x + timeline.width * 0.65, timeline.y + 30), up);
  assert.equal((await find(".pane[data-tick='130'] .day-time")).text, inspect(STREET, "day.time", 130));

  const { box: map } = await find(".map canvas");
  const [x, y] = [map.x + map.width / 2, map.y + map.height / 2];
  await mouse(to(x, y), down, up, to(x + ((map.width - 88) / 1200) * inspect(STREET, "players.2.x", 130), y));
  assert.equal((await find(".chosen h2")).text, "Player 1 Ada");
  assert.equal((await find(".pointed .answers li")).text.toLowerCase(), why(STREET, 130, "shown 1 2"));
});
