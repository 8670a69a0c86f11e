// Tests the package as a user has it. .ci/jobs/bindings copies this folder to where the package is installed,
// with the input files, and names the checkout's playwright-core in PLAYWRIGHT.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, extname, join } from "node:path";
import { test } from "node:test";
import { init, World } from "daystep";
import { cases, scene } from "./cases.js";

const FILES = { recorded: "scene.dayrec", diverged: "diverged.dayrec" };
const TYPES = { ".js": "text/javascript", ".html": "text/html", ".wasm": "application/wasm" };

/** The page's requests are answered from the current folder, so nothing listens here. */
const ORIGIN = "http://daystep.localhost";

test("a world needs init, which may be tried again", async () => {
  assert.throws(() => World.create(), /await init\(\)/);
  await assert.rejects(init(new URL("absent.wasm", import.meta.url)), /absent\.wasm/);
  await init();
  assert.equal(World.create().now().tick, 0);
});

for (const [name, run] of Object.entries(cases)) {
  test(`in Node, ${name}`, () => {
    const files = Object.entries(FILES).map(([key, file]) => [key, readFileSync(file)]);
    run(scene(readFileSync("scene.day", "utf8")), Object.fromEntries(files));
  });
}

test("in Chromium", async (t) => {
  const { chromium } = createRequire(import.meta.url)(process.env.PLAYWRIGHT);
  const places = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "put chromium on PATH, or name it in CHROMIUM");
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.route("**", (route) => {
    const path = `.${new URL(route.request().url()).pathname}`;
    return existsSync(path) ? route.fulfill({ path, contentType: TYPES[extname(path)] }) : route.abort();
  });

  await t.test("the manual's page offers its recording", async () => {
    await page.goto(`${ORIGIN}/page.html`);
    await page.getByText("it is night").waitFor();
    const bytes = await page
      .locator("a")
      .evaluate(async (a) => [...new Uint8Array(await (await fetch(a.href)).arrayBuffer())]);
    writeFileSync("browser.dayrec", Uint8Array.from(bytes));
  });

  for (const name of Object.keys(cases)) {
    await t.test(name, () =>
      page.evaluate(
        async ([title, paths]) => {
          const [module, files] = [await import("./cases.js"), {}];
          for (const key in paths) files[key] = await (await fetch(paths[key])).arrayBuffer();
          module.cases[title](module.scene(await (await fetch("scene.day")).text()), files);
        },
        [name, FILES],
      ),
    );
  }
});
